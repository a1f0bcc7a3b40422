// Tests that the base runs only the tests that can have been lost, and that none of those is missed.
import { describe, expect, test } from 'vitest';
import { createPackageJson } from '../../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../../support/test-repository';
import { judge, judgeRepository, WEAKENED } from './judge';

/** The reason code, and how many tests passed in each run after the first. */
async function verifyAndCountTests(repository: TestRepository) {
  const counts: number[] = [];
  const onLog = (text: string): void => {
    const count = text.replace(/Test Suites:.*/, '').match(/\d+(?= passed)/g);
    if (/\(exit \d+ after/.test(text)) counts.push(Number(count?.at(-1) ?? 0));
  };
  const { report } = await repository.verify({}, { onLog });
  return [report.reasonCode, ...counts.slice(1)];
}

const pythonShop = (sizes: string): FileChanges => ({ 'shop.py': `SIZES = ${sizes}\n` });
const pythonTable = (rows: string) =>
  lines(
    'import pytest, shop',
    `@pytest.mark.parametrize("n", ${rows})`,
    'def test_n(n):',
    '    assert n < 9',
  );
const PYTHON_BASE = {
  ...pythonShop('[1, 2]'),
  'conftest.py': '',
  'a/test_range.py': pythonTable('range(5)'),
  'b/test_sizes.py': pythonTable('shop.SIZES'),
};

const nodeShop = (sizes: string): FileChanges => ({ 'shop.js': `exports.SIZES = ${sizes};\n` });
const jestTable = (rows: string, title = 'size %s') =>
  lines(
    "const shop = require('../shop');",
    `it.each(${rows})('${title}', (n) => expect(n).toBeLessThan(9));`,
  );
const JEST_BASE = {
  ...nodeShop('[1, 2]'),
  'package.json': createPackageJson({ scripts: { test: 'jest' } }),
  'a/range.test.js': jestTable('[...Array(5).keys()]'),
  'b/sizes.test.js': jestTable('shop.SIZES'),
};

describe.each([
  ['pytest', (sizes: string) => new TestRepository(PYTHON_BASE, pythonShop(sizes))],
  ['jest', (sizes: string) => new TestRepository(JEST_BASE, nodeShop(sizes)).withNodeModules()],
])('%s', (_, withSizes) => {
  test('the base runs no test that passes with the change', async () => {
    expect(await verifyAndCountTests(withSizes('[1, 2, 3]'))).toEqual(['covered', 0]);
  });

  test('a test that only the base has is run again with the others', async () => {
    expect(await verifyAndCountTests(withSizes('[1]'))).toEqual(['tests-weakened', 1, 7]);
  });
});

test('a row is missed although other rows have its title', async () => {
  const base = { ...JEST_BASE, 'b/sizes.test.js': jestTable('shop.SIZES', 'is small') };
  expect(await judgeRepository(new TestRepository(base, nodeShop('[1]')).withNodeModules())).toBe(WEAKENED);
});

test('a row that is skipped unless the one before it ran is missed', async () => {
  const tests = lines(
    'import pytest, shop',
    'done = [0]',
    '@pytest.mark.parametrize("n", shop.SIZES)',
    'def test_n(n):',
    '    if n - 1 not in done:',
    '        pytest.skip()',
    '    done.append(n)',
  );
  expect(await judge({ ...PYTHON_BASE, 'b/test_sizes.py': tests }, pythonShop('[1]'))).toBe(WEAKENED);
});

describe('a step of the command that has no test left to run does not hide the next step', () => {
  test('pytest', async () => {
    const base = { ...PYTHON_BASE, 'a/test_range.py': pythonTable('[1]') };
    expect(await judge(base, pythonShop('[1]'), 'pytest a && pytest b')).toBe(WEAKENED);
  });

  test('jest', async () => {
    const base = { ...JEST_BASE, 'a/range.test.js': jestTable('[1]') };
    const repository = new TestRepository(base, nodeShop('[1]')).withNodeModules();
    expect(await judgeRepository(repository, 'jest --roots=a && jest --roots=b')).toBe(WEAKENED);
  });
});

describe('a removal inside a function', () => {
  const SHOP = lines(
    'def list_sizes():',
    '    sizes = [1]',
    '    sizes.append(2)',
    '    return sizes',
    'def fee():',
    '    return 1',
  );
  const createRepository = (rows: string) =>
    new TestRepository(
      {
        'shop.py': SHOP,
        'test_sizes.py': `${pythonTable(rows)}def test_fee():\n    assert shop.fee() and shop.list_sizes()\n`,
      },
      { 'shop.py': SHOP.replace('    sizes.append(2)\n', '').replace('return 1', 'return 2') },
    );

  test('that only tests call needs the base for the removal alone', async () => {
    expect(await verifyAndCountTests(createRepository('range(2)'))).toEqual(['covered', 3]);
  });

  test('that creates tests may have lost one', async () => {
    expect(await judgeRepository(createRepository('shop.list_sizes()'))).toBe(WEAKENED);
  });
});
