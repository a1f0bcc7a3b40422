// Registers the extension's commands, and passes each to its handler.
import * as vscode from 'vscode';
import type {
  CursorParams,
  ExtractFunctionParams,
  MarkEquivalentParams,
  MutantIdentifier,
  ServerCommand,
  ShowLocationCommand,
  ShowMutantCommand,
  WriteTestParams,
} from '../../../server/src/hosts/lsp/protocol';
import { errorMessage } from '../../../server/src/model/errors';
import type { SetupFix } from '../../../server/src/model/setup-problem';
import { pickBaseBranch } from './base-branch-picker';
import { runCoveringTests } from './run-covering-tests';
import { diagnoseFunction } from './diagnose-function';
import { checkSetup } from './check-setup';
import { extractFunction } from './extract-selection';
import { applySetupFix } from './apply-setup-fix';
import { showLocation } from '../views/editor-columns';
import { markEquivalent } from './mark-equivalent';
import { pickSurvivor, showMutant } from './show-mutant';
import { goToFinding } from './go-to-finding';
import type { ErrorNotifier } from '../views/error-notifier';
import { getSetupProblem } from '../views/status-summary';
import { showMessageWithAction } from '../views/action-message';
import type { OverviewStore } from '../server/overview-store';
import { getActiveCursor, pickProjectFolder, toArgumentUri, type CommandArgument } from './command-target';
import type { ActiveRepository } from '../views/active-repository';
import { showReport } from '../views/report-provider';
import type { OverviewRow } from '../views/overview-rows';
import type { ServerConnection } from '../server/server-connection';
import type { StatusStore } from '../server/status-store';
import { findRepositoryRoot } from '../server/workspace-folders';
import { saveBeforeTests } from '../server/save-before-tests';
import type { ChangeSelection, VerificationLauncher } from '../server/verification-launcher';
import { writeAllTests, writeTest } from './write-test-commands';

type ExtensionCommand =
  | ServerCommand
  | ShowLocationCommand
  | ShowMutantCommand
  | `verdict.${'showReport' | 'showLog' | 'showWalkthrough'}`
  | `verdict.${'verifyAll' | 'nextFinding' | 'previousFinding' | 'fixObstacle'}`;

interface CommandDependencies {
  server: ServerConnection;
  statuses: StatusStore;
  active: ActiveRepository;
  overviews: OverviewStore;
  launcher: VerificationLauncher;
  errorNotifier: ErrorNotifier;
  log: vscode.LogOutputChannel;
}

