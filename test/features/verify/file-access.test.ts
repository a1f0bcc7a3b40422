// Tests that what a run loads and reads overrules what a file's name suggests, and shows what a commit will lack.
import { describe, expect, test } from 'vitest';
import {
  BREAKING_EDIT,
  createNodeProject,
  createPackageJson,
  createPytestProject,
  NODE_SHOP,
  PYTHON_SHOP,
  SAFE,
  SAFE_EDIT,
  SHOP_JS,
  SHOP_PY,
} from '../../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../../support/test-repository';

async function expectUnknown(repository: TestRepository, words: string, options = {}) {
  const { report } = await repository.verify(options);
  expect([report.reasonCode, report.reason]).toEqual(['coverage-unknown', expect.stringContaining(words)]);
}

describe('a file that looks neutral', () => {
  const change = { 'docs/rates.md': '2' };
  const JS_READER = `${SHOP_JS}exports.read = (name) => require('fs').readFileSync(name, 'utf8');\n`;
  const createRunnerProject = (command: string): FileChanges => ({
    'package.json': createPackageJson({ scripts: { test: command } }),
    'shop.js': JS_READER,
    'shop.test.js':
      "test('a', () => { require('./shop').total(1, 2); require('./shop').read('docs/rates.md'); });",
  });

  test.each([
    [
      'pytest',
      'shop.py',
      createPytestProject(
        `${SHOP_PY}def read(name):\n    return open(name).read()\n`,
        'shop.total(1, 2)',
        'shop.read("docs/rates.md")',
      ),
    ],
    ['node:test', 'shop.js', createNodeProject(JS_READER, "shop.total(1, 2); shop.read('docs/rates.md');")],
    ['jest', 'shop.js', createRunnerProject('jest')],
    ['vitest', 'shop.js', createRunnerProject('vitest run --globals')],
  ])('is unmeasured if source reads it under %s', async (_, source, project) => {
    const repository = new TestRepository(
      { ...project, 'docs/rates.md': '1' },
      { ...change, [source]: SAFE_EDIT },
    );
    await expectUnknown(repository.withNodeModules(), 'used docs/rates.md during the run');
  });

  test('stays neutral if only a test reads it, and the report names it', async () => {
    const project = createPytestProject(SHOP_PY, 'shop.total(1, 2)', 'open("docs/rates.md").close()');
    const repository = new TestRepository(
      { ...project, 'docs/rates.md': '1' },
      { ...change, 'shop.py': SAFE_EDIT },
    );
    const { report } = await repository.verify();
    expect([report.verdict, report.notes]).toEqual(['SAFE', [expect.stringContaining('docs/rates.md')]]);
  });

  test('must still parse if it is code', async () => {
    const repository = new TestRepository(NODE_SHOP, { '.husky/check.js': 'if (', 'shop.js': SAFE_EDIT });
    expect(await repository.verifyAndSummarize()).toEqual(['UNSAFE syntax', 'syntax .husky/check.js:1']);
  });
});

describe('a file that git ignores', () => {
  const ignoring = (project: FileChanges) => ({ ...project, '.gitignore': 'tax*\n.env\n' });
  const readsTax = 'int(open("tax.json").read())';

  test('is needed if the changed code fails without it', async () => {
    const edit = "price * count + Number(require('fs').readFileSync('tax.json'))";
    const repository = new TestRepository(ignoring(NODE_SHOP), {
      'shop.js': ['price * count', edit],
      'tax.json': '0',
    });
    await expectUnknown(repository, 'needs tax.json, which git ignores');
  });

  test('is needed if the change starts to call code that reads it', async () => {
    const base = ignoring({ ...PYTHON_SHOP, 'rates.py': `def get():\n    return ${readsTax}\n` });
    const edit = 'price * count + __import__("rates").get()';
    await expectUnknown(
      new TestRepository(base, { 'shop.py': ['price * count', edit], 'tax.json': '0' }),
      'tax.json',
    );
  });

  test('is needed if a changed statement runs only with it', async () => {
    const source = lines(
      'import os',
      'def total(price, count):',
      '    if os.path.exists("tax.json"):',
      `        price += ${readsTax}`,
      '    return price * count',
    );
    const base = ignoring(createPytestProject(source, 'assert shop.total(2, 3) == 6'));
    await expectUnknown(new TestRepository(base, { 'shop.py': ['+=', '-='], 'tax.json': '0' }), 'tax.json');
  });

  test('is not held against a change if the project already needed it elsewhere', async () => {
    const base = ignoring({
      ...PYTHON_SHOP,
      'shop.py': `import rates\n${SHOP_PY}`,
      'rates.py': `TAX = ${readsTax}\n`,
    });
    expect(
      await new TestRepository(base, { 'shop.py': SAFE_EDIT, 'tax.json': '0' }).verifyAndSummarize(),
    ).toEqual(SAFE);
  });

  test('is excused by name if it holds local settings', async () => {
    const change: FileChanges = {
      'shop.py': ['price * count', 'price * count + int(open(".env").read())'],
      '.env': '0',
    };
    const { report } = await new TestRepository(ignoring(PYTHON_SHOP), change).verify();
    expect([report.verdict, report.notes]).toEqual([
      'SAFE',
      [expect.stringContaining('local settings: .env')],
    ]);
  });
});

