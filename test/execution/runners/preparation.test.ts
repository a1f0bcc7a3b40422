// The steps before the tests: which run, and what is said of the others. Nothing here runs them.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { mayStartRecipeTool } from '../../../server/src/execution/runners/base-commands';
import { detectPythonSuite } from '../../../server/src/execution/runners/python/detect';
import type { Interpreter } from '../../../server/src/execution/runners/python/interpreter';
import { matchesKnownFailure } from '../../../server/src/features/verify/suite/known-failures';
import { createDiskTree } from '../../../server/src/workspace/files/disk-tree';
import { explainNotChecked } from '../../../server/src/workspace/files/neutral-files';
import { createMemoryProject } from '../../support/memory-project';
import { describeProjectFolder } from '../../support/project-folder';
import { lines } from '../../support/test-repository';

type Files = Record<string, string>;

const SHOP = { 'shop.py': '', 'tests/test_shop.py': 'def test_total(): pass\n' };
const PYTEST = 'python -m pytest';
const python = { version: '3.12.4', hasPytest: true } as Interpreter;
const make = (...rows: string[]): Files => ({ Makefile: lines('test:', ...rows.map((row) => `\t${row}`)) });

/** The project also has the links `shared` and `shared.db`, and git ignores `ignored`. */
async function onDisk<T>(
  listed: Files,
  ignored: Files,
  use: (tree: ReturnType<typeof createDiskTree>) => T | Promise<T>,
): Promise<T> {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'verdict-steps-'));
  try {
    for (const [file, text] of Object.entries({ ...listed, ...ignored })) {
      fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
      fs.writeFileSync(path.join(root, file), text);
    }
    for (const link of ['shared', 'shared.db']) fs.symlinkSync('../elsewhere', path.join(root, link));
    return await use(createDiskTree(root, Object.keys(listed)));
  } finally {
    fs.rmSync(root, { recursive: true });
  }
}

function detect(files: Files, ignored: Files = {}) {
  const listed = { ...SHOP, ...files };
  return onDisk(listed, ignored, (project) =>
    detectPythonSuite({ ...describeProjectFolder('python', listed, { python }), project, base: project }),
  );
}

const ENV = { 'ci.env': lines('# Settings', 'export MODE=ci', 'LABEL="a ${MODE}" # why') };
const INCLUDE = {
  Makefile: lines('ifneq (,$(wildcard .env))', 'include .env', 'export', 'endif', 'test:', '\tpytest'),
};
const DJANGO = { 'manage.py': '', 'conftest.py': 'def django_db_setup(): pass\n' };

