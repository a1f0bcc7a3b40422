// Runs the commands that write missing tests, for one finding or for all.
import * as vscode from 'vscode';
import type { WriteTestsResult, WriteTestParams } from '../../../server/src/hosts/lsp/protocol';
import { promptForInput } from './input-prompt';
import type { ServerConnection } from '../server/server-connection';
import { executeWithProgress } from './command-progress';

export async function writeTest(server: ServerConnection, finding: WriteTestParams): Promise<void> {
  const outcome = await executeWithProgress<WriteTestsResult>(
    server,
    'Writing the missing test',
    'verdict.writeTest',
    finding,
  );
  if (!outcome?.message) return;
  if (outcome.wantsInput) {
    void promptForInput(outcome.message, finding.input, (input) => writeTest(server, { ...finding, input }));
  } else {
    void vscode.window.showInformationMessage(`Verdict: ${outcome.message}`);
  }
}

export async function writeAllTests(server: ServerConnection, uri: vscode.Uri): Promise<void> {
  const outcome = await executeWithProgress<WriteTestsResult>(
    server,
    'Writing the missing tests',
    'verdict.writeAllTests',
    uri.toString(),
  );
  if (outcome?.message) void vscode.window.showInformationMessage(`Verdict: ${outcome.message}`);
}
