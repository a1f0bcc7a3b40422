// Checks what tests must show for each kind of removal. No code is run.
import { describe, expect, test } from 'vitest';
import { analyzeChangedFiles } from '../../../../server/src/features/verify/analyze-files';
import { findRemovals } from '../../../../server/src/features/verify/removals/check-removals';
import type { ProbeSite } from '../../../../server/src/features/verify/removals/removal-proof';
import { detectLanguage } from '../../../../server/src/languages/detect-language';
import type { ClassifiedFile, ProjectTree, TreeEntry } from '../../../../server/src/model/change';
import { LineIndex } from '../../../../server/src/model/positions';
import { createDiskTree } from '../../../../server/src/workspace/files/disk-tree';
import { describeAsset } from '../../../../server/src/workspace/files/path-patterns';
import { createTempFolder } from '../../../support/test-repository';

type MarkedFiles = Record<string, string>;

function describeSite({ file, placement }: ProbeSite, tree: ProjectTree): string {
  const { start } = placement.kind === 'text' ? placement.wraps.at(-1)!.span : placement.span;
  return `${file}:${new LineIndex(tree.readText(file)!).toPosition(start).line}`;
}

/**
 * `«old|new»` marks each edit, and a file with no text does not exist. Gives `unprovable`, or the version and the
 * places that a test must reach, for each removal.
 */
async function listRequirements(marked: MarkedFiles): Promise<string[]> {
  const folder = createTempFolder();
  const createTree = (side: string) =>
    createDiskTree(folder).withEdits(
      Object.entries(marked).map(([file, text]): [string, TreeEntry | undefined] => {
        const bytes = Buffer.from(text.replace(/«([^|]*)\|([^»]*)»/g, side));
        return [file, bytes.length > 0 ? { kind: 'file', bytes, executable: false } : undefined];
      }),
    );
  const [base, candidate] = [createTree('$1'), createTree('$2')];
  const files = Object.keys(marked)
    .filter((path) => marked[path]!.includes('«'))
    .map((path): ClassifiedFile => {
      return {
        path,
        basePath: path,
        before: base.readEntry(path),
        after: candidate.readEntry(path),
        ...(describeAsset(path)
          ? { kind: 'neutral', notChecked: 'an asset' }
          : { kind: detectLanguage(path) ? 'source' : 'data' }),
      };
    });
  const change = { base, candidate, files };
  const { analyzed } = await analyzeChangedFiles(change, files, new AbortController().signal);
  const described = (await findRemovals(analyzed, files, change)).map(({ version, requirements }) => {
    if (requirements.some(({ sites }) => sites.length === 0)) return 'unprovable';
    const places = requirements.flatMap(({ sites }) =>
      sites.map((site) => describeSite(site, change[version])),
    );
    return `${version} ${[...new Set(places)].join(' ')}`;
  });
  return [...new Set(described)].sort();
}

type Row = [name: string, files: string | MarkedFiles, expected: string[]];

const check =
  (file: string) =>
  async (...[, files, expected]: Row) =>
    expect(await listRequirements(typeof files === 'string' ? { [file]: files } : files)).toEqual(expected);