// prettier-ignore
describe.skipIf(process.platform === 'win32')('steps before the tests', () => {
  test.each<[string, Files, string, string[]]>([
    ['a sourced file', { ...ENV, ...make('. ./ci.env && pytest') }, `MODE=ci LABEL='a ci' ${PYTEST}`, []],
    ['a file that another shell sourced', { ...ENV, ...make('. ./ci.env', 'pytest') }, PYTEST, []],
    ['an exported file', { ...ENV, ...make('export $$(grep -v "^#" ci.env | xargs) && pytest') }, `MODE=ci LABEL='a ci' ${PYTEST}`, []],
    ['--env-file', { ...ENV, ...make('MODE=own uv run --env-file ci.env pytest') }, `MODE=own LABEL='a ci' ${PYTEST}`, []],
    ['a sourced script', { 'env.sh': 'export A=$(date)\n', ...make('. ./env.sh; pytest') }, PYTEST, ['the variables of ./env.sh']],
    ['a computed variable', make('NOW=$(shell date) pytest'), PYTEST, ['the variable NOW']],
    ['removals', make('-rm a.db .coverage shop.py', 'pytest -k a', 'rm a.db .coverage shop.py', 'pytest -k b'), `rm -f a.db && ${PYTEST} -k a && rm -f a.db && ${PYTEST} -k b`, []],
    ['a removal of everything', make('rm -rf . * tests', 'pytest'), PYTEST, []],
    ['a removal before a build', make('rm -rf build', 'pip install -e .', 'pytest'), PYTEST, ['`rm -rf build`']],
    ['removals outside', make('rm -rf $(NOTHING)/out', 'rm ../a', 'rm shared/a', 'rm -r sh*/', 'rm shared/../a', 'pytest'), PYTEST, ['`rm -rf /out`', '`rm ../a`', '`rm shared/a`', '`rm -r sh*/`', '`rm shared/../a`']],
    ['a copy through a link', make('cp shop.py shared.db', 'pytest'), PYTEST, ['`cp shop.py shared.db`']],
    ['installs and linters', make('. .venv/bin/activate', 'pip install .', 'ruff check', 'pytest'), PYTEST, []],
    ['migrate', { ...DJANGO, ...make('python manage.py migrate', 'pytest') }, `python -m verdict_runtime.confined manage.py migrate --noinput && ${PYTEST}`, ['`python manage.py migrate --noinput`']],
  ])('%s', async (_, files, command, leftOut) => {
    const detected = await detect(files);
    expect([detected?.command, detected?.leftOutSteps?.map(({ text }) => text)]).toEqual([command, leftOut]);
  });

  test.each<[string, Files, Files, boolean]>([
    ['plain settings', INCLUDE, { '.env': 'MODE=a\nSECRET_KEY=b\nDATABASE_URL=sqlite:///db.sqlite3\n' }, true],
    ['settings that tox loads', { 'tox.ini': lines('[testenv]', 'setenv = file|.env', 'commands = pytest') }, { '.env': 'MODE=a\n' }, true],
    ['a server for tests', make('. ./.env.test; pytest'), { '.env.test': 'MODE=a\nDB_HOST=ci\n' }, true],
    ['a server', INCLUDE, { '.env': 'MODE=a\nDB_HOST=live\n' }, false],
    ['a database elsewhere', INCLUDE, { '.env': 'MODE=a\nDATABASE_URL=sqlite:////srv/db\n' }, false],
    ['a credential', make('uv run --env-file=.env pytest'), { '.env': 'MODE=a\nSTRIPE_SECRET_KEY=b\n' }, false],
  ])('a git-ignored file with %s never enters the command', async (_, files, ignored, isLoaded) => {
    const detected = await detect(files, ignored);
    expect(detected?.command).toBe(PYTEST);
    expect(detected?.variables?.MODE).toBe(isLoaded ? 'a' : undefined);
    expect(detected?.leftOutSteps?.map(({ names }) => names[0])).toEqual(isLoaded ? [] : ['MODE']);
  });

  test.each<[string, Files, string, boolean]>([
    ['a runner', {}, 'pytest -x', false],
    ['the command', {}, 'make test', true],
    ['an unknown command', {}, './check', true],
    ['a script of package.json', { 'package.json': '{"scripts":{"test":"make data && jest"}}' }, 'npm test', true],
    ['a test', { 'test_a.py': 'import subprocess\nsubprocess.run(["make", "data"])\n' }, 'pytest', true],
  ])('whether %s may start make', async (_, files, command, expected) => {
    const suites = [{ folder: '.', command, projects: [] }];
    expect(await onDisk(files, {}, (tree) => mayStartRecipeTool('Makefile', suites, true, tree))).toBe(expected);
  });
});

test('an edit to a step that is not understood narrows the suite', async () => {
  const base = { ...SHOP, ...make('docker run shop pytest -W error') };
  const files = { ...SHOP, ...make('docker run shop pytest') };
  const detected = await detectPythonSuite(describeProjectFolder('python', files, { python, base }));
  expect(detected?.omissions).toContainEqual({ text: expect.stringContaining('edits'), effect: 'narrows' });
});

test.each<[string, string, boolean]>([
  ['Makefile', 'lint:\n\truff check\n', true],
  ['Makefile', '%.so: %.c\n\tcc $<\n', false],
  ['native/Makefile', 'all:\n', false],
  ['noxfile.py', '', true],
  ['.dockerignore', '', true],
  ['.firebase/hosting.YnVpbGQ.cache', '', true],
  ['babel-plugin-macros.config.js', '', true],
  ['Dockerfile', '', false],
  ['compose.yml', '', false],
  ['deploy.sh', '', false],
])('whether %s with %j is tooling', (file, text, expected) => {
  expect(explainNotChecked(file, createMemoryProject({ [file]: text })) !== undefined).toBe(expected);
});

test.each<[string, boolean]>([
  ['shop.tests.Cart.test_total', true],
  ['shop.tests', true],
  ['test_total (shop.tests.Cart.test_total)', true],
  ['test_total (shop.tests.Cart)', true],
  ['src/shop/tests.py::Cart', true],
  ['shop.tests.Cart.test_tot', false],
  ['other.tests.Cart', false],
  ['tests', false],
])('whether %s is the id of a known failure', (id, expected) => {
  expect(matchesKnownFailure({ file: 'src/shop/tests.py', name: 'Cart::test_total' }, id)).toBe(expected);
});
