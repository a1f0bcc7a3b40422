// Judges the tests that a command runs beside its runners, such as a script of assertions or `python -m doctest`. They
// give only an exit code, so each changed file that no runner collected is run on the other version's code separately.
import { classifyRun } from '../../../model/run';
import type { SuiteOutcome } from '../suite/run-suite';
import { describeSuite, type VerificationContext } from '../verification-context';
import type { CrossedTests } from './crossed-tests';
import { MAX_JUDGED_FILES_AND_TESTS } from './judge-by-exit-code';
import type { TestJudgements } from './judge-lost-tests';
import type { PathPair } from './missing-code';

async function failsOutsideRunners(
  tests: CrossedTests,
  outcome: SuiteOutcome,
  files: PathPair[],
): Promise<boolean> {
  const run = await tests.runTree(outcome, await tests.createTreeWithOnly(files), 'all');
  return classifyRun(run) === 'command-failed';
}

/** Judges `testFiles` and the doctests. `oldOutcome` has the command under which the base's tests run. */
export async function judgeOtherSteps(
  oldTests: CrossedTests,
  testFiles: PathPair[],
  oldOutcome: SuiteOutcome,
  outcome: SuiteOutcome,
  { executor, change }: VerificationContext,
): Promise<TestJudgements> {
  const judgements: TestJudgements = { weakened: [], moved: [], withRemovedCode: [] };
  const onBase = await executor.run(oldOutcome.suite, change.base, { kind: 'selection' });
  const files = [...testFiles, ...(await oldTests.listSourcesWithEditedTests())].filter(
    ({ from, to }) => !onBase.collected.has(from) && !outcome.run.collected.has(to),
  );
  // A script and the step that starts it may have changed together.
  const crossTogether = oldOutcome.suite !== outcome.suite || files.length > MAX_JUDGED_FILES_AND_TESTS;
  const groups = crossTogether
    ? [{ label: describeSuite(oldOutcome.suite), files }]
    : files.map((paths) => ({ label: paths.from, files: [paths] }));
  // On a base that fails too, a failure on the old code proves nothing.
  const canHaveMoved = classifyRun(onBase) !== 'command-failed';
  for (const group of groups) {
    if (!(await failsOutsideRunners(oldTests, oldOutcome, group.files))) continue;
    const reversed = group.files.map(({ from, to }) => ({ from: to, to: from }));
    const hasMoved =
      canHaveMoved &&
      reversed.every(({ from }) => change.candidate.exists(from)) &&
      (await failsOutsideRunners(oldTests.reverse(), outcome, reversed));
    judgements[hasMoved ? 'moved' : 'weakened'].push(group.label);
  }
  return judgements;
}
