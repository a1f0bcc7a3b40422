import { expect, test } from 'vitest';
import { onlyAddsTests } from '../../../server/src/features/mutation/added-tests';
import { describeAnswer, ReuseProject } from '../../support/reuse-project';
import { lines } from '../../support/test-repository';

test('all outcomes are reused on the same tree, only kills after a test is added, and none after one is edited', async () => {
  const project = new ReuseProject('pytest');
  const { repository } = project;
  repository.write(project.createSource('fee', '4 - 2')).write(project.createTest('fee', 'assert fee() < 4'));
  const first = await project.verify({ mutate: true });
  const countKilled = ({ mutants }: typeof first) =>
    mutants.filter(({ status }) => status === 'killed').length;
  expect(first.report.reasonCode).toBe('mutant-survived');
  expect(countKilled(first)).toBeGreaterThan(0);

  const again = await project.verify({ mutate: true });
  expect([again.ran, again.report.reused?.mutants]).toEqual([[], first.mutants.length]);
  expect(describeAnswer(again)).toEqual(describeAnswer(first));

  repository.write({
    'test_fee.py': ['fee() < 4\n', 'fee() < 4\ndef test_exact():\n    assert fee() == 2\n'],
  });
  const added = await project.verify({ mutate: true });
  expect([added.report.verdict, added.report.reused?.mutants]).toEqual(['SAFE', countKilled(first)]);

  repository.write({
    'test_a.py': lines('import fee', 'fee.fee()', 'fee.fee = lambda: 2', 'def test_a():', '    assert fee'),
  });
  expect((await project.verify({ mutate: true })).report.reused?.mutants ?? 0).toBe(0);

  repository.write({ 'test_a.py': null, ...project.createTest('fee') });
  const weaker = await project.verify({ mutate: true });
  expect(weaker.report.reused?.mutants ?? 0).toBe(0);
  expect(countKilled(weaker)).toBeLessThan(countKilled(first));
});

const PYTHON = lines('from fees import fee', '', 'def test_a():', '    assert fee(1)');
const SCRIPT = lines(
  "import { fee } from './fees';",
  "describe('fee', () => {",
  "  it('a', () => expect(fee(1)).toBe(1));",
  '});',
);
const NEW_TEST = lines('', '', 'def test_b():', '    assert fee(2)');

test.each([
  ['a test', PYTHON + NEW_TEST, true],
  ['a test and an import', `import pytest\n${PYTHON}${NEW_TEST}`, true],
  [
    'a class of tests',
    PYTHON + lines('class TestMore:', '    def test_b(self):', '        assert fee(2)'),
    true,
  ],
  ['a test that replaces an old one', PYTHON + NEW_TEST.replace('test_b', 'test_a'), false],
  ['an import that replaces a name', PYTHON.replace('\n\n', '\nfrom fakes import fee\n') + NEW_TEST, false],
  ['a statement that runs on import', `${PYTHON}${NEW_TEST}fee = abs\n`, false],
  ['a decorator on an old test', PYTHON.replace('def', '@skip\ndef') + NEW_TEST, false],
])('Python: %s', async (_, after, expected) => {
  expect(await onlyAddsTests('test_fees.py', PYTHON, after)).toBe(expected);
});

test.each([
  [
    'a test in a group, and a name in an import',
    SCRIPT.replace('fee }', 'fee, tax }').replace(
      '\n});',
      "\n\n  it('b', () => expect(tax(2)).toBe(2));\n});",
    ),
    true,
  ],
  ['a hook', SCRIPT.replace('\n});', '\n  beforeEach(reset);\n});'), false],
  ['an import for its effects', `import './fakes';\n${SCRIPT}`, false],
  ['an import from another module', SCRIPT.replace('./fees', './old-fees'), false],
])('JavaScript: %s', async (_, after, expected) => {
  expect(await onlyAddsTests('fees.test.js', SCRIPT, after)).toBe(expected);
});
