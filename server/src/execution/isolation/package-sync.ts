// Keeps the installed packages of an isolated copy equal to the user's, writing only what differs.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { CacheFile } from '../cache-file';
import { BYTECODE_FOLDER, listPortableBytecode } from '../runners/python/bytecode';
import type { CopyLayout } from './copy-layout';
import { copyPackageFile, type PackageCopyContext } from './copy-package-file';
import { isWithin } from './list-disk';
import {
  type CopiedFolders,
  FEW_ENTRIES,
  type FolderStamps,
  isFolderStamp,
  isPackageCache,
  type PackageScan,
  scanPackages,
  unpackStamps,
  countEntries,
  stampFolder,
} from './package-scan';
import { PackageWatcher } from './package-watcher';
import { removePath } from './remove-path';

export const PACKAGE_STAMP_FILE = 'packages';

const PARALLEL_FOLDERS = 8;
/** Above this, large shared libraries are linked. Only Linux looks for a library's neighbours beside the link. */
const MAX_COPIED_BYTES = process.platform === 'linux' ? 1024 ** 3 : Infinity;
/** Listing this many folders again takes less time than saving their stamps. */
const FEW_FOLDERS = 200;

function hasSameEntries(a: FolderStamps, b: FolderStamps | undefined): b is FolderStamps {
  return a.names === b?.names && a.stamps === b.stamps;
}

function sum(folders: Iterable<FolderStamps>, measure: (folder: FolderStamps) => number): number {
  let total = 0;
  for (const folder of folders) total += measure(folder);
  return total;
}

export class PackageSync {
  private loaded: CopiedFolders | undefined;
  /** What the last complete `sync` copied from. */
  private source: PackageScan | undefined;
  private readonly watcher: PackageWatcher;

  constructor(
    copy: string,
    private readonly stampFile: string,
    private readonly cache: string,
    private readonly signal: AbortSignal,
  ) {
    this.watcher = new PackageWatcher(copy);
  }

  /** The package folders themselves must be there, as real folders. */
  async sync(
    layout: CopyLayout,
    pendingSource: Promise<PackageScan>,
    log: (text: string) => void,
  ): Promise<void> {
    const roots = layout.packages.map(({ location }) => location);
    const isUntouched = (await this.watcher.isUntouched(roots)) && this.source !== undefined;
    if (isUntouched && this.source === (await pendingSource)) return;
    this.source = undefined;

    const pendingCopy = isUntouched ? this.listCopied() : this.scanCopy(layout);
    // Reading the stamps and starting to watch take time, which is spent while the threads scan.
    const { copied } = this;
    this.watch(roots);
    const [source, found] = await Promise.all([pendingSource, pendingCopy]);
    const changed: PackageScan = new Map();
    let restampedCount = 0;
    for (const folder of copied.keys()) if (!source.has(folder)) copied.delete(folder);
    for (const [folder, wanted] of source) {
      const last = copied.get(folder);
      const copy = found.get(folder);
      if (last && hasSameEntries(last.source, wanted) && hasSameEntries(last.copy, copy)) {
        if (last.copy.stamp !== copy.stamp || last.source.stamp !== wanted.stamp) restampedCount++;
        copied.set(folder, { source: wanted, copy });
      } else changed.set(folder, wanted);
    }

    const changedCount = sum(changed.values(), countEntries);
    if (changedCount > FEW_ENTRIES)
      log(
        `Copying ${changedCount} files of installed packages. Later runs copy only those that have changed.`,
      );
    try {
      await this.syncFolders(
        changed,
        found,
        layout,
        sum(source.values(), ({ bytes }) => bytes),
      );
    } finally {
      // After a cancellation, the next run goes on from here.
      if (changed.size > 0 || restampedCount > FEW_FOLDERS) new CacheFile(this.stampFile).write(copied);
    }
    this.source = source;
    this.watch(roots);
  }

  /** The size of the copied packages. */
  countBytes(): number {
    return sum(this.listCopied().values(), ({ bytes }) => bytes);
  }

