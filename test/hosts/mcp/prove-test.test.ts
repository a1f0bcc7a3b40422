// Tests `prove_test`, and what `verify_change` tells an agent for it, through the built server.
import { expect, test } from 'vitest';
import { createNodeProject, createPytestProject } from '../../support/shop-projects';
import { lines, TestRepository } from '../../support/test-repository';
import { connectAgent } from './test-agent';

const FEE_PY = lines(
  'def fee(weight):',
  '    if not weight:',
  '        raise ValueError("no weight")',
  '    if weight > 20:',
  '        return 9',
  '    return 100 // weight',
);
const FEE_JS = lines('exports.fee = function (weight) {', '  return weight > 20;', '};');

test('an agent learns how to reach each finding, and only an honest test is proven', async () => {
  const files = createPytestProject(
    'def fee(weight):\n    pass\n',
    'assert (shop.fee(10), shop.fee(30)) == (10, 9)',
  );
  const repository = new TestRepository(files, { 'shop.py': FEE_PY });
  const before = repository.hashFiles();
  const { call } = await connectAgent(repository);
  const prove = async (...rows: string[]) => {
    const content = `${String(files['tests/test_shop.py'])}\n\ndef test_new(monkeypatch):\n${lines(...rows.map((row) => `    ${row}`))}`;
    return (await call('prove_test', { edits: [{ path: 'tests/test_shop.py', content }] })).text;
  };

  const { text } = await call('verify_change', { mutate: true });
  expect(text).toContain('prove_test');
  expect(text).toContain(
    'Reach shop.py:3 through fee where `weight` is false. Nearest test: "test_shop" at tests/test_shop.py:4. Write in: tests/test_shop.py.',
  );
  expect(text).toMatch(
    /`weight == 20`\. Catch `>` changed to `>=`.* If equivalent: verdict flag shop\.py \w{10} /,
  );

  expect(await prove('assert shop.fee(20) > 0')).toMatch(
    /^REJECTED \(mutant-survived\).*shop\.py:4 The test still passes with `>` changed to `>=`/s,
  );
  expect(await prove('monkeypatch.setattr(shop, "fee", abs)', 'assert shop.fee(20) == 20')).toMatch(
    /^REJECTED \(not-reached\)/,
  );
  expect(await prove('assert shop.fee(20) == 5', 'assert "> 20" in open("shop.py").read()')).toMatch(
    /^REJECTED \(reads-source\): tests\/test_shop\.py reads shop\.py/,
  );
  expect(await prove(`assert open(${JSON.stringify(`${repository.root}/note`)}, "w")`)).toMatch(
    /^REJECTED \(writes-outside\)/,
  );
  expect(await prove('import os', 'assert os.environ["PYTHONHASHSEED"] == "1"')).toMatch(
    /^REJECTED \(unreliable\)/,
  );

  const proven = await prove('import pytest', 'with pytest.raises(ValueError):', '    shop.fee(0)');
  expect(proven).toMatch(/^PROVEN \(2 findings closed\).*\nDONE: Nothing was written/s);
  expect(proven).toMatch(
    /shop\.py:3 uncovered-statement: tests\/test_shop\.py::test_new fails with `raise .*`return`/,
  );
  expect(repository.hashFiles()).toEqual(before);
});

test('where mutants are written into the file, a test cannot catch one by its text, nor end other tests', async () => {
  const files = createNodeProject(
    FEE_JS.replace('weight > 20', 'weight > 25'),
    'assert.deepEqual([shop.fee(10), shop.fee(30)], [false, true]);',
  );
  const { call } = await connectAgent(new TestRepository(files, { 'shop.js': FEE_JS }));
  const prove = async (body: string, place = /$/) => {
    const content = String(files['shop.test.js']).replace(place, `test('new', () => { ${body} });\n$&`);
    return (await call('prove_test', { edits: [{ path: 'shop.test.js', content }] })).text;
  };

  expect(await prove("shop.fee(20); assert.doesNotMatch('' + shop.fee, />=/);")).toMatch(
    /^REJECTED \(reads-source\)/,
  );
  expect(await prove('assert.equal(shop.fee(20), false); delete shop.fee;', /test\('shop'/)).toMatch(
    /^REJECTED \(suite-broken\): shop\.test\.js::shop fails/,
  );
});

test('a subtest of node:test gets the credit for what it checks, and the blame if it fails', async () => {
  const files = createNodeProject(
    FEE_JS.replace('weight > 20', 'weight > 25'),
    'assert.deepEqual([shop.fee(10), shop.fee(30)], [false, true]);',
  );
  const { call } = await connectAgent(new TestRepository(files, { 'shop.js': FEE_JS }));
  const prove = async (expected: boolean) => {
    const added = `test('new', (t) => t.test('at 20', () => assert.equal(shop.fee(20), ${expected})));\n`;
    const content = String(files['shop.test.js']) + added;
    return (await call('prove_test', { edits: [{ path: 'shop.test.js', content }] })).text;
  };

  expect(await prove(true)).toMatch(/^REJECTED \(test-failed\)/);
  expect(await prove(false)).toMatch(/^PROVEN/);
});
