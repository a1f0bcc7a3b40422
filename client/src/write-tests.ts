import * as vscode from 'vscode';
import type { TestsWritten, WriteTest } from '../../server/src/lsp/protocol';
import type { Server } from './server';
import { working } from './working';

const GIVE_INPUT = 'Give an Input';

/** Asks for an input, which the protocol cannot do, and tries again with it. */
async function offerInput(server: Server, finding: WriteTest, message: string): Promise<void> {
  if (!(await vscode.window.showInformationMessage(`Verdict: ${message}`, GIVE_INPUT))) return;
  const input = await vscode.window.showInputBox({
    title: 'An input for the missing test',
    prompt: `${message.replace(/^.*?\. /, '')} It is remembered in .verdict/.`,
    placeHolder: '("team", 3)',
    value: finding.input,
    ignoreFocusOut: true,
  });
  if (input?.trim()) await writeTest(server, { ...finding, input });
}

export async function writeTest(server: Server, finding: WriteTest): Promise<void> {
  const outcome = await working<TestsWritten>(
    server,
    'Writing the missing test',
    'verdict.writeTest',
    finding,
  );
  if (!outcome?.message) return;
  if (outcome.wantsInput) void offerInput(server, finding, outcome.message);
  else void vscode.window.showInformationMessage(`Verdict: ${outcome.message}`);
}

export async function writeAllTests(server: Server, place: vscode.Uri | undefined): Promise<void> {
  const outcome = await working<TestsWritten>(
    server,
    'Writing the missing tests',
    'verdict.writeAllTests',
    place?.toString(),
  );
  if (outcome?.message) void vscode.window.showInformationMessage(`Verdict: ${outcome.message}`);
}
