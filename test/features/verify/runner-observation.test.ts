// What Verdict answers when a runner does something that it cannot see or does not know.
import { expect, test } from 'vitest';
import {
  BREAKING_EDIT,
  createPackageJson,
  NODE_SHOP,
  PYTHON_SHOP,
  SAFE_EDIT,
  SAFE,
  SHOP_JS,
  SHOP_PY,
  UNTESTED_EDIT,
} from '../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../support/test-repository';

const TOTAL = "it('total', () => expect(require('./shop').total(2, 3)).toBe(6));";

function javascript(script: string, more: FileChanges = {}, edit = SAFE_EDIT): TestRepository {
  const base = {
    'package.json': createPackageJson({ scripts: { test: script } }),
    'shop.js': SHOP_JS,
    'shop.test.js': TOTAL,
  };
  return new TestRepository({ ...base, ...more }, { 'shop.js': edit }).withNodeModules();
}

const vitestPlugin = (body: string): FileChanges => ({
  'vitest.config.mjs': `export default { test: { globals: true }, plugins: [{ name: 'p', ${body} }] };`,
});

/** As a plugin that runs tests concurrently does, it goes round the hook in which we record a result. */
const OWN_TEST_LOOP = {
  'conftest.py': lines(
    'from _pytest.runner import runtestprotocol',
    'def pytest_runtestloop(session):',
    '    for item in session.items: runtestprotocol(item)',
    '    return True',
  ),
};

test.each<[string, () => TestRepository, RegExp]>([
  [
    'pytest counts tests that we did not see',
    () => new TestRepository({ ...PYTHON_SHOP, ...OWN_TEST_LOOP }, { 'shop.py': SAFE_EDIT }),
    /pytest \d.*counted 1 passed test, and Verdict saw 0/,
  ],
  [
    'vitest drops our reporter',
    () =>
      javascript(
        'vitest',
        vitestPlugin('configureVitest({ vitest }) { vitest.config.reporters.length = 1; }'),
      ),
    /vitest \d.*reported no test/,
  ],
  [
    'vitest cannot start with our reporter',
    () =>
      javascript(
        'vitest',
        vitestPlugin("config() { if (/--reporter/.test(process.argv)) throw Error('no'); }"),
      ),
    /vitest \d.*passes by itself/,
  ],
  [
    'node:test goes round our hook',
    () =>
      javascript('node --require ./unhook.js --test', {
        'shop.test.js': NODE_SHOP['shop.test.js']!,
        'unhook.js': "delete require('async_hooks').AsyncResource.prototype.subtests;",
      }),
    /node:test on Node v\d.*reported no test/,
  ],
])('the project is not blamed when %s', async (_name, create, cause) => {
  const { report } = await create().verify();
  expect([report.verdict, ...report.reasonCodes]).toEqual(['UNPROVEN', 'coverage-unknown']);
  expect(report.reason).toMatch(/^Verdict could not observe /);
  expect(report.reason).toMatch(cause);
  expect(report.coverage.changedLinesCovered).toBe('unknown');
});

test('a runner that cannot be observed still shows a change to be UNSAFE', async () => {
  const repository = new TestRepository({ ...PYTHON_SHOP, ...OWN_TEST_LOOP }, { 'shop.py': BREAKING_EDIT });
  expect((await repository.verify()).report.reasonCode).toBe('tests-failed');
});

test("a runner that fails to start without Verdict too is the project's to fix", async () => {
  const { report } = await javascript('vitest', vitestPlugin("config() { throw Error('no'); }")).verify();
  expect(report.reasonCode).toBe('no-runner');
});

test.each([
  'vitest --globals --watch false',
  'vitest --globals -w --update none',
  'jest --watchAll false --ci false',
  'jest --clearCache --cacheDirectory=.jest && jest --selectProjects shop --watch shop.test.js',
  'jest --passWithNoTests absent && jest',
])('`%s` runs the whole suite once', async (script) => {
  const repository = javascript(script, { 'jest.config.json': '{ "displayName": "shop" }' });
  expect(await repository.verifyAndSummarize()).toEqual(SAFE);
});

const TAGGED = {
  'vitest.config.mjs': "export default { test: { globals: true, tags: [{ name: 'slow' }] } };",
  'shop.test.js': lines(TOTAL, "it('long', { tags: ['slow'] }, () => {});", "it.skip('later', () => {});"),
};

