// Checks which statements and branches count as changed by an edit, and so must be covered. No code is run.
import { describe, expect, test } from 'vitest';
import { querySyntax } from '../../server/src/languages/registry';
import { compareOutlines } from '../../server/src/languages/shared/analysis/compare-outlines';
import { LineIndex } from '../../server/src/model/positions';

/** `«old|new»` marks each edit. Gives the first line of each changed statement with its branches, then the removed ones. */
async function listChanges(file: string, marked: string): Promise<string[]> {
  const outlineVersion = async (side: string) => {
    const text = marked.replace(/«([^|]*)\|([^»]*)»/g, side);
    const source = { file, lines: new LineIndex(text), exclusions: [] };
    return {
      text,
      ...(await querySyntax(file, text, (language, root) => language.buildOutline(root, source))),
    };
  };
  const before = await outlineVersion('$1');
  const after = await outlineVersion('$2');
  expect([...before.unparsedSpans, ...after.unparsedSpans]).toEqual([]);
  const { changed, removed } = compareOutlines(before.statements, after.statements);
  const getFirstLine = (text: string, { start, end }: { start: number; end: number }) =>
    text.slice(start, end).split('\n')[0];
  return [
    ...changed.map(({ statement, branches }) => {
      const detail = statement.exclusionLine ? ['excluded'] : branches.map(({ name }) => name);
      return getFirstLine(after.text, statement.head) + (detail.length > 0 ? ` <${detail.join(', ')}>` : '');
    }),
    ...removed.flat().map((statement) => `- ${getFirstLine(before.text, statement.head)}`),
  ];
}

const check = (file: string) => async (_name: string, marked: string, expected: string[]) =>
  expect(await listChanges(file, marked)).toEqual(expected);

