// Tests the "Extract function" code action and its command.
import { expect, test } from 'vitest';
import type { ApplyWorkspaceEditParams } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { ExtractFunctionResult } from '../../../server/src/hosts/lsp/protocol';
import { lines } from '../../support/test-repository';
import { TestEditor } from './test-editor';
import { createParcelsRepository } from '../../support/parcels-project';

test('selected lines are extracted in one edit with the tests that prove it, or a reason is given', async () => {
  const client = await TestEditor.start(createParcelsRepository().root);
  const extract = async (first: number, last: number) => {
    const { kind, command } = (await client.codeActions('parcels.py', first, last))[0]!;
    expect(kind).toBe('refactor.extract');
    return client.execute('verdict.extractFunction', command?.arguments?.[0]);
  };
  expect(await extract(5, 6)).toMatchObject({
    applied: [],
    message: expect.stringContaining('it returns on some paths'),
  });
  expect(await extract(3, 4)).toMatchObject({ applied: ['_check_weight'] });

  const { edit } = client.listReceived<ApplyWorkspaceEditParams>('workspace/applyEdit')[0]!;
  expect(Object.keys(edit.changes ?? {})).toEqual(
    ['tests/test_parcels_pinned.py', 'parcels.py'].map((file) => client.toUri(file)),
  );
  expect(
    TextDocument.applyEdits(client.getDocument('parcels.py'), edit.changes![client.toUri('parcels.py')]!),
  ).toContain('def shipping(weight, express=False):\n    _check_weight(weight)\n    if weight > 20:');
});

test('a refusal names the mutants in code that no input reaches, and flagging them lets the extraction through', async () => {
  const source = lines(
    'def shipping(heavy):',
    '    price = 12 if heavy == 30 else 5',
    '    if price > 50:',
    '        price = 50',
    '    return price',
  );
  const client = await TestEditor.start(createParcelsRepository({ 'parcels.py': source }).root);
  const selection = {
    uri: client.toUri('parcels.py'),
    position: { line: 1, character: 0 },
    end: { line: 4, character: 0 },
  };
  const refusal = (await client.execute('verdict.extractFunction', selection)) as ExtractFunctionResult;
  const { message, blockingMutants = [] } = refusal;
  const ids = blockingMutants.map(({ id }) => id);
  expect(refusal).toMatchObject({ applied: [], wantsInput: true, inputExample: '(1)' });
  expect(new Set(blockingMutants.map(({ line }) => line))).toEqual(new Set([3, 4]));
  expect(message).toMatch(
    /do not notice \d mutants.*`>` changed to `>=` in line 3.*mark the mutants as equivalent/,
  );
  expect(message).toContain(`verdict flag parcels.py ${ids.join(' ')}`);

  const equivalent = { ids, reason: 'No price is that high.' };
  expect(await client.execute('verdict.extractFunction', { ...selection, equivalent })).toMatchObject({
    applied: [expect.any(String)],
    wantsInput: false,
  });
});
