// Tests `--witness`, which runs real runners with hunks reverted to find the hunks that the tests need.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { LocalVerification } from '../../../server/src/model/verification';
import { renderTextReport } from '../../../server/src/report/text-report';
import {
  BREAKING_EDIT,
  createPackageJson,
  NODE_SHOP,
  createPytestProject,
  SAFE_EDIT,
  SHOP_TS,
} from '../../support/shop-projects';
import { createTempFolder, type FileChanges, lines, TestRepository } from '../../support/test-repository';

/** Unchanged lines that keep the hunks apart. */
const GAP = ['', '', 'A = 1', '', ''];

const renderModule = (...functions: string[][]) => lines(...functions.flatMap((rows) => [...rows, ...GAP]));

const createFixTest = (...rows: string[]): FileChanges => ({
  'tests/test_fix.py': lines('import os, shop', 'def test_fix():', ...rows.map((row) => `    ${row}`)),
});

const listStatuses = ({ witness }: LocalVerification) =>
  witness?.hunks.map(({ id, status, breaksImport }) => `${id} ${status}${breaksImport ? ' by import' : ''}`);

test('pytest: tells apart a needed hunk, two redundant hunks, and a needless hunk with its import', async () => {
  const source = (header: string, first: string, second: string, third: string, rate: string) =>
    renderModule(
      [header],
      ['def first(s):', `    return ${first}`],
      ['def second(s):', `    return ${second}`],
      ['def clean(s):', `    return ${third}`],
      [`RATE = ${rate}`],
    );
  const verification = await new TestRepository(
    createPytestProject(source('B = 2', 's', 's', 'second(first(s))', '1'), 'assert shop.RATE'),
    {
      'shop.py': source(
        'import math',
        's.strip()',
        's.lstrip()',
        'second(first(s)).lower()',
        'math.floor(1)',
      ),
      ...createFixTest('assert shop.clean(" A") == "a"'),
    },
  ).verify({ witness: true });

  expect(listStatuses(verification)).toEqual([
    'shop.py#1 witnessed by import',
    'shop.py#2 unwitnessed',
    'shop.py#3 unwitnessed',
    'shop.py#4 witnessed',
    'shop.py#5 unwitnessed',
  ]);
  expect(verification.report).toMatchObject({
    witness: {
      contrast: { result: 'discriminates', tests: ['tests/test_fix.py::test_fix'] },
      sufficiency: { hunks: ['shop.py#2', 'shop.py#4'], search: 'exhaustive' },
      interactions: [['shop.py#2', 'shop.py#3']],
    },
  });
  expect(renderTextReport(verification)).toMatch(/#1 +needed +only because an import breaks/);
});

test('a test that reads a docstring witnesses its hunk, though the test runs none of the changed code', async () => {
  const base = createPytestProject(
    renderModule(['def total():', '    """Old."""', '    return 1']),
    'assert shop.total.__doc__',
  );
  const verification = await new TestRepository(
    {
      ...base,
      'tests/test_doc.py': lines('import shop', 'def test_doc():', '    assert "New" in shop.total.__doc__'),
    },
    { 'shop.py': ['Old', 'New'] },
  ).verify({ witness: true });
  expect(listStatuses(verification)).toEqual(['shop.py#1 witnessed']);
});

test('a test that gets a result from a cache witnesses the cached function', async () => {
  const source = (value: number) =>
    renderModule(
      ['@__import__("functools").cache', 'def cached():', `    return ${value}`],
      ['def other():', `    return ${value}`],
    );
  const later = lines('import shop', 'def test_same():', '    assert shop.cached() == shop.other()');
  const base = { ...createPytestProject(source(1), 'assert shop.cached()'), 'tests/test_then.py': later };
  const verification = await new TestRepository(base, { 'shop.py': source(2) }).verify({ witness: true });
  expect(listStatuses(verification)).toEqual(['shop.py#1 witnessed', 'shop.py#2 witnessed']);
});

test('a variant that does not parse, is flaky or would delete a file is inconclusive', async () => {
  const runs = path.join(createTempFolder(), 'runs');
  const source = (wipe: string[], calm: string, pair: string[]) =>
    renderModule(
      ['def wipe(path, really):', ...wipe, '    __import__("os").remove(path)'],
      ['def calm():', calm],
      pair,
    );
  const base = createPytestProject(
    source([], '    return False', ['PAIR = (', '    1,', ')']),
    'assert shop.PAIR',
  );
  const project = new TestRepository({
    ...base,
    kept: '',
    'verdict.json': '{ "witness": { "maxVariants": 5 } }',
  });
  const kept = path.join(project.root, 'kept');
  const verification = await project
    .write({
      'shop.py': source(['    if not really: return'], '    return True', ['PAIR = [', '    1,', ']']),
      ...createFixTest(
        `shop.wipe(${JSON.stringify(kept)}, False)`,
        `if not shop.calm(): print(file=open(${JSON.stringify(runs)}, "a"), flush=True)`,
        `assert shop.calm() or len(open(${JSON.stringify(runs)}).read()) % 2`,
      ),
    })
    .verify({ witness: true });

  expect(verification.witness?.hunks.map(({ status, reason }) => `${status}: ${reason}`)).toEqual([
    expect.stringMatching(/^inconclusive: .*tried to delete/),
    expect.stringMatching(/^inconclusive: .*did not agree/),
    expect.stringMatching(/^inconclusive: .*does not parse/),
    expect.stringMatching(/^inconclusive: .*does not parse/),
  ]);
  expect(verification.witness?.sufficiency?.search).toBe('budgeted');
  expect(fs.existsSync(kept)).toBe(true);
});

test('vitest: a new file is one hunk, and tests that also pass on the old code are reported', async () => {
  const check = (row: string) => `import { total } from './shop';\ntest('shop', () => ${row});\n`;
  const verification = await new TestRepository(
    {
      'package.json': createPackageJson({ scripts: { test: 'vitest run --globals' } }),
      'shop.ts': SHOP_TS,
      'shop.test.ts': check('expect(total(2, 3)).toBe(6)'),
    },
    {
      'shop.ts': `import './rates';\n${SHOP_TS.replace(...SAFE_EDIT)}`,
      'rates.ts': 'export const RATE = 1;\n',
      'shop.test.ts': check('expect(total(3, 3)).toBe(9)'),
    },
  )
    .withNodeModules()
    .verify({ witness: true });
  expect(listStatuses(verification)).toEqual([
    'rates.ts#1 witnessed by import',
    'shop.ts#1 unwitnessed',
    'shop.ts#2 unwitnessed',
  ]);
  expect(verification.report).toMatchObject({
    verdict: 'SAFE',
    witness: { contrast: { result: 'passes-on-both' }, sufficiency: { hunks: [] } },
  });
});

test('no variant is tried when the suite fails', async () => {
  const verification = await new TestRepository(NODE_SHOP, { 'shop.js': BREAKING_EDIT }).verify({
    witness: true,
  });
  expect(verification.witness).toMatchObject({ variants: 0, hunks: [{ status: 'inconclusive' }] });
});
