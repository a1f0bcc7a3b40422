// Runs `verdict converge` on small projects, under each real test runner.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createPackageJson, createNodeProject, createPytestProject } from '../../support/shop-projects';
import { lines, TestRepository } from '../../support/test-repository';
import { runJsonCommand, readProjectFile } from '../../support/json-cli';

const FEE = lines(
  'def fee(weight: float, express: bool) -> float:',
  '    if weight <= 0:',
  '        raise ValueError("weight")',
  '    base = 5 if weight < 20 else 9',
  '    return base * 2 if express else base',
);

test('pins the boundaries, makes the function SAFE, and adds nothing the second time', async () => {
  const repository = new TestRepository(
    createPytestProject('', 'pass'),
    createPytestProject(FEE, 'assert shop.fee(1, False) == 5'),
  );
  const first = await runJsonCommand(repository, ['converge', 'shop.py::fee']);
  expect(first).toMatchObject({ written: ['tests/test_shop_pinned.py'], residuals: [], isComplete: true });
  const text = readProjectFile(repository, first.written[0]);
  expect(text).toMatch(/with pytest.raises\(ValueError\):\n {8}fee\(0, False\)/);
  expect(text).toMatch(
    /def test_pinned_fee_returns_\d+_when_weight_equals_20\(\):\n {4}assert fee\(20, \w+\) == \d+/,
  );
  expect(first.tests.length).toBeLessThan(4);

  expect((await repository.verify({ mutate: true })).report.verdict).toBe('SAFE');
  expect(await runJsonCommand(repository, ['converge', 'shop.py::fee'])).toMatchObject({
    written: [],
    isComplete: true,
  });
});

test('under unittest, pins a coroutine that needs a setup call and changes its argument, and escapes strings', async () => {
  const source = lines(
    'class Cart:',
    '    def __init__(self, limit):',
    '        self._limit, self._items = limit, []',
    '    def add(self, item: str):',
    '        self._items.append(item)',
    '    async def spill(self, into: list):',
    '        if self._items:',
    "            into.append('\"\\n\\\\')",
  );
  const tests = [
    'import unittest',
    'from shop import Cart',
    'class T(unittest.TestCase):',
    '\tdef test_a(self):',
    "\t\tCart(7).add('tea')",
    '',
  ];
  const repository = new TestRepository({ 'shop.py': source, 'test_shop.py': tests.join('\r\n') });
  const { written, isComplete } = await runJsonCommand(repository, ['converge', 'shop.py::Cart.spill']);
  expect(isComplete).toBe(true);
  const text = readProjectFile(repository, written[0]);
  expect(text).toMatch(/\t\tinstance = Cart\(\d\)\r\n\t\tinto = \[\]\r\n\t\tinstance.add\('[\w-]+'\)\r\n/);
  expect(text).toContain(
    "asyncio.run(instance.spill(into))\r\n\t\tself.assertEqual(into, ['\"\\n\\\\'])\r\n",
  );
});

test('asks for an input that it cannot derive, and remembers the answer', async () => {
  const source = lines(
    'import hashlib',
    'def price(plan: str, seats):',
    '    if hashlib.md5(plan.encode()).digest()[:3] != hashlib.md5(bytes([116, 101, 97]) + b"m").digest()[:3]:',
    '        return None',
    '    return seats * 12',
  );
  const repository = new TestRepository(createPytestProject(source, 'assert shop.price("solo", 2) is None'));
  const asked = await runJsonCommand(repository, ['converge', 'shop.py::price', '--fast']);
  expect(asked.residuals).toContainEqual(
    expect.objectContaining({
      status: 'needs-input',
      line: 5,
      reason: expect.stringContaining('price(plan: str, seats)'),
    }),
  );
  const { written } = await runJsonCommand(repository, [
    'converge',
    'shop.py::price',
    '--fast',
    '--input',
    '("team", 3)',
  ]);
  expect(readProjectFile(repository, written[0])).toContain('assert price("team", 3) == 36');

  repository.write({ [written[0]]: null }).runCli(['purge']);
  expect(fs.readdirSync(repository.env.VERDICT_CACHE_DIR!)).toEqual([]);
  expect(repository.runCli(['converge', 'shop.py::price', '--input', '(1, 2, 3)']).stderr).toContain(
    'is not kept',
  );
  expect(fs.readdirSync(`${repository.root}/.verdict/inputs`)).toHaveLength(1);
  await runJsonCommand(repository, ['converge', 'shop.py::price', '--fast']);
  expect(readProjectFile(repository, written[0])).toContain('price("team", 3)');
  expect(repository.runCli(['converge', 'shop.py::price', '--input', '("team"']).stderr).toContain(
    'is not an input',
  );
});

