// Keeps a controller for each repository in use, and routes commands and file events to the right ones.
import { toRelativeIfInside } from '../../../workspace/files/disk-paths';
import { requireGitRepository } from '../../../workspace/change/read-change';
import { errorMessage } from '../../../model/errors';
import type { ServerDependencies } from '../server-dependencies';
import type { LiveMode } from '../change-tracking/freshness-tracker';
import type { RepositoryStatus } from '../protocol';
import { RepositoryController, type FileEventKind } from './repository-controller';
import { createErrorState } from './repository-state';
import { showStatusMessage } from './status-message';

export class RepositoryRegistry {
  private readonly byRoot = new Map<string, RepositoryController>();
  /** Finding a root takes a moment, and a later command or save must not overtake an earlier one. */
  private queue = Promise.resolve();

  constructor(private readonly dependencies: ServerDependencies) {}

  get(root: string): RepositoryController | undefined {
    return this.byRoot.get(root);
  }

  /** The repository that git finds for the document. With no document, the only repository that has a result. */
  async findByUriOrOnlyResult(uri: string | undefined): Promise<RepositoryController | undefined> {
    const { workspace } = this.dependencies;
    if (uri && workspace.toRealPath(uri)) {
      return this.byRoot.get((await requireGitRepository(workspace.resolveFolders(uri)[0])).root);
    }
    const [only, other] = [...this.byRoot.values()].filter(({ result }) => result);
    return other ? undefined : only;
  }

  /** The innermost repository that holds the document, and its path there. */
  findContaining(uri: string): { repository: RepositoryController; file: string } | undefined {
    return this.findAllContaining(uri).sort((a, b) => a.file.length - b.file.length)[0];
  }

  verify(mode: LiveMode, uri: string | undefined): Promise<void> {
    return this.startInRepositories(uri, (repository, scopeUri) => repository.verify(mode, scopeUri));
  }

  checkHunks(uri: string | undefined): Promise<void> {
    return this.startInRepositories(uri, (repository, scopeUri) => repository.checkHunks(scopeUri));
  }

  /** Settles when each result is shown, or is known not to hold. */
  async restore(uri: string | undefined): Promise<void> {
    const restoring: Promise<void>[] = [];
    await this.enqueue(async () => {
      for (const folder of this.dependencies.workspace.resolveFolders(uri)) {
        restoring.push((await this.open(folder)).restore());
      }
    });
    await Promise.all(restoring);
  }

  /** Calls `start` for the repository of one file or folder, or else for that of each workspace folder. */
  private startInRepositories(
    uri: string | undefined,
    start: (repository: RepositoryController, scopeUri: string) => void,
  ): Promise<void> {
    const { editor, workspace } = this.dependencies;
    return this.enqueue(async () => {
      const scopes = new Map<RepositoryController, string>();
      let failure: RepositoryStatus | undefined;
      for (const folder of workspace.resolveFolders(uri)) {
        try {
          const repository = await this.open(folder);
          if (!scopes.has(repository)) scopes.set(repository, workspace.toUri(folder));
        } catch (error) {
          failure ??= { root: folder, ...createErrorState(error) };
          editor.log(errorMessage(error));
        }
      }
      for (const [repository, scopeUri] of scopes) start(repository, scopeUri);
      // A workspace folder outside git is an error only if no other folder is in a repository.
      if (failure && scopes.size === 0) {
        editor.notify('verdict/status', failure);
        showStatusMessage(this.dependencies, failure);
      }
    });
  }

  /** With `verifyOnSave: always`, repositories are opened at once, so that a write by another program starts a run too. */
  applySettings(): Promise<void> {
    const { editor, workspace } = this.dependencies;
    for (const repository of this.byRoot.values()) repository.handleSettingsChange();
    return this.enqueue(async () => {
      for (const folder of workspace.folders) {
        const { verifyOnSave } = await editor.getSettings(workspace.toUri(folder));
        if (verifyOnSave === 'always') await this.open(folder).catch(() => undefined);
      }
    });
  }

  cancel(): Promise<void> {
    return this.enqueue(() => {
      for (const repository of this.byRoot.values()) repository.cancel();
    });
  }

  handleFileEvent(uri: string, kind: FileEventKind): void {
    for (const { repository, file } of this.findAllContaining(uri)) repository.handleFileEvent(file, kind);
  }

  handleSave(uri: string): Promise<void> {
    this.handleFileEvent(uri, 'saved');
    return this.enqueue(async () => {
      const settings = await this.dependencies.editor.getSettings(uri).catch(() => undefined);
      if (settings?.verifyOnSave === 'always') await this.openIfInWorkspace(uri);
      // To a repository that contains the innermost one, the save is only a file that was written.
      const located = this.findContaining(uri);
      located?.repository.checkAfterSave(located.file, uri);
    });
  }

  /** Closes each repository that neither contains a workspace folder nor lies in one. */
  closeOutsideWorkspace(): void {
    const { worker, workspace } = this.dependencies;
    for (const [root, repository] of this.byRoot) {
      const overlaps = (folder: string) =>
        (toRelativeIfInside(root, folder) ?? toRelativeIfInside(folder, root)) !== undefined;
      if (workspace.folders.some(overlaps)) continue;
      this.byRoot.delete(root);
      repository.watcher.unregister();
      repository.close();
      if (worker.isRunning) worker.runJob('closeSession', root).catch(() => undefined);
    }
  }

  close(): void {
    for (const repository of this.byRoot.values()) repository.close();
    this.byRoot.clear();
  }

  private findAllContaining(uri: string) {
    const target = this.byRoot.size > 0 && this.dependencies.workspace.toRealPath(uri);
    if (!target) return [];
    return [...this.byRoot.values()].flatMap((repository) => {
      const file = toRelativeIfInside(repository.root, target);
      return file === undefined ? [] : { repository, file };
    });
  }

  /** Saving a stray file must not run the code of a project that the user never opened. */
  private async openIfInWorkspace(uri: string): Promise<void> {
    const { workspace } = this.dependencies;
    const [target] = workspace.resolveFolders(uri);
    if (workspace.folders.some((folder) => toRelativeIfInside(folder, target) !== undefined)) {
      await this.open(target).catch(() => undefined);
    }
  }

  private async open(folder: string): Promise<RepositoryController> {
    const git = await requireGitRepository(folder);
    const repository =
      this.byRoot.get(git.root) ??
      new RepositoryController(
        git.root,
        (await git.readText(['rev-parse', '--absolute-git-dir'])) ?? git.root,
        this.dependencies,
      );
    this.byRoot.set(git.root, repository);
    return repository;
  }

  private enqueue(task: () => Promise<void> | void): Promise<void> {
    this.queue = this.queue
      .then(task)
      .catch((error: unknown) => this.dependencies.editor.log(errorMessage(error)));
    return this.queue;
  }
}
