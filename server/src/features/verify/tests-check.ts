// Runs every suite of a change, and records their failures and problems in the verification's state.
import { describeFilesWithoutSuite } from '../../execution/runners/detect-suites';
import { findRunner } from '../../execution/runners/registry';
import { type FailedTest, filterFindings } from '../../model/results/finding';
import type { CheckResult } from '../../model/results/report';
import type { Suite, TestRun } from '../../model/run';
import type { TestResult } from '../../model/runtime/run-protocol';
import { formatList } from '../../model/strings';
import { testLabel } from '../../model/test';
import type { SuiteSummary } from '../../model/verification';
import { hasNoTestableChange } from './analyze-files';
import type { PipelineRun } from './pipeline-run';
import { createFailureFindings } from './suite/failure-findings';
import { describeUnmatchedEntries } from './suite/known-failures';
import { describeStoppedSteps } from './suite/left-out-steps';
import { runSuite, type SuiteOutcome } from './suite/run-suite';
import { describeSuite, type VerificationContext } from './verification-context';
import type { VerificationState } from './verification-state';

const MAX_FAILURES_SHOWN = 10;

export async function runTestsCheck(
  { state, sites, detection, hooks }: PipelineRun,
  context: VerificationContext,
): Promise<SuiteOutcome[]> {
  const started = performance.now();
  const onFirstFailures = async (failures: TestResult[]): Promise<void> =>
    hooks?.onUnconfirmedFailures(failures);
  const outcomes: SuiteOutcome[] = [];
  for (const suite of detection.suites) {
    let outcome = await runSuite(suite, sites.allProbes, context, onFirstFailures);
    const isNewlyRed = outcome.problem?.code === 'tests-failed' || outcome.problem?.isRed;
    if (isNewlyRed && state.files.some(({ kind }) => kind === 'manifest')) {
      const { excuseUninstalledDependencies } = await import('./manifests/uninstalled-failures');
      outcome = await excuseUninstalledDependencies(outcome, state.files, context);
    }
    const isUnusable = outcome.problem?.code === 'no-runner' || outcome.problem?.code === 'baseline-red';
    if (suite.isOptional && isUnusable) {
      state.notes.push(
        `Left out, being an example that fails without the change too: ${describeSuite(suite)}.`,
      );
    } else {
      outcomes.push(outcome);
    }
  }

  const detectionProblems = detection.problems.map((problem) => ({ code: 'no-runner' as const, ...problem }));
  const runs = outcomes.map(({ run }) => run);
  state.notes.push(
    ...detection.notes,
    ...describeStoppedSteps(outcomes),
    ...describeUnmatchedEntries(context.config.knownFailures, runs, context.change.candidate),
  );
  state.suites = outcomes.map(({ suite, run }) => summarizeSuite(suite, run));
  state.suiteProblems = [...detectionProblems, ...outcomes.flatMap(({ problem }) => problem ?? [])];
  const known = outcomes.flatMap(({ problem, failingOnBase = [] }) =>
    problem ? [] : failingOnBase.map(testLabel),
  );
  if (known.length > 0)
    state.notes.push(
      `Failing without the change too, as \`knownFailures\` declares: ${formatList(known, 20)}.`,
    );
  for (const { failed, flaky } of outcomes) {
    await recordTestFindings('test-failed', failed, state, context);
    await recordTestFindings('flaky-test', flaky, state, context);
  }
  state.checks.tests = buildTestsCheckResult(state, started);

  // These do not fail the check, so that the rest of the change is still judged in full.
  const isInert = (path: string): boolean =>
    state.analyzedFiles.some((file) => file.path === path && hasNoTestableChange(file));
  state.filesWithoutSuite = detection.filesWithoutSuite.filter((path) => !isInert(path));
  if (state.filesWithoutSuite.length > 0) {
    state.suiteProblems.push({ code: 'no-runner', ...describeFilesWithoutSuite(state.filesWithoutSuite) });
  }
  return outcomes;
}

/** A runner that was seen in `run` overrides the one that was detected. */
export function summarizeSuite(suite: Suite, run: TestRun): SuiteSummary {
  const frameworks: SuiteSummary['frameworks'] = {};
  for (const { language, runner } of suite.projects) {
    if (runner) frameworks[language] = runner;
  }
  for (const { name, language } of [...run.runners].flatMap((runner) => findRunner(runner) ?? [])) {
    frameworks[language] = name;
  }
  return {
    folder: suite.folder === '.' ? '' : suite.folder,
    command: suite.command,
    interpreter: suite.python,
    durationMs: run.durationMs,
    frameworks,
  };
}

function buildTestsCheckResult({ suiteProblems, findings }: VerificationState, started: number): CheckResult {
  const outputs = filterFindings(findings, 'test-failed')
    .slice(0, MAX_FAILURES_SHOWN)
    .map(({ test, output }) => `${testLabel(test)}\n${output}`);
  // A runner that could not be observed has not failed.
  const problems = suiteProblems.filter(({ code, isRed }) => isRed || code !== 'coverage-unknown');
  const blockingReason = [...problems.map(({ text }) => text), ...outputs].join('\n\n') || undefined;
  return {
    passed: problems.length === 0,
    durationMs: Math.round(performance.now() - started),
    blockingReason,
  };
}

export async function recordTestFindings(
  code: FailedTest['code'],
  tests: TestResult[],
  state: VerificationState,
  { change }: VerificationContext,
): Promise<void> {
  state.findings.push(...(await createFailureFindings(code, tests, change.candidate)));
}
