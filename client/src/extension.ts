// The extension's entry point. It creates the connection to the language server, the views and the commands.
import * as vscode from 'vscode';
import { registerMcpServer } from './server/mcp-registration';
import { registerStatusBarItem } from './views/status-bar';
import { registerCommands } from './commands/register-commands';
import { registerGutterDecorations } from './views/gutter-decorations';
import { ErrorNotifier } from './views/error-notifier';
import { OverviewStore } from './server/overview-store';
import { registerVirtualDocuments } from './views/virtual-documents';
import { PythonExtension } from './server/python-extension';
import { registerCrashRecovery } from './server/crash-recovery';
import { registerReportProvider } from './views/report-provider';
import { registerResultRestorer } from './server/result-restorer';
import { ServerConnection } from './server/server-connection';
import { StatusStore } from './server/status-store';
import { VerificationLauncher } from './server/verification-launcher';
import { ActiveRepository } from './views/active-repository';
import { createOverviewView } from './views/overview-view';
import { TestCoveragePublisher } from './views/test-coverage';

let server: ServerConnection | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Verdict', { log: true });
  const python = new PythonExtension(log);
  const cliPath = context.asAbsolutePath('dist/server/cli.cjs');
  server = new ServerConnection(cliPath, log, python);
  const statuses = new StatusStore(server);
  const active = new ActiveRepository(statuses);
  const overviews = new OverviewStore(server, statuses);
  const launcher = new VerificationLauncher(server, statuses);
  const errorNotifier = new ErrorNotifier(statuses, launcher);
  context.subscriptions.push(
    log,
    python,
    statuses,
    active,
    overviews,
    launcher,
    errorNotifier,
    server.watchSettings(),
    registerCrashRecovery(server, statuses, launcher, (message) => errorNotifier.showError(message), log),
    registerStatusBarItem(server, statuses, active),
    createOverviewView(server, statuses, active, overviews, context.extensionUri),
    registerGutterDecorations(server, context.extensionUri),
    registerReportProvider(server, statuses),
    new TestCoveragePublisher(server, statuses),
    registerVirtualDocuments(),
    registerMcpServer(cliPath),
    registerCommands({ server, statuses, active, overviews, launcher, errorNotifier, log }),
    registerResultRestorer(server, statuses, context.workspaceState, log),
  );
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
