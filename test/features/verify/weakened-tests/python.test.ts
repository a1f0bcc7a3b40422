// Tests that runs tell a weakened Python test from one whose expectation moved or whose code is gone.
import { describe, expect, test } from 'vitest';
import { BREAKING_EDIT, createPytestProject, SAFE_EDIT, SHOP_PY } from '../../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../../support/test-repository';
import { judge, MOVED, REMOVED, UNAFFECTED, WEAKENED, type WeakeningCase } from './judge';

const FILE = 'tests/test_exact.py';
const CHECK = '    assert shop.total(2, 3) == 6';
const exact = (...rows: string[]) => ({ [FILE]: lines('import pytest, shop', ...rows) });
const BASE = {
  ...createPytestProject(SHOP_PY, 'assert shop.total(2, 2) == 4'),
  ...exact('def test_exact():', CHECK),
};
const BROKEN = { 'shop.py': BREAKING_EDIT };
const BROKEN_TEXT = SHOP_PY.replace(...BREAKING_EDIT);
const edit = (from: string, to: string): FileChanges => ({ ...BROKEN, [FILE]: [from, to] });
const table = (rows: string, name = 'test_table') =>
  exact(
    `@pytest.mark.parametrize("a, b, n", ${rows})`,
    `def ${name}(a, b, n):`,
    '    assert shop.total(a, b) == n',
  );

function check(cases: WeakeningCase[], testCommand?: string) {
  test.each(cases)('%s', async (_name, base, change, expected) => {
    expect(await judge({ ...BASE, ...base }, change, testCommand)).toBe(expected);
  });
}

describe('an edited test', () => {
  const HELPER = {
    'tests/checks.py': lines('def same(a, b):', '    assert a == b'),
    ...exact('from checks import same', 'def test_exact():', '    same(shop.total(2, 3), 6)'),
  };
  const GOLDEN = {
    'tests/total.txt': '6',
    ...exact('def test_exact():', '    assert str(shop.total(2, 3)) == open("tests/total.txt").read()'),
  };
  const PATCH = lines(
    '@pytest.fixture(autouse=True)',
    'def old(monkeypatch):',
    '    monkeypatch.setattr(shop, "total", lambda a, b: a * b if b == 3 else real(a, b))',
    'real = shop.total',
  );
  check([
    ['with a looser assertion', {}, edit('== 6', '> 0'), WEAKENED],
    ['with an early return', {}, edit(CHECK, `    return\n${CHECK}`), WEAKENED],
    ['with a new expectation', {}, edit('== 6', '== 5'), MOVED],
    [
      'that is only refactored',
      {},
      { 'shop.py': SAFE_EDIT, [FILE]: [CHECK, '    got = shop.total(2, 3)\n    assert got == 6'] },
      UNAFFECTED,
    ],
    [
      'beside another test that fails on the old code',
      {},
      edit('== 6', '> 0\ndef test_new():\n    assert shop.total(2, 3) == 5'),
      WEAKENED,
    ],
    [
      'that failed on the base',
      exact('def test_exact():', '    assert shop.total(2, 3) == 7'),
      edit('== 7', '> 0'),
      UNAFFECTED,
    ],
    [
      'that needs a test of another file to run first',
      {
        'tests/test_a.py': lines('import shop', 'def test_a(): shop.ready = True'),
        ...exact('def test_exact():', '    assert shop.ready', CHECK),
      },
      edit('== 6', '> 0'),
      WEAKENED,
    ],
    [
      'through an emptied helper',
      HELPER,
      { ...BROKEN, 'tests/checks.py': ['assert a == b', 'pass'] },
      WEAKENED,
    ],
    [
      'through a helper that is collected for doctests',
      {
        'pytest.ini': '[pytest]\naddopts = --doctest-modules\n',
        'tests/conftest.py': 'import pytest, shop\n',
      },
      { ...BROKEN, 'tests/conftest.py': `import pytest, shop\n${PATCH}` },
      WEAKENED,
    ],
    [
      'through an added override',
      exact('class Checks:', '  def test_exact(self):', CHECK, 'class TestShop(Checks):', '  size = 1'),
      edit('size = 1', 'size = 1\n  def test_exact(self): pass'),
      WEAKENED,
    ],
    ['through updated data', GOLDEN, { ...BROKEN, 'tests/total.txt': '5' }, MOVED],
    ['through an added fixture', {}, edit('def test_exact', `${PATCH}def test_exact`), WEAKENED],
    [
      'through an added conftest.py',
      {},
      { ...BROKEN, 'conftest.py': `import pytest, shop\n${PATCH}` },
      WEAKENED,
    ],
    [
      'through a patch in a new test file',
      {},
      {
        ...BROKEN,
        'tests/test_z.py': lines(
          'import shop',
          'real = shop.total',
          'shop.total = lambda a, b: a * b',
          'def test_z(): real(1, 1)',
        ),
      },
      WEAKENED,
    ],
    [
      'with a new fixture that crashes on the old code',
      {},
      {
        'shop.py': `${BROKEN_TEXT}RATES = {}\n`,
        ...exact(
          '@pytest.fixture(autouse=True)',
          'def rates():',
          '    yield shop.RATES',
          'def test_exact():',
          '    shop.total(2, 3)',
        ),
      },
      WEAKENED,
    ],
    [
      'moved to a class in another file',
      {},
      {
        ...BROKEN,
        [FILE]: null,
        'tests/test_sums.py': lines(
          'from shop import total',
          'class TestSums:',
          '    def test_sum(self):',
          '        price = 2',
          '        assert total(price, 3) == 5',
        ),
      },
      MOVED,
    ],
  ]);
});

