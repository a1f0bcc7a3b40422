// Tests the syntax, imports and tests checks through whole verifications.
import { describe, expect, test } from 'vitest';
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
import {
  summarizeVerification,
  type FileChanges,
  lines,
  TestRepository,
} from '../../support/test-repository';

const verifyChange = (base: FileChanges, change: FileChanges, options = {}) =>
  new TestRepository(base, change).verifyAndSummarize(options);

describe('syntax', () => {
  test.each([
    ['shop.py', 'print(end="", 2)\n', 1],
    ['tests/test_new.py', 'def test_new():\n    assert (\n', 2],
    ['extra.js', 'let a;\nconst b;\n', 2],
    ['extra.tsx', 'export const a = <p></i>;\n', 1],
  ])('reports a syntax error in %s', async (file, text, line) => {
    expect(await verifyChange(PYTHON_SHOP, { [file]: text })).toEqual([
      'UNSAFE syntax',
      `syntax ${file}:${line}`,
    ]);
  });

  test('allows invalid code in a fixture', async () => {
    expect(
      await verifyChange(PYTHON_SHOP, { 'shop.py': SAFE_EDIT, 'tests/fixtures/bad.py': 'def (' }),
    ).toEqual(SAFE);
  });

  test('does not blame the change for a file that never parsed', async () => {
    const [verdict] = await verifyChange(
      { ...PYTHON_SHOP, 'old.py': 'print "a"\n' },
      { 'old.py': ['"a"', '"b"'] },
    );
    expect(verdict).toMatch(/^UNPROVEN/);
  });
});

describe('imports', () => {
  /** With no runner, a change that passes the imports check ends at once, with this result. */
  const PASSES = 'UNPROVEN no-runner';
  const BASE = {
    'pyproject.toml': lines('[project]', 'dependencies = ["PyYAML", "pillow"]'),
    'app/__init__.py': 'VERSION = 1\n',
    'app/core.py': '',
    'package.json': createPackageJson({ dependencies: { 'left-pad': '1' } }),
    'tsconfig.json': '{ "compilerOptions": { "paths": { "@lib/*": ["./lib/*"] } } }',
    'lib/util.ts': 'export const a = 1;\n',
  };

  test.each([
    ['app/new.py', 'import nowhere_at_all'],
    ['app/new.py', 'from .absent import x'],
    ['app/new.py', 'from . import absent'],
    ['app/new.py', 'def f(): import app.absent'],
    ['lib/new.ts', "import { a } from './absent'; a();"],
    ['app/new.py', 'from app.core import absent'],
    ['lib/new.ts', "import { absent } from './util'; absent();"],
    ['lib/new.ts', "export * from 'nowhere-at-all';"],
    ['lib/new.js', "const f = () => require('../absent');"],
  ])('%s: %s does not resolve', async (file, code) => {
    expect(await verifyChange(BASE, { [file]: code })).toEqual(['UNSAFE imports', `imports ${file}:1`]);
  });

  test('exempts what is declared, guarded, lazy, type-only or impossible to check', async () => {
    const python = lines(
      'import yaml, PIL, winreg, os.path',
      'from . import core, VERSION',
      'try:\n  import a1\nexcept ImportError:\n  pass',
      'with quietly():\n  import a5',
      'def f():\n  import a2',
      'if TYPE_CHECKING:\n  from .a3 import X',
      'pytest.importorskip("a4")\nimport a4',
    );
    const script = lines(
      ...[
        'left-pad',
        'node:fs',
        'vscode',
        '@lib/util',
        '~/x',
        'virtual:x',
        './util.js',
        '../dist/built.js',
      ].map((name) => `import '${name}';`),
      "import type { A } from './a1';",
      "const f = () => import('a2');",
      "try { require('./a3'); } catch {}",
    );
    expect((await verifyChange(BASE, { 'app/new.py': python, 'lib/new.ts': script }))[0]).toBe(PASSES);
  });

  test.each([
    ['app/core.py', 'tool.py', 'from app import core'],
    ['app/core.py', 'app/__init__.py', 'from . import core'],
    ['app/core.py', 'app/tool.py', 'from .core import x'],
    ['lib/util.ts', 'tool.ts', "import { a } from '@lib/util'; a();"],
    ['lib/util.ts', 'lib/tool.ts', "export { a } from './util.js';"],
  ])('finds that deleting %s breaks %s', async (deleted, importer, code) => {
    expect(await verifyChange({ ...BASE, [importer]: code }, { [deleted]: null })).toEqual([
      'UNSAFE imports',
      `imports ${importer}:1`,
    ]);
  });

  test('checks the old imports of a moved file', async () => {
    const code = "export { a } from './util';\n";
    expect(
      await verifyChange({ ...BASE, 'lib/b.ts': code }, { 'lib/b.ts': null, 'other/b.ts': code }),
    ).toEqual(['UNSAFE imports', 'imports other/b.ts:1']);
  });
});

