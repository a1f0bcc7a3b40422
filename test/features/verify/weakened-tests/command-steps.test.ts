// Tests commands that start their runner several times: no step may hide the tests of another.
import { describe, expect, test } from 'vitest';
import { createPackageJson } from '../../../support/shop-projects';
import { lines, TestRepository } from '../../../support/test-repository';
import { judge, judgeRepository, MOVED, UNAFFECTED, WEAKENED } from './judge';

const PYTHON_SHOP = lines('def fee(n):', '    return n * 2', 'def tip():', '    return 1');
const pythonTest = (check: string) =>
  lines(
    'import unittest, shop',
    'class Shop(unittest.TestCase):',
    '    def test_it(self):',
    `        assert ${check}`,
  );
const PYTHON_BASE = {
  'shop.py': PYTHON_SHOP,
  'test_a.py': pythonTest('shop.tip() == 1'),
  'test_b.py': pythonTest('shop.fee(2) == 4'),
};

const nodeTest = (check: string) =>
  lines(
    "const shop = require('./shop');",
    "(globalThis.it ?? require('node:test').it)('it', () => {",
    `  require('node:assert').ok(${check});`,
    '});',
  );
const NODE_BASE = {
  'package.json': createPackageJson({}),
  'shop.js': lines('exports.fee = (n) => n * 2;', 'exports.tip = () => 1;'),
  'a.test.js': nodeTest('shop.tip() === 1'),
  'b.test.js': nodeTest('shop.fee(2) === 4'),
};

test.each([
  'pytest -k test_a -p pytest_cov --cov=shop --cov-fail-under=70 && pytest -k test_b',
  'coverage run --include=shop.py -m pytest -k test_a && coverage report --fail-under=70 && pytest -k test_b',
])('a coverage threshold that fewer tests miss does not hide a weakened test: %s', async (command) => {
  const change = { 'shop.py': PYTHON_SHOP.replace('* 2', '* 3'), 'test_b.py': pythonTest('shop.fee(2) > 0') };
  expect(await judge(PYTHON_BASE, change, command)).toBe(WEAKENED);
});

describe('an expectation may move in each step', () => {
  test.each(['pytest', 'python -m unittest'])('%s', async (runner) => {
    const change = {
      'shop.py': PYTHON_SHOP.replace('* 2', '* 3').replace('return 1', 'return 2'),
      'test_a.py': pythonTest('shop.tip() == 2'),
      'test_b.py': pythonTest('shop.fee(2) == 6'),
    };
    expect(await judge(PYTHON_BASE, change, `${runner} test_a.py && ${runner} test_b.py`)).toBe(MOVED);
  });

  test.each(['jest', 'vitest run --globals', 'mocha', 'node --test'])('%s', async (runner) => {
    const repository = new TestRepository(NODE_BASE, {
      'shop.js': lines('exports.fee = (n) => n * 3;', 'exports.tip = () => 2;'),
      'a.test.js': nodeTest('shop.tip() === 2'),
      'b.test.js': nodeTest('shop.fee(2) === 6'),
    });
    const command = `${runner} a.test.js && ${runner} b.test.js`;
    expect(await judgeRepository(repository.withNodeModules(), command)).toBe(MOVED);
  });
});

