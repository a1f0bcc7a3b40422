// Tests which mutations and hints each language makes, and that every mutant is valid syntax.
import { spawnSync } from 'node:child_process';
import { parse } from '@babel/parser';
import { afterAll, describe, expect, test } from 'vitest';
import { findMutations as findJavaScriptMutations } from '../../server/src/languages/javascript/mutation/mutators';
import { withSyntaxTree } from '../../server/src/languages/shared/syntax/parser';
import { findMutations as findPythonMutations } from '../../server/src/languages/python/mutation/mutators';
import { PYTHON } from '../support/python-interpreter';

/** `«` and `»` mark the changed text; without them all of it is. */
async function mutate(file: string, fixture: string, skipCalls: string[] = []) {
  const source = fixture.replace(/[«»]/g, '');
  const marked = [...fixture.matchAll(/«[^»]*»/g)].map(({ 0: text, index }, earlier) => {
    const start = index - 2 * earlier;
    return { start, end: start + text.length - 2 };
  });
  const spans = marked.length > 0 ? marked : [{ start: 0, end: source.length }];
  const findMutations = file.endsWith('.py') ? findPythonMutations : findJavaScriptMutations;
  const found = await withSyntaxTree(file, source, (root) => findMutations(root, spans, skipCalls));
  return found.map((mutation) => ({
    ...mutation,
    original: source.slice(mutation.span.start, mutation.span.end),
    mutant: source.slice(0, mutation.span.start) + mutation.replacement + source.slice(mutation.span.end),
  }));
}

const pythonMutants: string[] = [];

/** Compares the mutations with `expected`, and checks each mutant with a real parser. */
async function check(file: string, fixture: string, expected: string[], skipCalls?: string[]) {
  const found = await mutate(file, fixture, skipCalls);
  expect(found.map(({ original, replacement }) => `${original} → ${replacement}`)).toEqual(expected);
  for (const { mutant } of found) {
    if (file.endsWith('.py')) pythonMutants.push(mutant);
    else parse(mutant, { sourceType: 'module', plugins: [file.endsWith('.ts') ? 'typescript' : 'jsx'] });
  }
}

// One Python process compiles all the mutants, which is much quicker than a process for each.
afterAll(() => {
  const script = 'import json, sys\nfor source in json.load(sys.stdin): compile(source, source, "exec")';
  const { status, stderr } = spawnSync(PYTHON, ['-X', 'utf8', '-c', script], {
    input: JSON.stringify(pythonMutants),
    encoding: 'utf8',
  });
  expect(status, stderr).toBe(0);
});

type MutationRow = [fixture: string, ...expected: string[]];

const testRows = (file: string, rows: MutationRow[]) =>
  test.for(rows)('%j', ([fixture, ...expected]) => check(file, fixture, expected));

