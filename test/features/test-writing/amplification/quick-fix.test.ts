// The quick fix on code that needs a fixture, under real runners that stay alive between rounds.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { TestGap } from '../../../../server/src/features/function-analysis/test-gap';
import { runQuickFix } from '../../../support/quick-fix';
import { lines, TestRepository } from '../../../support/test-repository';

const isDroppedCall = (gap: TestGap) =>
  gap.code === 'surviving-mutant' && gap.mutant.original.includes('.send(');

test('a Python test that lacks only an assertion gets it', async () => {
  const tests = lines(
    'from unittest.mock import Mock',
    'import pytest',
    'from orders import place',
    '@pytest.fixture',
    'def mailer():',
    '    return Mock()',
    'def test_place(mailer):',
    '    result = place(mailer, 20)',
    '    assert result == 20',
  );
  const repository = new TestRepository(
    {
      'pytest.ini': lines('[pytest]', 'pythonpath = .'),
      'orders.py': lines('def place(mailer, amount):', '    return amount'),
      'test_orders.py': tests,
    },
    { 'orders.py': ['    return', '    mailer.send(amount)\n    return'] },
  );
  const { texts } = await runQuickFix(repository, true, isDroppedCall);
  expect(texts).toEqual({ 'test_orders.py': `${tests}    mailer.send.assert_called_once_with(20)\n` });
});

test('one argument of a call is asserted where another differs in each run', async () => {
  const tests = lines(
    'from unittest.mock import Mock',
    'import pytest',
    'from accounts import reset',
    '@pytest.fixture',
    'def mailer():',
    '    return Mock()',
    'def test_reset(mailer):',
    '    reset(mailer, "ann")',
    '    mailer.send.assert_called_once()',
  );
  const repository = new TestRepository(
    {
      'pytest.ini': lines('[pytest]', 'pythonpath = .'),
      'accounts.py': lines(
        'import secrets',
        'def reset(mailer, name):',
        '    mailer.send(token=secrets.token_hex())',
      ),
      'test_accounts.py': tests,
    },
    { 'accounts.py': ['token_hex()', 'token_hex(), user=name'] },
  );
  const { texts } = await runQuickFix(
    repository,
    true,
    (gap) => gap.code === 'surviving-mutant' && gap.mutant.original === ', user=name',
  );
  expect(texts).toEqual({
    'test_accounts.py': `${tests}    assert mailer.send.call_args.kwargs.get("user") == "ann"\n`,
  });
});

test('an edit moves to a test with data, whose objects are asserted by their names', async () => {
  const repository = new TestRepository(
    {
      'pytest.ini': lines('[pytest]', 'pythonpath = .'),
      'kinds.py': lines('class Order:', '    NEWEST = "newest"'),
      'shelf.py': lines(
        'from kinds import Order',
        'class Book:',
        '    pass',
        'def list_books(store, order=None):',
        '    books = list(store.books)',
        '    return books',
      ),
      'test_shelf.py': lines(
        'from unittest.mock import Mock',
        'import pytest',
        'from shelf import Book, list_books',
        '@pytest.fixture',
        'def store():',
        '    return Mock(books=[])',
        'def test_empty(store):',
        '    assert list_books(store) == []',
        'def test_two(store):',
        '    first = Book()',
        '    second = Book()',
        '    store.books = [first, second]',
        '    assert list_books(store) == [first, second]',
      ),
    },
    { 'shelf.py': ['    return', '    if order == Order.NEWEST:\n        books.reverse()\n    return'] },
  );
  const { texts } = await runQuickFix(repository, false, ({ code }) => code === 'uncovered-statement');
  expect(texts['test_shelf.py']).toContain('from kinds import Order\n');
  expect(texts['test_shelf.py']).toContain(
    lines('    result = list_books(store, order=Order.NEWEST)', '    assert result == [second, first]'),
  );
});

test('a Jest test that lacks only an assertion gets it', async () => {
  const head = lines(
    "const { place } = require('./orders');",
    "test('places', () => {",
    '  const mailer = { send: jest.fn() };',
    '  const result = place(mailer, 20);',
    '  expect(result).toBe(20);',
  );
  const repository = new TestRepository(
    {
      'package.json': JSON.stringify({ scripts: { test: 'jest' } }),
      'orders.js': lines('exports.place = (mailer, amount) => {', '  return amount;', '};'),
      'orders.test.js': `${head}});\n`,
    },
    { 'orders.js': ['  return', '  mailer.send(amount);\n  return'] },
  ).withNodeModules();
  const { texts } = await runQuickFix(repository, true, isDroppedCall);
  expect(texts['orders.test.js']).toMatch(/expect\(mailer\.send\)\.toHaveBeenCalledWith\(20\);\n\}\);\n$/);
  expect(texts['orders.test.js']).toContain(head);
  expect(texts['orders.test.js']?.match(/test\(/g)).toHaveLength(1);
});

