import net from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { renderTextReport } from '../../../server/src/report/text-report';
import { describeAnswer, ReuseProject } from '../../support/reuse-project';
import { summarizeVerification } from '../../support/test-repository';

const ALL = ['fee', 'tax', 'tip'];

async function listen(): Promise<number> {
  const server = net.createServer((socket) => socket.end());
  onTestFinished(() => void server.close());
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return (server.address() as net.AddressInfo).port;
}

describe.each(['vitest', 'jest', 'node:test'] as const)('%s', (runner) => {
  test('runs only the test files that an edit can affect', async () => {
    const project = new ReuseProject(runner, { 'rate.txt': '5' });
    const { repository } = project;
    repository.write(project.createTest('tip', "assert.equal(fs.readFileSync('rate.txt', 'utf8'), '5');"));
    const first = await project.verify();
    expect([first.ran, first.report.verdict, first.report.reused]).toEqual([ALL, 'SAFE', undefined]);

    const again = await project.verify();
    expect(again.ran).toEqual([]);
    expect(describeAnswer(again)).toEqual(describeAnswer(first));

    repository.write(project.createSource('tax', '3'));
    const edited = await project.verify();
    expect(edited.ran).toEqual(['tax']);
    expect(edited.report).toMatchObject({
      verdict: 'SAFE',
      coverage: { changedStatements: { total: 2, covered: 2 } },
      testScope: { scope: 'full' },
      reused: { testFiles: 2, totalTestFiles: 3 },
    });

    repository.write(project.createTest('tax', '// An edit.'));
    expect((await project.verify()).ran).toEqual(['tax']);

    repository.write({ 'extra.test.js': project.createTest('fee')['fee.test.js'] });
    expect((await project.verify()).report.reused).toMatchObject({ testFiles: 2, totalTestFiles: 4 });

    repository.write({ 'rate.txt': '6' });
    expect(summarizeVerification(await project.verify())[0]).toBe('UNSAFE tests-failed');
  });
});

