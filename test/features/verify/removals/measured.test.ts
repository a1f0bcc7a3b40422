// Runs real suites, to check the probes that prove a removal, an annotation and a chained comparison.
import { describe, expect, test } from 'vitest';
import {
  createNodeProject,
  createPackageJson,
  createPytestProject,
  SAFE,
  SAFE_EDIT,
  SHOP_JS,
  SHOP_PY,
  SHOP_TS,
} from '../../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../../support/test-repository';

const UNPROVEN = 'UNPROVEN removal-unproven';
const pytestShop = (code: string, ...checks: string[]) =>
  createPytestProject(SHOP_PY + code, 'assert shop.total(2, 3) == 6', ...checks);
const nodeShop = (code: string, ...checks: string[]) =>
  createNodeProject(SHOP_JS + code, 'assert.equal(shop.total(2, 3), 6);', ...checks);
const vitestShop = (code: string, ...checks: string[]): FileChanges => ({
  'package.json': createPackageJson({
    type: 'module',
    scripts: { test: 'vitest run' },
    devDependencies: { vitest: '*' },
  }),
  'shop.ts': SHOP_TS + code,
  'shop.test.ts': lines(
    "import { expect, test } from 'vitest';",
    "import * as shop from './shop';",
    "test('shop', () => {",
    'expect(shop.total(2, 3)).toBe(6);',
    ...checks,
    '});',
  ),
});

/** Also makes a covered edit to `total`, so that the change is SAFE but for `change`. */
function createRepository(base: FileChanges, change: FileChanges): TestRepository {
  const source = ['shop.py', 'shop.js', 'shop.ts'].find((file) => file in base)!;
  const repository = new TestRepository(base, { [source]: SAFE_EDIT }).write(change);
  return source === 'shop.ts' ? repository.withNodeModules() : repository;
}

const getVerdict = async (base: FileChanges, change: FileChanges) =>
  (await createRepository(base, change).verifyAndSummarize())[0];

describe('a removal is proven only by a test that used what it removes', () => {
  test.each<[string, typeof pytestShop, string, string, string, string, string]>([
    [
      'a method that overrides',
      pytestShop,
      'shop.py',
      'class A:\n    def ok(self): return 1\nclass B(A):\n    x = 1\n«    def ok(self): return 2\n»',
      'shop.B().ok()',
      'shop.A().ok()',
      'shop.py:10',
    ],
    [
      'an attribute that overrides',
      pytestShop,
      'shop.py',
      'class A:\n    limit = 1\nclass B(A):\n«    limit = 2\n»    x = 1\n',
      'shop.B().limit',
      'shop.B(), shop.A.limit',
      'shop.py:10',
    ],
    [
      "an attribute that overrides a package's",
      pytestShop,
      'shop.py',
      'import json\nclass B(json.JSONEncoder):\n«    item_separator = ";"\n    unused = 1\n»    x = 1\n',
      'shop.B().encode([1, 2])',
      'shop.B()',
      'shop.py:9',
    ],
    [
      'a function in a dictionary',
      pytestShop,
      'shop.py',
      'T = {\n«    "back": refund,\n»    "sum": total,\n}\n',
      'shop.T.get("back", abs)(1)',
      'shop.refund(1)',
      'shop.py:8',
    ],
    [
      'a lambda in a list',
      pytestShop,
      'shop.py',
      'T = [\n«    lambda: 1,\n»    lambda: 2,\n]\n',
      '[f() for f in shop.T]',
      'shop.T[-1]()',
      'shop.py:8',
    ],
    [
      'a decorator that wraps',
      pytestShop,
      'shop.py',
      'def guard(f):\n    def call(x):\n        if x < 0:\n            return 0\n        return f(x)\n    return call\n«@guard\n»def half(x): return x / 2\n',
      'shop.half(1), shop.half(-1)',
      'shop.half(1)',
      'shop.py:13',
    ],
    [
      'a function in an object',
      nodeShop,
      'shop.js',
      'const back = () => 1;\nexports.back = back;\nexports.T = {\n«  back,\n»  sum: 1,\n};\n',
      'shop.T.back?.();',
      'shop.back();',
      'shop.js:10',
    ],
    [
      'a static field that overrides',
      nodeShop,
      'shop.js',
      'class A { static limit = 1; }\nexports.B = class extends A {\n«  static limit = 2\n»};\n',
      'assert.ok(shop.B.limit);',
      'new shop.B();',
      'shop.js:9',
    ],
    [
      'a function in an array, under vitest',
      vitestShop,
      'shop.ts',
      'export const T = [\n«  refund as Function,\n»  total,\n];\n',
      'shop.T.forEach((f) => f(1, 1));',
      'shop.refund(1);',
      'shop.ts:8',
    ],
    [
      'a static field, under vitest',
      vitestShop,
      'shop.ts',
      'class A { static limit = 1; }\nexport class B extends A {\n«  static limit: number = 2;\n»}\n',
      'expect(shop.B.limit).toBeTruthy();',
      'new shop.B();',
      'shop.ts:9',
    ],
  ])('%s', async (_name, createShop, file, marked, using, notUsing, place) => {
    const verifyWith = (check: string) =>
      createRepository(createShop(marked.replace(/[«»]/g, ''), check), {
        [file]: [/«(.*)»/s.exec(marked)![1]!, ''],
      }).verifyAndSummarize();
    expect(await verifyWith(using)).toEqual(SAFE);
    expect(await verifyWith(notUsing)).toEqual([UNPROVEN, `unproven-removal ${place}`]);
  });
});

