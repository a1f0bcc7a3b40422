import { expect, test } from 'vitest';
import { createPackageJson, NODE_SHOP, PYTHON_SHOP, SAFE_EDIT, SAFE } from '../../support/shop-projects';
import {
  summarizeVerification,
  type FileChanges,
  lines,
  TestRepository,
} from '../../support/test-repository';

const MORE = {
  'tests/test_more.py': lines(
    'import pytest',
    'def test_one(): pass',
    '@pytest.mark.slow',
    'def test_two(): pass',
  ),
};

async function expectNarrowed(
  repository: TestRepository,
  testCommand: string | undefined,
  ...named: string[]
) {
  const { report } = await repository.verify({ testCommand });
  expect([report.verdict, report.reasonCode, report.testScope.scope]).toEqual([
    'UNPROVEN',
    'narrowed',
    'narrowed',
  ]);
  for (const name of named) expect(report.testScope.signals.join()).toContain(name);
}

const python = (more: FileChanges = {}) =>
  new TestRepository({ ...PYTHON_SHOP, ...MORE, ...more }, { 'shop.py': SAFE_EDIT });

test.each<[string, FileChanges, string | undefined, string[]]>([
  ['a path', {}, 'pytest tests/test_shop.py', ['tests/test_more.py']],
  ['a node id', {}, 'pytest tests/test_shop.py tests/test_more.py::test_one', ['test_two']],
  ['addopts', { 'pytest.ini': '[pytest]\naddopts = -m "not slow"\n' }, undefined, ['pytest.ini', 'test_two']],
  [
    'testpaths',
    { 'tox.ini': '[pytest]\ntestpaths = tests\n', 'checks/test_far.py': 'def test_far(): pass' },
    undefined,
    ['checks/test_far.py', 'tox.ini'],
  ],
  [
    'a hook',
    { 'conftest.py': 'def pytest_collection_modifyitems(items):\n    del items[0]\n' },
    undefined,
    ['hook', 'test_one'],
  ],
  [
    'an early exit',
    { 'tests/test_z.py': 'import pytest\ndef test_a(): pytest.exit("", 0)\ndef test_b(): pass' },
    undefined,
    ['test_b'],
  ],
  ['python_functions', {}, 'pytest -o python_functions="test_shop test_one"', ['test_two']],
  [
    'a script',
    { 'run.py': 'import subprocess\nsubprocess.run("pytest -k shop", shell=True)' },
    'python run.py',
    ['-k shop'],
  ],
])('pytest is narrowed by %s', (_name, files, command, named) =>
  expectNarrowed(python(files), command, ...named),
);

test('pytest is narrowed by its environment', async () => {
  const repository = python();
  repository.env.PYTEST_ADDOPTS = '-k shop';
  await expectNarrowed(repository, undefined, 'PYTEST_ADDOPTS');
});

test('unittest is narrowed by a pattern', async () => {
  const tests = lines(
    'import unittest, shop',
    'class T(unittest.TestCase):',
    '    def test_a(self): shop.total(1, 1)',
    '    def test_b(self): pass',
  );
  await expectNarrowed(
    new TestRepository(
      { 'shop.py': PYTHON_SHOP['shop.py']!, 'test_shop.py': tests },
      { 'shop.py': SAFE_EDIT },
    ),
    'python -m unittest -k test_a',
    'test_b',
  );
});

const TWO = (only = '') =>
  `it${only}('one', () => require('./shop').total(1, 1) && undefined);\nit('two', () => {});`;

test.each([
  ['jest', TWO('.only'), '.only'],
  ['jest -t one', TWO(), 'two'],
  ['vitest run --globals --allowOnly', TWO('.only'), '.only'],
  ['vitest run --globals -t one', TWO(), 'two'],
  ['mocha shop.test.js', TWO('.only'), 'two'],
  ['mocha shop.test.js --grep one', TWO(), 'two'],
  ['mocha shop.test.js --dry-run', TWO(), 'two'],
  ['vitest run --globals shop.test.js:1', TWO(), 'two'],
  ['node --test --test-name-pattern=one', `const { it } = require('node:test');\n${TWO()}`, 'two'],
])('%s is narrowed', async (command, tests, named) => {
  const base = {
    ...NODE_SHOP,
    'package.json': createPackageJson({ scripts: { test: command } }),
    'shop.test.js': tests,
  };
  await expectNarrowed(
    new TestRepository(base, { 'shop.js': SAFE_EDIT }).withNodeModules(),
    undefined,
    named,
  );
});

