// Tests `verify-diff --shard` and `verdict merge`.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createPytestProject } from '../../support/shop-projects';
import { lines, TestRepository } from '../../support/test-repository';

const source = (body: string) => lines('def fee(weight):', `    return ${body}`);
const STEPPED = { 'shop.py': source('5 if weight < 20 else 9') };

function createShardedProject(...checks: string[]) {
  const repository = new TestRepository(createPytestProject(source('5'), 'assert shop.fee(1) == 5'), {
    ...createPytestProject('', ...checks),
    ...STEPPED,
  });
  const toOutsidePath = (name: string) => path.join(repository.home, name);
  const shard = (share: string, name: string) =>
    JSON.parse(
      repository.runCliToFile(toOutsidePath(name), ['verify-diff', '--json', '--no-reuse', '--shard', share]),
    );
  const merge = (...names: string[]) =>
    repository.runCli(['merge', '--json', '--fail-on', 'unproven', ...names.map(toOutsidePath)]);
  return { repository, toOutsidePath, shard, merge };
}

test('the shards share the mutants, and merge to the report of one whole run', () => {
  const { repository, shard, merge } = createShardedProject('assert [shop.fee(1), shop.fee(30)] == [5, 9]');
  const parts = [shard('1/2', '1.json'), shard('2/2', '2.json')];
  const whole = JSON.parse(repository.runCli(['verify-diff', '--json', '--mutate', '--no-reuse']).stdout);
  expect(whole.reasonCode).toBe('mutant-survived');
  const sizes = parts.map(({ mutation }) => mutation.mutants.length);
  expect(sizes[0] + sizes[1]).toBe(whole.mutation.mutants.length);
  expect(Math.abs(sizes[0] - sizes[1])).toBeLessThanOrEqual(1);
  expect({ ...JSON.parse(merge('2.json', '1.json').stdout), gates: whole.gates }).toEqual(whole);
});

test('a merge is SAFE only with all the shards of one change, unaltered', () => {
  const { repository, toOutsidePath, shard, merge } = createShardedProject(
    'assert [shop.fee(19), shop.fee(20)] == [5, 9]',
  );
  fs.mkdirSync(toOutsidePath('all/one'), { recursive: true });
  const one = 'all/one/1.json';
  const two = 'all/2.json';
  const first = shard('1/2', one);
  expect([first.reasonCode, shard('2/2', two).reasonCode]).toEqual([
    'mutation-incomplete',
    'mutation-incomplete',
  ]);
  expect(merge('all')).toMatchObject({ status: 0, stdout: expect.stringContaining('"verdict": "SAFE"') });
  fs.writeFileSync(toOutsidePath('utf16.json'), `\uFEFF${JSON.stringify(first)}\r\n`, 'utf16le');
  expect(merge('utf16.json', two).status).toBe(0);

  const alone = merge(one);
  expect(alone.status).toBe(1);
  expect(JSON.parse(alone.stdout)).toMatchObject({
    reasonCode: 'mutation-incomplete',
    reason: expect.stringContaining('shard 2 of 2 is missing'),
  });

  const expectRefusal = (...names: string[]) => {
    const { status, stdout, stderr } = merge(...names);
    expect([status, stdout]).toEqual([2, '']);
    return stderr;
  };
  const mergeForged = (text: string) => {
    fs.writeFileSync(toOutsidePath('forged.json'), text);
    return expectRefusal('forged.json', two);
  };
  expect(expectRefusal(one, one)).toContain('are both shard 1');
  expect(expectRefusal(one, 'gone.json')).toContain('no such file');
  expect(mergeForged('')).toContain('is empty');
  expect(mergeForged(JSON.stringify(first).slice(0, 500))).toContain('cut short');
  expect(mergeForged(JSON.stringify({ ...first, shard: undefined }))).toContain("not a shard's report");
  expect(mergeForged(JSON.stringify({ ...first, engineVersion: '0.0.1' }))).toContain(
    'comes from Verdict 0.0.1',
  );
  expect(mergeForged(JSON.stringify({ ...first, verdict: 'SAFE' }))).toContain('was altered');

  shard('2/3', 'third.json');
  expect(expectRefusal(one, 'third.json')).toContain('one of 3');
  repository.write({ 'shop.py': ['weight < 20', '20 > weight'] });
  shard('2/2', 'later.json');
  expect(expectRefusal(one, 'later.json')).toContain('different files');
});

test('a suite that fails in one shard makes the merged verdict UNSAFE', () => {
  const { repository, shard, merge } = createShardedProject(
    'import os',
    'assert "RED" not in os.environ or shop.fee(30) == 5',
    'assert [shop.fee(19), shop.fee(20)] == [5, 9]',
  );
  repository.write({ 'tests/test_shop.py': ['test_shop()', 'test_new()'] });
  shard('1/2', '1.json');
  repository.env.RED = '1';
  shard('2/2', '2.json');
  expect(JSON.parse(merge('1.json', '2.json').stdout)).toMatchObject({
    verdict: 'UNSAFE',
    notes: [expect.stringContaining('that of shard 2')],
  });
});

test.each(['0/2', '3/2', '1', '1/x'])('--shard %s is refused', (share) => {
  expect(new TestRepository({}).runCli(['verify-diff', '--shard', share])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('I/N'),
  });
});
