// Asks why a mutant is equivalent, and has the server store the flag. LSP has no request for free text.
import * as vscode from 'vscode';
import type { MarkEquivalentParams } from '../../../server/src/hosts/lsp/protocol';
import type { ServerConnection } from '../server/server-connection';

/** Undefined if the user cancels. A reason is required, so that Enter alone marks nothing. */
export function askForReason(title: string): Thenable<string | undefined> {
  return vscode.window.showInputBox({
    title,
    prompt: 'Why does this make no difference for any input? The reason is kept in .verdict/, for reviewers.',
    validateInput: (text) => (text.trim() ? undefined : 'Give a reason, or press Escape to cancel.'),
    // The user may click into the code while writing the reason.
    ignoreFocusOut: true,
  });
}

export async function markEquivalent(
  server: ServerConnection,
  mutant: MarkEquivalentParams,
  edit: string,
): Promise<void> {
  const reason = await askForReason(`Mark as equivalent: ${edit}`);
  if (reason !== undefined) await server.executeCommand('verdict.markEquivalent', { ...mutant, reason });
}
