// Tests `verdict flag`, the files that it stores, and how its target is resolved.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { resolveTarget } from '../../../server/src/features/function-analysis/resolve-target';
import type { MutantReport, Report } from '../../../server/src/model/results/report';
import { formatFlag, parseFlag } from '../../../server/src/workspace/store/flag-format';
import { createNodeProject } from '../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../support/test-repository';

const EXCESS = createNodeProject(
  lines('exports.excess = (x, top) => { return Math.max(x - top, 0); };', 'exports.other = (x) => x + 1;'),
  'assert.deepEqual([shop.excess(1, 9), shop.excess(11, 9)], [0, 2]);',
);
/** At the boundary both branches give the same number. */
const TERNARY_EDIT: FileChanges = { 'shop.js': ['Math.max(x - top, 0)', 'top < x ? x - top : 0'] };
const FLAG = { version: 1, id: 'abc123', file: 'shop.js', original: '<', replacement: '<=' };

const verifyWithMutants = (repository: TestRepository, ...args: string[]): Report =>
  JSON.parse(repository.runCli(['verify-diff', '--mutate', '--json', ...args]).stdout);
const filterMutants = (status: MutantReport['status'], { mutation }: Report) =>
  mutation?.mutants.filter((mutant) => mutant.status === status) ?? [];

/** The id of the boundary mutant, read from the error message that lists the function's mutants. */
function findBoundaryMutantId(repository: TestRepository): string {
  const { stderr } = repository.runCli(['flag', 'shop.js::excess', '0']);
  return /(\w+) \(line 1, `<` changed to `<=`\)/.exec(stderr)?.[1] ?? expect.fail(stderr);
}

test('a flagged survivor stays visible and lets the change be SAFE, and a killed mutant stays killed', () => {
  const repository = new TestRepository(EXCESS, TERNARY_EDIT);
  const before = verifyWithMutants(repository);
  const [survivor] = filterMutants('survived', before);
  const ids = [survivor!.id, filterMutants('killed', before)[0]!.id];
  expect(filterMutants('survived', before)).toMatchObject([
    { replacement: '<=', tests: [expect.stringContaining('shop.test.js')] },
  ]);

  const flagged = repository.runCli(['flag', 'shop.js::excess', ...ids, '--reason', 'Both branches give 0.']);
  expect(flagged).toMatchObject({ status: 0, stdout: expect.stringContaining('Next: verdict verify-diff') });
  repository.write({ 'shop.js': ['exports.excess', '// Moved down.\nexports.excess'] });

  const after = verifyWithMutants(repository);
  expect(after.verdict).toBe('SAFE');
  expect(filterMutants('equivalent', after)).toMatchObject([
    { id: ids[0], line: 2, reason: 'Both branches give 0.' },
  ]);
  expect(filterMutants('killed', after).map(({ id }) => id)).toContain(ids[1]);
  expect(after.notes).toEqual([
    expect.stringContaining('This change itself marks 1 mutant'),
    expect.stringContaining(`verdict flag shop.js ${ids[1]} --remove`),
  ]);
});

test('a flag does not count if it comes from a patch, is not staged, or is for another edit', async () => {
  const repository = new TestRepository(EXCESS, TERNARY_EDIT).stage();
  const id = findBoundaryMutantId(repository);
  const file = `.verdict/flags/${id}.json`;
  repository.runCli(['flag', 'shop.js', id]);
  expect(verifyWithMutants(repository, '--staged')).toMatchObject({
    reasonCode: 'mutant-survived',
    notes: [expect.stringContaining('Stage .verdict/flags')],
  });

  const flag = fs.readFileSync(path.join(repository.root, file), 'utf8');
  const patch = (...paths: string[]) => repository.git('diff', '--cached', '--', ...paths);
  repository.stage();
  const whole = patch();
  const code = patch('shop.js');
  repository.git('reset', '-q', '--hard');
  const verify = (diff: string) => repository.runCli(['verify-diff', '--mutate', '--diff', '-'], diff).stdout;
  const refused = verify(whole);
  expect(refused).toMatch(/^\[UNPROVEN\].*never from a patch/s);
  expect(refused).toContain(`Run by shop.test.js::shop (mutant id ${id})`);

  repository.write({ [file]: flag });
  const accepted = verify(code);
  expect(accepted).toMatch(/^\[SAFE\].*Marked as equivalent\n {2}shop.js:1 {2}`<` changed to `<=`/s);
  expect(accepted).not.toContain('This change itself');

  repository.write({ ...TERNARY_EDIT, [file]: flag.replace('"<="', '">"') });
  expect((await repository.verify({ mutate: true })).report.reasonCode).toBe('mutant-survived');
});

test('a flag keeps its reason, comments and unknown keys, and can be removed after its source file is deleted', () => {
  const repository = new TestRepository(EXCESS, TERNARY_EDIT);
  const id = findBoundaryMutantId(repository);
  const storedIn = `.verdict/flags/${id}.json`;
  const read = () => fs.readFileSync(path.join(repository.root, storedIn), 'utf8');
  const flag = (...args: string[]) =>
    JSON.parse(repository.runCli(['flag', 'shop.js', id, '--json', ...args]).stdout);

  flag('--reason', 'first');
  expect(read()).toBe(`${JSON.stringify({ ...FLAG, id, reason: 'first' }, null, 2)}\n`);
  repository.write({ [storedIn]: ['"version"', '// Ask Ann.\n  "by": "Ann",\n  "version"'] });
  const edited = read();
  expect(flag().flagged).toMatchObject([{ id, reason: 'first', storedIn }]);
  flag('--reason', 'second');
  expect(read()).toBe(edited.replace('first', 'second'));

  repository.write({ 'shop.js': null });
  expect(flag('--remove').removed).toMatchObject([{ id }]);
  expect(fs.readdirSync(path.join(repository.root, '.verdict/flags'))).toEqual([]);
});

