// Tests the skips that a change causes while the tests run, although the skipped test may reach no changed code.
import { describe, expect, test } from 'vitest';
import { createPackageJson } from '../../../support/shop-projects';
import { lines, TestRepository } from '../../../support/test-repository';
import { judge, judgeRepository, UNAFFECTED, WEAKENED } from './judge';

async function countRuns(repository: TestRepository, testCommand: string) {
  let runs = 0;
  const onLog = (text: string): void => void (runs += Number(text.startsWith('$ ')));
  const { report } = await repository.verify({ testCommand }, { onLog });
  return [report.verdict, runs];
}

const pythonShop = (limit: number) => ({
  'shop.py': lines(
    'import functools',
    'orders = []',
    '@functools.lru_cache(None)',
    'def limit():',
    `    return ${limit}`,
  ),
});
const pythonCase = (...rows: string[]) =>
  lines('import unittest, shop', 'class Shop(unittest.TestCase):', ...rows.map((row) => `    ${row}`));
const PYTHON_BASE = {
  ...pythonShop(2),
  'test_a.py': pythonCase(
    'def test_order(self):',
    '    shop.orders += [0] * shop.limit()',
    '    assert shop.orders',
  ),
};

describe.each(['pytest', 'python -m unittest'])('%s', (command) => {
  const judgeTest = (...rows: string[]) =>
    judge({ ...PYTHON_BASE, 'test_b.py': pythonCase('def test_it(self):', ...rows) }, pythonShop(1), command);

  test('a skip for a cached result of the change weakens the test', async () => {
    expect(await judgeTest('    if shop.limit() < 2:', '        self.skipTest("low")')).toBe(WEAKENED);
  });

  test('so does a skip for what a test of another file has left behind', async () => {
    expect(await judgeTest('    if len(shop.orders) < 2:', '        self.skipTest("few")')).toBe(WEAKENED);
  });

  const skipSubtestsAbove = (limit: string) => [
    '    for n in 1, 2:',
    '        with self.subTest(n):',
    `            if n > ${limit}:`,
    '                self.skipTest("high")',
  ];

  test('so does a subtest that is now skipped', async () => {
    expect(await judgeTest(...skipSubtestsAbove('shop.limit()'))).toBe(WEAKENED);
  });

  test('so does a subtest that is skipped in place of another', async () => {
    const rows = skipSubtestsAbove('1').map((row) => row.replace('n > 1', 'n == shop.limit()'));
    expect(await judgeTest(...rows)).toBe(WEAKENED);
  });

  test('a subtest that the base skips too does not', async () => {
    expect(await judgeTest(...skipSubtestsAbove('1'))).toBe(UNAFFECTED);
  });

  test('a declared skip needs no run of the base', async () => {
    const tests = pythonCase('@unittest.skip("later")', 'def test_it(self):', '    assert False');
    const repository = new TestRepository({ ...PYTHON_BASE, 'test_b.py': tests }, pythonShop(1));
    expect(await countRuns(repository, command)).toEqual(['SAFE', 1]);
  });
});

test.each([
  [
    'a marker that does not apply',
    '@pytest.mark.xfail(False, reason="")',
    'shop.limit() > 1 or pytest.skip()',
  ],
  ['a condition in a string', '@pytest.mark.skipif("shop.limit() < 2")', 'True'],
  ['a computed import', '', 'pytest.importorskip(["", "not_installed", "json"][shop.limit()])'],
])('pytest: a skip for a cached result weakens a test with %s', async (_, decorator, check) => {
  const tests = lines('import pytest, shop', decorator, 'def test_it():', `    assert ${check}`);
  expect(await judge({ ...PYTHON_BASE, 'test_b.py': tests }, pythonShop(1))).toBe(WEAKENED);
});

test("pytest's markers and a missing optional package need no run of the base", async () => {
  const tests = lines(
    'import pytest',
    '@pytest.mark.skipif(True, reason="")',
    'def test_a(): assert False',
    '@pytest.mark.xfail',
    'def test_b(): assert False',
    'def test_c(): assert pytest.importorskip("not_installed")',
  );
  const repository = new TestRepository({ ...PYTHON_BASE, 'test_b.py': tests }, pythonShop(1));
  expect(await countRuns(repository, 'pytest')).toEqual(['SAFE', 1]);
});

describe.each([
  ['vitest run --globals', '', 'context'],
  ['mocha shop.test.js', '', 'this'],
  ['node --test', "const { it } = require('node:test');", 'context'],
])('%s', (command, imports, skipper) => {
  const shop = (limit: number) => ({
    'shop.js': lines(
      'let cached;',
      'function readLimit() {',
      `  return ${limit};`,
      '}',
      'exports.limit = () => (cached ??= readLimit());',
    ),
  });
  const createRepository = (secondTest: string) => {
    const tests = lines(
      imports,
      "const shop = require('./shop');",
      "it('a', () => require('node:assert').ok(shop.limit()));",
      secondTest,
    );
    const base = { ...shop(2), 'package.json': createPackageJson({}), 'shop.test.js': tests };
    return new TestRepository(base, shop(1)).withNodeModules();
  };

  test('a skip for a cached result of the change weakens the test', async () => {
    const parameter = skipper === 'this' ? '' : skipper;
    const second = `it('b', function (${parameter}) { if (shop.limit() < 2) ${skipper}.skip(); });`;
    expect(await judgeRepository(createRepository(second), command)).toBe(WEAKENED);
  });

  test('a declared skip needs no further run', async () => {
    const without = await countRuns(createRepository(''), command);
    expect(await countRuns(createRepository("it.skip('b', () => {});"), command)).toEqual(without);
  });
});
