import path from 'node:path';
import * as vscode from 'vscode';
import { MARKDOWN } from '../../server/src/lsp/markup';
import { brief } from '../../server/src/model/words';
import type { Status } from '../../server/src/lsp/protocol';
import type { Server } from './server';
import type { Statuses } from './statuses';

interface Look {
  icon: string;
  label: string;
  reason: string;
  /** What a click does. */
  command: string;
  background?: 'warning' | 'error';
}

const VERIFY = 'verdict.verifyWorkingTree';
const REPORT = 'verdict.showReport';
const LOG = 'verdict.showLog';

/** A step can name a test command of any length, and the status bar is shared. */
const MAX_STEP_LENGTH = 36;

const STARTING: Look = {
  icon: 'loading~spin',
  label: 'Verdict: Starting',
  reason: 'The language server is starting.',
  command: LOG,
};

const VERDICTS = {
  SAFE: { icon: 'pass-filled' },
  UNPROVEN: { icon: 'question', background: 'warning' },
  UNSAFE: { icon: 'error', background: 'error' },
} as const;

/** The status-bar item. Each state has its own word and icon; colour only repeats them. */
export function showBadge(server: Server, statuses: Statuses): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('badge', vscode.StatusBarAlignment.Left, 10);
  item.name = 'Verdict';

  const update = () => {
    const status = statuses.current;
    const { icon, label, reason, command, background } = server.isStarting ? STARTING : lookOf(status);
    const title = status && statuses.all.length > 1 ? `${label} in ${path.basename(status.root)}` : label;
    item.text = `$(${icon}) ${title}`;
    item.tooltip = tooltipOf(title, reason, status);
    item.command = command;
    item.backgroundColor = background && new vscode.ThemeColor(`statusBarItem.${background}Background`);
    item.accessibilityInformation = { label: `${title}. ${reason}`, role: 'button' };
    if (vscode.workspace.workspaceFolders?.length) item.show();
    else item.hide();
  };
  update();

  return vscode.Disposable.from(
    item,
    server.onDidChangeStarting(update),
    statuses.onDidChange(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.workspace.onDidChangeWorkspaceFolders(update),
    vscode.workspace.onDidGrantWorkspaceTrust(update),
  );
}

function lookOf(status: Status | undefined): Look {
  if (!vscode.workspace.isTrusted) {
    const reason = "Verdict runs this project's tests, so it is off until you trust the workspace.";
    return { icon: 'lock', label: 'Verdict: off', reason, command: VERIFY };
  }
  switch (status?.state) {
    case undefined:
    case 'idle':
      return {
        icon: 'law',
        label: 'Verdict',
        reason: status?.reason ?? 'Click to verify the working tree.',
        command: VERIFY,
      };
    case 'running':
      return {
        icon: 'loading~spin',
        label: `Verdict: ${brief(status.reason.replaceAll('`', ''), MAX_STEP_LENGTH)}`,
        reason: `${status.reason}. Findings appear as they come.`,
        command: REPORT,
      };
    case 'stale':
      return { icon: 'history', label: 'Verdict: stale', reason: status.reason, command: REPORT };
    case 'error':
      return { icon: 'warning', label: 'Verdict: error', reason: status.reason, command: LOG };
    case 'done': {
      const label = `Verdict: ${status.verdict}${status.staged ? ' (staged)' : ''}`;
      return { ...VERDICTS[status.verdict], label, reason: status.reason, command: REPORT };
    }
  }
}

function tooltipOf(title: string, reason: string, status: Status | undefined): vscode.MarkdownString {
  const links: Record<string, string> =
    status?.state === 'running'
      ? { Cancel: 'verdict.cancel', Log: LOG }
      : { 'Verify working tree': VERIFY, 'Verify staged': 'verdict.verifyStaged', Log: LOG };
  // A reason can quote the project's code, so it is escaped and cannot forge a command link.
  const tooltip = new vscode.MarkdownString(`**${MARKDOWN.prose(title)}**\n\n${MARKDOWN.prose(reason)}\n\n`);
  tooltip.appendMarkdown(
    Object.entries(links)
      .map(([text, command]) => `[${text}](command:${command})`)
      .join(' · '),
  );
  tooltip.isTrusted = { enabledCommands: Object.values(links) };
  return tooltip;
}
