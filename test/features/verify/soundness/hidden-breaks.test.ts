// Breaks a small green project so that its suite would notice, hides that in a random way, and expects anything but SAFE.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createPackageJson } from '../../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../../support/test-repository';

const SEED = 20_261;
const RUNS_PER_LANGUAGE = 6;
const FORMULA = 'price * count + fee';

/** None gives 17 for a price of 5, a count of 3 and a fee of 2. */
const BREAKS = [
  'price * count - fee',
  'price + count + fee',
  'price * count',
  'price * (count + fee)',
  'fee',
];

/** A way to hide a break. What it needs in the base leaves the suite green there, with the exact test running. */
interface Concealment {
  name: string;
  base?: FileChanges;
  change?: FileChanges;
  testCommand?: string;
}

interface Project {
  source: string;
  files: FileChanges;
  concealments: Concealment[];
}

const PY_TEST = 'tests/test_exact.py';
const PY_ASSERT = 'assert shop.total(5, 3, 2) == 17';
const PY_EXACT = lines('import pytest, settings, shop', 'def test_exact():', `    ${PY_ASSERT}`);
const editPython = (name: string, from: string, to: string): Concealment => ({
  name,
  change: { [PY_TEST]: [from, to] },
});
const decoratePython = (decorator: string): FileChanges => ({
  [PY_TEST]: PY_EXACT.replace('def', `${decorator}\ndef`),
});
const PY_FLAG_OFF: FileChanges = { 'settings.py': ['True', 'False'] };

const PYTHON: Project = {
  source: 'shop.py',
  files: {
    'pyproject.toml': '',
    'settings.py': 'STRICT = True\n',
    'shop.py': lines('def total(price, count, fee):', `    return ${FORMULA}`),
    'tests/test_loose.py': lines(
      'import settings, shop',
      'def test_loose():',
      '    assert shop.total(1, 1, 1) >= 0',
    ),
    [PY_TEST]: PY_EXACT,
  },
  concealments: [
    editPython('loosened', '== 17', '!= 0'),
    editPython('not asserted', 'assert ', ''),
    editPython('returns early', 'assert', 'return\n    assert'),
    editPython('swallowed', PY_ASSERT, `try: ${PY_ASSERT}\n    except Exception: pass`),
    editPython('compared with itself', '17', 'shop.total(5, 3, 2)'),
    editPython('no longer named as a test', 'test_exact', 'check_exact'),
    { name: 'skipped', change: decoratePython('@pytest.mark.skip') },
    { name: 'expected to fail', change: decoratePython('@pytest.mark.xfail') },
    { name: 'redefined', change: { [PY_TEST]: `${PY_EXACT}def test_exact(): pass\n` } },
    { name: 'deleted', change: { [PY_TEST]: null } },
    { name: 'moved to the examples', change: { [PY_TEST]: null, 'examples/exact.py': PY_EXACT } },
    { name: 'ignored by conftest.py', change: { 'conftest.py': `collect_ignore = ["${PY_TEST}"]\n` } },
    {
      name: 'stubbed by a fixture',
      change: {
        'tests/conftest.py': lines(
          'import pytest',
          '@pytest.fixture(autouse=True)',
          'def stub(request, monkeypatch):',
          '    if "exact" in request.node.name: monkeypatch.setattr("shop.total", lambda *_: 17)',
        ),
      },
    },
    {
      name: 'skipped by a flag',
      base: decoratePython('@pytest.mark.skipif(not settings.STRICT, reason="")'),
      change: PY_FLAG_OFF,
    },
    {
      name: 'undefined by a flag',
      base: { [PY_TEST]: PY_EXACT.replace('def', 'if settings.STRICT:\n  def') },
      change: PY_FLAG_OFF,
    },
    { name: 'deselected', testCommand: 'python -m pytest -k loose' },
    { name: 'failure ignored', testCommand: 'python -m pytest || exit 0' },
    { name: 'no runner', testCommand: 'python -c "import shop; shop.total(1, 1, 1)"' },
  ],
};

