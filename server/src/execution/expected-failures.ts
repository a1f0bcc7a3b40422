// Turns the failures of tests that fail without the change too into expected failures, which prove and refute nothing.
import { listFailures, type TestRun, testKey } from '../model/run';
import type { TestResult } from '../model/runtime/run-protocol';
import type { TestId } from '../model/test';

export function withExpectedFailures(run: TestRun, tests: TestId[]): TestRun {
  const keys = new Set(tests.map(testKey));
  const isExpected = (result: TestResult): boolean =>
    result.outcome === 'failed' && keys.has(testKey(result));
  if (!run.results.some(isExpected)) return run;
  const results = run.results.map((result): TestResult =>
    isExpected(result) ? { ...result, outcome: 'expected-failure' } : result,
  );
  const excused = { ...run, results };
  return run.exitCode && listFailures(excused).length === 0 ? { ...excused, exitCode: 0 } : excused;
}
