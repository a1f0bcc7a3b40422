// Tests the SARIF, GitHub and Markdown reports. Names, code and output come from the change, which may be anyone's,
// so none of them may act as markup.
import fs from 'node:fs';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import type { VerificationResult } from '../../server/src/model/verification';
import { renderAnnotations } from '../../server/src/report/github-annotations';
import { renderMarkdown } from '../../server/src/report/markdown-report';
import { toSarifLog } from '../../server/src/report/sarif';
import { NODE_SHOP, SAFE_EDIT } from '../support/shop-projects';
import { lines, TestRepository } from '../support/test-repository';

const ODD_FILE = 'a b,[c]#é%.js';
const NAME = '<img src=x> [link](x) @team #1 {0} **bold** https://example.invalid';
const OUTPUT = '100%\\n::error::forged\\r```\\n# heading\\n<script>';

const verifyUnprovenChange = () =>
  new TestRepository(NODE_SHOP, {
    [ODD_FILE]: lines('exports.f = (a) => {', '  return `<b>${a}</b>`;', '};'),
  }).verify();

const verifyUnsafeChange = () =>
  new TestRepository(NODE_SHOP, {
    'shop.js': SAFE_EDIT,
    'odd.test.js': `require('node:test').test('${NAME}', () => { throw new Error('${OUTPUT}'); });\n`,
  }).verify();

function expectValidSarifRun(result: VerificationResult) {
  const file = 'node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json';
  // The schema declares draft 4, but uses nothing that later drafts read differently.
  const schema = JSON.parse(fs.readFileSync(file, 'utf8'));
  for (const key of ['$schema', 'id']) Reflect.deleteProperty(schema, key);
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
  const log = JSON.parse(JSON.stringify(toSarifLog(result)));
  expect(validate(log), JSON.stringify(validate.errors)).toBe(true);
  expect(validate({ ...log, runs: [{ tool: {} }] })).toBe(false);
  return log.runs[0];
}

const listHtmlTags = (markdown: string) =>
  [...new Set([...marked(markdown, { async: false }).matchAll(/<(\w+)/g)].map(([, tag]) => tag))].sort();

test('findings keep their locations when a file name has special characters', async () => {
  const result = await verifyUnprovenChange();

  const run = expectValidSarifRun(result);
  expect(run.properties).toMatchObject({ verdict: 'UNPROVEN', reasonCode: 'uncovered' });
  expect(run.results[0]).toMatchObject({ ruleId: 'verdict', level: 'warning' });
  expect(run.results[1].locations[0].physicalLocation).toMatchObject({
    artifactLocation: { uri: 'a%20b%2C%5Bc%5D%23%C3%A9%25.js' },
    region: { startLine: 1, startColumn: 1 },
  });

  const annotations = renderAnnotations(result);
  expect(annotations).toMatch(/^::warning title=Verdict UNPROVEN::\[UNPROVEN\] Tests pass, but/);
  expect(annotations).toContain(
    '\n::warning file=a b%2C[c]#é%25.js,line=2,endLine=2,col=3,endColumn=23,title=',
  );

  const html = marked(renderMarkdown(result), { async: false });
  expect(html).toContain(`<code>${ODD_FILE}:2</code>: <code>return \`&lt;b&gt;\${a}&lt;/b&gt;\`;</code>`);
});

test("a failing test's name and output stay text", async () => {
  const result = await verifyUnsafeChange();

  const failure = expectValidSarifRun(result).results.find(
    ({ ruleId }: { ruleId: string }) => ruleId === 'test-failed',
  );
  expect(failure.level).toBe('error');
  expect(failure.message.text).toContain('\\[link\\](x) @team #1 {{0}}');

  const commands = renderAnnotations(result)
    .trimEnd()
    .split(/[\r\n]/);
  expect(commands.filter((line) => !/^::(error|warning|notice) (file|title)=/.test(line))).toEqual([]);
  expect(commands[1]).toMatch(/^::error file=odd.test.js,line=1,.*100%25%0A\s*::error::forged/);

  const markdown = renderMarkdown(result);
  expect(markdown).toMatch(/^## Verdict: UNSAFE\n/);
  expect(listHtmlTags(markdown)).toEqual(['code', 'h2', 'h3', 'li', 'p', 'pre', 'strong', 'ul']);
  const outsideCode = marked(markdown, { async: false }).replace(/<code[^]*?<\/code>/g, '');
  expect(outsideCode).toContain('team');
  expect(outsideCode).not.toMatch(/@team|#1|<strong>bold/);
});

test('a verdict without findings is still a result, and a long report fits in a comment', async () => {
  const data = await new TestRepository(NODE_SHOP, { 'rates.csv': '1\n' }).verify();
  expect(expectValidSarifRun(data).results).toMatchObject([
    { ruleId: 'verdict', message: { text: expect.stringContaining('rates.csv') } },
  ]);

  const [finding] = (await verifyUnprovenChange()).findings;
  const markdown = renderMarkdown({ ...data, findings: Array.from({ length: 5000 }, () => finding!) });
  expect(markdown.length).toBeLessThan(65_536);
  expect(markdown).toMatch(/- … and 4\d{3} more/);

  const [run] = toSarifLog({ ...data, findings: Array.from({ length: 25_010 }, () => finding!) }).runs;
  expect(run.results).toHaveLength(25_000);
  expect(run.results[0].ruleId).toBe('verdict');
  expect(run.invocations[0].toolExecutionNotifications[0].message.text).toContain('Left out: 11.');
});

test('a report that is written into the working tree is not part of the change', () => {
  const repository = new TestRepository(NODE_SHOP, { 'shop.js': SAFE_EDIT });
  expect(
    repository.runCliToFile('report.html', ['verify-diff', '--format=html', '--report-dir=out']),
  ).toContain('<h1>SAFE</h1>');
  expect(fs.readdirSync(`${repository.root}/out`)).toHaveLength(4);
  expect(repository.runCliToFile('report.sarif', ['verify-diff', '--format', 'sarif'])).toContain(
    '"verdict": "SAFE"',
  );
  expect(JSON.parse(repository.runCliToFile('report.json', ['verify-diff', '--json']))).toMatchObject({
    verdict: 'SAFE',
    changedFiles: ['shop.js'],
  });
});
