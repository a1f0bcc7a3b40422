// Tests that each reset of an isolated copy gives it the user's packages, and writes no more than it must.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { claimSlot } from '../../../server/src/execution/isolation/cache-slots';
import { IsolatedCopy, readProjectSnapshot } from '../../../server/src/execution/isolation/isolated-copy';
import { FEW_ENTRIES } from '../../../server/src/execution/isolation/package-scan';
import { relocateEnvironmentFile } from '../../../server/src/execution/runners/python/relocate-environment';
import type { TreeEntry } from '../../../server/src/model/change';
import { createTempFolder, type FileChanges, TestRepository } from '../../support/test-repository';

const { signal } = new AbortController();
const NO_EDITS = new Map<string, TreeEntry | undefined>();

function createProject(files: FileChanges) {
  const repository = new TestRepository({}, files);
  vi.stubEnv('VERDICT_CACHE_DIR', repository.env.VERDICT_CACHE_DIR);
  onTestFinished(() => void vi.unstubAllEnvs());
  const readSnapshot = async () => {
    // A file that was written just now gets no lasting stamp.
    await sleep(100);
    return readProjectSnapshot(repository.root, undefined, signal);
  };
  const withCopy = async <T>(use: (copy: IsolatedCopy) => Promise<T>) =>
    IsolatedCopy.borrow(await readSnapshot(), signal, async (copy) => {
      await copy.reset(NO_EDITS);
      return use(copy);
    });
  return { repository, readSnapshot, withCopy };
}

/** The path of each entry below node_modules/a, with the text of each file. */
function describePackage(root: string): string[] {
  const folder = path.join(root, 'node_modules/a');
  return fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .map((name) => {
      const file = path.join(folder, name);
      return fs.lstatSync(file).isFile() ? `${name} ${fs.readFileSync(file, 'utf8')}` : name;
    })
    .sort();
}

const WRITES: Record<string, (folder: string, original: string) => void> = {
  'an edit of the same size and time': (folder) => {
    const file = path.join(folder, 'lib/deep/b.js');
    const { atime, mtime } = fs.statSync(file);
    fs.writeFileSync(file, 'B');
    fs.utimesSync(file, atime, mtime);
  },
  'a new file': (folder) => fs.writeFileSync(path.join(folder, 'lib/new.js'), ''),
  'a deleted package': (folder) => fs.rmSync(folder, { recursive: true }),
  'an edit in the package that was copied again': (folder) =>
    fs.appendFileSync(path.join(folder, 'lib/deep/b.js'), 'more'),
  "a link to the user's folder": (folder, original) => {
    fs.rmSync(path.join(folder, 'lib'), { recursive: true });
    fs.symlinkSync(path.join(original, 'lib'), path.join(folder, 'lib'), 'junction');
  },
  'a renamed node_modules': (folder) => fs.renameSync(path.dirname(folder), `${path.dirname(folder)}-old`),
  'an edit after that': (folder) => fs.writeFileSync(path.join(folder, 'index.js'), 'A'),
};