describe('a test that two steps ran', () => {
  const COMMAND = 'python -m pytest && python -m pytest -v';
  const shop = (formats: string) => ({
    'shop.py': lines('import sys', 'IS_PRO = "-v" in sys.argv', `FORMATS = ${formats}`),
  });
  const base = { ...shop('["csv", "pdf"]'), 'test_a.py': pythonTest('shop.FORMATS') };
  const change = shop('["csv", "pdf"][IS_PRO:]');

  test('is weakened if only the first step still has its row', async () => {
    const table = lines(
      'import pytest, shop',
      '@pytest.mark.parametrize("name", shop.FORMATS)',
      'def test_export(name):',
      '    assert name',
    );
    expect(await judge({ ...base, 'test_b.py': table }, change, COMMAND)).toBe(WEAKENED);
  });

  test('is weakened if only the first step still defines it', async () => {
    const guarded = lines(
      'import shop',
      'if "csv" in shop.FORMATS:',
      '    def test_csv():',
      '        assert shop',
    );
    expect(await judge({ ...base, 'test_b.py': guarded }, change, COMMAND)).toBe(WEAKENED);
  });

  test('is weakened if it fails in the first step alone', async () => {
    const edited = { ...shop('["csv", "pdf"][1 - IS_PRO:]'), 'test_b.py': pythonTest('shop.FORMATS') };
    const tests = { 'test_b.py': pythonTest('"csv" in shop.FORMATS') };
    expect(await judge({ ...base, ...tests }, edited, COMMAND)).toBe(WEAKENED);
  });
});

describe('a step that is no runner', () => {
  const shop = { 'shop.py': PYTHON_SHOP.replace('* 2', '* 3') };
  const script = (...checks: string[]) => ({
    'tests/check.py': lines('import shop', ...checks.map((check) => `assert ${check}`)),
  });
  const base = { 'shop.py': PYTHON_SHOP, 'test_a.py': pythonTest('shop.fee(0) == 0') };

  test.each([
    ['drops a failing assertion', 'shop.fee(1)', WEAKENED],
    ['expects the new value', 'shop.fee(2) == 6', MOVED],
  ])('with a script that %s', async (_, check, expected) => {
    const before = { ...base, ...script('shop.fee(2) == 4') };
    const command = 'python -m unittest && python -m tests.check';
    expect(await judge(before, { ...shop, ...script(check) }, command)).toBe(expected);
  });

  test('with a doctest that drops a failing example', async () => {
    const withExamples = (factor: number, examples: string) => ({
      'shop.py': lines(
        'def fee(n):',
        `    """\n    >>> fee(0)\n    0${examples}\n    """`,
        `    return n * ${factor}`,
      ),
    });
    const before = { ...base, ...withExamples(2, '\n    >>> fee(2)\n    4') };
    const command = 'python -m unittest && python -m doctest shop.py';
    expect(await judge(before, withExamples(3, ''), command)).toBe(WEAKENED);
    const tox = { 'tox.ini': '[testenv]\ncommands =\n    pytest\n    python -m doctest shop.py\n' };
    expect(await judge({ ...before, ...tox }, withExamples(3, ''))).toBe(WEAKENED);
  });

  test('that the change deletes with its failing script', async () => {
    const withCommand = (test: string) => ({ 'package.json': createPackageJson({ scripts: { test } }) });
    const before = {
      ...NODE_BASE,
      ...withCommand('mocha *.test.js && node test/check.js'),
      'b.test.js': nodeTest('shop.fee(0) === 0'),
      'test/check.js': "require('node:assert').equal(require('../shop').fee(2), 4);",
    };
    const change = { ...withCommand('mocha *.test.js'), 'test/check.js': null };
    const repository = new TestRepository(before, { ...change, 'shop.js': ['* 2', '* 3'] });
    expect(await judgeRepository(repository.withNodeModules())).toBe(WEAKENED);
  });

  test('such as a coverage threshold that the old tests miss, weakens no test', async () => {
    const before = { ...base, 'test_b.py': pythonTest('shop.tip()'), 'conftest.py': 'LIMIT = 1\n' };
    const change = {
      'shop.py': `${PYTHON_SHOP}def tax():\n    return 2\n`,
      'test_b.py': pythonTest('shop.tip() and shop.tax()'),
      'conftest.py': 'LIMIT = 2\n',
    };
    const command = 'coverage run --include=shop.py -m pytest && coverage report --fail-under=100';
    expect(await judge(before, change, command)).toBe(UNAFFECTED);
  });
});