describe('Python', () => {
  const ENUM = 'import enum\nclass E(enum.Enum):\n  A = 1\n  B = 2\n';

  test.each([
    ['a continuation line', 'x = f(\n  1,\n  «2|3»,\n)', ['x = f(']],
    ['a body, not its def', 'def f():\n  return «1|2»', ['return 2']],
    ['a signature, not its body', 'def f(a«|, b»):\n  return 1', ['def f(a, b):']],
    ['a decorator', '@route(«1|2»)\ndef f():\n  pass', ['@route(2)']],
    ['quotes, commas and brackets', `x = «'it\\'s', f(a,b)|("it's", f(\n  (a),\n  b,\n))»`, []],
    ['spacing in an f-string', `x = «f'{a+1} b'|f"{a + 1} b"»`, []],
    ['the text of an f-string', 'x = f"{a}«| »b"', ['x = f"{a} b"']],
    ['a comma that makes a tuple', 'x = y[1«|,»]', ['x = y[1,]']],
    ['parentheses that change precedence', 'x = «a + b|(a + b)» * c', ['x = (a + b) * c']],
    ['comments and docstrings', 'def f():\n  "«a|b»"\n  return 1«|  # one»', []],
    ['annotations', 'def f(a«|: int»)«| -> int»:\n  x«|: int» = 1«|\n  y: str»', []],
    [
      'annotations that a decorator may read',
      '@app.get("/")\ndef f(a: «int|str»):\n  pass',
      ['@app.get("/")'],
    ],
    ["a class field's annotation", 'class A:\n  x: «int|str»', ['x: str']],
    ['what only looks like a type alias', 'type(a).b = «1|2»', ['type(a).b = 2']],
    ['a dedent', 'for x in y:\n  a()\n«  |»b()', ['b()', '- b()']],
    ['a swap', '«a()\nb()|b()\na()»', [expect.stringMatching(/^[ab]\(\)$/)]],
    ['a new guard around old code', '«a()|if x:\n  a()»', ['if x: <true, false>', 'a()']],
    [
      'a new elif leaves the other clauses unchanged',
      'if a:\n  x()\n«|elif b:\n  y()\n»else:\n  z()',
      ['elif b: <true, false>', 'y()'],
    ],
    [
      'loops',
      'for x in «a|b»:\n  pass\nwhile «a|b»:\n  pass',
      ['for x in b: <loop body, loop end>', 'while b: <loop body, loop end>'],
    ],
    [
      'endless loops',
      'import itertools\nwhile «a|True»:\n  f()\nfor x in «a|itertools.count()»:\n  g()',
      ['while True: <loop body>', 'for x in itertools.count(): <loop body>'],
    ],
    ['match', 'match «a|b»:\n  case 1:\n    pass', ['match b: <case 1, no case>']],
    ['match with a wildcard', 'match «a|b»:\n  case _:\n    pass', ['match b: <case _>']],
    [
      'a case that cannot be reached',
      'from typing import assert_never\nmatch «a|b»:\n  case 1:\n    pass\n  case _:\n    assert_never(b)',
      ['match b: <case 1>'],
    ],
    [
      'literal cases that do not exhaust an int',
      'def f(b: int) -> str:\n  match «a|b»:\n    case 1:\n      return ""',
      ['match b: <case 1, no case>'],
    ],
    ['one branch of a ternary', 'x = a if c else «1|2»', ['x = a if c else 2 <false>']],
    ["a ternary's condition", 'x = a if «c|d» else b', ['x = a if d else b <true, false>']],
    ['a value next to a ternary', 'x = («1|2», a if c else b)', ['x = (2, a if c else b)']],
    ['an operator', 'x = a «or|and» b', ['x = a and b <right operand>']],
    [
      'a filter',
      'x = [a for a in b if «c|d»]',
      ['x = [a for a in b if d] <comprehension body, filter true, filter false>'],
    ],
    ['a lambda', 'x = lambda: «1|2»', ['x = lambda: 2 <function body>']],
    ['a no-branch pragma', 'if «a|b»:  # pragma: no branch\n  pass', ['if b:']],
    ['a no-cover pragma', 'def f():  # pragma: no cover\n  return «1|2»', ['return 2 <excluded>']],
    ['a new exclusion', 'x = 1«|  # pragma: no cover»', ['x = 1 <excluded>']],
    [
      'the else of TYPE_CHECKING',
      'if TYPE_CHECKING:\n  import «a|b»\nelse:\n  x = «1|2»',
      ['import b <excluded>', 'x = 2'],
    ],
    [
      'stubs',
      'from typing import Protocol, overload\n«|@overload\ndef f(a: int): ...\n»class A(Protocol):\n  def g(self«|, a»): ...',
      [],
    ],
    [
      'a protocol that is not for types',
      'from asyncio import Protocol\nclass A(Protocol):\n  def g(self«|, a»): pass',
      ['def g(self, a):'],
    ],
    [
      'a decorator that is only named like `abstractmethod`',
      '@abstract_rule\ndef g():\n  «pass|...»',
      ['...'],
    ],
    [
      'a function that is only named like an endless iterator',
      'from db import count\nfor x in «a|count(b)»:\n  g()',
      ['for x in count(b): <loop body, loop end>'],
    ],
    [
      'an `assert_never` that takes values',
      'def assert_never(x): log(x)\nif a:\n  f()\nelse:\n  assert_never(«a|b»)',
      ['assert_never(b)'],
    ],
    [
      'an `assert_never` that every call reaches',
      'from typing import assert_never\ndef f():\n  assert_never(«a|b»)',
      ['assert_never(b)'],
    ],
    ['a `TYPE_CHECKING` that is true', 'TYPE_CHECKING = True\nif TYPE_CHECKING:\n  x = «1|2»', ['x = 2']],
    ['`TYPE_CHECKING` in a string', 'x = f("""\nif TYPE_CHECKING:\n""", «1|2»)', ['x = f("""']],
    ['a no-cover pragma in a string', 'x = "# pragma: no cover" + «a|b»', ['x = "# pragma: no cover" + b']],
    [
      'a no-branch pragma in a string',
      'if «a|b» == "# pragma: no branch":\n  pass',
      ['if b == "# pragma: no branch": <true, false>'],
    ],
    ['the tail of a chained comparison', 'x = 0 < a < «b|c»', ['x = 0 < a < c <chained comparison>']],
    ['the operator of that tail', 'x = 0 < a «is|is not» b', ['x = 0 < a is not b <chained comparison>']],
    ['a value next to a chained comparison', 'x = («1|2», 0 < a < b)', ['x = (2, 0 < a < b)']],
    [
      'a match over a whole enum',
      `${ENUM}def f(b: E) -> int:\n  match «a|b»:\n    case E.A: return 1\n    case E.B: return 2`,
      ['match b: <case E.A, case E.B>'],
    ],
    [
      'a match over part of an enum',
      `${ENUM}def f(b: E) -> int:\n  match «a|b»:\n    case E.A: return 1`,
      ['match b: <case E.A, no case>'],
    ],
    [
      'a match over all literals',
      'from typing import Literal\ndef f(b: Literal["x", -1]) -> int:\n  match «a|b»:\n    case "x": return 1\n    case -1: return 2',
      ['match b: <case "x", case -1>'],
    ],
    [
      'a match over some literals',
      'from typing import Literal\ndef f(b: Literal["x", "y"]) -> int:\n  match «a|b»:\n    case "x": return 1',
      ['match b: <case "x", no case>'],
    ],
    [
      'a match over an untyped parameter',
      'def f(b) -> int:\n  match «a|b»:\n    case A(): return 1',
      ['match b: <case A(), no case>'],
    ],
    [
      'a removed guard beside excluded code',
      '«if a:\n  raise E|f()  # pragma: no cover»',
      ['f() <excluded>', '- if a:', '- raise E'],
    ],
    ['a removed guard', '«if a:\n  raise E\n|»return x', ['- if a:', '- raise E']],
    [
      'a guard removed beside an edit',
      '«if a:\n  raise E\n|»return f(x, y, «1|2»)',
      ['return f(x, y, 2)', '- if a:', '- raise E'],
    ],
    ['a replacement', '«if a:\n  raise E|check(a)»', ['check(a)']],
    ['a removed handler', '«try:\n  a()\nexcept E:\n  b()|a()»', ['a()', '- try:', '- except E:', '- b()']],
  ])('%s', check('a.py'));
});

