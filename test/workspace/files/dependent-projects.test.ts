// Tests which projects of a repository depend on which.
import path from 'node:path/posix';
import { expect, test } from 'vitest';
import { DependentProjectFinder } from '../../../server/src/workspace/files/dependent-projects';
import { ProjectLayout } from '../../../server/src/workspace/files/project-layout';
import { createMemoryProject } from '../../support/memory-project';

/** The folders of the projects that depend on the one in `core`. */
async function findDependents(files: Record<string, string>): Promise<string[]> {
  const tree = createMemoryProject(files);
  const projects = (['python', 'javascript'] as const).flatMap((language) =>
    [...new ProjectLayout(language, tree).filesByProject].map(([folder, files]) => ({
      language,
      folder,
      files,
    })),
  );
  const core = projects.find(({ folder }) => path.basename(folder) === 'core')!;
  const found = await new DependentProjectFinder(projects, tree).addDependents(core);
  return found.slice(1).map(({ folder }) => folder);
}

const PYTHON_CORE = {
  'libs/core/pyproject.toml': '[project]\nname = "acme-shop"',
  'libs/core/src/shop/__init__.py': '',
  'app/pyproject.toml': '',
};

test.each([
  ['a submodule', { 'app/main.py': 'from shop.cart import total' }],
  ['a list of imports', { 'app/main.py': 'import os, shop' }],
  ['an import after a colon', { 'app/main.py': 'try: import shop\nexcept ImportError: pass' }],
  ['a continued line', { 'app/main.py': 'import os, \\\n  shop as s' }],
  ['the path from the root', { 'app/main.py': 'from libs.core.src import shop' }],
  ['a setting', { 'app/main.py': 'INSTALLED_APPS = ["shop.apps.Config"]' }],
  ['a command', { 'app/main.py': 'subprocess.run("python -m shop")' }],
  ['a requirement in another spelling', { 'app/requirements-dev.txt': 'Acme_Shop>=1' }],
  ['a folder of requirements', { 'app/requirements/base.in': 'acme-shop\n' }],
  ['an editable install', { 'app/requirements.txt': '-e ../libs/core\n' }],
])('a Python dependent is found by %s', async (_, files) => {
  expect(await findDependents({ ...PYTHON_CORE, ...files })).toEqual(['app']);
});

test.each([
  ['a longer name', 'import shopping'],
  ['a comment or a variable', '# like the shop\nshop = 1'],
  ['a word in a string', 'TITLE = "shop"'],
  ['a relative import', 'from .shop import total'],
])('%s makes no Python dependent', async (_, code) => {
  expect(await findDependents({ ...PYTHON_CORE, 'app/main.py': code })).toEqual([]);
});

const JS_CORE = { 'libs/core/package.json': '{ "name": "@acme/shop" }', 'libs/core/src/index.ts': '' };
const createTsconfig = (paths: object) => JSON.stringify({ compilerOptions: { paths } });

test.each([
  ['its manifest', { 'app/package.json': '{ "peerDependencies": { "@acme/shop": "*" } }' }],
  ['an alias in its manifest', { 'app/package.json': '{ "dependencies": { "s": "file:../libs/core" } }' }],
  ['a subpath', { 'app/main.ts': "await import('@acme/shop/cart');" }],
  ['a relative path', { 'app/main.ts': "export * from '../libs/core/src';" }],
  [
    'a path alias',
    { 'tsconfig.base.json': createTsconfig({ '~s/*': ['libs/core/src/*'] }), 'app/a.ts': "import '~s/a';" },
  ],
  [
    'a subpath import',
    {
      'package.json': '{ "imports": { "#s": { "node": "./libs/core/src/a.js" } } }',
      'app/a.ts': "import '#s';",
    },
  ],
  [
    'an alias for all packages',
    { 'tsconfig.json': createTsconfig({ '#/*': ['libs/*/src'] }), 'app/a.ts': "import '#/core';" },
  ],
])('a JavaScript dependent is found by %s', async (_, files) => {
  expect(await findDependents({ ...JS_CORE, 'app/package.json': '{}', ...files })).toEqual(['app']);
});

test('dependents of dependents count, whatever they are called, but the root and fixtures do not', async () => {
  const dependsOn = (name: string, dependency: string) =>
    JSON.stringify({ name, dependencies: { [dependency]: '*' } });
  const dependents = await findDependents({
    ...JS_CORE,
    'package.json': dependsOn('root', '@acme/shop'),
    'examples/cart/package.json': dependsOn('cart', '@acme/shop'),
    'apps/docs/package.json': dependsOn('site', 'cart'),
    'apps/other/package.json': dependsOn('other', '@babel/core'),
    'libs/core/test/fixtures/app/package.json': dependsOn('fixture', '@acme/shop'),
  });
  expect(dependents).toEqual(['examples/cart', 'apps/docs']);
});

test('a project in another language is a dependent only if it starts a program that names the other', async () => {
  const dependents = await findDependents({
    ...PYTHON_CORE,
    'cli/package.json': '{}',
    'cli/run.test.js': "require('node:child_process').execSync('python -m shop');",
    'web/package.json': '{}',
    'web/api.js': "fetch('shop/items');",
  });
  expect(dependents).toEqual(['cli']);
});
