// Shows pop-ups for errors and set-up problems. Each is shown once, and again only when the user asks for a run.
import * as vscode from 'vscode';
import type { RepositoryStatus } from '../../../server/src/hosts/lsp/protocol';
import { showMessageWithAction } from './action-message';
import { getSetupProblem } from './status-summary';
import type { StatusStore } from '../server/status-store';
import type { VerificationLauncher } from '../server/verification-launcher';

/** A set-up problem is identified by its fix, because its text may name tests or counts that change with each save. */
function getProblemKey(status: RepositoryStatus): string | undefined {
  const fix = getSetupProblem(status)?.fix;
  if (fix) return JSON.stringify(fix.kind === 'setting' ? fix : [status.root, fix]);
  return status.state === 'error' ? status.reason : undefined;
}

export class ErrorNotifier implements vscode.Disposable {
  private shownKeys = new Set<string>();
  private readonly subscriptions: vscode.Disposable;

  constructor(statuses: StatusStore, launcher: VerificationLauncher) {
    this.subscriptions = vscode.Disposable.from(
      statuses.onDidChange((root) => {
        const status = statuses.get(root);
        if (status) this.showStatusProblem(status);
      }),
      launcher.onWillVerify((roots) => {
        const others = statuses.all.filter(({ root }) => !roots.includes(root));
        this.shownKeys = new Set(others.flatMap((status) => getProblemKey(status) ?? []));
      }),
    );
  }

  /** Shows an error for which no fix is known. */
  showError(error: string): void {
    if (this.markShownIfNew(error)) {
      void showMessageWithAction('error', `Verdict: ${error}`, 'Show Log', 'verdict.showLog');
    }
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private showStatusProblem(status: RepositoryStatus): void {
    const problem = getSetupProblem(status);
    const key = getProblemKey(status);
    // Which files to ignore is a choice, which the Verdict view offers. Nothing is wrong with the set-up.
    if (!key || (problem?.fix.kind === 'edit' && problem.fix.addition?.key === 'ignore')) return;
    if (!problem) {
      this.showError(key);
    } else if (this.markShownIfNew(key)) {
      const { text, fix } = problem;
      const level = status.state === 'error' ? 'error' : 'warning';
      void showMessageWithAction(
        level,
        `Verdict: ${text}`,
        fix.title,
        'verdict.fixObstacle',
        vscode.Uri.file(status.root),
        fix,
      );
    }
  }

  private markShownIfNew(key: string): boolean {
    const isNew = !this.shownKeys.has(key);
    this.shownKeys.add(key);
    return isNew;
  }
}
