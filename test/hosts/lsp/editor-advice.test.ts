// Tests that advice names settings and commands in VS Code, and options elsewhere.
import { expect, test } from 'vitest';
import type { ReportDocument } from '../../../server/src/hosts/lsp/protocol';
import { createExampleRepository } from '../../support/example-project';
import { createNodeProject } from '../../support/shop-projects';
import { TestRepository } from '../../support/test-repository';
import { TestEditor } from './test-editor';

test.for([
  { hasVerdictUi: true, remedy: 'with the setting `verdict.testCommand`.' },
  { hasVerdictUi: false, remedy: 'with --test-cmd or `testCommand` in verdict.json.' },
])('a missing runner is given $remedy', async ({ hasVerdictUi, remedy }) => {
  const { root } = new TestRepository({}, { 'shop.js': 'exports.fee = 1;' });
  const editor = await TestEditor.start(root, { settings: { hasVerdictUi } });
  expect(await editor.verify()).toMatchObject({
    reason: expect.stringContaining(remedy),
    couldNotRunTests: true,
  });
});

test("VS Code's report and diagnosis have no shell command and no id", async () => {
  const { root } = createExampleRepository();
  const editor = await TestEditor.start(root, { settings: { hasVerdictUi: true, mutation: true } });
  await editor.verify();
  const { text } = await editor.connection.sendRequest<ReportDocument>('verdict/report', { root });
  const cursor = { uri: editor.toUri('shipping.js'), position: { line: 1, character: 2 } };
  const diagnosis = await editor.execute('verdict.diagnoseFunction', cursor);

  expect(text).toContain('choose the quick fix "Mark as equivalent"');
  expect(diagnosis).toContain('"Verdict: Write All Missing Tests"');
  expect(text + diagnosis).not.toMatch(/verdict (flag|converge)|--reason|mutant id/);
});

test('a mutant that no test can catch leads to "Mark as equivalent", in the hover and after the search', async () => {
  const source = 'exports.cap = (price) => {\n  if (price > 9) price = 9;\n  return price;\n};\n';
  const project = createNodeProject(source, 'assert.deepEqual([8, 9, 10].map(shop.cap), [8, 9, 9]);');
  const { root } = new TestRepository({ ...project, 'shop.js': '' }, { 'shop.js': source });
  const editor = await TestEditor.start(root, { settings: { hasVerdictUi: true, mutation: true } });
  await editor.verify();
  const fix = (await editor.codeActions('shop.js', 2)).find(({ title }) =>
    title.startsWith('Write the missing'),
  );

  expect(await editor.hover('shop.js', 2)).toContain('"Mark as equivalent"');
  expect(await editor.execute('verdict.writeTest', ...fix.command.arguments)).toMatchObject({
    proven: 0,
    message: expect.stringContaining('"Mark as equivalent"'),
  });
});