describe('a JavaScript test file runs again', () => {
  test('if it used the network or an unobserved program, and the others do not', async () => {
    const project = new ReuseProject('node:test');
    const connect = `await new Promise((done) => require('node:net').connect(${await listen()}, '127.0.0.1').resume().on('close', done));`;
    project.repository.write({
      ...project.createTest('tax', connect),
      ...project.createTest('tip', "require('node:child_process').execFileSync('git', ['--version']);"),
    });
    await project.verify();
    expect((await project.verify()).ran).toEqual(['tax', 'tip']);
  });

  test('if a file outside the project that it read or looked for has changed', async () => {
    const project = new ReuseProject('node:test');
    project.writeOutside('rate', '5');
    project.repository.write({
      ...project.createTest('tax', "assert.ok(fs.readFileSync(HOME + '/rate', 'utf8'));"),
      ...project.createTest('tip', "assert.ok(!fs.existsSync(HOME + '/closed'));"),
    });
    await project.verify();
    project.writeOutside('rate', '6');
    expect((await project.verify()).ran).toEqual(['tax']);
    project.writeOutside('closed', '');
    expect((await project.verify()).report.verdict).not.toBe('SAFE');
  });

  test("if it lists the project's root, to which a test file is added", async () => {
    const project = new ReuseProject('node:test');
    project.repository.write(project.createTest('tax', "assert.ok(fs.readdirSync('.'));"));
    await project.verify();
    project.repository.write({ 'extra.test.js': project.createTest('tip')['tip.test.js'] });
    expect((await project.verify()).ran).toEqual(['tax', 'tip']);
  });

  test('if a step of the command builds what it loads', async () => {
    const project = new ReuseProject('node:test', {
      'package.json': JSON.stringify({ scripts: { test: 'node build.js && node --test' } }),
      'build.js': "require('fs').writeFileSync('built.txt', String(require('./tax.js').tax()));",
    });
    project.repository.write(
      project.createTest('tip', "assert.equal(fs.readFileSync('built.txt', 'utf8'), '1');"),
    );
    expect((await project.verify()).report.verdict).toBe('SAFE');
    project.repository.write(project.createSource('tax', '3'));
    expect(summarizeVerification(await project.verify())[0]).toBe('UNSAFE tests-failed');
  });

  test('if it is new, or if a new source file may change how imports resolve', async () => {
    const project = new ReuseProject('node:test', { 'toll.js': 'exports.toll = () => 1;\n' });
    await project.verify();
    project.repository.write(project.createTest('toll'));
    // One earlier file runs beside it, since a runner that finds no test would fail.
    const { ran, report } = await project.verify();
    expect([ran.includes('toll'), report.reused?.testFiles]).toEqual([true, 2]);
    project.repository.write({ 'other.js': '' });
    expect((await project.verify()).ran).toEqual([...ALL, 'toll']);
  });

  test('if it was part of a red run, though its tests passed', async () => {
    const project = new ReuseProject('node:test');
    project.repository.write({
      ...project.createSource('fee', '0'),
      ...project.createSource('tax', 'process.exitCode = 1'),
    });
    await project.verify();
    project.repository.write(project.createSource('fee', '2'));
    expect((await project.verify()).report.verdict).toBe('UNSAFE');
  });

  test('if it loads a changed statement that runs outside any test', async () => {
    const project = new ReuseProject('node:test');
    project.repository.write({ 'fee.js': ['function', 'globalThis.LIMIT = 6;\nfunction'] });
    await project.verify();
    project.repository.write(project.createSource('tax', '3'));
    const { ran, report } = await project.verify();
    expect([ran, report.verdict]).toEqual([['fee', 'tax'], 'SAFE']);
  });

  test("if a module of jest's environment has changed, which only the first test file was seen to load", async () => {
    const project = new ReuseProject('jest', {
      'package.json': JSON.stringify({
        scripts: { test: 'jest --runInBand' },
        jest: { testEnvironment: './environment.js' },
      }),
      'environment.js': `module.exports = class extends require('jest-environment-node').TestEnvironment {
        async setup() { this.global.loadRate = () => require('./rate.js'); }
      };`,
      'rate.js': 'module.exports = 5;',
    });
    for (const name of ALL) project.repository.write(project.createTest(name, 'assert.ok(loadRate());'));
    project.repository.commit().write(project.createSource('fee', '3'));
    await project.verify();
    project.repository.write({ 'rate.js': 'module.exports = 6;' });
    expect((await project.verify()).report.reused).toBeUndefined();
  });

  const BUNDLE_RATE = `(await (await (await import('roll' + 'down')).rolldown({ input: 'rate.mjs' })).generate()).output[0].code`;

  test.each([
    ['vitest', 'vitest.config.js', "export default { test: { globalSetup: './setup.mjs' } };"],
    ['jest', 'jest.config.js', "module.exports = { globalSetup: './setup.mjs' };"],
  ] as const)('if the global set-up of %s may have had a module bundled', async (runner, name, config) => {
    const project = new ReuseProject(runner, {
      [name]: config,
      'setup.mjs': `export default async () => { process.env.BUNDLE = ${BUNDLE_RATE}; };`,
      'rate.mjs': 'export const rate = 555;',
    });
    project.repository.write(project.createTest('tax', 'assert.match(process.env.BUNDLE, /555/);'));
    project.repository.commit().write(project.createSource('fee', '3'));
    expect((await project.verify()).report.verdict).toBe('SAFE');
    project.repository.write({ 'rate.mjs': ['555', '556'] });
    expect((await project.verify()).report.reasonCode).toBe('tests-failed');
  });

  const READ_TEST = "fs.readFileSync('tip.test.js', 'utf8')";

  test.each([
    [
      'vitest',
      'setup.mjs',
      'tip.test.js',
      READ_TEST,
      "export default { test: { globalSetup: './setup.mjs' } };",
    ],
    [
      'vitest',
      'vitest.config.mjs',
      'extra.test.js',
      "await (await import('tinyglobby')).glob('*.js')",
      undefined,
    ],
    [
      'jest',
      'setup.mjs',
      'extra.test.js',
      "fs.readdirSync('.')",
      "export default { globalSetup: './setup.mjs' };",
    ],
  ] as const)(
    "if %s's %s sees a change to %s",
    async (runner, setUpFile, changedFile, expression, config) => {
      const exported = config ? '() => {}' : '{}';
      const project = new ReuseProject(runner, {
        [`${runner}.config.mjs`]: config,
        [setUpFile]: `import fs from 'node:fs';\nprocess.env.FOUND = ${expression};\nexport default ${exported};`,
      });
      project.repository.write(project.createTest('tax', 'assert.doesNotMatch(process.env.FOUND, /extra/);'));
      project.repository.commit().write(project.createSource('fee', '3'));
      expect((await project.verify()).report.verdict).toBe('SAFE');
      project.repository.write({ [changedFile]: `${project.createTest('tip')['tip.test.js']}// extra` });
      expect((await project.verify()).report.reasonCode).toBe('tests-failed');
    },
  );

  test('if the command has a coverage threshold', async () => {
    const project = new ReuseProject('jest', {
      'package.json': JSON.stringify({
        scripts: { test: 'jest --coverage' },
        jest: { collectCoverageFrom: ['???.js'], coverageThreshold: { global: { lines: 100 } } },
      }),
    });
    await project.verify();
    project.repository.write(project.createSource('tax', '3'));
    const { ran, report } = await project.verify();
    expect([ran, report.verdict]).toEqual([ALL, 'SAFE']);
  });
});

