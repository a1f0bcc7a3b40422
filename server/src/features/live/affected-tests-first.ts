// Gives the editor a provisional result before the full suite runs, from the tests known to reach the change.
// Afterwards it passes on each later result, and prepares the warm suites for the next save.
import { detectLanguage } from '../../languages/detect-language';
import { hasTemplateName } from '../../languages/templates/template-names';
import type { TestResult } from '../../model/runtime/run-protocol';
import { isInsideFolder } from '../../model/project-files';
import { errorMessage } from '../../model/errors';
import type { Finding } from '../../model/results/finding';
import { listFailures, type TestRun, testKey, uniqueTests } from '../../model/run';
import { listTestFiles, type TestId } from '../../model/test';
import type { TaskContext } from '../../model/verification';
import { pluralize } from '../../model/strings';
import type { ProjectVersion } from '../../execution/sessions/selection-runner';
import type { ProjectSnapshot } from '../../execution/isolation/isolated-copy';
import type { VerificationSnapshot } from '../verify/verification-snapshot';
import { measureWithMigrations } from '../verify/migrations/migration-coverage';
import { createFailureFindings } from '../verify/suite/failure-findings';
import { planStatementMutants } from '../verify/mutants/mutation-step';
import type { VerifyHooks, PipelineRun, RunSetup } from '../verify/pipeline-run';
import { summarizeSuite } from '../verify/tests-check';
import type { VerificationInput } from '../verify/verification-input';
import { findTestEdits } from '../verify/suite/test-edits';
import type { SuiteOutcome } from '../verify/suite/run-suite';
import { planTestBatches, estimateBatchMs, type TestTimings } from './test-batches';
import { selectAffectedTests, addFunctionEntryProbes } from './affected-test-selection';
import type { FileImpactProbes } from './test-impact-map';
import type { WarmSuite } from './warm-suite';
import type { WarmSuitePool } from './warm-suite-pool';

/** A quicker suite gains nothing from running some tests first. */
const QUICK_SUITE_MS = 1000;
const MAX_WARMED_FILES = 3;
const MAX_REMEMBERED_SURVIVORS = 2000;

export interface LiveObserver extends TaskContext {
  /** A result so far, which is never SAFE. It is `provisional` until the whole suite has run. */
  onPartialResult(snapshot: VerificationSnapshot, provisional: boolean): void;
  /** The files that the whole suite loaded, or that the project's code read. */
  onFilesUsed(files: string[], snapshot: ProjectSnapshot | undefined): void;
}

function listUsedFiles(outcomes: SuiteOutcome[]): string[] {
  const used = outcomes
    .flatMap(({ run }) => run.fileAccesses)
    .filter(({ place, how, reader }) => place === 'copy' && (how === 'loaded' || reader !== undefined));
  return [...new Set(used.map(({ file }) => file))];
}

export class AffectedTestsFirst implements VerifyHooks {
  private context: { pipeline: PipelineRun; setup: RunSetup; impactProbes: FileImpactProbes[] } | undefined;
  private readonly runs: { warmSuite: WarmSuite; run: TestRun }[] = [];
  private editedTests: TestId[] = [];

  constructor(
    private readonly pool: WarmSuitePool,
    /** The ids of the mutants that survived when they were last tested. It is updated here. */
    private readonly survivorIds: Set<string>,
    private readonly input: VerificationInput,
    private readonly observer: LiveObserver,
    /** Settles when the processes of the run before this one have ended. */
    private readonly previousRunEnded: Promise<unknown>,
  ) {}

  async beforeFullSuite(pipeline: PipelineRun, setup: RunSetup): Promise<void> {
    const { state, sites, detection } = pipeline;
    const impactProbes = addFunctionEntryProbes(state.sources, sites.probes);
    this.context = { pipeline, setup, impactProbes };
    this.editedTests = (
      await findTestEdits(state.analyzedFiles.filter(({ kind }) => kind === 'test'))
    ).changed;
    await this.forEachWarmSuite(async (warmSuite) => {
      if (warmSuite.impactMap.suiteMs < QUICK_SUITE_MS) return;
      const scenario = { kind: 'suite', probes: sites.allProbes, probesInMemory: true } as const;
      const tree = this.input.change.candidate;
      if (await setup.reuse?.hasWholeResult({ suite: warmSuite.suite, tree, scenario })) return;
      const version = this.createProjectVersion(warmSuite, pipeline, setup);
      for (const batch of this.planBatches(warmSuite, detection.testFiles))
        if (!(await this.runBatch(warmSuite, batch, version))) break;
    });
    await this.previousRunEnded;
  }