describe('Python', () => {
  const BASE = 'class Base:\n  limit = 1\n  def ok(self): return True\n';
  const OVERRIDE = 'class A(Base):\n  x = 1\n«  def ok(self): return False\n|»';
  const RENAMED = 'class Cart:\n  def «total|amount»(self): return 3\n';
  const withView = (view: string, source = RENAMED) => ({ 'a.py': source, 'view.py': view });
  const RAN = 'base a.py:2';

  test.each<Row>([
    ['an override', BASE + OVERRIDE, ['base a.py:6']],
    [
      'a wildcard import that is needed',
      { 'b.py': 'B = 1\n', 'a.py': '«from b import *\n|»def f(): return B\n' },
      ['unprovable'],
    ],
    [
      'a wildcard import that is spelled out',
      { 'b.py': 'B = 1\n', 'a.py': 'from b import «*|B»\ndef f(): return B\n' },
      [],
    ],
    [
      'an entry with its function',
      'def a(): pass\n«def b(): pass\n|»T = {\n  1: a,\n«  2: b,\n|»}\n',
      ['base a.py:2'],
    ],
    [
      'an override of an imported class',
      { 'b.py': BASE, 'a.py': `from b import Base\n${OVERRIDE}` },
      ['base a.py:4'],
    ],
    [
      'an override of a re-exported class',
      {
        'p/b.py': BASE,
        'p/__init__.py': 'from .b import *\n',
        'a.py': `import p\n${OVERRIDE.replace('Base', 'p.Base')}`,
      },
      ['base a.py:4'],
    ],
    ["an override of a package's class", `from web import Base\n${OVERRIDE}`, ['base a.py:4']],
    [
      'an override in a mixin',
      { 'a.py': OVERRIDE.replace('(Base)', ''), 'b.py': `from a import A\n${BASE}class B(A, Base): pass\n` },
      ['base a.py:3'],
    ],
    [
      'the later of two definitions',
      'def f(): return 1\ndef g(): f()\n«def f(): return 2\n|»',
      ['base a.py:3'],
    ],
    [
      'an override that is renamed',
      `${BASE}class A(Base):\n  def «ok|is_ok»(self): return False\n`,
      ['unprovable'],
    ],
    [
      'a rename that leaves an override behind',
      'class B:\n  def «ok|is_ok»(self): return 1\nclass A(B):\n  def ok(self): return 2\n',
      ['unprovable'],
    ],
    [
      'a rename of a method with its override',
      'class B:\n  def «ok|is_ok»(self): return 1\nclass A(B):\n  def «ok|is_ok»(self): return 2\n',
      [],
    ],
    [
      'a mixin that overrides',
      `${BASE}class M:\n  def ok(self): return False\nclass A(«M, |»Base): pass`,
      ['base a.py:5'],
    ],
    [
      'a mixin that is still needed',
      'class M:\n  def ok(self): return False\nclass A«(M)|»:\n  def f(self): self.ok()',
      ['candidate a.py:4'],
    ],
    [
      'a base class that is renamed',
      'class «M|N»:\n  def ok(self): return False\nclass A(«M|N»):\n  def f(self): self.ok()',
      [],
    ],
    [
      'a dead class beside a new one',
      '«class A:\n  def __init__(self): pass\n  def size(self): pass\n|»def f(x): x.size()\n«|class B:\n  def __init__(self): pass\n»',
      [],
    ],
    [
      'the last import of a module that registers',
      { 'a.py': '«import hooks\n|»x = 1', 'hooks.py': '@on("a")\ndef f(): pass\non("b", lambda: 1)\n' },
      ['base hooks.py:2 hooks.py:3'],
    ],
    ['an unused import', { 'a.py': '«import b\n|»x = 1', 'b.py': 'def f(): pass\n' }, []],
    ['a table that gives way to a class', 'x = «type("A", (), {"f": lambda: 1})()|A()»', []],
    ['a special method', 'class A:\n  x = 1\n«  def __eq__(self, o): return True\n|»', ['base a.py:3']],
    [
      'a setter',
      'class A:\n  @property\n  def x(self): return 1\n«  @x.setter\n  def x(self, v): pass\n|»',
      ['base a.py:5'],
    ],
    [
      'a method that is looked up by a built name',
      'class A:\n  def visit(self, k): getattr(self, f"on_{k}")()\n«  def on_a(self): pass\n  def dead(self): pass\n|»',
      ['base a.py:3'],
    ],
    [
      'a dead method of a subclass',
      { 'b.py': BASE, 'a.py': 'from b import Base\nclass A(Base):\n  x = 1\n«  def dead(self): pass\n|»' },
      [],
    ],
    [
      'a method that moves to the base class',
      'class B:\n  x = 1\n«|  def f(self): return 1\n»class A(B):\n  y = 1\n«  def f(self): return 1\n|»def g(a): a.f()\n',
      [],
    ],
    [
      'an override that moves to another class',
      `${BASE}${OVERRIDE}class C:\n  y = 1\n«|  def ok(self): return False\n»`,
      ['base a.py:6'],
    ],
    [
      'a subclass that its base registers',
      'class B:\n  def __init_subclass__(cls): pass\n«class A(B):\n  def f(self): pass\n|»',
      ['base a.py:3 a.py:4'],
    ],
    [
      'one of several registered functions of a name',
      '@f.register\ndef _(a: int): pass\n«@f.register\ndef _(a: str): return 1\n|»',
      ['base a.py:4'],
    ],

    [
      'a caller that imports nothing',
      withView('def f(cart):\n  return cart.total()\n'),
      [RAN, 'candidate view.py:2'],
    ],
    [
      'a caller of a name that built-in objects have',
      withView('def f(cart):\n  cart.update()\n', RENAMED.replace('total', 'update')),
      [RAN, 'candidate view.py:2'],
    ],
    [
      'a caller of a name that another class has',
      withView('class B:\n  def total(self): pass\ndef f(x):\n  x.total()\n'),
      [RAN, 'candidate view.py:4'],
    ],
    [
      'a caller in a subclass',
      withView('from a import Cart\nclass B(Cart):\n  def f(self):\n    self.total()\n'),
      [RAN, 'candidate view.py:4'],
    ],
    [
      'a caller that holds a protocol',
      withView(
        'from typing import Protocol\nclass P(Protocol):\n  def total(self): ...\ndef f(x: P):\n  x.total()\n',
      ),
      [RAN, 'candidate view.py:5'],
    ],
    [
      'a caller that cannot fail',
      withView('def f(x):\n  return getattr(x, "total", None)\n'),
      [RAN, 'unprovable'],
    ],
    ['a caller in a template', { 'a.py': RENAMED, 'page.html': '{{ cart.total }}' }, ['unprovable']],
    [
      'a caller of a class that is renamed too',
      withView('def f(x):\n  x.total()\n', RENAMED.replace('Cart', '«Cart|Basket»')),
      [RAN, 'candidate view.py:2'],
    ],
    [
      'a rename with its callers',
      withView('def f(cart):\n  return cart.«total|amount»()  # cart.total\n'),
      [],
    ],
    [
      'uses of other objects',
      withView(
        'import os\nclass B:\n  def total(self): self.total()\ndef f(b: B, d: dict):\n  c = B()\n  b.total(), c.total(), d.total(), os.path.total, [].total\n',
      ),
      [],
    ],
    [
      'a method that becomes a property',
      withView(
        'def f(x):\n  x.total()\n  x.total\n',
        'class A:\n«|  @property\n»  def total(self): return 1\n',
      ),
      ['candidate view.py:2'],
    ],
    [
      'an instance attribute',
      withView(
        'def f(x):\n  return x.size\n',
        'class A:\n  def __init__(self):\n    self.«size|length» = 1\n',
      ),
      ['candidate view.py:2'],
    ],
    [
      'an attribute that is only set later',
      'class A:\n  def __init__(self):\n    self.«link|other» = None\n  def open(self):\n    self.link = 1\n  def close(self):\n    return self.link\n',
      ['candidate a.py:7'],
    ],
    [
      'a field that a call still names',
      withView(
        'from a import A\ndef f():\n  A(size=1)\n  print(size=1)\n',
        'class A:\n  «size|length»: int\n',
      ),
      ['candidate view.py:3'],
    ],
    ['an attribute that overrides', `${BASE}class A(Base):\n  «limit|other» = 2\n`, ['base a.py:5']],
    ['a dead attribute', 'class A:\n  «limit|other» = 2\n', []],

    ['a lambda in a dictionary', 'T = {\n  "a": lambda: 1,\n«  "b": lambda: 2,\n|»}', ['base a.py:3']],
    [
      'a function in a nested table',
      'def f(): pass\nT = {\n  "a": {"get": f},\n  "b": {«"get": f, |»"x": 1},\n}',
      ['base a.py:4'],
    ],
    [
      'a route',
      {
        'views.py': 'def a(): pass\ndef b(): pass\n',
        'a.py': 'import views\nR = [\n  path("a/", views.a),\n«  path("b/", views.b),\n|»]',
      },
      ['base a.py:4'],
    ],
    [
      'a route that gives way to another',
      'def a(): pass\ndef b(): pass\nR = [\n  «path("a/", a)|path("b/", b)»,\n]',
      ['base a.py:4'],
    ],
    [
      'a class in a list',
      'class P:\n  def __init__(self): pass\n  def run(self): pass\nT = [1«, P()|»]',
      ['base a.py:3'],
    ],
    ['a registering call', 'def f(): pass\n«register("a",\n  f)\n|»', ['base a.py:2', 'base a.py:3']],
    ['an entry with new code', 'T = {"a": «lambda: 1|None»}', []],
    ['an entry with a new key', 'def f(): pass\nT = {«"a"|"b"»: f}', []],
    ['an entry that moves', 'def f(): pass\nT = [1«, f|»]\nU = [2«|, f»]', []],
    [
      'what a factory returns',
      'def make():\n  def run(): pass\n  return run\nT = [1«, make()|»]',
      ['base a.py:2'],
    ],
    [
      'the result of a function with a lambda inside',
      'def g():\n  xs.sort(key=lambda x: x)\n  return 1\nT = [1«, g()|»]',
      [],
    ],
    ['entries of data', 'LIMIT = 1\ndef f(g):\n  return [1«, "a", LIMIT, g|»]', []],
    ['a callback that gives way to other code', 'x = «list(map(lambda a: a, b))|sorted(b)»', []],

    ['a decorator that registers', 'def register(c): return c\n«@register\n|»class A: pass', ['unprovable']],
    [
      'a decorator with arguments that registers',
      'def route(p):\n  def add(f): return f\n  return add\n«@route("/")\n|»def f(): pass',
      ['unprovable'],
    ],
    [
      'a decorator that wraps',
      'def logged(f):\n  def call(): f()\n  return call\n«@logged\n|»def f(): pass',
      ['base a.py:5 a.py:1 a.py:2 a.py:3'],
    ],
    [
      'a decorator that adds members',
      'from dataclasses import dataclass\n«@dataclass\n|»class A:\n  x: int',
      ['unprovable'],
    ],
    ['a cache', 'import functools\n«@functools.cache\n|»def f(): pass', []],
    [
      'a decorator that is only named like a cache',
      'import app\n«@app.cache\n|»def f(): pass',
      ['unprovable'],
    ],
    ['a decorator with another in its place', '@«a|b»\ndef f(): pass', []],

    [
      'a function that a method of its name calls',
      '«def f(): pass\n|»class A:\n  def f(self): f()\n',
      ['unprovable'],
    ],
    ['a name beside a wildcard import', 'from os import *\n«def f(): pass\n|»def g(): f()\n', ['unprovable']],
    [
      'a name that moves behind a wildcard import',
      {
        'b.py': 'x = 1\n«|def f(): pass\n»',
        'a.py': 'from b import *\n«def f(): pass\n|»def g(): f()\n',
        'c.py': 'from a import f\n',
      },
      [],
    ],
    ['a name in `__all__`', '__all__ = ["x"]\n__all__ += ["f"]\n«def f(): pass\n|»', ['unprovable']],
    [
      'a name that `__getattr__` provides',
      { 'a.py': '«def f(): pass\n|»def __getattr__(n):\n  return n == "f"\n', 'b.py': 'from a import f\n' },
      [],
    ],
    [
      'a name that a package re-exports',
      {
        'p/a.py': 'x = 1\n«def f(): pass\n|»',
        'p/__init__.py': 'from .a import *\n',
        'b.py': 'import p\ndef g(): p.f()\n',
      },
      ['unprovable'],
    ],
    [
      'a function that is looked up in its module',
      { 'a.py': 'x = 1\n«def f(): pass\n|»', 'b.py': 'import a\ndef g(k): getattr(a, k)()\n' },
      ['base a.py:2'],
    ],
    [
      'a module that is imported under a condition',
      { 'a.py': '«x = 1|»', 'b.py': 'def f(c):\n  if c:\n    import a\n' },
      ['unprovable'],
    ],
    [
      'a module whose import the grammar cannot read',
      {
        'p/__init__.py': '\n',
        'p/a.py': 'x = 1',
        'p/b.py': '«y = 1|»',
        'p/c.py': 'def f():\n    from . import (\n  a, # x\n  b)\n    return b\n',
      },
      ['unprovable'],
    ],
  ])('%s', check('a.py'));
});