describe('code that may still use a renamed method', () => {
  test('must run with the change in Python', async () => {
    const base = {
      ...pytestShop(
        'class Cart:\n    def get(self): return 1\n',
        'shop.Cart().get()',
        'import view; view.show({}, False)',
      ),
      'view.py': 'def show(cart, full):\n    return cart.get("a") if full else 0\n',
    };
    const repository = createRepository(base, {
      'shop.py': ['def get', 'def fetch'],
      'tests/test_shop.py': ['.get', '.fetch'],
    });
    expect((await repository.verify()).report.reason).toContain(
      '`get` was removed, but view.py:2 may still use it',
    );
    expect(await repository.write({ 'tests/test_shop.py': ['False', 'True'] }).verifyAndSummarize()).toEqual(
      SAFE,
    );
  });

  test('must run with the change in JavaScript', async () => {
    const base = {
      ...nodeShop('exports.Cart = class {\n  get() { return 1; }\n};\n', 'new shop.Cart().get();', '// view'),
      'view.js': "exports.show = (cart) => {\n  return cart.get('a');\n};\n",
    };
    const repository = createRepository(base, {
      'shop.js': ['get()', 'fetch()'],
      'shop.test.js': ['.get', '.fetch'],
    });
    expect((await repository.verifyAndSummarize())[0]).toBe(UNPROVEN);
    repository.write({ 'shop.test.js': ['// view', "require('./view').show(new Map());"] });
    expect(await repository.verifyAndSummarize()).toEqual(SAFE);
  });
});

describe('a changed annotation', () => {
  const OTHER = 'from typing import List\nLIMIT = 1\ndef f(x):\n    return x\ndef g(x: List[int]): pass\n';
  const withOther = (...checks: string[]) => ({ ...pytestShop('', ...checks), 'other.py': OTHER });

  test.each<[string, [string, string], number]>([
    ['of a parameter', ['f(x)', 'f(x: Optional[int])'], 3],
    ['of a variable', ['LIMIT =', 'LIMIT: Final ='], 2],
    ['that loses its import', ['from typing import List', ''], 5],
  ])('%s must be evaluated', async (_name, edit, line) => {
    expect(await createRepository(withOther(), { 'other.py': edit }).verifyAndSummarize()).toEqual([
      'UNPROVEN uncovered',
      `uncovered-statement other.py:${line}`,
    ]);
  });

  test('needs only its module to be imported, and is not counted', async () => {
    const repository = createRepository(withOther('import other'), {
      'other.py': ['f(x)', 'f(x: List[int])'],
    });
    const { report } = await repository.verify();
    expect([report.verdict, report.coverage.changedStatements]).toEqual(['SAFE', { total: 1, covered: 1 }]);
  });

  test('needs nothing if it is quoted, postponed or a built-in type', async () => {
    const base = { ...withOther(), 'late.py': `from __future__ import annotations\n${OTHER}` };
    const change: FileChanges = {
      'other.py': ['f(x)', 'f(x: "Missing") -> int'],
      'late.py': ['f(x)', 'f(x: Missing)'],
    };
    expect(await getVerdict(base, change)).toBe(SAFE[0]);
  });

  test('alone has nothing to attest', async () => {
    const repository = new TestRepository(withOther(), { 'other.py': ['f(x)', 'f(x: List[int])'] });
    expect(await repository.verifyAndSummarize()).toEqual(['UNPROVEN nothing-to-attest']);
  });
});

test('the tail of a chained comparison must be evaluated, in an f-string too', async () => {
  const code = 'def ok(x):\n    return 0 < x < (5), f"{0 < x <= 6}"\n';
  const change: FileChanges = { 'shop.py': ['(5), f"{0 < x <= 6}"', '(7), f"{0 < x <= 8}"'] };
  expect(await createRepository(pytestShop(code, 'shop.ok(-1)'), change).verifyAndSummarize()).toEqual([
    'UNPROVEN branch-untaken',
    'untaken-branch shop.py:8',
    'untaken-branch shop.py:8',
  ]);
  expect(await getVerdict(pytestShop(code, 'assert shop.ok(1) == (True, "True")'), change)).toBe(SAFE[0]);
});

test("coverage.py's patterns match strings too, but its pragma does not", async () => {
  const base = {
    ...pytestShop('def a():\n    return "debug only", 1\ndef b():\n    return "pragma: no cover", 1\n'),
    '.coveragerc': lines('[report]', 'exclude_lines =', '    pragma: no cover', '    debug only'),
  };
  const repository = createRepository(base, { 'shop.py': ['only", 1', 'only", 2'] }).write({
    'shop.py': [', 1', ', 2'],
  });
  expect(await repository.verifyAndSummarize()).toEqual([
    'UNPROVEN uncovered',
    'excluded shop.py:8',
    'uncovered-statement shop.py:10',
  ]);
});

test('a function that runs as text is not measured, rather than uncovered', async () => {
  const code = lines(
    'exports.remote = (x) => {',
    '  function work(a) {',
    '    return a + 1;',
    '  }',
    "  return require('node:vm').runInNewContext(`(${work})(${x})`);",
    '};',
  );
  const base = nodeShop(code, 'assert.equal(shop.remote(1), 2);');
  expect(await getVerdict(base, { 'shop.js': ['a + 1', '1 + a'] })).toBe('UNPROVEN coverage-unknown');
});
