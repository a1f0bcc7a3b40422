// Tests the rules for a proposed test that need no run.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { ProposalRejection } from '../../../server/src/features/proposed-tests/proof-result';
import { addCodeToFile, extractCode } from '../../../server/src/features/proposed-tests/prove-answer';
import { readProposal } from '../../../server/src/features/proposed-tests/read-proposal';
import { checkSourceInspection } from '../../../server/src/features/proposed-tests/source-reads';
import { readChangeFromPatch } from '../../../server/src/workspace/change/from-patch';
import { createDiskTree } from '../../../server/src/workspace/files/disk-tree';
import { SHOP_PY, SHOP_TS } from '../../support/shop-projects';
import { createTempFolder, lines } from '../../support/test-repository';

const PY = 'tests/test_shop.py';
const PY_TESTS = lines(
  'import pytest',
  'from shop import total',
  '',
  'def check(value):',
  '    assert value > 0',
  '',
  '@pytest.mark.parametrize("count", [1, 2])',
  'def test_rows(count, client):',
  '    check(total(2, count))',
  '',
  'class TestTotal:',
  '    def test_one(self):',
  '        result = total(2, 3)',
  '        assert result == 6',
);
const PY_NEW = lines('', 'def test_new():', '    assert total(1, 1) == 1');

const TS = 'shop.test.ts';
const TS_TESTS = lines(
  "import { describe, expect, it } from 'vitest';",
  "import { total } from './shop';",
  "describe('total', () => {",
  "  it.each([[1], [2]])('takes %i', (count) => {",
  '    expect(total(1, count)).toBe(count);',
  '  });',
  "  it('multiplies', () => {",
  '    expect(total(2, 3)).toBe(6);',
  '  });',
  '  // more',
  '});',
);
const TS_NEW = "it('is new', () => { expect(total(1, 1)).toBe(1); });";
const SKELETON = lines(
  '@pytest.mark.skip',
  'def test_refund():',
  '    # Reach shop.py:6.',
  '    assert refund(...) == ...',
);

function createProject(extraFiles: Record<string, string> = {}) {
  const root = createTempFolder();
  const files = { 'shop.py': SHOP_PY, 'shop.ts': SHOP_TS, [PY]: PY_TESTS, [TS]: TS_TESTS, ...extraFiles };
  fs.mkdirSync(path.join(root, 'tests'));
  for (const [file, text] of Object.entries(files)) fs.writeFileSync(path.join(root, file), text);
  return createDiskTree(root, Object.keys(files));
}

/** The names of the proposed tests, or the rejection. */
async function judge(edits: Record<string, string | undefined>, project = createProject()): Promise<string> {
  const wholeFiles = Object.entries(edits).map(([file, text]) => ({ path: file, text }));
  const change = readChangeFromPatch(project, '.', 'The edit', wholeFiles);
  try {
    const proposal = await readProposal(
      change,
      { ignore: [], requireProof: [] },
      new AbortController().signal,
    );
    const range = { start: { line: 1, column: 0 }, end: { line: 3, column: 0 } };
    const functions = [{ name: 'total', range }];
    checkSourceInspection(proposal, [
      { file: 'shop.ts', text: '', changedLines: [], statements: [], functions },
    ]);
    return proposal.files.flatMap(({ proposed }) => proposed.map(({ name }) => name)).join(', ');
  } catch (error) {
    if (error instanceof ProposalRejection) return `${error.code}: ${error.message}`;
    throw error;
  }
}

const editPython = (from: string, to: string, added = PY_NEW) => ({
  [PY]: PY_TESTS.replace(from, to) + added,
});
const addPython = (...rows: string[]) => ({ [PY]: PY_TESTS + lines('', ...rows) + PY_NEW });
const editScript = (from: string, to: string, added = TS_NEW) => ({
  [TS]: TS_TESTS.replace(from, to) + added,
});
const addToGroup = (code: string) => editScript('// more', code);

describe('edits that only add', () => {
  test.each([
    ['a test, with a wider import', editPython('import total', 'import refund, total'), 'test_new'],
    ['a fixture with a new name', addPython('@pytest.fixture', 'def cart():', '    return []'), 'test_new'],
    ['a row', editPython('[1, 2]', '[1, 2, 3]', ''), 'test_rows'],
    ['a last assertion', { [PY]: `${PY_TESTS}        assert total(0, 3) == 0\n` }, 'TestTotal::test_one'],
    ['a package of tests', { 'tests/unit/__init__.py': '', 'tests/unit/test_new.py': PY_NEW }, 'test_new'],
    ['a test in a group', editScript('// more', TS_NEW, ''), 'total > is new'],
    ['a row of `each`', editScript('[[1], [2]]', '[[1], [2], [0]]', ''), 'total > takes %i'],
    [
      'a group with its own hook',
      editScript(
        '{ describe,',
        '{ beforeEach, describe,',
        `describe('b', () => { beforeEach(() => {}); ${TS_NEW} });`,
      ),
      'b > is new',
    ],
    [
      'a variable that is named like the function',
      { 'new.test.ts': "it('a', () => { const total = shop.total(1, 1); expect(`${total}`).toBe('1'); });" },
      'a',
    ],
  ])('%s is accepted', async (_name, edits, proposed) => {
    expect(await judge(edits)).toBe(proposed);
  });

  test('a skeleton may be replaced, and any other skipped test may not', async () => {
    const edits = { [PY]: PY_TESTS + PY_NEW };
    expect(await judge(edits, createProject({ [PY]: PY_TESTS + SKELETON }))).toBe('test_new');
    const skipped = SKELETON.replace('Reach', 'See');
    expect(await judge(edits, createProject({ [PY]: PY_TESTS + skipped }))).toMatch(/removes line 15/);
  });
});

