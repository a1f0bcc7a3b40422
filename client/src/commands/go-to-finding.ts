// Moves the cursor to the next or the previous finding.
import * as vscode from 'vscode';
import type { Position } from 'vscode-languageclient/node';
import { showLocation } from '../views/editor-columns';
import type { FindingWithUri } from '../server/overview-store';

const STATUS_MESSAGE_MS = 3000;

interface DocumentPosition {
  uri: vscode.Uri;
  range: { start: Position };
}

function comparePositions(a: DocumentPosition, b: DocumentPosition): number {
  return (
    a.uri.fsPath.localeCompare(b.uri.fsPath) ||
    a.range.start.line - b.range.start.line ||
    a.range.start.character - b.range.start.character
  );
}

/** Searches across files, wraps around at the end, and opens the finding's hover. */
export async function goToFinding(unsorted: FindingWithUri[], direction: 1 | -1): Promise<void> {
  const findings = unsorted.toSorted((a, b) => direction * comparePositions(a, b));
  const editor = vscode.window.activeTextEditor;
  const cursor = editor && { uri: editor.document.uri, range: editor.selection };
  const next =
    findings.find((finding) => cursor && direction * comparePositions(finding, cursor) > 0) ?? findings[0];
  if (!next) {
    vscode.window.setStatusBarMessage('Verdict has no findings here.', STATUS_MESSAGE_MS);
    return;
  }
  await showLocation({ uri: next.uri.toString(), range: next.range }, true);
  await vscode.commands.executeCommand('editor.action.showHover', { focus: 'noAutoFocus' });
}
