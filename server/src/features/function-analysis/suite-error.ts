// Defines the error that stops a command when the project's suite cannot serve as a baseline.
import { advice } from '../../model/advice';
import { listFailures, type Suite, type TestRun } from '../../model/run';
import { formatList, takeLastLines } from '../../model/strings';
import { testLabel } from '../../model/test';
import { describeSuite } from '../verify/verification-context';

/** The suite fails, does not finish, or cannot be measured. A command reports it in its result, as `obstacle`. */
export class SuiteError extends Error {}

/** Runs `work`, and returns the message of the `SuiteError` that stopped it, if any. */
export async function catchSuiteError(work: () => Promise<void>): Promise<string | undefined> {
  try {
    await work();
    return undefined;
  } catch (error) {
    if (error instanceof SuiteError) return error.message;
    throw error;
  }
}

/** Explains a run that did not pass. */
export function createSuiteError(suite: Suite, run: TestRun): SuiteError {
  if (run.exitCode === undefined) {
    return new SuiteError(
      `${describeSuite(suite)} does not finish in time. Give it more with ${advice.setting('timeout')}.`,
    );
  }
  const failedTests = listFailures(run).map(testLabel);
  const failure =
    failedTests.length > 0
      ? `${formatList(failedTests)} failed.`
      : `${describeSuite(suite)} failed:\n${takeLastLines(run.output, 10)}`;
  return new SuiteError(`The suite must be green, and ${failure}`);
}
