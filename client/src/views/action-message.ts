// Shows a pop-up message with one button that runs a command.
import * as vscode from 'vscode';

const MESSAGE_METHODS = {
  info: 'showInformationMessage',
  warning: 'showWarningMessage',
  error: 'showErrorMessage',
} as const;

/**
 * A pop-up does not format code, so that is put in quotes. A message can quote the project's files, and VS Code would
 * make `[text](command:…)` in it a live link.
 */
export const toPopUpText = (message: string): string =>
  message.replace(/`([^`]+)`/g, '‘$1’').replaceAll('](', '] (');

export async function showMessageWithAction(
  level: keyof typeof MESSAGE_METHODS,
  message: string,
  button: string,
  command: string,
  ...args: unknown[]
): Promise<void> {
  const chosen = await vscode.window[MESSAGE_METHODS[level]](toPopUpText(message), button);
  if (chosen) await vscode.commands.executeCommand(command, ...args);
}
