// Tests the "Mark as equivalent" quick fix.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { FileChangeType, type CodeAction } from 'vscode-languageserver/node';
import type { MarkEquivalentParams, ReportDocument } from '../../../server/src/hosts/lsp/protocol';
import { lines } from '../../support/test-repository';
import { TestEditor } from './test-editor';
import { BASE_SOURCE, createParcelsRepository } from '../../support/parcels-project';

/** The tests are too far from the limit to kill a mutant of the sum or of the comparison that follows it. */
const createWeaklyTestedRepository = () =>
  createParcelsRepository({
    'parcels.py': BASE_SOURCE.replace('return 5', 'return weight + extra < limit').replace(
      '(weight)',
      '(weight, extra, limit)',
    ),
    'tests/test_parcels.py': lines(
      'from parcels import shipping',
      'def test_light():',
      '    assert shipping(2, 1, 50) is True',
      '    assert shipping(90, 1, 50) is False',
    ),
  });

async function listFlagActions(client: TestEditor): Promise<CodeAction[]> {
  const actions = await client.codeActions('parcels.py', 2);
  return actions.filter(({ title }) => title.startsWith('Mark as equivalent'));
}

test('survivors on a line are one finding, and marking each as equivalent gives SAFE without another run', async () => {
  const { root } = createWeaklyTestedRepository();
  const client = await TestEditor.start(root, { settings: { mutation: true } });
  const report = async () =>
    (await client.connection.sendRequest<ReportDocument>('verdict/report', { root })).text;
  await client.verify();

  const total =
    (await report()).match(/^ {4}Run by tests\/test_parcels.py::test_light \(mutant id \w+\)$/gm)?.length ??
    0;
  expect(total).toBeGreaterThan(1);
  expect(client.getUnderlinedText('parcels.py', 'surviving-mutant')).toEqual(['2: <']);
  expect(client.getDiagnostics('parcels.py')[0]?.message).toMatch(
    new RegExp(` miss ${total - 1} more mutants? on this line.$`),
  );
  const hover = await client.hover('parcels.py', 2);
  expect(hover).toMatch(/1 of \d.*`weight \+ extra == limit`.*extra <= limit.*2 of \d.*weight - extra/s);
  expect(hover?.match(/test_light/g)).toHaveLength(1);
  const fixes = await listFlagActions(client);
  expect(fixes).toHaveLength(total);
  expect(await client.codeActions('parcels.py', 2)).toHaveLength(3 * total + 1);

  const statusCount = client.statuses.length;
  for (const [index, { command }] of fixes.entries()) {
    const [argument] = command?.arguments as [MarkEquivalentParams];
    // Only the first has a reason: an editor that cannot ask sends the command as it is.
    await client.execute(
      'verdict.markEquivalent',
      index === 0 ? { ...argument, reason: 'Never equal.' } : argument,
    );
    if (index === 0) {
      await expect
        .poll(() => client.getUnderlinedText('parcels.py', 'surviving-mutant'))
        .not.toContain('2: <');
    }
  }
  const stored = fs.readdirSync(path.join(root, '.verdict/flags')).map((name) => `.verdict/flags/${name}`);
  for (const file of ['.verdict', '.verdict/flags', ...stored]) {
    await client.notifyFileChange(file, FileChangeType.Created);
  }

  expect(await report()).toMatch(/^\[SAFE\].*Marked as equivalent.*: Never equal\./s);
  expect(await client.waitForState('done')).toMatchObject({ verdict: 'SAFE' });
  expect(client.statuses.slice(statusCount).filter(({ state }) => state !== 'done')).toEqual([]);
  expect(client.getDiagnostics('parcels.py')).toEqual([]);
  expect(await client.hover('parcels.py', 2)).toContain('`<` changed to `<=`. Never equal.');
  expect(client.listReceived<{ message: string }>('window/showMessage').at(-1)?.message).toContain(
    '--reason',
  );

  await client.remove(stored[0]!);
  await client.waitForState('stale');
  await expect(
    client.execute('verdict.markEquivalent', { uri: client.toUri('parcels.py'), id: 'abc123' }),
  ).rejects.toThrow('nothing was marked');
});
