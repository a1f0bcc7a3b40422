// Tests that a verdict stops counting as current as soon as anything that it depends on changes.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { MarkEquivalentParams, ReportDocument } from '../../../server/src/hosts/lsp/protocol';
import { POLL_OPTIONS } from '../../support/polling';
import { createNodeProject, NODE_SHOP, SAFE_EDIT, SHOP_JS } from '../../support/shop-projects';
import { type FileChanges, TestRepository } from '../../support/test-repository';
import { TestEditor } from './test-editor';

/** An editor that promises to watch files, and then reports nothing. */
const SILENT_WATCHER = { workspace: { didChangeWatchedFiles: { dynamicRegistration: true } } };

const waitForStatus = (client: TestEditor, expected: object) =>
  expect.poll(() => client.statuses.at(-1), POLL_OPTIONS).toMatchObject(expected);

const readReport = async (client: TestEditor, root: string) =>
  (await client.connection.sendRequest<ReportDocument>('verdict/report', { root })).text;

const countRuns = (client: TestEditor) =>
  client
    .listReceived<{ message: string }>('window/logMessage')
    .filter(({ message }) => /^\[(UN|SAFE)/.test(message)).length;

async function expectStaleThen(client: TestEditor, verdict: string, change: () => unknown): Promise<void> {
  const before = client.statuses.length;
  await change();
  await expect.poll(() => client.statuses[before]?.state, POLL_OPTIONS).toBe('stale');
  await waitForStatus(client, { state: 'done', verdict });
}

/** Verifies a change with surviving mutants, and flags them all. Returns the path of one flag. */
async function flagSurvivors(base: FileChanges) {
  const project = new TestRepository(
    { ...createNodeProject(SHOP_JS, 'assert.equal(shop.total(2, 1), 2);'), ...base },
    { 'shop.js': ['price * count', '(price * count) / count'] },
  );
  const client = await TestEditor.start(project.root, {
    capabilities: SILENT_WATCHER,
    settings: { mutation: true },
  });
  expect(await client.verify()).toMatchObject({ reasonCode: 'mutant-survived' });
  for (const { command } of await client.codeActions('shop.js', 2)) {
    if (command?.command !== 'verdict.markEquivalent') continue;
    await client.execute('verdict.markEquivalent', command.arguments?.[0] as MarkEquivalentParams);
  }
  await waitForStatus(client, { verdict: 'SAFE' });
  const [name] = fs.readdirSync(path.join(project.root, '.verdict/flags'));
  return { project, client, flag: `.verdict/flags/${name}` };
}

test('the first flags count only while they are there, through a delete, a stash and an edit', async () => {
  const { project, client, flag } = await flagSurvivors({});
  const text = fs.readFileSync(path.join(project.root, flag), 'utf8');
  await expectStaleThen(client, 'UNPROVEN', () => project.write({ [flag]: null }));
  await expectStaleThen(client, 'SAFE', () => project.write({ [flag]: text }));
  await expectStaleThen(client, 'UNPROVEN', () => project.git('stash', '-u', '--', '.verdict'));
  await expectStaleThen(client, 'SAFE', () => project.git('stash', 'pop'));
  await expectStaleThen(client, 'UNPROVEN', () =>
    project.write({ [flag]: ['"replacement": "', '"replacement": "!'] }),
  );
});

test('flags and a verdict.json that git ignores count too', async () => {
  const { project, client, flag } = await flagSurvivors({ '.gitignore': '.verdict\nverdict.json\n' });
  await expectStaleThen(client, 'UNPROVEN', () => project.write({ [flag]: null }));
  expect(countRuns(client)).toBe(2);

  project.write({ 'verdict.json': '{ "testCommand": "absent-runner" }' });
  await waitForStatus(client, { reasonCode: 'no-runner' });
});

test('each kind of change makes the verdict stale at once, and undoing it makes it current without a run', async () => {
  const project = new TestRepository(
    { ...createNodeProject(SHOP_JS, 'assert.equal(shop.total(2, 3), 6); // README.md'), 'README.md': 'Shop' },
    { 'shop.js': SAFE_EDIT },
  );
  const client = await TestEditor.start(project.root, { settings: { verifyOnSave: 'never' } });
  expect(await client.verify()).toMatchObject({ verdict: 'SAFE' });
  const testText = client.getDocument('shop.test.js').getText();
  const saveTest = async (text: string) => {
    await client.editBuffer('shop.test.js', () => text);
    await client.save('shop.test.js');
  };
  const configure = (testCommand?: string) =>
    client.connection.sendNotification('workspace/didChangeConfiguration', {
      settings: { verdict: { verifyOnSave: 'never', mutation: false, testCommand } },
    });
  const changes: Record<string, [change: () => Promise<void>, undo: () => Promise<void>]> = {
    'a test written on disk': [
      () => client.write('shop.test.js', ''),
      () => client.write('shop.test.js', testText),
    ],
    'a deleted test': [() => client.remove('shop.test.js'), () => client.write('shop.test.js', testText)],
    'a saved test': [() => saveTest(testText.replace('6', '7')), () => saveTest(testText)],
    'a new file': [() => client.write('lib/new.js', '('), () => client.remove('lib')],
    'a document that a test names': [
      () => client.write('README.md', ''),
      () => client.write('README.md', 'Shop'),
    ],
    'verdict.json': [
      () => client.write('verdict.json', '{ "timeout": 1 }'),
      () => client.remove('verdict.json'),
    ],
    'a setting': [() => configure('exit 1'), () => configure()],
  };
  for (const [name, [change, undo]] of Object.entries(changes)) {
    await change();
    // The server answers in order, so this request is answered before any comparison ends.
    expect(await readReport(client, project.root), name).toMatch(/^\[STALE\]/);
    await client.waitForState('stale');
    await undo();
    await waitForStatus(client, { verdict: 'SAFE' });
  }
  expect(countRuns(client)).toBe(1);
});

test('a save that changes nothing leaves the verdict current without a run', async () => {
  const { root } = new TestRepository(NODE_SHOP, { 'shop.js': SAFE_EDIT });
  const client = await TestEditor.start(root);
  await client.verify();
  await client.save('shop.js');
  await client.save('shop.test.js');
  await expect.poll(() => readReport(client, root), POLL_OPTIONS).toMatch(/^\[SAFE\]/);
  await client.waitForState('done');
  expect(countRuns(client)).toBe(1);
});

test('saving a git-ignored file verifies again, and saving a commit message does not', async () => {
  const { root } = new TestRepository(
    {
      ...createNodeProject(SHOP_JS, "assert.equal(shop.total(2, 3), require('./local.json'));"),
      '.gitignore': 'local.json\n',
      'local.json': '6',
    },
    { 'shop.js': SAFE_EDIT },
  );
  const client = await TestEditor.start(root);
  expect(await client.verify()).toMatchObject({ state: 'done' });
  await client.editBuffer('.git/COMMIT_EDITMSG', () => 'Swap the factors\n');
  await client.save('.git/COMMIT_EDITMSG');
  expect(await readReport(client, root)).not.toMatch(/^\[STALE\]/);

  await client.editBuffer('local.json', () => '7');
  await client.save('local.json');
  await waitForStatus(client, { reasonCode: 'baseline-red' });
});

test('a document or a git-ignored file that the tests were seen to use counts when another program writes it', async () => {
  const project = new TestRepository(
    {
      ...createNodeProject(
        SHOP_JS,
        "const text = require('node:fs').readFileSync(['NOTES', 'md'].join('.'), 'utf8');",
        "assert.equal(shop.total(require('./dist/price'), text.length), 6);",
      ),
      'NOTES.md': 'abc',
      'dist/price.js': 'module.exports = 2;',
    },
    { 'shop.js': SAFE_EDIT },
  );
  const client = await TestEditor.start(project.root);
  expect(await client.verify()).toMatchObject({ verdict: 'SAFE' });
  await client.write('dist/unused.js', '');
  expect(await readReport(client, project.root)).toMatch(/^\[SAFE\]/);

  await expectStaleThen(client, 'UNSAFE', () => client.write('NOTES.md', 'ab'));
  await expectStaleThen(client, 'SAFE', () => client.write('dist/price.js', 'module.exports = 3;'));
});

test('the report and the message say which change and which repository a verdict is for', async () => {
  const alpha = new TestRepository(NODE_SHOP, { 'shop.js': SAFE_EDIT }, 'alpha').stage();
  const beta = new TestRepository(NODE_SHOP, {}, 'beta');
  const client = await TestEditor.start(alpha.root, { folders: [alpha.root, beta.root] });
  const lastMessage = () => client.listReceived<{ message: string }>('window/showMessage').at(-1)?.message;

  await client.execute('verdict.verifyStaged', client.toUri('shop.js'));
  await expect.poll(lastMessage, POLL_OPTIONS).toMatch(/^Verdict: SAFE \(staged\) in alpha\. /);
  expect(await readReport(client, alpha.root)).toMatch(
    /^\[SAFE\].*\nThis verdict is for the staged changes only/,
  );
  await client.execute('verdict.verifyBranch', { uri: client.toUri('shop.js'), base: 'HEAD' });
  await expect.poll(lastMessage, POLL_OPTIONS).toMatch(/^Verdict: SAFE \(against HEAD\) in alpha\. /);
  expect(await readReport(client, alpha.root)).toMatch(
    /^\[SAFE\].*\nThis verdict is for the branch against HEAD/,
  );
});

test('a command for an unverified repository does not use the result of another, or of the one around it', async () => {
  const alpha = new TestRepository(
    { ...NODE_SHOP, '.gitignore': 'inner\n', 'inner/a.js': '' },
    { 'shop.js': SAFE_EDIT },
  );
  alpha.git('init', '-q', 'inner');
  const beta = new TestRepository(NODE_SHOP);
  const client = await TestEditor.start(alpha.root);
  await client.verify();
  for (const file of ['inner/a.js', path.join(beta.root, 'shop.js')]) {
    await expect(client.execute('verdict.writeAllTests', client.toUri(file))).rejects.toThrow(
      'Nothing is verified here',
    );
  }
});