describe('Python', () => {
  describe('operators', () =>
    testRows('a.py', [
      ['x = a <= b', '<= → <', '<= → >='],
      ['x = a < b >= c', '< → <=', '< → >', '>= → >', '>= → <='],
      ['x = a is not None', 'is not → is'],
      ['x = a not in b', 'not in → in'],
      ['x = a in b', 'in → not in'],
      ['x = a + b * c', '+ → -', '* → /'],
      ['x //= a', '//= → *='],
      ['x = -a', '- → +'],
      ['x = a and not b', 'and → or', 'not b → b'],
      ['x = a and b and c', 'a and b → (a or b)', 'and → or'],
      ['x = a or b or c', 'a or b or c → (a or b) and c', 'or → and'],
      ['x = a / b ** c', '/ → *', 'b ** c → (b * c)'],
    ]));

  describe('values', () =>
    testRows('a.py', [
      [
        'x = 1_000, 0xFF, 0.14, 1e3, 2j, -1',
        '1_000 → 1001',
        '0xFF → 0x100',
        '0.14 → 1.14',
        '1e3 → 1001.0',
        '2j → 3j',
        '1 → 2',
      ],
      ['x = True, False, None', 'True → False', 'False → True', 'None → 1'],
      [`x = b'a', "", ("a" "b")`, `b'a' → b''`, '"" → "mutant"', '"a" "b" → ""'],
      [`x = f"{a.get('k')}{b + c:>4}"`, `f"{a.get('k')}{b + c:>4}" → f""`, `'k' → ''`, '+ → -'],
      ['x = "%s" % a', '"%s" % a → ""'],
      ['class A(B, final=True):\n  size: int = 1', 'True → False', '1 → 2'],
      ['x = {"key": "é😀", "other": 1}', '"é😀" → ""', '1 → 2'],
      ['@retry(3)\ndef f(by: int = 2): pass', '3 → 4', '2 → 3'],
      ['match a:\n  case -1 | "a" if b: pass', '1 → 2', '"a" → ""', 'b → not b'],
    ]));

  describe('conditions, results and calls', () =>
    testRows('a.py', [
      ['if a: pass\nelif(b): pass', 'a → not a', '(b) →  not (b)'],
      ['while a := b: pass', 'a := b → not (a := b)'],
      ['x = [a if b else c for a in d if e.f]', 'b → not b', 'e.f → not e.f'],
      ['def f(): return a, b', 'a, b → None'],
      ['def f(): return g(a, b)', 'g(a, b) → None', 'a, b → b, a'],
      ['x = lambda a: a.b', 'a.b → None'],
      ['async def f(): await save(a); await b', 'await save(a) → pass', 'await b → pass'],
      ['def f(): yield a; yield from b; yield', 'a → None', 'b → ()'],
      ['del a[b]; del c', 'del a[b] → pass'],
      ['x = any(sorted(a.strip()))', 'any → all', 'sorted(a.strip()) → a.strip()', 'a.strip() → a'],
      ['x = abs(a or b) * c', 'abs(a or b) → (a or b)', 'or → and', '* → /'],
    ]));

  describe('assignments and loops with no other mutant', () =>
    testRows('a.py', [
      ['x = f(a)', 'f(a) → None'],
      ['x = f(a, 1)', '1 → 2'],
      ['async def f(): x = y = await g()', 'await g() → None'],
      ['x = [a]; y = {b: c for b in d}; z = []', '[a] → []', '{b: c for b in d} → {}'],
      ['a, b = f(); c, *d = g()', 'f() → (None, None)'],
      ['def f(a): a = g(b)', 'a = g(b) → pass'],
      ['def f():\n  a = b\n  if c: a = d', 'b → None', 'c → not c', 'a = d → pass'],
      ['def f(): x = a.x', 'a.x → None'],
      ['def __init__(self, a): self.a = a', 'a → None'],
      [
        'def f(self): self.a = b; c[d] = e; g += [h]',
        'self.a = b → pass',
        'c[d] = e → pass',
        'g += [h] → pass',
      ],
      ['x = f()\nx.g()', 'x.g() → pass'],
      ['x = f()\nif a: x.g()', 'f() → None', 'a → not a', 'x.g() → pass'],
      ['for a in b.c: pass\nfor a in range(1): pass', 'b.c → []', '1 → 2'],
    ]));

  describe('no equivalent or repeated mutant', () =>
    testRows('a.py', [
      ['x = a * 1', '1 → 2'],
      ['x = max(a, b), f(a, a), isinstance(a, b)', 'max → min'],
      ['x = a["k"].split(",", 1), open(b, encoding="ascii")', '1 → 2'],
      ['try: x = a["k"]\nexcept KeyError: a["j"] = b', '"k" → ""', '"j" → ""'],
      ['assert a is not None and b < c', 'is not → is', 'and → or', '< → <=', '< → >'],
      ['x = "a" + b + c', '"a" → ""'],
      ['def f(): return None', 'None → 1'],
      ['def f(): return a + b', '+ → -'],
      ['if not a == b: pass', '== → !='],
      ['x = a < 10', '< → <=', '< → >'],
      ['x = a > -1', '> → >=', '> → <'],
      ['x = a > 10', '> → >=', '> → <', '10 → 11'],
      ['x = a if a > b else b', '> → <'],
      ['if a > b:\n  a = b', '> → <', 'b → None'],
    ]));

  describe('code that is not mutated', () =>
    testRows('a.py', [
      ['log.debug("a %s", b + 1); self._logger.info("a"); warnings.warn("a", stacklevel=2)'],
      ['if a > 1:\n  logging.getLogger("a").info("b")'],
      ['x = math.log(2)', '2 → 3'],
      ['raise Refused(404, f"no {a + 1}" + b) from None', '404 → 405'],
      ['message = "no"\nraise ValueError(message)'],
      ['class A(Exception):\n  def __init__(self): super().__init__("no")', 'super().__init__("no") → pass'],
      ['assert a < b, "no"', '< → <='],
      ['def f(a: Literal[1]) -> "A":\n  """Words."""'],
      ['T = TypeVar("T"); U = t.Optional["A"]; V: TypeAlias = "A"; __all__ = ["a"]'],
      ['x = cast("A", b)', 'cast("A", b) → None'],
      ['if TYPE_CHECKING: pass\nif __name__ == "__main__": pass'],
      ['x = 1  # verdict: no mutate\ny = 2', '2 → 3'],
      ['def f():\n  # verdict: no mutate\n  x = 1\n  y = 2', '2 → 3'],
      ['def f():  # verdict: no mutate\n  x = 1\ny = 2', '2 → 3'],
      ['x = [\n  1,\n]  # verdict: no mutate'],
      ['x = "verdict: no mutate"', '"verdict: no mutate" → ""'],
      ['\n\nx = 1\n«if a:»\n  y = 2\n  «z = 3»', 'a → not a', '3 → 4'],
    ]));

  describe('noise', () =>
    testRows('a.py', [
      [
        '__lazy_modules__ = {"math"}\nif sys.version_info < (3, 13) or sys.platform == "win32": pass',
        'or → and',
      ],
      ['class A:\n  __hook__: B | None = None\n  hook: B | None = None', 'None → 1'],
      ['DAYS = "days"; WEEKS = "w"; mode = "mode"', '"w" → ""', '"mode" → ""'],
      [
        'x = tempfile.mkstemp(prefix="a", suffix=".tmp"), mkstemp(suffix=".py"), f(prefix="b")',
        '".py" → ""',
        '"b" → ""',
      ],
      ['error_messages = {"a": "No."}; messages = {"a": "Yes."}', '"Yes." → ""'],
      ['«def _f(a, b=1, c=2, *, d=3): pass»\n_f(a, b, d=d)', '2 → 3'],
      ['«def _f(a=1): pass»\n_f(a); g(_f)', '1 → 2'],
      ['«def _f(a=1): pass»\n_f(*a)', '1 → 2'],
      ['«def _f(a=1): pass»', '1 → 2'],
      ['«def f(a=1): pass»\nf(a)', '1 → 2'],
    ]));

  test('skipCalls takes names and dotted globs', () =>
    check(
      'a.py',
      'self.metrics.count(1); a.track(2); retrack()',
      ['retrack() → pass'],
      ['metrics.*', 'track'],
    ));
});

