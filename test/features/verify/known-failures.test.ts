// Tests a suite with a test that fails with and without the change.
import { expect, test } from 'vitest';
import { BREAKING_EDIT, PYTHON_SHOP, SAFE_EDIT, UNTESTED_EDIT } from '../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../support/test-repository';

const RED = {
  ...PYTHON_SHOP,
  'tests/test_a.py': lines('import shop', 'def test_mail():', '    assert shop.refund(1) == 1'),
};
const DECLARATION = { 'verdict.json': '{ "knownFailures": ["tests/test_a.py::test_mail"] }' };

test('the passing tests still judge mutants, and a declaration in the change itself does not count', async () => {
  const { report, mutants, settingAdditions } = await new TestRepository(RED, {
    'shop.py': SAFE_EDIT,
    ...DECLARATION,
  }).verify({ mutate: true });
  expect(report.reasonCodes).toEqual(['baseline-red']);
  expect(new Set(mutants.map(({ status }) => status))).toEqual(new Set(['killed']));
  expect(settingAdditions).toEqual([{ key: 'knownFailures', values: ['tests/test_a.py::test_mail'] }]);
});

test.each<[FileChanges, string]>([
  [{ 'shop.py': SAFE_EDIT }, 'covered'],
  [{ 'shop.py': UNTESTED_EDIT }, 'uncovered'],
  [{ 'shop.py': BREAKING_EDIT }, 'tests-failed'],
])('a declared failure neither blocks nor proves: %j is %s', async (change, reasonCode) => {
  const { report } = await new TestRepository({ ...RED, ...DECLARATION }, change).verify();
  expect(report.reasonCodes).toEqual([reasonCode]);
});
