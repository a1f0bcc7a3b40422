// Shows the outcome of a command, with a button for each thing that the user can do next.
import * as vscode from 'vscode';

export interface MessageButton {
  title: string;
  run: () => Promise<unknown>;
}

/** A message can quote the project's files, and VS Code would make `[text](command:…)` in it a live link. */
export const disableLinks = (message: string): string => message.replaceAll('](', '] (');

/** Does not wait for a click, so that the command ends while the message is on screen. */
export function showOutcome(message: string, buttons: MessageButton[]): void {
  void vscode.window
    .showInformationMessage(`Verdict: ${disableLinks(message)}`, ...buttons.map(({ title }) => title))
    .then((chosen) => buttons.find(({ title }) => title === chosen)?.run());
}
