// Runs the tests that cover the line at the cursor, and shows the outcome.
import * as vscode from 'vscode';
import type { CursorParams, CoveringTestsResult } from '../../../server/src/hosts/lsp/protocol';
import { showReportBeside } from '../views/editor-columns';
import { setVirtualDocument } from '../views/virtual-documents';
import type { ServerConnection } from '../server/server-connection';
import { executeWithProgress } from './command-progress';

const STATUS_MESSAGE_MS = 8000;

let statusMessage: vscode.Disposable | undefined;

/** A pass shows only a message in the status bar. A failure also opens the output, without moving the focus. */
export async function runCoveringTests(
  server: ServerConnection,
  cursor: CursorParams | undefined,
): Promise<void> {
  if (!cursor) {
    void vscode.window.showInformationMessage('Verdict: Put the cursor on a changed line to run its tests.');
    return;
  }
  statusMessage?.dispose();
  const run = await executeWithProgress<CoveringTestsResult>(
    server,
    'Running tests',
    'verdict.runCoveringTests',
    cursor,
    vscode.ProgressLocation.Window,
  );
  if (!run) return;
  // The document is updated after a pass too, so that it never shows a failure that has been fixed.
  const outputUri = setVirtualDocument('tests.verdict-report', run.text, cursor.uri);
  if (run.passed + run.failed === 0) {
    void vscode.window.showInformationMessage(`Verdict: ${run.summary}`);
    return;
  }
  statusMessage = vscode.window.setStatusBarMessage(
    `$(${run.failed ? 'error' : 'pass'}) ${run.summary}`,
    STATUS_MESSAGE_MS,
  );
  if (run.failed > 0) await showReportBeside(outputUri, true);
}
