// Tests that a failure is UNSAFE only if the change is at fault.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import {
  BREAKING_EDIT,
  createPackageJson,
  NODE_SHOP,
  PYTHON_SHOP,
  SHOP_JS,
  SHOP_PY,
} from '../../support/shop-projects';
import { createTempFolder, type FileChanges, lines, TestRepository } from '../../support/test-repository';

async function expectCause(repository: TestRepository, words: string) {
  const { report } = await repository.verify();
  expect([report.verdict, report.reason]).toEqual(['UNPROVEN', expect.stringContaining(words)]);
  expect(report.gates.tests.passed).toBe(false);
}

test.each(['jest', 'vitest run --globals'])(
  'under %s, a missing snapshot is no fault and a wrong one is',
  async (command) => {
    const repository = new TestRepository(
      { 'package.json': createPackageJson({ scripts: { test: command } }) },
      { 'shop.test.js': "test('a', () => expect(1).toMatchSnapshot());" },
    ).withNodeModules();
    await expectCause(repository, 'no snapshot is stored');
    repository.write({ 'shop.test.js': "test('a', () => expect(1).toMatchInlineSnapshot(`2`));" });
    expect((await repository.verify()).report.verdict).toBe('UNSAFE');
  },
);

const createPythonTest = (...body: string[]) => ({
  'tests/test_new.py': lines('import os, pathlib', 'def test_new():', ...body.map((line) => `    ${line}`)),
});

test.each([
  [
    'opens',
    PYTHON_SHOP,
    createPythonTest('assert (pathlib.Path(__file__).parents[2] / "beside.txt").read_text()'),
  ],
  ['looks for', PYTHON_SHOP, createPythonTest('assert os.path.exists("../beside.txt")')],
  [
    'looks in Node for',
    NODE_SHOP,
    {
      'new.test.js':
        "require('node:test')('a', () => require('assert')(require('fs').existsSync(`${__dirname}/../beside.txt`)));",
    },
  ],
])('a new test that %s a file beside the repository is not at fault', async (_, base, change) => {
  const repository = new TestRepository(base, change);
  fs.writeFileSync(path.join(repository.home, 'beside.txt'), 'x');
  await expectCause(repository, 'lacks ../beside.txt');
});

test('a real failure beside such a test is still UNSAFE', async () => {
  const repository = new TestRepository(PYTHON_SHOP, {
    ...createPythonTest('open("../beside.txt")'),
    'shop.py': BREAKING_EDIT,
  });
  fs.writeFileSync(path.join(repository.home, 'beside.txt'), 'x');
  expect(await repository.verifyAndSummarize()).toEqual([
    'UNSAFE tests-failed',
    'test-failed tests/test_shop.py:5',
  ]);
});

test('a script for a newer Python is not judged by this one', async () => {
  const script = lines('#!/usr/bin/env python3.99', 'import built_in_since_then', 'match? x');
  const { report } = await new TestRepository(PYTHON_SHOP, { 'tools/new.py': script }).verify();
  expect([report.verdict, report.coverage.unknownReason]).toEqual([
    'UNPROVEN',
    expect.stringContaining('asks for version 3.99'),
  ]);
});

test('under too old an interpreter a crash is not at fault, and a wrong result is', async () => {
  const manifest = createPackageJson({ scripts: { test: 'node --test' }, engines: { node: '>=99' } });
  const base = { ...NODE_SHOP, 'package.json': manifest };
  await expectCause(
    new TestRepository(base, { 'shop.js': ['price * count', 'Math.product(price, count)'] }),
    'too old a Node',
  );
  expect((await new TestRepository(base, { 'shop.js': BREAKING_EDIT }).verify()).report.verdict).toBe(
    'UNSAFE',
  );
});

test('source that imports a checkout beside the repository is not at fault', async () => {
  const repository = new TestRepository(NODE_SHOP, { 'shop.js': `require('../tokens');\n${SHOP_JS}` });
  fs.writeFileSync(path.join(repository.home, 'tokens.js'), '');
  await expectCause(repository, 'lacks ../tokens');
});

test("a new test that sees Verdict's own hooks is not at fault", async () => {
  const change = createPythonTest('import sys', 'assert "verdict" not in str(sys.meta_path)');
  await expectCause(new TestRepository(PYTHON_SHOP, change), 'inspects the state of the interpreter');
});

