// The command that is read from scripts, workspaces and task runners, and the files that other suites own.
import { expect, test } from 'vitest';
import { detectJavaScriptSuite } from '../../../server/src/execution/runners/javascript/detect';
import { OtherSuiteFinder } from '../../../server/src/execution/runners/javascript/other-suites';
import { createMemoryProject } from '../../support/memory-project';
import { describeProjectFolder } from '../../support/project-folder';

type Files = Record<string, string>;

const json = (value: object): string => JSON.stringify(value);
const scripts = (value: Files): Files => ({ 'package.json': json({ scripts: value }) });
const detect = (files: Files, folder = '.') =>
  detectJavaScriptSuite(describeProjectFolder('javascript', files, { folder }));

// prettier-ignore
test.each<[Files, string]>([
  [scripts({ test: 'vitest run && playwright test' }), 'vitest run'],
  [scripts({ test: 'npm run test:e2e && npm run test:unit -- --run', 'test:unit': 'vitest', 'test:e2e': 'playwright test' }), 'npm run test:unit -- --run'],
  [scripts({ test: 'run-s test:*', 'test:unit': 'jest', 'test:e2e': 'start-test 3000 "cypress run"' }), 'jest'],
  [scripts({ test: 'playwright test', 'test:unit': 'vitest --environment jsdom' }), 'vitest --environment jsdom'],
  [scripts({ test: 'eslint cypress && jest' }), 'npm test'],
  [{ Makefile: 'test:\n\t./node_modules/.bin/mocha --require setup.js\n' }, 'mocha --require setup.js'],
])('%o is tested by `%s`', async (files, command) => {
  expect((await detect({ 'a.test.js': '', ...files }))?.command).toBe(command);
});

const workspace = (root: Files, more: Files = {}): Files => ({
  'package.json': json({ workspaces: ['packages/*'], scripts: root }),
  'packages/core/package.json': json({ name: 'core', scripts: { build: 'tsc', test: 'jest' } }),
  'packages/web/package.json': json({ name: 'web', dependencies: { core: '*' }, scripts: { test: 'jest' } }),
  'packages/e2e/package.json': json({ name: 'e2e', scripts: { test: 'playwright test' } }),
  ...more,
});
const turbo = (dependsOn: string[], tasks = {}): Files => ({
  'turbo.json': json({ tasks: { test: { dependsOn }, ...tasks } }),
  'node_modules/.bin/turbo': '',
});
const NX = {
  'nx.json': json({ targetDefaults: { test: { dependsOn: ['^build'] } } }),
  'node_modules/.bin/nx': '',
};

// prettier-ignore
test.each<[string, Files, string]>([
  ['no build', workspace({ test: 'npm test --workspaces', build: 'tsc -b' }), 'jest'],
  ['a build in the root script', workspace({ test: 'npm run lint && npm run build && npm test -ws', build: 'tsc -b', lint: 'eslint .' }), 'cd ../.. && npm run build && cd packages/web && jest'],
  ['a build in pretest', workspace({ pretest: 'docker build . && tsc -b', test: 'npm test -ws' }), 'cd ../.. && tsc -b && cd packages/web && jest'],
  ['turbo and nothing to build', workspace({ test: 'turbo test' }, turbo(['^topo'])), 'jest'],
  ['turbo', workspace({ test: 'turbo run lint test --filter main --cache=remote:rw' }, turbo(['^build'])), 'turbo run test --continue --filter=web'],
  ['turbo, a variable and a second task', workspace({ test: 'cross-env A=1 npx turbo run build test -- --ci' }, turbo([])), 'cross-env A=1 turbo run build test --continue --filter=web -- --ci'],
  ['a turbo that is not installed', workspace({}, { 'turbo.json': json({ pipeline: { 'web#test': { dependsOn: ['core#build'] } } }) }), 'cd ../core && npm run build && cd ../web && jest'],
  ['a task that starts docker', workspace({ db: 'docker compose up' }, turbo(['//#db', '^build'])), 'cd ../core && npm run build && cd ../web && jest'],
  ['nx', workspace({ test: 'nx affected -t lint test' }, NX), 'nx run-many --target=test --projects=web'],
  ['a pnpm workspace that leaves the package out', workspace({ test: 'tsc -b && pnpm -r test' }, { 'pnpm-workspace.yaml': 'packages:\n  - packages/*\n  - "!packages/web"\n' }), 'jest'],
])('a package in a workspace with %s', async (_, files, command) => {
  const { shared, command: own } = (await detect(files, 'packages/web')) ?? {};
  expect(shared?.isNeeded ? shared.formatCommand(['web']) : own).toBe(command);
});

