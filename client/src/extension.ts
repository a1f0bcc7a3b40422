import * as vscode from 'vscode';
import { offerToAgents } from './agents';
import { showBadge } from './badge';
import { registerCommands } from './commands';
import { showGutterMarks } from './gutter';
import { Complaints } from './obstacles';
import { Overviews } from './overviews';
import { providePages } from './pages';
import { SelectedPython } from './python';
import { recoverFromEndings } from './recovery';
import { provideReports } from './report';
import { Server } from './server';
import { Statuses } from './statuses';
import { Verifier } from './verifier';
import { showView } from './view';

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Verdict', { log: true });
  const python = new SelectedPython(log);
  const command = context.asAbsolutePath('dist/server/cli.cjs');
  server = new Server(command, log, python);
  const statuses = new Statuses(server);
  const overviews = new Overviews(server, statuses);
  const verifier = new Verifier(server, statuses);
  const complaints = new Complaints(statuses, verifier);
  context.subscriptions.push(
    log,
    python,
    statuses,
    overviews,
    verifier,
    complaints,
    server.followSettings(),
    recoverFromEndings(server, statuses, verifier, complaints, log),
    showBadge(server, statuses),
    showView(server, statuses, overviews, context.extensionUri),
    showGutterMarks(server, context.extensionUri),
    provideReports(server, statuses),
    providePages(),
    offerToAgents(command),
    registerCommands({ server, statuses, overviews, verifier, complaints, log }),
  );
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
