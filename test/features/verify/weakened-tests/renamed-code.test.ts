// Tests that renaming or moving code does not excuse a test that lives on with fewer checks.
import { describe, expect, test } from 'vitest';
import { createPackageJson, createPytestProject } from '../../../support/shop-projects';
import { type FileChanges, lines } from '../../../support/test-repository';
import { judge, MOVED, REMOVED, UNAFFECTED, WEAKENED } from './judge';

describe('under pytest', () => {
  const KEPT = lines('def total(a, b):', '    return a * b');
  const fee = (header: string, value: string) => lines(`def ${header}:`, `    return ${value}`);
  const checks = (modules: string, ...rows: string[]) => ({
    'tests/test_fee.py': lines(`import ${modules}`, 'def test_fee():', ...rows.map((row) => `    ${row}`)),
  });
  const TOTAL = 'assert shop.total(2, 3) == 6';
  const BASE = {
    ...createPytestProject(KEPT + fee('fee(n)', 'n + 1'), 'assert shop.total(2, 2) == 4'),
    ...checks('shop', 'assert shop.fee(2) == 3', TOTAL),
  };
  const moved = (check: string) => ({
    'shop.py': KEPT,
    'fees.py': fee('charge(n)', '7 * n'),
    ...checks('shop, fees', `assert fees.charge(2) ${check}`, TOTAL),
  });
  test.each<[string, FileChanges, string]>([
    ['a move with another value that the test hides', moved('== fees.charge(2)'), WEAKENED],
    ['a move with a new expectation', moved('== 14'), MOVED],
    [
      'a replacement with other parameters and a looser check',
      {
        'shop.py': KEPT + fee('charge(n, m)', 'm * n'),
        ...checks('shop', 'assert shop.charge(2, 7)', TOTAL),
      },
      WEAKENED,
    ],
    [
      'a removal with its part of a test',
      { 'shop.py': KEPT.replace('a * b', 'b * a'), ...checks('shop', TOTAL) },
      REMOVED,
    ],
    [
      'a removal that takes another check with it',
      { 'shop.py': KEPT.replace('a * b', 'a + b'), ...checks('shop', 'shop.total(2, 3)') },
      WEAKENED,
    ],
  ])('%s', async (_name, change, expected) => {
    expect(await judge(BASE, change)).toBe(expected);
  });
});

describe('under node:test', () => {
  const checks = (imports: string, check: string) => ({
    'test/fee.test.js': lines(
      "import { it } from 'node:test';",
      "import assert from 'node:assert';",
      imports,
      `it('fee', () => { ${check}; });`,
    ),
  });
  const source = (name: string, value: string) => `export function ${name}(n) {\n  return ${value};\n}\n`;
  const BASE = {
    'package.json': createPackageJson({ type: 'module', scripts: { test: 'node --test' } }),
    'shop.js': source('fee', 'n + 1'),
    ...checks("import * as shop from '../shop.js';", 'assert.equal(shop.fee(2), 3)'),
  };
  const NAMESPACE = "import * as fees from '../fees.js';";
  const HIDDEN = 'assert.equal(typeof fees.charge(2), "number")';
  const BROKEN = { 'fees.js': source('charge', '7 * n') };
  test.each<[string, FileChanges, string]>([
    [
      'a renamed file with a looser check',
      { 'shop.js': null, ...BROKEN, ...checks(NAMESPACE, HIDDEN) },
      WEAKENED,
    ],
    [
      'a move behind a re-export with a looser check',
      {
        ...BROKEN,
        'shop.js': "export { charge } from './fees.js';\n",
        ...checks("import { charge } from '../shop.js';", HIDDEN.replace('fees.', '')),
      },
      WEAKENED,
    ],
    [
      'a move with the same check',
      {
        'shop.js': '',
        'fees.js': source('charge', '1 + n'),
        ...checks(NAMESPACE, 'assert.equal(fees.charge(2), 3)'),
      },
      UNAFFECTED,
    ],
  ])('%s', async (_name, change, expected) => {
    expect(await judge(BASE, change)).toBe(expected);
  });
});

describe('a test that is gone from its file', () => {
  const fee = (value: string) => lines('def fee(n):', `    return ${value}`);
  const base = {
    ...createPytestProject(fee('n + 1'), 'assert shop'),
    'tests/test_fee.py': lines('from shop import fee', 'def test_fee(): assert fee(2) == 3'),
  };
  const moveFee = (value: string): FileChanges => ({
    'shop.py': '',
    'fees.py': fee(value),
    'tests/test_fee.py': null,
    'tests/test_shop.py': ['assert shop', 'import fees; assert fees.fee(5)'],
  });

  test('still runs on the function where it has moved', async () => {
    expect(await judge(base, moveFee('7 * n'))).toBe(WEAKENED);
    expect(await judge(base, moveFee('1 + n'))).toBe(UNAFFECTED);
  });

  test('still runs on a CommonJS module that became an ES module', async () => {
    const commonJs = {
      'package.json': createPackageJson({ scripts: { test: 'node --test' } }),
      'fee.js': 'exports.fee = (n) => n + 1;\n',
      'fee.test.js': lines(
        "const { fee } = require('./fee');",
        "require('node:test').it('fee', () => require('node:assert').equal(fee(2), 3));",
      ),
    };
    const esm = {
      'fee.js': null,
      'fee.test.js': null,
      'fee.mjs': 'export const fee = (n) => 1 + n;\n',
      'fee.test.mjs': lines(
        "import { equal } from 'node:assert'; import { it } from 'node:test'; import { fee } from './fee.mjs';",
        "it('fee', () => equal(fee(2), 3));",
      ),
    };
    expect(await judge(commonJs, esm)).toBe(UNAFFECTED);
  });
});
