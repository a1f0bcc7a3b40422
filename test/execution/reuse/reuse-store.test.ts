// Tests that the store of reusable results withstands other processes, damage and a kill.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { runJsonCommand } from '../../support/json-cli';
import { ReuseProject } from '../../support/reuse-project';
import { CLI } from '../../support/test-repository';

const describeReport = ({ reasonCodes, coverage, mutation }: Record<string, unknown>) => ({
  reasonCodes,
  coverage,
  mutation,
});

test('two commands at once share the store, and a damaged entry is a miss', async () => {
  const { repository } = new ReuseProject('node:test');
  const verify = (...flags: string[]) => runJsonCommand(repository, ['verify-diff', '--mutate', ...flags]);
  const [first, second] = await Promise.all([verify(), verify()]);
  const reused = await verify();
  expect(reused.reused).toMatchObject({ testFiles: 3, mutants: first.mutation.mutants.length });
  expect(await verify('--no-reuse')).not.toHaveProperty('reused');

  const folder = path.join(repository.home, 'cache/reusable-results');
  for (const damage of [
    (bytes: Buffer) => bytes.subarray(0, bytes.length >> 1),
    (bytes: Buffer) => Buffer.from(bytes.toString('latin1').replace(/passed|killed|survived/, 'x'), 'latin1'),
  ]) {
    for (const name of fs.readdirSync(folder))
      fs.writeFileSync(path.join(folder, name), damage(fs.readFileSync(path.join(folder, name))));
    const report = await verify();
    expect(report).not.toHaveProperty('reused');
    expect([second, reused, report].map(describeReport)).toEqual(Array(3).fill(describeReport(first)));
  }
  repository.runCli(['purge']);
  expect(fs.existsSync(folder)).toBe(false);
});

/** Kills its process after half of the bytes of the `count`th entry. */
const createKiller = (count: number) => `
  const fs = require('node:fs');
  const { openSync, writeSync } = fs;
  let opened = 0, doomed;
  fs.openSync = (file, flags, ...rest) => {
    const descriptor = openSync(file, flags, ...rest);
    if (flags === 'w' && String(file).includes('reusable-results') && ++opened === ${count}) doomed = descriptor;
    return descriptor;
  };
  fs.writeSync = (descriptor, bytes, ...rest) => {
    if (descriptor !== doomed) return writeSync(descriptor, bytes, ...rest);
    writeSync(descriptor, bytes.subarray(0, bytes.length >> 1));
    process.kill(process.pid, 'SIGKILL');
  };`;

test('a kill in the middle of any write changes no later answer', async () => {
  const project = new ReuseProject('node:test');
  const { repository } = project;
  const verify = async (...flags: string[]) =>
    describeReport(await runJsonCommand(repository, ['verify-diff', '--mutate', ...flags]));
  const wasKilledAtWrite = (count: number): boolean => {
    project.writeOutside('killer.cjs', createKiller(count));
    const words = ['--require', path.join(repository.home, 'killer.cjs'), CLI, 'verify-diff', '--mutate'];
    const env = { ...process.env, ...repository.env };
    return spawnSync(process.execPath, words, { cwd: repository.root, env }).status !== 0;
  };

  await verify();
  let kills = 0;
  for (; ; kills++) {
    repository.write(project.createSource('fee', String(3 + kills)));
    if (!wasKilledAtWrite(kills + 1)) break;
    expect(await verify()).toEqual(await verify('--no-reuse'));
  }
  // At least the run's entry, and that of its mutants.
  expect(kills).toBeGreaterThanOrEqual(2);
});
