// Tests how the outcomes of mutants lead to a verdict, with real runners.
import { expect, test } from 'vitest';
import { createNodeProject, createPytestProject, SAFE } from '../../support/shop-projects';
import {
  summarizeVerification,
  type FileChanges,
  lines,
  TestRepository,
} from '../../support/test-repository';

const FITS = lines('def fits(size, limit):', '    return not size > limit');
const BOUNDARY_EDIT: FileChanges = { 'shop.py': ['not size > limit', 'size <= limit'] };
const FAR_FROM_BOUNDARY = ['assert shop.fits(1, 5) is True', 'assert shop.fits(9, 5) is False'];
const mutate = (base: FileChanges, change: FileChanges, options = {}) =>
  new TestRepository(base, change).verify({ mutate: true, ...options });

test('a boundary mutant survives, with a hint at the missing input and an id that other edits do not change', async () => {
  const repository = new TestRepository(createPytestProject(FITS, ...FAR_FROM_BOUNDARY), BOUNDARY_EDIT);
  const result = await repository.verify({ mutate: true });
  expect(summarizeVerification(result)).toEqual(['UNPROVEN mutant-survived', 'surviving-mutant shop.py:2']);
  const survivor = result.report.mutation?.mutants.find(({ status }) => status === 'survived');
  expect(survivor).toMatchObject({
    original: '<=',
    replacement: '<',
    hint: expect.stringContaining('size == limit'),
  });

  const moved = await repository
    .write({ 'shop.py': ['def', '# Moved down.\ndef'] })
    .verify({ mutate: true, jobs: 2 });
  expect(moved.report.mutation?.mutants).toContainEqual({ ...survivor, line: 3 });
});

test('a change is SAFE when assertions kill all its mutants', async () => {
  const base = createNodeProject(
    'exports.fits = (size, limit) => {\n  return !(size > limit);\n};\n',
    'assert.deepStrictEqual([1, 5, 9].map((n) => shop.fits(n, 5)), [true, true, false]);',
  );
  const result = await mutate(base, { 'shop.js': ['!(size > limit)', 'size <= limit'] });
  expect(summarizeVerification(result)).toEqual(SAFE);
  expect(new Set(result.report.mutation?.mutants.map(({ killedBy }) => killedBy))).toEqual(
    new Set(['assertion']),
  );
});

test('a kill by a crash is reported as such, and a failed coverage threshold is not a kill', async () => {
  const base = {
    ...createPytestProject('def twice(s):\n    if s:\n        s = s\n    return s\n', 'shop.twice("a")'),
    'pytest.ini': '[pytest]\naddopts = -p pytest_cov --cov=shop --cov-fail-under=100\n',
  };
  const { mutants } = await mutate(base, { 'shop.py': ['if s:', 'if s + s != s:'] });
  expect(mutants.find(({ original }) => original === '+')).toMatchObject({
    status: 'killed',
    killedBy: 'crash',
  });
  expect(mutants.find(({ original }) => original === '!=')).toMatchObject({ status: 'survived' });
});

test('an endless loop is inconclusive', async () => {
  const base = createNodeProject(
    'exports.drain = (n, by) => {\n  while (n > 0)\n    n -= by;\n  return n;\n};\n',
    'assert.equal(shop.drain(3, 1), 0);',
  );
  const result = await mutate(base, { 'shop.js': ['n -= by', 'n = n - by'] });
  expect(result.mutants.map(({ status }) => status)).toContain('timeout');
  expect(summarizeVerification(result)).toEqual(SAFE);
});

test('mutants beyond the budget are counted, and keep the verdict from SAFE', async () => {
  const base = {
    ...createPytestProject(FITS, ...FAR_FROM_BOUNDARY, 'assert shop.fits(5, 5)'),
    'verdict.json': '{ "mutation": { "maxMutants": 1 } }',
  };
  const { report } = await mutate(base, BOUNDARY_EDIT);
  expect([report.reasonCode, report.mutation?.mutants.length]).toEqual(['mutation-incomplete', 1]);
  expect(report.mutation?.notRun).toBeGreaterThan(0);
});

test('a suite that cannot run twice at once causes no false kill', async () => {
  const exclusive = lines(
    'import os, time',
    'def test_alone():',
    '    lock = os.environ["TEST_HOME"] + "/lock"',
    '    os.mkdir(lock)',
    '    time.sleep(1)',
    '    os.rmdir(lock)',
  );
  const { mutants } = await mutate(
    { ...createPytestProject(FITS, 'shop.fits(1, 5)'), 'tests/test_alone.py': exclusive },
    BOUNDARY_EDIT,
    { jobs: 2 },
  );
  expect(new Set(mutants.map(({ status }) => status))).toEqual(new Set(['survived']));
});

test('a new row of a table is mutated, and the old ones are not', async () => {
  const base = createPytestProject(
    lines('UNITS = {', '    "m": 1,', '    "km": 1000,', '}'),
    'assert shop.UNITS',
  );
  const { mutants } = await mutate(base, { 'shop.py': ['}', '    "mi": 1609,\n}'] });
  expect(mutants.map(({ original }) => original)).toEqual(['1609']);
});
