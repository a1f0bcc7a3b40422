// Nothing but a repeated failure of a test that passes without the mutant is a kill. These use real runners.
import { expect, test } from 'vitest';
import { type FileChanges, lines, TestRepository } from '../../support/test-repository';
import { verifyWithMutants } from './mutation-helpers';

const PYTHON_SOURCE = { 'shop.py': lines('def total(a, b):', '    return b + a') };
const PYTHON_EDIT: FileChanges = { 'shop.py': ['b + a', 'a + b'] };
const PLAIN = { 'verdict.json': '{ "mutation": { "method": "plain" } }' };

/** Each project's test checks nothing, and counts only the runs in which a mutant changes the result. */
const renderPythonTest = (isUnlucky: string, misfortune = 'assert False'): string =>
  lines(
    'import os, unittest, shop',
    'class Luck(unittest.TestCase):',
    '    def test_luck(self):',
    '        with open(os.environ["TEST_HOME"] + "/runs", "ab", buffering=0) as runs:',
    '            if shop.total(1, 2) == 3:',
    '                return',
    '            runs.write(b"x")',
    '            run = runs.tell()',
    `        if ${isUnlucky}:`,
    `            ${misfortune}`,
  );

async function listStatuses(repository: TestRepository, testCommand?: string): Promise<string[]> {
  const { mutants } = await verifyWithMutants(repository, { testCommand });
  return [...new Set(mutants.map(({ status }) => status))];
}

test.each<[string, string, FileChanges, string?]>([
  ['fails once', renderPythonTest('run == 1'), {}],
  ['fails every other time', renderPythonTest('run % 2'), {}],
  ['ends the process once', renderPythonTest('run == 2', 'os._exit(1)'), {}],
  ['fails every other time, by the plain method', renderPythonTest('run % 2'), PLAIN],
  ['fails once under unittest', renderPythonTest('run == 1'), {}, 'python -m unittest'],
  [
    'fails once under a command that is not observed',
    renderPythonTest('run == 1'),
    {},
    'python -c "import test_luck; test_luck.Luck().test_luck()"',
  ],
])('a Python test that %s kills nothing', async (_, suite, settings, command) => {
  const repository = new TestRepository(
    { ...PYTHON_SOURCE, 'test_luck.py': suite, ...settings },
    PYTHON_EDIT,
  );
  expect(await listStatuses(repository, command)).toEqual(['survived']);
});

test.each([
  ['vitest run --globals', 'test'],
  ['jest', 'test'],
  ['mocha luck.test.js', 'it'],
  ['node --test', "require('node:test')"],
])('%s: a test that fails every other time kills nothing, and is named', async (command, declare) => {
  const isModule = command.startsWith('vitest');
  const base = {
    'package.json': JSON.stringify({ scripts: { test: command } }),
    'shop.js': lines(
      `${isModule ? 'export const total' : 'exports.total'} = (a, b) => {`,
      '  return b * a;',
      '};',
    ),
    'luck.test.js': lines(
      isModule
        ? "import fs from 'node:fs'; import { total } from './shop.js';"
        : "const fs = require('node:fs'); const { total } = require('./shop.js');",
      `${declare}('luck', () => {`,
      "  const runs = process.env.TEST_HOME + '/runs';",
      "  fs.appendFileSync(runs, total(2, 3) === 6 ? '' : 'x');",
      "  if (fs.statSync(runs).size % 2) throw new Error('unlucky');",
      '});',
    ),
  };
  const repository = new TestRepository(base, { 'shop.js': ['b * a', 'a * b'] }).withNodeModules();
  const { mutants, findings } = await verifyWithMutants(repository);
  expect(new Set(mutants.map(({ status }) => status))).toEqual(new Set(['survived']));
  expect(findings.find(({ code }) => code === 'surviving-mutant')?.message).toContain(
    'luck.test.js::luck both failed and passed',
  );
});

test.each<[string, FileChanges]>([
  ['warm', {}],
  ['plain', PLAIN],
])(
  '%s: an expected failure that a mutant makes pass kills nothing, and a later test still can',
  async (_, settings) => {
    const renderSuite = (check: string): string =>
      lines(
        'import pytest, shop',
        '@pytest.mark.xfail(strict=True)',
        'def test_known():\n    assert shop.total(1, 2) != 3',
        `def test_total():\n    ${check}`,
      );
    const verifyWith = (check: string): Promise<string[]> =>
      listStatuses(
        new TestRepository(
          { ...PYTHON_SOURCE, 'test_shop.py': renderSuite(check), ...settings },
          PYTHON_EDIT,
        ),
      );
    expect(await verifyWith('shop.total(1, 2)')).toEqual(['survived']);
    expect(await verifyWith('assert shop.total(1, 2) == 3')).toEqual(['killed']);
  },
);

test('a step between two runs of the tests that refuses a mutant is no kill', async () => {
  const base = {
    ...PYTHON_SOURCE,
    ...PLAIN,
    'test_a.py': lines('import shop', 'def test_a():', '    shop.total(1, 2)'),
    'test_b.py': lines('def test_b():', '    pass'),
    'style.py': "assert 'a + b' in open('shop.py').read() or 'b + a' in open('shop.py').read()\n",
  };
  const command = 'python -m pytest test_a.py && python style.py && python -m pytest test_b.py';
  expect(await listStatuses(new TestRepository(base, PYTHON_EDIT), command)).toEqual(['error']);
});

test('a file that is named like the settings of a tool is mutated if code imports it', async () => {
  const base = {
    'package.json': JSON.stringify({ scripts: { test: 'mocha --config tool.config.js app.test.js' } }),
    'tool.config.js': 'module.exports = { timeout: 5000 };\n',
    'app.config.js': 'exports.retries = 3;\n',
    'app.test.js': "const { retries } = require('./app.config.js');\nit('loads', () => void retries);\n",
  };
  const change: FileChanges = { 'tool.config.js': ['5000', '6000'], 'app.config.js': ['3', '4'] };
  const { mutants } = await verifyWithMutants(new TestRepository(base, change).withNodeModules());
  expect(mutants.map(({ file, status }) => `${file} ${status}`)).toEqual(['app.config.js survived']);
});
