// Stamps every file in folders of installed packages, to find out which of them have changed.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { resolveDistPath } from '../../dist-path';
import { tryStat } from '../../workspace/files/disk-paths';
import { BYTECODE_FOLDER } from '../runners/python/bytecode';
import { isSettled } from './list-disk';

/** A folder's own entries. They are packed, since many small values are slow to store and to pass between threads. */
export interface FolderStamps {
  /** While it stays the same, so do the names. */
  stamp: number;
  /** Joined with `/`. */
  names: string;
  /** The bytes of one number for each name. That of a subfolder is negative, and says nothing of its contents. */
  stamps: string;
  bytes: number;
}

/** By the folder's path from the project's root. A folder comes before its subfolders. */
export type PackageScan = Map<string, FolderStamps>;

/** For each folder of a copy, what it was made from, and what it was like once written. */
export type CopiedFolders = Map<string, Record<ScanRequest['side'], FolderStamps>>;

export interface ScanRequest {
  side: 'source' | 'copy';
  folders: { location: string; path: string }[];
  /** The `CopiedFolders` in it, if any, save listing the folders that are unchanged. */
  stampFile: string;
  /** Verdict's cache folder, which is left out. */
  cache: string;
}

/** Up to this many entries are stamped in less time than a thread takes to start. */
export const FEW_ENTRIES = 2000;

const MODULE_CACHE = /^\.(vite.*|cache|tmp)$/;

/** Whether an entry of `folder` is one of the caches that tools write as tests run. */
export function isPackageCache(folder: string, name: string): boolean {
  return name === BYTECODE_FOLDER || (MODULE_CACHE.test(name) && path.basename(folder) === 'node_modules');
}

const STAMP_BYTES = Float64Array.BYTES_PER_ELEMENT;

const splitNames = ({ names }: FolderStamps): string[] => (names ? names.split('/') : []);

export const countEntries = ({ stamps }: FolderStamps): number => stamps.length / STAMP_BYTES;

/** Each entry's stamp, by its name. */
export function unpackStamps(folder: FolderStamps | undefined): Map<string, number> {
  if (!folder) return new Map();
  const bytes = Buffer.from(folder.stamps, 'latin1');
  return new Map(splitNames(folder).map((name, index) => [name, bytes.readDoubleLE(index * STAMP_BYTES)]));
}

export function digestPackageScan(scan: PackageScan | undefined): string {
  const digest = createHash('sha1');
  for (const [folder, { names, stamps }] of scan ?? [])
    digest.update(`${folder}\0${names}\0`).update(stamps, 'latin1');
  return digest.digest('hex');
}

export const isFolderStamp = (stamp: number | undefined): boolean => stamp !== undefined && stamp < 0;

const fields = new Float64Array(4);
const words = new Uint32Array(fields.buffer);

/** A 53-bit hash of what `toFileStamp` spells out. */
function hashStats({ size, mtimeMs, ctimeMs, ino }: fs.Stats): number {
  fields[0] = size;
  fields[1] = mtimeMs;
  fields[2] = ctimeMs;
  fields[3] = ino;
  let low = 1;
  let high = 1;
  for (const word of words) {
    low = Math.imul(low ^ word ^ (low >>> 15), 0x9e3779b1);
    high = Math.imul(high ^ word ^ (high >>> 13), 0x5f356495);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

/** Undefined if `file` cannot be listed. `location` is its path from the project's root. */
export function stampFolder(
  file: string,
  location: string,
  { side, cache }: Pick<ScanRequest, 'side' | 'cache'>,
  known?: FolderStamps,
  onSubfolder?: (name: string) => void,
): FolderStamps | undefined {
  const now = Date.now();
  const own = tryStat(file);
  if (!own?.isDirectory()) return undefined;
  // A stamp that is too recent to be trusted is random, so that it equals no other.
  const stamp = isSettled(own, now) ? hashStats(own) : Math.random();
  const prefix = file + path.sep;
  let names: string[];
  try {
    names =
      stamp === known?.stamp
        ? splitNames(known)
        : fs.readdirSync(file).filter((name) => !isPackageCache(location, name) && prefix + name !== cache);
  } catch {
    return undefined;
  }
  let bytes = 0;
  const stampEntry = (name: string): number => {
    const stats = tryStat(prefix + name);
    if (!stats) return 0;
    if (stats.isDirectory()) {
      onSubfolder?.(name);
      return -stats.mode;
    }
    bytes += stats.size;
    // A copied file has its source's earlier time, so even a prompt write changes its stamp.
    return side === 'copy' || isSettled(stats, now) ? hashStats(stats) : Math.random();
  };
  const stamps = Buffer.allocUnsafe(names.length * STAMP_BYTES);
  names.forEach((name, index) => stamps.writeDoubleLE(stampEntry(name), index * STAMP_BYTES));
  return { stamp, names: names.join('/'), stamps: stamps.toString('latin1'), bytes };
}

/** Gives up, with undefined, after `maxEntries`. */
export function scanFolders(
  request: ScanRequest,
  known?: CopiedFolders,
  maxEntries = Infinity,
): PackageScan | undefined {
  const scan: PackageScan = new Map();
  const pending = request.folders.toReversed();
  let entryCount = 0;
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (entryCount > maxEntries) return undefined;
    const { location, path: file } = next;
    const folder = stampFolder(file, location, request, known?.get(location)?.[request.side], (name) =>
      pending.push({ location: location + path.sep + name, path: file + path.sep + name }),
    );
    if (!folder) continue;
    scan.set(location, folder);
    entryCount += countEntries(folder);
  }
  return scan;
}

/** A large scan runs in a thread of its own. */
export async function scanPackages(request: ScanRequest, signal: AbortSignal): Promise<PackageScan> {
  signal.throwIfAborted();
  const scan = scanFolders(request, undefined, FEW_ENTRIES);
  if (scan) return scan;
  const worker = new Worker(resolveDistPath('server/package-scan.cjs'), {
    workerData: request,
    execArgv: [],
  });
  return new Promise((resolve, reject) => {
    const stop = (): void => {
      reject(signal.reason as Error);
      void worker.terminate();
    };
    signal.addEventListener('abort', stop);
    worker.once('message', resolve).once('error', reject);
    worker.once('exit', () => signal.removeEventListener('abort', stop));
  });
}
