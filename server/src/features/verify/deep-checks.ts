// Checks the removed code and, if they were requested, flaky tests and mutants.
import type { Finding } from '../../model/results/finding';
import { formatList } from '../../model/strings';
import { ConcurrentRun } from '../mutation/concurrent-run';
import type { DataCheck } from './data/check-data-files';
import type { MutationState } from './mutants/mutation-state';
import { planStatementMutants, runMutationStep } from './mutants/mutation-step';
import { withoutToolSettings } from './mutants/tool-settings';
import type { PipelineRun } from './pipeline-run';
import { checkRemovals } from './removals/check-removals';
import { findFlakyTests } from './suite/run-suite';
import { recordTestFindings } from './tests-check';
import type { VerificationContext } from './verification-context';
import { finishVerification } from './verification-result';

export async function runDeepChecks(
  { state, request, hooks }: PipelineRun,
  { outcomes, planMutants: planDataMutants }: DataCheck,
  context: VerificationContext,
): Promise<void> {
  const { coverage, checks } = state;
  const runRemovalCheck = async (concurrentRun?: ConcurrentRun): Promise<Finding[]> =>
    checks.tests.passed ? checkRemovals(state, outcomes, context, concurrentRun) : [];
  const recordMutation = (mutation: MutationState): void => {
    state.mutation = mutation;
    hooks?.onStateChanged();
  };
  const runMutants = async (concurrentRun?: ConcurrentRun): Promise<void> => {
    const probedRuns = outcomes.flatMap(({ probed }) => probed ?? []);
    const targets = await withoutToolSettings(coverage.covered, probedRuns, context.change.candidate);
    const skipped = coverage.covered
      .filter((statement) => !targets.includes(statement))
      .map(({ file }) => file.path);
    if (skipped.length > 0)
      state.notes.push(`Taken for a tool's settings, and not mutated: ${formatList(skipped)}.`);
    const mutants = [
      ...(await planStatementMutants(targets, context.config.skipCalls)),
      ...planDataMutants(),
    ];
    await runMutationStep(mutants, outcomes, context, recordMutation, concurrentRun);
  };

  // The flaky check needs the removals' findings, and the mutants need its result. Without it, the two can overlap.
  if (request.mutate && !request.flakyCheck && context.config.jobs > 1) {
    const concurrentRun = new ConcurrentRun();
    const removalCheck = concurrentRun.track(runRemovalCheck(concurrentRun));
    await runMutants(concurrentRun).finally(() => removalCheck.catch(() => undefined));
    state.findings.push(...(await removalCheck));
    return;
  }
  state.findings.push(...(await runRemovalCheck()));
  if (request.flakyCheck && finishVerification(state.snapshot()).report.verdict === 'SAFE') {
    for (const outcome of outcomes) {
      outcome.flaky = await findFlakyTests(outcome.suite, context);
      await recordTestFindings('flaky-test', outcome.flaky, state, context);
    }
  }
  if (request.mutate) await runMutants();
}
