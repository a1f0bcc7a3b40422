// Tests the verdict on changes that delete or skip tests.
import { describe, expect, test } from 'vitest';
import {
  BREAKING_EDIT,
  NODE_SHOP,
  createPytestProject,
  SAFE_EDIT,
  SAFE,
  SHOP_PY,
} from '../../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../../support/test-repository';

const REFUND = '\n\ndef refund(amount):\n    return 0 - amount\n';

describe('removed tests', () => {
  const EXACT_TEST = lines('def test_exact():', '    assert shop.total(2, 3) == 6');
  const BASE = {
    ...createPytestProject(SHOP_PY, 'assert shop.total(2, 2) == 4'),
    'tests/test_exact.py': `import pytest, shop\n${EXACT_TEST}`,
  };
  const getVerdict = async (change: FileChanges, base: FileChanges = BASE) =>
    (await new TestRepository(base, change).verifyAndSummarize())[0];

  test.each<[string, FileChanges]>([
    ['a deleted file', { 'tests/test_exact.py': null }],
    ['a deleted function', { 'tests/test_exact.py': [EXACT_TEST, ''] }],
    ['a skip', { 'tests/test_exact.py': ['def', '@pytest.mark.skip\ndef'] }],
    ['an expected failure', { 'tests/test_exact.py': ['def', '@pytest.mark.xfail\ndef'] }],
    [
      'a file that is no longer collected',
      { 'tests/test_exact.py': null, 'tests/old_exact.py': BASE['tests/test_exact.py'] },
    ],
    [
      'a second test of its name',
      { 'tests/test_exact.py': [EXACT_TEST, `${EXACT_TEST}def test_exact(): pass\n`] },
    ],
    [
      'a new hook that skips it',
      {
        'conftest.py':
          'import pytest\ndef pytest_runtest_setup(item):\n    if "exact" in item.name: pytest.skip()\n',
      },
    ],
    ['a name that is not collected', { 'tests/test_exact.py': ['def test_', 'def off_test_'] }],
  ])('%s weakens the suite if it would fail', async (_name, change) => {
    expect(await getVerdict({ 'shop.py': BREAKING_EDIT, ...change })).toBe('UNPROVEN tests-weakened');
  });

  test('a row deleted from a table weakens the suite', async () => {
    const table = lines(
      'import pytest, shop',
      '@pytest.mark.parametrize("n, total", [(2, 4), (3, 6)])',
      'def test_table(n, total):',
      '    assert shop.total(2, n) == total',
    );
    expect(
      await getVerdict(
        { 'shop.py': BREAKING_EDIT, 'tests/test_exact.py': [', (3, 6)', ''] },
        { ...BASE, 'tests/test_exact.py': table },
      ),
    ).toBe('UNPROVEN tests-weakened');
  });

  test('a constant in the source that skips a test weakens the suite', async () => {
    const base = {
      ...BASE,
      'shop.py': `${SHOP_PY}EXACT = True\n`,
      'tests/test_exact.py': `import pytest, shop\n@pytest.mark.skipif(not shop.EXACT, reason="")\n${EXACT_TEST}`,
    };
    expect(await getVerdict({ 'shop.py': `${SHOP_PY.replace(...BREAKING_EDIT)}EXACT = False\n` }, base)).toBe(
      'UNPROVEN tests-weakened',
    );
  });

  test('a deleted doctest weakens the suite', async () => {
    const documented = SHOP_PY.replace(':\n', ':\n    """\n    >>> total(2, 3)\n    6\n    """\n');
    const base = {
      ...createPytestProject(documented, 'shop.total(2, 2)'),
      'pytest.ini': '[pytest]\naddopts = --doctest-modules\n',
    };
    expect(await getVerdict({ 'shop.py': SHOP_PY.replace(...BREAKING_EDIT) }, base)).toBe(
      'UNPROVEN tests-weakened',
    );
  });

  test('a skip in JavaScript weakens the suite', async () => {
    const base = {
      ...NODE_SHOP,
      'weak.test.js': "require('node:test')('weak', () => { require('./shop').total(2, 2); });",
    };
    expect(
      await getVerdict(
        { 'shop.js': BREAKING_EDIT, 'shop.test.js': ["test('shop'", "test.skip('shop'"] },
        base,
      ),
    ).toBe('UNPROVEN tests-weakened');
  });

  test('a new test with other inputs does not replace a deleted one', async () => {
    const lookalike = EXACT_TEST.replace('exact', 'exact_square').replace('3) == 6', '2) == 4');
    expect(
      await getVerdict({ 'shop.py': BREAKING_EDIT, 'tests/test_exact.py': [EXACT_TEST, lookalike] }),
    ).toBe('UNPROVEN tests-weakened');
  });

  test('a new test with the same call and a weaker assertion does not replace a deleted one', async () => {
    const vague = EXACT_TEST.replace('exact', 'some').replace('== 6', 'is not None');
    expect(await getVerdict({ 'shop.py': BREAKING_EDIT, 'tests/test_exact.py': [EXACT_TEST, vague] })).toBe(
      'UNPROVEN tests-weakened',
    );
  });

  test('a test file that is deleted with its code does not hide another deleted file', async () => {
    const base = { ...BASE, 'tests/test_a.py': lines('from shop import refund', 'def test_a(): refund(1)') };
    const source = SHOP_PY.replace(...BREAKING_EDIT).replace(REFUND, '');
    expect(
      await getVerdict({ 'shop.py': source, 'tests/test_a.py': null, 'tests/test_exact.py': null }, base),
    ).toBe('UNPROVEN tests-weakened');
  });

  test('a test that would still pass may be deleted', async () => {
    expect(await getVerdict({ 'shop.py': SAFE_EDIT, 'tests/test_exact.py': null })).toBe(SAFE[0]);
  });

  test('a test may be renamed and updated', async () => {
    expect(
      await getVerdict({
        'shop.py': BREAKING_EDIT,
        'tests/test_exact.py': [EXACT_TEST, EXACT_TEST.replace('exact', 'exact_sum').replace('6', '5')],
      }),
    ).toBe(SAFE[0]);
  });

  test('a test may be deleted with the parameter that it tests', async () => {
    const base = {
      ...BASE,
      'shop.py': SHOP_PY.replace('count)', 'count, legacy=False)'),
      'tests/test_legacy.py': 'import shop\ndef test_old(): shop.total(1, 1, legacy=True)',
    };
    expect(await getVerdict({ 'shop.py': SHOP_PY, 'tests/test_legacy.py': null }, base)).toBe(SAFE[0]);
  });

  test('a test may be deleted with the function that it tests', async () => {
    const base = {
      ...BASE,
      'tests/test_refund.py': lines(
        'from shop import refund',
        'def test_refund():',
        '    assert refund(1) == -1',
      ),
    };
    expect(
      await getVerdict(
        { 'shop.py': SHOP_PY.replace(...SAFE_EDIT).replace(REFUND, ''), 'tests/test_refund.py': null },
        base,
      ),
    ).toBe(SAFE[0]);
  });
});