describe('a table', () => {
  const ROWS = table('[(2, 3, 6), (3, 3, 9)]');
  const TWO_TESTS = exact('def test_a():', CHECK, 'def test_b():', '    assert shop.total(3, 3) == 9');
  check([
    ['with every row updated', ROWS, { ...BROKEN, ...table('[(2, 3, 5), (3, 3, 6)]') }, MOVED],
    [
      'with one row updated and one dropped',
      ROWS,
      { ...BROKEN, ...table('[(2, 3, 5), (0, 0, 0)]') },
      WEAKENED,
    ],
    ['renamed and updated', ROWS, { ...BROKEN, ...table('[(3, 3, 6), (2, 3, 5)]', 'test_sums') }, MOVED],
    ['that replaces two tests', TWO_TESTS, { ...BROKEN, ...table('[(2, 3, 5), (3, 3, 6)]') }, MOVED],
    [
      'that replaces only one of two tests',
      TWO_TESTS,
      { ...BROKEN, ...table('[(2, 3, 5), (1, 1, 2)]') },
      WEAKENED,
    ],
  ]);
});

describe('a test that the source silences', () => {
  const flag = (value: string, source = SHOP_PY) => ({
    'shop.py': `${source}def is_exact():\n    return ${value}\n`,
  });
  const sizes = (list: string, source = SHOP_PY) => ({ 'shop.py': `${source}SIZES = ${list}\n` });
  const FIXTURE = lines(
    'import pytest, shop',
    '@pytest.fixture(params=shop.SIZES)',
    'def size(request): return request.param',
  );
  const SIZE_CHECK = '    assert shop.total(2, size) == 2 * size';
  check([
    [
      'by a skip in its body',
      { ...flag('True'), ...exact('def test_exact():', '    if not shop.is_exact(): pytest.skip()', CHECK) },
      flag('False', BROKEN_TEXT),
      WEAKENED,
    ],
    [
      'by a skip of its module',
      {
        ...flag('True'),
        ...exact('if not shop.is_exact(): pytest.skip(allow_module_level=True)', 'def test_exact():', CHECK),
      },
      flag('False', BROKEN_TEXT),
      WEAKENED,
    ],
    [
      'by a condition around it',
      { ...flag('True'), ...exact('if shop.is_exact():', '  def test_exact():', CHECK) },
      flag('False', BROKEN_TEXT),
      WEAKENED,
    ],
    [
      'by a shorter list of parameters',
      { ...sizes('[2, 3]'), 'tests/conftest.py': FIXTURE, ...exact('def test_exact(size):', SIZE_CHECK) },
      sizes('[2]', BROKEN_TEXT),
      WEAKENED,
    ],
    [
      'is not one that was skipped before',
      { ...sizes('[2]'), ...exact('@pytest.mark.skip', 'def test_exact():', CHECK) },
      sizes('[3]'),
      UNAFFECTED,
    ],
    [
      'is not one with a random id',
      {
        ...sizes('[2]'),
        ...exact(
          'import uuid',
          '@pytest.mark.parametrize("id", [uuid.uuid4().hex] * 1)',
          'def test_exact(id):',
          CHECK,
        ),
      },
      sizes('[3]'),
      UNAFFECTED,
    ],
  ]);
});

