// The steps of a verification that run tests, cheapest first: the suite with its coverage and scope, weakened tests,
// the witness, removals, flaky tests and mutants. A later step can only lower the verdict.
import { findRunner } from '../../execution/runners/registry';
import type { ClassifiedFile } from '../../model/change';
import type { TestResult } from '../../model/runtime/run-protocol';
import { type FailedTest, type Finding, filterFindings } from '../../model/results/finding';
import type { CheckResult } from '../../model/results/report';
import { listFailures, isGreen, type TestRun, type Suite, withoutTests } from '../../model/run';
import { testLabel } from '../../model/test';
import type { SuiteSummary } from '../../model/verification';
import { formatList } from '../../model/strings';
import { ConcurrentRun } from '../mutation/concurrent-run';
import { finishVerification } from './verification-result';
import { auditChangedTests } from './audit-step';
import { describeSuite, type VerificationContext } from './verification-context';
import { createFailureFindings } from './suite/failure-findings';
import { checkFileAccess } from './file-access/check-file-access';
import type { VerificationState } from './verification-state';
import { checkDataFiles, type DataCheck } from './data/check-data-files';
import { checkModelsHaveMigrations } from './migrations/check-models';
import { measureWithMigrations } from './migrations/migration-coverage';
import { recordTemplates } from './templates/find-templates';
import { addTemplateCoverage } from './templates/template-coverage';
import { planStatementMutants, runMutationStep } from './mutants/mutation-step';
import type { MutationState } from './mutants/mutation-state';
import { withoutToolSettings } from './mutants/tool-settings';
import { checkRemovals } from './removals/check-removals';
import { findTestsNamedLikeSource } from './suite/collected-sources';
import { findOtherSuiteEdits } from './suite/other-suite-files';
import { checkTestScope } from './suite/check-scope';
import { findTestEdits, explainUnprovenTestChange } from './suite/test-edits';
import { findFlakyTests, runSuite, type SuiteOutcome } from './suite/run-suite';
import { findWeakenedTests } from './weakened-tests/find-weakened-tests';
import type { TestedChange } from './tested-change';
import type { PipelineRun } from './pipeline-run';

const MAX_FAILURES_SHOWN = 10;
const NO_SUITE_MESSAGE =
  'No suite ran with the change. Give a command with --test-cmd, or `testCommand` in verdict.json.';
const UNOBSERVED_TESTS_MESSAGE =
  'Only tests changed, and whether they ran could not be seen. Give a command that starts a known runner on this machine.';

export async function runTestSteps(pipeline: PipelineRun, context: VerificationContext): Promise<void> {
  const { state, hooks } = pipeline;
  const outcomes = await runTestsCheck(pipeline, context);
  recordTemplates(state, outcomes, context.change);
  if (outcomes.length > 0 && outcomes.every(({ probed }) => probed)) {
    const executor = context.executor.expectingFailures(
      outcomes.flatMap(({ failingOnBase = [] }) => failingOnBase),
    );
    return checkEvidence(pipeline, outcomes, { ...context, executor });
  }
  if (state.suiteProblems.length === 0 && !state.changesOnlyNeutralFiles)
    state.unknownReasons.push({ text: NO_SUITE_MESSAGE });
  await hooks?.afterFullSuite(outcomes);
}

async function checkEvidence(
  pipeline: PipelineRun,
  outcomes: SuiteOutcome[],
  context: VerificationContext,
): Promise<void> {
  const { state, witness, hooks } = pipeline;
  const collectedAsTests = await findTestsNamedLikeSource(state.sources, outcomes, context.change);
  const reclassify = <File extends ClassifiedFile>(file: File): File =>
    collectedAsTests.has(file.path) ? { ...file, kind: 'test' } : file;
  const inOtherSuites = await findOtherSuiteEdits(outcomes, context.change);
  // On their own, such edits are kept, so that the verdict says that they did not run.
  const isAlone = state.files.every(({ kind, path }) => kind === 'neutral' || inOtherSuites.has(path));
  const isJudged = ({ kind, path }: ClassifiedFile): boolean =>
    kind !== 'test' || isAlone || !inOtherSuites.has(path);
  const files = state.files.map(reclassify).filter(isJudged);
  const analyzedFiles = state.analyzedFiles.map(reclassify).filter(isJudged);
  const testedChange: TestedChange = {
    files,
    analyzedFiles,
    edits: await findTestEdits(analyzedFiles.filter(({ kind }) => kind === 'test')),
    outcomes,
    results: outcomes.flatMap(({ run }) => run.results),
  };
  await recordCoverageAndScope(pipeline, testedChange, context);
  hooks?.onStateChanged();
  await hooks?.afterFullSuite(outcomes);

  if (state.checks.tests.passed) {
    const { labels, notes } = await findWeakenedTests(testedChange, context);
    state.weakenedTests = labels;
    state.notes.push(...notes);
  }
  if (files.some(({ kind }) => kind === 'manifest')) {
    const { checkDependencies } = await import('./manifests/check-dependencies');
    state.unknownReasons.push(...(await checkDependencies(testedChange, context)));
  }
  const data = await checkDataFiles(
    files.filter(({ kind }) => kind === 'data'),
    outcomes,
    context,
  );
  state.unknownReasons.push(...data.unknownReasons);
  await checkModelsHaveMigrations(state, testedChange, context);
  state.witness = await witness?.run(testedChange, context);
  if (state.witness) hooks?.onStateChanged();
  await runDeepChecks(pipeline, data, context);
}

