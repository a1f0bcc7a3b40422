// Tests when the hits of a probe count as coverage, without running anything.
import { expect, test } from 'vitest';
import { ProbeEvidence } from '../../../server/src/features/verify/coverage/probe-evidence';
import type { Probe, TestRun } from '../../../server/src/model/run';
import type { HitOwner } from '../../../server/src/model/runtime/run-protocol';
import { createResult, createRun } from './run-fixture';

const PROBE: Probe = { id: 1, file: 'shop.py', placement: { kind: 'statement', span: { start: 0, end: 1 } } };
const TEST = { file: 'test_a.py', name: 'a' };
const PASSED = createResult('a', 'passed');
const OTHER_PASSED = createResult('b', 'passed');

const hitBy = (owner: HitOwner | undefined) => ({ hits: new Map([[PROBE.id, new Set([owner])]]) });
const readProbe = (probed: TestRun | undefined, plain?: TestRun) =>
  new ProbeEvidence([{ probed, plain }]).read(PROBE);

test('a hit in a passing test is covered by that test', () => {
  expect(readProbe(createRun([PASSED], hitBy(TEST)))).toEqual({ status: 'covered', tests: [TEST] });
});

test.each([
  ['during an import', undefined],
  ['in a fixture', { ...TEST, inFixture: true }],
])('a hit %s is covered by no particular test', (_name, owner) => {
  expect(readProbe(createRun([PASSED], hitBy(owner)))).toEqual({ status: 'covered', tests: [] });
});

test.each(['failed', 'skipped', 'expected-failure'] as const)(
  'a hit in a test that is %s does not count',
  (outcome) => {
    expect(readProbe(createRun([createResult('a', outcome), OTHER_PASSED], hitBy(TEST))).status).toBe(
      'uncovered',
    );
  },
);

test('a hit does not count if another test of the same name failed', () => {
  expect(readProbe(createRun([PASSED, createResult('a', 'failed')], hitBy(TEST))).status).toBe('uncovered');
});

test('a hit in a fixture that failed does not count', () => {
  const results = [{ ...createResult('a', 'failed'), setupFailed: true }, OTHER_PASSED];
  expect(readProbe(createRun(results, hitBy({ ...TEST, inFixture: true }))).status).toBe('uncovered');
});

test.each<[cause: string, probed: TestRun | undefined, plain?: TestRun]>([
  ['did not run to its end', undefined],
  ['ran out of time', createRun([PASSED], { exitCode: undefined })],
  ['could not add its measuring code', createRun([PASSED], { unplaced: new Set([PROBE.id]) })],
  ['no Python process', createRun([PASSED], { started: new Set(['javascript']) })],
  ['a hidden child', createRun([PASSED], { unobserved: new Map([['python', 'a hidden child']]) })],
  ['no test passed', createRun([], { ...hitBy(undefined), runners: new Set(), exitCode: 1 })],
  ['some tests fail while coverage is measured', createRun([PASSED]), createRun([PASSED, OTHER_PASSED])],
])('coverage is unknown, with the cause "%s"', (cause, probed, plain) => {
  expect(readProbe(probed, plain)).toEqual({ status: 'unknown', cause: expect.stringContaining(cause) });
});
