// Tests how installed packages are compared with a manifest's entries, and how they are installed.
import path from 'node:path';
import { expect, test } from 'vitest';
import type { ManifestContext } from '../../server/src/execution/packages/package-manager';
import { PACKAGE_MANAGERS } from '../../server/src/execution/packages/registry';
import { isDeveloperTool } from '../../server/src/languages/manifests/developer-tools';
import type { ProjectTree } from '../../server/src/model/change';
import type { Dependency } from '../../server/src/model/manifest-diff';
import { createMemoryProject } from '../support/memory-project';
import { PYTHON } from '../support/python-interpreter';

const { python, javascript } = PACKAGE_MANAGERS;

const createContext = (file: string): ManifestContext => ({
  file,
  tree: { ...createMemoryProject({}), root: process.cwd() } as ProjectTree,
  python: PYTHON,
  signal: new AbortController().signal,
});
const createDependency = (fields: Partial<Dependency>): Dependency => ({
  name: 'a',
  range: '',
  role: 'locked',
  ...fields,
});

test('markers and extras are judged for the interpreter of the project', async () => {
  const markers = {
    'python_version >= "3.8"': true,
    'python_full_version < "3.7.10"': false,
    'python_full_version == "3.*" and sys_platform != "plan9"': true,
    '(os_name == "java") or ("Cloud" in platform_system)': false,
    'extra == "redis"': true,
    'not a marker': true,
  };
  const entries = Object.keys(markers).map((marker) => createDependency({ marker }));
  const pytest = createDependency({ name: 'pytest', extras: ['dev', 'unheard-of'] });
  const installation = await python.readInstallation([...entries, pytest], createContext('uv.lock'));
  expect(entries.map((entry) => installation.appliesHere(entry))).toEqual(Object.values(markers));
  expect(installation.findCopies(pytest)).toMatchObject([{ missingExtras: ['dev'] }]);
});

test('an npm package is for this machine if its platforms allow that', async () => {
  const installation = await javascript.readInstallation([], createContext('package-lock.json'));
  const platforms = [
    { os: [process.platform], cpu: ['!mips'] },
    { os: [`!${process.platform}`] },
    { cpu: ['mips'] },
  ];
  const applies = platforms.map((each) => installation.appliesHere(createDependency({ platforms: each })));
  expect(applies).toEqual([true, false, false]);
});

test.each([
  ['~5.4', 'a~=5.4.0', '5.4.9', '5.5'],
  ['~5', 'a~=5.0', '5.9', '6.0'],
  ['^5.4.1', 'a>=5.4.1,<6', '5.9', '5.4'],
  ['^0.4', 'a>=0.4,<0.5', '0.4.2', '0.5'],
  ['1.2', 'a==1.2', '1.2.0', '1.3'],
  ['^1 || ^2', 'a>=2,<3', '1.5', '3.0'],
])("Poetry's %s is %s for pip", (range, requirement, inside, outside) => {
  const command = python.buildInstallCommand([createDependency({ range })], createContext('pyproject.toml'));
  expect(command.at(-1)).toBe(requirement);
  expect([inside, outside].map((version) => python.satisfies(version, range))).toEqual([true, false]);
});

test('a constraints file is not installed from', () => {
  const command = python.buildInstallCommand(
    [createDependency({ range: '<6' })],
    createContext('constraints.txt'),
  );
  expect(command.slice(-2)).toEqual(['install', 'a<6']);
});

test.each([
  ['django-cors-headers', 'corsheaders', true],
  ['django-filter', 'django_filters', true],
  ['psycopg2-binary', 'psycopg2', true],
  ['pillow', 'PIL', true],
  ['django-cors-headers', 'django', false],
  ['requests-mock', 'requests', false],
])('%s may provide %s: %s', (name, module, expected) => {
  expect(python.mayProvide(name, module)).toBe(expected);
});

test('linters and packages of types are told from what tests may need', () => {
  const tools = ['ruff', 'flake8-bugbear', 'types-requests', 'pandas-stubs', '@types/node', '@eslint/js'];
  expect([...tools, 'pytest-mock', 'typer', 'typescript', 'vitest'].filter(isDeveloperTool)).toEqual(tools);
});

function readNodeInstallation(file: string, manifests: Record<string, object>) {
  const files = Object.entries(manifests).map(([folder, fields]) => [
    path.posix.join(folder, 'package.json'),
    JSON.stringify(fields),
  ]);
  const tree = { ...createMemoryProject(Object.fromEntries(files)), root: process.cwd() } as ProjectTree;
  return javascript.readInstallation([], { ...createContext(file), tree });
}

test.each([
  ['a', 'npm:@s/fork@^1', false],
  ['@s/fork', 'npm:@s/fork@^1', true],
  ['@s/fork', '*', false],
])('%s, installed as `a`, and the range %s: %s', async (name, range, expected) => {
  const installation = await readNodeInstallation('package.json', {
    'node_modules/a': { name, version: '1.0.0' },
  });
  const [copy] = installation.findCopies(createDependency({ range, role: 'runtime' }));
  expect(javascript.satisfies(copy!.version, range)).toBe(expected);
});

test("a catalog's entry is looked for in the packages that use it", async () => {
  const installation = await readNodeInstallation('pnpm-workspace.yaml', {
    web: { dependencies: { a: 'catalog:' } },
    'web/node_modules/a': { version: '1.0.0' },
    old: { dependencies: { a: '^2' } },
    'old/node_modules/a': { version: '2.0.0' },
  });
  expect(installation.findCopies(createDependency({ role: 'runtime' }))).toEqual([{ version: '1.0.0' }]);
});

test.each([
  ['node -r a/register main.js', 'start'],
  ['clean && PORT=1 a-cli serve', 'start'],
  ['npm run a', undefined],
  ['ab', undefined],
])('the script that uses a package, given `%s`', async (start, expected) => {
  const installation = await readNodeInstallation('package.json', {
    '.': { scripts: { start } },
    'node_modules/a': { bin: { 'a-cli': 'cli.js' } },
  });
  expect(installation.findUsingScript?.(createDependency({}))).toBe(expected);
});
