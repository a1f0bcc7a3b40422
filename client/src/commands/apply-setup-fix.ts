// Applies the fix for a set-up problem: opens a setting, opens a file, or runs a command and verifies again.
import path from 'node:path';
import * as vscode from 'vscode';
import { tryStat } from '../../../server/src/workspace/files/disk-paths';
import type { RunCommandFix, SetupFix } from '../../../server/src/model/setup-problem';
import { addToConfig } from './add-to-config';
import { showMessageWithAction } from '../views/action-message';
import { chooseCodeColumn } from '../views/editor-columns';
import { buildPathVariable } from '../server/path-variable';
import type { VerificationLauncher } from '../server/verification-launcher';

/** Only a command needs a new run from here: the server notices a changed setting or file by itself. */
export async function applySetupFix(
  launcher: VerificationLauncher,
  root: string,
  fix: SetupFix,
): Promise<void> {
  switch (fix.kind) {
    case 'setting':
      await vscode.commands.executeCommand('workbench.action.openSettings', `@id:${fix.setting}`);
      return;
    case 'edit': {
      const file = vscode.Uri.file(path.resolve(root, fix.file));
      if (!tryStat(file.fsPath)) await vscode.workspace.fs.writeFile(file, Buffer.from(fix.template));
      const { document } = await vscode.window.showTextDocument(file, {
        viewColumn: chooseCodeColumn(),
        preview: false,
      });
      if (fix.addition) await addToConfig(document, fix.addition);
      return;
    }
    case 'run':
      if (await runFixAsTask(fix, path.resolve(root, fix.folder))) {
        await launcher.verify(launcher.getSelection(root), vscode.Uri.file(root));
      } else {
        const message = `Verdict: "${fix.title}" did not succeed. The terminal shows why. Fix that, and verify again.`;
        void showMessageWithAction('error', message, 'Show Terminal', 'workbench.action.terminal.focus');
      }
  }
}

function createExecution(
  { command, argv = [] }: RunCommandFix,
  cwd: string,
): vscode.ProcessExecution | vscode.ShellExecution {
  const options = { cwd, env: buildPathVariable() };
  const [program, ...args] = argv;
  // A task runs in the user's default shell, and PowerShell, cmd.exe and bash each quote a path differently.
  if (program) return new vscode.ProcessExecution(program, args, options);
  if (process.platform !== 'win32') return new vscode.ShellExecution(command, options);
  // PowerShell would choose npm.ps1, which its default execution policy refuses to run.
  return new vscode.ShellExecution(command, { ...options, executable: 'cmd.exe', shellArgs: ['/d', '/c'] });
}

/** Returns whether the command succeeded. A plain terminal would not report its end or its exit code. */
async function runFixAsTask(fix: RunCommandFix, cwd: string): Promise<boolean> {
  const scope = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(cwd)) ?? vscode.TaskScope.Workspace;
  const type = fix.argv ? 'process' : 'shell';
  const task = new vscode.Task({ type }, scope, fix.title, 'Verdict', createExecution(fix, cwd), []);
  const execution = await vscode.tasks.executeTask(task);
  return new Promise((resolve) => {
    let exitCode: number | undefined;
    const listeners = vscode.Disposable.from(
      vscode.tasks.onDidEndTaskProcess((ended) => {
        if (ended.execution === execution) exitCode = ended.exitCode;
      }),
      // A program that cannot be started ends the task without a process.
      vscode.tasks.onDidEndTask((ended) => {
        if (ended.execution !== execution) return;
        listeners.dispose();
        resolve(exitCode === 0);
      }),
    );
  });
}
