// Tests that a suite which writes to installed packages changes only those of the isolated copy.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { PYTHON } from '../../support/python-interpreter';
import {
  BREAKING_EDIT,
  createNodeProject,
  createPytestProject,
  NODE_SHOP,
  SAFE,
  SAFE_EDIT,
  SHOP_JS,
  SHOP_PY,
} from '../../support/shop-projects';
import { lines, TestRepository } from '../../support/test-repository';

/** Moves a folder out of the repository and leaves a link. Returns a function that hashes its files. */
function moveElsewhere(repository: TestRepository, name: string) {
  const elsewhere = path.join(repository.home, 'elsewhere', name);
  fs.mkdirSync(path.dirname(elsewhere));
  fs.renameSync(path.join(repository.root, name), elsewhere);
  repository.link(name, elsewhere);
  return () => repository.hashFiles(elsewhere);
}

describe('node_modules', () => {
  const RATE = { 'node_modules/rate/index.js': 'module.exports = 1;', 'node_modules/rate/build/a.js': '' };
  const WRITER = createNodeProject(
    SHOP_JS,
    "const fs = require('fs');",
    "assert.equal(shop.total(2, 3) * require('rate'), 6);",
    "fs.writeFileSync(require.resolve('rate'), 'module.exports = 2;');",
    "fs.rmSync('node_modules/rate/build', { recursive: true });",
    "fs.mkdirSync('node_modules/rate/new');",
  );

  test('what a test writes there is gone by the next run and the next verification', async () => {
    const repository = new TestRepository({ ...WRITER, ...RATE }, { 'shop.js': SAFE_EDIT });
    expect(await repository.verifyAndSummarize({ flakyCheck: true })).toEqual(SAFE);
    expect(await repository.verifyAndSummarize()).toEqual(SAFE);
  });

  test('is copied when it is a link to elsewhere, even one that git does not ignore', async () => {
    const repository = new TestRepository({ ...WRITER, ...RATE, '.gitignore': 'node_modules/\n' });
    repository.write({ 'shop.js': SAFE_EDIT }).stage();
    const hashPackages = moveElsewhere(repository, 'node_modules');
    const before = hashPackages();
    expect(await repository.verifyAndSummarize({ mode: { kind: 'staged' } })).toEqual(SAFE);
    expect(hashPackages()).toEqual(before);
  });

  test("a shell's write through the links of a pnpm workspace stays in the copy", async () => {
    const store = 'node_modules/.pnpm/rate@1/node_modules/rate';
    const repository = new TestRepository(
      { ...NODE_SHOP, [`${store}/index.js`]: 'old' },
      { 'shop.js': SAFE_EDIT },
    );
    repository.link('packages/web/node_modules/rate', path.join(repository.root, store));
    const write = `echo new> ${path.normalize('packages/web/node_modules/rate/index.js')}`;
    const check = `node -e "assert.match(fs.readFileSync('${store}/index.js', 'utf8'), /new/)"`;
    expect(
      await repository.verifyAndSummarize({ testCommand: `${write} && ${check} && node --test` }),
    ).toEqual(SAFE);
  });

  test('a package that finds the project from its own place finds the copy', async () => {
    const repository = new TestRepository({
      ...createNodeProject(SHOP_JS, "assert.equal(require('from-root').total(2, 3), 6);"),
      'node_modules/from-root/index.js': "module.exports = require(__dirname + '/../../shop');",
    });
    repository.write({ 'shop.js': BREAKING_EDIT }).stage();
    repository.write({ 'shop.js': ['price + count', 'count * price'] });
    const { report } = await repository.verify({ mode: { kind: 'staged' } });
    expect([report.verdict, report.reasonCode]).toEqual(['UNSAFE', 'tests-failed']);
    expect(await repository.verifyAndSummarize()).toEqual(SAFE);
  });
});

describe('a virtual environment', () => {
  const WRITER = createPytestProject(
    SHOP_PY,
    'import os, sys, rate',
    'assert shop.total(2, 3) * rate.RATE == 6',
    'open(rate.__file__, "w").write("RATE = 2")',
    'os.mkdir(os.path.join(sys.prefix, "new"))',
    'os.mkdir(os.path.join(os.environ["VIRTUAL_ENV"], "other"))',
  );

  function createWriter(): TestRepository {
    const repository = new TestRepository(WRITER, { 'shop.py': SAFE_EDIT });
    repository.env.PYTHONDONTWRITEBYTECODE = '';
    return repository.write({ [`${repository.createVirtualEnvironment()}/rate.py`]: 'RATE = 1' });
  }

  test('gets no write and no bytecode from a test or a mutant', async () => {
    const repository = createWriter();
    const { report } = await repository.verify({ mutate: true });
    expect(report.verdict).toBe('SAFE');
    expect(report.mutation?.mutants.map(({ status }) => status)).toContain('killed');
    expect(await repository.verifyAndSummarize()).toEqual(SAFE);
  });

  test('is copied when it is a link to elsewhere', async () => {
    const repository = createWriter();
    const hashPackages = moveElsewhere(repository, '.venv');
    const before = hashPackages();
    expect(await repository.verifyAndSummarize()).toEqual(SAFE);
    expect(hashPackages()).toEqual(before);
  });

  test('keeps the packages that pip uninstalls, with a space in the path of the cache', async () => {
    const repository = new TestRepository(
      createPytestProject(
        SHOP_PY,
        'import importlib.util',
        'assert shop.total(2, 3) == 6',
        'assert not any(importlib.util.find_spec(name) for name in ("one", "two", "three"))',
      ),
      { 'shop.py': SAFE_EDIT },
    );
    const sitePackages = repository.createVirtualEnvironment();
    for (const name of ['one', 'two', 'three']) {
      const info = `${name}-1.dist-info`;
      repository.write({
        [`${sitePackages}/${name}.py`]: '',
        [`${sitePackages}/${info}/METADATA`]: lines('Metadata-Version: 2.1', `Name: ${name}`, 'Version: 1'),
        [`${sitePackages}/${info}/RECORD`]: lines(`${name}.py,,`, `${info}/METADATA,,`, `${info}/RECORD,,`),
      });
    }
    const scripts = path.join('.venv', path.basename(path.dirname(PYTHON)));
    const makeScript = `from pip._vendor.distlib.scripts import ScriptMaker; ScriptMaker(None, r"${scripts}").make("pip = pip._internal.cli.main:main")`;
    const python = path.join(repository.root, scripts, path.basename(PYTHON));
    execFileSync(python, ['-c', makeScript], { cwd: repository.root });
    repository.env.VERDICT_CACHE_DIR = path.join(repository.home, 'my cache');

    const activate = process.platform === 'win32' ? `call ${scripts}\\activate` : `. ${scripts}/activate`;
    const steps = [
      'python -m pip uninstall -qy one',
      `${path.join(scripts, 'pip')} uninstall -qy two`,
      activate,
      'pip uninstall -qy three',
      'python -m pytest',
    ];
    expect(await repository.verifyAndSummarize({ testCommand: steps.join(' && ') })).toEqual(SAFE);
  });
});