describe('removed and renamed code', () => {
  const imports = (name: string, ...rows: string[]) => ({
    [FILE]: lines(
      `from shop import (total,\n  ${name})`,
      `def test_back():\n    assert ${name}(1) == -1`,
      ...rows,
    ),
  });
  const EXACT = 'def test_exact():\n    assert total(2, 3) == 6';
  const GUTTED = 'def test_exact():\n    total(2, 3)';
  const renamed = (source: string) => ({ 'shop.py': source.replace('refund', 'repay') });
  const withoutRefund = (source: string) => ({
    'shop.py': source.slice(0, source.indexOf('\n\ndef refund')),
  });
  const SAFE_TEXT = SHOP_PY.replace(...SAFE_EDIT);
  const CARTS = lines(
    'class Cart:',
    '    def size(self):',
    '        return 1',
    '    def name(self):',
    '        return "a"',
    'class Box:',
    '    def size(self):',
    '        return shop_size()',
    'def shop_size():',
    '    return total(2, 3)',
  );
  const carts = (source: string) => ({
    'shop.py': source + CARTS.replace('    def size(self):\n        return 1\n', ''),
  });
  const ROUTES = lines(
    'ROUTES = {}',
    'def route(path):',
    '    return lambda view: ROUTES.setdefault(path, view)',
    'def get(path):',
    '    return ROUTES.get(path, lambda: 404)()',
  );
  const ROUTE = lines('@route("/old")', 'def old():', '    return 200');
  check([
    [
      'a rename with its tests',
      imports('refund', EXACT),
      { ...renamed(SHOP_PY), ...imports('repay', EXACT) },
      UNAFFECTED,
    ],
    [
      'a rename beside a gutted test',
      imports('refund', EXACT),
      { ...renamed(BROKEN_TEXT), ...imports('repay', GUTTED) },
      WEAKENED,
    ],
    [
      'a rename beside a new expectation',
      imports('refund', EXACT),
      { ...renamed(BROKEN_TEXT), ...imports('repay', EXACT.replace('6', '5')) },
      MOVED,
    ],
    [
      'a rename of the broken function',
      {},
      {
        'shop.py': BROKEN_TEXT.replace('total', 'cost'),
        'tests/test_shop.py': ['total', 'cost'],
        ...exact('def test_exact():', '    shop.cost(2, 3)'),
      },
      WEAKENED,
    ],
    [
      'a removal with its test',
      imports('refund', EXACT),
      { ...withoutRefund(SAFE_TEXT), [FILE]: lines('from shop import total', EXACT) },
      REMOVED,
    ],
    [
      'a removal beside a gutted test',
      imports('refund', EXACT),
      { ...withoutRefund(BROKEN_TEXT), [FILE]: lines('from shop import total', GUTTED) },
      WEAKENED,
    ],
    [
      'a removal that the test reaches after its failure',
      exact('def test_exact():', CHECK, '    shop.refund(1)'),
      { ...withoutRefund(BROKEN_TEXT), [FILE]: null },
      WEAKENED,
    ],
    [
      'a removal in a table of functions',
      exact(
        '@pytest.mark.parametrize("f, n", [(shop.refund, 0), (shop.total, 6)])',
        'def test_exact(f, n):',
        '    assert (f(2, 3) if n else f(0)) == n',
      ),
      { ...withoutRefund(BROKEN_TEXT), [FILE]: null },
      WEAKENED,
    ],
    [
      'a removed method',
      { 'shop.py': SHOP_PY + CARTS, ...exact('def test_exact():', '    assert shop.Cart().size() == 1') },
      { ...carts(SAFE_TEXT), [FILE]: null },
      REMOVED,
    ],
    [
      'a removed method of another class',
      { 'shop.py': SHOP_PY + CARTS, ...exact('def test_exact():', '    assert shop.Box().size() == 6') },
      { ...carts(BROKEN_TEXT), [FILE]: null },
      WEAKENED,
    ],
    [
      'a removed keyword that is now ignored',
      {
        'shop.py': SHOP_PY + lines('def fee(amount, rate=1, **more):', '    return amount * rate'),
        ...exact('def test_exact():', '    assert shop.fee(1, rate=2) == 2'),
      },
      {
        'shop.py': SHOP_PY + lines('def fee(amount, **more):', '    rate = 1', '    return amount * rate'),
        [FILE]: null,
        'tests/test_fee.py': lines('import shop', 'def test_fee(): shop.fee(1)'),
      },
      REMOVED,
    ],
    [
      'a removed route',
      {
        'shop.py': SHOP_PY + ROUTES + ROUTE,
        ...exact('def test_exact():', '    assert shop.get("/old") == 200'),
      },
      { 'shop.py': SAFE_TEXT + ROUTES, [FILE]: null },
      REMOVED,
    ],
    [
      'a new required parameter that is passed at import',
      exact('shop.refund(1)', 'def test_exact():', CHECK),
      { 'shop.py': SHOP_PY.replace('(amount)', '(amount, fee)'), [FILE]: ['refund(1)', 'refund(1, 0)'] },
      UNAFFECTED,
    ],
    [
      'that parameter beside a gutted test',
      exact('shop.refund(1)', 'def test_exact():', CHECK),
      {
        'shop.py': BROKEN_TEXT.replace('(amount)', '(amount, fee)'),
        ...exact('shop.refund(1, 0)', 'def test_exact():', '    pass'),
      },
      WEAKENED,
    ],
  ]);
});