test.each([
  [
    'a subclass in another file fails it',
    'amount + 1',
    {
      'test_large.py': lines(
        'import test_orders',
        'class TestLarge(test_orders.TestOrders):',
        '    amount = 500',
      ),
    },
    /TestLarge.* failed with it/,
  ],
  ['it depends on the order of a set', 'list(set("abcdef"))', {}, /it failed|order of a set/],
])('an assertion is not added if %s', async (_name, argument, files, reason) => {
  const repository = new TestRepository(
    {
      ...files,
      'pytest.ini': lines('[pytest]', 'pythonpath = .'),
      'orders.py': lines('def place(mailer, amount):', '    return True'),
      'test_orders.py': lines(
        'from unittest.mock import Mock',
        'from orders import place',
        'class TestOrders:',
        '    amount = 2',
        '    def test_place(self):',
        '        mailer = Mock()',
        '        result = place(mailer, self.amount)',
        '        assert result',
      ),
    },
    { 'orders.py': ['    return', `    mailer.send(${argument})\n    return`] },
  );
  // The search and the first run of the proof then agree on the order.
  repository.env.PYTHONHASHSEED = '0';
  expect(await runQuickFix(repository, true, isDroppedCall)).toMatchObject({
    reasons: [expect.stringMatching(reason)],
  });
});

const LOG_FUNCTION = [
  'import os',
  'def log(word):',
  '    with open(os.path.join(os.environ["TEST_HOME"], "log"), "a") as file:',
  '        file.write(f"{os.getpid()} {word}\\n")',
];

test.each([
  [
    'pytest',
    {
      'pytest.ini': lines('[pytest]', 'pythonpath = .'),
      'conftest.py': lines(
        'import pytest',
        'from log import log',
        '@pytest.fixture(scope="session", autouse=True)',
        'def database():',
        '    log("set-up")',
        '    yield',
        '    log("teardown")',
      ),
      'test_orders.py': lines(
        'from unittest.mock import Mock',
        'from log import log',
        'from orders import place',
        'log("import")',
        'def test_place():',
        '    mailer = Mock()',
        '    assert place(mailer, 20, "shop") == "small"',
      ),
    },
  ],
  [
    'unittest',
    {
      'test_orders.py': lines(
        'import unittest',
        'from unittest.mock import Mock',
        'from log import log',
        'from orders import place',
        'log("import")',
        'class TestOrders(unittest.TestCase):',
        '    @classmethod',
        '    def setUpClass(cls):',
        '        log("set-up")',
        '    @classmethod',
        '    def tearDownClass(cls):',
        '        log("teardown")',
        '    def test_place(self):',
        '        mailer = Mock()',
        '        self.assertEqual(place(mailer, 20, "shop"), "small")',
      ),
      'verdict.json': '{ "testCommand": "python -m unittest" }',
    },
  ],
])('%s runs all rounds in one process, and tears down what it set up', async (_runner, files) => {
  const head = ['def place(mailer, amount, channel):', '    mailer.open()', '    if amount > 100:'];
  const repository = new TestRepository(
    {
      ...files,
      'log.py': lines(...LOG_FUNCTION),
      'orders.py': lines(...head, '        pass', '    return "small"'),
    },
    { 'orders.py': ['        pass', '        if channel == "phone":\n            return "call back"'] },
  );
  const { texts, rounds } = await runQuickFix(repository, false, ({ range }) => range.start.line === 5);
  expect(texts['test_orders.py']).toMatch(/place\(mailer, 101, "phone"\).*"call back"/s);

  const log = fs.readFileSync(path.join(repository.home, 'log'), 'utf8');
  const listProcesses = (word: string) => log.match(new RegExp(`\\d+(?= ${word})`, 'g')) ?? [];
  const imports = listProcesses('import');
  expect(rounds).toBeGreaterThan(1);
  expect(
    Math.max(...imports.map((id) => imports.filter((other) => other === id).length)),
  ).toBeGreaterThanOrEqual(rounds);
  expect(listProcesses('teardown')).toEqual(listProcesses('set-up'));
});

test('a copy that never ends, or leaves a rejection unhandled, does not stop the others', async () => {
  const repository = new TestRepository(
    {
      'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node --test' } }),
      'orders.js': lines(
        'export async function place(mailer, amount) {',
        '  if (amount === 100) await new Promise(() => {});',
        "  if (amount === 99) Promise.reject(new Error('lost'));",
        "  return 'small';",
        '}',
      ),
      'orders.test.js': lines(
        "import assert from 'node:assert';",
        "import { mock, test } from 'node:test';",
        "import { place } from './orders.js';",
        "test('places', async () => {",
        '  const mailer = { send: mock.fn() };',
        "  assert.equal(await place(mailer, 20), 'small');",
        '});',
      ),
    },
    {
      'orders.js': [
        "  return 'small';",
        "  if (amount > 100) return mailer.send() ?? 'large';\n  return 'small';",
      ],
    },
  );
  const { texts } = await runQuickFix(repository, false, () => true);
  expect(texts['orders.test.js']).toMatch(/place\(mailer, 101\).*'large'/s);
});
