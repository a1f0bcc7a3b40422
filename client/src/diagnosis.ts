import * as vscode from 'vscode';
import type { Cursor } from '../../server/src/lsp/protocol';
import type { Server } from './server';
import { working } from './working';

/** The extension in the name selects the report's grammar. */
const DIAGNOSIS = vscode.Uri.from({ scheme: 'verdict-diagnosis', path: '/diagnosis.verdict-report' });

const changed = new vscode.EventEmitter<vscode.Uri>();
let latest = 'Run "Verdict: Diagnose Function" with the cursor in a function.\n';

export function provideDiagnoses(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(DIAGNOSIS.scheme, {
    onDidChange: changed.event,
    provideTextDocumentContent: () => latest,
  });
}

export async function diagnoseFunction(server: Server): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== 'file') {
    void vscode.window.showInformationMessage('Verdict: Put the cursor in a function to diagnose it.');
    return;
  }
  const { line, character } = editor.selection.active;
  const argument: Cursor = { uri: editor.document.uri.toString(), position: { line, character } };
  const text = await working<string>(server, 'Diagnosing the function', 'verdict.diagnoseFunction', argument);
  if (text === undefined) return;
  latest = text;
  changed.fire(DIAGNOSIS);
  await vscode.window.showTextDocument(DIAGNOSIS, { viewColumn: vscode.ViewColumn.Beside, preview: false });
}
