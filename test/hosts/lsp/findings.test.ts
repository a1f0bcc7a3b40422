// Tests how findings appear in the editor: diagnostics, gutter marks, hovers, quick fixes and the report.
import { expect, test } from 'vitest';
import { DiagnosticSeverity, type TextDocumentEdit } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { ReportDocument } from '../../../server/src/hosts/lsp/protocol';
import { TestEditor } from './test-editor';
import {
  BASE_SOURCE,
  CHANGED_SOURCE,
  createParcelsRepository,
  CHANGED_TESTS,
} from '../../support/parcels-project';

test('marks and explains each kind of finding, with mutants arriving during the run', async () => {
  const { root } = createParcelsRepository();
  const client = await TestEditor.start(root, { settings: { mutation: null } });

  expect(await client.verify()).toMatchObject({ root, state: 'done', verdict: 'UNPROVEN' });
  expect(client.getUnderlinedText('parcels.py', 'uncovered-statement')).toEqual([
    '4: raise ValueError("no weight")',
  ]);
  expect(client.getUnderlinedText('parcels.py', 'untaken-branch')).toContain('7: 9');
  expect(client.getUnderlinedText('parcels.py', 'surviving-mutant')).toContain('5: >');
  expect(client.getGutterMarks('parcels.py')).toEqual(
    expect.arrayContaining(['4: uncovered', '5: mutant', '6: covered', '7: branch']),
  );

  const first = client
    .listReceived<{ diagnostics: { code: string }[] }>('textDocument/publishDiagnostics')
    .map(({ diagnostics }) => diagnostics.map(({ code }) => code))
    .find((codes) => codes.includes('uncovered-statement'));
  expect(first).toBeDefined();
  expect(first).not.toContain('surviving-mutant');
  expect(
    client.statuses.slice(0, -1).filter((status) => status.state !== 'running' || 'verdict' in status),
  ).toEqual([]);

  expect(await client.hover('parcels.py', 2)).toContain('Needs no test');
  expect(await client.hover('parcels.py', 4)).toBe(
    'No test runs this statement.\n\n**It is reached** through `shipping`, when `weight` is false.\n\n**Nearest test:** `test_light` at `tests/test_parcels.py:4`',
  );
  expect(await client.hover('parcels.py', 5)).toContain(
    '```diff\n- if weight > 20:\n+ if weight >= 20:\n```',
  );
  expect(await client.hover('parcels.py', 6)).toMatch(
    /Run by 1 test:\*\*\n- `tests\/test_parcels.py::test_heavy`/,
  );
  expect(await client.hover('parcels.py', 7)).toMatch(/No test takes this branch.*`express`/);
  expect(await client.hover('parcels.py', 11)).toBeUndefined();
});

test('SAFE is reported only after the last mutant is killed', async () => {
  const { root } = createParcelsRepository({
    'parcels.py': BASE_SOURCE.replace('return 5', 'return 6'),
    'tests/test_parcels.py': CHANGED_TESTS.replace('== 5', '== 6').replace('== 12', '== 6'),
  });
  const client = await TestEditor.start(root, { settings: { mutation: true } });

  expect(await client.verify()).toMatchObject({ state: 'done', verdict: 'SAFE' });
  expect(client.statuses.at(-2)).toMatchObject({
    state: 'running',
    reason: expect.stringMatching(/^Mutant/),
  });
  expect(client.getDiagnostics('parcels.py')).toEqual([]);
  expect(client.getGutterMarks('parcels.py')).toEqual(['2: covered']);
});

test('shows a failing test at its assertion, and clears it when the change is fixed', async () => {
  const { root } = createParcelsRepository({
    'parcels.py': CHANGED_SOURCE.replace('return 12', 'return 13'),
  });
  const client = await TestEditor.start(root);

  expect(await client.verify()).toMatchObject({ verdict: 'UNSAFE' });
  expect(client.getUnderlinedText('tests/test_parcels.py', 'test-failed')).toEqual([
    '9: assert shipping(30) == 12',
  ]);
  expect(await client.hover('tests/test_parcels.py', 9)).toContain('13 == 12');

  await client.write('parcels.py', CHANGED_SOURCE);
  await client.verify();
  expect(client.getDiagnostics('tests/test_parcels.py')).toEqual([]);
});

test('an excluded statement is a hint, with no gutter mark and no fix', async () => {
  const { root } = createParcelsRepository({
    'parcels.py': CHANGED_SOURCE.replace('"no weight")', '"no weight")  # pragma: no cover'),
  });
  const client = await TestEditor.start(root);
  await client.verify();

  const excluded = client.getDiagnostics('parcels.py').filter(({ range }) => range.start.line === 3);
  expect(excluded).toMatchObject([{ source: 'verdict', severity: DiagnosticSeverity.Hint }]);
  expect(client.getGutterMarks('parcels.py')).not.toContain('4: uncovered');
  expect(await client.codeActions('parcels.py', 4)).toEqual([]);
});

test('the quick fix includes its edit, which applies to the unsaved test file', async () => {
  const client = await TestEditor.start(createParcelsRepository().root);
  await client.verify();
  await client.editBuffer(
    'tests/test_parcels.py',
    (text) => `${text}\n\ndef test_unsaved():\n    assert shipping(2) == 5\n`,
  );

  const [fix] = await client.codeActions('parcels.py', 4);
  const edits = fix?.edit?.changes?.[client.toUri('tests/test_parcels.py')] ?? [];
  const text = TextDocument.applyEdits(client.getDocument('tests/test_parcels.py'), edits);
  expect(text).toContain(CHANGED_TESTS);
  expect(text).toMatch(/def test_unsaved\(\):\n {4}assert shipping\(2\) == 5\n.*def test_.*shipping\(/s);
  expect(fix).not.toHaveProperty('command');
});

test('the quick fix creates a missing test file, and the report links a path with spaces', async () => {
  const { root } = createParcelsRepository({
    'rates.py': 'def rate():\n    return 2\n',
    'my tools/tidy up.py': 'print(1)\n',
  });
  const client = await TestEditor.start(root, {
    capabilities: { workspace: { workspaceEdit: { documentChanges: true, resourceOperations: ['create'] } } },
  });
  await client.verify();

  const [fix] = await client.codeActions('rates.py', 2);
  const [create, edit] = fix?.edit?.documentChanges ?? [];
  expect(create).toEqual({ kind: 'create', uri: client.toUri('tests/test_rates.py') });
  expect((edit as TextDocumentEdit).edits).toMatchObject([
    { newText: expect.stringContaining('import rate') },
  ]);

  const { text, links } = await client.connection.sendRequest<ReportDocument>('verdict/report', { root });
  const report = TextDocument.create('', '', 0, text);
  expect(text).toMatch(/^\[UNPROVEN\]/);
  expect(
    links.map(({ range, target }) => [report.getText(range), target.uri, target.range.start.line]),
  ).toContainEqual(['my tools/tidy up.py:1', client.toUri('my tools/tidy up.py'), 0]);
});