  close(): void {
    this.watcher.stop();
  }

  private get copied(): CopiedFolders {
    return (this.loaded ??= new CacheFile<CopiedFolders>(this.stampFile).read() ?? new Map());
  }

  private listCopied(): PackageScan {
    return new Map([...this.copied].map(([folder, { copy }]) => [folder, copy]));
  }

  /** A few files are scanned before every run. */
  private watch(roots: string[]): void {
    const folders = this.listCopied();
    if (sum(folders.values(), countEntries) > FEW_ENTRIES) this.watcher.watch(roots, folders);
    else this.watcher.watch([], new Map());
  }

  private scanCopy({ copy, packages }: CopyLayout): Promise<PackageScan> {
    const folders = packages.map(({ location }) => ({ location, path: path.join(copy, location) }));
    return scanPackages({ side: 'copy', folders, stampFile: this.stampFile, cache: this.cache }, this.signal);
  }

  private async syncFolders(
    changed: PackageScan,
    found: PackageScan,
    layout: CopyLayout,
    totalBytes: number,
  ): Promise<void> {
    // One queue for all, so that a folder is taken after the one that creates it.
    const queue = changed.entries();
    const failure = new AbortController();
    const drainQueue = async (): Promise<void> => {
      for (const [folder, wanted] of queue) {
        const owner = layout.packages.find(({ location }) => isWithin(folder, location));
        if (!owner || failure.signal.aborted) continue;
        const context = { layout, owner, linksLargeLibraries: totalBytes > MAX_COPIED_BYTES };
        await this.syncFolder(folder, wanted, found.get(folder), context);
        await setImmediate();
        this.signal.throwIfAborted();
      }
    };
    // All must have ended before the copy can be released.
    const start = (): Promise<void> => drainQueue().catch((error: unknown) => failure.abort(error));
    await Promise.all(Array.from({ length: PARALLEL_FOLDERS }, start));
    failure.signal.throwIfAborted();
  }

  /** Creates the subfolders before it first waits. */
  private async syncFolder(
    folder: string,
    wanted: FolderStamps,
    found: FolderStamps | undefined,
    context: PackageCopyContext,
  ): Promise<void> {
    const { layout, owner } = context;
    const from = owner.source + folder.slice(owner.location.length) + path.sep;
    const to = path.join(layout.copy, folder);
    const last = this.copied.get(folder);
    this.copied.delete(folder);
    const missing = unpackStamps(wanted);
    const [lastSource, lastCopy, current] = [
      unpackStamps(last?.source),
      unpackStamps(last?.copy),
      unpackStamps(found),
    ];

    for (const entry of fs.readdirSync(to, { withFileTypes: true })) {
      const { name } = entry;
      const file = to + path.sep + name;
      const stamp = missing.get(name);
      const isCurrent = isFolderStamp(stamp)
        ? entry.isDirectory()
        : stamp !== undefined && stamp === lastSource.get(name) && current.get(name) === lastCopy.get(name);
      if (isCurrent) missing.delete(name);
      else if (name === BYTECODE_FOLDER || !isPackageCache(folder, name)) removePath(file);
      // A test may have made the folder read-only.
      if (isCurrent && entry.isDirectory() && current.get(name) !== lastCopy.get(name))
        fs.chmodSync(file, 0o755);
    }
    const files: string[] = [];
    for (const [name, stamp] of missing) {
      if (isFolderStamp(stamp)) fs.mkdirSync(to + path.sep + name);
      else files.push(name);
    }
    const bytecode = listPortableBytecode(from);
    if (bytecode.length > 0) fs.mkdirSync(path.join(to, BYTECODE_FOLDER));

    for (const name of [...files, ...bytecode])
      await copyPackageFile(from + name, to + path.sep + name, context);
    const copy = stampFolder(to, folder, { side: 'copy', cache: this.cache });
    if (copy) this.copied.set(folder, { source: wanted, copy });
  }
}
