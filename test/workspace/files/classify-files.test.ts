// Tests that what source imports or names is source or data, whatever its path suggests.
import { expect, test } from 'vitest';
import { buildChange } from '../../../server/src/workspace/change/build-change';
import { classifyChangedFiles } from '../../../server/src/workspace/files/classify-files';
import { createDiskTree } from '../../../server/src/workspace/files/disk-tree';
import { createTempFolder } from '../../support/test-repository';

const toEntry = (text: string) => ({ kind: 'file', bytes: Buffer.from(text), executable: false }) as const;

/** The kind of a new `file`, in a project whose only other file is `codeFile`. */
async function classify(file: string, codeFile: string, code: string) {
  const tree = createDiskTree(createTempFolder()).withEdits([[codeFile, toEntry(code)]]);
  const change = buildChange(tree, [{ path: file, before: undefined, after: toEntry('x = 1\n') }]);
  return (await classifyChangedFiles(change, []))[0]?.kind;
}

test.each([
  ['config/news/feeds.yaml', 'app/a.py', 'open("config/news/feeds.yaml")', 'unmeasured'],
  ['README.md', 'app/a.py', 'open(ROOT / "README.md")', 'unmeasured'],
  ['prompt_en.md', 'app/a.py', 'open(f"prompt_{lang}.md")', 'unmeasured'],
  ['prompt_en.md', 'app/a.py', 'open("prompt_" + lang + ".md")', 'unmeasured'],
  ['docs/help.md', 'src/a.ts', 'read(`../docs/${topic}.md`)', 'unmeasured'],
  ['docs/help.md', 'app/a.py', 'Path("docs").glob("*.md")', 'unmeasured'],
  ['docs/a/help.md', 'app/a.py', 'glob("docs/**/*.md")', 'unmeasured'],
  ['docs/help.md', 'src/a.ts', "import help from '../docs/help.md?raw'; show(help);", 'unmeasured'],
  ['tests/rates.json', 'app/a.py', 'open("tests/rates.json")', 'unmeasured'],
  ['words.txt', 'app/a.py', '', 'unmeasured'],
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
  ['app/.a.py.swp', 'app/a.py', '', 'neutral'],
])('%s, beside %s with `%s`, is %s', async (file, codeFile, code, kind) => {
  expect(await classify(file, codeFile, code)).toBe(kind);
});
