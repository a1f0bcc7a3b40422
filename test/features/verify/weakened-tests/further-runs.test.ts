// Tests that the runs which look for weakened tests leave out only what cannot have been lost.
import { describe, expect, test } from 'vitest';
import {
  createPackageJson,
  createPytestProject,
  SAFE_EDIT,
  SHOP_PY,
  SHOP_TS,
} from '../../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../../support/test-repository';

/** The reason code, and for each run after the first, the last line in which the runner counts its tests. */
async function verifyAndCountTests(base: FileChanges, change: FileChanges) {
  const counts: string[] = [];
  const onLog = (text: string): void => {
    if (/\(exit \d+ after/.test(text)) counts.push(text.match(/\d+ passed|no tests ran/g)?.at(-1) ?? '');
  };
  const repository = new TestRepository(base, change);
  if ('package.json' in base) repository.withNodeModules();
  const { report } = await repository.verify({}, { onLog });
  return [report.reasonCode, ...counts.slice(1)];
}

describe('pytest', () => {
  const withSizes = (sizes: string) => `${SHOP_PY}SIZES = ${sizes}\n`;
  const table = (rows: string) =>
    lines(
      'import pytest, shop',
      `@pytest.mark.parametrize("n", ${rows})`,
      'def test_n(n):',
      '    shop.total(n, 1)',
    );
  const base = {
    ...createPytestProject(withSizes('[1, 2]'), 'assert shop.total(2, 3) == 6'),
    'tests/test_sizes.py': table('shop.SIZES'),
    'tests/test_range.py': table('range(5)'),
  };

  test('the base only collects the files whose tests all pass with the change', async () => {
    expect(await verifyAndCountTests(base, { 'shop.py': withSizes('[1, 2, 3]') })).toEqual([
      'covered',
      'no tests ran',
    ]);
  });

  test('the base runs a file in which it finds a further test', async () => {
    expect(await verifyAndCountTests(base, { 'shop.py': withSizes('[1]') })).toEqual([
      'tests-weakened',
      '2 passed',
    ]);
  });

  test('a new file among the tests that nothing opens needs no run', async () => {
    const change = { 'shop.py': SAFE_EDIT, 'tests/typing/uses.py': lines('import shop', 'shop.total(1, 2)') };
    expect(await verifyAndCountTests(base, change)).toEqual(['covered']);
  });
});

describe('vitest', () => {
  const withSizes = (sizes: string) => `${SHOP_TS}export const SIZES = ${sizes};\n`;
  const loop = (rows: string) =>
    lines(
      "import { it } from 'vitest';",
      "import { SIZES, total } from './shop';",
      `const rows = ${rows};`,
      'for (const n of rows) it(`size ${n}`, () => void total(n, SIZES[0]));',
    );
  const base = {
    'package.json': createPackageJson({ scripts: { test: 'vitest run' } }),
    'shop.ts': withSizes('[1, 2]'),
    'own.test.ts': loop('[7, 8, 9]'),
  };
  const change = { 'shop.ts': withSizes('[1]') };

  test('a file that makes its tests from its own values does not run on the base', async () => {
    expect(await verifyAndCountTests(base, change)).toEqual(['covered']);
  });

  test('a file that makes its tests from the source does', async () => {
    expect(await verifyAndCountTests({ ...base, 'sizes.test.ts': loop('SIZES') }, change)).toEqual([
      'tests-weakened',
      '2 passed',
    ]);
  });

  test('so does a file that imports such tests', async () => {
    const importing = { 'sizes.ts': loop('SIZES'), 'own.test.ts': `import './sizes';\n${loop('[7]')}` };
    expect(await verifyAndCountTests({ ...base, ...importing }, change)).toEqual([
      'tests-weakened',
      '3 passed',
    ]);
  });
});
