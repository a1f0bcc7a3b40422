// Tests when a result becomes stale, and that its findings follow edits.
import { expect, test } from 'vitest';
import { POLL_OPTIONS } from '../../support/polling';
import { TestEditor } from './test-editor';
import {
  CHANGED_SOURCE,
  createPausedParcelsRepository,
  createParcelsRepository,
} from '../../support/parcels-project';

const UNCOVERED = 'uncovered-statement';

test('marks follow the buffer, and the result is stale until the edit is undone', async () => {
  const client = await TestEditor.start(createParcelsRepository().root);
  await client.verify();

  await client.editBuffer('parcels.py', (text) => `import os\n\n${text}`);
  expect(await client.waitForState('stale')).not.toHaveProperty('verdict');
  expect(client.getUnderlinedText('parcels.py', UNCOVERED)).toEqual(['6: raise ValueError("no weight")']);
  expect(client.getGutterMarks('parcels.py')).not.toContain('8: covered');
  expect(await client.hover('parcels.py', 8)).toMatch(/^\*\*Stale/);

  await client.editBuffer('parcels.py', (text) => text.replace('no weight', 'weightless'));
  await expect
    .poll(() => client.getDiagnostics('parcels.py'), POLL_OPTIONS)
    .toContainEqual(
      expect.objectContaining({
        code: UNCOVERED,
        message: expect.stringMatching(/^\(stale\)/),
        range: { start: { line: 5, character: 8 }, end: { line: 5, character: 38 } },
      }),
    );
  expect(client.statuses.at(-1)).toMatchObject({ unsaved: ['parcels.py'] });
  expect(await client.hover('parcels.py', 6)).toBeUndefined();

  await client.editBuffer('parcels.py', (text) => text.replace(/ +raise.*\n/, ''));
  await expect.poll(() => client.getUnderlinedText('parcels.py', UNCOVERED), POLL_OPTIONS).toEqual([]);

  await client.editBuffer('parcels.py', () => CHANGED_SOURCE.replaceAll('\n', '\r\n'));
  await client.waitForState('done');
  expect(client.getUnderlinedText('parcels.py', UNCOVERED)).toEqual(['4: raise ValueError("no weight")']);

  await client.write('dist/out.py', 'ignored = True\n');
  await client.write('tests/data.txt', 'new\n');
  await expect.poll(() => client.statuses.at(-1)?.reason, POLL_OPTIONS).toMatch(/^tests\/data.txt has/);
});

test('a file outside the change makes the result stale when it is written or deleted', async () => {
  const { root } = createParcelsRepository();
  const client = await TestEditor.start(root);
  await client.verify();
  await client.write('tests/test_parcels.py', '');
  await client.waitForState('stale');

  await client.verify('verdict.verifyStaged');
  await client.remove('tests');
  await expect
    .poll(() => client.statuses.at(-1)?.reason, POLL_OPTIONS)
    .toMatch(/^tests\/test_parcels.py has/);
});

test('a file that is written during the run makes its result stale', async () => {
  const paused = createPausedParcelsRepository();
  const client = await TestEditor.start(paused.root, { settings: { verifyOnSave: 'never' } });
  await client.execute('verdict.verifyWorkingTree');
  await paused.started();
  await client.write('parcels.py', `# moved\n${CHANGED_SOURCE}`);
  paused.release();

  await client.waitForState('stale');
  expect(client.statuses.map(({ state }) => state)).not.toContain('done');
  expect(client.getUnderlinedText('parcels.py', UNCOVERED)).toEqual(['5: raise ValueError("no weight")']);
});

test('a buffer that was unsaved before the run is not called verified', async () => {
  const client = await TestEditor.start(createParcelsRepository().root);
  await client.editBuffer('parcels.py', (text) => text.replace('12', '13'));
  expect(await client.verify()).toMatchObject({ state: 'stale', reason: 'parcels.py has unsaved changes.' });
});

test('findings for the index land on the lines of the working file', async () => {
  const project = createParcelsRepository();
  project.git('add', '.');
  const client = await TestEditor.start(project.root);
  await client.write(
    'parcels.py',
    `"""Prices."""\n\n${CHANGED_SOURCE.replace('9 if express', '8 if express')}`,
  );

  expect(await client.verify('verdict.verifyStaged')).toMatchObject({ state: 'done', staged: true });
  expect(client.getUnderlinedText('parcels.py', UNCOVERED)).toEqual(['6: raise ValueError("no weight")']);
  expect(client.getDiagnostics('parcels.py').filter(({ range }) => range.start.line === 8)).toMatchObject([
    { message: expect.stringMatching(/^\(stale\)/) },
  ]);
});
