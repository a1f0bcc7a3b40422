// Remembers which repositories have a result, and asks the server for those results after the window is reloaded.
import * as vscode from 'vscode';
import { errorMessage } from '../../../server/src/model/errors';
import type { ServerConnection } from './server-connection';
import type { StatusStore } from './status-store';
import { isInWorkspace } from './workspace-folders';

const ROOTS_KEY = 'rootsWithResult';
const NOT_RESTORED_REASON = 'The last result may no longer hold. Verify again.';

/** A window that had no result does not start the server. */
export function registerResultRestorer(
  server: ServerConnection,
  statuses: StatusStore,
  workspaceState: vscode.Memento,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  let rootsToRestore = workspaceState.get<string[]>(ROOTS_KEY, []).filter(isInWorkspace);
  const remember = () => {
    const withResult = statuses.all.filter(({ state }) => state !== 'idle' && state !== 'error');
    const roots = [...new Set([...rootsToRestore, ...withResult.map(({ root }) => root)])];
    if (roots.join() !== workspaceState.get<string[]>(ROOTS_KEY, []).join()) {
      void workspaceState.update(ROOTS_KEY, roots);
    }
  };
  const restore = async () => {
    // Starting it first keeps the status bar from saying that a run has begun.
    await server.start();
    for (const root of rootsToRestore) {
      await server.executeCommand('verdict.restoreResult', vscode.Uri.file(root).toString());
      if (!statuses.get(root)) statuses.set({ root, state: 'idle', reason: NOT_RESTORED_REASON });
    }
    rootsToRestore = [];
    remember();
  };
  if (rootsToRestore.length > 0 && vscode.workspace.isTrusted) {
    const options = { location: vscode.ProgressLocation.Window, title: 'Verdict: checking the last result' };
    vscode.window
      .withProgress(options, restore)
      .then(undefined, (error: unknown) => log.error(errorMessage(error)));
  }
  return statuses.onDidChange(remember);
}
