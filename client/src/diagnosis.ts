import * as vscode from 'vscode';
import { showBeside } from './locations';
import { writePage } from './pages';
import { activeCursor } from './places';
import type { Server } from './server';
import { working } from './working';

export async function diagnoseFunction(server: Server): Promise<void> {
  const cursor = activeCursor();
  if (!cursor) {
    void vscode.window.showInformationMessage('Verdict: Put the cursor in a function to diagnose it.');
    return;
  }
  const text = await working<string>(server, 'Diagnosing the function', 'verdict.diagnoseFunction', cursor);
  if (text !== undefined) await showBeside(writePage('diagnosis.verdict-report', text));
}
