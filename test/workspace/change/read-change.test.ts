// Tests reading a change from the working tree, the index, a branch and a patch, in real repositories.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { locateProject, readChange } from '../../../server/src/workspace/change/read-change';
import type { ChangeSource } from '../../../server/src/model/verification';
import { classifyChangedFiles } from '../../../server/src/workspace/files/classify-files';
import {
  BREAKING_EDIT,
  PYTHON_SHOP,
  createPytestProject,
  SAFE_EDIT,
  SAFE,
  SHOP_PY,
  UNTESTED_EDIT,
} from '../../support/shop-projects';
import {
  summarizeVerification,
  createTempFolder,
  type FileChanges,
  lines,
  TestRepository,
} from '../../support/test-repository';

const STAGED = { mode: { kind: 'staged' } } as const;
const UNCOVERED_LINE_6 = ['UNPROVEN uncovered', 'uncovered-statement shop.py:6'];
const crlf = (text: string) => text.replaceAll('\n', '\r\n');

async function readFolderChange(folder: string, mode: ChangeSource = { kind: 'working-tree' }) {
  return readChange(await locateProject(folder, mode.kind !== 'patch', new AbortController().signal), mode);
}

/** Lists each changed file as `path` or `old -> path`. */
async function listChangedFiles(folder: string, mode?: ChangeSource): Promise<string[]> {
  return (await readFolderChange(folder, mode)).files.map((file) =>
    file.basePath === file.path ? file.path : `${file.basePath} -> ${file.path}`,
  );
}

