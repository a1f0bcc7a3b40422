// Tests that what source imports or names is source or data, whatever its path suggests.
import { expect, test } from 'vitest';
import { differsOnlyInComments, findDataFormat } from '../../../server/src/languages/data/data-formats';
import { buildChange } from '../../../server/src/workspace/change/build-change';
import { classifyChangedFiles } from '../../../server/src/workspace/files/classify-files';
import { createDiskTree } from '../../../server/src/workspace/files/disk-tree';
import { createTempFolder } from '../../support/test-repository';

const toEntry = (text: string) => ({ kind: 'file', bytes: Buffer.from(text), executable: false }) as const;

/** The kind of a new `file`, in a project whose only other file is `codeFile`. */
async function classify(file: string, codeFile: string, code: string, requireProof: string[] = []) {
  const tree = createDiskTree(createTempFolder()).withEdits([[codeFile, toEntry(code)]]);
  const change = buildChange(tree, [{ path: file, before: undefined, after: toEntry('x = 1\n') }]);
  const [classified] = await classifyChangedFiles(change, { ignore: [], requireProof });
  return classified?.notChecked ? 'not checked' : classified?.kind;
}

test.each([
  ['config/news/feeds.yaml', 'app/a.py', 'open("config/news/feeds.yaml")', 'data'],
  ['README.md', 'app/a.py', 'open(ROOT / "README.md")', 'data'],
  ['prompt_en.md', 'app/a.py', 'open(f"prompt_{lang}.md")', 'data'],
  ['prompt_en.md', 'app/a.py', 'open("prompt_" + lang + ".md")', 'data'],
  ['docs/help.md', 'src/a.ts', 'read(`../docs/${topic}.md`)', 'data'],
  ['docs/help.md', 'app/a.py', 'Path("docs").glob("*.md")', 'data'],
  ['docs/a/help.md', 'app/a.py', 'glob("docs/**/*.md")', 'data'],
  ['docs/help.md', 'src/a.ts', "import help from '../docs/help.md?raw'; show(help);", 'data'],
  ['tests/rates.json', 'app/a.py', 'open("tests/rates.json")', 'data'],
  ['app/texts/LICENSE.txt', 'app/a.py', '(files("app") / "texts").iterdir()', 'data'],
  ['words.txt', 'app/a.py', '', 'data'],
  ['src/openapi.spec.js', 'src/a.js', "import './openapi.spec.js';", 'source'],
  ['src/__fixtures__/seed.js', 'src/a.js', "new Worker('./__fixtures__/seed.js');", 'source'],
  ['eslint.config.js', 'package.json', '{ "exports": { "./lint": "./eslint.config.js" } }', 'source'],
  ['shop/docs/conf.py', 'shop/__init__.py', '', 'source'],
  ['src/__mocks__/pay.js', 'src/a.js', 'import(`./__mocks__/${kind}.js`);', 'source'],
  ['app/tests/fake.py', 'app/settings.py', 'BACKEND = "app.tests.fake.Backend"', 'source'],
  ['.ci/release.py', 'tests/test_a.py', 'run([python, ".ci/release.py"])', 'source'],
  ['README.md', 'app/a.py', '"""See README.md"""\n# "README.md"\nfail("see README.md")', 'neutral'],
  ['README.md', 'setup.py', 'open("README.md")', 'neutral'],
  ['CHANGELOG.md', 'scripts/release.js', "read('CHANGELOG.md')", 'neutral'],
  ['docs/help.md', 'app/a.py', 'route("/docs")', 'neutral'],
  ['docs/help.md', 'app/a.py', 'name.endswith(".md")', 'neutral'],
  ['tests/rates.json', 'app/a.py', 'open("rates.json")', 'test'],
  ['src/a.css', 'src/a.js', "import './a.css';", 'not checked'],
  ['tests/shot.png', 'src/a.js', '', 'test'],
  ['docs/.vitepress/theme.ts', 'src/a.js', '', 'not checked'],
  ['docs/views.py', 'docs/__init__.py', '', 'source'],
  ['docs/demo.js', 'src/a.js', "import '../docs/demo.js';", 'source'],
  ['app/docs/page.tsx', 'src/a.js', '', 'source'],
  ['type-tests/a.ts', 'src/a.js', '', 'not checked'],
  ['type-tests/a.test.ts', 'src/a.js', '', 'test'],
  ['vite.config.ts', 'src/a.js', '', 'not checked'],
  ['tailwind.config.js', 'src/a.js', "import '../tailwind.config.js';", 'source'],
  ['.github/scripts/label.js', 'src/a.js', '', 'not checked'],
  ['schema.sql', 'src/a.js', '', 'unmeasured'],
  ['app/.a.py.swp', 'app/a.py', '', 'neutral'],
])('%s, beside %s with `%s`, is %s', async (file, codeFile, code, kind) => {
  expect(await classify(file, codeFile, code)).toBe(kind);
});

/** `files` are the base, and `text` is what `file` becomes. */
async function classifyEdit(files: Record<string, string>, file: string, text: string) {
  const tree = createDiskTree(createTempFolder()).withEdits(
    Object.entries(files).map(([path, old]) => [path, toEntry(old)]),
  );
  const change = buildChange(tree, [{ path: file, before: tree.readEntry(file), after: toEntry(text) }]);
  const [classified] = await classifyChangedFiles(change, { ignore: [], requireProof: [] });
  return classified?.notChecked ? 'not checked' : classified?.kind;
}

test.each([
  ['only a spec uses', {}, 'not checked'],
  ['source uses too', { 'src/a.js': "import '../browser/cart.js';" }, 'source'],
  ["another runner's test uses", { 'browser/b.test.js': "import './cart.js';" }, 'source'],
  ['lies outside `testDir`', { 'playwright.config.js': "export default { testDir: 'other' };" }, 'source'],
])('a page object that %s', async (_name, more, kind) => {
  const files = {
    'playwright.config.js': "export default { testDir: './browser' };",
    'browser/a.spec.js': "import { test } from '@playwright/test';\nimport './cart.js';",
    ...more,
  };
  expect(await classifyEdit(files, 'browser/cart.js', 'export const open = 1;')).toBe(kind);
});

test("components.json is a tool's only with shadcn's schema", async () => {
  const schema = '{ "$schema": "https://ui.shadcn.com/schema.json" }';
  expect(await classifyEdit({}, 'components.json', schema)).toBe('not checked');
  expect(await classifyEdit({}, 'components.json', '{ "button": 1 }')).toBe('data');
});

test('`requireProof` takes files out of those that are not checked', async () => {
  expect(await classify('docs/demo.js', 'a.js', '', ['docs'])).toBe('source');
  expect(await classify('docs/a.css', 'a.js', '', ['docs'])).toBe('unmeasured');
});

test.each([
  ['a.yaml', '# a\nb: 1\n', 'b: 1 # c\n\n', true],
  ['a.toml', 'b = 1 # c\n', '# d\nb = 1\n', true],
  ['a.yaml', 'b: "x #1"\n', 'b: "x #2"\n', false],
  ['a.yaml', 'b: |\n  x\n  # c\n', 'b: |\n  x\n  # d\n', false],
  ['a.yaml', 'b: []\n', '# b: []\n', false],
  ['a.md', '# a\n', '# b\n', false],
])('%s from %j to %j changes only comments: %s', (file, before, after, expected) => {
  expect(differsOnlyInComments(findDataFormat(file, after)!, before, after)).toBe(expected);
});