describe('tests', () => {
  const FAILING_TEST = { 'tests/test_old.py': lines('def test_old():', '    assert False') };
  const failsOnRun = (run: number) => ({
    'tests/test_luck.py': lines(
      'import os',
      'def test_luck():',
      '    with open(os.environ["TEST_HOME"] + "/runs", "ab", buffering=0) as runs:',
      `        runs.write(b"x"); assert runs.tell() != ${run}`,
    ),
  });

  test('runs a passing candidate once, and does not run the base', async () => {
    expect(await verifyChange({ ...PYTHON_SHOP, ...failsOnRun(2) }, { 'shop.py': SAFE_EDIT })).toEqual(SAFE);
  });

  test('still shows findings when the suite failed before the change', async () => {
    expect(await verifyChange({ ...PYTHON_SHOP, ...FAILING_TEST }, { 'shop.py': UNTESTED_EDIT })).toEqual([
      'UNPROVEN baseline-red',
      'uncovered-statement shop.py:6',
    ]);
  });

  test('tells a new failure from an old one', async () => {
    expect(await verifyChange({ ...PYTHON_SHOP, ...FAILING_TEST }, { 'shop.py': BREAKING_EDIT })).toEqual([
      'UNSAFE tests-failed',
      'test-failed tests/test_shop.py:5',
    ]);
  });

  test('counts a failure that the command hides', async () => {
    expect(
      (
        await verifyChange(
          PYTHON_SHOP,
          { 'shop.py': BREAKING_EDIT },
          { testCommand: 'python -m pytest || exit 0' },
        )
      )[0],
    ).toBe('UNSAFE tests-failed');
  });

  test('reports a test that passes on a second run as flaky', async () => {
    expect(await verifyChange({ ...PYTHON_SHOP, ...failsOnRun(1) }, { 'shop.py': SAFE_EDIT })).toEqual([
      'UNPROVEN flaky',
      'flaky-test tests/test_luck.py:4',
    ]);
  });

  test('reports a test that passes on a second run as flaky, even in the run with probes', async () => {
    const flakyTest =
      "require('node:test')('luck', () => { const [fs, runs] = [require('fs'), process.env.TEST_HOME + '/runs']; fs.appendFileSync(runs, 'x'); require('assert')(fs.statSync(runs).size !== 2); });";
    expect(
      (await verifyChange({ ...NODE_SHOP, 'luck.test.js': flakyTest }, { 'shop.js': SAFE_EDIT }))[0],
    ).toBe('UNPROVEN flaky');
  });

  test('reports a test as flaky if it fails every other time, or if the command retries it', async () => {
    const alternating = {
      'tests/test_luck.py': failsOnRun(1)['tests/test_luck.py'].replace('!= 1', '% 2 == 0'),
    };
    expect((await verifyChange({ ...PYTHON_SHOP, ...alternating }, { 'shop.py': SAFE_EDIT }))[0]).toBe(
      'UNPROVEN flaky',
    );
    expect(
      (
        await verifyChange(
          { ...PYTHON_SHOP, ...failsOnRun(1) },
          { 'shop.py': SAFE_EDIT },
          { testCommand: 'pytest || pytest' },
        )
      )[0],
    ).toBe('UNPROVEN flaky');
  });

  test('the flaky check finds a test that passed only the first time', async () => {
    expect(
      (
        await verifyChange(
          { ...PYTHON_SHOP, ...failsOnRun(2) },
          { 'shop.py': SAFE_EDIT },
          { flakyCheck: true },
        )
      )[0],
    ).toBe('UNPROVEN flaky');
  });

  test.each([
    ['jest', "jest.retryTimes(1); let runs = 0; test('a', () => expect(++runs).toBe(2));"],
    [
      'mocha shop.test.js',
      "let runs = 0; it('a', function () { this.retries(1); if (++runs < 2) throw new Error(); });",
    ],
    ['vitest run --globals', "let runs = 0; test('a', { retry: 1 }, () => expect(++runs).toBe(2));"],
  ])('reports a test that %s retried as flaky', async (command, code) => {
    const repository = new TestRepository(
      { 'package.json': createPackageJson({ scripts: { test: command } }) },
      { 'shop.test.js': code },
    );
    expect(await repository.withNodeModules().verifyAndSummarize()).toEqual([
      'UNPROVEN flaky',
      'flaky-test shop.test.js:1',
    ]);
  });

  test('does not blame the change for a test that the probes break', async () => {
    const reader = {
      'size.test.js': `require('node:test')('size', () => require('assert').equal(require('fs').statSync('shop.js').size, ${SHOP_JS.length}));`,
    };
    expect(await verifyChange({ ...NODE_SHOP, ...reader }, { 'shop.js': SAFE_EDIT })).toEqual(SAFE);
    const names = {
      'tests/test_names.py': lines(
        'import shop',
        'def test_names():',
        '    assert shop.refund.__code__.co_names == ()',
        '    shop.refund(1)',
      ),
    };
    expect(await verifyChange({ ...PYTHON_SHOP, ...names }, { 'shop.py': UNTESTED_EDIT })).toEqual([
      'UNPROVEN coverage-unknown',
    ]);
  });

  test('blames a hang on the change only if the base is quick', async () => {
    const hang: [string, string] = ['  return price', '  for (;;);\n  return price'];
    expect((await verifyChange(NODE_SHOP, { 'shop.js': hang }, { timeout: 4 }))[0]).toBe(
      'UNSAFE tests-failed',
    );
    expect(
      await verifyChange(
        { ...NODE_SHOP, 'shop.js': SHOP_JS.replace(...hang) },
        { 'shop.js': SAFE_EDIT },
        { timeout: 0.5 },
      ),
    ).toEqual(['UNPROVEN timeout']);
  });

  test('says what to do when nothing can run', async () => {
    const none = await new TestRepository({ 'shop.py': SHOP_PY }, { 'shop.py': SAFE_EDIT }).verify();
    expect(summarizeVerification(none)).toEqual(['UNPROVEN no-runner']);
    expect(none.report.reason).toContain('--test-cmd');
    expect(
      await verifyChange(PYTHON_SHOP, { 'shop.py': SAFE_EDIT }, { testCommand: 'no-such-runner' }),
    ).toEqual(['UNPROVEN no-runner']);
  });

  test('accepts any test command, and reports its scope as unknown', async () => {
    const base = { 'shop.py': SHOP_PY, 'check.py': 'import shop\nassert shop.total(2, 3) == 6\n' };
    const { report } = await new TestRepository(base, { 'shop.py': SAFE_EDIT }).verify({
      testCommand: 'python check.py',
    });
    expect([report.verdict, report.testScope.scope]).toEqual(['SAFE', 'unknown']);
    expect(report.reason).toContain('could not be seen');
    expect(
      (await verifyChange(base, { 'shop.py': BREAKING_EDIT }, { testCommand: 'python check.py' }))[0],
    ).toBe('UNSAFE tests-failed');
  });
});