describe('TypeScript', () => {
  test.each([
    [
      'formatting',
      `const a = «{'b': 'x', c: x => (x)}|{ b: "x", c: (x) => x, };»\nif (a) «f()|{ f(); }»`,
      [],
    ],
    ['types', '«|interface A {}\n»function f(a«|: A», b«|?: B»)«|: void» { return a«|! as B»; }', []],
    ['an import of types', "import { a«|, B» } from 'm';\n«|import { C } from 'n';\n»a<B, C>();", []],
    [
      'a parameter that becomes a field',
      'class A { constructor(«|private »a: number) {} }',
      ['constructor(private a: number) {'],
    ],
    ['a hole in an array pattern', 'const [«|,»a] = b;', ['const [,a] = b;']],
    ['brackets that end an optional chain', '«a?.b|(a?.b)».c;', ['(a?.b).c; <optional chain>']],
    ['a template', 'f(`a«| »${b}`);', ['f(`a ${b}`);']],
    ["a callback's body, not its call", 'f(() => {\n  g(«1|2»);\n});', ['g(2);']],
    [
      'a move to another callback',
      'f(() => {\n  a();«\n  b();|»\n}, () => {«|\n  b();»\n  c();\n});',
      ['b();', '- b();'],
    ],
    ['a move out of a block', 'if (a) { b(); «c(); }|} c();»', ['c();', '- c();']],
    ["a callback's signature", 'f((a«|, b») => {\n  g();\n});', ['f((a, b) => { <function body>']],
    ['else if', 'if (a) x();\nelse if («b|c») y();\nelse z();', ['if (c) <true, false>']],
    [
      'loops',
      'for (const a of «b|c») f();\nfor (let i = «0|1»; ; ) g();',
      ['for (const a of c) <loop body, loop end>', 'for (let i = 1; ; )'],
    ],
    ['switch', 'switch («a|b») { case 1: f(); }', ['switch (b) <case 1, no case>']],
    [
      'a switch that must return',
      "function f(a: A): number { switch («b|a») { case 'x': return 1; } }",
      ["switch (a) <case 'x'>"],
    ],
    [
      'a switch over a whole union',
      "type A = { k: 'x' } | { k: 'y' };\nfunction f(a: A) { switch («b|a.k») { case 'x': case 'y': g(); } }",
      ["switch (a.k) <case 'x', case 'y'>"],
    ],
    [
      'a switch over part of a union',
      "type A = 'x' | 'y';\nfunction f(a: A) { switch («b|a») { case 'x': g(); } }",
      ["switch (a) <case 'x', no case>"],
    ],
    [
      'a default that cannot be reached',
      'switch («a|b») { case 1: break; default: assertNever(b); }',
      ['switch (b) <case 1>'],
    ],
    [
      'a check that a value is never',
      'if (a) f();\nelse { const x: never = a; throw new Error(«1|2»); }',
      ['throw new Error(2); <excluded>'],
    ],
    [
      '`satisfies never` in a message',
      'switch (a) { default: throw new Error(`«x|y» ${a satisfies never}`); }',
      ['throw new Error(`y ${a satisfies never}`); <excluded>'],
    ],
    [
      '`satisfies never` in a string',
      "if (a) f();\ng('satisfies never', «1|2»);",
      ["g('satisfies never', 2);"],
    ],
    ['a cast to never', 'if (a) f();\nconst x: never = a as never;\ng(«1|2»);', ['g(2);']],
    ['an `assertNever` that every call reaches', 'function f() { assertNever(a); g(«1|2»); }', ['g(2);']],
    [
      'an `assertNever` that takes values',
      'function assertNever(x) { log(x); }\nif (a) f();\nelse assertNever(«a|b»);',
      ['assertNever(b);'],
    ],
    [
      'a switch over a property of any string',
      "function f(a: { k: string }): number { switch («b|a.k») { case 'x': return 1; } }",
      ["switch (a.k) <case 'x', no case>"],
    ],
    ['a marker in a string', "f('/* c8 ignore start */');\ng(«1|2»);", ['g(2);']],
    ['a marker in prose', '// Never use istanbul ignore next here.\ng(«1|2»);', ['g(2);']],
    ['a default value', 'function f(a = «1|2», b = 3) {}', ['function f(a = 2, b = 3) { <default value>']],
    ['operands', 'a ??= b ?? «c|d»;', ['a ??= b ?? d; <right operand, right operand>']],
    ['an optional chain', 'f(a?.b(«1|2»), c?.d);', ['f(a?.b(2), c?.d); <optional chain>']],
    [
      'a switch over any string',
      "function f(a: string): number { switch («b|a») { case 'x': return 1; } }",
      ["switch (a) <case 'x', no case>"],
    ],
    ['an arrow', 'const f = () => «1|2»;', ['const f = () => 2; <function body>']],
    [
      'ignore next',
      '/* istanbul ignore next */\nfunction f() {\n  g(«1|2»);\n}\nh(«1|2»);',
      ['g(2); <excluded>', 'h(2);'],
    ],
    ['ignore else', '/* istanbul ignore else */\nif («a|b») f();', ['if (b) <true>']],
    [
      'ignore start and stop',
      '/* c8 ignore start */\nf(«1|2»);\n/* c8 ignore stop */\ng(«1|2»);',
      ['f(2); <excluded>', 'g(2);'],
    ],
  ])('%s', check('a.ts'));
});

describe('JSX', () => {
  test.each([
    ['rewrapped', 'x = «<p>a b <i/></p>|(\n  <p>\n    a\n    b <i />\n  </p>\n)»;', []],
    ['a marker in text', 'x = <p>\n/* c8 ignore start */\n</p>;\ng(«1|2»);', ['g(2);']],
    ['a lost space', 'x = <p>a« |»<i/></p>;', ['x = <p>a<i/></p>;']],
  ])('%s', check('a.jsx'));
});
