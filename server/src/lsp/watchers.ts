import fs from 'node:fs';
import path from 'node:path';
import type { Disposable } from 'vscode-languageserver/node';
import { upwards } from '../model/files';
import type { Ends } from './ends';

/** Each takes one of the system's watches, which other programs want too. */
const MAX_FOLDERS = 2000;
/** In git's folder and its `logs`: what a stage, a commit, a reset and a switch write. */
const GIT_STATE = /^(index|HEAD|ORIG_HEAD|packed-refs)(\.lock)?$/;

/** Notices git, which editors do not watch, and the project's files for an editor that watches nothing. */
export class Watchers {
  private readonly ofEditor: Promise<Disposable | undefined>;
  private readonly ofGit: (fs.FSWatcher | undefined)[];
  private readonly ofFolders = new Map<string, fs.FSWatcher | undefined>();
  private isClosed = false;

  constructor(
    { editor, workspace }: Ends,
    private readonly root: string,
    gitFolder: string,
    private readonly on: { git(): void; file(file: string): void },
  ) {
    this.ofEditor = editor.watch(workspace.uriOf(root));
    this.ofGit = [gitFolder, path.join(gitFolder, 'logs')].map((folder) =>
      watch(folder, (name) => GIT_STATE.test(name) && on.git()),
    );
  }

  /** Only the folders that hold `files` are watched: a recursive watch would walk through node_modules. */
  async follow(files: readonly string[]): Promise<void> {
    if ((await this.ofEditor) || this.isClosed) return;
    const all = [...new Set(['.', ...files.flatMap(upwards)])];
    const wanted = new Set(all.sort((a, b) => a.length - b.length).slice(0, MAX_FOLDERS));
    // A folder may have been replaced, as by a switch of branch, and its watch then hears nothing.
    const older = [...this.ofFolders.values()];
    this.ofFolders.clear();
    for (const folder of wanted) {
      const listener = (name: string): void => this.on.file(path.posix.join(folder, name));
      this.ofFolders.set(folder, watch(path.join(this.root, folder), listener));
    }
    for (const watcher of older) watcher?.close();
  }

  close(): void {
    this.isClosed = true;
    for (const watcher of [...this.ofGit, ...this.ofFolders.values()]) watcher?.close();
  }

  /** For a repository that leaves the workspace while the editor stays. */
  unregister(): void {
    void this.ofEditor.then((registration) => registration?.dispose());
  }
}

/** Undefined where there is no such folder, or no watch to be had. Each run still ends with a look. */
function watch(folder: string, listener: (name: string) => unknown): fs.FSWatcher | undefined {
  try {
    const watcher = fs.watch(folder, { persistent: false }, (_, name) => name && listener(name));
    return watcher.on('error', () => watcher.close());
  } catch {
    return undefined;
  }
}
