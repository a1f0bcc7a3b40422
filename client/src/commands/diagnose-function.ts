// Runs Diagnose Function on the function at the cursor, and shows the result beside the code.
import * as vscode from 'vscode';
import { showReportBeside } from '../views/editor-columns';
import { setVirtualDocument } from '../views/virtual-documents';
import { getActiveCursor } from './command-target';
import type { ServerConnection } from '../server/server-connection';
import { executeWithProgress } from './command-progress';

export async function diagnoseFunction(server: ServerConnection): Promise<void> {
  const cursor = getActiveCursor();
  if (!cursor) {
    void vscode.window.showInformationMessage('Verdict: Put the cursor in a function to diagnose it.');
    return;
  }
  const text = await executeWithProgress<string>(
    server,
    'Diagnosing the function',
    'verdict.diagnoseFunction',
    cursor,
  );
  if (text !== undefined)
    await showReportBeside(setVirtualDocument('diagnosis.verdict-report', text, cursor.uri));
}
