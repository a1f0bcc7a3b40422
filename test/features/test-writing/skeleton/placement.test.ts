// Checks which test file a skeleton goes into, for different project layouts.
import { expect, test } from 'vitest';
import { applySkeletons } from './skeleton-fixture';

const SOURCE = { py: 'def fits(): «pass»', ts: 'export function fits() { «a();» }' };

/** `layout` lists files. The first has the finding, `*` marks a test file that covers it, and `=` gives a file its text. */
async function expectPlacement(layout: string, expected: string) {
  const [source = '', ...others] = layout.split(' ');
  const isPython = source.endsWith('.py');
  const entries = others.map((entry) => entry.replace('*', '').split('='));
  const result = await applySkeletons({
    runner: isPython ? 'pytest' : 'vitest',
    files: {
      [source]: SOURCE[isPython ? 'py' : 'ts'],
      ...Object.fromEntries(entries.map(([file, text = '']) => [file, text])),
    },
    coveredBy: entries.filter((_, index) => others[index]?.includes('*')).map(([file = '']) => file),
  });
  expect(result?.file).toBe(expected);
  expect(result?.create).toBe(!entries.some(([file]) => file === expected));
}

test.for([
  ['src/shop/calc.py tests/test_api.py* tests/test_calc.py', 'tests/test_calc.py'],
  ['shop/calc/__init__.py tests/test_api.py tests/calc_test.py', 'tests/calc_test.py'],
  ['shop/b/calc.py shop/a/calc.py tests/a/test_calc.py tests/b/test_calc.py', 'tests/b/test_calc.py'],
  ['shop/b/calc.py shop/a/calc.py tests/a/test_calc.py', 'tests/a/test_b_calc.py'],
  ['calc.py tests/test_api.py tests/test_sizes.py*', 'tests/test_sizes.py'],
  ['calc.py api.py tests/test_api.py*', 'tests/test_calc.py'],
  ['calc.py', 'tests/test_calc.py'],
  ['src/calc.ts test/api.test.ts* test/sizes.test.ts*=fits(1)', 'test/sizes.test.ts'],
  ['src/calc.ts test/api.test.ts test/sizes.test.ts=import\t{a,fits}', 'test/sizes.test.ts'],
  ['src/b/calc.ts src/a/api.ts src/a/api.spec.ts', 'src/b/calc.spec.ts'],
  ['src/b/calc.ts src/a/api.ts src/a/__tests__/api.test.ts', 'src/b/__tests__/calc.test.ts'],
  ['src/b/calc.ts src/Api/index.ts src/Api/__test__/api.test.ts', 'src/b/__test__/calc.test.ts'],
  ['src/b/calc.ts src/a/api.ts test/unit/a/api.test.ts', 'test/unit/b/calc.test.ts'],
  ['src/b/calc.ts src/api.ts test/api.ts=it() test/calc.d.ts', 'test/calc.ts'],
  ['src/calc.ts src/api.ts test/api.test.ts test/fixtures/calc.test.ts', 'test/calc.test.ts'],
  [
    'two/src/calc.ts one/src/api.ts one/test/api.test.ts two/src/db.ts two/test/db.test.ts',
    'two/test/calc.test.ts',
  ],
  [
    'two/calc.ts two/package.json={"name":"two"} one/api.ts one/api.test.ts one/package.json={"name":"one"}',
    'two/test/calc.test.ts',
  ],
  ['src/calc.ts src/api.ts spec/api.test.ts spec/package.json={}', 'spec/calc.test.ts'],
])('with the files %s, the test goes into %s', ([layout, expected]) => expectPlacement(layout!, expected!));
