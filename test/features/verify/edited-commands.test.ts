// Verifications of a change that edits the test command, and of a command with steps that are left out.
import { expect, test } from 'vitest';
import { lines, TestRepository } from '../../support/test-repository';

test("a failure that only the base's script shows counts", async () => {
  const manifest = (test: string): string => JSON.stringify({ type: 'module', scripts: { test } });
  const repository = new TestRepository(
    {
      'package.json': manifest('node --test --conditions=strict'),
      'shop.js': lines('export function total(price, count) {', '  return price * count;', '}'),
      'shop.test.js': lines(
        "import assert from 'node:assert';",
        "import { test } from 'node:test';",
        "import { total } from './shop.js';",
        "const count = process.execArgv.includes('--conditions=strict') ? 3 : 2;",
        "test('total', () => assert.equal(total(2, count), 2 * count));",
      ),
    },
    { 'package.json': manifest('node --test'), 'shop.js': ['price * count', 'price + count'] },
  );
  const { report } = await repository.verify();
  expect(report.reasonCode).toBe('tests-weakened');
  expect(report.reason).toContain(
    "total (fails under the base's command, `node --test --conditions=strict`)",
  );
});

test('a left-out step excuses only the failures that it could explain', async () => {
  const repository = new TestRepository(
    {
      '.gitignore': lines('.env'),
      'verdict.json': '{ "knownFailures": ["test_shop.Shop.test_gone"] }',
      Makefile: lines('include .env', 'export', 'test:', '\tpython -m unittest', 'lint:', '\truff .'),
      'shop.py': lines('import os', 'def total(price, count):', '    return price * count'),
      'test_shop.py': lines(
        'import unittest, shop',
        'class Shop(unittest.TestCase):',
        '    def test_total(self):',
        '        self.assertEqual(shop.total(2, 3), 6)',
      ),
    },
    { Makefile: ['ruff .', 'ruff check'], 'shop.py': ['price * count', 'count * price'] },
  );
  repository.write({ '.env': lines('SHOP_DB_HOST=live', 'SHOP_RATE=1') });
  const { report } = await repository.verify();
  expect(report.verdict, report.reason).toBe('SAFE');
  expect(report.notChecked?.map(({ file }) => file)).toEqual(['Makefile']);
  expect(report.notes.join()).toMatch(/without the variables of \.env.*matches test_shop\.Shop\.test_gone/);

  repository.write({ 'shop.py': ['count * price', 'count + price'] });
  expect((await repository.verify()).report.verdict).toBe('UNSAFE');

  repository.write({ 'shop.py': ['count + price', 'count * price * int(os.getenv("SHOP_RATE", 0))'] });
  expect((await repository.verify()).report).toMatchObject({
    reasonCode: 'coverage-unknown',
    reason: expect.stringContaining('fails without the variables of .env'),
  });
});