test('bad input gives one message and writes nothing', () => {
  const repository = new TestRepository(EXCESS, TERNARY_EDIT);
  const id = findBoundaryMutantId(repository);
  const expectRefusal = (args: string[], message: string) => {
    const before = repository.hashFiles(repository.home);
    const { status, stdout, stderr } = repository.runCli(args);
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/^verdict: .*\n$/);
    expect(stderr).toContain(message);
    expect(repository.hashFiles(repository.home)).toEqual(before);
  };
  expectRefusal(['flag', 'shop.js', id, id.slice(0, 6)], `It has ${id} (`);
  expectRefusal(['flag', 'shop.js::other', id], 'That one is at shop.js:1, in excess.');
  expectRefusal(['flag', 'shop.js', id, '--remove'], 'has no flag');

  fs.mkdirSync(path.join(repository.home, 'elsewhere'));
  repository.link('.verdict', path.join(repository.home, 'elsewhere'));
  expectRefusal(['flag', 'shop.js', id], '.verdict is a link');
  fs.unlinkSync(path.join(repository.root, '.verdict'));

  repository.write({ [`.verdict/flags/${id}.json`]: JSON.stringify({ ...FLAG, id, version: 2 }) });
  expectRefusal(['flag', 'shop.js', id], 'newer Verdict');
  expectRefusal(['flag', 'shop.js', id, '--remove'], 'newer Verdict');
  expectRefusal(['verify-diff', '--mutate'], 'newer Verdict');
});

describe("a flag's file", () => {
  const text = (fields: object) => JSON.stringify({ ...FLAG, ...fields }, null, 2);

  test.each([
    ['', '"version" must be 1'],
    [text({}).slice(0, -10), 'on line 6'],
    [`<<<<<<< HEAD\r\n${text({})}\r\n=======\r\n>>>>>>> other\r\n`, 'merge conflict'],
    [text({ original: null }), '"original" must be a string'],
    [text({ reason: 5 }), '"reason" must be a string'],
    [text({ id: 'def456' }), '"id" must be abc123'],
  ])('%j is refused', (content, message) => {
    expect(() => parseFlag('abc123.json', 'abc123', content)).toThrow(message);
  });

  test('may hold any reason', () => {
    const flag = { ...FLAG, reason: 'a "b"\n<<<<<<< é\\' };
    for (const existing of [undefined, text({})]) {
      expect(parseFlag('abc123.json', 'abc123', formatFlag(flag, existing)).reason).toBe(flag.reason);
    }
  });
});

describe('a target', () => {
  const FILES = {
    'src/cart.py': lines(
      'class Cart:',
      '    @property',
      '    def total(self):',
      '        def add(a, b):',
      '            return a + b',
      '    @total.setter',
      '    def total(self, value): self.value = value',
      '    def size(self): return 1',
      'class Bag:',
      '    def size(self): return 2',
      '@overload',
      'def parse(x: int): ...',
      'def parse(x): return x',
      'double = lambda x: x * 2',
    ),
    'src/cart.ts': lines(
      'export const f = () => 1, g = (function () { return 2; }) as F;',
      'export default function () { function inner() {} }',
      'class Cart {',
      '  @logged',
      '  total() { return [1].map((x) => x); }',
      '  #tax = () => 3;',
      '}',
      "const api = { get() {}, 'put': async () => {} };",
    ),
    'old.js': lines(
      'module.exports = { a() {} };',
      'Cart.prototype.add = function () {};',
      'exports.b = () => 1;',
    ),
    'README.md': 'Hello.',
  };
  const createResolver = () => {
    const { root } = new TestRepository(FILES);
    return (text: string) => resolveTarget(text, path.join(root, 'src'), new AbortController().signal);
  };

  test('names each kind of function, relative to the current folder or to the root', async () => {
    const resolve = createResolver();
    const names = async (file: string) => (await resolve(file)).functions.map(({ name }) => name).join(' ');
    expect(await names('cart.py')).toBe(
      'Cart.total Cart.total.add Cart.total Cart.size Bag.size parse double',
    );
    expect(await names('src/cart.ts')).toBe('f g default default.inner Cart.total Cart.#tax api.get api.put');
    expect(await names('../old.js')).toBe('a Cart.add b');

    const locate = async (text: string) => {
      const { label, definitions, lines: source } = await resolve(text);
      const toLine = ({ start }: { start: number }) => source.toPosition(start).line;
      return [label, ...definitions.map(({ span, statement }) => [toLine(span), toLine(statement.span)])];
    };
    expect(await locate('cart.py::Cart::total')).toEqual(['src/cart.py::Cart.total', [2, 2], [6, 6]]);
    expect(await locate('cart.py::add')).toEqual(['src/cart.py::Cart.total.add', [4, 4]]);
    expect(await locate('cart.ts::total')).toEqual(['src/cart.ts::Cart.total', [4, 4]]);
  });

  test('that is unknown is answered with the nearest names', async () => {
    const resolve = createResolver();
    for (const [text, message] of Object.entries({
      'cart.py::prase': 'has no function prase. It has parse,',
      'cart.py::Bag': 'It has Bag.size,',
      'cart.py::size': 'several functions named size: Cart.size and Bag.size',
      'crat.py': 'There is no file src/crat.py. The nearest: src/cart.py',
      '.': 'src is a folder',
      '../README.md': 'not Python, JavaScript or TypeScript',
      '../../outside.py': 'lies outside the project',
      'cart.py::': 'is not a target',
    })) {
      await expect(resolve(text)).rejects.toThrow(message);
    }
  });
});
