import * as vscode from 'vscode';
import { showBadge } from './badge';
import { registerCommands } from './commands';
import { provideDiagnoses } from './diagnosis';
import { showGutterMarks } from './gutter';
import { provideReports } from './report';
import { Server } from './server';
import { Statuses } from './statuses';

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Verdict', { log: true });
  server = new Server(context.asAbsolutePath('dist/server/cli.cjs'), log);
  const statuses = new Statuses(server);
  context.subscriptions.push(
    log,
    statuses,
    server.startWhenSavesNeedIt(),
    showBadge(server, statuses),
    showGutterMarks(server, context.extensionUri),
    provideReports(server, statuses),
    provideDiagnoses(),
    registerCommands(server, statuses, log),
  );
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
