// Under each real runner, the skeletons are collected and skipped, and the test beside them still passes.
import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { PYTHON } from '../../../support/python-interpreter';
import { type SkeletonFixture, lines, applySkeletons } from './skeleton-fixture';

const node = (script: string, ...args: string[]) => [
  process.execPath,
  path.resolve('node_modules', script),
  ...args,
];

const PYTHON_SOURCE = lines(
  'def test_odd(a):',
  `    if a == "it's \\\\":`,
  '        «raise ValueError(a)»',
  'class Cart:',
  '    async def items(self, /, *tags):',
  '        «yield tags»',
);

const COMMONJS_SOURCE = lines(
  'async function fits(size, ...limits) {',
  `  if (size === "it's \\\\") «return limits;»`,
  '}',
  'module.exports = { fits, twice: (result) => «result * 2» };',
);

const TYPED_SOURCE = lines(
  'class Base { constructor(readonly id: number) {} }',
  'export class Cart<T> extends Base {',
  '  private clear() { «return 1;» }',
  '  add(item: T, { count }: { count: number }) { return [item, count, this.clear()]; }',
  '  set size(value: number) { «this.add(value as T, { count: 1 });» }',
  '}',
  'export function pick(a: string): string;',
  'export function pick(a: string, b?: number) { «return a + b;» }',
  'export default async function load<K extends string>(key: K, ...more: number[]) { «throw new Error(key + more);» }',
  'export async function* pages(size: number) { «yield size;» }',
  'export function* ids(): Iterable<number> { «yield 1;» }',
);

const TS_JEST = {
  'package.json': JSON.stringify({ jest: { preset: 'ts-jest' } }),
  'tsconfig.json': JSON.stringify({
    compilerOptions: {
      strict: true,
      noUnusedLocals: true,
      skipLibCheck: true,
      target: 'es2022',
      lib: ['es2022'],
      module: 'commonjs',
      rootDir: '.',
      types: ['jest'],
    },
  }),
};

const RUNS: Record<string, SkeletonFixture & { command: string[]; summary: RegExp }> = {
  pytest: {
    runner: 'pytest',
    files: {
      'calc.py': PYTHON_SOURCE,
      'tests/test_calc.py': 'from calc import Cart\ndef test_a(): assert Cart()',
    },
    command: [PYTHON, '-m', 'pytest', '-q', '-W', 'error'],
    summary: /1 passed, 2 skipped/,
  },
  unittest: {
    runner: 'unittest',
    files: {
      'calc.py': PYTHON_SOURCE,
      'test_api.py': 'import unittest\nclass T(unittest.TestCase):\n  def test_a(self): pass\n',
    },
    command: [PYTHON, '-m', 'unittest'],
    summary: /Ran 3 tests.*OK \(skipped=2\)/s,
  },
  vitest: {
    runner: 'vitest',
    files: {
      'src/calc.ts': TYPED_SOURCE,
      'test/api.test.ts': "import { it } from 'vitest'\nit('a', () => {})\n",
    },
    command: node('vitest/vitest.mjs', 'run'),
    summary: /1 passed \| 6 skipped/,
  },
  jest: {
    runner: 'jest',
    files: { 'package.json': '{}', 'calc.js': COMMONJS_SOURCE, '__tests__/api.js': "test('a', () => {});\n" },
    command: node('jest/bin/jest.js', '--runInBand'),
    summary: /2 skipped, 1 passed/,
  },
  'ts-jest': {
    runner: 'jest',
    files: {
      ...TS_JEST,
      'src/calc.ts': TYPED_SOURCE,
      'src/calc.test.ts': "import { pick } from './calc';\ntest('a', () => {\n  pick('a');\n});\n",
    },
    command: node('jest/bin/jest.js', '--runInBand'),
    summary: /6 skipped, 1 passed/,
  },
  mocha: {
    runner: 'mocha',
    files: {
      'calc.js': COMMONJS_SOURCE,
      'test/calc.js': "const { twice } = require('../calc');\nit('a', () => twice(1));\n",
    },
    command: node('mocha/bin/mocha.js'),
    summary: /1 passing.*2 pending/s,
  },
  'node:test': {
    runner: 'node:test',
    files: {
      'calc.mjs': 'export default (a) => «a»;',
      'api.mjs': '',
      'test/api.test.mjs':
        "import test from 'node:test';\nimport * as api from '../api.mjs';\ntest('a', () => {});\n",
    },
    coveredBy: [],
    command: [process.execPath, '--test', '--test-reporter=tap'],
    summary: /# pass 1\b.*# skipped 1\b/s,
  },
};

test.for(Object.entries(RUNS))(
  '%s skips the skeletons and passes the existing test',
  async ([, { command, summary, ...fixture }]) => {
    const { root, text } = (await applySkeletons(fixture))!;
    fs.symlinkSync(path.resolve('node_modules'), path.join(root, 'node_modules'), 'junction');
    const { all, exitCode } = await execa(command[0]!, command.slice(1), {
      cwd: root,
      all: true,
      reject: false,
      env: { NO_COLOR: '1' },
    });
    expect(all, text).toMatch(summary);
    expect(exitCode).toBe(0);
  },
);