describe('git', () => {
  test('line endings, caches and environments are not changes', async () => {
    const repository = new TestRepository(PYTHON_SHOP, {
      'shop.py': crlf(SHOP_PY),
      '__pycache__/shop.pyc': 'x',
      'env/pyvenv.cfg': '',
      'env/a.py': '',
    });
    expect(await repository.verifyAndSummarize()).toEqual(['UNPROVEN no-changes']);
  });

  test('--staged verifies only the index', async () => {
    const repository = new TestRepository(PYTHON_SHOP, { 'shop.py': UNTESTED_EDIT }).stage();
    repository.write({
      'shop.py': BREAKING_EDIT,
      'tests/test_refund.py': 'import shop\ndef test_refund(): shop.refund(1)',
    });
    expect(await repository.verifyAndSummarize(STAGED)).toEqual(UNCOVERED_LINE_6);
  });

  test('--base starts at the merge base, and includes the working tree', async () => {
    const repository = new TestRepository(PYTHON_SHOP);
    repository.git('branch', 'topic');
    repository.write({ 'later.py': 'X = 1\n' }).commit().git('checkout', '-q', 'topic');
    repository.write({ 'shop.py': UNTESTED_EDIT }).commit().write({ 'new.py': 'Y = 1\n' });
    expect(await listChangedFiles(repository.root, { kind: 'base', ref: 'main' })).toEqual([
      'new.py',
      'shop.py',
    ]);
  });

  test('before the first commit, every file is new', async () => {
    const repository = new TestRepository(PYTHON_SHOP);
    repository.git('update-ref', '-d', 'HEAD');
    expect((await repository.verify()).report.coverage.uncovered.map(({ line }) => line)).toEqual([5, 6]);
  });

  test('a rename is followed without git mv', async () => {
    const repository = new TestRepository(PYTHON_SHOP, {
      'shop.py': null,
      'till.py': SHOP_PY.replace(...SAFE_EDIT),
      'tests/test_shop.py': ['import shop', 'import till as shop'],
    });
    expect(await listChangedFiles(repository.root)).toEqual(['tests/test_shop.py', 'shop.py -> till.py']);
    expect(await repository.verifyAndSummarize()).toEqual(SAFE);
  });

  test('an edit to a file marked assume-unchanged is a change', async () => {
    const repository = new TestRepository(PYTHON_SHOP, { 'shop.py': BREAKING_EDIT });
    repository.git('update-index', '--assume-unchanged', 'shop.py');
    expect(await listChangedFiles(repository.root)).toEqual(['shop.py']);
    expect(await listChangedFiles(repository.root, STAGED.mode)).toEqual([]);
  });

  test('handles unusual paths, encodings and personal git settings', async () => {
    const latin = (word: string) =>
      Buffer.from(
        crlf(lines('# coding: latin-1', 'def word(x):', `    return "é" + ("${word}" if x else "è")`)),
        'latin1',
      );
    const base = {
      ...createPytestProject('', 'assert shop.word(1)[0] == "\\xe9"'),
      'shop.py': latin('à'),
      'sub dir/été.py': '\uFEFFX = 1',
    };
    const repository = new TestRepository(
      base,
      { 'shop.py': latin('ù'), 'sub dir/été.py': ['1', '2'] },
      "my projects/donnée's (v2)",
    );
    for (const setting of ['diff.noprefix=true', 'color.ui=always', 'status.showUntrackedFiles=no'])
      repository.git('config', ...setting.split('='));
    expect(await repository.verifyAndSummarize()).toEqual([
      'UNPROVEN uncovered',
      'uncovered-statement sub dir/été.py:1',
    ]);
  });

  test('tests can run git in a linked worktree and in a shallow clone', async () => {
    const testThatRunsGit = lines(
      'import subprocess',
      'def test_git():',
      '    assert b"commit" in subprocess.check_output(["git", "log", "--format=%s"])',
      '    subprocess.check_call("git add -A && git tag stray", shell=True)',
    );
    const repository = new TestRepository({ ...PYTHON_SHOP, 'tests/test_git.py': testThatRunsGit }).commit();
    repository.git('worktree', 'add', '-q', '../linked');
    repository.git('clone', '-q', '--depth=1', `file://${repository.root}`, '../shallow');
    for (const name of ['linked', 'shallow']) {
      repository.write({ [`../${name}/shop.py`]: UNTESTED_EDIT });
      expect(await repository.verifyAndSummarize({ folder: path.join(repository.home, name) })).toEqual(
        UNCOVERED_LINE_6,
      );
    }
  });

  test('a conflicted merge fails the syntax check, and --staged refuses it', async () => {
    const repository = new TestRepository(PYTHON_SHOP);
    repository.git('branch', 'topic');
    repository.write({ 'shop.py': SAFE_EDIT }).commit().git('checkout', '-q', 'topic');
    repository.write({ 'shop.py': BREAKING_EDIT }).commit();
    expect(() => repository.git('merge', 'main')).toThrow();
    expect((await repository.verifyAndSummarize())[0]).toBe('UNSAFE syntax');
    await expect(repository.verify(STAGED)).rejects.toThrow('unresolved conflicts in shop.py');
  });

  test('a submodule is available to the tests, and a change in it is not measured', async () => {
    const library = new TestRepository({ 'rates.py': 'VAT = 2\n' });
    const repository = new TestRepository({
      ...PYTHON_SHOP,
      'tests/test_vat.py': 'from lib import rates\ndef test_vat(): assert rates.VAT',
    });
    repository.git('submodule', 'add', '-q', library.root, 'lib');
    expect(await repository.commit().write({ 'shop.py': SAFE_EDIT }).verifyAndSummarize()).toEqual(SAFE);
    const { report } = await repository.write({ 'lib/rates.py': ['2', '3'] }).verify();
    expect([report.reasonCode, report.reason]).toEqual([
      'coverage-unknown',
      expect.stringContaining('to lib cannot'),
    ]);
  });

  test('links, binary files and huge sources are reported as unmeasured', async () => {
    const repository = new TestRepository(PYTHON_SHOP, {
      'shop.py': SAFE_EDIT,
      'data.bin': Buffer.from([0, 1]),
      'huge.py': 'X = 1\n'.repeat(1e6),
    });
    const result = await repository.link('alias.py', 'shop.py').verify();
    expect(summarizeVerification(result)).toEqual(['UNPROVEN coverage-unknown']);
    for (const named of ['data.bin', 'alias.py (a link)', 'huge.py (binary, or over 5 MB)'])
      expect(result.report.reason).toContain(named);
    expect(result.report.coverage.changedStatements).toEqual({ total: 1, covered: 1 });
  });
});

