// Watches a folder and chosen subfolders. On Linux each gets a watch, since a recursive one would walk through
// node_modules.
import fs from 'node:fs';
import path from 'node:path';
import { tryStat } from '../../../workspace/files/disk-paths';

/** Each folder takes one of the system's limited watches, which other programs need too. */
const MAX_WATCHED_FOLDERS = 2000;

/** One watch then covers every subfolder. On Windows, a watch on a subfolder would keep its parent from being renamed. */
const HAS_NATIVE_RECURSION = process.platform === 'win32' || process.platform === 'darwin';

/** `onChange` may also be called for files in folders that `shouldWatch` rejects. */
export class FolderWatcher {
  private readonly watchers = new Map<string, fs.FSWatcher>();

  constructor(
    private readonly root: string,
    private readonly shouldWatch: (folder: string) => boolean,
    private readonly onChange: (file: string) => void,
  ) {
    this.watchRecursively('.');
  }

  close(): void {
    for (const folder of this.watchers.keys()) this.unwatch(folder);
  }

  /** Goes breadth first. An existing watch is renewed, because it gets no events once its folder is replaced. */
  private watchRecursively(top: string): void {
    const queue = [top];
    for (const folder of queue) {
      this.unwatch(folder);
      if (this.watchers.size >= MAX_WATCHED_FOLDERS) return;
      try {
        const absolutePath = path.join(this.root, folder);
        const options = { persistent: false, recursive: HAS_NATIVE_RECURSION };
        const watcher = fs.watch(absolutePath, options, (event, name) => {
          // The name is missing if the system has dropped events.
          if (name) this.handleEvent(path.posix.join(folder, ...name.split(path.sep)), event);
          else this.onChange(folder);
        });
        watcher.on('error', () => this.unwatch(folder));
        this.watchers.set(folder, watcher);
        if (HAS_NATIVE_RECURSION) return;
        const subfolders = fs
          .readdirSync(absolutePath, { withFileTypes: true })
          .filter((entry) => entry.isDirectory());
        queue.push(...subfolders.map(({ name }) => path.posix.join(folder, name)).filter(this.shouldWatch));
      } catch {
        // The folder is gone, or the system has no watches left. Every run still ends with a check for changes.
      }
    }
  }

  private handleEvent(file: string, event: fs.WatchEventType): void {
    const isFolder = tryStat(path.join(this.root, file))?.isDirectory();
    // Windows reports a folder as changed along with each file in it.
    if (isFolder && event === 'change') return;
    if (event === 'rename' && !HAS_NATIVE_RECURSION) {
      if (isFolder && this.shouldWatch(file)) this.watchRecursively(file);
      else this.unwatch(file);
    }
    this.onChange(file);
  }

  private unwatch(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }
}
