// Asks the user for the branch to verify against. Any other revision can be typed.
import * as vscode from 'vscode';
import type { ServerConnection } from '../server/server-connection';

export async function pickBaseBranch(server: ServerConnection, uri: vscode.Uri): Promise<string | undefined> {
  await server.start();
  const bases = (await server.sendRequest('verdict/bases', { uri: uri.toString() })) ?? [];
  const title = 'Verify Branch Against Its Base';
  const other = { label: '$(edit) Another revision…', alwaysShow: true, base: undefined };
  const branches = bases.map((base) => ({ label: `$(git-branch) ${base}`, base }));
  const chosen =
    bases.length === 0
      ? other
      : await vscode.window.showQuickPick([...branches, other], {
          title,
          placeHolder: 'The branch that this one will be merged into',
        });
  if (chosen !== other) return chosen?.base;
  const prompt = 'A branch, tag or commit. Verdict verifies all changes since this branch diverged from it.';
  const validateInput = (text: string) =>
    text.trim()
      ? server.sendRequest('verdict/checkBase', { uri: uri.toString(), base: text.trim() })
      : 'Type a branch, a tag or a commit.';
  return (await vscode.window.showInputBox({ title, prompt, placeHolder: 'HEAD~3', validateInput }))?.trim();
}