describe('JavaScript and TypeScript', () => {
  describe('operators', () =>
    testRows('a.js', [
      ['x = a > b', '> → >=', '> → <'],
      ['x = a !== null', '!== → ==='],
      ['x = a+-b', '+ → - ', '- →  +'],
      ['x = a % b; i++; x ??= a', '% → *', '++ → --', '??= → &&='],
      ['x = a && !b', '&& → ||', '! → !!'],
      ['x = !!a', '! → !!'],
      ['x = a ?? b ?? c', 'a ?? b ?? c → (a ?? b) && c', 'a ?? b → (a && b)'],
      ['let x\na && b && c', '&& → ||'],
    ]));

  describe('values', () =>
    testRows('a.jsx', [
      [
        'x = [1n, 1..toFixed(), 1e300, true, null, undefined]',
        '1n → 2n',
        '1. → 2.0',
        '1e300 → 1',
        'true → false',
        'null → 1',
        'undefined → 1',
      ],
      ["x = { 'key': '', b: `a${1}`, c: sql`a` }", "'' → 'mutant'", '`a${1}` → ``', '1 → 2'],
      ['x = <a href="b" className="c" key={1}>text {d && <b> - </b>}</a>', '"b" → ""', 'text → ', '&& → ||'],
      ['x = /a+/gu', '/a+/gu → /(?!)/gu'],
      ['switch (a) { case 1: case "b": }', '1 → 2', '"b" → ""'],
      ['class A { static #b = 1; c(d = true, { e = 2 }) {} }', '1 → 2', 'true → false', '2 → 3'],
    ]));

  describe('conditions, results and calls', () =>
    testRows('a.js', [
      ['if (a) b(); else while (c in d);', 'a → !a', 'b() → void 0', 'c in d → !(c in d)'],
      ['for (; a; ); x = b.c ? d : e', 'a → !a', 'b.c → !b.c'],
      ['function f() { return[a] }', '[a] →  undefined'],
      ['x = () => ({ a })', '({ a }) → undefined'],
      ['await save(a, b.c)', 'await save(a, b.c) → void 0', 'a, b.c → b.c, a'],
      ['class A extends B { constructor() { super(); } }'],
      ['!function () { f(); }(); x = Math.min(a, b)', 'f() → void 0', 'min → max'],
      ['a?.b?.(c, d)', 'a?.b?.(c, d) → void 0', 'c, d → d, c'],
      [
        'new A(); void f(); delete a.b; await c',
        'new A() → void 0',
        'void f() → void 0',
        'delete a.b → void 0',
        'await c → void 0',
      ],
      ['function* f() { yield a; yield* b }', 'a → undefined', 'b → []'],
      ['x = a.trim().some(b)', 'a.trim() → a', 'some → every'],
      ['x = Math.abs(a ? b : c) * d', 'Math.abs(a ? b : c) → (a ? b : c)', 'a → !a', '* → /'],
      ['a.sort()', 'a.sort() → void 0'],
    ]));

  describe('assignments and loops with no other mutant', () =>
    testRows('a.ts', [
      ['export const x = await f(a), y = f(1)', 'await f(a) → undefined', '1 → 2'],
      ['const { a } = b, [c] = d, e = [f], g = {}', 'b → {}', 'd → []', '[f] → []'],
      ['this.a = b; c = f(c)', 'this.a = b → void 0', 'c = f(c) → void 0'],
      ['class A { private b = f(); c = function () {} }', 'f() → undefined'],
      ['const x = f(); x.g()', 'x.g() → void 0'],
      ['const x = f(); x?.g()', 'f() → undefined', 'x?.g() → void 0'],
      ['const x = f(); a && x.g()', 'f() → undefined', '&& → ||'],
      ['for (const a of b); module.exports = c', 'b → []'],
    ]));

  describe('code that is not mutated', () =>
    testRows('a.ts', [
      ["'use strict'; import a from 'a'; export * from 'b'; x = require('c'); x = import('d')"],
      ["console.log('a', b + 1); this.logger.warn('a')"],
      ["throw new TypeError('no ' + a)"],
      ["class A extends Error { constructor() { super('no'); } }"],
      [
        "let x: 1 = f<'a'>(b as 1), y = x.z; type T = 1; declare const c = 1; function g(d: true): null {}",
        "f<'a'>(b as 1) → undefined",
        'x.z → undefined',
      ],
      ["enum A { 'b' = 1, Day = 'Day', Week = 'w' }", '1 → 2', "'w' → ''"],
      ['// verdict: no mutate\nx = 1;\ny = 2; /* verdict: no mutate */\nz = 3;', '3 → 4'],
      ['«items.each(() => {» x = 1; «}, 2);»', '2 → 3'],
    ]));
});

