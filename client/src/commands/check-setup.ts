// Runs the Check the Set-up command, and shows the result beside the code.
import * as vscode from 'vscode';
import { showReportBeside } from '../views/editor-columns';
import { setVirtualDocument } from '../views/virtual-documents';
import type { ServerConnection } from '../server/server-connection';
import { executeWithProgress } from './command-progress';

export async function checkSetup(server: ServerConnection, uri: vscode.Uri): Promise<void> {
  const text = await executeWithProgress<string>(
    server,
    'Checking the set-up',
    'verdict.doctor',
    uri.toString(),
    vscode.ProgressLocation.Window,
  );
  if (text !== undefined)
    await showReportBeside(setVirtualDocument('set-up.verdict-report', text, uri.toString()));
}
