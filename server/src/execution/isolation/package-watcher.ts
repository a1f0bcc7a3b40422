// Tells whether anything wrote to a copy's installed packages, so that they need not be scanned before every run.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode } from '../../model/errors';
import { isWithin } from './list-disk';
import { isPackageCache, type PackageScan } from './package-scan';

/** Linux needs one watch for each folder. The other systems watch a whole tree with one. */
const IS_RECURSIVE = process.platform !== 'linux';
const MARKER_PREFIX = '.verdict-marker-';
const MARKER_WAIT_MS = 1000;
/** Linux drops events silently once 16,384 are waiting, in one queue for all of a process's watches. */
const MAX_EVENTS = 8000;

let eventCount = 0;
let watchCount = 0;
let markerCount = 0;

/** Most of the user's watches are left for the editor and the tests. */
function readWatchLimit(): number {
  return IS_RECURSIVE
    ? Infinity
    : Number(fs.readFileSync('/proc/sys/fs/inotify/max_user_watches', 'utf8')) / 4;
}

export class PackageWatcher {
  private readonly watches = new Map<string, { watcher: fs.FSWatcher; stamp: number | undefined }>();
  private readonly awaitedMarkers = new Map<string, () => void>();
  private roots: string[] = [];
  /** One for each root, far below it: some systems accept a recursive watch, and report only the top folder. */
  private markerFolders: string[] = [];
  private sawWrite = false;
  private hasFailed = false;
  private eventsAtLastCheck = eventCount;

  constructor(private readonly copy: string) {}

  /** `roots` are the package folders, and `scan` is what they are known to hold. */
  watch(roots: string[], scan: PackageScan): void {
    if (this.hasFailed) return;
    this.roots = roots;
    const folders = [...scan.keys()];
    this.markerFolders = roots.map((root) =>
      folders.reduce(
        (deepest, next) => (next.length > deepest.length && isWithin(next, root) ? next : deepest),
        root,
      ),
    );
    const wanted = new Set(IS_RECURSIVE ? roots : folders);
    // A folder with another stamp may be a new one in the same place, which the old watch does not see.
    for (const [folder, { stamp }] of this.watches)
      if (!wanted.has(folder) || stamp !== scan.get(folder)?.stamp) this.unwatch(folder);
    try {
      if (wanted.size > 0 && watchCount - this.watches.size + wanted.size > readWatchLimit())
        return this.stop();
      for (const folder of wanted) if (!this.watches.has(folder)) this.add(folder, scan.get(folder)?.stamp);
    } catch {
      this.stop();
    }
  }

  /** True only if it is certain that nothing was written in `roots` since the last call. */
  async isUntouched(roots: string[]): Promise<boolean> {
    if (this.watches.size === 0 || roots.join('\0') !== this.roots.join('\0')) return false;
    const outcome = await this.waitForEvents();
    // A write may have replaced a watched folder. With none, events do not work here.
    if (outcome === 'timed-out' && !this.sawWrite) this.stop();
    const mayHaveLostEvents = this.hasFailed || eventCount - this.eventsAtLastCheck >= MAX_EVENTS;
    const isUntouched = outcome === 'arrived' && !this.sawWrite && !mayHaveLostEvents;
    this.sawWrite = false;
    this.eventsAtLastCheck = eventCount;
    return isUntouched;
  }

  /** From now on, `isUntouched` is false. */
  stop(): void {
    this.hasFailed = true;
    for (const folder of this.watches.keys()) this.unwatch(folder);
  }

  private add(folder: string, stamp: number | undefined): void {
    try {
      const options = { persistent: false, recursive: IS_RECURSIVE };
      const watcher = fs.watch(path.join(this.copy, folder), options, (event, name) =>
        this.note(folder, event, name),
      );
      this.watches.set(folder, { watcher: watcher.on('error', () => this.stop()), stamp });
      watchCount++;
    } catch (error) {
      // It is watched once it has been copied again.
      if (errorCode(error) !== 'ENOENT') throw error;
    }
  }

  private unwatch(folder: string): void {
    this.watches.get(folder)?.watcher.close();
    this.watches.delete(folder);
    watchCount--;
    // The end of a watch takes a place in the queue too.
    eventCount++;
  }

  private note(folder: string, event: fs.WatchEventType, name: string | null): void {
    eventCount++;
    const parts = name?.split(path.sep) ?? [];
    const last = parts.at(-1);
    if (last?.startsWith(MARKER_PREFIX)) return this.awaitedMarkers.get(last)?.();
    // Windows reports a marker as a change of its folder too.
    if (IS_RECURSIVE && event === 'change' && name && this.markerFolders.includes(path.join(folder, name)))
      return;
    if (!parts.some((part, index) => isPackageCache(parts[index - 1] ?? folder, part))) this.sawWrite = true;
  }

  /** Events arrive in order, so once that of a new marker has come, all earlier ones have. */
  private async waitForEvents(): Promise<'arrived' | 'timed-out' | 'not-written'> {
    const timer = new AbortController();
    try {
      const arrivals = this.markerFolders.map((folder) => {
        const name = `${MARKER_PREFIX}${markerCount++}`;
        const marker = path.join(this.copy, folder, name);
        // A test may have put a link to the user's own folder on the way.
        if (fs.realpathSync.native(path.dirname(marker)) !== path.dirname(marker))
          throw new Error('It has moved.');
        fs.mkdirSync(marker);
        fs.rmdirSync(marker);
        return new Promise<void>((resolve) => this.awaitedMarkers.set(name, resolve));
      });
      const arrived = Promise.all(arrivals).then(() => 'arrived' as const);
      // After a pause of this process, timers fire before the events that were waiting are read.
      const timedOut = sleep(MARKER_WAIT_MS, undefined, timer).then(() =>
        sleep(10, 'timed-out' as const, timer),
      );
      return await Promise.race([arrived, timedOut]);
    } catch {
      return 'not-written';
    } finally {
      timer.abort();
      this.awaitedMarkers.clear();
    }
  }
}
