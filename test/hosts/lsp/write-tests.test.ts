// Tests the "Write the missing test" quick fix.
import { expect, test } from 'vitest';
import type { ApplyWorkspaceEditParams } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { TestEditor } from './test-editor';
import { CHANGED_SOURCE, createParcelsRepository } from '../../support/parcels-project';

const TESTS = 'tests/test_parcels.py';

/** Runs the quick fix, and applies its edit to the buffer. */
async function applyQuickFix(client: TestEditor, line: number, title: string, input?: string) {
  const { command } = (await client.codeActions('parcels.py', line)).find((action) =>
    action.title.startsWith(title),
  )!;
  const outcome = await client.execute('verdict.writeTest', { ...command?.arguments?.[0], input });
  const edits = client.listReceived<ApplyWorkspaceEditParams>('workspace/applyEdit').at(-1)?.edit.changes?.[
    client.toUri(TESTS)
  ];
  await client.editBuffer(TESTS, () => TextDocument.applyEdits(client.getDocument(TESTS), edits ?? []));
  return outcome;
}

test('a proven test is added to the unsaved buffer, and saving it removes the finding', async () => {
  const client = await TestEditor.start(createParcelsRepository().root, { settings: { mutation: true } });
  await client.verify();
  await client.editBuffer(TESTS, (text) => `${text}# A thought.\n`);
  expect(await applyQuickFix(client, 5, 'Write the missing test that tells > from >=')).toEqual({
    proven: 1,
  });
  expect(client.getDocument(TESTS).getText()).toMatch(/# A thought.*assert shipping\(20\) == 5\n$/s);
  await client.save(TESTS);
  await client.waitForState('running');
  await client.waitForState('done');
  expect(client.getUnderlinedText('parcels.py', 'surviving-mutant')).not.toContain('5: >');
});

test('a skeleton is written and an input is requested, and that input then gives a proven test', async () => {
  const { root } = createParcelsRepository({
    'parcels.py': CHANGED_SOURCE.replace('not weight', 'weight * 7919 % 10007 == 9'),
  });
  const client = await TestEditor.start(root);
  await client.verify();
  expect(await applyQuickFix(client, 4, 'Write the missing test that runs')).toEqual({
    proven: 0,
    wantsInput: true,
    message: expect.stringContaining('What input shipping(weight, express?) would reach parcels.py:4'),
  });
  expect(client.getDocument(TESTS).getText()).toContain('@pytest.mark.skip');
  const weight = Array.from({ length: 10007 }, (_, value) => value).find(
    (value) => (value * 7919) % 10007 === 9,
  );
  expect(await applyQuickFix(client, 4, 'Write the missing test that runs', `(${weight})`)).toEqual({
    proven: 1,
  });
  expect(client.getDocument(TESTS).getText()).toContain(`raises(ValueError):\n        shipping(${weight})`);
});
