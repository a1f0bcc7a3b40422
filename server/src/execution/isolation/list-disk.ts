// Lists the user's folder as an isolated copy must hold it. Folders of installed packages are named and not entered.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { SIZE_LIMITS } from '../../model/change';
import { isPythonEnvironment } from '../../workspace/files/disk-paths';

export type DiskItem =
  | { kind: 'folder'; items: Map<string, DiskItem> }
  /** A folder that `PackageSync` fills, or one below it. `items` holds only a change's edits there. */
  | { kind: 'packages'; items: Map<string, DiskItem> }
  /** What a change deletes among installed packages. */
  | { kind: 'deleted' }
  | { kind: 'copy'; source: string; stamp: string | undefined; modified: Date }
  /** An absolute target inside `root` is redirected into the copy. */
  | { kind: 'link'; target: string }
  | { kind: 'content'; bytes: Buffer; executable: boolean; modified?: Date };

/** A node_modules folder or a Python environment. */
export interface PackageFolder {
  /** Its path from the project's root. */
  location: string;
  /** Its real path, which is outside the project if `location` is a link. */
  source: string;
}

export interface DiskListing {
  items: Map<string, DiskItem>;
  packages: PackageFolder[];
  /** What was too large to copy, or could not be read. */
  skipped: string[];
}

/** Not copied, since the tools that need them make them again. */
const REGENERATED_FOLDERS = new Set([
  '.git',
  '__pycache__',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.tox',
  '.nox',
]);
const SCRIPT_FOLDERS = new Set(['bin', 'Scripts']);

const MIN_STAMP_AGE_MS = 50;

/** A newer file gets no stamp, since it may be written again within one tick of the file system's clock. */
export function isSettled({ ctimeMs }: fs.Stats, now: number): boolean {
  const hasCoarseClock = ctimeMs % 1000 === 0;
  return now - ctimeMs > (hasCoarseClock ? 2000 : MIN_STAMP_AGE_MS);
}

export function toFileStamp(stats: fs.Stats): string {
  return `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino}`;
}

export function isWithin(file: string, folder: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}

function resolveLink(file: string): string | undefined {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return undefined;
  }
}

/** A link that stays in the tree keeps its text; one that leaves it is made absolute, so that it still resolves. */
export function createLinkItem(file: string, target: string, root: string): DiskItem {
  const absolute = path.resolve(path.dirname(file), target);
  const real = resolveLink(absolute) ?? absolute;
  if (!path.isAbsolute(target) && isWithin(absolute, root)) return { kind: 'link', target };
  return { kind: 'link', target: isWithin(real, root) ? real : absolute };
}

/** `cache` is left out, in case it lies inside the project. */
export async function listDisk(root: string, cache: string, signal: AbortSignal): Promise<DiskListing> {
  const skipped: string[] = [];
  const packages: PackageFolder[] = [];
  const now = Date.now();
  let entryCount = 0;

  const toCopyItem = (source: string): DiskItem | undefined => {
    const stats = fs.statSync(source);
    if (stats.size > SIZE_LIMITS.copiedFileBytes) throw new RangeError(source);
    return {
      kind: 'copy',
      source,
      stamp: isSettled(stats, now) ? toFileStamp(stats) : undefined,
      modified: stats.mtime,
    };
  };

  const toPackagesItem = (file: string, source: string): DiskItem => {
    // With two copies of one folder, a package would be loaded twice.
    const first = packages.find((folder) => folder.source === source);
    if (first) return { kind: 'link', target: path.join(root, first.location) };
    packages.push({ location: path.relative(root, file), source });
    return { kind: 'packages', items: new Map() };
  };

  const holdsPackages = (file: string, name: string): boolean =>
    name === 'node_modules' ||
    isPythonEnvironment(file) ||
    // After `python -m venv .`, the project itself is the environment.
    (SCRIPT_FOLDERS.has(name) && isPythonEnvironment(path.dirname(file)));

  const toItem = async (file: string, entry: fs.Dirent): Promise<DiskItem | undefined> => {
    if (REGENERATED_FOLDERS.has(entry.name) || file === cache) return undefined;
    if (entry.isFile()) return toCopyItem(file);
    if (entry.isSymbolicLink()) {
      const real = holdsPackages(file, entry.name) ? resolveLink(file) : undefined;
      const isElsewhere = real !== undefined && !isWithin(real, root) && !isWithin(root, real);
      return isElsewhere && fs.statSync(real).isDirectory()
        ? toPackagesItem(file, real)
        : createLinkItem(file, fs.readlinkSync(file), root);
    }
    if (!entry.isDirectory()) return undefined;
    return holdsPackages(file, entry.name)
      ? toPackagesItem(file, file)
      : { kind: 'folder', items: await listFolder(file) };
  };

  const listFolder = async (folder: string): Promise<Map<string, DiskItem>> => {
    const items = new Map<string, DiskItem>();
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      if (++entryCount % 1000 === 0) await setImmediate(undefined, { signal });
      const file = folder + path.sep + entry.name;
      try {
        const item = await toItem(file, entry);
        if (item) items.set(entry.name, item);
      } catch {
        signal.throwIfAborted();
        skipped.push(path.relative(root, file).replaceAll(path.sep, '/'));
      }
    }
    return items;
  };

  return { items: await listFolder(root), packages, skipped };
}
