import path from 'node:path';
import * as vscode from 'vscode';
import { statOf } from '../../server/src/change/disk-paths';
import type { Fix } from '../../server/src/model/obstacle';
import { columnForCode } from './locations';
import { pathVariable } from './search-path';
import type { Verifier } from './verifier';

/** Does what puts an obstacle right. The server notices a changed setting or file by itself. */
export async function applyFix(verifier: Verifier, root: string, fix: Fix): Promise<void> {
  switch (fix.kind) {
    case 'setting':
      await vscode.commands.executeCommand('workbench.action.openSettings', `@id:${fix.setting}`);
      return;
    case 'edit': {
      const file = vscode.Uri.file(path.resolve(root, fix.file));
      if (!statOf(file.fsPath)) await vscode.workspace.fs.writeFile(file, Buffer.from(fix.template));
      await vscode.window.showTextDocument(file, { viewColumn: columnForCode(), preview: false });
      return;
    }
    case 'run':
      if (await succeedsInTerminal(fix.title, fix.command, path.resolve(root, fix.folder)))
        await verifier.ask(verifier.changeAt(root), vscode.Uri.file(root));
  }
}

/** As a task, since a plain terminal tells neither when a command ends nor how. */
async function succeedsInTerminal(title: string, command: string, cwd: string): Promise<boolean> {
  const scope = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(cwd)) ?? vscode.TaskScope.Workspace;
  const shell = new vscode.ShellExecution(command, { cwd, env: pathVariable() });
  const task = new vscode.Task({ type: 'shell' }, scope, title, 'Verdict', shell, []);
  const execution = await vscode.tasks.executeTask(task);
  return new Promise((resolve) => {
    const listener = vscode.tasks.onDidEndTaskProcess((ended) => {
      if (ended.execution !== execution) return;
      listener.dispose();
      resolve(ended.exitCode === 0);
    });
  });
}
