// The quick fix on code that a table of cases tests, under real runners.
import { expect, test } from 'vitest';
import type { TestGap } from '../../../../server/src/features/function-analysis/test-gap';
import { runQuickFix } from '../../../support/quick-fix';
import { lines, TestRepository } from '../../../support/test-repository';

const isUncovered = ({ code }: TestGap) => code === 'uncovered-statement';

const createPythonProject = (table: string[], files: Record<string, string> = {}) =>
  new TestRepository(
    {
      ...files,
      'pytest.ini': lines('[pytest]', 'pythonpath = .'),
      'fees.py': lines('def fee(rates, weight):', '    return rates.get() * weight'),
      'test_fees.py': lines(
        'from unittest.mock import Mock',
        'import pytest',
        'from fees import fee',
        '@pytest.fixture',
        'def rates():',
        '    return Mock(get=lambda: 2)',
        ...table,
        'def test_fee(rates, weight, expected):',
        '    assert fee(rates, weight) == expected',
      ),
    },
    { 'fees.py': ['    return', '    if weight > 20:\n        return 35\n    return'] },
  );

test('a parametrized Python test gets a row, which leaves the comment where it was', async () => {
  const repository = createPythonProject([
    '@pytest.mark.parametrize("weight, expected", [',
    '    (3, 6)  # a letter',
    '])',
  ]);
  const { texts } = await runQuickFix(repository, false, isUncovered);
  expect(texts['test_fees.py']).toContain(lines('    (3, 6),  # a letter', '    (21, 35)', '])'));
  expect(texts['test_fees.py']).not.toContain('pinned');
});

const SHARED = ['CASES = [(3, 6)]', '@pytest.mark.parametrize("weight, expected", CASES)'];

test.each([
  [
    'the new row would lack its id',
    ['NAMES = ["letter"]', '@pytest.mark.parametrize("weight, expected", [(3, 6)], ids=list(NAMES))'],
    {},
  ],
  ['its file reads it twice', SHARED.with(0, 'CASES = [(3, 6)]\nFIRST = CASES[:1]'), {}],
  ['another file may import it', SHARED, { 'test_other.py': lines('from test_fees import CASES') }],
])('a table is left as it is if %s', async (_name, table, files) => {
  const { texts } = await runQuickFix(createPythonProject(table, files), false, isUncovered);
  expect(texts['test_fees.py']).toContain('[(3, 6)]');
  expect(texts['test_fees.py']).toContain('def test_pinned_fee_returns_35');
});

test('a row of objects gets a title, and names the constants of its file', async () => {
  const head = lines(
    "import assert from 'node:assert/strict';",
    "import test, { mock } from 'node:test';",
    "import { find } from './posts.mjs';",
    "const draft = { title: 'Draft', views: 0 };",
    "const popular = { title: 'News', views: 50 };",
    'const db = { read: mock.fn(() => [draft, popular]) };',
    "await test('find', async (t) => {",
    '  const cases = [',
    "    { name: 'lists all', query: { order: 'oldest' }, posts: [draft, popular] },",
  );
  const tail = lines(
    '  ];',
    '  for (const row of cases) {',
    '    await t.test(row.name, () => {',
    '      assert.deepEqual(find(db, row.query), row.posts);',
    '    });',
    '  }',
    '});',
  );
  const repository = new TestRepository(
    {
      'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
      'posts.mjs': lines('export function find(db, query) {', '  return db.read();', '}'),
      'posts.test.mjs': head + tail,
    },
    {
      'posts.mjs': [
        '  return',
        "  if (query.order === 'newest') {\n    return db.read().reverse();\n  }\n  return",
      ],
    },
  );
  const { texts } = await runQuickFix(repository, false, isUncovered);
  expect(texts['posts.test.mjs']).toBe(
    `${head}    { name: 'find returns 2 items with order newest', query: { order: 'newest' }, posts: [popular, draft] },\n${tail}`,
  );
});

test('a row of Jest is proven against its mutant', async () => {
  const repository = new TestRepository(
    {
      'package.json': JSON.stringify({ scripts: { test: 'jest' } }),
      'fees.js': lines('exports.fee = (rates, weight) => {', '  return rates.get() * weight;', '};'),
      'fees.test.js': lines(
        "const { fee } = require('./fees');",
        'const rates = { get: jest.fn(() => 2) };',
        "test.each([[3, 6], [50, 35]])('%i kg cost %i', (weight, expected) => {",
        '  expect(fee(rates, weight)).toBe(expected);',
        '});',
      ),
    },
    { 'fees.js': ['  return', '  if (weight > 20) return 35;\n  return'] },
  ).withNodeModules();
  const { texts } = await runQuickFix(
    repository,
    true,
    (gap) => gap.code === 'surviving-mutant' && gap.mutant.replacement.includes('>='),
  );
  expect(texts['fees.test.js']).toContain('test.each([[3, 6], [20, 40], [50, 35]])');
});
