// Tests which JavaScript test files are known to create the same tests whatever the project's code does.
import { expect, test } from 'vitest';
import { querySyntax } from '../../server/src/languages/registry';

const HEAD = "import { describe, it } from 'vitest';\nimport { total, SIZES } from './shop';\n";
const loop = (rows: string) => `for (const row of ${rows}) it(row.name, () => total(row));`;

const isFixed = (text: string) =>
  querySyntax('shop.test.ts', text, (language, root) => language.createsFixedTests?.(root));

test.each([
  `const rows = [{ name: 'a' }] as const; ${loop('rows')}`,
  `describe('a', () => { const rows = { a: 1 }; ${loop('Object.entries(rows)')} });`,
  "it.each([[1, 2]])('%i', (a, b) => total(a, b));",
  'function check(a: number) { total(a); } beforeEach(() => total(1)); it(`a`, () => check(1));',
  "it('a', () => { const it = total(1); it.reset(2); });",
  `const list = () => [1, 2]; ${loop('list()')}`,
  `const { refund } = require('./shop'); let size: typeof SIZES; vi.mock('./db'); it('a', () => refund(size));`,
])('fixed: %s', async (text) => {
  expect(await isFixed(HEAD + text)).toBe(true);
});

test.each([
  loop('SIZES'),
  `const rows = [...SIZES]; ${loop('rows')}`,
  `const list = () => other(); function other() { return SIZES; } ${loop('list()')}`,
  `const rows = []; SIZES.forEach((size) => rows.push(size)); ${loop('rows')}`,
  `const rows = { SIZES }; ${loop('rows.SIZES')}`,
  "if (total(1)) it('a', () => {});",
  "it.each(SIZES)('%i', () => {});",
  "it.each(() => SIZES)('%i', () => {});",
  "describe('a', () => { { const SIZES = 1; } it.each(SIZES)('%i', () => {}); });",
  `const { a: { rows } } = require('./shop'); ${loop('rows')}`,
  loop("require('./shop').SIZES"),
  loop("(await import('./shop')).SIZES"),
  loop("(await vi.importActual('./shop')).SIZES"),
  loop('import.meta.env.SIZES'),
  loop('globalThis.SIZES'),
  loop('process.env.SIZES'),
  loop('Object.keys(Array.prototype)'),
  `function before(run) { run(); } before(() => { ${loop('SIZES')} });`,
  `before(() => describe('late', () => { ${loop('SIZES')} }));`,
  "import { test } from './fixtures'; test('a', () => {});",
  "import { test } from 'node:test'; test('a', (t) => SIZES.map((size) => t.test(size)));",
])('not fixed: %s', async (text) => {
  expect(await isFixed(HEAD + text)).toBe(false);
});