test('a document that source reads through a link is not neutral', async () => {
  const base = { ...PYTHON_SHOP, 'docs/terms.md': 'a', 'shop.py': `open("legal/text")\n${SHOP_PY}` };
  const repository = new TestRepository(base).link('legal/text', '../docs/terms.md').commit();
  await expectUnknown(repository.write({ 'docs/terms.md': 'b', 'shop.py': SAFE_EDIT }), 'used docs/terms.md');
});

test('an edit that git is told not to see is missed if the change needs it', async () => {
  const repository = new TestRepository({ ...PYTHON_SHOP, 'rates.py': 'A = 0\n' });
  repository.git('update-index', '--assume-unchanged', 'rates.py');
  repository.write({
    'rates.py': 'A = 0\nB = 0\n',
    'shop.py': ['price * count', 'price * count + __import__("rates").B'],
  });
  await expectUnknown(repository, 'your edits to rates.py');
});

test('a module that is taken out of the index and ignored is missed', async () => {
  const repository = new TestRepository({
    ...PYTHON_SHOP,
    'shop.py': `import rates\n${SHOP_PY}`,
    'rates.py': '',
  });
  repository
    .write({ '.gitignore': 'rates.py\n', 'shop.py': SAFE_EDIT })
    .git('rm', '-q', '--cached', 'rates.py');
  await expectUnknown(repository, 'rates.py, which git ignores');
});

test('a test that loads the working tree proves nothing about a staged change that differs', async () => {
  const repository = new TestRepository(createNodeProject(SHOP_JS, 'shop.total(1, 1);'));
  const load = `require(${JSON.stringify(`${repository.root}/shop.js`)})`;
  repository.write({ 'real.test.js': `require('assert').equal(${load}.total(2, 3), 6);` }).commit();
  repository.write({ 'shop.js': BREAKING_EDIT }).stage().write({ 'shop.js': SHOP_JS });
  await expectUnknown(repository, 'shop.js from your working tree', { mode: { kind: 'staged' } });
});

test('a command that cannot be observed must load every test file', async () => {
  const repository = new TestRepository(
    { ...PYTHON_SHOP, 'run.py': 'from tests.test_shop import test_shop\ntest_shop()\n' },
    { 'shop.py': SAFE_EDIT },
  );
  expect(await repository.verifyAndSummarize({ testCommand: 'python run.py' })).toEqual(SAFE);
  const { report } = await repository.verify({ testCommand: 'python -c "import shop; shop.total(1, 1)"' });
  expect([report.reasonCode, report.reason]).toEqual([
    'narrowed',
    expect.stringContaining('tests/test_shop.py'),
  ]);
});

test('a test that a sparse checkout leaves out narrows the suite', async () => {
  const repository = new TestRepository({ ...PYTHON_SHOP, 'far/test_far.py': 'def test_far(): pass\n' });
  repository.git('sparse-checkout', 'set', 'tests');
  const { report } = await repository.write({ 'shop.py': SAFE_EDIT }).verify();
  expect([report.reasonCode, report.reason]).toEqual([
    'narrowed',
    expect.stringContaining('far/test_far.py'),
  ]);
});

test('a helper among the tests is source if source reaches it through another', async () => {
  const base = {
    ...PYTHON_SHOP,
    'seed.py': 'from tests import factories\n',
    'tests/factories.py': 'from . import names\n',
    'tests/names.py': 'FIRST = "a"\n',
  };
  const repository = new TestRepository(base, { 'shop.py': SAFE_EDIT, 'tests/names.py': ['"a"', 'a'] });
  expect(await repository.verifyAndSummarize()).toEqual([
    'UNPROVEN uncovered',
    'uncovered-statement tests/names.py:1',
  ]);
});

test('a test is a test under any name, and cannot be weakened unnoticed', async () => {
  const base = {
    'pytest.ini': '[pytest]\npython_files = check_*.py\n',
    'shop.py': SHOP_PY,
    'check_shop.py': lines('import shop', 'def test_total():', '    assert shop.total(2, 3) == 6'),
  };
  const repository = new TestRepository(base, { 'shop.py': BREAKING_EDIT, 'check_shop.py': ['== 6', '> 0'] });
  expect((await repository.verify()).report.reasonCode).toBe('tests-weakened');
});
