// Runs one suite on the candidate, with probes. A red run is repeated and compared with the base, to find out whether
// the change, the base, the probes or a flaky test caused it.
import { createSeedVariables } from '../../../execution/test-environment';
import { withExpectedFailures } from '../../../execution/expected-failures';
import { findRunner } from '../../../execution/runners/registry';
import type { TestResult } from '../../../model/runtime/run-protocol';
import {
  listFailures,
  isGreen,
  type Probe,
  type TestRun,
  type Suite,
  uniqueTests,
  withoutTests,
} from '../../../model/run';
import type { SuiteProblem } from '../../../model/verdict';
import { isTextProbe } from '../../../execution/text-probes';
import {
  attributeFailures,
  createHangProblem,
  createStaleBuildProblem,
  listTestOrCommandFailures,
  createTimeoutProblem,
  findUndeclaredFailures,
  wasStopped,
} from './suite-problems';
import { type VerificationContext, describeSuite } from '../verification-context';
import { checkRunnerObserved } from './check-runner-observed';
import { detectLanguage } from '../../../languages/detect-language';
import { measureLoadingFiles } from './measure-loading-files';
import { getKeyWithoutParameters } from './parameterized-tests';

export interface SuiteOutcome {
  suite: Suite;
  /** A run of the candidate in which no probe was written into its files. */
  run: TestRun;
  /** The run with probes, which may be `run` itself. Undefined if a problem kept coverage from being measured. */
  probed?: TestRun;
  problem?: SuiteProblem;
  /** The failures that the change caused. */
  failed: TestResult[];
  flaky: TestResult[];
  /** The tests that fail without the change too, if others pass. In `run` and `probed` they are expected failures. */
  failingOnBase?: TestResult[];
}

type RunDiagnosis = Omit<SuiteOutcome, 'suite' | 'failed' | 'flaky'> & Partial<SuiteOutcome>;

/** Receives the first run's failures, before their cause is known. */
type FirstFailuresListener = (failures: TestResult[]) => Promise<void>;

/** Whether the suite passed without a flaky test. Only then does a failure say anything about a mutant or a hunk. */
export function isSteadyGreen({ problem, flaky }: SuiteOutcome): boolean {
  return !problem && flaky.length === 0;
}

/** A test that fails without the change too is left aside, and the others still judge. */
export function canJudgeMutants(outcome: SuiteOutcome): boolean {
  return isSteadyGreen(outcome.failingOnBase ? { ...outcome, problem: undefined } : outcome);
}

const listRetriedTests = (run: TestRun): TestResult[] => run.results.filter((result) => result.retried);

/** The failures that both runs had. If none match exactly, parameter ids are ignored: they may differ in every run. */
function findRepeatedFailures(second: TestResult[], first: TestResult[]): TestResult[] {
  const exact = withoutTests(second, withoutTests(second, first));
  if (exact.length > 0) return exact;
  const firstKeys = new Set(first.map(getKeyWithoutParameters));
  return second.filter((test) => firstKeys.has(getKeyWithoutParameters(test)));
}

/** Whether a run that got its text probes in memory saw all that it would have seen with them in the files. */
function areInMemoryProbesComplete(
  { servedInMemory, hasUnprobedLoad, plainLoads, unobserved }: TestRun,
  textProbes: Probe[],
): boolean {
  if (plainLoads.length > 0) return false;
  return textProbes.every(({ file }) => {
    const language = detectLanguage(file);
    return (
      !hasUnprobedLoad && servedInMemory.has(file) && language !== undefined && !unobserved.has(language)
    );
  });
}

class SuiteChecker {
  constructor(
    private readonly suite: Suite,
    private context: VerificationContext,
    private readonly onFirstFailures: FirstFailuresListener,
  ) {}