describe('TypeScript', () => {
  const BASE = 'export class Base { static limit = 1; ok() { return true; } }\n';
  const OVERRIDE = 'class A extends Base {\n«  ok() { return false; }\n|»}\n';
  const RENAMED = 'export class Cart {\n  «total|amount»() { return 3; }\n}\n';
  const withView = (view: string, source = RENAMED) => ({ 'a.ts': source, 'view.ts': view });
  const RAN = 'base a.ts:2';

  test.each<Row>([
    [
      'a re-export of all names, one of which is still imported',
      {
        'b.ts': 'export const b = 1;',
        'index.ts': "«export * from './b';\n|»export {};",
        'c.ts': "import { b } from './index'; f(b);",
      },
      ['base index.ts:1', 'unprovable'],
    ],
    [
      'a file that a URL still names',
      { 'src/job.ts': '«run();|»', 'src/pool.ts': "new Worker(new URL('./job.ts', import.meta.url));" },
      ['unprovable'],
    ],
    [
      'a file whose name a string gives to another file',
      { 'a/job.ts': '«export const a = 1;|»', 'b/job.ts': 'run();', 'b/pool.ts': "fork('./job.ts');" },
      [],
    ],
    ['an override', BASE + OVERRIDE, ['base a.ts:3']],
    [
      'an override of a default export',
      { 'b.ts': BASE.replace('export', 'export default'), 'a.ts': `import Base from './b';\n${OVERRIDE}` },
      ['base a.ts:3'],
    ],
    ['a lifecycle method', '@Component() class A {\n«  ngOnInit() { f(); }\n|»}', ['base a.ts:2']],
    ['an iterator', 'class A {\n«  *[Symbol.iterator]() { yield 1; }\n|»}', ['base a.ts:2']],
    [
      'a dead method of a subclass',
      { 'b.ts': BASE, 'a.ts': `import { Base } from './b';\n${OVERRIDE.replace('ok', 'dead')}` },
      [],
    ],
    [
      'a static field that overrides',
      `${BASE}class A extends Base {\n  static «limit|other» = 2;\n}`,
      ['base a.ts:3'],
    ],

    [
      'a caller that imports nothing',
      withView('export const f = (cart) => {\n  return cart.total();\n};'),
      [RAN, 'candidate view.ts:2'],
    ],
    [
      'a caller that holds an interface',
      withView('interface P { total(): number }\nfunction f(x: P) {\n  x["total"]();\n}'),
      [RAN, 'candidate view.ts:3'],
    ],
    ['an optional call', withView('function f(x) { x.total?.(); }'), [RAN, 'unprovable']],
    [
      'uses of other objects',
      withView(
        'class B { total() { this.total(); } }\nfunction f(b: B, d: string[]) {\n  const c = new B();\n  b.total(), c.total(), d.total(), Math.total;\n}',
      ),
      [],
    ],
    ['a rename with its callers', withView('function f(x) { x.«total|amount»(); }'), []],
    [
      'a field that is destructured',
      withView(
        'function f({ amount }) { return amount; }',
        'class A {\n  constructor(readonly «amount|sum»: number) {}\n}',
      ),
      ['unprovable'],
    ],
    [
      'a field that its class reads',
      'class B { limit = 1; }\nclass A {\n  constructor() { this.«limit|most» = 1; }\n  f() { return this.limit; }\n}',
      ['unprovable'],
    ],
    [
      "an enum's member",
      withView("import { E } from './a';\nf(E.B);", 'export enum E { A«, B|» }'),
      ['unprovable'],
    ],
    [
      "an object's method",
      withView(
        'function f(x) {\n  x.total();\n}',
        'export const api = {\n  «total|amount»() { return 3; },\n};',
      ),
      ['candidate view.ts:2'],
    ],
    [
      "a prototype's method",
      withView(
        'function f(x) {\n  x.total();\n}',
        'function A() {}\nA.prototype.«total|amount» = function () { return 3; };',
      ),
      ['candidate view.ts:2'],
    ],

    ['an arrow in an object', 'export const T = {\n  a: () => 1,\n«  b: () => 2,\n|»};', ['base a.ts:3']],
    ['a shorthand entry', 'function f() {}\nexport default {\n  a: 1,\n«  f,\n|»};', ['base a.ts:4']],
    [
      'a middleware',
      {
        'b.ts': 'export const auth = () => 1;',
        'a.ts': "import { auth } from './b';\napp.get('/',\n  «auth, |»show);",
      },
      ['base a.ts:3'],
    ],
    [
      'what a factory returns',
      "function role(r) {\n  return () => r;\n}\napp.use([1«, role('a')|»]);",
      ['base a.ts:2'],
    ],
    ['a link of a chain', 'p.then(a)\n«.catch(() => 1)|»;', ['base a.ts:2']],
    [
      'a handler that gives way to another',
      'const T = {\n  «a() { f(); }|b() { g(); }»,\n};',
      ['base a.ts:2'],
    ],
    [
      'an export that is looked up by a built name',
      {
        'a.js': 'module.exports = {\n  a: 1,\n«  f: () => 1,\n|»};',
        'b.js': "const a = require('./a');\nexports.g = (k) => a[k]();",
      },
      ['base a.js:3'],
    ],
    [
      'the last import of a module that registers',
      { 'a.ts': "«import './routes';\n|»f();", 'routes.ts': "app.get('/',\n  () => 1);" },
      ['base a.ts:1', 'base routes.ts:2'],
    ],
    ['a dead export', '«function f() {}\n|»module.exports = { a: 1«, f|» };', []],

    ['a decorator of a method', 'class A {\n  «@UseGuards(G) |»f() {}\n}', ['unprovable']],
    ['a decorator of a field', 'class A {\n  «@IsEmail() |»mail: string;\n}', ['base a.ts:1', 'unprovable']],

    [
      'an export behind an index file',
      {
        'lib/a.ts': 'export const x = 1;\n«export function f() {}|»',
        'lib/index.ts': "export * from './a';",
        'b.ts': "import { f } from './lib';\nf();",
      },
      ['unprovable'],
    ],
    [
      'an export that moves behind an index file',
      {
        'lib/a.ts': 'export const x = 1;\n«export function f() {}|»',
        'lib/c.ts': 'export const y = 1;\n«|export function f() {}»',
        'lib/index.ts': "export * from './a';\nexport * from './c';",
        'b.ts': "import { f } from './lib';\nf();",
      },
      [],
    ],
    [
      'an export beside a wildcard export',
      {
        'a.ts': "export * from './c';\n«export function f() {}|»",
        'c.ts': 'export const y = 1;',
        'b.ts': "import * as a from './a';\na.f();",
      },
      ['unprovable'],
    ],
    [
      'an export of a module without a name',
      {
        'a.ts': 'export const x = 1;\n«export function f() {}|»',
        'b.ts': "import('./a').then((m) => m.f());",
      },
      ['unprovable'],
    ],
    [
      'an export of a module that is awaited',
      {
        'a.ts': 'export const x = 1;\n«export function f() {}|»',
        'b.ts': "async function g() { const m = await import('./a'); m.f(); }",
      },
      ['unprovable'],
    ],
    [
      'an export that is required in place',
      { 'a.js': 'exports.x = 1;\n«exports.f = () => {};|»', 'b.js': "function g() { require('./a').f(); }" },
      ['unprovable'],
    ],
  ])('%s', check('a.ts'));
});