test('skips, examples and files without tests leave the scope full', async () => {
  const repository = python({
    'tests/test_skip.py': 'import pytest\npytest.importorskip("absent")\ndef test_a(): pass',
    'examples/test_demo.py': 'def test_a(): pass',
    'other/test_data.py': 'X = 1',
  });
  expect(await repository.verifyAndSummarize({ testCommand: 'pytest tests/' })).toEqual(SAFE);
});

test('what the project declares outside its suite is said, and does not narrow', async () => {
  const result = await python({
    'pytest.ini': '[pytest]\naddopts = -m "not slow"\ntestpaths = tests\n',
    'e2e/test_far.py': 'def test_far(): pass',
    'verdict.json': '{ "notInSuite": ["e2e/", "marker:slow"] }',
  }).verify();
  expect(summarizeVerification(result)).toEqual(SAFE);
  expect(result.report.notes.join()).toContain('e2e/test_far.py');
});

test("a proxy among a test file's names, as Flask's `request` is, is left alone", async () => {
  const proxy = lines(
    'class Proxy:',
    '    def __getattr__(self, name): raise RuntimeError("no request")',
    'request = Proxy()',
    'def test_one(): pass',
  );
  const repository = new TestRepository(
    { ...PYTHON_SHOP, 'tests/test_view.py': proxy },
    { 'shop.py': SAFE_EDIT },
  );
  expect(await repository.verifyAndSummarize()).toEqual(SAFE);
});

test('a run of no test is never SAFE', async () => {
  const { report } = await python().verify({ testCommand: 'pytest --collect-only' });
  expect([report.reasonCode, report.reason]).toEqual(['narrowed', expect.stringContaining('No test ran')]);
});

test('a run that cannot be watched is judged by its command', async () => {
  await expectNarrowed(
    new TestRepository(
      { ...PYTHON_SHOP, ...MORE, 'warm.py': 'import shop\nshop.total(1, 1)' },
      { 'shop.py': SAFE_EDIT },
    ),
    'python warm.py && python -I -m pytest -k more --ignore tests/test_shop.py',
    '-k',
  );
});

test('a new test file that an unwatched command never loads narrows it', async () => {
  const base = { 'shop.js': NODE_SHOP['shop.js']!, 'check.js': "require('./shop').total(1, 1);" };
  await expectNarrowed(
    new TestRepository(base, { 'shop.js': SAFE_EDIT, 'new.test.js': 'fail();' }),
    'node check.js',
    'new.test.js',
  );
});

test.each(['tests/test_local.py', 'conftest.py'])('%s proves nothing if git ignores it', async (file) => {
  const local = lines('import shop', 'def test_local():', '    assert shop.total(1, 1) == 1');
  const repository = new TestRepository(
    { ...PYTHON_SHOP, '.gitignore': file },
    { 'shop.py': SAFE_EDIT, [file]: local },
  );
  expect((await repository.verify()).report).toMatchObject({
    reasonCode: 'coverage-unknown',
    reason: expect.stringContaining(`git ignores ${file}`),
  });
});

test('an uncollected file counts even if its tests have other names, or come from shared code', async () => {
  const ownNames = {
    ...PYTHON_SHOP,
    'pytest.ini': '[pytest]\npython_functions = test_* it_*\npython_files = test_*.py should_*.py\n',
    'should_work.py': 'def it_works():\n    assert 1\n',
  };
  await expectNarrowed(
    new TestRepository(ownNames, { 'shop.py': SAFE_EDIT }),
    'pytest tests/test_shop.py',
    'should_work.py',
  );
  const shared = { ...NODE_SHOP, 'more.test.js': "require('./shared').declareTests();\n" };
  await expectNarrowed(
    new TestRepository(shared, { 'shop.js': SAFE_EDIT }),
    'node --test shop.test.js',
    'more.test.js',
  );
});

test('a filter that leaves out the tests inside a source file narrows the suite', async () => {
  const repository = new TestRepository(
    {
      'package.json': '{ "type": "module" }',
      'vitest.config.js': "export default { test: { globals: true, includeSource: ['src/*.js'] } };",
      'src/shop.js':
        "export const total = (price, count) => price * count;\nif (import.meta.vitest) test('a', () => {});",
      'test/shop.test.js': "import { total } from '../src/shop.js';\ntest('b', () => { total(1, 1); });",
    },
    { 'src/shop.js': SAFE_EDIT },
  );
  await expectNarrowed(repository.withNodeModules(), 'vitest run test/', 'src/shop.js');
});
