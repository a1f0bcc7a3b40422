// Tests when a changed data file counts, and which of its values are mutated.
import { expect, test } from 'vitest';
import { generateValueMutants } from '../../../server/src/features/verify/data/data-mutants';
import { renderTextReport } from '../../../server/src/report/text-report';
import { createNodeProject } from '../../support/shop-projects';
import { TestRepository } from '../../support/test-repository';

test.each([
  ['a.json', '{"a": [«|0, »1], "b": «true|false», "c": "«x|y»", "d": 1}', ['0>1', 'false>true', '"y">""']],
  ['a.yaml', "# «a|b»\na:\n  b: «1|1.5»\n  c: «x|y z»\n«|d: ''\n»", ['1.5>2.5', 'y z>mutant', "''>'mutant'"]],
  ['a.toml', '[s3]\nv2 = «1|-2» # 5\nb = ["x", "«y|z»"]\n', ['-2>-1', '"z">""']],
  ['a.csv', 'a,1,2\r\nb,1,«2|3»\r\n', ['3>4']],
  ['a.html', '<p class="«a|b»">«Hi|Dear» {name}</p>\n', ['Dear {name}>mutant']],
  ['a.html', '<p *ngIf="a">«Hi|Dear»</p>\n', []],
  ['a.txt', 'Be brief.\n«|  Be kind.\n»', ['Be kind.>mutant']],
])('the changed values of %s are mutated', (file, marked, expected) => {
  const [before, after] = ['$1', '$2'].map((side) => marked.replace(/«([^|]*)\|([^»]*)»/g, side));
  const mutants = generateValueMutants(file, after!, before);
  expect(mutants.map(({ original, replacement }) => `${original}>${replacement}`)).toEqual(expected);
});

const PROJECT = {
  ...createNodeProject(
    "exports.rates = require('./rates.json');\n",
    'assert.equal(shop.rates.fee, 2);',
    "require('node:fs').readFileSync('skimmed.txt');",
  ),
  'rates.json': '{\n  "fee": 2\n}\n',
  'skimmed.txt': 'a\n',
};

test('data counts if a test depends on it, and the report gives the line that ignores the rest', async () => {
  const change = { 'rates.json': '{ "fee": 2.0 }', 'skimmed.txt': 'b\n', 'deploy/[env].yaml': 'a: 1\n' };
  const result = await new TestRepository(PROJECT, change).verify();
  expect(result.report.reason).toMatch(
    /^No passing test reads deploy\/\[env\].yaml\. .* Tests read skimmed.txt, but/,
  );
  expect(result.report.reason).not.toContain('rates.json');

  const line = /"ignore": .*/.exec(renderTextReport(result))?.[0];
  const declared = new TestRepository({ ...PROJECT, 'verdict.json': `{ ${line} }` }, change);
  expect((await declared.verify()).report.verdict).toBe('SAFE');
});

test('a value that no test checks survives, and can be flagged', async () => {
  const repository = new TestRepository(PROJECT, { 'rates.json': ['2', '2,\n  "vat": 19'] });
  const { mutants } = await repository.verify({ mutate: true });
  expect(mutants).toMatchObject([{ file: 'rates.json', original: '19', status: 'survived' }]);
  expect(repository.runCli(['flag', 'rates.json', mutants[0]!.id]).status).toBe(0);
  expect(await repository.verifyAndSummarize({ mutate: true })).toEqual(['SAFE covered']);
});
