// Tests that the Python runtime's cache of compiled modules saves compiling, and changes nothing that tests can see.
import { expect, test } from 'vitest';
import { BREAKING_EDIT, createPytestProject, SAFE, SAFE_EDIT, SHOP_PY } from '../support/shop-projects';
import { type FileChanges, lines, TestRepository } from '../support/test-repository';

function createRepository(files: FileChanges, ...checks: string[]): TestRepository {
  const project = createPytestProject(SHOP_PY, 'assert shop.total(2, 3) == 6', ...checks);
  const repository = new TestRepository({ ...project, ...files }, { 'shop.py': SAFE_EDIT });
  repository.env.PYTHONDONTWRITEBYTECODE = '1';
  return repository;
}

test('an unchanged module is compiled once, and no bytecode appears in the project', async () => {
  const conftest = lines(
    'import os, sys',
    'sys.addaudithook(lambda event, args: event == "compile" and print("compiled", os.path.basename(str(args[1])), file=sys.__stderr__))',
  );
  const repository = createRepository(
    { 'conftest.py': conftest, 'rates.py': 'RATE = 1\n' },
    'import glob, rates',
    'assert not glob.glob("**/__pycache__", recursive=True)',
  );
  const listCompiled = async () => {
    let log = '';
    const testCommand = 'python -m pytest -s';
    const { report } = await repository.verify({ testCommand }, { onLog: (text) => (log += text) });
    return [report.verdict, ...new Set(log.match(/(?<=compiled )(rates|test_shop)\.py/g))];
  };
  expect(await listCompiled()).toEqual(['SAFE', 'test_shop.py', 'rates.py']);
  expect(await listCompiled()).toEqual(['SAFE']);
});

test.each(['1', ''])(
  'an edit of the same size is compiled anew, with PYTHONDONTWRITEBYTECODE=%s',
  async (value) => {
    const repository = createRepository({});
    repository.env.PYTHONDONTWRITEBYTECODE = value;
    expect(await repository.verifyAndSummarize()).toEqual(SAFE);
    repository.write({ 'shop.py': SHOP_PY.replace(...BREAKING_EDIT) });
    expect((await repository.verifyAndSummarize())[0]).toBe('UNSAFE tests-failed');
  },
);

test.each([
  ['a module', { 'rates.py': 'PATTERN = "\\d"\n' }, 'import rates'],
  ['a test', {}, 'assert (0, "always true")'],
])('a warning from compiling %s is given in every run', async (_name, files, check) => {
  const repository = createRepository(files, check);
  expect(await repository.verifyAndSummarize()).toEqual(SAFE);
  const [verdict] = await repository.verifyAndSummarize({ testCommand: 'python -m pytest -W error' });
  expect(verdict).not.toBe('SAFE covered');
});
