// Tests the commands with which a client has a language model write a test.
import { expect, test } from 'vitest';
import type { ApplyWorkspaceEditParams } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { ProposalCommand } from '../../../server/src/hosts/lsp/protocol';
import { NODE_SHOP, UNTESTED_EDIT } from '../../support/shop-projects';
import { TestRepository } from '../../support/test-repository';
import { TestEditor } from './test-editor';

const TESTS = 'shop.test.js';

test('the prompt lists what it holds, and only a proven answer is added to the unsaved buffer', async () => {
  const client = await TestEditor.start(new TestRepository(NODE_SHOP, { 'shop.js': UNTESTED_EDIT }).root);
  await client.verify();
  await client.editBuffer(TESTS, (text) => `${text}// A thought.\n`);
  const actions = await client.codeActions('shop.js', 5);
  const finding = actions.find(({ command }) => command?.command === 'verdict.writeTest')?.command
    ?.arguments?.[0];
  const execute = (command: ProposalCommand, answer?: string) =>
    client.connection.sendRequest('workspace/executeCommand', {
      command,
      arguments: [{ ...finding, answer }],
    });
  const listEdits = () => client.listReceived<ApplyWorkspaceEditParams>('workspace/applyEdit');

  expect(await execute('verdict.createTestPrompt')).toEqual({
    text: expect.stringMatching(/finding at shop\.js:5.*return -amount.*A thought/s),
    contents: [
      expect.stringContaining('shop.js:5'),
      'shop.js, the whole file',
      'shop.test.js, the whole file',
    ],
  });
  const answer = (check: string) => `\`\`\`js\ntest('refund', () => { ${check} });\n\`\`\``;
  expect(await execute('verdict.proveTest', answer('assert.equal(shop.refund(2), 2);'))).toMatchObject({
    proven: false,
    details: [expect.stringContaining('-2 == 2')],
  });
  expect(listEdits()).toEqual([]);

  expect(await execute('verdict.proveTest', answer('assert.equal(shop.refund(2), -2);'))).toMatchObject({
    proven: true,
  });
  const edits = listEdits()[0]?.edit.changes?.[client.toUri(TESTS)] ?? [];
  expect(TextDocument.applyEdits(client.getDocument(TESTS), edits)).toMatch(
    /A thought\.\n\ntest\('refund'.*-2\); \}\);\n$/,
  );
});