describe('imports that only a guess resolves', () => {
  const LIBRARY = 'export const keep = 1;\n«export function tax() {}\n|»';
  const DELETED = '«export function tax() {}\n|»';
  const use = (specifier: string, name = 'tax') => `import { ${name} } from '${specifier}';\n${name}();\n`;
  const workspace = (manifest: object, user: string, source = LIBRARY) => ({
    'libs/a/package.json': JSON.stringify({ name: '@shop/prices', ...manifest }),
    'libs/a/src/main.ts': source,
    'apps/b/page.js': user,
  });
  const aliased = (alias: string, specifier: string, source = LIBRARY) => ({
    'vite.config.ts': `export default { resolve: { alias: ${alias} } };`,
    'src/shared/rates.ts': source,
    'src/page.js': use(specifier),
  });

  test.each<Row>([
    ['a built package', workspace({ main: 'dist/main.js' }, use('@shop/prices')), ['unprovable']],
    ['a name that stays', workspace({ main: 'dist/main.js' }, use('@shop/prices', 'keep')), []],
    ['another package', workspace({ main: 'dist/main.js' }, use('@shop/other')), []],
    ['a deleted entry', workspace({ main: 'src/main.ts' }, use('@shop/prices'), DELETED), ['unprovable']],
    [
      'a pattern in `exports`',
      workspace({ exports: { './api/*': './src/*.ts' } }, use('@shop/prices/api/main')),
      ['unprovable'],
    ],
    [
      'a wildcard re-export of the package',
      {
        ...workspace({ main: 'src/main.ts' }, use('./all.js')),
        'apps/b/all.js': "export * from '@shop/prices';\n",
      },
      ['unprovable'],
    ],
    ['an alias for src', aliased("{ '@': '/src' }", '@/shared/rates'), ['unprovable']],
    [
      'any alias',
      aliased("{ a: 'b', 'ui': path.resolve(__dirname, 'src', 'shared'), 'c': 'd' }", 'ui/rates', DELETED),
      ['unprovable'],
    ],
    [
      'a list of aliases',
      aliased("[{ find: 'money', replacement: fileURLToPath(new URL('./src/shared/rates', url)) }]", 'money'),
      ['unprovable'],
    ],
    [
      'an alias whose file only changes its extension',
      { ...aliased('{}', '@/shared/rates', DELETED), 'src/shared/rates.js': '«|export function tax() {}\n»' },
      [],
    ],
    ["SvelteKit's $lib", { 'src/lib/index.js': DELETED, 'src/routes/page.js': use('$lib') }, ['unprovable']],
  ])('%s', check('a.js'));
});

