// Workspaces whose tests need a build: the change must reach the tests through it, and no cache may stand in for a run.
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { type FileChanges, lines, TestRepository } from '../support/test-repository';
import { addToPath } from './installers';
import { installFromNpm } from './programs';

interface WorkspaceRow {
  name: string;
  manager: `${'npm' | 'pnpm' | 'yarn'}@${string}`;
  script: string;
  tools?: Record<string, string>;
  files?: FileChanges;
  inCi?: true;
}

const TASKS = { build: { outputs: ['dist/**'] }, test: { dependsOn: ['^build'] } };
const TURBO = {
  script: 'turbo run test',
  tools: { turbo: '2' },
  files: { 'turbo.json': JSON.stringify({ tasks: TASKS }) },
};

// prettier-ignore
const ROWS: WorkspaceRow[] = [
  { name: 'turbo 2', manager: 'pnpm@10.18.0', ...TURBO, inCi: true },
  { name: 'turbo 2', manager: 'yarn@1.22.22', ...TURBO },
  { name: 'turbo 1', manager: 'npm@10.9.0', ...TURBO, tools: { turbo: '1' }, files: { 'turbo.json': JSON.stringify({ pipeline: TASKS, globalPassThroughEnv: [] }) } },
  { name: 'nx', manager: 'npm@10.9.0', script: 'nx run-many -t test', tools: { nx: '21' }, files: { 'nx.json': JSON.stringify({ targetDefaults: { build: { cache: true }, test: { ...TASKS.test, cache: true } } }) } },
  { name: 'a script that builds', manager: 'npm@10.9.0', script: 'npm run build -w core && npm test -w web' },
];

async function createWorkspace({ manager, script, tools, files }: WorkspaceRow): Promise<TestRepository> {
  const program = manager.replace(/@.*/, '');
  const repository = new TestRepository({
    '.gitignore': lines('node_modules', 'dist', '.turbo', '.nx'),
    'package.json': JSON.stringify({
      name: 'shop',
      private: true,
      packageManager: manager,
      workspaces: ['packages/*'],
      scripts: { test: script },
      devDependencies: tools,
    }),
    ...(program === 'pnpm' && { 'pnpm-workspace.yaml': lines('packages:', '  - packages/*') }),
    'packages/core/package.json': JSON.stringify({
      name: 'core',
      version: '1.0.0',
      main: 'dist/index.js',
      scripts: { build: 'mkdir -p dist && cp src/index.js dist' },
    }),
    'packages/core/src/index.js': lines(
      'exports.total = (price, count) => {',
      '  return price * count;',
      '};',
    ),
    'packages/web/package.json': JSON.stringify({
      name: 'web',
      version: '1.0.0',
      dependencies: { core: program === 'pnpm' ? 'workspace:*' : '*' },
      scripts: { test: 'node --test' },
    }),
    'packages/web/cart.test.js': lines(
      "require('node:test')('total', () => require('node:assert').equal(require('core').total(2, 3), 6));",
    ),
    ...files,
  });
  if (program !== 'npm') addToPath(repository, await installFromNpm(manager));
  const options = {
    cwd: repository.root,
    env: { ...repository.env, NX_DAEMON: 'false', TURBO_DAEMON: 'false', TURBO_TELEMETRY_DISABLED: '1' },
  };
  const registry = (await execa('npm', ['config', 'get', 'registry'])).stdout;
  await execa(program, ['install', `--registry=${registry}`], options);
  // This leaves a build and a cached result of the base.
  await execa(program, ['test'], options);
  return repository.commit();
}

/** Points turbo and nx to a remote cache, and returns the requests that reach it. */
async function serveRemoteCache({ env }: TestRepository): Promise<string[]> {
  const requests: string[] = [];
  const server = http.createServer((request, response) => {
    requests.push(`${request.method} ${request.url}`);
    response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  Object.assign(env, {
    TURBO_API: url,
    TURBO_TEAM: 'shop',
    TURBO_TOKEN: 'test',
    NX_SELF_HOSTED_REMOTE_CACHE_SERVER: url,
  });
  return requests;
}

test.for(ROWS.filter(({ inCi }) => inCi || process.env.TOOLCHAINS !== 'ci'))(
  '$name with $manager',
  async (row) => {
    const repository = await createWorkspace(row);
    const requests = await serveRemoteCache(repository);

    repository.write({ 'packages/core/src/index.js': ['price * count', 'count * price'] });
    const { report } = await repository.verify();
    expect([report.verdict, report.testScope.scope], report.reason).toEqual(['SAFE', 'full']);

    repository.write({ 'packages/core/src/index.js': ['count * price', 'count + price'] });
    expect((await repository.verify()).report).toMatchObject({
      verdict: 'UNSAFE',
      reason: expect.stringContaining('cart.test.js'),
    });
    expect(requests).toEqual([]);
  },
);
