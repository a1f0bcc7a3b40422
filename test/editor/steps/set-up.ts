// Steps that check a wrong or changing set-up, and a server that dies. They start while a branch is being verified.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import {
  configure,
  diagnostics,
  eventually,
  popUps,
  takeOnlyPopUp,
  read,
  replace,
  report,
  expectReport,
  servers,
  show,
  toUri,
  write,
  type Steps,
} from './host';

const { commands, extensions, window } = vscode;

const PYTHON = process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python';

const FINDINGS = /^\[UNPROVEN\].*parcels.py:7 +raise/s;

async function selectPython(python: string): Promise<void> {
  const standIn =
    extensions.getExtension('ms-python.python') ?? assert.fail('The stand-in must be installed.');
  await (await standIn.activate()).environments.updateActiveEnvironmentPath(python);
}

async function verify(): Promise<void> {
  await show('parcels.py');
  await commands.executeCommand('verdict.verifyWorkingTree');
}

/** Kills the server, and waits for the next one. */
async function crash(): Promise<void> {
  const before = servers();
  before.at(-1)?.kill('SIGKILL');
  await eventually(() => assert.equal(servers().length, before.length + 1));
}

export const SET_UP: Steps = {
  async 'silently restarts a crashed server, and verifies the same branch'() {
    await crash();
    await eventually(() => assert.equal(diagnostics('parcels.py', 'uncovered-statement').length, 1));
    await expectReport(FINDINGS);
  },

  async 'gives the tests the Node.js that the setting names'() {
    const folder = toUri('../node').fsPath;
    fs.mkdirSync(folder);
    await configure('node', folder);
    await eventually(() => assert.ok(read('../path').split(path.delimiter).includes(folder)));
    await expectReport(FINDINGS);
  },

  async 'uses the environment that is selected in the Python extension, and reports a missing pytest once'() {
    const bare = toUri('../bare').fsPath;
    execFileSync(toUri(`.venv/${PYTHON}`).fsPath, ['-m', 'venv', '--without-pip', bare]);
    await selectPython(path.join(bare, PYTHON));
    const { buttons } = await takeOnlyPopUp(/pytest is not installed for .*bare/);
    assert.match(buttons.join(), /^Install (pytest|pip First)$/);

    await (await replace('parcels.py', 'return 12', 'return (12')).save();
    await expectReport(/^\[UNSAFE\]/);
    await (await replace('parcels.py', 'return (12', 'return 6 + 6')).save();
    await expectReport(/^\[UNPROVEN\] pytest is not installed/);
  },

  async 'reports the missing pytest again when the user asks for a run'() {
    await verify();
    await takeOnlyPopUp(/pytest is not installed/);
  },

  async "prefers the project's environment to a global interpreter"() {
    await selectPython(fs.realpathSync(toUri(`../bare/${PYTHON}`).fsPath));
    await expectReport(/^\[SAFE\]/);
  },

  async 'offers to declare the tests that a narrowed suite leaves out'() {
    await configure('testCommand', 'python -m pytest -k heavy');
    const { buttons, press } = await takeOnlyPopUp(/-k/);
    press(buttons[0] ?? '');
    await eventually(() => assert.match(window.activeTextEditor?.document.getText() ?? '', /notInSuite/));
    assert.equal(window.activeTextEditor?.document.uri.path, toUri('verdict.json').path);
    await takeOnlyPopUp(/applies once you commit/);
    await configure('testCommand', undefined);
    await expectReport(/^\[SAFE\]/);
  },

  async 'adds a file that cannot be measured to `ignore`, beside what verdict.json holds'() {
    write('schema.sql', 'create table parcel;\n');
    await verify();
    await expectReport(/"ignore": \["\/schema.sql"\]/);
    // The fix is offered once the run has ended.
    await eventually(async () => {
      await commands.executeCommand('verdict.fixObstacle');
      assert.ok(popUps.length > 0);
    });
    await takeOnlyPopUp(/applies once you commit/);
    assert.deepEqual(JSON.parse(read('verdict.json')), { notInSuite: [], ignore: ['/schema.sql'] });
    fs.rmSync(toUri('schema.sql').fsPath);
    await verify();
    await expectReport(/^\[SAFE\]/);
  },

  async 'checks the set-up'() {
    await commands.executeCommand('verdict.doctor');
    assert.match(window.activeTextEditor?.document.getText() ?? '', /^Verdict can work here.*pytest/s);
    await commands.executeCommand('verdict.showReport');
  },

  async 'says once that the server keeps crashing, and starts it when asked'() {
    await eventually(async () => {
      if (!/keeps stopping/.test(report().getText())) servers().at(-1)?.kill('SIGKILL');
      assert.match(report().getText(), /keeps stopping/);
    });
    await takeOnlyPopUp(/keeps stopping/);
    await verify();
    await expectReport(/^\[SAFE\]/);
  },
};