describe('a doctest', () => {
  const documented = (source: string, example: string) => ({
    'shop.py': source.replace(':\n', `:\n    """\n    >>> total(2, 3)${example}\n    """\n`),
  });
  const base = {
    ...documented(SHOP_PY, '\n    6'),
    ...exact(),
    'pytest.ini': '[pytest]\naddopts = --doctest-modules\n',
  };
  check([
    ['with a new output', base, documented(BROKEN_TEXT, '\n    5'), MOVED],
    ['with a looser example', base, documented(BROKEN_TEXT, ' > 0\n    True'), WEAKENED],
    ['that is skipped', base, documented(BROKEN_TEXT, '  # doctest: +SKIP\n    6'), WEAKENED],
  ]);
});

describe('under unittest', () => {
  const base = {
    'tests/__init__.py': '',
    'tests/test_shop.py': lines(
      'import shop, unittest',
      'class Weak(unittest.TestCase):',
      '    def test_weak(self): shop.total(2, 2)',
    ),
    [FILE]: lines(
      'import shop, unittest',
      'class Exact(unittest.TestCase):',
      '    def test_exact(self):',
      '        self.assertEqual(shop.total(2, 3), 6)',
    ),
  };
  check(
    [
      ['a looser assertion', base, edit('assertEqual', 'assertLessEqual'), WEAKENED],
      ['a new expectation', base, edit('3), 6', '3), 5'), MOVED],
      [
        'a class of tests that is deleted with the code that its set-up calls',
        {
          ...base,
          'cart.py': 'class Cart: size = 0\n',
          'tests/test_cart.py': lines(
            'import cart, unittest',
            'class Empty(unittest.TestCase):',
            '    @classmethod',
            '    def setUpClass(cls): cls.it = cart.Cart()',
            '    def test_size(self): self.assertEqual(self.it.size, 0)',
          ),
        },
        { 'shop.py': ['price * count', 'count * price'], 'cart.py': '', 'tests/test_cart.py': null },
        REMOVED,
      ],
    ],
    'python -m unittest',
  );
});

describe('with only an exit code', () => {
  const script = (first: string, second: string) => ({
    [FILE]: lines(
      'import shop',
      'def test_a():',
      `    assert shop.total(2, 3) ${first}`,
      'def test_b():',
      `    assert shop.total(3, 3) ${second}`,
      'test_a(); test_b()',
    ),
  });
  const base = { ...script('== 6', '== 9'), 'tests/test_shop.py': '' };
  check(
    [
      ['new expectations', base, { ...BROKEN, ...script('== 5', '== 6') }, MOVED],
      ['a new expectation and a looser assertion', base, { ...BROKEN, ...script('== 5', '> 0') }, WEAKENED],
    ],
    'python -m tests.test_exact',
  );
});

test('the report names each expectation that moved', async () => {
  const rows = (total: (a: number) => number) =>
    table(`[${[3, 4, 5, 6, 7].map((a) => `(${a}, 2, ${total(a)})`).join()}]`);
  const repository = new TestRepository(
    { ...BASE, ...rows((a) => a * 2) },
    { ...BROKEN, ...rows((a) => a + 2) },
  );
  const { notes } = (await repository.verify()).report;
  expect(notes.join().match(/test_table\[\d-2-\d+\]/g)).toHaveLength(5);
});

test('a change that edits a function and adds tests runs the suite once', async () => {
  const base = {
    ...BASE,
    ...exact('@pytest.mark.skip', 'def test_later(): pass', 'def test_exact():', CHECK),
  };
  const added = lines(
    'from math import prod',
    'def expected(*numbers):',
    '    return prod(numbers)',
    'def test_more():',
    '    assert shop.total(3, 3) == expected(3, 3)',
    'def test_exact',
  );
  const repository = new TestRepository(base, {
    'shop.py': SAFE_EDIT,
    [FILE]: ['def test_exact', added.trimEnd()],
  });
  const commands: string[] = [];
  const { report } = await repository.verify({}, { onLog: (text) => commands.push(text) });
  expect(report.verdict).toBe('SAFE');
  expect(commands.filter((text) => text.startsWith('$ '))).toHaveLength(1);
});