test("the root's tasks leave out a package of end-to-end tests", async () => {
  const detected = await detect(workspace({ test: 'turbo run test' }, turbo([])));
  expect(detected?.command).toMatch(/^turbo run test --continue .--filter=!e2e.$/);
});

test("the runners behind nx's executors are started directly", async () => {
  const project = (executor: string, options = {}) => json({ targets: { test: { executor, options } } });
  const detected = await detect({
    ...NX,
    'libs/a/project.json': project('@nx/jest:jest', { jestConfig: '{projectRoot}/jest.config.ts' }),
    'libs/b/project.json': project('@nx/vite:test'),
  });
  expect(detected?.parts).toEqual([
    { command: 'jest --config libs/a/jest.config.ts', runner: 'jest' },
    { command: 'vitest run --root libs/b', runner: 'vitest' },
  ]);
});

const PLAYWRIGHT = "import { test } from '@playwright/test';\n";

// prettier-ignore
test.each<[string, Files, string | undefined]>([
  ['e2e/a.spec.ts', { 'e2e/a.spec.ts': PLAYWRIGHT }, 'Playwright'],
  ['e2e/a.spec.js', { 'e2e/a.spec.js': "const { test } = require('@playwright/test');\n" }, 'Playwright'],
  ['e2e/a.spec.ts', { 'e2e/a.spec.ts': "import { test } from './own';\n", 'e2e/own.ts': "import { test as base } from '@playwright/test';\nexport const test = base.extend({});\n" }, 'Playwright'],
  ['e2e/a.spec.ts', { 'e2e/a.spec.ts': "import { chromium } from '@playwright/test';\n", 'playwright.config.ts': '' }, undefined],
  ['e2e/a.spec.ts', { 'e2e/a.spec.ts': "// import { test } from '@playwright/test';\n" }, undefined],
  ['src/a.cy.ts', { 'src/a.cy.ts': '', 'cypress.config.ts': '' }, 'Cypress'],
  ['cypress/a.test.ts', { 'cypress/a.test.ts': "it('a', () => {});\n", 'cypress.config.ts': '' }, undefined],
  ['test/a.e2e-spec.ts', { ...scripts({ 'test:e2e': 'jest --config ./test/jest-e2e.json' }), 'test/jest-e2e.json': json({ rootDir: '.', testRegex: '\\.e2e-spec.ts$' }) }, '`test:e2e` in package.json'],
  ['test/a.spec.ts', { 'test/jest-e2e.json': json({ testRegex: '.e2e-spec.ts$' }) }, undefined],
  ['e2e/a.test.js', { 'jest.e2e.config.js': "module.exports = { testMatch: ['<rootDir>/e2e/**/*.test.js'] };" }, 'jest.e2e.config.js'],
  ['e2e/a.test.js', { 'vitest.config.e2e.ts': "export default defineConfig({ test: { include: ['e2e/*'] } });" }, 'vitest.config.e2e.ts'],
  ['e2e/a.test.js', { 'vitest.e2e.config.ts': "export default { test: { coverage: { include: ['e2e/*'] } } };" }, undefined],
  ['e2e/a.test.js', { 'vitest.ci.config.ts': "export default { test: { include: ['**/*.test.js'] } };" }, undefined],
  ['e2e/a.test.js', scripts({ 'test:e2e': 'vitest run --dir e2e' }), '`test:e2e` in package.json'],
  ['e2e/a.test.js', scripts({ 'test:e2e': 'vitest run e2e' }), undefined],
])('%s among %o belongs to %s', async (file, files, owner) => {
  const finder = new OtherSuiteFinder(createMemoryProject({ [file]: '', ...files }), ['src/unit.test.js']);
  expect(await finder.findOwner(file)).toBe(owner);
});
