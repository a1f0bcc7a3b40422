// Tests which suites run for a change, and that the report names those that do not.
import { expect, test } from 'vitest';
import {
  BREAKING_EDIT,
  createNodeProject,
  createPackageJson,
  createPytestProject,
  SAFE_EDIT,
  SHOP_JS,
  SHOP_PY,
} from '../../support/shop-projects';
import { type FileChanges, TestRepository } from '../../support/test-repository';

const NODE_SCRIPT = { scripts: { test: 'node --test' } };
const createNodeTest = (body: string) => `require('node:test')('a', () => { ${body} });`;

const BOTH_LANGUAGES: FileChanges = {
  ...createPytestProject(SHOP_PY, 'shop.total(1, 1)'),
  'package.json': createPackageJson(NODE_SCRIPT),
  'cli.test.js': createNodeTest(
    `require('child_process').execSync('python -c "import shop; assert shop.total(2, 3) == 6"');`,
  ),
};

test("a project's suite in the other language runs too", async () => {
  const { report } = await new TestRepository(BOTH_LANGUAGES, { 'shop.py': BREAKING_EDIT }).verify();
  expect([report.verdict, report.reason]).toEqual(['UNSAFE', expect.stringContaining('cli.test.js')]);
});

test('it is left out, and named, if `notInSuite` declares its tests', async () => {
  const base = { ...BOTH_LANGUAGES, 'verdict.json': '{ "notInSuite": ["*.test.js"] }' };
  const { report } = await new TestRepository(base, { 'shop.py': SAFE_EDIT }).verify();
  expect(report).toMatchObject({
    verdict: 'SAFE',
    suites: [{ command: 'python -m pytest', interpreter: expect.stringContaining('python') }],
    notes: [expect.stringMatching(/notInSuite.*JavaScript/)],
  });
});

const createExample = (body: string): FileChanges => ({
  ...createNodeProject(SHOP_JS, 'shop.total(1, 1);'),
  'package.json': createPackageJson({ scripts: { test: 'node --test shop.test.js' } }),
  'examples/cart/package.json': createPackageJson({ name: 'cart', ...NODE_SCRIPT }),
  'examples/cart/cart.test.js': createNodeTest(
    `require('assert').equal(require('../../shop').total(2, 3), ${body});`,
  ),
  'tools/package.json': createPackageJson({ name: 'tools', ...NODE_SCRIPT }),
  'tools/tools.test.js': createNodeTest('throw 1;'),
});

test('an example that depends on the change runs, and an unrelated suite is named', async () => {
  const { report } = await new TestRepository(createExample('6'), { 'shop.js': BREAKING_EDIT }).verify();
  expect([report.verdict, report.suites.map(({ folder }) => folder)]).toEqual([
    'UNSAFE',
    ['', 'examples/cart'],
  ]);
  expect(report.notes.join()).toMatch(/Not run, .*: tools\./);
});

test('an example that is red without the change does not prevent SAFE', async () => {
  const { report } = await new TestRepository(createExample('7'), { 'shop.js': SAFE_EDIT }).verify();
  expect([report.verdict, report.notes.join()]).toEqual([
    'SAFE',
    expect.stringContaining('in examples/cart'),
  ]);
});