describe.each([
  ['few files, which are scanned before each run', 0],
  ['many files, which are watched', FEW_ENTRIES + 200],
])('with %s', (_, fillerCount) => {
  const files: FileChanges = { 'node_modules/a/index.js': 'a', 'node_modules/a/lib/deep/b.js': 'b' };
  for (let i = 0; i < fillerCount; i++) files[`node_modules/filler/${i % 20}/${i}.js`] = '';

  test('a reset undoes each kind of write, and so does the next verification', async () => {
    const { repository, withCopy } = createProject(files);
    const expected = describePackage(repository.root);
    const findPackage = (root: string) => path.join(root, 'node_modules/a');
    const write = (name: string, copy: IsolatedCopy) =>
      WRITES[name]?.(findPackage(copy.folder), findPackage(repository.root));
    await withCopy(async (copy) => {
      for (const name of Object.keys(WRITES)) {
        write(name, copy);
        await copy.reset(NO_EDITS);
        expect(describePackage(copy.folder), name).toEqual(expected);
        await copy.reset(NO_EDITS);
      }
      write('an edit of the same size and time', copy);
      write('a new file', copy);
    });
    await withCopy(async (copy) => expect(describePackage(copy.folder)).toEqual(expected));
    expect(describePackage(repository.root)).toEqual(expected);
  });

  test("the copy follows the user's packages, and keeps all else", async () => {
    const { repository, readSnapshot, withCopy } = createProject(files);
    const inspect = (copy: IsolatedCopy) => ({
      copiedAt: fs.statSync(path.join(copy.folder, 'node_modules/a/index.js')).ctimeMs,
      caches: ['.vite', '.cache'].filter((name) =>
        fs.existsSync(path.join(copy.folder, 'node_modules', name)),
      ),
    });
    const first = await withCopy(async (copy) => {
      for (const name of ['.vite', '.cache']) fs.mkdirSync(path.join(copy.folder, 'node_modules', name));
      return inspect(copy);
    });
    await withCopy(async (copy) => {
      expect(inspect(copy)).toEqual({ ...first, caches: ['.vite'] });
      repository.write({ 'node_modules/a/lib/deep/b.js': 'B', 'node_modules/a/new/c.js': 'c' });
      copy.snapshot = await readSnapshot();
      await copy.reset(NO_EDITS);
      expect(describePackage(copy.folder)).toEqual(describePackage(repository.root));
      expect(inspect(copy).copiedAt).toBe(first.copiedAt);
    });
  });

  test("a version's edits among the packages last for one run", async () => {
    const { repository, withCopy } = createProject(files);
    const edits = new Map<string, TreeEntry | undefined>([
      ['node_modules/a/index.js', undefined],
      ['node_modules/a/lib/c.js', { kind: 'file', bytes: Buffer.from('c'), executable: false }],
    ]);
    await withCopy(async (copy) => {
      await copy.reset(edits);
      expect(describePackage(copy.folder)).toEqual(
        ['lib', 'lib/c.js c', 'lib/deep', 'lib/deep/b.js b'].map(path.normalize),
      );
      await copy.reset(NO_EDITS);
      expect(describePackage(copy.folder)).toEqual(describePackage(repository.root));
    });
  });
});

test("pnpm's launchers name the copy's packages", async () => {
  const { repository, withCopy } = createProject({});
  const render = (root: string) => `export NODE_PATH="${path.join(root, 'node_modules', '.pnpm')}"`;
  repository.write({ 'node_modules/.bin/tool': render(repository.root) });
  await withCopy(async ({ folder }) =>
    expect(fs.readFileSync(path.join(folder, 'node_modules/.bin/tool'), 'utf8')).toBe(render(folder)),
  );
});

test.runIf(process.platform === 'linux')(
  'a very large environment shares only its large libraries',
  async () => {
    const { repository, withCopy } = createProject({
      '.venv/pyvenv.cfg': '',
      '.venv/cuda.so.12': '',
      '.venv/small.so': '',
    });
    fs.truncateSync(path.join(repository.root, '.venv/cuda.so.12'), 2 * 1024 ** 3);
    await withCopy(async ({ folder }) => {
      const isLink = (name: string) => fs.lstatSync(path.join(folder, '.venv', name)).isSymbolicLink();
      expect(['cuda.so.12', 'small.so'].map(isLink)).toEqual([true, false]);
    });
  },
);

test.skipIf(process.platform === 'win32')(
  'a script that names its environment through a link starts the interpreter of the copy',
  () => {
    const { home, root } = new TestRepository({}, { '.venv/bin/python': '' });
    fs.symlinkSync(root, path.join(home, 'alias'), 'junction');
    const move = { from: path.join(root, '.venv'), to: '/copy/.venv', redirect: (text: string) => text };
    const script = Buffer.from(`#!${home}/alias/.venv/bin/python\n`);
    expect(relocateEnvironmentFile(script, move).toString()).toBe('#!/copy/.venv/bin/python\n');
  },
);

test("pip's Windows launcher starts the copy's interpreter", () => {
  const render = (line: string) => Buffer.from(`MZ\0#!\0${line}\nPK\x03\x04\0`);
  const move = { from: '', to: '', redirect: (text: string) => text.replace('C:\\shop', 'D:\\my cöpy') };
  expect(relocateEnvironmentFile(render('#!C:\\shop\\.venv\\Scripts\\python.exe'), move)).toEqual(
    render('#!"D:\\my cöpy\\.venv\\Scripts\\python.exe"'),
  );
});

test("a project that exceeds the cache's limit keeps its own copies, and evicts those of others", async () => {
  const cache = createTempFolder();
  const claim = (root: string) => claimSlot(cache, root, () => undefined);
  const slots = [await claim('other'), await claim('large'), await claim('large')];
  for (const [index, slot] of slots.entries()) {
    await slot.release(index === 0 ? 1 : 5 * 1024 ** 3);
    await sleep(20);
  }
  expect(slots.map(({ folder }) => fs.existsSync(folder))).toEqual([false, true, true]);
});