  async check(probes: Probe[]): Promise<SuiteOutcome> {
    // Probes in memory leave the files as they are, so one run both checks and measures the change.
    const takesTextProbes = this.suite.projects.some(({ runner }) => findRunner(runner)?.takesProbesInMemory);
    const inMemoryProbes = probes.filter((probe) => takesTextProbes || !isTextProbe(probe));
    const first = await this.runCandidate(`Running ${describeSuite(this.suite)}`, inMemoryProbes, true);
    const diagnosis = await this.diagnoseRun(first, inMemoryProbes);
    if (diagnosis.failingOnBase) {
      const executor = this.context.executor.expectingFailures(diagnosis.failingOnBase);
      this.context = { ...this.context, executor };
    }
    const outcome = { suite: this.suite, failed: [], flaky: [], ...diagnosis };
    const staleBuild =
      outcome.problem?.code === 'tests-failed' && (await this.findStaleBuild(outcome.run, probes));
    if (staleBuild)
      return { ...outcome, failed: [], problem: createStaleBuildProblem(this.suite, staleBuild) };
    const problem = await checkRunnerObserved(this.suite, outcome.run, outcome.problem, this.context);
    if (problem) return { ...outcome, probed: undefined, problem };
    const measured =
      outcome.probed && !areInMemoryProbesComplete(outcome.probed, probes.filter(isTextProbe))
        ? await this.runWithWrittenProbes(outcome.run, probes)
        : { flaky: [] };
    return {
      ...outcome,
      ...measured,
      flaky: uniqueTests([...outcome.flaky, ...measured.flaky, ...listRetriedTests(outcome.run)]),
    };
  }

  private async diagnoseRun(first: TestRun, probes: Probe[]): Promise<RunDiagnosis> {
    const { suite, context } = this;
    if (isGreen(first)) return { run: first, probed: first };
    if (wasStopped(first)) return this.diagnoseTimeout(first, probes);

    await this.onFirstFailures(listFailures(first));
    // The second run has no probes, in case they caused the failures.
    const second = await this.rerunCandidate();
    if (wasStopped(second)) return { run: second, problem: createTimeoutProblem(suite, context) };
    const firstFailures = listTestOrCommandFailures(suite, first);
    if (isGreen(second)) {
      return { run: second, ...(await this.retryWithProbes(firstFailures, probes, second, true)) };
    }
    const secondFailures = listTestOrCommandFailures(suite, second);
    const repeated = findRepeatedFailures(secondFailures, firstFailures);
    if (repeated.length === 0) {
      return { run: second, probed: first, flaky: [...firstFailures, ...secondFailures] };
    }

    const { problem, failed } = attributeFailures(suite, repeated, second, await this.runBase(), context);
    const flaky = withoutTests(secondFailures, repeated);
    if (problem.code !== 'baseline-red') return { run: second, problem, failed, flaky };
    const canBeLeftAside =
      repeated.every(({ file }) => file !== '') && second.results.some(({ outcome }) => outcome === 'passed');
    if (!canBeLeftAside) return { run: second, probed: first, problem, flaky };
    return {
      run: withExpectedFailures(second, repeated),
      probed: withExpectedFailures(first, repeated),
      problem: findUndeclaredFailures(suite, repeated, second, context),
      failingOnBase: repeated,
      flaky: [...flaky, ...withoutTests(firstFailures, repeated)],
    };
  }

  /** A build of a changed file that the failing run loaded, and that the command does not make anew. */
  private async findStaleBuild({ fileAccesses }: TestRun, probes: Probe[]): Promise<string | undefined> {
    const loaded = new Set(fileAccesses.filter(({ how }) => how === 'loaded').map(({ file }) => file));
    // Of the files that git ignores, only builds have probes. A build step overwrites them.
    const inBuilds = probes.filter(
      ({ file }) => loaded.has(file) && !this.context.change.candidate.isListed(file),
    );
    if (inBuilds.length === 0) return undefined;
    const { hits } = await this.runCandidate(
      'Checking whether the tests loaded a stale build',
      inBuilds,
      false,
    );
    return inBuilds.find(({ id }) => hits.has(id))?.file;
  }

