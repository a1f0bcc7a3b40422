// The steps of a verification that run tests, cheapest first: the suite with its coverage and scope, weakened tests,
// the witness, removals, flaky tests and mutants. A later step can only lower the verdict.
import { advice } from '../../model/advice';
import type { ClassifiedFile } from '../../model/change';
import { listFailures, isGreen, type TestRun, withoutTests } from '../../model/run';
import { formatList } from '../../model/strings';
import { testLabel } from '../../model/test';
import { auditChangedTests } from './audit-step';
import type { DataCheck } from './data/check-data-files';
import { runDeepChecks } from './deep-checks';
import { checkFileAccess } from './file-access/check-file-access';
import { checkModelsHaveMigrations } from './migrations/check-models';
import { measureWithMigrations } from './migrations/migration-coverage';
import type { PipelineRun } from './pipeline-run';
import { summarizeReuse } from './reuse-policy';
import { checkTestScope } from './suite/check-scope';
import { findTestsNamedLikeSource } from './suite/collected-sources';
import { describeKeptDatabase } from './suite/left-out-steps';
import { findOtherSuiteEdits } from './suite/other-suite-files';
import type { SuiteOutcome } from './suite/run-suite';
import { findTestEdits } from './suite/test-edits';
import { explainUnprovenTestChange } from './suite/unproven-test-change';
import { recordTemplates } from './templates/find-templates';
import { addTemplateCoverage } from './templates/template-coverage';
import type { TestedChange } from './tested-change';
import { runTestsCheck } from './tests-check';
import type { VerificationContext } from './verification-context';
import type { VerificationState } from './verification-state';
import { findWeakenedTests } from './weakened-tests/find-weakened-tests';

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
    await checkEvidence(pipeline, outcomes, { ...context, executor });
  } else {
    if (state.suiteProblems.length === 0 && !state.changesOnlyNeutralFiles)
      state.unknownReasons.push({
        text: `No suite ran with the change. Give the command with ${advice.setting('testCommand')}.`,
      });
    await hooks?.afterFullSuite(outcomes);
  }
  state.reused = summarizeReuse(outcomes, context.executor.settings.reuse);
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
  if (state.changesOnlyTests && !state.changesOnlyNeutralFiles)
    state.unprovenTestChangeReason = explainUnprovenTestChange(
      testedChange,
      isAlone ? [...inOtherSuites] : [],
      context.change.candidate,
    );
  hooks?.onStateChanged();
  await hooks?.afterFullSuite(outcomes);

  if (state.checks.tests.passed) {
    const { labels, notes } = await findWeakenedTests(
      testedChange,
      pipeline.detection.baseSuites ?? [],
      context,
    );
    state.weakenedTests = labels;
    state.notes.push(...notes);
  }
  if (files.some(({ kind }) => kind === 'manifest')) {
    const { checkDependencies } = await import('./manifests/check-dependencies');
    state.unknownReasons.push(...(await checkDependencies(testedChange, context)));
  }
  const data = await checkData(testedChange, context);
  state.unknownReasons.push(...data.unknownReasons);
  await checkModelsHaveMigrations(state, testedChange, context);
  state.witness = await witness?.run(testedChange, context);
  if (state.witness) hooks?.onStateChanged();
  await runDeepChecks(pipeline, data, context);
}

/** The parsers of data are slow to load, and most changes have none. */
async function checkData(
  { files, outcomes }: TestedChange,
  context: VerificationContext,
): Promise<DataCheck> {
  const data = files.filter(({ kind, changesOnlyComments }) => kind === 'data' && !changesOnlyComments);
  if (data.length === 0) return { outcomes, unknownReasons: [], planMutants: () => [] };
  return (await import('./data/check-data-files')).checkDataFiles(data, outcomes, context);
}

async function recordCoverageAndScope(
  { state, sites, detection }: PipelineRun,
  testedChange: TestedChange,
  context: VerificationContext,
): Promise<void> {
  const { outcomes, results, files, analyzedFiles } = testedChange;
  const { change } = context;
  const runs = outcomes.map(({ run }) => run);
  const isObserved = runs.every((run) => run.runners.size > 0 || run.nothingToRun);
  state.noTestRan =
    isObserved && runs.every(isGreen) && results.every(({ outcome }) => outcome === 'skipped');
  const measuredRuns = outcomes.map(({ probed, run }) => ({ probed, plain: run }));
  sites.leaveUnmeasured(state.filesWithoutSuite);
  state.coverage = measureWithMigrations(state.sources, sites, measuredRuns);
  addTemplateCoverage(state, measuredRuns, change.candidate);
  const access = await checkFileAccess(testedChange, sites.allProbes, context);
  state.coverage.unknownReasons.push(...access.unknownReasons);

  const { scope, notes, declarable } = await checkTestScope(outcomes, detection.testFiles, context);
  state.scope = scope;
  state.leftOutOfSuite = declarable;
  nameReadersOfUnmeasuredFiles(state, runs);
  state.notes.push(...notes, ...access.notes, ...describeProbeInducedFailures(outcomes));
  state.notes.push(...describeKeptDatabase(outcomes, state.coverage.findings));
  state.audit = await auditChangedTests(change, files, analyzedFiles, {
    evidence: state.coverage.files,
    ran: results.filter(({ outcome }) => outcome === 'passed'),
  });

  if (state.changesOnlyTests && !state.changesOnlyNeutralFiles && !isObserved)
    state.coverage.unknownReasons.push(UNOBSERVED_TESTS_MESSAGE);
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
    `While coverage was measured, ${formatList(failed.map(testLabel))} failed, and so proved nothing. A test that reads source code does that.`,
  ];
}
