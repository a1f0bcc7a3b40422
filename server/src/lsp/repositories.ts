import path from 'node:path';
import { statOf, within } from '../change/disk-paths';
import { messageOf } from '../model/errors';
import { findRoot } from '../verify/verify';
import type { Editor } from './editor';
import { isIgnored } from './ignored';
import type { Status } from './protocol';
import { Repository, type Touch } from './repository';
import type { Workspace } from './workspace';

/** The repositories that have been verified, and which of them a command or an event is about. */
export class Repositories {
  private readonly byRoot = new Map<string, Repository>();
  /** Finding a root takes a moment, and a later command or save must not overtake an earlier one. */
  private queue = Promise.resolve();

  constructor(
    private readonly editor: Editor,
    private readonly workspace: Workspace,
  ) {}

  at(root: string): Repository | undefined {
    return this.byRoot.get(root);
  }

  /** That of a document, or else the only one with a result. */
  meant(uri: string | undefined): Repository | undefined {
    const [only, other] = [...this.byRoot.values()].filter(({ result }) => result);
    return (uri ? this.holding(uri)?.repository : undefined) ?? (other ? undefined : only);
  }

  /** The innermost repository that holds the document, and its path there. */
  holding(uri: string): { repository: Repository; file: string } | undefined {
    return this.allHolding(uri).sort((a, b) => a.file.length - b.file.length)[0];
  }

  /** Verifies the repository of one file or folder, or else that of each workspace folder. */
  verify(staged: boolean, uri: string | undefined): Promise<void> {
    return this.inTurn(async () => {
      const place = uri && this.workspace.fileOf(uri);
      const folders = place ? [folderOf(place)] : this.workspace.folders;
      const scopes = new Map<string, string>();
      let failure: Status | undefined;
      for (const folder of folders.length > 0 ? folders : [process.cwd()]) {
        try {
          const root = await findRoot(folder);
          if (!scopes.has(root)) scopes.set(root, this.workspace.uriOf(folder));
        } catch (error) {
          failure ??= { root: folder, state: 'error', reason: messageOf(error) };
          this.editor.log(messageOf(error));
        }
      }
      for (const [root, scopeUri] of scopes) this.open(root).verify({ staged, scopeUri, asked: true });
      // Beside a repository, a folder of notes is no error.
      if (failure && scopes.size === 0) {
        this.editor.notify('verdict/status', failure);
        this.editor.announce(failure);
      }
    });
  }

  cancel(): Promise<void> {
    return this.inTurn(() => {
      for (const repository of this.byRoot.values()) repository.cancel();
    });
  }

  touch(uri: string, how: Touch): void {
    for (const { repository, file } of this.allHolding(uri)) repository.touch(file, how);
  }

  saved(uri: string): Promise<void> {
    this.touch(uri, 'edited');
    return this.inTurn(async () => {
      const { verifyOnSave } = await this.editor.settings(uri);
      if (verifyOnSave === 'never') return;
      if (verifyOnSave === 'always') await this.openAround(uri);
      const held = this.holding(uri);
      if (!held) return;
      const { repository, file } = held;
      if (repository.result?.verification.project.lists(file) || !isIgnored(repository.root, file)) {
        repository.verify({ staged: false, scopeUri: uri, asked: false });
      }
    });
  }

  /** Lets go of each repository that the workspace no longer reaches. */
  prune(): void {
    for (const [root, repository] of this.byRoot) {
      const reaches = (folder: string) => (within(root, folder) ?? within(folder, root)) !== undefined;
      if (this.workspace.folders.some(reaches)) continue;
      this.byRoot.delete(root);
      repository.unwatch();
      void repository.close();
    }
  }

  /** Aborts every run at once, and settles when their processes have ended. */
  async close(): Promise<void> {
    await Promise.all([...this.byRoot.values()].map((repository) => repository.close()));
  }

  private allHolding(uri: string) {
    const place = this.byRoot.size > 0 && this.workspace.fileOf(uri);
    if (!place) return [];
    return [...this.byRoot.values()].flatMap((repository) => {
      const file = within(repository.root, place);
      return file === undefined ? [] : { repository, file };
    });
  }

  /** Saving a stray file must not run the code of a project that the user never opened. */
  private async openAround(uri: string): Promise<void> {
    const place = this.workspace.fileOf(uri);
    if (place && this.workspace.folders.some((folder) => within(folder, place) !== undefined)) {
      this.open(await findRoot(folderOf(place)));
    }
  }

  private open(root: string): Repository {
    const repository = this.byRoot.get(root) ?? new Repository(root, this.editor, this.workspace);
    this.byRoot.set(root, repository);
    return repository;
  }

  private inTurn(task: () => Promise<void> | void): Promise<void> {
    this.queue = this.queue.then(task).catch((error: unknown) => this.editor.log(messageOf(error)));
    return this.queue;
  }
}

/** The nearest folder that exists: a document may be deleted, or not yet saved. */
function folderOf(place: string): string {
  const parent = path.dirname(place);
  return parent === place || statOf(place)?.isDirectory() ? place : folderOf(parent);
}
