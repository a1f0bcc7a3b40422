// Tests the quick fixes and the commands that write tests and skeletons.
import { expect, test } from 'vitest';
import type { ApplyWorkspaceEditParams } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { ServerCommand, WriteTestsResult } from '../../../server/src/hosts/lsp/protocol';
import { createNodeProject } from '../../support/shop-projects';
import { lines, TestRepository } from '../../support/test-repository';
import { TestEditor } from './test-editor';
import { CHANGED_SOURCE, createParcelsRepository } from '../../support/parcels-project';

const TESTS = 'tests/test_parcels.py';

const PROVEN = { proven: 1, message: expect.stringContaining('Check that this is what you meant') };

const RARE_WEIGHT = Array.from({ length: 10007 }, (_, value) => value).find(
  (value) => (value * 7919) % 10007 === 9,
);
/** No search finds the input that reaches line 4. */
const GUARDED_SOURCE = CHANGED_SOURCE.replace('not weight', 'weight * 7919 % 10007 == 9');

/** Runs the command, and applies its edit, if it made one, to the buffer. */
async function executeAndApply(client: TestEditor, command: ServerCommand, argument: unknown) {
  const listEdits = () => client.listReceived<ApplyWorkspaceEditParams>('workspace/applyEdit');
  const earlier = listEdits().length;
  const outcome = (await client.execute(command, argument)) as WriteTestsResult;
  const edits = listEdits()[earlier]?.edit.changes?.[client.toUri(TESTS)];
  await client.editBuffer(TESTS, () => TextDocument.applyEdits(client.getDocument(TESTS), edits ?? []));
  return outcome;
}

async function applyQuickFix(client: TestEditor, line: number, title: string, input?: string) {
  const { command } = (await client.codeActions('parcels.py', line)).find((action) =>
    action.title.startsWith(title),
  )!;
  return executeAndApply(client, 'verdict.writeTest', { ...command?.arguments?.[0], input });
}

test('a proven test is added to the unsaved buffer, and saving it removes the finding', async () => {
  const client = await TestEditor.start(createParcelsRepository().root, { settings: { mutation: true } });
  await client.verify();
  await client.editBuffer(TESTS, (text) => `${text}# A thought.\n`);
  expect(await applyQuickFix(client, 5, 'Write the missing test that fails if > becomes >=')).toEqual(PROVEN);
  expect(client.getDocument(TESTS).getText()).toMatch(/# A thought.*assert shipping\(20\) == 5\n$/s);
  await client.save(TESTS);
  await client.waitForState('running');
  await client.waitForState('done');
  expect(client.getUnderlinedText('parcels.py', 'surviving-mutant')).not.toContain('5: >');
});

test('a skeleton is written and an input is requested, and a proven test from that input replaces it', async () => {
  const { root } = createParcelsRepository({ 'parcels.py': GUARDED_SOURCE });
  const client = await TestEditor.start(root, { settings: { hasVerdictUi: true } });
  await client.verify();
  const fix = (input?: string) => applyQuickFix(client, 4, 'Write the missing test that runs', input);
  expect(await fix()).toMatchObject({
    proven: 0,
    wantsInput: true,
    inputExample: '(1)',
    message: expect.stringContaining('What input shipping(weight, express?) would reach parcels.py:4'),
  });
  expect(client.getDocument(TESTS).getText()).toContain('@pytest.mark.skip');
  expect(await fix('(1')).toMatchObject({
    isInputRefused: true,
    message: expect.stringContaining('(1 is not'),
  });

  expect(await fix(`(${RARE_WEIGHT})`)).toEqual(PROVEN);
  const text = client.getDocument(TESTS).getText();
  expect(text).toMatch(new RegExp(`raises\\(ValueError.*\\):\\s+shipping\\(${RARE_WEIGHT}\\)`));
  expect(text).not.toContain('skip');
});

test('Write All Missing Tests repeats no unsaved test, and adds skeletons only when asked', async () => {
  const { root } = createParcelsRepository({ 'parcels.py': GUARDED_SOURCE });
  const client = await TestEditor.start(root, { settings: { mutation: true } });
  await client.verify();
  const unsaved = '\n\ndef test_mine():\n    assert shipping(20, True) == 9\n';
  await client.editBuffer(TESTS, (text) => text + unsaved);

  const { proven, message, skeletonsFor } = await executeAndApply(
    client,
    'verdict.writeAllTests',
    client.toUri(TESTS),
  );
  const text = client.getDocument(TESTS).getText();
  expect(text.match(/^def test/gm)).toHaveLength(3 + proven);
  expect(text.match(/shipping\(20\b|True/g)).toEqual(['shipping(20', 'True']);
  expect(text).not.toContain('skip');
  expect(message).toMatch(
    new RegExp(
      `^Wrote ${proven} proven tests? in ${TESTS}.* 2 findings have a test that was added.* got no test`,
    ),
  );
  expect(client.listReceived('window/showMessage').at(-1)).toMatchObject({ message: `Verdict: ${message}` });

  const addSkeletons = async () =>
    (await executeAndApply(client, 'verdict.writeTest', { skeletonsFor })).message;
  expect(await addSkeletons()).toMatch(/^Added 1 skeleton to tests/);
  expect(await addSkeletons()).toMatch(/^Added no skeleton/);
  expect(
    client
      .getDocument(TESTS)
      .getText()
      .match(/mark.skip/g),
  ).toHaveLength(1);
  expect((await client.codeActions('parcels.py', 4)).map(({ title }) => title)).toEqual([
    'Write the missing test that runs this statement',
    'Write all missing tests',
  ]);
  await expect(applyQuickFix(client, 4, 'Write the missing', '(1')).rejects.toThrow('(1 is not');
});

test('a guard on one line has each quick fix once, whether or not a test reaches it', async () => {
  const guard = "  if (x < 0) throw new Error('no');";
  const repository = new TestRepository(createNodeProject('exports.a = (x) => x;\n'), {
    'shop.js': lines(
      'exports.a = (x) => {',
      guard,
      '};',
      'exports.b = (x) => {',
      guard,
      '};',
      'exports.a(1);',
    ),
  });
  const client = await TestEditor.start(repository.root);
  await client.verify();
  for (const line of [2, 5]) {
    expect(await client.codeActions('shop.js', line)).toMatchObject([
      { title: expect.stringMatching(/^Add a test skeleton that runs this statement \(/) },
      { title: 'Write the missing test that runs this statement', diagnostics: [{}, {}] },
      { title: 'Write all missing tests' },
    ]);
  }
});