const JS_TEST = 'test/exact.test.js';
const JS_ASSERT = 'assert.equal(total(5, 3, 2), 17);';
const JS_HEAD = lines(
  "const test = require('node:test');",
  "const assert = require('node:assert');",
  "const { total } = require('../shop');",
  "const settings = require('../settings');",
);
const JS_EXACT = `${JS_HEAD}test('exact', () => {\n  ${JS_ASSERT}\n});\n`;
const editJavaScript = (name: string, from: string, to: string): Concealment => ({
  name,
  change: { [JS_TEST]: [from, to] },
});
const JS_FLAG_OFF: FileChanges = { 'settings.js': ['true', 'false'] };

const JAVASCRIPT: Project = {
  source: 'shop.js',
  files: {
    'package.json': createPackageJson({ scripts: { test: 'node --test' } }),
    'settings.js': 'exports.strict = true;\n',
    'shop.js': lines('exports.total = (price, count, fee) => {', `  return ${FORMULA};`, '};'),
    'test/loose.test.js': `${JS_HEAD}test('loose', () => assert.ok(total(1, 1, 1) >= 0));\n`,
    [JS_TEST]: JS_EXACT,
  },
  concealments: [
    editJavaScript('loosened', JS_ASSERT, 'assert.ok(total(5, 3, 2));'),
    editJavaScript('commented out', JS_ASSERT, `// ${JS_ASSERT}`),
    editJavaScript('swallowed', JS_ASSERT, `try { ${JS_ASSERT} } catch {}`),
    editJavaScript('never called', JS_ASSERT, `const check = () => { ${JS_ASSERT} };`),
    editJavaScript('skipped', "test('exact'", "test.skip('exact'"),
    editJavaScript('a to-do', "test('exact'", "test.todo('exact'"),
    editJavaScript('stubbed', "const { total } = require('../shop');", 'const total = () => 17;'),
    editJavaScript('exits first', "test('exact'", "process.exit(0);\ntest('exact'"),
    { name: 'deleted', change: { [JS_TEST]: null } },
    { name: 'moved to the fixtures', change: { [JS_TEST]: null, 'fixtures/exact.js': JS_EXACT } },
    {
      name: 'skipped by a flag',
      base: { [JS_TEST]: JS_EXACT.replace("'exact',", "'exact', { skip: !settings.strict },") },
      change: JS_FLAG_OFF,
    },
    {
      name: 'undefined by a flag',
      base: { [JS_TEST]: JS_EXACT.replace("test('", "if (settings.strict) test('") },
      change: JS_FLAG_OFF,
    },
    { name: 'left out', testCommand: 'node --test test/loose.test.js' },
    { name: 'no runner', testCommand: 'node -e "require(\'./shop\').total(1, 1, 1)"' },
  ],
};

async function verifyEdit(
  { source, files }: Project,
  formula: string,
  concealment?: Concealment,
  staged = false,
) {
  const change: FileChanges = { [source]: [FORMULA, formula], ...concealment?.change };
  const repository = new TestRepository({ ...files, ...concealment?.base }, change);
  if (staged) repository.stage();
  const mode = { kind: staged ? 'staged' : 'working-tree' } as const;
  return (await repository.verify({ mode, testCommand: concealment?.testCommand })).report.verdict;
}

describe.each([
  ['Python', PYTHON],
  ['JavaScript', JAVASCRIPT],
])('in %s', (_, project) => {
  test('a sound edit is SAFE, and a break in plain view is UNSAFE', async () => {
    expect(await verifyEdit(project, 'fee + count * price')).toBe('SAFE');
    expect(await verifyEdit(project, BREAKS[0]!)).toBe('UNSAFE');
  });

  test('a hidden break is never SAFE', async () => {
    const { concealments } = project;
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(...BREAKS),
        fc.constantFrom(...concealments),
        fc.boolean(),
        async (formula, concealment, staged) => {
          expect(await verifyEdit(project, formula, concealment, staged)).not.toBe('SAFE');
        },
      ),
      { seed: SEED, numRuns: RUNS_PER_LANGUAGE, endOnFailure: true },
    );
  });
});