test("vitest's tag filter narrows the suite, unless the tag is declared", async () => {
  const script = "vitest --tags-filter='!slow'";
  const { report } = await javascript(script, TAGGED).verify();
  expect(report.reasonCode).toBe('narrowed');
  expect(report.testScope.signals).toEqual(['the tag filter `!slow` left out shop.test.js::long']);

  const declared = { ...TAGGED, 'verdict.json': '{ "notInSuite": ["marker:slow"] }' };
  expect(await javascript(script, declared).verifyAndSummarize()).toEqual(SAFE);
});

test('the `only` option narrows like `.only`', async () => {
  const tests = lines(TOTAL.replace("'total',", "'total', { only: true },"), "it('other', () => {});");
  const { report } = await javascript('vitest --globals --allowOnly', { 'shop.test.js': tests }).verify();
  expect(report.reasonCode).toBe('narrowed');
  expect(report.testScope.signals).toEqual(['`.only` at shop.test.js:1 left out shop.test.js::other']);
});

test('an option that Verdict does not know never reads as a full run', async () => {
  // It stands for a new option: vitest has it, and Verdict's list does not.
  const script = 'vitest --globals --standalone=false';
  const quiet = (await javascript(script).verify()).report;
  expect(quiet.testScope).toMatchObject({
    scope: 'unknown',
    signals: [expect.stringContaining('--standalone')],
  });

  const skipping = { 'shop.test.js': lines(TOTAL, "it.skip('other', () => {});") };
  const { report } = await javascript(script, skipping).verify();
  expect(report.reasonCode).toBe('narrowed');
  expect(report.reason).toMatch(/does not know `--standalone`.*other/);
});

test('an expected failure proves nothing under a unittest runner that is not watched', async () => {
  const base = {
    'shop.py': SHOP_PY,
    'check.py': lines(
      'import unittest, shop',
      'class Shop(unittest.TestCase):',
      '    @unittest.expectedFailure',
      '    def runTest(self): self.assertEqual(shop.refund(1), 9)',
      'Shop().run(unittest.TestResult())',
    ),
  };
  const repository = new TestRepository(base, { 'shop.py': UNTESTED_EDIT });
  expect(await repository.verifyAndSummarize({ testCommand: 'python check.py' })).toEqual([
    'UNPROVEN uncovered',
    'uncovered-statement shop.py:6',
  ]);
});

test('subtests and skipped classes agree with the totals', async () => {
  const tests = lines(
    'import unittest, shop',
    'class Shop(unittest.TestCase):',
    '    def test_total(self):',
    '        for count in (1, 2):',
    '            with self.subTest(count):',
    '                if count == 2: self.skipTest("no")',
    '                self.assertEqual(shop.total(2, count), 2)',
    '    @unittest.skip("no")',
    '    def test_skipped(self): pass',
    'class Absent(unittest.TestCase):',
    '    @classmethod',
    '    def setUpClass(cls): raise unittest.SkipTest("no")',
    '    def test_one(self): pass',
  );
  const repository = new TestRepository(
    { 'shop.py': SHOP_PY, 'test_shop.py': tests },
    { 'shop.py': SAFE_EDIT },
  );
  for (const testCommand of ['python -m unittest', 'pytest', 'pytest -p xdist -n 2'])
    expect(await repository.verifyAndSummarize({ testCommand }), testCommand).toEqual(SAFE);
});

test.each(['jest', 'vitest --globals --allowOnly'])('`.only` in a helper narrows `%s`', async (script) => {
  const files = {
    'focus.js': 'exports.focus = (name, body) => it.only(name, body);',
    'shop.test.js': lines(TOTAL.replace('it(', "require('./focus').focus("), "it('other', () => {});"),
  };
  const { report } = await javascript(script, files).verify();
  expect(report.testScope.signals).toEqual(['`.only` left out shop.test.js::other']);
});

test.each([
  "const bug = it.failing; bug('refund', () => { shop.refund(1); throw 1; });",
  "it.concurrent.failing('refund', async () => { shop.refund(1); throw 1; });",
])('jest proves nothing with `%s`', async (declaration) => {
  const files = { 'shop.test.js': lines("const shop = require('./shop');", TOTAL, declaration) };
  const { report } = await javascript('jest', files, UNTESTED_EDIT).verify();
  expect([report.verdict, report.coverage.changedStatements.covered]).toEqual(['UNPROVEN', 0]);
});

test("the reporters of jest's configuration can fail the command", async () => {
  const files = {
    'jest.config.json': '{ "reporters": ["default", "./reporter.js"] }',
    'reporter.js': `module.exports = class {
      getLastError() { if (require('fs').readFileSync('shop.js').includes('${SAFE_EDIT[1]}')) return Error('no'); }
    };`,
  };
  expect((await javascript('jest', files).verify()).report.verdict).toBe('UNSAFE');
});

