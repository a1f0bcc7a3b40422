// Tests that `verdict doctor` finds each kind of set-up problem and offers its fix.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { DoctorCheck } from '../../../server/src/model/setup-problem';
import { PYTHON } from '../../support/python-interpreter';
import { NODE_SHOP, PYTHON_SHOP } from '../../support/shop-projects';
import { createTempFolder, TestRepository } from '../../support/test-repository';

function listFailedChecks(project: TestRepository, ...args: string[]): DoctorCheck[] {
  const { status, stdout } = project.runCli(['doctor', '--json', ...args]);
  expect(status).toBe(1);
  return (JSON.parse(stdout) as { checks: DoctorCheck[] }).checks.filter(({ passed }) => !passed);
}

test('a working project passes without a change', () => {
  expect(new TestRepository(NODE_SHOP).runCli(['doctor'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Verdict can work here.*ran 1 test.*No test is left out/s),
  });
});

test('a missing repository and a missing git each get a fix', () => {
  const project = new TestRepository(NODE_SHOP);
  expect(listFailedChecks(project, createTempFolder())).toMatchObject([
    { name: 'git', fix: { command: 'git init' } },
  ]);
  project.env.PATH = createTempFolder();
  expect(listFailedChecks(project)).toMatchObject([{ name: 'git', fix: { setting: 'git.path' } }]);
});

test('a project without a runner is told to set the test command', () => {
  expect(listFailedChecks(new TestRepository({ 'shop.js': '' }))).toMatchObject([
    { fix: { setting: 'verdict.testCommand' } },
  ]);
});

test('a command that cannot be measured fails the suite check', () => {
  expect(listFailedChecks(new TestRepository(NODE_SHOP), '--test-cmd', 'exit 0')).toMatchObject([
    { name: 'suite' },
  ]);
});

test('a missing pytest in an environment without pip gets pip first, or is installed by uv', () => {
  const project = new TestRepository(PYTHON_SHOP);
  execFileSync(PYTHON, ['-m', 'venv', '--without-pip', path.join(project.root, '.venv')]);
  const programs = createTempFolder();
  project.env.PATH = [programs, execFileSync('git', ['--exec-path']).toString().trim()].join(path.delimiter);
  expect(listFailedChecks(project)).toMatchObject([
    { fix: { argv: [expect.stringContaining('.venv'), '-m', 'ensurepip'] } },
  ]);

  for (const name of ['uv', 'uv.exe']) fs.writeFileSync(path.join(programs, name), '', { mode: 0o755 });
  expect(listFailedChecks(project)).toMatchObject([
    {
      fix: {
        kind: 'run',
        command: expect.stringMatching(/install.* pytest/),
        argv: ['uv', 'pip', 'install', '--python', expect.stringContaining('.venv'), 'pytest'],
      },
    },
  ]);
});

test('a missing node points to the node setting', () => {
  const project = new TestRepository(NODE_SHOP);
  // This folder holds git's own programs and no others.
  project.env.PATH = execFileSync('git', ['--exec-path']).toString().trim();
  expect(listFailedChecks(project)).toMatchObject([{ fix: { setting: 'verdict.node' } }]);
});

test('a narrowed suite names the test file that is left out', () => {
  const project = new TestRepository({ ...NODE_SHOP, 'more.test.js': NODE_SHOP['shop.test.js'] ?? '' });
  expect(listFailedChecks(project, '--test-cmd', 'node --test shop.test.js')).toMatchObject([
    { name: 'scope', text: expect.stringContaining('more.test.js'), fix: { file: 'verdict.json' } },
  ]);
});
