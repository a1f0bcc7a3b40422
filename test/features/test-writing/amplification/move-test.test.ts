// When a test that was copied from a test of other code gets a file of its own, on syntax alone.
import { expect, test } from 'vitest';
import type { Candidate } from '../../../../server/src/features/test-writing/amplification/choose-seeds';
import { moveToOwnFile } from '../../../../server/src/features/test-writing/amplification/move-test';
import { createMemoryProject } from '../../../support/memory-project';
import { lines } from '../../../support/test-repository';

const FILE = 'shop/tests/test_cart.py';
const SEED = lines(
  'import json',
  'from django.test import Client, TestCase, override_settings',
  'LIMIT = 3',
  'class CartTestCase(TestCase):',
  '    def setUp(self):',
  '        self.client = Client()',
  '        self.cart = []',
  '    def test_cart(self):',
  '        self.assertEqual(json.loads("[]"), self.cart)',
);

/** The file and its text, for a new test of the view `show_orders` with this statement. */
async function move(statement: string, seed = SEED, otherFiles = {}) {
  const project = createMemoryProject({ [FILE]: seed, ...otherFiles });
  const context = { file: FILE, sourceFile: 'shop/views.py', subject: { name: 'show_orders' }, project };
  const added = lines('    def test_pinned_orders(self):', `        ${statement}`);
  const moved = await moveToOwnFile(
    {
      file: FILE,
      gaps: [],
      addTo: (text) => Promise.resolve({ name: 'test_pinned_orders', text: text + added }),
    },
    { file: { text: seed, context } } as Candidate,
    'shop/tests',
    true,
  );
  return { file: moved.file, text: (await moved.addTo('')).text };
}

test('the new file has a class like that of the seed, and only the imports that it needs', async () => {
  expect(await move('self.assertEqual(self.client.get("/orders/").status_code, 200)')).toEqual({
    file: 'shop/tests/test_show_orders.py',
    text: lines(
      'from django.test import TestCase',
      '',
      '',
      'class ShowOrdersTestCase(TestCase):',
      '    def test_pinned_orders(self):',
      '        self.assertEqual(self.client.get("/orders/").status_code, 200)',
    ),
  });
});

test.each([
  ['it uses an attribute of the class', 'self.assertEqual(self.cart, [])', SEED, {}],
  ['it uses a constant of the file', 'self.assertEqual(LIMIT, 3)', SEED, {}],
  ['the file already names the view', 'self.fail()', `from shop.views import show_orders\n${SEED}`, {}],
  ['the name of the new file is taken', 'self.fail()', SEED, { 'other/test_show_orders.py': '' }],
])('the test stays beside its seed if %s', async (_name, statement, seed, otherFiles) => {
  expect((await move(statement, seed, otherFiles)).file).toBe(FILE);
});
