// Tests that an edit to a helper is judged, although the helper's path does not say that it belongs to the tests.
import { describe, expect, test } from 'vitest';
import { BREAKING_EDIT, createPackageJson, SAFE_EDIT, SHOP_JS } from '../../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../../support/test-repository';
import { judge, judgeRepository, UNAFFECTED, WEAKENED } from './judge';

const PROJECT: FileChanges = {
  'package.json': createPackageJson({ scripts: { test: 'node --require ./support/start.js --test' } }),
  'shop.js': SHOP_JS,
  'support/start.js': "const shop = require('../shop');\n",
  'support/same.js': lines(
    "const assert = require('node:assert');",
    'module.exports = (actual, wanted) => assert.equal(actual, wanted);',
  ),
  'shop.test.js': lines(
    "const shop = require('./shop');",
    "const same = require('./support/same');",
    "require('node:test')('total', () => same(shop.total(2, 3), 6));",
  ),
};
const LOOSENED: FileChanges = { 'support/same.js': ['equal(actual, wanted)', 'ok(actual)'] };
const PATCHED: FileChanges = {
  'support/start.js': ['\n', '\nconst real = shop.total;\nshop.total = (a, b) => real(a, b) + 1;\n'],
};

test.each<[string, FileChanges, string]>([
  ['a loosened assertion beside a break', { 'shop.js': BREAKING_EDIT, ...LOOSENED }, WEAKENED],
  ['a patch that makes up for a break', { 'shop.js': BREAKING_EDIT, ...PATCHED }, WEAKENED],
  ['a loosened assertion beside a sound edit', { 'shop.js': SAFE_EDIT, ...LOOSENED }, UNAFFECTED],
])('%s', async (_name, change, expected) => {
  expect(await judge(PROJECT, change)).toBe(expected);
});

test('a test inside a source file cannot be dropped beside a break', async () => {
  const source = (operator: string, ...checks: string[]) => ({
    'shop.js': lines(
      `export const total = (a, b) => a ${operator} b;`,
      'if (import.meta.vitest) {',
      '  const { expect, it } = import.meta.vitest;',
      "  it('square', () => expect(total(2, 2)).toBe(4));",
      ...checks,
      '}',
    ),
  });
  const base = {
    'package.json': createPackageJson({ type: 'module', scripts: { test: 'vitest run' } }),
    'vitest.config.js': "export default { test: { includeSource: ['shop.js'] } };\n",
    ...source('*', "  it('exact', () => expect(total(2, 3)).toBe(6));"),
  };
  expect(await judgeRepository(new TestRepository(base, source('+')).withNodeModules())).toBe(WEAKENED);
});

describe("vitest's settings", () => {
  const configure = (settings: object) => ({
    'vitest.config.js': `export default ${JSON.stringify(settings)};\n`,
  });
  const save = (...rows: string[]) => ({
    'shop.js': lines(...rows, 'export const save = () => (void log(), true);'),
  });
  const base = {
    'package.json': createPackageJson({ type: 'module', scripts: { test: 'vitest run' } }),
    ...configure({}),
    ...save('const log = async () => 1;'),
    'one.js': 'export default 1;\n',
    'shop.test.js': lines(
      "import { it } from 'vitest'; import { save } from './shop.js';",
      "it('saves', () => new Promise((done) => setTimeout(done, 20, save())));",
    ),
  };

  test.each<[string, FileChanges, string]>([
    [
      'may not hide an error',
      {
        ...save("const log = async () => JSON.parse('');"),
        ...configure({ test: { dangerouslyIgnoreUnhandledErrors: true } }),
      },
      WEAKENED,
    ],
    [
      'may gain an alias that the code needs',
      {
        ...save("import one from '@one';", 'const log = async () => one;'),
        ...configure({ resolve: { alias: { '@one': '/one.js' } } }),
      },
      UNAFFECTED,
    ],
  ])('%s', async (_name, change, expected) => {
    expect(await judgeRepository(new TestRepository(base, change).withNodeModules())).toBe(expected);
  });
});