  async onUnconfirmedFailures(failures: TestResult[]): Promise<void> {
    const isUnreliable = (test: TestId): boolean =>
      this.pool.warmSuites.some(({ impactMap }) => impactMap.isUnreliable(test));
    const reliable = failures.filter((test) => !isUnreliable(test));
    if (reliable.length > 0)
      await this.publishProvisionalResult(
        reliable,
        'Some tests failed. They are being run again, with and without the change.',
      );
  }

  async afterFullSuite(outcomes: SuiteOutcome[]): Promise<void> {
    this.observer.onFilesUsed(listUsedFiles(outcomes), this.context?.setup.snapshot);
    if (!this.context) return;
    const { pipeline, setup, impactProbes } = this.context;
    await this.restorePreviousSurvivors();
    await this.forEachWarmSuite(async (warmSuite) => {
      const { impactMap } = warmSuite;
      const outcome = outcomes.find(({ suite }) => this.pool.matchesSuite(warmSuite, suite));
      if (!outcome) return;
      const own = this.runs.filter((each) => each.warmSuite === warmSuite);
      impactMap.recordResults(
        outcome.run,
        outcome.failed,
        own.flatMap(({ run }) => listFailures(run)),
      );
      if (outcome.probed && !outcome.probed.reused?.lacksProbes)
        impactMap.recordCoverage(outcome.probed, impactProbes);
      impactMap.save();
      if (impactMap.suiteMs < QUICK_SUITE_MS || !outcome.probed || outcome.run.reused?.isWhole) return;
      const [first = []] = this.planBatches(warmSuite, pipeline.detection.testFiles);
      await warmSuite.selectionRunner.warmUp(
        this.createProjectVersion(warmSuite, pipeline, setup),
        listTestFiles(first).slice(0, MAX_WARMED_FILES),
        this.observer.signal,
      );
    });
  }

  onStateChanged(): void {
    const { state } = this.context?.pipeline ?? {};
    if (!state) return;
    for (const { id, status } of state.mutation.tested) this.recordMutantResult(id, status === 'survived');
    this.observer.onPartialResult(state.snapshot('The deeper checks have not ended.'), false);
  }

  private recordMutantResult(id: string, survived: boolean): void {
    if (survived) this.survivorIds.add(id);
    else this.survivorIds.delete(id);
    const [oldest = ''] = this.survivorIds;
    if (this.survivorIds.size > MAX_REMEMBERED_SURVIVORS) this.survivorIds.delete(oldest);
  }

  /** An error here only loses the provisional result, so it is logged and the verification goes on. */
  private async forEachWarmSuite(use: (warmSuite: WarmSuite) => Promise<void>): Promise<void> {
    const { signal, onLog } = this.observer;
    if (!this.context) return;
    await this.pool
      .forEachWarmSuite(this.context.pipeline.detection.suites, this.context.setup.snapshot, use)
      .catch((error: unknown) => signal.aborted || onLog?.(`No provisional result: ${errorMessage(error)}`));
    signal.throwIfAborted();
  }

  private createProjectVersion(
    warmSuite: WarmSuite,
    { sites }: PipelineRun,
    { snapshot, settings }: RunSetup,
  ): ProjectVersion {
    return {
      executor: warmSuite.createExecutor(snapshot, settings),
      tree: this.input.change.candidate,
      probes: sites.allProbes,
    };
  }

  private getTimings({ impactMap, selectionRunner: { loadMs } }: WarmSuite): TestTimings {
    return { suiteMs: impactMap.suiteMs, fileLoadMs: loadMs, getTestMs: (test) => impactMap.getTestMs(test) };
  }

  private planBatches(warmSuite: WarmSuite, testFiles: string[]): TestId[][] {
    const { impactMap, suite } = warmSuite;
    const tree = this.input.change.candidate;
    const belongsToSuite = ({ file }: TestId): boolean =>
      tree.exists(file) &&
      suite.projects.some(
        ({ folder, language }) => isInsideFolder(file, folder) && detectLanguage(file) === language,
      );
    // A parameterized test gets its names at run time, so for a new one the whole file is selected.
    const knownKeys = new Set(impactMap.tests.map(testKey));
    const edited = this.editedTests.map(({ file, name }) => {
      const isTemplate = /[%$]/.test(name) && !knownKeys.has(testKey({ file, name }));
      return { file, name: isTemplate ? '' : name };
    });
    const { urgent, others } = selectAffectedTests(
      this.context?.pipeline.state.sources ?? [],
      edited,
      testFiles,
      impactMap,
    );
    return planTestBatches(
      urgent.filter(belongsToSuite),
      others.filter(belongsToSuite),
      this.getTimings(warmSuite),
    );
  }