export function registerCommands({
  server,
  statuses,
  active,
  overviews,
  launcher,
  errorNotifier,
  log,
}: CommandDependencies): vscode.Disposable {
  const verify = async (change: ChangeSelection, uri: vscode.Uri | undefined) => {
    if (!ensureTrustedWorkspace()) return;
    try {
      await launcher.verify(change, uri);
    } catch (error) {
      log.error(errorMessage(error));
      // If the server has crashed, crash-recovery.ts handles that.
      if (server.isRunning) errorNotifier.showError(errorMessage(error));
    }
  };
  const findTarget = (argument: CommandArgument) => toArgumentUri(argument) ?? active.read().target;
  /** Runs `command` on the repository that was clicked or is in view, or else on one that the user picks. */
  const withTarget =
    (command: (uri: vscode.Uri) => Promise<unknown>) => async (argument: CommandArgument) => {
      if (!ensureTrustedWorkspace()) return;
      const uri = findTarget(argument) ?? (await pickProjectFolder());
      if (uri) await command(uri);
    };
  /** With no file in view, every repository is verified. */
  const verifyTargetOrAll = (change: ChangeSelection) => (argument: CommandArgument) =>
    toArgumentUri(argument) || active.read().showsFiles
      ? withTarget((uri) => verify(change, uri))(argument)
      : verify(change, undefined);
  const findStatus = (argument: CommandArgument) => {
    const uri = toArgumentUri(argument);
    return uri ? statuses.findContaining(uri) : active.read().status;
  };
  const showReportOrOfferRun = async (uri: vscode.Uri) => {
    const status = statuses.findContaining(uri);
    if (status) return showReport(status.root);
    const { hasSeveral, getName } = active.read();
    const place = hasSeveral ? ` in ${getName(findRepositoryRoot(uri.fsPath) ?? uri.fsPath)}` : '';
    const message = `Nothing is verified${place} yet.`;
    void showMessageWithAction('info', message, 'Verify Working Tree', 'verdict.verifyWorkingTree', uri);
  };
  const listFindings = () => {
    const { target, status } = active.read();
    return overviews.listFindings(target && status?.root);
  };

  const commands: Record<ExtensionCommand, (...args: never[]) => unknown> = {
    'verdict.verifyWorkingTree': verifyTargetOrAll({ kind: 'working-tree' }),
    'verdict.verifyStaged': verifyTargetOrAll({ kind: 'staged' }),
    'verdict.verifyAll': () => verify({ kind: 'working-tree' }, undefined),
    'verdict.verifyBranch': withTarget(async (uri) => {
      const base = await pickBaseBranch(server, uri);
      if (base) await verify({ kind: 'branch', base }, uri);
    }),
    'verdict.checkHunks': withTarget(async (uri) => {
      await saveBeforeTests();
      await server.executeCommand('verdict.checkHunks', uri.toString());
    }),
    'verdict.cancel': () =>
      (server.isRunning || server.isStarting) && server.executeCommand('verdict.cancel'),
    'verdict.markEquivalent': (mutant: MarkEquivalentParams, edit: string) =>
      markEquivalent(server, mutant, edit).catch(showError),
    'verdict.unmarkEquivalent': (mutant: MutantIdentifier) =>
      server.executeCommand('verdict.unmarkEquivalent', mutant).catch(showError),
    'verdict.writeTest': (finding: WriteTestParams) => writeTest(server, finding),
    'verdict.writeAllTests': withTarget((uri) => writeAllTests(server, uri)),
    'verdict.diagnoseFunction': () => ensureTrustedWorkspace() && diagnoseFunction(server),
    'verdict.extractFunction': (params: ExtractFunctionParams | undefined) =>
      ensureTrustedWorkspace() && extractFunction(server, params),
    // The code lens passes a cursor position. The context menu passes only the file.
    'verdict.runCoveringTests': (argument: CursorParams | vscode.Uri | undefined) =>
      ensureTrustedWorkspace() &&
      runCoveringTests(server, argument && 'position' in argument ? argument : getActiveCursor()),
    'verdict.doctor': withTarget((uri) => checkSetup(server, uri)),
    'verdict.fixObstacle': async (argument: CommandArgument, offeredFix: SetupFix | undefined) => {
      const status = findStatus(argument);
      const fix = offeredFix ?? getSetupProblem(status)?.fix;
      if (status && fix) await applySetupFix(launcher, status.root, fix);
    },
    'verdict.nextFinding': () => goToFinding(listFindings(), 1),
    'verdict.previousFinding': () => goToFinding(listFindings(), -1),
    'verdict.showMutant': async (argument: MutantIdentifier | OverviewRow | undefined) => {
      const mutant =
        (argument && 'key' in argument ? argument.mutant : argument) ?? (await pickSurvivor(listFindings()));
      if (mutant) await showMutant(server, mutant);
    },
    'verdict.showLog': () => log.show(true),
    'verdict.showWalkthrough': showWalkthrough,
    'verdict.showLocation': showLocation,
    'verdict.showReport': (argument: CommandArgument) => {
      const status = findStatus(argument);
      if (status && statuses.get(status.root)) return showReport(status.root);
      return withTarget(showReportOrOfferRun)(argument);
    },
  };

  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
  );
}

function showError(error: unknown): void {
  void vscode.window.showErrorMessage(`Verdict: ${errorMessage(error)}`);
}

/** Opens it twice: the first call may only make VS Code load the extensions' walkthroughs, and show its own. */
async function showWalkthrough(): Promise<void> {
  const open = () =>
    vscode.commands.executeCommand('workbench.action.openWalkthrough', 'diff-verdict.diff-verdict#start');
  await open();
  await open();
}

function ensureTrustedWorkspace(): boolean {
  if (!vscode.workspace.isTrusted) {
    const message = "Verdict runs this project's tests, so it needs a trusted workspace.";
    void showMessageWithAction('info', message, 'Manage Workspace Trust', 'workbench.trust.manage');
    return false;
  }
  if (!vscode.workspace.workspaceFolders?.length) {
    const message = 'Verdict needs an open folder that is in a git repository.';
    void showMessageWithAction('info', message, 'Open Folder', 'vscode.openFolder');
    return false;
  }
  return true;
}
