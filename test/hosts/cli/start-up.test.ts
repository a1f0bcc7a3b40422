// Tests that what makes `verify-diff` start quickly, its caches and its path for a clean tree, changes no result.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { verifyLazily } from '../../../server/src/features/verify/verify-lazily';
import { CLI, createTempFolder, lines, TestRepository } from '../../support/test-repository';

const CALC = lines('def add(a, b):', '    return a + b', '', 'def sub(a, b):', '    return a - b');
const PROJECT = {
  'calc.py': CALC,
  'test_calc.py': lines('from calc import add', '', 'def test_add():', '    assert add(1, 2) == 3'),
};
const UNTESTED_EDIT = { 'calc.py': CALC.replace('a - b', '-b + a') };

const withoutDurations = (value: unknown): unknown =>
  JSON.parse(JSON.stringify(value, (key, each: unknown) => (key === 'durationMs' ? 0 : each)));

function runVerifyDiff(repository: TestRepository) {
  const { stdout, stderr, status } = repository.runCli(['verify-diff', '--json', '--no-reuse']);
  expect(status, stderr).toBeLessThan(2);
  return withoutDurations(JSON.parse(stdout));
}

function listCacheFiles({ home }: TestRepository, kind: string): string[] {
  const folder = path.join(home, 'cache', kind);
  return fs.readdirSync(folder).map((name) => path.join(folder, name));
}

test('a clean tree gets the result that the whole pipeline gives', async () => {
  const repository = new TestRepository(PROJECT);
  const mode = { kind: 'working-tree' } as const;
  const request = { folder: repository.root, mode, overrides: {}, mutate: false, flakyCheck: true };
  const quick = await verifyLazily(request, { signal: new AbortController().signal });
  const whole = await repository.verify(request);
  expect(withoutDurations({ ...quick, project: 0 })).toEqual(withoutDurations({ ...whole, project: 0 }));
});

test('a clean tree still has its settings checked', () => {
  const repository = new TestRepository({ ...PROJECT, 'verdict.json': '{ "timeout": "long" }' });
  expect(repository.runCli(['verify-diff']).status).toBe(2);
});

test('the report is the same with cold, warm and damaged caches, and purge deletes them', () => {
  const repository = new TestRepository(PROJECT, UNTESTED_EDIT);
  const cold = runVerifyDiff(repository);
  expect(cold).toMatchObject({ reasonCode: 'uncovered' });
  expect(runVerifyDiff(repository)).toEqual(cold);

  const files = ['bytecode', 'analyses'].flatMap((kind) => listCacheFiles(repository, kind));
  expect(files).toHaveLength(2);
  for (const damage of [(bytes: Buffer) => bytes.fill(7, 200), (bytes: Buffer) => bytes.subarray(0, 9)]) {
    const damaged = files.map((file) => damage(fs.readFileSync(file)));
    files.forEach((file, index) => fs.writeFileSync(file, damaged[index] ?? ''));
    expect(runVerifyDiff(repository)).toEqual(cold);
    files.forEach((file, index) => expect(fs.readFileSync(file).equals(damaged[index]!)).toBe(false));
  }

  const ownFile = path.join(repository.home, 'cache/analyses/notes.txt');
  fs.writeFileSync(ownFile, '');
  repository.runCli(['purge']);
  expect(fs.readdirSync(path.join(repository.home, 'cache'))).toEqual(['analyses']);
  expect(listCacheFiles(repository, 'analyses')).toEqual([ownFile]);
});

test('a cached outline is not used for another text of the same length, or for other exclusions', () => {
  const repository = new TestRepository(PROJECT, { 'calc.py': CALC.replace('a + b', 'b + a') });
  expect(runVerifyDiff(repository)).toMatchObject({ verdict: 'SAFE' });
  repository.write({ 'calc.py': CALC.replace('a - b', 'b - a') });
  expect(runVerifyDiff(repository)).toMatchObject({ reasonCode: 'uncovered' });

  repository.write({ 'calc.py': CALC, '.coveragerc': '[report]\nexclude_also =\n    def sub\n' }).commit();
  repository.write({ 'calc.py': CALC.replace('a - b', 'b - a') });
  expect(runVerifyDiff(repository)).toMatchObject({ reasonCode: 'nothing-to-attest' });
});

test('the bytecode of one bundle is not used for another of the same length', () => {
  const repository = new TestRepository(PROJECT);
  const dist = path.join(createTempFolder(), 'dist');
  fs.cpSync(path.join(CLI, '../..'), dist, { recursive: true });
  const options = { cwd: repository.root, env: { ...process.env, ...repository.env } };
  const run = () =>
    String(spawnSync(process.execPath, [`${dist}/server/cli.cjs`, 'verify-diff'], options).stdout);
  expect(run()).toContain('Nothing differs');
  const bundle = path.join(dist, 'server/cli-program.cjs');
  fs.writeFileSync(bundle, fs.readFileSync(bundle, 'utf8').replace('Nothing differs', 'NOTHING DIFFERS'));
  expect(run()).toContain('NOTHING DIFFERS');
});

test('a cache folder that cannot be made does not stop a clean tree from being verified', () => {
  const repository = new TestRepository(PROJECT);
  fs.writeFileSync(path.join(repository.home, 'cache'), '');
  expect(runVerifyDiff(repository)).toMatchObject({ reasonCode: 'no-changes' });
});
