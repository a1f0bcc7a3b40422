// Finds out whether Verdict's own hooks in the runner, and not the project, are why a run's results cannot be trusted.
import type { TestRun, Suite } from '../../../model/run';
import type { SuiteProblem } from '../../../model/verdict';
import { createUnobservedRunnerProblem } from './suite-problems';
import type { VerificationContext } from '../verification-context';

/** Whether the command passes, with or without the change, once nothing is attached to its runner. */
async function passesUnobserved(
  suite: Suite,
  { executor, change, progress }: VerificationContext,
): Promise<boolean> {
  progress('Running the tests without observing them');
  for (const tree of [change.candidate, change.base]) {
    const { exitCode } = await executor.run(suite, tree, { kind: 'unobserved' });
    if (exitCode === 0) return true;
  }
  return false;
}

/** Returns the problem that replaces `problem`, if the runner could not be observed. */
export async function checkRunnerObserved(
  suite: Suite,
  run: TestRun,
  problem: SuiteProblem | undefined,
  context: VerificationContext,
): Promise<SuiteProblem | undefined> {
  // Only these two problems can come from the hooks. The others have a cause that was seen.
  if (problem && problem.code !== 'no-runner' && problem.code !== 'baseline-red') return undefined;
  if (run.discrepancy) return createUnobservedRunnerProblem(run, run.discrepancy);
  const hooksMayBeCause =
    problem !== undefined &&
    run.exitCode !== 0 &&
    run.launched.size > 0 &&
    !run.results.some(({ outcome }) => outcome === 'passed');
  return hooksMayBeCause && (await passesUnobserved(suite, context))
    ? createUnobservedRunnerProblem(run, 'it passes by itself, and fails with Verdict attached to it')
    : undefined;
}
