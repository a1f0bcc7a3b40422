import * as vscode from 'vscode';
import type { ServerCommand } from '../../server/src/lsp/protocol';
import { messageOf } from '../../server/src/model/errors';
import type { Server } from './server';

/** Runs a command under a progress bar that can cancel it. Undefined if it is cancelled, or fails and says so. */
export async function working<Answer>(
  server: Server,
  title: string,
  command: ServerCommand,
  argument: unknown,
): Promise<Answer | undefined> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const steps = server.on('verdict/step', (step) => progress.report(step));
    try {
      return (await server.execute(command, argument, token)) as Answer;
    } catch (error) {
      if (!token.isCancellationRequested) void vscode.window.showErrorMessage(`Verdict: ${messageOf(error)}`);
      return undefined;
    } finally {
      steps.dispose();
    }
  });
}
