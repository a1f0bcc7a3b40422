// Asks the user for an input when the server could not find one for a test. LSP has no request for free text.
import * as vscode from 'vscode';
import type { InputRequest } from '../../../server/src/hosts/lsp/protocol';
import { toPopUpText } from '../views/action-message';
import type { MessageButton } from './message-buttons';

/** Runs the command again with `input`, and returns its result. */
type InputAttempt = (input: string) => Promise<(InputRequest & { message?: string }) | undefined>;

/** Asks until the server accepts an input, or the user gives up. A refused input stays in the box, with the reason. */
async function askForInput(
  { inputExample }: InputRequest,
  previousInput: string | undefined,
  attempt: InputAttempt,
): Promise<void> {
  const form =
    inputExample === undefined ? 'Give the arguments in brackets.' : `Write it like ${inputExample}.`;
  const prompt = toPopUpText(
    `${form} It may use the test file's imports and fixtures, and is remembered in .verdict/.`,
  );
  let value = previousInput ?? inputExample;
  let refusal = '';
  for (;;) {
    value = await vscode.window.showInputBox({
      title: 'An input for the missing test',
      prompt: refusal ? `${toPopUpText(refusal)} Edit it, and try again.` : prompt,
      placeHolder: inputExample,
      value,
      // The text is there to be edited, so it is not selected.
      valueSelection: [value?.length ?? 0, value?.length ?? 0],
      ignoreFocusOut: true,
    });
    const result = value?.trim() ? await attempt(value) : undefined;
    if (!result?.isInputRefused) return;
    refusal = result.message ?? '';
  }
}

/** No button if an input cannot help. `previousInput` is the one with which the command ran. */
export function createInputButtons(
  request: InputRequest,
  previousInput: string | undefined,
  attempt: InputAttempt,
): MessageButton[] {
  return request.wantsInput
    ? [{ title: 'Give an Input', run: () => askForInput(request, previousInput, attempt) }]
    : [];
}