  private async diagnoseTimeout(first: TestRun, probes: Probe[]): Promise<RunDiagnosis> {
    const { suite, context } = this;
    const baseRun = await this.runBase();
    // A suite that was already near the limit has not been shown to hang.
    if (!isGreen(baseRun) || baseRun.durationMs * 2 > context.executor.settings.timeoutMs) {
      return { run: first, problem: createTimeoutProblem(suite, context) };
    }
    const second = await this.rerunCandidate();
    if (isGreen(second)) {
      // If the first run had probes, they may be what slowed it down.
      const flaky = probes.length > 0 ? [] : listTestOrCommandFailures(suite, first);
      return { run: second, probed: first, flaky };
    }
    const problem = createHangProblem(suite, baseRun, context);
    return { run: second, problem, failed: listTestOrCommandFailures(suite, second) };
  }

  /** Probes that are written into the files can hide a type error, so they get a run of their own after `plain`. */
  private async runWithWrittenProbes(
    plain: TestRun,
    probes: Probe[],
  ): Promise<{ probed: TestRun; flaky: TestResult[] }> {
    const probed =
      (await measureLoadingFiles(this.suite, plain, probes, this.context)) ??
      (await this.runCandidate('Measuring the changed statements', probes, false));
    const newFailures = withoutTests(listFailures(probed), listFailures(plain));
    if (newFailures.length === 0) return { probed, flaky: [] };
    return this.retryWithProbes(newFailures, probes, plain, false);
  }

  /** `suspects` failed with probes and passed in `plain`. One that passes with probes in either of two reruns is flaky. */
  private async retryWithProbes(
    suspects: TestResult[],
    probes: Probe[],
    plain: TestRun,
    inMemory: boolean,
  ): Promise<{ probed: TestRun; flaky: TestResult[] }> {
    if (probes.length === 0) return { probed: plain, flaky: suspects };
    const first = await this.rerunCandidate(probes, inMemory);
    const second = await this.rerunCandidate(probes, inMemory);
    const flaky = [first, second].flatMap((run) =>
      withoutTests(suspects, listTestOrCommandFailures(this.suite, run)),
    );
    return { probed: isGreen(first) ? first : second, flaky };
  }

  private rerunCandidate(probes: Probe[] = [], inMemory = false): Promise<TestRun> {
    return this.runCandidate('Running the tests again on a fresh copy', probes, inMemory);
  }

  private runCandidate(step: string, probes: Probe[], inMemory: boolean): Promise<TestRun> {
    this.context.progress(step);
    return this.context.executor.run(this.suite, this.context.change.candidate, {
      kind: 'suite',
      probes,
      probesInMemory: inMemory,
    });
  }

  private runBase(): Promise<TestRun> {
    this.context.progress('Running the tests without the change');
    return this.context.executor.run(this.suite, this.context.change.base);
  }
}

export function runSuite(
  suite: Suite,
  probes: Probe[],
  context: VerificationContext,
  onFirstFailures: FirstFailuresListener,
): Promise<SuiteOutcome> {
  return new SuiteChecker(suite, context, onFirstFailures).check(probes);
}

/** Reruns a green suite with other seeds, until a test fails or is retried. A rerun that is stopped is ignored. */
export async function findFlakyTests(suite: Suite, context: VerificationContext): Promise<TestResult[]> {
  const { executor, change, config, progress } = context;
  for (let round = 1; round <= config.flakyRuns; round++) {
    progress(`Checking for flaky tests, run ${round} of ${config.flakyRuns}`);
    const run = await executor.run(
      suite,
      change.candidate,
      { kind: 'suite' },
      { env: createSeedVariables(round) },
    );
    if (wasStopped(run)) continue;
    const flaky = [...listTestOrCommandFailures(suite, run), ...listRetriedTests(run)];
    if (flaky.length > 0) return flaky;
  }
  return [];
}