describe('a pytest suite', () => {
  test('is reused as a whole, from the working tree for the index, until its code changes', async () => {
    const project = new ReuseProject('pytest');
    const { repository } = project;
    repository.write(
      project.createTest(
        'tip',
        'import tempfile',
        'with tempfile.TemporaryDirectory() as folder:',
        '    open(folder + "/a", "w").close()',
        '    assert open(folder + "/a").read() == ""',
      ),
    );
    repository.write({ 'README.md': 'Taxes\n' });
    const first = await project.verify();
    repository.write({ 'README.md': 'Fees and taxes\n' }).stage();
    Object.assign(repository.env, {
      GIT_AUTHOR_NAME: 'hook',
      TERM_PROGRAM: 'other',
      PATH: `${repository.env.PATH}${path.delimiter}${repository.home}`,
    });
    const staged = await project.verify({ mode: { kind: 'staged' } });
    expect(staged.ran).toEqual([]);
    expect(describeAnswer(staged)).toEqual(describeAnswer(first));
    expect(renderTextReport(staged)).toMatch(/Reused +the results of 3 of 3 test files/);

    repository.write(project.createSource('tax', '3'));
    expect((await project.verify()).ran).toEqual(ALL);
  });

  test.each([
    [
      'looks for a file outside the project',
      'os.path.exists(HOME + "/closed")',
      (project: ReuseProject) => project.writeOutside('closed', ''),
    ],
    [
      'reads prose',
      'assert open("README.md").read()',
      (project: ReuseProject) => project.repository.write({ 'README.md': 'Other\n' }),
    ],
    [
      'names a variable of the terminal',
      'os.environ.get("TERM_PROGRAM")',
      (project: ReuseProject) => (project.repository.env.TERM_PROGRAM = 'other'),
    ],
    ['gets another variable', 'pass', (project: ReuseProject) => (project.repository.env.APP_MODE = 'other')],
  ])('runs again after a change, if it %s', async (_, line, change) => {
    const project = new ReuseProject('pytest');
    project.repository.write(project.createTest('tip', line));
    await project.verify();
    expect((await project.verify()).ran).toEqual([]);
    change(project);
    expect((await project.verify()).ran).toEqual(ALL);
  });

  test.each([
    ['a database', 'import sqlite3; sqlite3.connect(HOME + "/db").close()'],
    [
      'the network',
      'import socket; socket.create_connection(("127.0.0.1", int(os.environ["PORT"]))).close()',
    ],
    ['another program', 'import subprocess; subprocess.run(["git", "--version"])'],
    ['a file that it also changes', 'open(HOME + "/ran").read()'],
  ])('always runs if it uses %s', async (_, line) => {
    const project = new ReuseProject('pytest');
    project.repository.env.PORT = String(await listen());
    project.repository.write(project.createTest('tip', line));
    expect((await project.verify()).report.verdict).toBe('SAFE');
    expect((await project.verify()).ran).toEqual(ALL);
  });
});

test('nothing is reused under CI, with the flaky check, without reuse or on a later day', async () => {
  const project = new ReuseProject('node:test');
  await project.verify();
  expect((await project.verify({ reuse: false })).ran).toEqual(ALL);
  expect((await project.verify({ flakyCheck: true })).report.reused).toBeUndefined();
  project.repository.env.CI = 'true';
  await project.verify();
  expect((await project.verify()).ran).toEqual(ALL);
  project.repository.env.CI = '';
  expect((await project.verify()).ran).toEqual([]);

  const tomorrow = new Date(Date.now() + 36 * 3600_000).toDateString();
  const spy = vi.spyOn(Date.prototype, 'toDateString').mockReturnValue(tomorrow);
  onTestFinished(() => spy.mockRestore());
  expect((await project.verify()).ran).toEqual(ALL);
});

test('a failure runs again, and a pass that proves flaky is dropped', async () => {
  const project = new ReuseProject('node:test');
  // The size is read from a descriptor, which no recorder sees.
  const failsOnThirdRun = "assert.notEqual(fs.fstatSync(fs.openSync(HOME + '/count', 'a')).size, 3);";
  project.repository
    .write(project.createTest('tip', "fs.appendFileSync(HOME + '/count', 'x');", failsOnThirdRun))
    .commit();
  project.repository.write(project.createSource('fee', '0'));
  await project.verify();
  const { ran, report } = await project.verify();
  expect([ran.includes('fee'), report.verdict]).toEqual([true, 'UNSAFE']);

  project.repository.write(project.createSource('fee', '4'));
  project.writeOutside('count', 'xxx');
  expect((await project.verify()).report.verdict).toBe('SAFE');
  project.writeOutside('count', 'xx');
  expect((await project.verify({ reuse: false })).report.reasonCode).toBe('flaky');
  expect((await project.verify()).ran).toEqual(ALL);
});

test('a stored pass of the base does not put a failure down to the change', async () => {
  const project = new ReuseProject('node:test');
  const failsOnceCounted = "assert.equal(fs.fstatSync(fs.openSync(HOME + '/count', 'a')).size, 0);";
  project.repository.write(project.createTest('tip', failsOnceCounted));
  expect((await project.verify()).report.verdict).toBe('SAFE');
  project.writeOutside('count', 'x');
  project.repository.commit().write(project.createSource('tip', '2'));
  expect((await project.verify()).report.reasonCode).toBe('baseline-red');
});

test('the log names the file that kept a stored run from being reused', async () => {
  const project = new ReuseProject('pytest');
  const explain = () =>
    /Nothing is reused, since (.*)/.exec(project.repository.runCli(['verify-diff', '--verbose']).stderr)?.[1];
  expect(explain()).toMatch(/^no run of today is stored/);
  project.repository.write(project.createSource('tax', '3'));
  expect(explain()).toBe('the last stored run had another version of tax.py.');
});
