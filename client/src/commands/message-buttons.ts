// Shows the outcome of a command, with a button for each thing that the user can do next.
import * as vscode from 'vscode';
import { toPopUpText } from '../views/action-message';

export interface MessageButton {
  title: string;
  run: () => Promise<unknown>;
}

/** Does not wait for a click, so that the command ends while the message is on screen. */
export function showOutcome(message: string, buttons: MessageButton[]): void {
  void vscode.window
    .showInformationMessage(`Verdict: ${toPopUpText(message)}`, ...buttons.map(({ title }) => title))
    .then((chosen) => buttons.find(({ title }) => title === chosen)?.run());
}
