// Holds the writes that no comparison has looked at yet. A comparison starts git and takes a moment, and a result
// must not count as current meanwhile.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type ProjectTree, SIZE_LIMITS } from '../../../model/change';
import { tryStat } from '../../../workspace/files/disk-paths';
import { readDiskEntry } from '../../../workspace/files/disk-tree';

export class PendingChanges {
  private eventCount = 0;
  /** The number of each file's last event. */
  private readonly files = new Map<string, number>();
  private other: { reason: string; event: number } | undefined;
  /** Each file's size and times at its last event. */
  private readonly lastStats = new Map<string, string>();

  constructor(
    private readonly root: string,
    private readonly affectsVerdict: (file: string) => boolean,
  ) {}

  addFile(file: string): void {
    if (this.recordWrite(file)) this.files.set(file, ++this.eventCount);
  }

  /** For a change that is not to a file of the project, such as a setting or a commit. */
  addReason(reason: string): void {
    this.other = { reason, event: ++this.eventCount };
  }

  /** Call this before a comparison reads anything, and the returned function once it has ended. */
  beginComparison(): () => void {
    const lastEvent = this.eventCount;
    return () => {
      for (const [file, event] of this.files) if (event <= lastEvent) this.files.delete(file);
      if (this.other && this.other.event <= lastEvent) this.other = undefined;
    };
  }

  getStaleReason(verified: ProjectTree): string | undefined {
    for (const file of this.files.keys()) {
      if (this.affectsVerdict(file) && !this.isKnownUnchanged(file, verified)) {
        return `${file} may have changed since it was verified.`;
      }
    }
    return this.other?.reason;
  }

  /** Only the files of the change are kept in memory. For any other file, git has to be asked. */
  private isKnownUnchanged(file: string, verified: ProjectTree): boolean {
    const entry = verified.overlay.get(file);
    if (entry?.kind !== 'file') return false;
    try {
      return isDeepStrictEqual(entry, readDiskEntry(this.root, file, SIZE_LIMITS.sourceBytes));
    } catch {
      return false;
    }
  }

  /**
   * Returns whether the write is a new one. One write is reported by the save and by each watcher, some of them late.
   * After this call, no report of it counts.
   */
  recordWrite(file: string): boolean {
    const stats = tryStat(path.join(this.root, file));
    const now = stats ? [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join() : 'missing';
    const hasChanged = now !== this.lastStats.get(file);
    this.lastStats.set(file, now);
    return hasChanged;
  }
}
