// Keeps the latest status of each repository, as the server reports it.
import path from 'node:path';
import * as vscode from 'vscode';
import { resolveRealPath, tryStat, toRelativeIfInside } from '../../../server/src/workspace/files/disk-paths';
import type { RepositoryStatus } from '../../../server/src/hosts/lsp/protocol';
import { findRepositoryRoot, isInWorkspace } from './workspace-folders';
import type { ServerConnection } from './server-connection';

export class StatusStore implements vscode.Disposable {
  /** In the order in which the repositories' latest runs started. */
  private readonly byRoot = new Map<string, RepositoryStatus>();
  private readonly changed = new vscode.EventEmitter<string>();
  private readonly subscriptions: vscode.Disposable;
  /** Fires with the root of the repository whose status changed. */
  readonly onDidChange = this.changed.event;

  constructor(server: ServerConnection) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      server.onNotification('verdict/status', (status) => this.set(status)),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.removeOutsideWorkspace()),
    );
  }

  get all(): RepositoryStatus[] {
    return [...this.byRoot.values()];
  }

  get(root: string): RepositoryStatus | undefined {
    return this.byRoot.get(root);
  }

  /** The status of the innermost repository that holds a file or folder, never that of a repository around it. */
  findContaining(uri: vscode.Uri): RepositoryStatus | undefined {
    const file = resolveRealPath(uri.fsPath);
    const innermost = findRepositoryRoot(file);
    // An error can be about a folder that is not the root of a repository.
    return this.all
      .filter(({ root }) => toRelativeIfInside(root, file) !== undefined)
      .filter(({ root }) => !innermost || toRelativeIfInside(innermost, root) !== undefined)
      .sort((a, b) => b.root.length - a.root.length)[0];
  }

  set(status: RepositoryStatus): void {
    // The server sends a final "idle" for a folder that was removed from the workspace.
    if (status.state === 'idle' && !isInWorkspace(status.root)) return;
    if (status.state === 'running' && this.byRoot.get(status.root)?.state !== 'running') {
      // Inserting it again moves it to the end.
      this.byRoot.delete(status.root);
    }
    // After `git init` in a parent folder, the error of a subfolder that had no repository is out of date.
    for (const { root, state } of this.all) {
      if (state === 'error' && toRelativeIfInside(status.root, root) && !tryStat(path.join(root, '.git'))) {
        this.remove(root);
      }
    }
    this.byRoot.set(status.root, status);
    this.changed.fire(status.root);
  }

  remove(root: string): void {
    this.byRoot.delete(root);
    this.changed.fire(root);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private removeOutsideWorkspace(): void {
    for (const { root } of this.all) if (!isInWorkspace(root)) this.remove(root);
  }
}
