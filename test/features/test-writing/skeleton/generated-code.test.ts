// Checks the code of skeletons: their calls, imports, comments and style.
import { describe, expect, test } from 'vitest';
import { type SkeletonFixture, lines, applySkeletons } from './skeleton-fixture';

const FITS = lines(
  'def fits(size, limit=10):',
  '    if size < 0:',
  '        return False',
  '    return size «<=» limit',
);
const PYTEST = lines('from calc import other', '', '', 'def test_other():', '    assert other() == 1');
const VITEST = lines(
  "import { expect, test } from 'vitest';",
  "import { other } from '../src/calc';",
  '',
  "test('other', () => {",
  '  expect(other()).toBe(1);',
  '});',
);

const boundaryMutant = (condition: string) => ({
  code: 'surviving-mutant',
  mutant: { original: '<=', replacement: '<', condition, hint: '' },
});

const pythonFixture = (source: string, tests = PYTEST): SkeletonFixture => ({
  runner: 'pytest',
  files: { 'calc.py': source, 'tests/test_calc.py': tests },
});
const typescriptFixture = (source: string, tests = VITEST): SkeletonFixture => ({
  runner: 'vitest',
  files: { 'src/calc.ts': source, 'test/calc.test.ts': tests },
});

/** Expects a skipped test, in a file that contains each of `pieces`. */
async function expectSkeleton(fixture: SkeletonFixture, ...pieces: string[]) {
  const result = await applySkeletons(fixture);
  for (const piece of pieces) expect(result?.text).toContain(piece);
  expect(result?.test).toMatch(/^(@\w+(\.mark)?\.skip|class Test|(test|it)\.skip)/);
}

describe('Python', () => {
  test('describes a boundary mutant under pytest', async () => {
    const result = await applySkeletons({ ...pythonFixture(FITS), finding: boundaryMutant('size == limit') });
    expect(result?.text).toBe(
      lines(
        'import pytest',
        '',
        'from calc import fits, other',
        '',
        '',
        'def test_other():',
        '    assert other() == 1',
        '',
        '',
        '@pytest.mark.skip(reason="TODO: fill in the inputs and the expected result")',
        'def test_fits_when_size_equals_limit():',
        '    # Reach calc.py:4, in `fits`, where:',
        '    # - `size < 0` is false',
        '    # - `size == limit`',
        '    # It must fail when `<=` becomes `<`.',
        '    result = fits(size=..., limit=...)',
        '    assert result == ...',
      ),
    );
    expect(result).toMatchObject({ create: false, at: { line: 10, column: 0 } });
  });

  test.for([
    [
      'class A:\n  def __init__(self, a, c=1): pass\n  def m(self, b): «pass»',
      'instance = A(a=...)',
      'instance.m(b=...)',
    ],
    [
      '@dataclass\nclass A:\n  a: int\n  @property\n  def p(self): «pass»',
      'A(a=...)',
      'result = instance.p\n',
    ],
    ['class A:\n  @staticmethod\n  def m(b): «pass»', 'result = A.m(b=...)'],
    ['class A:\n  @classmethod\n  def m(cls, b): «pass»', 'result = A.m(b=...)'],
    ['async def f(a): «pass»', 'import asyncio', 'asyncio.run(f(a=...))'],
    ['def f(a, /, *rest, b, **more): «yield»', 'a = ...', 'list(f(a, *rest, b=...))'],
    ['def f(a):\n  def g(): «pass»', 'in `g`', 'f(a=...)'],
    ['def f(a, by=«2»): pass', 'f(a=...)'],
    ['LIMIT = «10»', 'import LIMIT, other', 'result = LIMIT'],
    ['def f():\n  «raise ValueError("no")»', 'with pytest.raises(ValueError):\n        f()'],
    [
      'def f(a):\n  for b in a:\n    if b: pass\n    elif c: pass\n    else: «pass»',
      '`a` is not empty',
      '`b` is false',
      '`c` is false',
    ],
    ['def f(a):\n  while True:\n    if not a: return\n    «pass»', 'where:\n    # - `a` is true\n    result'],
    ['def f():\n  try: pass\n  except OSError as e: «pass»', 'fails with `OSError`'],
  ])('%j', ([source, ...pieces]) => expectSkeleton(pythonFixture(source!), ...pieces));

  test('reuses existing imports', () =>
    expectSkeleton(pythonFixture(FITS, 'import pytest as pt\nimport calc as c\n'), '@pt.mark', 'c.fits('));

  test.for([
    ['would shadow a built-in', 'def sum(a): «pass»', 'from calc import other\nassert sum([]) == 0\n'],
    ['would be collected', 'def test_odd(a): «pass»', PYTEST],
    ['may not exist', 'if WINDOWS:\n  def f(): «pass»', PYTEST],
    ['is in a module that no test loads', '«print(1)»\ndef f(): «pass»', 'def test_a(): pass\n'],
  ])('imports inside the test a name that %s', ([, source, tests]) =>
    expectSkeleton(pythonFixture(source!, tests), '\n    from calc import '),
  );

  test('finds the package in a src layout', () => {
    const files = {
      'src/shop/__init__.py': '',
      'src/shop/calc.py': FITS,
      'tests/test_calc.py': 'import shop\n',
    };
    return expectSkeleton(
      { runner: 'pytest', files, coveredBy: [] },
      'import shop\nfrom shop.calc import fits\n',
    );
  });

  test('joins a unittest class, in its indentation and quotes', () => {
    const tests = lines(
      'import unittest',
      'import calc',
      'class T(unittest.TestCase):',
      "\tdef test_a(self): calc.fits('')",
      "if __name__ == '__main__':",
      '\tunittest.main()',
    );
    return expectSkeleton(
      { ...pythonFixture(FITS, tests), runner: 'unittest' },
      "\n\n\t@unittest.skip('",
      '\t\tself.assertEqual(result, ...)\nif __name__',
    );
  });

  test('gives each test a unique name', () =>
    expectSkeleton(
      pythonFixture('def f():\n  if a:\n    if c: «a()»\n  elif c: «b()»'),
      'when_c():',
      'when_c_2():',
      'import f, other\n',
    ));
});