test('an invalid file that is named like a test is at fault only if it is collected', async () => {
  const change = { 'tests/inputs/test_bad.py': 'def (:\n', ...createPythonTest('pass') };
  const ignoring = { ...PYTHON_SHOP, 'pytest.ini': '[pytest]\nnorecursedirs = inputs\n' };
  expect((await new TestRepository(ignoring, change).verify()).report.verdict).toBe('SAFE');
  expect((await new TestRepository(PYTHON_SHOP, change).verify()).report.reasonCode).toBe('syntax');
});

test('the copy knows the reflog and the remotes of the repository, and cannot push', async () => {
  const change = createPythonTest(
    'assert os.popen("git remote").read() == "origin\\n"',
    'assert "commit" in os.popen("git reflog").read()',
    'assert os.system("git push origin main") != 0',
  );
  const repository = new TestRepository(PYTHON_SHOP, change);
  repository.git('init', '-q', '--bare', '../origin.git');
  repository.git('remote', 'add', 'origin', path.join(repository.home, 'origin.git'));
  expect((await repository.verify()).report.verdict).toBe('SAFE');
});

test("a bundler's alias or virtual style sheet is no broken import", async () => {
  const base = {
    ...NODE_SHOP,
    'vite.config.js': "export default { resolve: { alias: { money: './shop.js', './fees': './shop.js' } } };",
    'jest.config.js': "exports.modulePaths = ['lib'];",
    'lib/tax.js': '',
  };
  const { report } = await new TestRepository(base, {
    'main.js': "import 'money';\nimport 'uno.css';\nimport './fees';\nimport 'tax';\n",
  }).verify();
  expect(report.reasonCode).toBe('uncovered');
});

test('a package above the repository, or a file in .git, is missing through no fault of the change', async () => {
  const above = new TestRepository(NODE_SHOP, { 'shop.js': `require('house');\n${SHOP_JS}` });
  above.env.VERDICT_CACHE_DIR = createTempFolder();
  await expectCause(above.write({ '../node_modules/house/index.js': '' }), 'lacks node_modules/house');
  const hook = new TestRepository(PYTHON_SHOP, createPythonTest('open(".git/hooks/pre-push")'));
  await expectCause(hook.write({ '.git/hooks/pre-push': '' }), 'lacks .git/hooks/pre-push');
});

test('a declared package that is not installed is no fault of the change', async () => {
  const python = { 'requirements.txt': 'Price-Tools>=2\n', 'shop.py': `import price_tools\n${SHOP_PY}` };
  await expectCause(new TestRepository(PYTHON_SHOP, python), 'price_tools is declared');
  const node: FileChanges = {
    'package.json': ['"scripts"', '"dependencies":{"@price/tools":"2"},"scripts"'],
    'shop.js': `require('@price/tools/tax');\n${SHOP_JS}`,
  };
  await expectCause(new TestRepository(NODE_SHOP, node), '@price/tools is declared');
});

test('a test of the path of the project fails through no fault of the change', async () => {
  const check = 'assert "/".join(os.getcwd().split(os.sep)[-2:]) == "acme/shop"';
  await expectCause(
    new TestRepository(PYTHON_SHOP, createPythonTest(check), 'acme/shop'),
    'where the project lies',
  );
});

test('an import of what exists only at run time is not broken', async () => {
  const base = {
    ...PYTHON_SHOP,
    'old/__init__.py': '',
    'old/sums.py': 'A = 1\n',
    'tests/test_old.py': 'import old.sums\n',
  };
  const repository = new TestRepository(base, {
    'old/sums.py': null,
    'old/__init__.py': 'import sys, shop\nsys.modules["old.sums"] = shop\n',
    ...createPythonTest(
      'pathlib.Path("old/made.py").touch()',
      'import importlib; importlib.invalidate_caches()',
      'import old.made',
    ),
  });
  expect((await repository.verify()).report.gates).toMatchObject({
    imports: { passed: true },
    tests: { passed: true },
  });
});

test('a failure on a stale build is not at fault, and one on a fresh build is', async () => {
  const createTest = (name: string) =>
    `require('node:test')('${name}', () => require('assert').equal(require('./dist/shop').${name}(2, 3), 6));`;
  const base = {
    'package.json': '{}',
    'src/shop.js': SHOP_JS,
    'dist/shop.js': SHOP_JS,
    'a.test.js': createTest('total'),
  };
  const repository = new TestRepository(base, {
    'src/shop.js': `${SHOP_JS}exports.sum = (a, b) => a + b;\n`,
    'b.test.js': createTest('sum'),
  });
  await expectCause(repository, 'loads dist/shop.js');
  const testCommand = `node -e "require('fs').copyFileSync('src/shop.js', 'dist/shop.js')" && node --test`;
  expect((await repository.verify({ testCommand })).report.verdict).toBe('UNSAFE');
});
