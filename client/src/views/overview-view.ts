// Creates the Verdict view, and sets the context keys on which its buttons and its welcome content depend.
import * as vscode from 'vscode';
import { pluralize } from '../../../server/src/model/strings';
import type { OverviewStore } from '../server/overview-store';
import type { ActiveRepository } from './active-repository';
import { createOverviewRows } from './overview-rows';
import type { ServerConnection } from '../server/server-connection';
import type { StatusStore } from '../server/status-store';
import { OverviewTreeProvider } from './overview-tree-provider';

export function createOverviewView(
  server: ServerConnection,
  statuses: StatusStore,
  active: ActiveRepository,
  overviews: OverviewStore,
  extension: vscode.Uri,
): vscode.Disposable {
  const tree = new OverviewTreeProvider(extension);
  const view = vscode.window.createTreeView('verdict.overview', { treeDataProvider: tree });
  const contexts = new Map<string, boolean>();
  const setContext = (key: string, value: boolean) => {
    if (contexts.get(key) !== value) void vscode.commands.executeCommand('setContext', key, value);
    contexts.set(key, value);
  };

  const update = () => {
    const { all } = statuses;
    const inView = active.read();
    const findings = overviews.listFindings();
    const [only] = all.length === 1 && !inView.hasSeveral ? all : [];
    tree.setRows(createOverviewRows(all, inView, (root) => overviews.get(root)));
    // An error goes in the view's message, because welcome content is fixed text and rows do not wrap.
    view.message = only?.state === 'error' ? only.reason : undefined;
    // The badge counts only findings with a gutter mark, which leaves out advice.
    const markedCount = findings.filter(({ mark }) => mark).length;
    view.badge =
      markedCount > 0 ? { value: markedCount, tooltip: pluralize(markedCount, 'finding') } : undefined;
    setContext('verdict.several', all.length > 1);
    setContext(
      'verdict.hasResult',
      all.some(({ root }) => overviews.get(root)),
    );
    setContext('verdict.hasFindings', findings.length > 0);
  };
  const updateActivity = () => {
    const running = server.isStarting || statuses.all.some(({ state }) => state === 'running');
    setContext('verdict.running', running);
  };

  return vscode.Disposable.from(
    view,
    overviews.onDidChange(update),
    active.onDidChange(update),
    statuses.onDidChange(updateActivity),
    server.onDidChangeStarting(updateActivity),
  );
}