describe('JavaScript and TypeScript', () => {
  test('describes an untaken branch under vitest', async () => {
    const source = lines(
      'export function fits(size: number, limit = 10) {',
      '  if («size > limit») return false;',
      '}',
    );
    const result = await applySkeletons({
      ...typescriptFixture(source),
      finding: { code: 'untaken-branch', condition: '`size > limit` is false' },
    });
    expect(result?.text).toContain("import { fits, other } from '../src/calc';");
    expect(result?.test).toBe(
      lines(
        "test.skip('fits unless size > limit', () => {",
        '  // TODO: fill in the inputs and the expected result, then remove `.skip`.',
        '  // Reach src/calc.ts:2, in `fits`, where:',
        '  // - `size > limit` is false',
        "  const size = 'TODO' as never;",
        "  const limit = 'TODO' as never;",
        '  const result = fits(size, limit);',
        "  expect(result).toEqual('TODO');",
        '});',
      ),
    );
  });

  test.for([
    ['export default function f(a) { «a();» }', "import f from '../src/calc';"],
    ['const f = async (a) => «a»; export { f as g };', '{ g as f, other }', 'async () =>', 'await f(a)'],
    ['export class A { constructor(a) {} m({ b }) { «b();» } }', 'new A(a)', 'instance.m(options)'],
    ['export class A { static m() { «b();» } }', 'result = A.m()'],
    ['export class A { #p() { «b();» } m() { this.#p(); } }', 'in `#p`', 'instance.m()'],
    ['function g() { «a();» } function h() { g(); } export function f() { h(); }', 'in `g`', 'result = f()'],
    ['export const api = { get(a) { «a();» } };', 'api.get(a)'],
    ['export const LIMIT = «10»;', 'result = LIMIT;'],
    ['«start();»', "  const loaded = await import('../src/calc');"],
    ['export function test() { «a();» }', 'test as testUnderTest'],
    [
      'export function f(a) { switch (a) { case 1: «throw new Error();» } }',
      '`a` is `1`',
      'expect(() => f(a)).toThrow()',
    ],
  ])('%j', ([source, ...pieces]) => expectSkeleton(typescriptFixture(source!), ...pieces));

  test('follows the style of the file, and joins its describe block', () => {
    const tests = [
      'const { expect } = require("chai")',
      'const calc = require("../calc")',
      'describe("f", () => {',
      '\tit("a", () => {',
      '\t\texpect(1).to.equal(1)',
      '\t})',
      '})',
    ];
    const files = { 'calc.js': 'exports.f = function (a) { «a()» }', 'test/calc.js': tests.join('\r\n') };
    return expectSkeleton(
      { runner: 'mocha', files },
      '\t})\r\n\r\n\tit.skip("f ',
      '\t\tconst result = calc.f(a)\r\n',
      'to.deep.equal("TODO")\r\n\t})\r\n})',
    );
  });

  test('imports from the index that the file already uses', () => {
    const { files } = typescriptFixture(
      'export function f() { «a();» }',
      "import {\n  a,\n  z,\n} from '../src';\n",
    );
    return expectSkeleton(
      { runner: 'jest', files: { ...files, 'src/index.ts': "export * from './calc';" } },
      '  a,\n  f,\n  z,\n',
    );
  });

  test('writes import extensions as the other test files do', () => {
    const files = {
      'src/calc.ts': 'export function f() { «a();» }',
      'src/a.ts': '',
      'test/a.test.ts': "import { a } from '../src/a.js';\nit('a', a);",
    };
    return expectSkeleton(
      { runner: 'jest', files, coveredBy: [] },
      "import { f } from '../src/calc.js';\n\nit.skip(",
    );
  });

  test('escapes code that it quotes in the title and comments', () => {
    const finding = { code: 'untaken-branch', condition: "`a === '\\\u2028\n'` is false" };
    return expectSkeleton(
      { ...typescriptFixture('export const f = (a) => «a»;'), finding },
      String.raw`("f unless a === '\\ '"`,
      "// - `a === '\\ '` is false\n",
    );
  });
});

describe('the current test file', () => {
  const userTest = 'def test_mine(): pass';

  test('on disk is preferred to the verified one', () =>
    expectSkeleton(
      { ...pythonFixture(FITS), disk: { 'tests/test_calc.py': userTest } },
      `${userTest}\n\n\n@`,
    ));

  test('in the editor is preferred to the one on disk', () =>
    expectSkeleton(
      { ...pythonFixture(FITS), open: { 'tests/test_calc.py': userTest } },
      `${userTest}\n\n\n@`,
    ));

  test('is extended if it was created after the verification', async () => {
    const result = await applySkeletons({
      runner: 'pytest',
      files: { 'calc.py': FITS },
      disk: { 'tests/test_calc.py': userTest },
    });
    expect(result).toMatchObject({ create: false, text: expect.stringContaining(userTest) });
  });

  test('is left alone when it is not text', async () => {
    expect(
      await applySkeletons({
        ...pythonFixture(FITS),
        disk: { 'tests/test_calc.py': Buffer.from([0xff, 0xfe]) },
      }),
    ).toBeUndefined();
  });
});