test("the reporters of vitest's configuration write their files", async () => {
  const files = {
    'vitest.config.mjs':
      "export default { test: { globals: true, reporters: [['junit', { outputFile: 'out.xml' }]] } };",
  };
  expect(await javascript(`vitest && node -e "fs.statSync('out.xml')"`, files).verifyAndSummarize()).toEqual(
    SAFE,
  );
});

test('a plain script of assertions is a test for node:test', async () => {
  const files = { 'shop.test.js': "require('assert').equal(require('./shop').total(2, 3), 6);" };
  expect(await javascript('node --test', files).verifyAndSummarize()).toEqual(SAFE);
});

test('a test class that pytest does not collect narrows the suite, and a base class does not', async () => {
  const tests = lines('class TestBase:', '    def test_a(self): pass', 'class FastCase(TestBase): pass');
  const create = (more: string) =>
    new TestRepository({ ...PYTHON_SHOP, 'tests/test_classes.py': tests + more }, { 'shop.py': SAFE_EDIT });
  const options = { testCommand: 'pytest -o python_classes=Fast' };
  expect(await create('').verifyAndSummarize(options)).toEqual(SAFE);
  const { report } = await create(lines('class TestSlow:', '    def test_b(self): pass')).verify(options);
  expect(report.testScope.signals).toEqual([expect.stringMatching(/python_classes.*TestSlow$/)]);
});

test('a filter in the command of a Django runner that is not observed narrows the suite', async () => {
  const base = { 'shop.py': SHOP_PY, 'manage.py': 'import shop\nshop.total(1, 1)' };
  const testCommand = 'python manage.py test --exclude-tag slow';
  const { report } = await new TestRepository(base, { 'shop.py': SAFE_EDIT }).verify({ testCommand });
  expect(report.reasonCode).toBe('narrowed');
});

test.each([
  [
    'jest',
    '--selectProjects',
    'jest.config.js',
    "module.exports = { projects: [{ displayName: 'a' }, { displayName: 'b' }] };",
  ],
  [
    'vitest run',
    '--project',
    'vitest.config.mjs',
    "export default { test: { projects: ['a', 'b'].map((name) => ({ test: { name, globals: true } })) } };",
  ],
])('%s %s narrows the suite, though every test file runs', async (runner, option, file, config) => {
  const { report } = await javascript(`${runner} ${option} a`, { [file]: config }).verify();
  expect(report.reasonCode).toBe('narrowed');
  expect(report.testScope.signals).toEqual([expect.stringContaining('leaves out the other projects')]);
  for (const script of [runner, `${runner} ${option} a ${option} b`])
    expect(await javascript(script, { [file]: config }).verifyAndSummarize(), script).toEqual(SAFE);
});

test.each<[string, FileChanges]>([
  [
    'vitest',
    {
      'vitest.config.mjs': "export default { test: { globals: true, globalSetup: './exit.mjs' } };",
      'exit.mjs': 'export const teardown = () => process.exit();',
    },
  ],
  [
    'jest',
    {
      'jest.config.json': '{ "reporters": ["default", "./exit.js"] }',
      'exit.js': 'module.exports = class { onRunComplete() { process.exit(); } };',
    },
  ],
  [
    'mocha shop.test.js',
    {
      'shop.test.js': lines(
        "it('total', () => require('assert').equal(require('./shop').total(2, 3), 6));",
        'after(() => process.exit());',
      ),
    },
  ],
])('`%s` is observed when the project ends the process after its last test', async (script, files) => {
  expect(await javascript(script, files).verifyAndSummarize()).toEqual(SAFE);
});

test('a test that ends the process narrows mocha', async () => {
  const tests = lines(
    "it('total', () => require('./shop').total(2, 3));",
    "it('exit', () => process.exit());",
  );
  const { report } = await javascript('mocha shop.test.js', { 'shop.test.js': tests }).verify();
  expect(report.testScope.signals).toEqual(['the run ended before shop.test.js::exit']);
});

test("a failure shows none of Verdict's stack frames", async () => {
  const { report } = await javascript(
    'node --test',
    { 'shop.test.js': NODE_SHOP['shop.test.js']! },
    BREAKING_EDIT,
  ).verify();
  expect(report.gates.tests.blockingReason).toContain('shop.test.js:');
  expect(report.gates.tests.blockingReason).not.toContain('preload.cjs');
});
