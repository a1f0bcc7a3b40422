// Steps that check the results while the user types and saves, and while other programs change the repository.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import * as vscode from 'vscode';
import {
  diagnostics,
  eventually,
  whileSuiteIsPaused,
  expectUnderlined,
  read,
  replace,
  report,
  expectReport,
  toUri,
  write,
  type Steps,
} from './host';

const { commands, workspace } = vscode;

function git(...args: string[]): void {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  execFileSync('git', [...identity, ...args], { cwd: toUri('.').fsPath, stdio: 'pipe' });
}

/** The line, from 1, and the freshness of each uncovered statement. */
const uncovered = (file: string) =>
  diagnostics(file, 'uncovered-statement').map(
    ({ range, message }) => `${range.start.line + 1} ${/^\((\w+)\) /.exec(message)?.[1] ?? 'current'}`,
  );

const expectUncovered = (file: string, expected: string[]) =>
  eventually(() => assert.deepEqual(uncovered(file), expected));

async function verifyBranch(): Promise<void> {
  let hasPicked = false;
  void commands.executeCommand('verdict.verifyBranch').then(() => (hasPicked = true));
  await eventually(async () => {
    await commands.executeCommand('workbench.action.acceptSelectedQuickOpenItem');
    assert.ok(hasPicked);
  });
  await expectUncovered('parcels.py', ['7 current']);
  await expectReport(/^\[UNPROVEN\]/);
}

export const LIVE_LOOP: Steps = {
  async 'moves a finding with an edit above it, and marks it stale'() {
    // A fast suite runs whole at once, with no provisional findings, so this makes it slow.
    write('../slow', '');
    const added = '    weight = abs(weight)\n    # Checked next.\n';
    await (await replace('parcels.py', '    if not weight', `${added}    if not weight`)).save();
    // Only a run that began after the save has this line, so the slow suite has been timed.
    await expectUncovered('parcels.py', ['6 current']);
    await expectReport(/^\[UNPROVEN\].*parcels\.py:6 /s);
    await replace('parcels.py', '    # Checked next.\n', '');
    await expectUncovered('parcels.py', ['5 stale']);
  },

  async 'gives provisional findings before the whole suite has run'() {
    await whileSuiteIsPaused(async () => {
      await workspace.saveAll();
      await expectUncovered('parcels.py', ['5 provisional']);
    });
    await expectUncovered('parcels.py', ['5 current']);
    await expectReport(/^\[UNPROVEN\]/);
  },

  async 'gives a failure early, and drops it for a newer save'() {
    const failures = () => diagnostics('tests/test_parcels.py', 'test-failed').map(({ message }) => message);
    await whileSuiteIsPaused(async () => {
      await (await replace('parcels.py', 'return 12', 'return 14')).save();
      await eventually(() => assert.match(failures().join(), /^\(provisional\) /));
      await (await replace('parcels.py', 'return 14', 'return 12')).save();
      await eventually(() => assert.deepEqual(failures(), []));
    });
    fs.rmSync(toUri('../slow').fsPath);
    await expectReport(/^\[UNPROVEN\]/);
  },

  async 'verifies what another program writes'() {
    write('rates.py', 'RATE = 1\nFLOOR = 2\n');
    await expectUncovered('rates.py', ['1 current', '2 current']);
  },

  async 'maps the findings of a staged run onto a working file that differs'() {
    git('add', '-A');
    write('parcels.py', `# One.\n# Two.\n${read('parcels.py')}`);
    await expectUncovered('parcels.py', ['7 current']);
    await commands.executeCommand('verdict.verifyStaged');
    await expectReport(/^\[UNPROVEN\].*parcels.py:5 +raise/s);
    await expectUnderlined('parcels.py', 'uncovered-statement', 'raise ValueError("no weight")');
  },

  async 'notices a commit'() {
    await commands.executeCommand('verdict.verifyWorkingTree');
    await expectReport(/^\[UNPROVEN\].*parcels.py:7 +raise/s);
    git('switch', '-q', '-c', 'express');
    git('commit', '-q', '-a', '-m', 'Add express parcels');
    await expectUncovered('parcels.py', []);
    await eventually(() => assert.doesNotMatch(report().getText(), /parcels.py/));
  },

  'verifies a branch against the base that is picked': verifyBranch,

  async 'notices a switch of branch'() {
    git('switch', '-q', 'main');
    await expectUncovered('parcels.py', []);
    git('switch', '-q', 'express');
    await verifyBranch();
  },
};
