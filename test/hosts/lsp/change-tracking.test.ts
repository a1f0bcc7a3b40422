// Tests which file and git changes start a run without a command, and which do not.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { ReportDocument } from '../../../server/src/hosts/lsp/protocol';
import { NODE_SHOP, SAFE_EDIT, UNTESTED_EDIT } from '../../support/shop-projects';
import { TestRepository } from '../../support/test-repository';
import { POLL_OPTIONS } from '../../support/polling';
import { TestEditor } from './test-editor';

const waitForDone = (client: TestEditor, expected: object) =>
  expect.poll(() => client.statuses.at(-1), POLL_OPTIONS).toMatchObject({ state: 'done', ...expected });

test('a save without a difference, and a change to a neutral file, run nothing', async () => {
  const { root } = new TestRepository({ ...NODE_SHOP, 'README.md': '' }, { 'shop.js': SAFE_EDIT });
  const client = await TestEditor.start(root);
  await client.verify();
  const before = client.statuses.length;

  for (const file of ['shop.js', 'shop.test.js', 'README.md']) {
    await client.editBuffer(file, (text) => (file === 'README.md' ? 'Prices.\n' : text));
    await client.save(file);
  }
  const report = async () =>
    (await client.connection.sendRequest<ReportDocument>('verdict/report', { root })).text;
  await expect.poll(report, POLL_OPTIONS).toMatch(/2 files/);
  await client.waitForState('done');
  expect(client.statuses.slice(before).map(({ state }) => state)).not.toContain('running');
});

test('a write, a stage, a commit and a switch are noticed, though the editor watches nothing', async () => {
  const project = new TestRepository(NODE_SHOP, { 'shop.js': SAFE_EDIT });
  const client = await TestEditor.start(project.root);
  expect(await client.verify()).toMatchObject({ verdict: 'SAFE' });

  project.write({ 'shop.js': UNTESTED_EDIT });
  await waitForDone(client, { reasonCode: 'uncovered' });

  expect(await client.verify('verdict.verifyStaged')).toMatchObject({ reasonCode: 'no-changes' });
  project.stage();
  await waitForDone(client, { reasonCode: 'uncovered', staged: true });

  project.git('switch', '-q', '-c', 'topic');
  project.commit();
  await waitForDone(client, { reasonCode: 'no-changes', staged: false });

  expect(await client.verify('verdict.verifyBranch')).toMatchObject({
    reasonCode: 'uncovered',
    base: 'main',
  });
  project.git('switch', '-q', 'main');
  await waitForDone(client, { reasonCode: 'no-changes' });
  expect(client.statuses.at(-1)).not.toHaveProperty('base');
  expect(client.getDiagnostics('shop.js')).toEqual([]);
});

test('a file in a new folder, a README that a test reads, and a moved base each start a run', async () => {
  const readmeTest =
    "require('node:test')('r', () => require('assert').ok(require('fs').readFileSync('README.md').length));";
  const project = new TestRepository({ ...NODE_SHOP, 'README.md': 'Shop', 'readme.test.js': readmeTest });
  project.git('switch', '-q', '-c', 'topic');
  project.write({ 'shop.js': UNTESTED_EDIT }).commit().write({ 'shop.js': SAFE_EDIT }).git('branch', 'base');
  fs.mkdirSync(path.join(project.root, 'empty'));
  const client = await TestEditor.start(project.root);
  await client.execute('verdict.verifyBranch', { base: 'base' });
  await waitForDone(client, { verdict: 'SAFE' });

  project.git('branch', '-f', 'base', 'main');
  await waitForDone(client, { reasonCode: 'uncovered' });
  project.write({ 'README.md': '' });
  await waitForDone(client, { reasonCode: 'tests-failed' });
  project.write({ 'empty/broken.js': '(' });
  await waitForDone(client, { reasonCode: 'syntax' });
});

test('a write during a run makes its result stale, even when the write is undone', async () => {
  const waitingTest = `require('node:test')('waits', async () => {
    const fs = require('fs');
    const home = HOME;
    fs.writeFileSync(home + '/started', '');
    while (!fs.existsSync(home + '/released')) await new Promise((wake) => setTimeout(wake, 20));
  });`;
  const project = new TestRepository(NODE_SHOP, { 'shop.js': UNTESTED_EDIT });
  const started = path.join(project.home, 'started');
  const released = path.join(project.home, 'released');
  project.write({ 'waiting.test.js': waitingTest.replace('HOME', JSON.stringify(project.home)) });
  const client = await TestEditor.start(project.root, { settings: { verifyOnSave: 'never' } });
  fs.writeFileSync(released, '');
  await client.verify();
  for (const file of [started, released]) fs.rmSync(file);
  await client.execute('verdict.verifyWorkingTree');
  await expect.poll(() => fs.existsSync(started), POLL_OPTIONS).toBe(true);

  // The report shows when the server has compared the write.
  const report = async () =>
    (await client.connection.sendRequest<ReportDocument>('verdict/report', { root: project.root })).text;
  project.write({ 'shop.test.js': `${NODE_SHOP['shop.test.js']};` });
  await expect.poll(report, POLL_OPTIONS).toMatch(/^\[STALE\] shop.test.js has changed/);
  project.write({ 'shop.test.js': NODE_SHOP['shop.test.js']! });
  fs.writeFileSync(released, '');
  expect(await client.waitForState('stale')).toMatchObject({
    reason: expect.stringContaining('shop.test.js'),
  });
});

test('a corrected setting takes effect at once, and so does a severity', async () => {
  const { root } = new TestRepository(NODE_SHOP, { 'shop.js': UNTESTED_EDIT });
  const client = await TestEditor.start(root, { settings: { timeout: 'soon' } });
  const changeSettings = (verdict: object) =>
    client.connection.sendNotification('workspace/didChangeConfiguration', {
      settings: { verdict: { mutation: false, ...verdict } },
    });
  expect(await client.verify()).toMatchObject({
    state: 'error',
    reason: expect.stringContaining('verdict.timeout'),
    obstacle: { fix: { kind: 'setting', setting: 'verdict.timeout' } },
  });

  await changeSettings({});
  await waitForDone(client, { reasonCode: 'uncovered' });
  await changeSettings({ severity: { 'uncovered-statement': 'error' } });
  await expect.poll(() => client.getDiagnostics('shop.js'), POLL_OPTIONS).toMatchObject([{ severity: 1 }]);
  await changeSettings({ severity: { 'uncovered-statement': 'off' } });
  await expect.poll(() => client.getDiagnostics('shop.js'), POLL_OPTIONS).toEqual([]);
  await waitForDone(client, { reasonCode: 'uncovered' });
});
