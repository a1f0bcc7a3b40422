// Works out which file, cursor position or repository a command applies to.
import path from 'node:path';
import * as vscode from 'vscode';
import type { CursorParams } from '../../../server/src/hosts/lsp/protocol';
import { listProjectFolders } from '../server/workspace-folders';

/** The argument that VS Code passes to a command: a file, a Source Control provider, or a row of the Verdict view. */
export type CommandArgument = vscode.Uri | { rootUri?: vscode.Uri } | undefined;

export function getActiveCursor(): CursorParams | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== 'file') return undefined;
  const { line, character } = editor.selection.active;
  return { uri: editor.document.uri.toString(), position: { line, character } };
}

export function toArgumentUri(argument: CommandArgument): vscode.Uri | undefined {
  return argument instanceof vscode.Uri ? argument : argument?.rootUri;
}

/** Asks the user which repository is meant, if there are several. */
export async function pickProjectFolder(): Promise<vscode.Uri | undefined> {
  const folders = listProjectFolders();
  if (folders.length < 2) return folders[0];
  const items = folders.map((uri) => ({ uri, label: path.basename(uri.fsPath), description: uri.fsPath }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which repository?' }))?.uri;
}
