// Runs the shell steps of action.yml on a clone, as a runner would. Folders stand in for the artifact service.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { BREAKING_EDIT, NODE_SHOP, SAFE_EDIT } from '../../support/shop-projects';
import { createTempFolder, type FileChanges, TestRepository } from '../../support/test-repository';

const ACTION = parse(fs.readFileSync('action.yml', 'utf8'));

/** The clone has the branch checked out, and `origin/main` as its base. */
function clonePullRequest(change: FileChanges, ...cloneOptions: string[]) {
  const origin = new TestRepository(NODE_SHOP);
  origin.git('checkout', '-q', '-b', 'feature');
  origin.write(change).commit();
  const workspace = path.join(origin.home, 'workspace');
  origin.git('clone', '-q', '--no-local', ...cloneOptions, '.', workspace);
  return { workspace, env: origin.env };
}

function runAction(
  { workspace, env }: ReturnType<typeof clonePullRequest>,
  given: Record<string, string> = {},
  temp = createTempFolder(),
) {
  const inputs: Record<string, string> = { base: 'origin/main', ...given };
  const [summaryFile, outputFile] = ['summary', 'output'].map((name) => path.join(temp, name));
  for (const file of [summaryFile, outputFile]) fs.writeFileSync(file, '');
  const runner = {
    GITHUB_ACTION_PATH: process.cwd(),
    GITHUB_OUTPUT: outputFile,
    GITHUB_STEP_SUMMARY: summaryFile,
    RUNNER_TEMP: temp,
  };
  const results = ACTION.runs.steps
    .filter((step) => step.run)
    .map((step) => {
      const variables = Object.entries<string>(step.env ?? {}).map(([name, value]) => [
        name,
        value.replace(
          /\$\{\{ inputs\.(\S+) \}\}/,
          (_, input) => inputs[input] ?? ACTION.inputs[input].default,
        ),
      ]);
      return spawnSync('bash', ['-eo', 'pipefail', '-c', step.run], {
        cwd: workspace,
        env: { ...process.env, ...env, ...runner, ...Object.fromEntries(variables) },
        encoding: 'utf8',
      });
    });
  const rows = fs.readFileSync(outputFile, 'utf8').matchAll(/^([\w-]+)=(.*)$/gm);
  return {
    statuses: results.map(({ status }) => status),
    log: results.at(-1).stdout,
    summary: fs.readFileSync(summaryFile, 'utf8'),
    outputs: Object.fromEntries([...rows].map(([, name, value]) => [name, value])),
  };
}

const readHtml = (outputs: Record<string, string>) =>
  fs.readFileSync(path.join(outputs['report-dir'], 'verdict-report.html'), 'utf8');

test('an unproven pull request gets annotations, a summary and reports, and fails the step', () => {
  const clone = clonePullRequest({ 'new.js': 'exports.untested = 1;\n' });
  const { statuses, log, summary, outputs } = runAction(clone, {
    'test-command': `node --test; echo "it's run"`,
  });

  expect(statuses).toEqual([0, 1]);
  expect(log).toMatch(/^::warning title=Verdict UNPROVEN::.*\n::warning file=new.js,line=1,/);
  expect(summary).toMatch(/^## Verdict: UNPROVEN\n.*`node --test; echo "it's run"`/s);
  expect(outputs).toMatchObject({ verdict: 'UNPROVEN', artifact: 'verdict' });
  expect(readHtml(outputs)).toContain('exports.untested = 1;');
  expect(runAction(clone, { 'fail-on': 'unsafe' }).statuses).toEqual([0, 0]);
});

test.for([
  { verdict: 'SAFE', edit: SAFE_EDIT, status: 0 },
  { verdict: 'UNSAFE', edit: BREAKING_EDIT, status: 1 },
])('shards leave $verdict to their merge', ({ verdict, edit, status }) => {
  const clone = clonePullRequest({ 'shop.js': edit });
  const temp = createTempFolder();
  for (const shard of ['1/2', '2/2']) {
    const { statuses, log, outputs } = runAction(clone, { shard });
    expect({ statuses, log }).toEqual({ statuses: [0, 0], log: '' });
    fs.cpSync(outputs['report-dir'], path.join(temp, 'verdict-shards', outputs.artifact), {
      recursive: true,
    });
  }

  const merged = runAction(clone, { 'merge-shards': 'true' }, temp);
  expect(merged).toMatchObject({ statuses: [0, status], outputs: { verdict } });
  expect(readHtml(merged.outputs)).toContain(edit[1]);

  fs.rmSync(path.join(temp, 'verdict-shards/verdict-shard-2'), { recursive: true });
  expect(runAction(clone, { 'merge-shards': 'true' }, temp).statuses).toEqual([0, 1]);
});

test('a shallow clone and wrong inputs are refused, with the remedy', () => {
  const clone = clonePullRequest({ 'shop.js': SAFE_EDIT }, '--depth=1');
  for (const [inputs, message] of [
    [{}, 'fetch-depth: 0'],
    [{ mutate: 'yes' }, 'true or false'],
    [{ 'merge-shards': 'true' }, 'No shard has uploaded'],
  ] as const) {
    expect(runAction(clone, inputs)).toMatchObject({
      statuses: [0, 2],
      log: expect.stringContaining(message),
    });
  }
});
