// Generates repositories whose change is in one long file, for `npm run bench:scale`.
import fs from 'node:fs';
import path from 'node:path';
import { git } from '../measuring.mjs';

/**
 * @param {number} length
 * @param {(index: number) => string} line
 */
export const repeat = (length, line) => Array.from({ length }, (_, index) => line(index)).join('');

/**
 * Each function, block and test takes five lines. `v` is its version: code of two versions differs in every statement.
 * @typedef {object} Syntax
 * @property {string} source
 * @property {string} tests
 * @property {Record<string, string>} setup
 * @property {(i: number, v: number) => string} renderFunction
 * @property {(i: number, v: number) => string} renderBlock
 * @property {(blocks: string) => string} renderLongFunction
 * @property {(i: number, v: number) => string} renderTest
 * @property {string} testImports
 * @property {string} testOfAll Calls every function.
 */

/** @type {Syntax} */
const JAVASCRIPT = {
  source: 'app.js',
  tests: 'app.test.js',
  setup: { 'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n' },
  renderFunction: (i, v) =>
    `export function f${i}(x, y = ${v}) {\n  if (x > ${v})\n    return x * ${i + v};\n  return y + ${v};\n}\n`,
  renderBlock: (i, v) =>
    `  if (x > ${v})\n    y += ${i} * ${v};\n  else\n    y -= ${i} * ${v};\n  y %= ${i + 7} + ${v};\n`,
  renderLongFunction: (blocks) => `export function f0(x, y = 1) {\n${blocks}  return y;\n}\n`,
  renderTest: (i, v) =>
    `test('case ${i}', () => {\n  const value = app.f${i % 20}(${i + v});\n  assert.ok(value >= -${v});\n  assert.ok(app.f${i % 20}(0) > -${v});\n});\n`,
  testImports:
    "import assert from 'node:assert';\nimport test from 'node:test';\nimport * as app from './app.js';\n",
  testOfAll:
    "test('all', () => {\n  for (const f of Object.values(app)) assert.ok(f(0) + f(9) !== 0.5);\n});\n",
};

/** @satisfies {Record<string, Syntax>} */
export const LANGUAGES = {
  python: {
    source: 'app.py',
    tests: 'test_app.py',
    setup: { 'pytest.ini': '[pytest]\n' },
    renderFunction: (i, v) =>
      `def f${i}(x, y=${v}):\n    if x > ${v}:\n        return x * ${i + v}\n    return y + ${v}\n\n`,
    renderBlock: (i, v) =>
      `    if x > ${v}:\n        y += ${i} * ${v}\n    else:\n        y -= ${i} * ${v}\n    y %= ${i + 7} + ${v}\n`,
    renderLongFunction: (blocks) => `def f0(x, y=1):\n${blocks}    return y\n`,
    renderTest: (i, v) =>
      `def test_case_${i}():\n    value = app.f${i % 20}(${i + v})\n    assert value >= -${v}\n    assert app.f${i % 20}(0) > -${v}\n\n`,
    testImports: 'import app\n\n',
    testOfAll:
      'def test_all():\n    for name, f in vars(app).items():\n        assert name[0] != "f" or f(0) + f(9) != 0.5\n',
  },
  javascript: JAVASCRIPT,
  // Node 20 cannot run TypeScript, so the vitest of this checkout does.
  typescript: {
    ...JAVASCRIPT,
    source: 'app.ts',
    tests: 'app.test.ts',
    setup: {
      'package.json': JSON.stringify({
        type: 'module',
        scripts: {
          test: `node ${path.join(import.meta.dirname, '../../node_modules/vitest/vitest.mjs')} run --globals`,
        },
      }),
    },
    renderFunction: (i, v) => JAVASCRIPT.renderFunction(i, v).replace('(x,', '(x: number,'),
    testImports: "import assert from 'node:assert';\nimport * as app from './app';\n",
  },
};

/** @typedef {(syntax: Syntax, count: number, isChanged: boolean) => { source?: string, tests?: string }} Shape */

/** @type {(isEdited: (index: number, count: number) => boolean) => Shape} */
const editFunctions = (isEdited) => (syntax, count, isChanged) => ({
  source: repeat(count, (i) => syntax.renderFunction(i, isChanged && isEdited(i, count) ? 2 : 1)),
});

/** @type {(index: number, count: number) => boolean} */
const isInMiddleHalf = (index, count) => index >= count / 4 && index < (count * 3) / 4;

/** @satisfies {Record<string, Shape>} */
export const SHAPES = {
  'few-lines': editFunctions((i, count) => i === count / 2),
  'every-tenth': editFunctions((i) => i % 10 === 0),
  'all-lines': editFunctions(() => true),
  'new-file': (syntax, count, isChanged) => ({
    source: isChanged ? repeat(count, (i) => syntax.renderFunction(i, 1)) : undefined,
  }),
  'removed-functions': (syntax, count, isChanged) => ({
    source: repeat(count, (i) => (isChanged && isInMiddleHalf(i, count) ? '' : syntax.renderFunction(i, 1))),
  }),
  'long-function': (syntax, count, isChanged) => ({
    source: syntax.renderLongFunction(repeat(count, (i) => syntax.renderBlock(i, isChanged ? 2 : 1))),
  }),
  'removed-block': (syntax, count, isChanged) => ({
    source: syntax.renderLongFunction(
      repeat(count, (i) => (isChanged && isInMiddleHalf(i, count) ? '' : syntax.renderBlock(i, 1))),
    ),
  }),
  'test-file': (syntax, count, isChanged) => ({
    source: repeat(20, (i) => syntax.renderFunction(i, isChanged ? 2 : 1)),
    tests: repeat(count, (i) => syntax.renderTest(i, isChanged ? 2 : 1)),
  }),
  'source-and-tests': (syntax, count, isChanged) => ({
    source: repeat(count, (i) => syntax.renderFunction(i, isChanged ? 2 : 1)),
    tests: syntax.testOfAll + (isChanged ? repeat(count / 10, (i) => syntax.renderTest(i, 1)) : ''),
  }),
};

/**
 * @param {string} root
 * @param {Syntax} syntax
 * @param {Shape} shape
 * @param {number} lines
 */
export function createLongFileRepository(root, syntax, shape, lines) {
  /** @param {boolean} isChanged */
  const writeVersion = (isChanged) => {
    const { source, tests = syntax.testOfAll } = shape(syntax, lines / 5, isChanged);
    const files = { ...syntax.setup, [syntax.source]: source, [syntax.tests]: syntax.testImports + tests };
    for (const [name, text] of Object.entries(files)) {
      if (text !== undefined) fs.writeFileSync(path.join(root, name), text);
    }
  };
  writeVersion(false);
  git(root, 'init', '--quiet');
  git(root, 'add', '--all');
  git(root, 'commit', '--quiet', '--message=Base');
  writeVersion(true);
}
