// Tests that a removal is first tried with a few quick tests, and stays provable by any other.
import { describe, expect, test } from 'vitest';
import type { CoveredStatement } from '../../../../server/src/features/verify/coverage/coverage-sites';
import { findDispensableTests } from '../../../../server/src/features/verify/removals/likely-tests';
import {
  createPackageJson,
  createPytestProject,
  SAFE_EDIT,
  SHOP_JS,
  SHOP_PY,
} from '../../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../../support/test-repository';
import { createResult, createRun } from '../run-fixture';

const createPythonProject = (): FileChanges => ({
  ...createPytestProject(
    SHOP_PY.replace(
      '    return price',
      '    if count == 0:\n        print(0)\n        print(1)\n    return price',
    ),
    'shop.total(2, 1)',
  ),
  'tests/test_a.py': 'def test_a(): pass\n',
  'tests/test_b.py': 'def test_b(): pass\n',
  'tests/test_shop.py': lines(
    'import shop, time',
    'def test_quick(): shop.total(2, 1)',
    'def test_slow(): time.sleep(0.5); shop.total(2, 0)',
  ),
});

const createJestProject = (): FileChanges => ({
  'package.json': createPackageJson({ scripts: { test: 'jest' } }),
  'shop.js': SHOP_JS.replace(
    '  return price',
    '  if (count === 0) {\n    String(0);\n    String(1);\n  }\n  return price',
  ),
  'a.test.js': "test('a', () => {});\n",
  'b.test.js': "test('b', () => {});\n",
  'shop.test.js': lines(
    "const shop = require('./shop');",
    "test('quick', () => void shop.total(2, 1));",
    "test('slow', () => new Promise((done) => setTimeout(done, 1000)).then(() => void shop.total(2, 0)));",
  ),
});

describe.each([
  ['shop.py', createPythonProject, '        print(1)\n'],
  ['shop.js', createJestProject, '    String(1);\n'],
])('%s', (file, createProject, removed) => {
  test('a removal that only a slow test proves is still proven', async () => {
    const repository = new TestRepository(createProject(), { [file]: SAFE_EDIT }).write({
      [file]: [removed, ''],
    });
    if (file === 'shop.js') repository.withNodeModules();
    const steps: string[] = [];
    const { report } = await repository.verify({}, { onProgress: (step) => steps.push(step) });
    expect(report.reasonCode, report.reason).toBe('covered');
    expect(steps).toContain('Checking whether tests ran the removed statements');
  });
});

test('a slow test is dispensable, unless a changed statement of the file has no quick one', () => {
  const [quick, slow, onlyOne] = [1, 500, 400].map((durationMs) => ({
    ...createResult(`test_${durationMs}`, 'passed'),
    durationMs,
  }));
  const covered = [[quick, slow], [onlyOne]].map((tests) => ({ file: { path: 'shop.py' }, tests }));
  const run = createRun([quick!, slow!, onlyOne!], { durationMs: 1000 });
  expect(
    findDispensableTests([{ file: 'shop.py', line: 1 }], covered as unknown as CoveredStatement[], run),
  ).toEqual([{ file: 'test_a.py', name: 'test_500' }]);
});
