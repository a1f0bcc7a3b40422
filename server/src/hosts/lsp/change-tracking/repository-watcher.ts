// Watches git's own folder and the project's files. The editor is asked to watch too, for the folders beyond
// FolderWatcher's limit. Its watcher alone is not enough: it reports late, leaves out what the user has excluded, and
// in VS Code on Linux misses a folder that was created together with its parent.
import path from 'node:path';
import type { Disposable } from 'vscode-languageserver/node';
import type { ServerDependencies } from '../server-dependencies';
import { FolderWatcher } from './folder-watcher';
import { isGitIgnored } from './gitignore-matcher';
import { isFlagsFolderOrParent } from './relevant-files';
import { readSavedText } from '../editor/document-files';

/** The files in git's folder that a stage, a commit, a reset, a switch or a fetch writes. */
const GIT_STATE_FILES =
  /^((logs\/)?(index|HEAD|ORIG_HEAD|packed-refs)(\.lock)?$|refs\/|reftable\/|info\/exclude$)/;
const GIT_FOLDERS = /^(info|logs|reftable|refs(\/(heads|remotes)(\/.*)?)?)$/;

export class RepositoryWatcher {
  private readonly editorRegistration: Promise<Disposable | undefined>;
  private readonly folderWatchers: FolderWatcher[];

  constructor(
    { editor, workspace }: ServerDependencies,
    root: string,
    gitFolder: string,
    listener: { onGitChange(file: string): void; onFileChange(file: string): void },
  ) {
    // A linked worktree shares its branches with the main one.
    const commonFolder = path.resolve(
      gitFolder,
      readSavedText(path.join(gitFolder, 'commondir'))?.trim() ?? '',
    );
    this.folderWatchers = [...new Set([path.resolve(gitFolder), commonFolder])].map(
      (folder) =>
        new FolderWatcher(
          folder,
          (subfolder) => GIT_FOLDERS.test(subfolder),
          (file) => {
            if (GIT_STATE_FILES.test(file)) listener.onGitChange(file);
          },
        ),
    );
    this.editorRegistration = editor.registerFileWatcher(workspace.toUri(root));
    this.folderWatchers.push(
      new FolderWatcher(
        root,
        (folder) => !isGitIgnored(root, folder),
        (file) => listener.onFileChange(file),
      ),
      // Flags count even if git ignores them, and must not fall beyond the limit.
      new FolderWatcher(root, isFlagsFolderOrParent, (file) => {
        if (isFlagsFolderOrParent(path.posix.dirname(file))) listener.onFileChange(file);
      }),
    );
  }

  close(): void {
    for (const watcher of this.folderWatchers) watcher.close();
  }

  /** Removes the editor's watcher, for a repository that leaves the workspace while the editor keeps running. */
  unregister(): void {
    void this.editorRegistration.then((registration) => registration?.dispose());
  }
}