describe('a patch', () => {
  const PATCH = lines(
    '--- a/shop.py',
    '+++ b/shop.py',
    '@@ -5,2 +5,2 @@',
    ' def refund(amount):',
    '-    return 0 - amount',
    '+    return -amount',
  );
  const toPatchSource = (content: string | Buffer): ChangeSource => ({
    kind: 'patch',
    name: 'fix.patch',
    content: Buffer.from(content),
  });
  const createFolder = () => {
    const root = createTempFolder();
    fs.writeFileSync(path.join(root, 'shop.py'), SHOP_PY);
    fs.symlinkSync(createTempFolder(), path.join(root, 'elsewhere'), 'junction');
    return root;
  };

  test.each<[string, string | Buffer]>([
    ['as git writes it', `diff --git a/shop.py b/shop.py\nindex 1..2 100644\n${PATCH}`],
    ['with a byte order mark and CRLF', `\uFEFF${crlf(PATCH)}`],
    ['in UTF-16', Buffer.from(`\uFEFF${crlf(PATCH)}`, 'utf16le')],
    ['without prefixes or a last line break', PATCH.replace(/[ab]\//g, '').trimEnd()],
    ['from diff -u', PATCH.replace('a/shop.py', 'shop.py.orig\t2024-01-01 10:00:00').replace('b/', '')],
    [
      'from a mail',
      `From 0 Mon Sep 17 00:00:00 2001\nSubject: Refund\n\n- a point\n---\n shop.py | 2 +-\n\n${PATCH}-- \n2.39.5\n\n`,
    ],
  ])('applies %s, with no git', async (_name, content) => {
    const { candidate, files } = await readFolderChange(createFolder(), toPatchSource(content));
    expect([files.length, candidate.readText('shop.py')]).toEqual([1, SHOP_PY.replace(...UNTESTED_EDIT)]);
  });

  test('creates, deletes and renames', async () => {
    const repository = new TestRepository({ ...PYTHON_SHOP, 'old.py': 'OLD = 1\n' });
    const patch = repository
      .write({
        'shop.py': null,
        'till.py': SHOP_PY,
        'old.py': null,
        'sub/né w.py': 'X = 1\n',
        'empty.py': '',
      })
      .stage()
      .git('diff', '--cached', '-M');
    repository.git('reset', '-q', '--hard');
    expect(await listChangedFiles(repository.root, toPatchSource(patch))).toEqual([
      'empty.py',
      'old.py',
      'sub/né w.py',
      'shop.py -> till.py',
    ]);
  });

  const createNewFilePatch = (file: string, header = '') =>
    `${header}--- /dev/null\n+++ ${file}\n@@ -0,0 +1 @@\n+../..\n`;

  test.each([
    ['prose', 'Please fix it.\n', 'fix.patch holds no unified diff'],
    ['stale lines', PATCH.replace('0 - amount', '1 - amount'), 'does not apply to shop.py'],
    ['a missing file', PATCH.replaceAll('shop', 'till'), 'till.py: there is no such file'],
    ['a path that climbs out', createNewFilePatch('b/../x.py'), 'outside the repository'],
    ['an absolute path', createNewFilePatch('/tmp/x.py'), 'outside the repository'],
    ["git's own files", createNewFilePatch('b/.git/config'), "git's own"],
    ['a path through a link', createNewFilePatch('b/elsewhere/x.py'), 'beyond the link'],
    [
      'a link that leads out',
      createNewFilePatch('b/x', 'diff --git a/x b/x\nnew file mode 120000\n'),
      'may lead out',
    ],
  ])('is refused for %s', async (_name, content, message) => {
    await expect(readFolderChange(createFolder(), toPatchSource(content))).rejects.toThrow(message);
  });

  test('runs without credentials, and a test that is skipped for lack of a credential narrows the scope', async () => {
    const needsToken = lines(
      'import os, pytest',
      '@pytest.mark.skipif("SHOP_TOKEN" not in os.environ, reason="")',
      'def test_api(): pass',
    );
    const repository = new TestRepository(
      { ...PYTHON_SHOP, 'tests/test_api.py': needsToken },
      { 'shop.py': SAFE_EDIT },
    );
    const patch = toPatchSource(repository.git('diff'));
    repository.git('checkout', '.');
    repository.env.SHOP_TOKEN = 'not a real one';
    const { report } = await repository.verify({ mode: patch });
    expect([report.reasonCode, report.notes.join()]).toEqual([
      'narrowed',
      expect.stringContaining('SHOP_TOKEN'),
    ]);
    expect(
      await repository
        .write({ 'verdict.json': '{ "passEnv": ["SHOP_*"] }' })
        .verifyAndSummarize({ mode: patch }),
    ).toEqual(SAFE);
  });
});

test('classifies each changed file by its kind', async () => {
  const KINDS = {
    source: [
      'app/core.py',
      'app/tests.py',
      'app/testing.py',
      'app/testing/client.py',
      'app/changelog.py',
      'web/test/harness.ts',
      'ab_test.py',
      'app/api/test/route.js',
    ],
    test: [
      'tests/test_a.py',
      'tests/data/a.json',
      'conftest.py',
      'blog/tests.py',
      'web/a.test.ts',
      'web/__snapshots__/a.snap',
      'web/test/helper.ts',
    ],
    neutral: [
      'README.md',
      'CHANGES.rst',
      'LICENSE',
      'docs/guide.md',
      'docs/conf.py',
      'docs/example.py',
      'logo.png',
      '.github/workflows/ci.yml',
      'app/core.pyi',
      'web/a.d.ts',
      'eslint.config.js',
      '.changeset/a.md',
      'generated/a.py',
    ],
    manifest: ['requirements.txt', 'package.json'],
    data: ['app/prompt.md', 'app/news/feed.yaml', 'app/docs/help.md', 'app/page.html', 'spec/api.yaml'],
    unmeasured: ['bin/release', 'app/page.ejs', 'native/a.c'],
  };
  const files: FileChanges = Object.fromEntries(
    Object.values(KINDS)
      .flat()
      .map((file) => [file, 'def a(): pass\n']),
  );
  const base = {
    'app/__init__.py': 'from . import tests\n',
    'blog/__init__.py': '',
    'web/test/index.test.ts': '',
    'web/index.ts': "export * from './test/harness';\n",
  };
  const repository = new TestRepository(base, {
    ...files,
    'blog/tests.py': 'class A(TestCase):\n    def test_a(self): pass\n',
  });
  const classified = await classifyChangedFiles(await readFolderChange(repository.root), {
    ignore: ['generated'],
    requireProof: [],
  });
  const expected = Object.entries(KINDS).flatMap(([kind, paths]) => paths.map((file) => [file, kind]));
  expect(Object.fromEntries(classified.map(({ path: file, kind }) => [file, kind]))).toEqual(
    Object.fromEntries(expected),
  );
});

test('a change cannot add its own files to `ignore`', async () => {
  const result = await new TestRepository(PYTHON_SHOP, {
    'shop.py': UNTESTED_EDIT,
    'verdict.json': '{ "ignore": ["shop.py"] }',
  }).verify();
  expect(summarizeVerification(result)).toEqual(UNCOVERED_LINE_6);
  expect(result.report.notes.join()).toContain('waiting for a commit');
});

test('verdict.json may be in the folder that is verified', async () => {
  const config =
    '{ "testCommand": "pytest tests", "ignore": ["tool.py"], "notInSuite": ["e2e/", "marker:slow"] }';
  const project = { ...PYTHON_SHOP, 'verdict.json': config, 'e2e/test_far.py': 'def test_far(): pass' };
  const base = Object.fromEntries(Object.entries(project).map(([name, text]) => [`api/${name}`, text]));
  const repository = new TestRepository(base, { 'api/shop.py': SAFE_EDIT, 'api/bin/tool.py': 'X = 1\n' });
  expect(await repository.verifyAndSummarize({ folder: path.join(repository.root, 'api') })).toEqual(SAFE);
});

test('a binary fixture whose content a patch does not apply is not counted as tested', async () => {
  const repository = new TestRepository(
    { ...PYTHON_SHOP, 'tests/data.bin': Buffer.from([0, 1]) },
    { 'tests/data.bin': Buffer.from([0, 2]) },
  );
  const patches = [repository.git('diff'), repository.git('diff', '--binary')];
  repository.git('checkout', '.');
  for (const patch of patches) {
    expect(
      await repository.verifyAndSummarize({
        mode: { kind: 'patch', name: 'a.patch', content: Buffer.from(patch) },
      }),
    ).toEqual(['UNPROVEN coverage-unknown']);
  }
});
