// Turns the refusal of a user's input into a result, for a client that lets the user edit the input and try again.
import { InputError } from '../../../model/errors';
import type { EditorConnection } from '../editor/editor-connection';

interface RefusedInput {
  message: string;
  wantsInput: true;
  isInputRefused: true;
}

/** Throws `error` again if the command had no input, or if the client only shows errors. */
export function explainRefusedInput(
  error: unknown,
  input: string | undefined,
  { hasVerdictUi }: EditorConnection,
): RefusedInput {
  if (!(error instanceof InputError) || input === undefined || !hasVerdictUi) throw error;
  return { message: error.message, wantsInput: true, isInputRefused: true };
}
