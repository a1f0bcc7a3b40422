// Copies one file or link of an installed package, so that it leads into the isolated copy and not back to the user's.
import fs from 'node:fs';
import path from 'node:path';
import { errorCode } from '../../model/errors';
import { resolveRealPath, tryStat } from '../../workspace/files/disk-paths';
import { holdsEnvironmentPaths, relocateEnvironmentFile } from '../runners/python/relocate-environment';
import { type CopyLayout, redirectPaths, toCopyPath } from './copy-layout';
import { isWithin, type PackageFolder } from './list-disk';

export interface PackageCopyContext {
  layout: CopyLayout;
  owner: PackageFolder;
  linksLargeLibraries: boolean;
}

const MAX_RELOCATED_BYTES = 1024 ** 2;
const LARGE_LIBRARY_BYTES = 32 * 1024 ** 2;
const SHARED_LIBRARY = /\.so(\.\d+)*$/;
/** pnpm writes absolute paths into its launchers and its record of the installation. */
const NODE_FILE_WITH_PATHS = /[\\/](\.bin[\\/][^\\/]+|\.modules\.yaml)$/;
/** Without EXCL the new file is truncated first, after which ext4 writes it to the disk as soon as it is closed. */
export const COPY_MODE = fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL;

function findLinkTarget(source: string, { layout, owner }: PackageCopyContext): string {
  const text = fs.readlinkSync(source);
  const absolute = path.resolve(path.dirname(source), text);
  if (!isWithin(absolute, owner.source)) return toCopyPath(resolveRealPath(absolute), layout) ?? absolute;
  const inCopy = (file: string): string => toCopyPath(file, layout) ?? file;
  return path.relative(path.dirname(inCopy(source)), inCopy(absolute)) || '.';
}

/** Undefined if the file can be copied as it is. */
function relocate(source: string, { layout, owner }: PackageCopyContext): Buffer | undefined {
  const isNodeFile = NODE_FILE_WITH_PATHS.test(source);
  if (!isNodeFile && !holdsEnvironmentPaths(source)) return undefined;
  const redirect = (text: string): string => redirectPaths(text, layout);
  const bytes = fs.readFileSync(source);
  const move = { from: owner.source, to: path.join(layout.copy, owner.location), redirect };
  const relocated = relocateEnvironmentFile(bytes, move);
  return relocated.equals(bytes) ? undefined : relocated;
}

function copyLink(source: string, file: string, context: PackageCopyContext): void {
  // A junction needs no privilege on Windows; elsewhere the type is ignored.
  const isFolder = process.platform === 'win32' && tryStat(source, fs.statSync)?.isDirectory();
  fs.symlinkSync(findLinkTarget(source, context), file, isFolder ? 'junction' : 'file');
}

async function copyContent(
  source: string,
  file: string,
  stats: fs.Stats,
  context: PackageCopyContext,
): Promise<void> {
  const relocated = stats.size <= MAX_RELOCATED_BYTES ? relocate(source, context) : undefined;
  if (relocated) fs.writeFileSync(file, relocated, { mode: stats.mode, flag: 'wx' });
  else await fs.promises.copyFile(source, file, COPY_MODE);
  // Bytecode is valid for a source of the same time, so a file with other text must not keep it.
  const seconds = stats.mtimeMs / 1000 - (relocated ? 2 : 0);
  fs.utimesSync(file, seconds, seconds);
}

/** `file` must not exist. A source that has gone, cannot be read, or is a pipe or a socket is left out. */
export async function copyPackageFile(
  source: string,
  file: string,
  context: PackageCopyContext,
): Promise<void> {
  const stats = tryStat(source);
  if (!stats) return;
  const isLargeLibrary = stats.size > LARGE_LIBRARY_BYTES && SHARED_LIBRARY.test(source);
  try {
    if (stats.isSymbolicLink()) copyLink(source, file, context);
    else if (isLargeLibrary && context.linksLargeLibraries) fs.symlinkSync(source, file);
    else if (stats.isFile()) await copyContent(source, file, stats, context);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT' && errorCode(error) !== 'EACCES') throw error;
  }
}
