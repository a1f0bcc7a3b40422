// In `pytest a && pytest b`, a failure of the first step would hide the tests of the second.
import type { Scenario } from '../../../execution/scenario';
import type { ProcessOptions, TestExecutor } from '../../../execution/test-executor';
import type { ProjectTree } from '../../../model/change';
import type { TestRun } from '../../../model/run';
import type { SuiteOutcome } from '../suite/run-suite';

/** Runs the scenario so that it reaches as many of the command's runners as the run of `outcome` did. */
export async function runAllSteps(
  executor: TestExecutor,
  { suite, run: { runnerSteps } }: SuiteOutcome,
  tree: ProjectTree,
  scenario: Extract<Scenario, { kind: 'selection' | 'mutant' }>,
  options?: ProcessOptions,
): Promise<TestRun> {
  // A run of all tests goes on after a single runner too, to show whether a step that is no runner fails.
  if (runnerSteps <= 1 && scenario.files) return executor.run(suite, tree, scenario, options);
  const run = await executor.run(suite, tree, { ...scenario, runsAllSteps: true }, options);
  if (run.runnerSteps >= runnerSteps || !scenario.files || run.exitCode === undefined) return run;
  // A step between the runners, such as a coverage threshold, may need all the tests.
  const whole = { ...scenario, runsAllSteps: true, files: undefined, tests: undefined };
  return executor.run(suite, tree, whole, options);
}