describe('JSX', () => {
  const view = (...lines: string[]) =>
    `export function View(p) {\n  return <div>\n${lines.join('\n')}\n</div>;\n}\n`;

  test.each<Row>([
    ['an inline handler', view('<a« onClick={() => p.go()}|» />'), ['base a.jsx:3']],
    [
      'the second of two equal handlers',
      view('<a onClick={p.go} />', '<b« onClick={p.go}|» />'),
      ['base a.jsx:4'],
    ],
    ['an edited handler', view('<a onClick={() => p.go(«1|2»)} />'), []],
    [
      'a handler beside an edited one',
      view('<a« onClick={() => p.stop()}|» />', '<b onClick={() => p.go(«1|2», p.id)} />'),
      ['base a.jsx:3'],
    ],
    ['a named handler with another event', view('<a «onClick|onBlur»={p.go} />'), ['candidate a.jsx:3']],
    ['a conditional element', view('«{p.error && <p>Failed</p>}|»'), ['base a.jsx:3']],
    ['the rows of a list', view('«{p.rows.map((row) => (<li />))}|»'), ['base a.jsx:3']],
    ['an element that is always rendered', view('«<p>Hello</p>|»'), []],
    ['an element that loses its condition', view('«{p.error && <p />}|<p />»'), []],
    ['an element with another in its place', view('{p.error && «<p>Failed</p>|<Alert />»}'), []],
    [
      'markup that moves to another file',
      {
        'a.jsx': view('«{p.on && <a onClick={p.go} />}|<Link {...p} />»'),
        'b.jsx': '«|export const Link = (p) => p.on && <a onClick={p.go} />;»',
      },
      [],
    ],
    ['an unused component', 'export const a = 1;\n«function B(p) { return <a onClick={p.go} />; }|»', []],
  ])('%s', check('a.jsx'));
});

