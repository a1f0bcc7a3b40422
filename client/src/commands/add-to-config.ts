// Adds entries to a list in verdict.json, and keeps the file's comments and layout.
import { applyEdits, modify, parse } from 'jsonc-parser';
import * as vscode from 'vscode';
import type { SettingAddition } from '../../../server/src/model/setup-problem';

function addEntries(text: string, { key, values }: SettingAddition): string {
  const existing: unknown = Reflect.get(Object(parse(text)) as object, key);
  const options = { formattingOptions: { insertSpaces: true, tabSize: 2 } };
  if (!Array.isArray(existing)) return applyEdits(text, modify(text, [key], values, options));
  return values
    .filter((value) => !existing.includes(value))
    .reduce((edited, value) => applyEdits(edited, modify(edited, [key, -1], value, options)), text);
}

/** A file that has unsaved edits of the user's stays unsaved. */
export async function addToConfig(document: vscode.TextDocument, addition: SettingAddition): Promise<void> {
  const [text, wasDirty] = [document.getText(), document.isDirty];
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), addEntries(text, addition));
  await vscode.workspace.applyEdit(edit);
  if (!wasDirty) await document.save();
  void vscode.window.showInformationMessage(
    `Verdict: \`${addition.key}\` applies once you commit verdict.json, so that a change cannot loosen its own checks.`,
  );
}
