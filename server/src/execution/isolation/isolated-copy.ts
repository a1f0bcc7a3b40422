// A copy of the project in the cache folder. Tests run there, so they cannot change the user's files.
import fs from 'node:fs';
import path from 'node:path';
import type { Overlay } from '../../model/change';
import { CacheFile } from '../cache-file';
import { InputError } from '../../model/errors';
import { openCacheFolder, claimSlot, getSlotFolder, type CacheSlot } from './cache-slots';
import { listDisk, type DiskListing } from './list-disk';
import { type CopyLayout, redirectPaths, toCopyPath } from './copy-layout';
import { stripFolder } from './folder-paths';
import { resolveRealPath } from '../../workspace/files/disk-paths';
import type { Git } from '../../workspace/git/git';
import { readGitFolder, type GitFolderFiles, writeGitFolder } from './git-folder';
import { applyOverlay } from './apply-overlay';
import { type FileStamps, FolderSync } from './folder-sync';
import { type PackageScan, scanPackages } from './package-scan';
import { PACKAGE_STAMP_FILE, PackageSync } from './package-sync';
import { removePath } from './remove-path';

/** The user's folder as it was when a verification began. Any number of copies can be made from it. */
export interface ProjectSnapshot {
  root: string;
  cache: string;
  listing: DiskListing;
  /** The installed packages, which are scanned while the verification goes on. */
  packageScan: Promise<PackageScan>;
  gitFolder: GitFolderFiles | undefined;
}

export async function readProjectSnapshot(
  root: string,
  git: Git | undefined,
  signal: AbortSignal,
): Promise<ProjectSnapshot> {
  const cache = openCacheFolder();
  const list = async (): Promise<Pick<ProjectSnapshot, 'listing' | 'packageScan'>> => {
    const listing = await listDisk(root, cache, signal);
    const folders = listing.packages.map(({ location, source }) => ({ location, path: source }));
    const stampFile = path.join(getSlotFolder(cache, root, 0), PACKAGE_STAMP_FILE);
    const packageScan = scanPackages({ side: 'source', folders, stampFile, cache }, signal);
    // Its error is thrown where it is awaited, which may be never.
    packageScan.catch(() => undefined);
    return { listing, packageScan };
  };
  const [gitFolder, listed] = await Promise.all([git && readGitFolder(git), list()]);
  return { root, cache, ...listed, gitFolder };
}

const MIN_FREE_BYTES = 256 * 1024;

export class IsolatedCopy {
  /** It has the project's own name, which some suites look at. */
  readonly folder: string;
  private stamps: FileStamps;
  private readonly packages: PackageSync;

  private constructor(
    /** A copy that is kept between verifications is given a new snapshot for each. */
    public snapshot: ProjectSnapshot,
    private readonly slot: CacheSlot,
    /** Also aborted if the slot's lock is lost, as it may be while the machine sleeps. */
    readonly signal: AbortSignal,
  ) {
    this.folder = path.join(slot.folder, 'tree', path.basename(snapshot.root) || 'root');
    this.stamps = this.stampFile.read() ?? new Map<string, string>();
    this.packages = new PackageSync(this.folder, this.cachePath(PACKAGE_STAMP_FILE), snapshot.cache, signal);
  }

  /** Locks a copy until `release`. Copies with the same `purpose` reuse one folder when it is free. */
  static async claim(snapshot: ProjectSnapshot, signal: AbortSignal, purpose = ''): Promise<IsolatedCopy> {
    const lost = new AbortController();
    const onLost = (): void =>
      lost.abort(
        new InputError('The isolated copy was taken over while this run was suspended. Verify again.'),
      );
    const slot = await claimSlot(snapshot.cache, snapshot.root + purpose, onLost);
    return new IsolatedCopy(snapshot, slot, AbortSignal.any([signal, lost.signal]));
  }

  static async borrow<T>(
    snapshot: ProjectSnapshot,
    signal: AbortSignal,
    use: (copy: IsolatedCopy) => Promise<T>,
  ): Promise<T> {
    const copy = await IsolatedCopy.claim(snapshot, signal);
    try {
      return await use(copy);
    } finally {
      await copy.release();
    }
  }

  /** Makes the copy equal to the snapshot plus `overlay`, undoing whatever the last run wrote. */
  async reset(overlay: Overlay, log: (text: string) => void = () => undefined): Promise<void> {
    const { root, listing, packageScan, gitFolder } = this.snapshot;
    const parent = path.dirname(this.folder);
    fs.mkdirSync(parent, { recursive: true });
    // Runners look for configuration above the project too.
    for (const entry of fs.readdirSync(parent, { withFileTypes: true })) {
      if (entry.name !== path.basename(this.folder) || !entry.isDirectory())
        removePath(path.join(parent, entry.name));
    }
    fs.mkdirSync(this.folder, { recursive: true });
    const sync = new FolderSync(root, this.folder, this.stamps, this.signal);
    await sync.syncFolder(this.folder, applyOverlay(listing.items, overlay, root));
    // An overlay may have put a file or a link in the place of a package folder.
    const packages = listing.packages.filter(({ location }) =>
      sync.packageFolders.has(path.join(this.folder, location)),
    );
    await this.packages.sync({ ...this.layout, packages }, packageScan, log);
    sync.editPackages();
    this.stamps = sync.stamps;
    if (gitFolder) writeGitFolder(this.folder, gitFolder);
  }

  /** Rewrites each absolute path into the user's tree so that it points into the copy. */
  redirectPaths(text: string): string {
    return redirectPaths(text, this.layout);
  }

  /** The copy's own version of one of the user's folders, or `folder` itself if the copy has none. */
  redirectFolder(folder: string): string {
    const inCopy = path.isAbsolute(folder) ? toCopyPath(resolveRealPath(folder), this.layout) : undefined;
    return inCopy !== undefined && fs.existsSync(inCopy) ? inCopy : folder;
  }

  /** Makes each path or file URL that points into the copy relative. */
  makePathsRelative(text: string): string {
    return stripFolder(stripFolder(text, this.folder), path.dirname(this.folder), process.platform, '../');
  }

  /** On a full disk tests fail and events are lost, which would wrongly be blamed on the change. */
  assertFreeSpace(): void {
    const { bavail, bsize, blocks } = fs.statfsSync(this.slot.folder);
    if (blocks > 0 && bavail * bsize < MIN_FREE_BYTES)
      throw Object.assign(new Error('the disk is full'), { code: 'ENOSPC' });
  }

  /** An empty folder beside the copy, at a path that is the same from run to run. */
  createScratchFolder(name: string): string {
    const folder = path.join(this.slot.folder, name);
    removePath(folder);
    fs.mkdirSync(folder);
    return folder;
  }

  /** A file beside the copy that lasts as long as the copy does. */
  cachePath(name: string): string {
    return path.join(this.slot.folder, name);
  }

  private get layout(): CopyLayout {
    const { root, listing } = this.snapshot;
    return { root, copy: this.folder, packages: listing.packages };
  }

  private get stampFile(): CacheFile<FileStamps> {
    return new CacheFile(this.cachePath('stamps'));
  }

  /** If the stamps cannot be saved, files are only copied again: an old stamp no longer matches its file. */
  async release(): Promise<void> {
    this.stampFile.write(this.stamps);
    this.packages.close();
    let bytes = this.packages.countBytes();
    for (const stamp of this.stamps.values()) bytes += parseInt(stamp.slice(stamp.indexOf('|') + 1));
    await this.slot.release(bytes);
  }
}
