// Shows the outcome of a command as a message, in an editor that does not display `verdict/status`.
import path from 'node:path';
import { MessageType } from 'vscode-languageserver/node';
import { toRelativeIfInside } from '../../../workspace/files/disk-paths';
import type { RepositoryStatus } from '../protocol';
import type { ServerDependencies } from '../server-dependencies';

function formatLabel(status: RepositoryStatus): string {
  if (status.state !== 'done') return status.state;
  if (status.reasonCode === 'no-changes') return 'No changes';
  if (status.staged) return `${status.verdict} (staged)`;
  return status.base ? `${status.verdict} (against ${status.base})` : status.verdict;
}

export function showStatusMessage({ editor, workspace }: ServerDependencies, status: RepositoryStatus): void {
  if (editor.hasVerdictUi) return;
  const { root, state, reason = '' } = status;
  const holdsWorkspace = workspace.folders.every((folder) => toRelativeIfInside(root, folder) !== undefined);
  const place = holdsWorkspace ? '' : ` in ${path.basename(root)}`;
  editor.showMessage(
    `${formatLabel(status)}${place}. ${reason}`,
    state === 'error' ? MessageType.Error : MessageType.Info,
  );
}
