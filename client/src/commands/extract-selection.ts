// Runs Extract Function on the selection or the function at the cursor, and offers the ways past a refusal.
import * as vscode from 'vscode';
import type { ExtractFunctionResult, ExtractFunctionParams } from '../../../server/src/hosts/lsp/protocol';
import { createInputButtons } from './input-prompt';
import { askForReason } from './mark-equivalent';
import { showOutcome } from './message-buttons';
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

/** Lets the user pick the mutants that are equivalent and give a reason, and then tries the extraction again. */
async function markEquivalentAndRetry(
  server: ServerConnection,
  params: ExtractFunctionParams,
  mutants: NonNullable<ExtractFunctionResult['blockingMutants']>,
): Promise<void> {
  const title = 'Mark as equivalent';
  const picked = await vscode.window.showQuickPick(
    mutants.map(({ id, line, edit }) => ({ id, label: edit, description: `line ${line}` })),
    {
      title,
      placeHolder: 'Pick the mutants that make no difference for any input',
      canPickMany: true,
      ignoreFocusOut: true,
    },
  );
  if (!picked?.length) return;
  const reason = await askForReason(title);
  if (reason === undefined) return;
  await extractFunction(server, { ...params, equivalent: { ids: picked.map(({ id }) => id), reason } });
}

export async function extractFunction(
  server: ServerConnection,
  params = getActiveSelection(),
): Promise<ExtractFunctionResult | undefined> {
  if (!params) {
    void vscode.window.showInformationMessage('Verdict: Put the cursor in a function first.');
    return undefined;
  }
  await saveBeforeTests();
  const outcome = await executeWithProgress<ExtractFunctionResult>(
    server,
    'Extracting a function',
    'verdict.extractFunction',
    params,
  );
  if (!outcome || outcome.isInputRefused) return outcome;
  const { blockingMutants } = outcome;
  const buttons = createInputButtons(outcome, params.input, (input) =>
    extractFunction(server, { ...params, input, equivalent: undefined }),
  );
  if (blockingMutants) {
    buttons.push({
      title: 'Mark as Equivalent…',
      run: () => markEquivalentAndRetry(server, params, blockingMutants),
    });
  }
  showOutcome(outcome.message, buttons);
  return outcome;
}
