// Shows a surviving mutant as a diff, and lets the user choose the mutant.
import path from 'node:path';
import * as vscode from 'vscode';
import type { MutantIdentifier } from '../../../server/src/hosts/lsp/protocol';
import { chooseCodeColumn } from '../views/editor-columns';
import type { FindingWithUri } from '../server/overview-store';
import { setVirtualDocument } from '../views/virtual-documents';
import { getActiveCursor } from './command-target';
import type { ServerConnection } from '../server/server-connection';

/** Compares the file as it was verified with the same file with the mutant applied. */
export async function showMutant(server: ServerConnection, mutant: MutantIdentifier): Promise<void> {
  const texts = await server.sendRequest('verdict/mutant', mutant);
  if (!texts) {
    void vscode.window.showInformationMessage('Verdict: That mutant is not in the newest result.');
    return;
  }
  const name = path.posix.basename(vscode.Uri.parse(mutant.uri).path);
  const folder = encodeURIComponent(mutant.id);
  await vscode.commands.executeCommand(
    'vscode.diff',
    setVirtualDocument(`verified/${folder}/${name}`, texts.original, mutant.uri),
    setVirtualDocument(`mutant/${folder}/${name}`, texts.mutated, mutant.uri),
    `${name}: ${texts.title.replaceAll('`', '')}`,
    {
      selection: new vscode.Range(texts.line, 0, texts.line, 0),
      viewColumn: chooseCodeColumn(),
      preview: true,
    } satisfies vscode.TextDocumentShowOptions,
  );
}

/**
 * Returns the survivor on the cursor's line. If that line has several, the user picks one; if none, one of
 * all survivors.
 */
export async function pickSurvivor(findings: FindingWithUri[]): Promise<MutantIdentifier | undefined> {
  const cursor = getActiveCursor();
  const survivors = findings.flatMap(({ uri, mutantId, label, range: { start, end } }) => {
    if (!mutantId) return [];
    const mutant = { uri: uri.toString(), id: mutantId };
    return {
      mutant,
      label: label.replaceAll('`', ''),
      description: `${vscode.workspace.asRelativePath(uri)}:${start.line + 1}`,
      isAtCursor:
        mutant.uri === cursor?.uri && start.line <= cursor.position.line && cursor.position.line <= end.line,
    };
  });
  if (survivors.length === 0) {
    void vscode.window.showInformationMessage(
      'Verdict: The newest result has no mutant that the tests missed.',
    );
    return undefined;
  }
  const atCursor = survivors.filter(({ isAtCursor }) => isAtCursor);
  if (atCursor.length === 1) return atCursor[0]?.mutant;
  const options = {
    title: 'Show Mutant',
    placeHolder: 'An edit that no test catches',
    matchOnDescription: true,
  };
  return (await vscode.window.showQuickPick(atCursor.length > 0 ? atCursor : survivors, options))?.mutant;
}
