// Runs Extract Function on the selection or the function at the cursor, and asks for an input if the server needs one.
import * as vscode from 'vscode';
import type { ExtractFunctionResult, ExtractFunctionParams } from '../../../server/src/hosts/lsp/protocol';
import { promptForInput } from './input-prompt';
import type { ServerConnection } from '../server/server-connection';
import { saveBeforeTests } from '../server/save-before-tests';
import { executeWithProgress } from './command-progress';

/** Builds the command's argument when it is run from the palette, which passes none. */
function getActiveSelection(): ExtractFunctionParams | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== 'file') return undefined;
  const toLspPosition = ({ line, character }: vscode.Position) => ({ line, character });
  const { start, end, isEmpty } = editor.selection;
  return {
    uri: editor.document.uri.toString(),
    position: toLspPosition(start),
    ...(!isEmpty && { end: toLspPosition(end) }),
  };
}

export async function extractFunction(
  server: ServerConnection,
  params = getActiveSelection(),
): Promise<void> {
  if (!params) {
    void vscode.window.showInformationMessage('Verdict: Put the cursor in a function first.');
    return;
  }
  await saveBeforeTests();
  const outcome = await executeWithProgress<ExtractFunctionResult>(
    server,
    'Extracting a function',
    'verdict.extractFunction',
    params,
  );
  if (outcome?.wantsInput) {
    void promptForInput(outcome.message, params.input, (input) =>
      extractFunction(server, { ...params, input }),
    );
  } else if (outcome) {
    void vscode.window.showInformationMessage(`Verdict: ${outcome.message}`);
  }
}