  /** Returns whether the next batch is worth running. */
  private async runBatch(warmSuite: WarmSuite, tests: TestId[], version: ProjectVersion): Promise<boolean> {
    const { signal, onProgress, onLog } = this.observer;
    onProgress?.('Running the tests that reach the change');
    const expectedMs = estimateBatchMs(tests, this.getTimings(warmSuite));
    const run = await warmSuite.selectionRunner.run(version, tests, 10_000 + 5 * expectedMs, signal);
    signal.throwIfAborted();
    const ran = run.results.filter(({ outcome }) => outcome !== 'skipped');
    onLog?.(`Ran ${pluralize(ran.length, 'affected test')} in ${Math.round(run.durationMs)} ms.`);
    if (run.exitCode === undefined || ran.length === 0) return false;

    const failures = listFailures(run);
    const hasCodeProbes = version.probes.some(({ placement }) => placement.kind !== 'hook');
    const sawNothing = hasCodeProbes && run.hits.size === 0 && this.runs.length === 0;
    const fileFailedToLoad = failures.some(({ name }) => name === '');
    if (sawNothing && !fileFailedToLoad) {
      // These tests reached the file last time, so the session must be running stale code.
      const wereKnown = this.context?.impactProbes.some(
        ({ file }) => warmSuite.impactMap.getCoveringTests(file).length > 0,
      );
      if (wereKnown && failures.length === 0) await warmSuite.selectionRunner.disableSession();
      return false;
    }
    this.runs.push({ warmSuite, run: { ...run, unobserved: new Map() } });
    const total = uniqueTests(
      this.runs.flatMap((each) => each.run.results.filter(({ outcome }) => outcome !== 'skipped')),
    );
    await this.publishProvisionalResult(
      [],
      `So far ${pluralize(total.length, 'test has', 'tests have')} run. The whole suite follows.`,
    );
    return failures.length === 0;
  }

  private async publishProvisionalResult(failures: TestResult[], pendingReason: string): Promise<void> {
    if (!this.context) return;
    const { state, sites } = this.context.pipeline;
    const runs = this.runs.map(({ run }) => run);
    const failed = uniqueTests([...runs.flatMap(listFailures), ...failures]);
    const found = await createFailureFindings('test-failed', failed, this.input.change.candidate);

    // The state is changed only for the snapshot, since the full suite's results will replace these.
    const before = { coverage: state.coverage, suites: state.suites, unmeasured: state.unmeasured };
    const probedRuns = runs.map((probed) => ({ probed, plain: undefined }));
    if (runs.length > 0) state.coverage = measureWithMigrations(state.sources, sites, probedRuns);
    // Templates are measured by the whole suite.
    state.unmeasured = state.unmeasured.filter(({ file }) => !hasTemplateName(file));
    state.suites = [
      ...new Map(
        this.runs.map(({ warmSuite, run }) => [warmSuite, summarizeSuite(warmSuite.suite, run)]),
      ).values(),
    ];
    await this.restorePreviousSurvivors();
    const snapshot = state.snapshot(pendingReason);
    Object.assign(state, before);

    // While a test fails, code may look uncovered only because of that, so the failures are shown alone.
    const findings = failed.length > 0 ? found : snapshot.facts.findings;
    const provisional = findings.map((finding): Finding => ({ ...finding, provisional: true }));
    this.observer.onPartialResult({ ...snapshot, facts: { ...snapshot.facts, findings: provisional } }, true);
  }

  /** Keeps earlier survivors marked until they are tested again. They would otherwise vanish at each save. */
  private async restorePreviousSurvivors(): Promise<void> {
    const { state, request } = this.context?.pipeline ?? {};
    if (!state || !request?.mutate || this.survivorIds.size === 0) return;
    const mutants = (await planStatementMutants(state.coverage.covered, this.input.config.skipCalls)).flat();
    state.previousSurvivors = mutants
      .filter(({ id }) => this.survivorIds.has(id))
      .map((mutant) => ({ ...mutant, status: 'survived' }));
  }
}
