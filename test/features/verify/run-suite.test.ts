// Tests how the cause of a red suite is found, with an executor that returns prepared runs.
import { describe, expect, test } from 'vitest';
import { findCommandErrorLine, findTestErrorLine } from '../../../server/src/execution/runners/error-lines';
import { runSuite } from '../../../server/src/features/verify/suite/run-suite';
import type { VerificationContext } from '../../../server/src/features/verify/verification-context';
import type { Suite, TestRun } from '../../../server/src/model/run';
import { createResult, createRun } from './run-fixture';

const SUITE: Suite = {
  folder: '.',
  command: 'pytest',
  projects: [{ folder: '.', language: 'python', runner: 'pytest' }],
};
const TIMEOUT_MS = 1000;

const failing = (name: string) => createRun([createResult(name, 'failed')]);
const GREEN = createRun([createResult('a', 'passed')]);
const RED = failing('a');
const STOPPED = createRun([], { exitCode: undefined });
const LINT_ERROR = { ...GREEN, exitCode: 1 };
const NOT_INSTALLED = createRun([], { exitCode: 127 });

/** Also checks that exactly the given runs are made. */
async function diagnose(candidateRuns: TestRun[], baseRuns: TestRun[]) {
  const toTree = (runs: TestRun[]) =>
    Object.assign([...runs], { root: '/acme/shop', readText: () => undefined });
  const change = { candidate: toTree(candidateRuns), base: toTree(baseRuns), files: [] };
  const executor = {
    settings: { timeoutMs: TIMEOUT_MS, withheld: [] },
    run: async (_suite: Suite, runs: TestRun[]) => runs.shift(),
  };
  const context = { change, executor, progress: () => undefined } as unknown as VerificationContext;
  const { problem, failed, flaky } = await runSuite(SUITE, [], context, async () => undefined);
  expect([...change.candidate, ...change.base]).toEqual([]);
  return [
    problem?.code ?? 'no problem',
    ...failed.map(({ name }) => `failed ${name}`),
    ...flaky.map(({ name }) => `flaky ${name}`),
  ];
}

test.each<[name: string, candidate: TestRun[], base: TestRun[], expected: string[]]>([
  ['a green suite runs only once', [GREEN], [], ['no problem']],
  [
    'a repeated failure that the base lacks is caused by the change',
    [RED, RED],
    [GREEN],
    ['tests-failed', 'failed a'],
  ],
  ['a failure that the base has too is not', [RED, RED], [RED], ['baseline-red']],
  ['a failure that does not repeat is flaky', [RED, GREEN], [], ['no problem', 'flaky a']],
  ['different failures in two runs are flaky', [RED, failing('b')], [], ['no problem', 'flaky a', 'flaky b']],
  [
    'a failure repeats even if its parameter id differs',
    [failing('a[1]'), failing('a[2]')],
    [GREEN],
    ['tests-failed', 'failed a[2]'],
  ],
  [
    'a command can fail without a failing test',
    [LINT_ERROR, LINT_ERROR],
    [GREEN],
    ['tests-failed', 'failed `pytest`'],
  ],
  ['a missing runner is a set-up problem', [NOT_INSTALLED, NOT_INSTALLED], [NOT_INSTALLED], ['no-runner']],
  [
    'a hang that the base lacks is caused by the change',
    [STOPPED, STOPPED],
    [GREEN],
    ['tests-failed', 'failed `pytest`'],
  ],
  [
    'a base that is near the limit does not show a hang',
    [STOPPED],
    [{ ...GREEN, durationMs: TIMEOUT_MS * 0.6 }],
    ['timeout'],
  ],
])('%s', async (_name, candidate, base, expected) => {
  expect(await diagnose(candidate, base)).toEqual(expected);
});

describe('the error line', () => {
  test.each([
    [
      'def test_a():\n>   assert total() == 6\nE   assert 5 == 6\ntest_a.py:2: AssertionError',
      'assert 5 == 6',
    ],
    ['Traceback:\n  File "a.py"\nKeyError: 1', 'KeyError: 1'],
    ['● adds\n\nexpect(received).toBe(expected)', 'expect(received).toBe(expected)'],
  ])('of a test is found in %j', (output, line) => {
    expect(findTestErrorLine(output)).toBe(line);
  });

  test.each([
    ['Error: first\nsh: jest: not found.\n  at main\nnpm error code 127', 'sh: jest: not found'],
    ['one\ntwo\n', 'two'],
    ['\n', 'it printed nothing'],
  ])('of a command is found in %j', (output, line) => {
    expect(findCommandErrorLine(output)).toBe(line);
  });
});