test.for([
  ['a.py', 'size == limit'],
  ['a.ts', 'size === limit'],
] as const)('a boundary in %s names the input that kills it', async ([file, condition]) => {
  const [boundary] = await mutate(file, 'x = size <= limit');
  expect(boundary).toMatchObject({ original: '<=', replacement: '<', condition });
  expect(boundary?.hint).toContain(condition);
});

test.for([
  [
    'a.py',
    'def step(by=1): pass',
    'Call `step` without `by`, and check a result that would differ if that were `2`.',
  ],
  [
    'a.py',
    'class Url:\n  def __init__(self, strict=True): pass',
    'Call `Url` without `strict`, and check a result that would differ if that were `False`.',
  ],
  ['a.ts', 'const LIMIT = -1', 'Check a result that depends on `LIMIT` being `-1` and not `-2`.'],
  [
    'a.py',
    'x = load(strict=True)',
    'Use an input for which `strict=True` matters to `load`, and check the result.',
  ],
  ['a.py', 'x = a > «10»', 'Check the result of `a > 10` for both `10` and `11`.'],
  ['a.ts', 'x = a.slice(1)', 'Check a result that depends on the `1` in `a.slice(1)`.'],
  [
    'a.py',
    'def f():\n  if not a: return\n  if b: «return c»',
    'Check that `f` returns `c` and not `None`. It runs when `a` is true and `b` is true.',
  ],
] as const)('the hint for %s %j', async ([file, fixture, hint]) => {
  expect(await mutate(file, fixture)).toMatchObject([{ hint }]);
});
