// Makes a folder hold exactly the given items, touching only what differs.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { errorCode } from '../../model/errors';
import { isWithin, type DiskItem, toFileStamp } from './list-disk';
import { BYTECODE_FOLDER, deleteBytecode } from '../runners/python/bytecode';
import { COPY_MODE } from './copy-package-file';
import { isPackageCache } from './package-scan';
import { removePath } from './remove-path';

/** For each file of a copy, `source|copy`: a stamp of what it was made from, and its own stamp once written. */
export type FileStamps = Map<string, string>;

/** Caches that are safe to keep between runs: they are keyed by content, or invalidated by `deleteBytecode`. */
const isWarmCache = (folder: string, entry: fs.Dirent): boolean =>
  entry.isDirectory() &&
  (entry.name === BYTECODE_FOLDER || (entry.name === '.vite' && path.basename(folder) === 'node_modules'));

const listEntries = (folder: string): Map<string, fs.Dirent> =>
  new Map(fs.readdirSync(folder, { withFileTypes: true }).map((entry) => [entry.name, entry]));

export class FolderSync {
  /** Complete once `editPackages` has returned. */
  readonly stamps: FileStamps = new Map();
  /** The folders of installed packages that `syncFolder` came to, each with the edits to make in it. */
  readonly packageFolders = new Map<string, Map<string, DiskItem>>();
  private entryCount = 0;

  constructor(
    private readonly root: string,
    private readonly copy: string,
    private readonly previous: FileStamps,
    private readonly signal: AbortSignal,
  ) {}

  /** Leaves the installed packages as they are. */
  async syncFolder(folder: string, items: Map<string, DiskItem>): Promise<void> {
    const present = listEntries(folder);
    for (const [name, entry] of present) {
      if (items.has(name) || isWarmCache(folder, entry)) continue;
      removePath(path.join(folder, name));
      deleteBytecode(folder, name);
    }
    for (const [name, item] of items) {
      if (++this.entryCount % 1000 === 0) await setImmediate(undefined, { signal: this.signal });
      const file = folder + path.sep + name;
      this.syncEntry(folder, name, item, present.get(name));
      if (item.kind === 'folder') await this.syncFolder(file, item.items);
      if (item.kind !== 'packages') continue;
      this.packageFolders.set(file, item.items);
      for (const entry of listEntries(file).values())
        if (isPackageCache(file, entry.name) && !isWarmCache(file, entry))
          removePath(path.join(file, entry.name));
    }
  }

  /** Makes the edits among installed packages, once these have been copied. */
  editPackages(): void {
    const edit = (folder: string, items: Map<string, DiskItem>): void => {
      if (items.size === 0) return;
      const present = listEntries(folder);
      for (const [name, item] of items) {
        this.syncEntry(folder, name, item, present.get(name));
        if (item.kind === 'packages') edit(folder + path.sep + name, item.items);
      }
    };
    for (const [folder, items] of this.packageFolders) edit(folder, items);
  }

  private syncEntry(folder: string, name: string, item: DiskItem, entry: fs.Dirent | undefined): void {
    const file = folder + path.sep + name;
    if (item.kind === 'folder' || item.kind === 'packages') {
      if (entry && !entry.isDirectory()) removePath(file);
      if (!entry?.isDirectory()) fs.mkdirSync(file);
    } else if (item.kind === 'deleted') {
      removePath(file);
      this.stamps.set(file.slice(this.copy.length), 'deleted|0');
    } else if (item.kind === 'link' ? this.syncLink(file, item, entry) : this.syncFile(file, item, entry)) {
      deleteBytecode(folder, name);
    }
  }

  private syncLink(
    file: string,
    { target }: DiskItem & { kind: 'link' },
    entry: fs.Dirent | undefined,
  ): boolean {
    const wanted = isWithin(target, this.root) ? this.copy + target.slice(this.root.length) : target;
    if (entry?.isSymbolicLink() && fs.readlinkSync(file) === wanted) return false;
    if (entry) removePath(file);
    // A junction needs no privilege on Windows; elsewhere the type is ignored.
    const original = path.resolve(this.root, path.relative(this.copy, path.dirname(file)), target);
    const isFolder =
      process.platform === 'win32' && fs.statSync(original, { throwIfNoEntry: false })?.isDirectory();
    fs.symlinkSync(wanted, file, isFolder ? 'junction' : 'file');
    return true;
  }

  private syncFile(
    file: string,
    item: DiskItem & { kind: 'copy' | 'content' },
    entry: fs.Dirent | undefined,
  ): boolean {
    const key = file.slice(this.copy.length);
    const origin =
      item.kind === 'copy'
        ? item.stamp
        : createHash('sha1').update(item.bytes).update(String(item.executable)).digest('base64');
    const readStamp = (): string => `${origin ?? ''}|${toFileStamp(fs.lstatSync(file))}`;
    const known = this.previous.get(key);
    if (origin && known && entry?.isFile() && known === readStamp()) {
      this.stamps.set(key, known);
      return false;
    }

    // Never written in place: a test may have made it a link to the user's own file.
    if (entry) removePath(file);
    if (item.kind === 'content')
      fs.writeFileSync(file, item.bytes, { mode: item.executable ? 0o755 : 0o644 });
    else if (!copyFile(item.source, file)) return true;
    // Incremental builds rely on these times.
    if (item.modified !== undefined) fs.utimesSync(file, item.modified, item.modified);
    this.stamps.set(key, readStamp());
    return true;
  }
}

/** False when the source has gone since it was listed, or cannot be read. */
function copyFile(source: string, file: string): boolean {
  try {
    fs.copyFileSync(source, file, COPY_MODE);
    return true;
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'EACCES') return false;
    throw error;
  }
}
