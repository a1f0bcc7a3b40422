// Tests that a new server shows the last result again, and only while it holds.
import path from 'node:path';
import { expect, test } from 'vitest';
import { NODE_SHOP, PYTHON_SHOP, SAFE_EDIT, SHOP_JS } from '../../support/shop-projects';
import { type FileChanges, TestRepository } from '../../support/test-repository';
import { TestEditor } from './test-editor';

async function verifyInEarlierServer(command?: 'verdict.verifyStaged') {
  const repository = new TestRepository(
    {
      ...NODE_SHOP,
      '.gitignore': 'node_modules\ndist\n.env\nlocal.js\n*.log\n',
      'shop.js': `${SHOP_JS}require('./dist/rates.js');\n`,
      'dist/rates.js': '',
      'node_modules/left/index.js': '',
      '../outside/index.js': '',
    },
    { 'shop.js': SAFE_EDIT },
  ).stage();
  repository.link('node_modules/@own/linked', path.join(repository.home, 'outside'));
  const cache = repository.env.VERDICT_CACHE_DIR;
  const earlier = await TestEditor.start(repository.root, { cache });
  const status = await earlier.verify(command);
  expect(status).toMatchObject({ verdict: 'SAFE' });
  await earlier.connection.sendRequest('shutdown');
  const restore = async (settings = {}) => {
    const editor = await TestEditor.start(repository.root, { cache, settings });
    await editor.execute('verdict.restoreResult');
    return editor;
  };
  return { repository, status, restore };
}

test('the result comes back without a run, with its marks and its kind of change', async () => {
  const { repository, status, restore } = await verifyInEarlierServer('verdict.verifyStaged');
  repository.write({ 'server.log': 'No test reads this.' });
  const editor = await restore();
  await editor.waitForState('done');
  expect(editor.statuses).toEqual([status]);
  expect(editor.getGutterMarks('shop.js')).toEqual(['2: covered']);

  await editor.write('dist/rates.js', 'throw new Error();');
  await editor.waitForState('stale');
});

test.for<[string, FileChanges]>([
  ['a test', { 'shop.test.js': ['6', '7'] }],
  ['a git-ignored file that the tests loaded', { 'dist/rates.js': 'throw new Error();' }],
  ['the git-ignored code beside what the tests loaded', { 'local.js': '' }],
  ['local settings', { '.env': 'RATE=2' }],
  ['a linked package', { '../outside/index.js': '1' }],
  ['an installed package', { 'node_modules/left/index.js': '1' }],
])('it does not after a change to %s', async ([, change]) => {
  const { repository, restore } = await verifyInEarlierServer();
  repository.write(change);
  const editor = await restore();
  expect(await editor.connection.sendRequest('verdict/overview', { root: repository.root })).toBeNull();
});

test('it does not with other settings, or after a commit', async () => {
  const { repository, restore } = await verifyInEarlierServer();
  const readOverview = async ({ connection }: TestEditor) => {
    const overview = await connection.sendRequest('verdict/overview', { root: repository.root });
    await connection.sendRequest('shutdown');
    return overview;
  };
  expect(await readOverview(await restore({ mutation: true }))).toBeNull();
  expect(await readOverview(await restore())).not.toBeNull();
  repository.commit();
  expect(await readOverview(await restore())).toBeNull();
});

test('it does not after a change to an editable install outside the project', async () => {
  const repository = new TestRepository(
    { ...PYTHON_SHOP, '../outside/rates.py': '' },
    { 'shop.py': SAFE_EDIT },
  );
  repository.createVirtualEnvironment('../outside');
  const start = () => TestEditor.start(repository.root, { cache: repository.env.VERDICT_CACHE_DIR });
  const restore = async () => {
    const editor = await start();
    await editor.execute('verdict.restoreResult');
    return editor.connection.sendRequest('verdict/overview', { root: repository.root });
  };
  await (await start()).verify();
  expect(await restore()).toMatchObject({ notes: [expect.stringContaining('from earlier today')] });
  repository.write({ '../outside/rates.py': 'RATE = 2' });
  expect(await restore()).toBeNull();
});
