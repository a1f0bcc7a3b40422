// Tests when one run of vitest or jest both checks the tests and measures coverage, and when probes need a second run.
import { describe, expect, test } from 'vitest';
import { endsWithRunner } from '../../server/src/execution/runners/javascript/scripts';
import {
  createPackageJson,
  SAFE_EDIT,
  SAFE,
  SHOP_JS,
  SHOP_TS,
  UNTESTED_EDIT,
} from '../support/shop-projects';
import { summarizeVerification, type FileChanges, lines, TestRepository } from '../support/test-repository';

/** The verdict, and how often the command was started. */
async function verifyAndCountRuns(base: FileChanges, change: FileChanges) {
  const steps: string[] = [];
  const repository = new TestRepository(base, change).withNodeModules();
  const result = await repository.verify({}, { onProgress: (step) => steps.push(step) });
  return [...summarizeVerification(result), steps.filter((step) => /^(Running|Measuring)/.test(step)).length];
}

describe.each(['vitest run --globals', 'jest'])('%s', (command) => {
  const createProject = (...checks: string[]) => ({
    'package.json': createPackageJson({ scripts: { test: command } }),
    'shop.js': SHOP_JS,
    'shop.test.js': lines(
      command === 'jest' ? "const shop = require('./shop');" : "import * as shop from './shop.js';",
      "test('shop', () => {",
      '  expect(shop.total(2, 3)).toBe(6);',
      ...checks,
      '});',
    ),
  });

  test('one run is enough, and the file on disk is untouched', async () => {
    const readsSource = `expect(require('fs').readFileSync('shop.js', 'utf8')).toHaveLength(${SHOP_JS.length});`;
    expect(await verifyAndCountRuns(createProject(readsSource), { 'shop.js': SAFE_EDIT })).toEqual([
      ...SAFE,
      1,
    ]);
  });

  test('code that only a child process runs is measured in a second run', async () => {
    const startsChild = `require('child_process').execFileSync(process.execPath, ['-e', "require('./shop').refund(1)"]);`;
    expect(await verifyAndCountRuns(createProject(startsChild), { 'shop.js': UNTESTED_EDIT })).toEqual([
      ...SAFE,
      2,
    ]);
  });
});

test("code that vitest leaves to Node's own loader is measured too", async () => {
  const base = {
    'package.json': createPackageJson({ scripts: { test: 'vitest run --globals' } }),
    'shop.js': SHOP_JS,
    'a.test.js': lines("import { total } from './shop.js';", "test('a', () => expect(total(2, 3)).toBe(6));"),
    'b.test.js': lines("test('b', () => expect(require('./shop').refund(1)).toBe(-1));"),
  };
  expect(await verifyAndCountRuns(base, { 'shop.js': UNTESTED_EDIT })).toEqual([...SAFE, 2]);
});

describe('ts-jest', () => {
  const base = {
    'package.json': createPackageJson({ jest: { preset: 'ts-jest' } }),
    'tsconfig.json': JSON.stringify({
      compilerOptions: { types: ['jest'], lib: ['es2020'], skipLibCheck: true },
    }),
    'shop.ts': SHOP_TS,
    'shop.test.ts': lines("import { total } from './shop';", "test('a', () => expect(total(2, 3)).toBe(6));"),
  };

  test('one run is enough', async () => {
    expect(await verifyAndCountRuns(base, { 'shop.ts': SAFE_EDIT })).toEqual([...SAFE, 1]);
  });

  test('a type error in the changed file is seen', async () => {
    const [verdict] = await verifyAndCountRuns(base, {
      'shop.ts': ['return price', 'const unit: string = 1; return price'],
    });
    expect(verdict).toBe('UNSAFE tests-failed');
  });

  test('a file that needs the types of others to compile is measured in a second run', async () => {
    const withEnum = {
      'unit.d.ts': 'declare const enum Unit { One = 1 }',
      'shop.ts': `/// <reference path="unit.d.ts" />\n${SHOP_TS.replace('* count', '* count * Unit.One')}`,
    };
    expect(await verifyAndCountRuns({ ...base, ...withEnum }, { 'shop.ts': SAFE_EDIT })).toEqual([
      ...SAFE,
      2,
    ]);
  });
});

describe("with the runner's own coverage", () => {
  const createProject = (scripts: object, jest = {}) => ({
    'package.json': createPackageJson({ scripts, jest }),
    'shop.js': SHOP_JS,
    'shop.test.js': lines("test('a', () => expect(require('./shop').total(2, 3)).toBe(6));"),
  });
  const scripts = { test: 'jest --coverage' };

  test('one run is enough if nothing judges the coverage', async () => {
    expect(await verifyAndCountRuns(createProject(scripts), { 'shop.js': SAFE_EDIT })).toEqual([...SAFE, 1]);
  });

  test('a threshold judges the untouched files', async () => {
    // Three of four statements run on the base, and three of five with the change. Probes would add more that run.
    const base = createProject(scripts, { coverageThreshold: { global: { statements: 61 } } });
    const source = SHOP_JS.replace(...SAFE_EDIT).replace('return 0', 'amount++; return 0');
    const [verdict] = await verifyAndCountRuns(base, { 'shop.js': source });
    expect(verdict).toBe('UNSAFE tests-failed');
  });

  test('only the test files that load the change run again', async () => {
    const base = {
      ...createProject(scripts, { coverageThreshold: { global: { statements: 10 } } }),
      'other.test.js': lines("test('b', () => {});"),
    };
    const logs: string[] = [];
    const repository = new TestRepository(base, { 'shop.js': SAFE_EDIT }).withNodeModules();
    const result = await repository.verify({}, { onLog: (text) => logs.push(text) });
    expect(summarizeVerification(result)).toEqual(SAFE);
    expect(logs.join().match(/\d total(?=\s+\S*Snapshots)/g)).toEqual(['2 total', '1 total']);
  });

  test("a project's global teardown may read the report, and so gets that of the untouched files", async () => {
    const base = {
      ...createProject(scripts, { projects: [{ globalTeardown: './end.js' }] }),
      'end.js': 'module.exports = () => {};',
    };
    expect(await verifyAndCountRuns(base, { 'shop.js': SAFE_EDIT })).toEqual([...SAFE, 2]);
  });

  test('a later step may read the report, and so gets that of the untouched files', async () => {
    const base = createProject({ test: 'jest --coverage && echo done' });
    expect(await verifyAndCountRuns(base, { 'shop.js': SAFE_EDIT })).toEqual([...SAFE, 2]);
  });
});

test.each<[command: string, scripts: Record<string, string>, expected: boolean]>([
  ['cross-env TZ=UTC jest --coverage', {}, true],
  [
    'npm test',
    { pretest: 'tsc', test: 'npm run lint && vitest run', lint: 'eslint . && prettier -c .' },
    true,
  ],
  ['npm test', { test: 'jest', posttest: 'nyc check-coverage' }, false],
  ['npm test --workspaces', { test: 'jest' }, false],
  ['npm test', { test: 'npm test' }, false],
  ['jest && codecov', {}, false],
  ['jest; codecov', {}, false],
  ['jest | grep 100', {}, false],
  ['nyc jest', {}, false],
  ['./unit.sh && jest', {}, false],
])('whether `%s` with %j ends with its runner', (command, scripts, expected) => {
  expect(endsWithRunner(command, scripts)).toBe(expected);
});
