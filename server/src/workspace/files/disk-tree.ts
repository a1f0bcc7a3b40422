// Implements a version of a project as the folder on disk, seen through an overlay of edits in memory.
import fs from 'node:fs';
import path from 'node:path';
import { findLanguageDefinition } from '../../languages/detect-language';
import { decodeSource, isBinary } from '../../languages/shared/syntax/source-encoding';
import { type TreeEntry, SIZE_LIMITS, type Overlay, type ProjectTree } from '../../model/change';
import { errorCode, InputError, errorMessage } from '../../model/errors';
import { tryStat } from './disk-paths';

/** A file of more than `maxBytes` is not read, and is returned as opaque. */
export function readDiskEntry(
  root: string,
  file: string,
  maxBytes = SIZE_LIMITS.patchBytes,
): TreeEntry | undefined {
  const absolute = path.join(root, file);
  const stats = tryStat(absolute);
  if (stats?.isSymbolicLink()) return { kind: 'link', target: fs.readlinkSync(absolute) };
  if (!stats?.isFile()) return undefined;
  if (stats.size > maxBytes) return { kind: 'opaque' };
  try {
    return { kind: 'file', bytes: fs.readFileSync(absolute), executable: (stats.mode & 0o100) !== 0 };
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw new InputError(`Cannot read ${file}: ${errorMessage(error)}`);
  }
}

/** Undefined unless the entry is a text file within the size limit. */
export function decodeEntry(file: string, entry: TreeEntry | undefined): string | undefined {
  if (entry?.kind !== 'file' || entry.bytes.length > SIZE_LIMITS.sourceBytes) return undefined;
  const isText = !isBinary(entry.bytes) || findLanguageDefinition(file)?.textDespiteNul?.test(file);
  return isText ? decodeSource(file, entry.bytes) : undefined;
}

/** A changed file may be read once for each of its statements. The name of a file can decide its encoding. */
const overlayTexts = new WeakMap<TreeEntry, { file: string; text: string | undefined }>();

class DiskTree implements ProjectTree {
  private cachedPaths: string[] | undefined;
  private cachedPathSet: Set<string> | undefined;

  /** `onDisk` lists the project's files on disk, without the git-ignored files. */
  constructor(
    readonly root: string,
    private readonly onDisk: readonly string[],
    readonly overlay: Overlay,
  ) {}

  get paths(): string[] {
    this.cachedPaths ??= [
      ...this.onDisk.filter((file) => !this.overlay.has(file)),
      ...[...this.overlay].flatMap(([file, entry]) => (entry ? file : [])),
    ];
    return this.cachedPaths;
  }

  isListed(file: string): boolean {
    this.cachedPathSet ??= new Set(this.paths);
    return this.cachedPathSet.has(file);
  }

  exists(file: string): boolean {
    if (this.overlay.has(file)) return this.overlay.get(file) !== undefined;
    return tryStat(path.join(this.root, file), fs.statSync)?.isFile() ?? false;
  }

  isLink(file: string): boolean {
    if (this.overlay.has(file)) return this.overlay.get(file)?.kind === 'link';
    return file !== '.' && (tryStat(path.join(this.root, file))?.isSymbolicLink() ?? false);
  }

  readEntry(file: string): TreeEntry | undefined {
    return this.overlay.has(file)
      ? this.overlay.get(file)
      : readDiskEntry(this.root, file, SIZE_LIMITS.sourceBytes);
  }

  readText(file: string): string | undefined {
    const entry = this.overlay.get(file);
    if (!entry) return decodeEntry(file, this.readEntry(file));
    const cached = overlayTexts.get(entry);
    if (cached?.file === file) return cached.text;
    const text = decodeEntry(file, entry);
    overlayTexts.set(entry, { file, text });
    return text;
  }

  withEdits(edits: Iterable<readonly [string, TreeEntry | undefined]>): ProjectTree {
    return new DiskTree(this.root, this.onDisk, new Map([...this.overlay, ...edits]));
  }
}

/** Creates a tree with no overlay. `paths` are the project's files, and may be left out if no caller lists them. */
export function createDiskTree(root: string, paths: readonly string[] = []): ProjectTree {
  return new DiskTree(root, paths, new Map());
}
