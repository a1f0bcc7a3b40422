// Shows the verdict of the repository in view in the status bar, with a tooltip of reasons and actions.
import * as vscode from 'vscode';
import { MARKDOWN } from '../../../server/src/report/markup';
import type { RepositoryStatus } from '../../../server/src/hosts/lsp/protocol';
import { formatList } from '../../../server/src/model/strings';
import type { ActiveRepository, RepositoryInView } from './active-repository';
import { getSetupProblem, summarizeStatus, type StatusSummary } from './status-summary';
import type { ServerConnection } from '../server/server-connection';
import type { StatusStore } from '../server/status-store';

interface StatusBarAppearance extends Pick<StatusSummary, 'icon' | 'tone'> {
  label: string;
  reason: string;
  /** What a click does. */
  command: string;
}

const VERIFY_COMMAND = 'verdict.verifyWorkingTree';
const SHOW_REPORT_COMMAND = 'verdict.showReport';
const SHOW_LOG_COMMAND = 'verdict.showLog';
const FIX_SETUP_COMMAND = 'verdict.fixObstacle';
const FOCUS_VIEW_COMMAND = 'verdict.overview.focus';

const STARTING: StatusBarAppearance = {
  icon: 'loading~spin',
  label: 'Verdict: running',
  reason: 'The language server is starting.',
  command: SHOW_LOG_COMMAND,
};

const UNTRUSTED: StatusBarAppearance = {
  icon: 'lock',
  label: 'Verdict: off',
  reason: "Verdict runs this project's tests, so it is off until you trust the workspace.",
  command: VERIFY_COMMAND,
};

export function registerStatusBarItem(
  server: ServerConnection,
  statuses: StatusStore,
  active: ActiveRepository,
): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('badge', vscode.StatusBarAlignment.Left, 10);
  item.name = 'Verdict';

  const update = () => {
    const inView = active.read();
    const { status, hasSeveral, getName } = inView;
    const { icon, label, reason, command, tone } = server.isStarting ? STARTING : getAppearance(inView);
    const title = status && hasSeveral ? `${label} in ${getName(status.root)}` : label;
    item.text = `$(${icon}) ${title}`;
    item.tooltip = createTooltip(title, reason, status);
    item.command = command;
    item.backgroundColor =
      tone && tone !== 'good' ? new vscode.ThemeColor(`statusBarItem.${tone}Background`) : undefined;
    item.accessibilityInformation = { label: `${title}. ${reason}`, role: 'button' };
    if (vscode.workspace.workspaceFolders?.length) item.show();
    else item.hide();
  };
  update();

  return vscode.Disposable.from(
    item,
    server.onDidChangeStarting(update),
    statuses.onDidChange(update),
    active.onDidChange(update),
    vscode.workspace.onDidGrantWorkspaceTrust(update),
  );
}

function getAppearance({
  status,
  showsFiles,
  showsRevision,
  hasSeveral,
}: RepositoryInView): StatusBarAppearance {
  if (!vscode.workspace.isTrusted) return UNTRUSTED;
  if (!status || status.state === 'idle') {
    const scope =
      !status && showsFiles ? 'What is in view belongs to no single repository of this workspace. ' : '';
    const reason = status?.reason ?? `${scope}Click to verify the working tree.`;
    const label = status && hasSeveral ? 'Verdict: not verified' : 'Verdict';
    return { icon: 'law', label, reason, command: VERIFY_COMMAND };
  }
  const { icon, word, qualifiers, tone } = summarizeStatus(status, showsRevision);
  return {
    icon,
    tone,
    label: `Verdict: ${word}${qualifiers.length > 0 ? ` (${qualifiers.join(', ')})` : ''}`,
    reason: status.state === 'running' ? `${status.reason}. Findings appear as they come.` : status.reason,
    command: chooseClickCommand(status),
  };
}

function chooseClickCommand(status: RepositoryStatus): string {
  if (status.state !== 'error') return SHOW_REPORT_COMMAND;
  return status.obstacle ? FOCUS_VIEW_COMMAND : SHOW_LOG_COMMAND;
}

function createTooltip(
  title: string,
  reason: string,
  status: RepositoryStatus | undefined,
): vscode.MarkdownString {
  const fix = getSetupProblem(status)?.fix;
  const links: Record<string, string> =
    status?.state === 'running'
      ? { Cancel: 'verdict.cancel', Findings: FOCUS_VIEW_COMMAND, Log: SHOW_LOG_COMMAND }
      : {
          ...(fix && { [fix.title]: FIX_SETUP_COMMAND }),
          'Verify working tree': VERIFY_COMMAND,
          'Verify staged': 'verdict.verifyStaged',
          Findings: FOCUS_VIEW_COMMAND,
          Log: SHOW_LOG_COMMAND,
        };
  // A reason can quote the project's code, so it is escaped and cannot forge a command link.
  const paragraphs = [
    `**${MARKDOWN.prose(title)}**`,
    MARKDOWN.prose(reason),
    status?.unsaved?.length && MARKDOWN.prose(`Not verified until saved: ${formatList(status.unsaved)}.`),
    Object.entries(links)
      .map(([text, command]) => `[${MARKDOWN.prose(text)}](command:${command})`)
      .join(' · '),
  ];
  const tooltip = new vscode.MarkdownString(paragraphs.filter(Boolean).join('\n\n'));
  tooltip.isTrusted = { enabledCommands: Object.values(links) };
  return tooltip;
}
