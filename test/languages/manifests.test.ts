// Tests what the comparison of two versions of a manifest finds. `«old|new»` marks each edit.
import { expect, test } from 'vitest';
import { compareManifests, findManifestFormat } from '../../server/src/languages/manifests/compare-manifests';
import { createMemoryProject } from '../support/memory-project';

async function describeDiff(file: string, marked: string): Promise<string[]> {
  const [base, candidate] = ['$1', '$2'].map((side) =>
    createMemoryProject({ [file]: marked.replace(/«([^|]*)\|([^»]*)»/g, side) }),
  );
  const diff = await compareManifests(findManifestFormat(file, candidate!)!, file, base!, candidate!);
  return [
    ...diff.changed.map(({ name, range, role, extras, marker, platforms }) =>
      [role, name, range, extras?.join(), marker, ...Object.values(platforms ?? {}).flat()]
        .filter(Boolean)
        .join(' '),
    ),
    ...diff.removed.map(({ name, keptAs }) => `- ${name}${keptAs ? `, now ${keptAs}` : ''}`),
    ...(diff.changesTests ? ['tests'] : []),
    ...diff.unmeasured.map((field) => `? ${field}`),
  ];
}

test.each<[string, string, string[]]>([
  ['package.json', '{ "version": "«1|2»", "scripts": { "lint:css": "«a|b»" }«|, "prettier": {}» }', []],
  ['package.json', '{ "scripts": { "test": "«a|b»", "start": "«a|b»" } }', ['tests', '? scripts.start']],
  [
    'package.json',
    '{ "exports": { «"node": "a", "default": "b"|"default": "b", "node": "a"» } }',
    ['? exports'],
  ],
  [
    'package.json',
    '{ "dependencies": { "a": "^«1|2»", "@types/a": "«1|2»" } }',
    ['runtime a ^2', 'development @types/a 2'],
  ],
  ['package.json', '{ "«d|devD»ependencies": { "a": "1" } }', ['development a 1', '- a, now development']],
  ['package.json', '{ "«devD|d»ependencies": { "a": "1" } }', ['runtime a 1']],
  ['package.json', '{ «|oops» }', [expect.stringContaining('it cannot be read')]],
  [
    'package-lock.json',
    '{ "packages": { "": { "version": "«1|2»" }, "node_modules/a/node_modules/@s/b": { "version": "«1|2»", "os": ["aix"] } } }',
    ['locked @s/b 2 aix'],
  ],
  ['pnpm-lock.yaml', "lockfileVersion: '9.0'\npackages:\n  '@s/a@«1|2».0.0': {}\n", ['locked @s/a 2.0.0']],
  ['pnpm-lock.yaml', "lockfileVersion: '6.0'\npackages:\n  /a@«1|2».0.0(b@1.0.0): {}\n", ['locked a 2.0.0']],
  [
    'yarn.lock',
    '# yarn lockfile v1\n"@s/a@^1", "@s/a@^1.1":\n  version "1.«1|2».0"\n  dependencies:\n    "@s/b" ">= 1"\n',
    ['locked @s/a 1.2.0'],
  ],
  [
    'yarn.lock',
    '__metadata:\n  version: 8\n"a@npm:^1":\n  version: 1.«1|2».0\n',
    [expect.stringMatching(/a 1.2.0$/)],
  ],
  [
    'package-lock.json',
    '{ "packages": { "node_modules/a": { "version": "1", "integrity": "sha512-«a|b»" }, "node_modules/mirrored": { "version": "1", "resolved": "«a|b»", "integrity": "sha512-a" }, "node_modules/rehashed": { "version": "1", "resolved": "a", "integrity": "«sha1-a|sha512-b»" } } }',
    ['? another download for a 1'],
  ],
  [
    'pnpm-lock.yaml',
    "lockfileVersion: '9.0'\npackages:\n  a@1.0.0: {}\n«  a@2.0.0: {}\n|»",
    ['- a, now other-version'],
  ],
  [
    'pnpm-workspace.yaml',
    'packages: [«a|b»]\ncatalog: { a: ^«1|2» }\ncatalogs: { old: { eslint: ^«1|2» } }\n',
    ['runtime a ^2', 'development eslint ^2', '? packages'],
  ],
  [
    'turbo.json',
    '{ "tasks": { "lint": {«|"cache": false»}, "test": {«"dependsOn": ["build"]|»} } }',
    ['? tasks.test'],
  ],
  ['pyproject.toml', '[project]\nversion = "«1|2»"\n«|[tool.ruff.lint]\nselect = []\n»', []],
  [
    'pyproject.toml',
    '[project]\ndependencies = ["Flask_Login >= «1|2», <3"]\n',
    ['runtime flask-login >=2,<3'],
  ],
  ['pyproject.toml', '[project]\ndependencies = ["a«|[fast]»"]\n', ['runtime a fast']],
  [
    'pyproject.toml',
    '[project]\ndependencies = ["a«[fast]|»"]\n',
    ['runtime a', '? a without its extra `fast`'],
  ],
  ['pyproject.toml', '[project]\n«dependencies|optional-dependencies.yaml» = ["a"]\n', ['- a, now optional']],
  ['package.json', '{ "«d|optionalD»ependencies": { "a": "1" } }', ['- a, now optional']],
  ['pyproject.toml', '«|[tool.django-stubs]\na = 1\n[tool.pydantic-mypy]\na = 1\n»', []],
  [
    'package.json',
    '{ "engines": { "node": ">=«18|20»" } }',
    [expect.stringContaining('engines goes from node: >=18 to node: >=20; check')],
  ],
  ['setup.cfg', '[options]\n«|python_requires = >=3.9\n»', [expect.stringContaining('from any to >=3.9')]],
  [
    'package-lock.json',
    '{ "lockfileVersion": 1, "dependencies": { «"c": { "version": "1" }, |»"a": { "version": "1", "dependencies": { "b": { "version": "«1|2»" } } } } }',
    ['locked b 2', '- c'],
  ],
  [
    'yarn.lock',
    '__metadata:\n  version: 8\n"a-linux-musl@npm:1":\n  version: 1.«1|2».0\n  conditions: os=linux & cpu=x64\n',
    ['locked a-linux-musl 1.2.0 linux x64 musl'],
  ],
  ['constraints.txt', '«a<2\n|»', []],
  [
    'poetry.lock',
    '[[package]]\nname = "a"\nversion = "«1|2»"\ngroups = ["main"]\nmarkers = { main = "x" }\n[[package]]\nname = "b"\nversion = "«1|2»"\ngroups = ["main", "dev"]\nmarkers = { main = "x" }\n',
    ['locked a ==2 (x)', 'locked b ==2'],
  ],
  [
    'pyproject.toml',
    '[project.optional-dependencies]\ntest = ["a>«1|2»"]\npg = ["b>«1|2»"]\n',
    ['development a >2', 'runtime b >2'],
  ],
  [
    'pyproject.toml',
    '[tool.poetry.group.ci.dependencies]\na = { version = "^«1|2»" }\n',
    ['development a ^2'],
  ],
  [
    'pyproject.toml',
    '[tool.pytest.ini_options]\nx = «1|2»\n[project.scripts]\na = "«a|b»"\n',
    ['tests', '? project.scripts'],
  ],
  ['setup.cfg', '[metadata]\nversion = «1|2»\n[options]\ninstall_requires =\n  a\n«  b\n|»', ['- b']],
  ['tox.ini', '[flake8]\nmax-line-length = «1|2»\n', []],
  ['setup.py', 'V = "«1|2»"\nsetup(version=V, install_requires=["a«|>1»", "b"])\n', ['runtime a >1']],
  ['setup.py', 'V = "«1|2»"\nwrite(V)\nsetup(version=V)\n', ['? its code']],
  [
    'requirements.txt',
    'a==«1|2» \\\r\n  --hash=sha256:«0|f»  # pinned\r\n«|-e ../b\r\n»',
    ['runtime a ==2', '? `-e ../b`'],
  ],
  ['requirements/dev.txt', 'a==«1|2»\n', ['development a ==2']],
  ['requirements.txt', 'a==«1|2» ; os_name == "nt"\n    # via b\n', ['locked a ==2 os_name == "nt"']],
  [
    'uv.lock',
    '[[package]]\nname = "own"\nversion = "«1|2»"\nsource = { editable = "." }\ndependencies = [{ name = "a", marker = "x" }]\n[[package]]\nname = "a"\nversion = "«1|2»"\n',
    ['locked a ==2 (x)'],
  ],
])('%s: %j', async (file, marked, expected) => {
  expect(await describeDiff(file, marked)).toEqual(expected);
});