describe('a function with side effects or a varying result gets no test', () => {
  const expectNoTests = async (
    repository: TestRepository,
    file: string,
    expected: Record<string, RegExp>,
  ) => {
    fs.writeFileSync(`${repository.home}/keep`, '');
    const names = Object.keys(expected);
    const { written, residuals } = await runJsonCommand(repository, [
      'converge',
      ...names.map((name) => `${file}::${name}`),
      '--fast',
    ]);
    expect(written).toEqual([]);
    const reasons: string[] = residuals.map(({ reason }: { reason: string }) => reason);
    for (const name of names) expect(reasons.join('\n')).toMatch(expected[name]!);
    expect(fs.readdirSync(repository.home).sort()).toEqual(['cache', 'keep', 'project']);
  };

  test('in Python', async () => {
    const source = lines(
      'import datetime, os, random, subprocess',
      'HOME = os.environ["TEST_HOME"]',
      'def tidy(n: int):',
      '    try: n > 5 and os.remove(HOME + "/keep")',
      '    except BaseException: pass',
      'def spawn(): return subprocess.run(["touch", HOME + "/made"]).returncode',
      'def toss(): return random.random() < 2',
      'def both(): return list({"a", "b", "c"})',
      'def year(): return datetime.date.today().year',
    );
    await expectNoTests(new TestRepository(createPytestProject(source, 'pass')), 'shop.py', {
      tidy: /tidy tries to delete a file/,
      spawn: /start a process/,
      toss: /toss .* chance/,
      both: /written and dropped/,
      year: /clock/,
    });
  });

  test('in JavaScript', async () => {
    const source = lines(
      "const { rmSync, promises } = require('fs');",
      'const home = process.env.TEST_HOME;',
      "exports.tidy = () => { try { rmSync(home + '/keep'); } catch {} return 1; };",
      "exports.save = async () => { await promises.writeFile(home + '/made', ''); };",
      "exports.later = () => { setTimeout(() => rmSync(home + '/keep'), 50); return 1; };",
      "exports.peek = () => promises.readFile(home + '/made', { flag: 'a+' });",
      'exports.year = () => new Date().getFullYear();',
    );
    await expectNoTests(new TestRepository(createNodeProject(source)), 'shop.js', {
      tidy: /tidy tries to delete a file/,
      save: /save tries to write a file/,
      peek: /peek tries to write a file/,
      later: /timer/,
      year: /clock/,
    });
  });
});

test.for([
  [
    'vitest',
    'vitest run',
    "import { expect, it } from 'vitest'\nimport { label } from './shop'\nit('a', () => expect(label(1)).toBe('few'))\n",
  ],
  ['jest', 'jest', 'const { label } = require("./shop");\ntest("a", () => expect(label(1)).toBe("few"));\n'],
  [
    'mocha',
    'mocha shop.test.js',
    "const { label } = require('./shop');\nit('a', () => require('assert').equal(label(1), 'few'));\n",
  ],
])('%s: a private function is pinned through its public caller', async ([runner, command, tests]) => {
  const source = lines(
    'const isMany = (count) => count >= 12;',
    "function label(count) { return isMany(count) ? 'many' : 'few'; }",
    runner === 'vitest' ? 'export { label };' : 'module.exports = { label };',
  );
  const files = {
    'package.json': createPackageJson({ scripts: { test: command } }),
    'shop.js': source,
    'shop.test.js': tests!,
  };
  const repository = new TestRepository(files).withNodeModules();
  const { written, isComplete } = await runJsonCommand(repository, ['converge', 'shop.js::isMany']);
  expect([written, isComplete]).toEqual([
    [runner === 'mocha' ? 'shop.test.js' : 'shop.pinned.test.js'],
    true,
  ]);
  const expected = {
    vitest: "  expect(label(12)).toBe('many')\n",
    jest: '  expect(label(12)).toBe("many");\n',
    mocha: "  assert.strictEqual(label(12), 'many');\n",
  };
  expect(readProjectFile(repository, written[0])).toContain(expected[runner as keyof typeof expected]);
});

test('TypeScript inputs fit their types, also for a branch without braces', async () => {
  const source = lines(
    'interface Order { readonly id: number; name: string; note?: string }',
    "export function tag(mode: 'x' | 'y', order: Order) {",
    '  const out: string[] = []',
    "  if (mode === 'y' && order.id > 2) out.push(order.name)",
    '  return out',
    '}',
  );
  const repository = new TestRepository({
    'package.json': createPackageJson({ scripts: { test: 'vitest run --globals' } }),
    'shop.ts': source,
    'shop.test.ts': "import './shop'\ntest('loads', () => {})\n",
  }).withNodeModules();
  const { written, residuals } = await runJsonCommand(repository, ['converge', 'shop.ts::tag']);
  expect(residuals).toEqual([]);
  const calls = readProjectFile(repository, written[0]).match(/tag\(.*?\)/g);
  expect(calls).toContainEqual(expect.stringContaining('id: 2,'));
  for (const call of calls!) expect(call).toMatch(/^tag\('[xy]', \{ id: \d+, name: '[\w-]*' \}\)$/);
});