test.each([
  ['source', { 'shop.py': `${SHOP_PY}X = 1\n` }, /^not-a-test: .*shop\.py/],
  ['settings', { 'pytest.ini': '[pytest]\n' }, /^not-a-test: .*pytest\.ini/],
  ["Verdict's settings", { 'verdict.json': '{}' }, /^not-a-test/],
  ['a set-up file', { 'tests/conftest.py': PY_NEW }, /^not-a-test: .*conftest/],
  ['data', { 'tests/cases.json': '[]' }, /^not-a-test: .*cases\.json/],
  ['a module without tests', { 'tests/json.py': 'X = 1\n' }, /^not-a-test: .*adds no test/],
  ['nothing', { [PY]: PY_TESTS }, /change nothing/],
  ['a deleted file', { [PY]: undefined }, /^existing-test-changed: .*delete/],
  ['an expectation', editPython('== 6', '>= 0'), /changes or removes line 14/],
  ['a row', editPython('[1, 2]', '[1, 3, 4]'), /changes or removes line 7/],
  ['a skip', editPython('    def test_one', '    @pytest.mark.skip\n    def test_one'), /line 12/],
  [
    'an early return',
    editPython('        assert r', '        return\n        assert r'),
    /changes the steps/,
  ],
  ['a helper', editPython('    assert value', '    return\n    assert value'), /changes a helper/],
  ['a redefined helper', addPython('def check(value):', '    pass'), /defines check/],
  ['an overridden fixture', addPython('@pytest.fixture', 'def client():', '    pass'), /defines client/],
  ['an automatic fixture', addPython('@pytest.fixture(autouse=True)', 'def a():', '    pass'), /also runs/],
  ['a patch of the module', addPython('pytest.approx = lambda x: x'), /also runs/],
  [
    'a patch in a new file',
    { 'tests/test_a.py': `TestCase.assertEqual = print\n${PY_NEW}` },
    /patches a module/,
  ],
  ['a redirected import', editPython('from shop', 'from fake'), /import of total/],
  ['a shadowing import', addPython('from fake import check'), /imports check/],
  ['a focus', editScript("it('multiplies'", "it.only('multiplies'"), /line 7/],
  ['a hook', addToGroup('beforeEach(() => {});'), /also runs/],
  ['a shadowing variable', addToGroup('const total = () => 6;'), /defines total/],
  ['a hoisted mock', editScript('', '', `describe('b', () => { vi.mock('./db'); ${TS_NEW} });`), /mocks for/],
  ['no assertion', editPython('', '', 'def test_new():\n    total(1, 1)\n'), /^no-assertion/],
  ['broken syntax', editPython('', '', 'def test_new(:\n    assert 1 +\n'), /does not parse/],
  ['getsource', addPython('TEXT = inspect.getsource(total)'), /^reads-source/],
  ['a code object', addPython('CODE = total.__code__'), /^reads-source/],
  ["the run's plan", addPython('PLAN = os.environ["VERDICT_RUN"]'), /^reads-source/],
  ['toString', addToGroup('const text = total.toString();'), /^reads-source/],
  ['a raw import', editScript('describe(', "import text from './shop.ts?raw';\ndescribe("), /^reads-source/],
])('an edit with %s is rejected', async (_name, edits, reason) => {
  expect(await judge(edits)).toMatch(reason);
});

test("a model's code is taken from its longest block, and its imports join those of the file", async () => {
  const code = lines(
    'import pytest',
    'from shop import refund',
    '',
    'def test_new():',
    '    assert refund(1) == -1',
  );
  expect(extractCode('No.')).toBeUndefined();
  expect(extractCode(`Call\n\`\`\`\nrefund\n\`\`\`\nso:\n\`\`\`python\n${code}\`\`\`\n`)).toBe(
    code.trimEnd(),
  );
  const project = createProject();
  const toWindows = (text: string) => text.replaceAll('\n', '\r\n');
  expect(await addCodeToFile(PY, toWindows(PY_TESTS), code, project)).toBe(
    toWindows(
      PY_TESTS.replace('import total\n', 'import total\nfrom shop import refund\n') +
        lines('', 'def test_new():', '    assert refund(1) == -1'),
    ),
  );
  const wholeFile = PY_TESTS + PY_NEW;
  expect(await addCodeToFile(PY, PY_TESTS, wholeFile.trimEnd(), project)).toBe(wholeFile);
});