describe('assets', () => {
  const PICTURE = { 'src/img/cart.png': '«x|»' };
  const USED = ['unprovable'];

  test.each<Row>([
    ['in markup', { ...PICTURE, 'src/A.vue': '<template><img src="./img/cart.png" /></template>' }, USED],
    ['in a srcset', { ...PICTURE, 'index.html': '<img srcset="a.png 1x, /src/img/cart.png 2x">' }, USED],
    ['in url()', { ...PICTURE, 'src/css/a.css': 'a { background: url(../img/cart.png?v=1) }' }, USED],
    ['through an alias', { ...PICTURE, 'src/a.js': "import cart from '@/img/cart.png';" }, USED],
    ['a partial of Sass', { 'css/_colors.scss': '«$a: 1;|»', 'css/main.scss': "@use 'colors';" }, USED],
    ['in a comment', { ...PICTURE, 'src/a.css': '/* url(img/cart.png) */' }, []],
    [
      'on another host',
      { ...PICTURE, 'src/a.css': 'a { background: url(https://a.test/img/cart.png) }' },
      [],
    ],
    ['in another folder', { ...PICTURE, 'src/a.css': 'a { background: url(./cart.png) }' }, []],
    [
      'a style sheet that still answers to its name',
      { 'a/base.css': '«a {}|»', 'a/base.scss': '«|a {}»', 'a/main.scss': "@import './base';" },
      [],
    ],
  ])('%s', check('a.js'));
});

describe('keys of data', () => {
  const settings = (yaml: string, use: string) => ({
    'shop.yaml': yaml,
    'load.js': "export const shop = parse(read('shop.yaml'));\n",
    'page.js': `import { shop } from './load.js';\nexport const show = (user) =>\n  ${use};\n`,
  });
  const READ = ['candidate page.js:3'];

  test.each<Row>([
    ['a key that is read', settings('a: 1\n«size: 2\n|»', 'shop.size'), READ],
    ['a nested key', settings('db:\n  a: 1\n«  host: b\n|»', 'shop.db.host'), READ],
    ['a path in a string', settings('cart:\n  a: 1\n«  title: b\n|»', "translate('cart.title')"), READ],
    ['a property of something else', settings('a: 1\n«size: 2\n|»', 'user.size'), []],
    ['a changed value', settings('size: «1|2»\n', 'shop.size'), []],
    [
      'imported JSON',
      {
        'a.json': '{ «"size": 1, |»"b": 2 }',
        'a.js': "import a from './a.json';\nexport const f = () =>\n  a.size;\n",
      },
      ['candidate a.js:3'],
    ],
  ])('%s', check('a.js'));
});