async function runTestsCheck(
  { state, sites, detection, hooks }: PipelineRun,
  context: VerificationContext,
): Promise<SuiteOutcome[]> {
  const started = performance.now();
  const onFirstFailures = async (failures: TestResult[]): Promise<void> =>
    hooks?.onUnconfirmedFailures(failures);
  const outcomes: SuiteOutcome[] = [];
  for (const suite of detection.suites) {
    const outcome = await runSuite(suite, sites.allProbes, context, onFirstFailures);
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
  state.notes.push(...detection.notes);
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

async function recordTestFindings(
  code: FailedTest['code'],
  tests: TestResult[],
  state: VerificationState,
  { change }: VerificationContext,
): Promise<void> {
  state.findings.push(...(await createFailureFindings(code, tests, change.candidate)));
}

async function recordCoverageAndScope(
  { state, sites, detection }: PipelineRun,
  testedChange: TestedChange,
  context: VerificationContext,
): Promise<void> {
  const { outcomes, results, edits, files, analyzedFiles } = testedChange;
  const { change } = context;
  const runs = outcomes.map(({ run }) => run);
  const isObserved = runs.every((run) => run.runners.size > 0 || run.nothingToRun);
  state.noTestRan =
    isObserved && runs.every(isGreen) && results.every(({ outcome }) => outcome === 'skipped');
  const measuredRuns = outcomes.map(({ probed, run }) => ({ probed, plain: run }));
  state.coverage = measureWithMigrations(state.sources, sites, measuredRuns);
  addTemplateCoverage(state, measuredRuns, change.candidate);
  const access = await checkFileAccess(testedChange, sites.allProbes, context);
  state.coverage.unknownReasons.push(...access.unknownReasons);

  const { scope, notes, declarable } = await checkTestScope(outcomes, detection.testFiles, context);
  state.scope = scope;
  state.leftOutOfSuite = declarable;
  nameReadersOfUnmeasuredFiles(state, runs);
  state.notes.push(...notes, ...access.notes, ...describeProbeInducedFailures(outcomes));
  state.audit = await auditChangedTests(change, files, analyzedFiles, {
    evidence: state.coverage.files,
    ran: results.filter(({ outcome }) => outcome === 'passed'),
  });

  if (!state.changesOnlyTests || state.changesOnlyNeutralFiles) return;
  state.unprovenTestChangeReason = explainUnprovenTestChange(
    edits,
    files,
    analyzedFiles,
    results,
    change.candidate,
  );
  if (!isObserved) state.coverage.unknownReasons.push(UNOBSERVED_TESTS_MESSAGE);
}

function nameReadersOfUnmeasuredFiles({ unmeasured }: VerificationState, runs: TestRun[]): void {
  for (const entry of unmeasured.filter(({ cause }) => !cause)) {
    const accesses = runs
      .flatMap((run) => run.fileAccesses)
      .filter(({ file, place }) => file === entry.file && place === 'copy');
    const tests = accesses.flatMap(({ test }) => (test ? testLabel(test) : []));
    if (tests.length > 0) entry.cause = `read by ${formatList(tests)}`;
  }
}

function describeProbeInducedFailures(outcomes: SuiteOutcome[]): string[] {
  const failed = outcomes.flatMap(({ probed, run }) =>
    withoutTests(listFailures(probed ?? run), listFailures(run)),
  );
  if (failed.length === 0) return [];
  return [
    `With probes in place ${formatList(failed.map(testLabel))} failed, and so proved nothing. A test that reads source code does that.`,
  ];
}

/** Checks the removed code and, if they were requested, flaky tests and mutants. */
async function runDeepChecks(
  { state, request, hooks }: PipelineRun,
  { outcomes, mutants: dataMutants }: DataCheck,
  context: VerificationContext,
): Promise<void> {
  const { sourcesAndTemplates: sources, coverage, checks } = state;
  const runRemovalCheck = async (concurrentRun?: ConcurrentRun): Promise<Finding[]> =>
    checks.tests.passed ? checkRemovals(sources, coverage.covered, outcomes, context, concurrentRun) : [];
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
    const mutants = [...(await planStatementMutants(targets, context.config.skipCalls)), ...dataMutants];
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
