import * as vscode from 'vscode';
import { realPath, within } from '../../server/src/change/disk-paths';
import type { Status } from '../../server/src/lsp/protocol';
import type { Server } from './server';

/** The last status of each repository. */
export class Statuses implements vscode.Disposable {
  /** The repository whose run started last comes last. */
  private readonly byRoot = new Map<string, Status>();
  private readonly changed = new vscode.EventEmitter<Status>();
  private readonly subscriptions: vscode.Disposable;
  readonly onDidChange = this.changed.event;

  constructor(server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      server.on('verdict/status', (status) => this.set(status)),
      server.onDidCrash(() => {
        for (const { root } of this.all)
          this.set({ root, state: 'error', reason: 'The language server stopped.' });
      }),
    );
  }

  get all(): Status[] {
    return [...this.byRoot.values()];
  }

  /** The active file's repository. A verdict on another one would mislead, so there may be none. */
  get current(): Status | undefined {
    const active = activeFile();
    if (!active) return this.all.at(-1);
    const file = realPath(active.fsPath);
    return this.all
      .filter(({ root }) => within(root, file) !== undefined)
      .sort((a, b) => b.root.length - a.root.length)[0];
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private set(status: Status): void {
    if (status.state === 'running' && this.byRoot.get(status.root)?.state !== 'running') {
      this.byRoot.delete(status.root);
    }
    // A folder that was no repository has become one, or lies in one.
    for (const { root, state } of this.all) {
      if (state === 'error' && within(status.root, root)) this.byRoot.delete(root);
    }
    this.byRoot.set(status.root, status);
    const running = this.all.some(({ state }) => state === 'running');
    void vscode.commands.executeCommand('setContext', 'verdict.running', running);
    this.changed.fire(status);
  }
}

/** The file in the active editor, if it belongs to the workspace, which is all that the user has trusted. */
export function activeFile(): vscode.Uri | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  return uri?.scheme === 'file' && vscode.workspace.getWorkspaceFolder(uri) ? uri : undefined;
}
