import * as vscode from 'vscode';
import type { Location } from 'vscode-languageclient/node';
import { isReport } from './report';

/** Goes to a place in an editor that shows its file already, or else in one that hides no report. */
export async function showLocation({ uri, range: { start } }: Location): Promise<void> {
  const target = vscode.Uri.parse(uri);
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const host =
    visibleTextEditors.find(({ document }) => document.uri.toString() === target.toString()) ??
    [activeTextEditor, ...visibleTextEditors].find(
      (each) => each?.viewColumn && !isReport(each.document.uri),
    );
  const selection = new vscode.Range(start.line, start.character, start.line, start.character);
  const editor = await vscode.window.showTextDocument(target, {
    viewColumn: host?.viewColumn ?? vscode.ViewColumn.Beside,
    selection,
    preview: false,
  });
  editor.revealRange(selection, vscode.TextEditorRevealType.InCenter);
}
