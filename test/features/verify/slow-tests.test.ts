import { expect, test } from 'vitest';
import { explainSlowTest } from '../../../server/src/features/verify/suite/suite-problems';

const explain = (output: string, baseMs: number) =>
  explainSlowTest(
    { file: 'a.test.js', name: 'loads', outcome: 'failed', failure: { output, by: 'crash' } },
    { results: [{ file: 'a.test.js', name: 'loads', outcome: 'passed', durationMs: baseMs }] },
  );

test.each([
  'Error: Test timed out in 5000ms.',
  'thrown: "Exceeded timeout of 5000 ms for a test.',
  'Error: Timeout of 5000ms exceeded.',
  "'test timed out after 5000ms'",
  'Failed: Timeout (>5.0s) from pytest-timeout.',
])('a timeout is blamed on the change only if the test was quick without it: %s', (output) => {
  expect(explain(output, 3200)).toMatch(/time limit of 5 s, and takes 3.2 s without the change/);
  expect(explain(output, 40)).toBeUndefined();
});

test('a slow test that fails an assertion is not excused', () => {
  expect(explain('AssertionError: expected 1 to be 2', 4900)).toBeUndefined();
});
