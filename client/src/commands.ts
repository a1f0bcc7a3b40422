import * as vscode from 'vscode';
import type {
  MarkEquivalent,
  ServerCommand,
  ShowLocationCommand,
  WriteTest,
} from '../../server/src/lsp/protocol';
import { messageOf } from '../../server/src/model/errors';
import { diagnoseFunction } from './diagnosis';
import { showLocation } from './locations';
import { markEquivalent } from './mark-equivalent';
import { showReport } from './report';
import type { Server } from './server';
import { activeFile, type Statuses } from './statuses';
import { writeAllTests, writeTest } from './write-tests';

type Command = ServerCommand | ShowLocationCommand | 'verdict.showReport' | 'verdict.showLog';

export function registerCommands(
  server: Server,
  statuses: Statuses,
  log: vscode.LogOutputChannel,
): vscode.Disposable {
  /** An error that each save repeats is shown once, and again when someone asks for a run. */
  let lastError: string | undefined;
  const showError = (message: string) => {
    if (message !== lastError) void offer('error', `Verdict: ${message}`, 'Show Log', 'verdict.showLog');
    lastError = message;
  };

  const verify = async (command: ServerCommand) => {
    if (!mayRun()) return;
    lastError = undefined;
    try {
      if (command === 'verdict.verifyWorkingTree') await saveBeforeTests();
      await server.execute(command, activeFile()?.toString());
    } catch (error) {
      log.error(messageOf(error));
      showError(messageOf(error));
    }
  };

  const commands: Record<Command, (...given: never[]) => unknown> = {
    'verdict.verifyWorkingTree': () => verify('verdict.verifyWorkingTree'),
    'verdict.verifyStaged': () => verify('verdict.verifyStaged'),
    'verdict.cancel': () => server.isRunning && server.execute('verdict.cancel'),
    'verdict.markEquivalent': (mutant: MarkEquivalent, edit: string) =>
      markEquivalent(server, mutant, edit).catch((error: unknown) => {
        void vscode.window.showErrorMessage(`Verdict: ${messageOf(error)}`);
      }),
    'verdict.writeTest': (finding: WriteTest) => writeTest(server, finding),
    'verdict.writeAllTests': () => mayRun() && writeAllTests(server),
    'verdict.diagnoseFunction': () => mayRun() && diagnoseFunction(server),
    'verdict.showLog': () => log.show(true),
    'verdict.showLocation': showLocation,
    'verdict.showReport': async () => {
      const status = statuses.current;
      if (status) await showReport(status.root);
      else void offer('info', 'Nothing is verified yet.', 'Verify Working Tree', 'verdict.verifyWorkingTree');
    },
  };

  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
    statuses.onDidChange((status) => {
      if (status.state === 'error') showError(status.reason);
      if (status.state === 'done') lastError = undefined;
    }),
  );
}

function mayRun(): boolean {
  if (!vscode.workspace.isTrusted) {
    const message = "Verdict runs this project's tests, so it needs a trusted workspace.";
    void offer('info', message, 'Manage Workspace Trust', 'workbench.trust.manage');
    return false;
  }
  if (!vscode.workspace.workspaceFolders?.length) {
    const message = 'Verdict needs an open folder that is in a git repository.';
    void offer('info', message, 'Open Folder', 'vscode.openFolder');
    return false;
  }
  return true;
}

/** Verdict reads the disk, so it follows the setting that VS Code's own test runs follow. */
async function saveBeforeTests(): Promise<void> {
  if (vscode.workspace.getConfiguration('testing').get<boolean>('saveBeforeTest'))
    await vscode.workspace.saveAll();
}

/** A message with one button that leads on. */
async function offer(
  level: 'info' | 'error',
  message: string,
  button: string,
  command: string,
): Promise<void> {
  const chosen = await (level === 'error'
    ? vscode.window.showErrorMessage(message, button)
    : vscode.window.showInformationMessage(message, button));
  if (chosen) await vscode.commands.executeCommand(command);
}
