// Checks what a skeleton takes from the nearest test of its file, and the example input that is made from that test.
import { describe, expect, test } from 'vitest';
import { applySkeletons, lines, type SkeletonFixture } from './skeleton-fixture';

/** The skeleton without its comments and all that follows it, and the example input. */
async function write(fixture: SkeletonFixture) {
  const { test: text, inputExample } = (await applySkeletons(fixture))!;
  const code = text.replace(/^ *(#|\/\/|@.*skip).*\n/gm, '');
  return { code, inputExample };
}

describe('Python', () => {
  const ORDERS = lines(
    'class Orders:',
    '    def __init__(self, repo, mailer): pass',
    '    def place(self, user, amount):',
    '        if amount > 1000:',
    '            notify(user)',
    '        if amount < 0:',
    '            raise ValueError(amount)',
    '    async def cancel(self, user, reason):',
    '        return reason',
  );
  const TESTS = lines(
    'import pytest',
    'from orders import Orders',
    'def test_unrelated(tmp_path):',
    '    assert tmp_path',
    'def test_place(service, repo):',
    '    """Places an order."""',
    '    unused = 1',
    '    repo.add("ann")',
    '    assert service.place("ann", 20) == 20',
  );
  const writeFor = (code: string, tests = TESTS, source = ORDERS) =>
    write({
      runner: 'pytest',
      files: { 'orders.py': source.replace(code, `«${code}»`), 'tests/test_orders.py': tests },
    });

  test('a very long test is not copied', async () => {
    const { code } = await writeFor(
      'notify(user)',
      TESTS + '    assert service.place("bob", 1)\n'.repeat(50),
    );
    expect(code).not.toContain('bob');
    expect(code).toContain('.place(');
  });

  test('a test that calls the function is copied, with its fixtures and without its expected values', async () => {
    expect(await writeFor('notify(user)')).toEqual({
      code: lines(
        'def test_orders_place_when_amount_above_1000(service, repo):',
        '    unused = 1',
        '    repo.add("ann")',
        '    assert service.place("ann", 20) == ...',
      ),
      inputExample: 'service.place("ann", 20)',
    });
  });

  test('on the way to an error, its set-up and its call are kept', async () => {
    expect((await writeFor('raise ValueError(amount)')).code).toBe(
      lines(
        'def test_orders_place_when_amount_below_0(service, repo):',
        '    repo.add("ann")',
        '    with pytest.raises(ValueError):',
        '        service.place(user="ann", amount=20)',
      ),
    );
  });

  test('a method that no test calls gets the object and the arguments of its neighbor', async () => {
    const { code, inputExample } = await writeFor('return reason');
    expect(code).toContain('    result = asyncio.run(service.cancel(user="ann", reason=...))\n');
    expect(inputExample).toBe('service.cancel("ann", reason)');
  });

  test('an asynchronous test lends its mark and its class, but not its table', async () => {
    const tests = lines(
      'import pytest',
      'from orders import Orders',
      'class TestOrders:',
      '    @pytest.mark.asyncio',
      '    @pytest.mark.parametrize("n", [1])',
      '    async def test_a(self, repo, n, other):',
      '        assert await repo.find(n)',
      'def test_last(): pass',
    );
    expect((await writeFor('return reason', tests)).code).toBe(
      lines(
        '    @pytest.mark.asyncio',
        '    async def test_orders_cancel_gives_the_expected_result(self, repo):',
        '        instance = Orders(repo=repo, mailer=...)',
        '        result = await instance.cancel(user=..., reason=...)',
        '        assert result == ...',
        'def test_last(): pass',
      ),
    );
  });

  test('an example has the value of a variable of the test, or else the name of the parameter', async () => {
    const tests = lines(
      'def test_a():',
      '    orders = Orders(Mock(), Mock())',
      '    assert orders.place("a", 1)',
    );
    expect((await writeFor('notify(user)', tests)).inputExample).toBe('Orders(Mock(), Mock()).place("a", 1)');
    expect((await writeFor('notify(user)', '')).inputExample).toBe(
      'Orders(repo, mailer).place(user, amount)',
    );
    const source = 'def fee(weight, express=False, *, zone): return 1';
    expect((await writeFor('return 1', '', source)).inputExample).toBe('(weight, zone=zone)');
  });

  test("a view is reached through the client, in the client's class", async () => {
    const tests = lines(
      'from django.test import TestCase',
      'class ViewTests(TestCase):',
      '    def test_index(self):',
      '        response = self.client.get(',
      '            "/",',
      '        )',
      '        self.assertEqual(response.status_code, 200)',
      'class ModelTests(TestCase):',
      '    def test_a(self): pass',
    );
    const files = { 'views.py': 'def detail(request, pk):\n    «return 1»\n', 'test_views.py': tests };
    expect((await write({ runner: 'unittest', files })).code).toContain(
      lines(
        '    def test_detail_gives_the_expected_result(self):',
        '        response = self.client.get(',
        '            "/",',
        '        )',
        '        self.assertEqual(response.status_code, ...)',
        'class ModelTests(TestCase):',
      ),
    );
  });

  test('an attribute from setUp stands for the parameter of its name', async () => {
    const tests = lines(
      'import unittest',
      'class T(unittest.TestCase):',
      '    def setUp(self):',
      '        self.db = connect()',
      '    def test_a(self): pass',
    );
    const { code } = await writeFor('return 1', tests, 'def stock(db, name): return 1');
    expect(code).toContain('result = stock(db=self.db, name=...)');
  });
});

describe('JavaScript and TypeScript', () => {
  const REACT = JSON.stringify({ dependencies: { react: '*', '@testing-library/react': '*' } });
  const BADGE = 'export function Badge({ count }) { return <b>{count > 9 ? «"many"» : count}</b>; }';

  test('a skeleton joins the group of the nearest test, and uses what its hooks set up', async () => {
    const source = lines(
      'export class Shop {',
      '  constructor(repo: Repo) {}',
      '  async find(id: number) {}',
      '  async drop(id: number, db: Db, force: boolean) { «run();» }',
      '}',
    );
    const tests = lines(
      "describe('shop', () => {",
      "  describe('with stock', () => {",
      '    let shop: Shop, db: Db;',
      '    beforeEach(() => { shop = createShop(); });',
      "    it('finds', async () => {",
      '      const id = 3;',
      '      const expected = 4;',
      '      expect(await shop.find(id)).toBe(expected);',
      '    });',
      '  });',
      '});',
    );
    expect(await write({ runner: 'jest', files: { 'shop.ts': source, 'shop.test.ts': tests } })).toEqual({
      code: lines(
        "it.skip('Shop.drop gives the expected result', async () => {",
        '      const id = 3;',
        "      const force = 'TODO' as never;",
        '      const result = await shop.drop(id, db, force);',
        "      expect(result).toEqual('TODO');",
        '    });',
        '  });',
        '});',
      ),
      inputExample: 'shop.drop(3, db, force)',
    });
  });

  test('a component is rendered as its test renders it', async () => {
    const tests = lines(
      "test('few', async ({ user }) => {",
      '  expect.assertions(1);',
      '  renderWithTheme(<Badge count={3} />);',
      "  expect(screen.getByRole('status').textContent).toBe('3');",
      '});',
    );
    const files = { 'package.json': REACT, 'Badge.jsx': BADGE, 'Badge.test.jsx': tests };
    expect((await write({ runner: 'jest', files })).code).toBe(
      tests.replace("test('few'", "test.skip('Badge when count > 9'").replace("'3'", "'TODO'"),
    );
  });

  test.for([
    ['Badge.jsx', BADGE, REACT, 'render(<Badge {...props} />)'],
    [
      'Badge.js',
      BADGE,
      '{"dependencies":{"react":"*"}}',
      'renderToStaticMarkup(createElement(Badge, props))',
    ],
    [
      'hook.js',
      'export const useCount = (by) => «by»;',
      REACT,
      'renderHook(() => useCount(by)).result.current',
    ],
  ])('without a test, %s gets the renderer that the project has', async ([file, source, manifest, piece]) => {
    const files = { 'package.json': manifest!, [file!]: source! };
    expect((await write({ runner: 'vitest', files })).code).toContain(piece);
  });

  test('a route is reached through supertest', async () => {
    const files = {
      'app.js': "app.get('/items', (req, res) => { «res.end();» });",
      'app.test.js': "it('a', async () => {\n  await request(app).get('/').expect(200);\n});\n",
    };
    expect((await write({ runner: 'jest', files })).code).toContain(
      "  await request(app).get('/').expect('TODO');\n",
    );
  });
});
