// Decides a mutant from a worker's attempts. A failure or a hang counts only if it happens again, and after a control
// run, in which the same tests pass without the mutant.
import type { Baseline } from '../../execution/baseline';
import { selectWholeFiles, type TestSelection } from '../../execution/test-index';
import type { MutantKill, MutantOutcome } from '../../model/mutant';
import { testKey, uniqueTests, withoutTests } from '../../model/run';
import type { TestId } from '../../model/test';
import { type FailedOutcome, FailureCounts, listKills } from './failure-counts';
import type { LocatedMutant } from './mutant-site';
import type { Attempt, AttemptLimits, MutantWorker } from './mutant-worker';

const MIN_MAX_HITS = 100_000;
/** To count as endless, a mutant must be reached this many times more often, or take this many times longer. */
const HIT_FACTOR = 100;
const TIME_FACTOR = 3;
const SLACK_MS = 1000;
/** A worker whose first control runs all fail is of no use to this suite. */
const MAX_FAILED_CONTROLS = 4;
/** A mutant whose attempts keep ending in different ways is left undecided. */
const MAX_ATTEMPTS = 10;

const toKeys = (tests: TestSelection): string => tests.map((test) => `${testKey(test)}\n`).join('');

function toKilled(kills: MutantKill[]): MutantOutcome {
  const best = kills.find(({ by }) => by === 'assertion') ?? kills[0];
  if (!best?.test.file) return { status: 'killed', killedBy: best?.by ?? 'crash' };
  return { status: 'killed', killedBy: best.by, killer: best.test, kills };
}

export class MutantTester {
  /** How often tests have failed in this worker without any mutant. */
  failedControls = 0;
  private hasPassed = false;
  private controls: { keys: string; attempt: Attempt }[] = [];
  /** By the keys of a few tests, whether they pass without the tests that usually run before them. */
  private readonly passesAlone = new Map<string, boolean>();
  /** The tests whose writes outside the isolated copy have been recorded. */
  private testsWithKnownWrites: TestSelection | undefined;
  private maxHits = MIN_MAX_HITS;
  /** The most that an attempt has taken beyond the time of its tests. */
  private overheadMs = 0;

  constructor(
    readonly worker: MutantWorker,
    private readonly baseline: Baseline,
  ) {}

  /** Undefined if these tests, in this worker, cannot decide it. */
  async test(mutant: LocatedMutant, tests: TestSelection): Promise<MutantOutcome | undefined> {
    if (!this.hasPassed && this.failedControls >= MAX_FAILED_CONTROLS) return undefined;
    const failures = new FailureCounts(this.baseline);
    let hasStopped = false;
    let hasLooped = false;
    // The repeat comes before the control, or a test that fails on every other run would look like a kill.
    for (let count = 0; count < MAX_ATTEMPTS; count++) {
      const limits = this.chooseLimits(tests, hasStopped);
      const { outcome, countHits } = await this.worker.attempt([mutant], tests, limits);
      switch (outcome.kind) {
        case 'inconclusive':
          return undefined;
        case 'passed': {
          this.hasPassed = true;
          failures.notePasses(() => true);
          const flakyTests = failures.flakyTests.length > 0 ? uniqueTests(failures.flakyTests) : undefined;
          return countHits(mutant) > 0 ? { status: 'survived', flakyTests } : undefined;
        }
        case 'failed': {
          const failure = this.keepTestsThatPassed(outcome);
          if (!failure) return this.testWithout(mutant, tests, outcome);
          const ranTests = this.selectUpTo(outcome.kills?.at(-1)?.test, tests);
          const kills = failures.add(failure);
          if (kills.length > 0) return (await this.runControl(ranTests)) && toKilled(kills);
          const alone = count === 0 ? this.selectAlone(failure, tests) : undefined;
          if (!alone) break;
          const isSameRun = toKeys(alone) === toKeys(ranTests);
          const repeated = await this.repeatAlone(mutant, alone, failure, isSameRun ? failures : undefined);
          if (repeated && !(await this.runControl(ranTests))) return undefined;
          if (repeated && (isSameRun || (await this.checkPassesAlone(alone)))) return toKilled(repeated);
          failures.clear();
          break;
        }
        case 'write-refused':
          // The tests may make the same write without the mutant, and it is then allowed.
          if (!this.knowsWrites(tests)) return (await this.recordWrites(tests)) && this.test(mutant, tests);
          await this.discardWorkerState();
          return { status: 'error', refused: outcome.write };
        case 'endless-loop': {
          if (!hasLooped) {
            hasLooped = true;
            break;
          }
          const control = await this.runNewControl(this.selectUpTo(outcome.test, tests));
          if (!control) return undefined;
          const wasLimitTooLow = control.maxHitsInTest * HIT_FACTOR > limits.maxHits;
          return wasLimitTooLow ? this.test(mutant, tests) : { status: 'timeout', isEndlessLoop: true };
        }
        case 'stopped': {
          // A run that was ended midway may have left anything behind, so earlier controls no longer count.
          this.controls = [];
          const ranTests = this.selectUpTo(undefined, tests);
          if (!(await this.runControl(ranTests))) return undefined;
          if (hasStopped) return { status: 'timeout' };
          // Here a control must come before the repeat, to restart the runner. A second one finds a test that hangs
          // on every other run.
          if (!(await this.runNewControl(ranTests))) return undefined;
          hasStopped = true;
        }
      }
    }
    await this.discardWorkerState();
    return undefined;
  }

  /** Whether the tests that made these kills pass now. An earlier control says nothing of a database that has since gone down. */
  async checkKillersPass(killers: TestId[]): Promise<boolean> {
    const { testIndex } = this.baseline;
    const alone = killers.length > 0 ? this.baseline.selectOnly(killers) : undefined;
    // Some tests pass only after others.
    for (const tests of [...(alone ? [alone, selectWholeFiles(alone)] : []), testIndex.allFiles])
      if (await this.tryTogether([], tests)) return true;
    this.hasPassed = false;
    return false;
  }

  forgetControls(): void {
    this.controls = [];
  }

  /** Runs `tests` with several mutants in place. Undefined unless they pass, since a failure has no single cause. */
  async tryTogether(mutants: LocatedMutant[], tests: TestSelection): Promise<Attempt | undefined> {
    const attempt = await this.worker.attempt(mutants, tests, this.chooseLimits(tests, true));
    if (attempt.outcome.kind === 'passed') return attempt;
    await this.discardWorkerState();
    return undefined;
  }

  /** An expected failure or a skipped test does not pass without the mutant, so its failure is no kill. */
  private keepTestsThatPassed(outcome: FailedOutcome): FailedOutcome | undefined {
    const kills = outcome.kills?.filter(({ test }) => this.baseline.hasPassed(test) !== false);
    return kills?.length === 0 ? undefined : { ...outcome, kills };
  }

  /** The failure has kept the later tests from running. */
  private async testWithout(
    mutant: LocatedMutant,
    tests: TestSelection,
    { passed = [] }: FailedOutcome,
  ): Promise<MutantOutcome | undefined> {
    const { baseline } = this;
    const passing = baseline.testIndex.expand(tests).filter((test) => baseline.hasPassed(test));
    await this.discardWorkerState();
    if (withoutTests(passing, passed).length === 0) return { status: 'survived' };
    // Not every runner can be told to leave out one test of a file.
    return toKeys(passing) === toKeys(tests) ? undefined : this.test(mutant, passing);
  }

  /** The tests that failed, if running only those saves anything and can confirm the failure. */
  private selectAlone(failure: FailedOutcome, tests: TestSelection): TestSelection | undefined {
    const failed = listKills(failure).map(({ test }) => test);
    const alone = failed.some((test) => this.baseline.isFlaky(test))
      ? undefined
      : this.baseline.selectOnly(failed);
    if (!alone || this.passesAlone.get(toKeys(alone)) === false) return undefined;
    return this.baseline.testIndex.includes(alone, tests) ? undefined : alone;
  }

  /**
   * Returns the failures that happen again, unless one does not. That one may need what an earlier test left behind, so
   * it shows a flaky test only if no test ran before it. `failures` is given in that case.
   */
  private async repeatAlone(
    mutant: LocatedMutant,
    alone: TestSelection,
    first: FailedOutcome,
    failures: FailureCounts | undefined,
  ): Promise<MutantKill[] | undefined> {
    const { outcome } = await this.worker.attempt([mutant], alone, this.chooseLimits(alone, true));
    if (outcome.kind === 'passed') failures?.notePasses(() => true);
    if (outcome.kind === 'stopped') this.controls = [];
    if (outcome.kind !== 'failed') return undefined;
    const failed = listKills(first).map(({ test }) => test);
    if (withoutTests(failed, outcome.passed ?? []).length < failed.length) return undefined;
    const counts = new FailureCounts(this.baseline);
    counts.add(first);
    const kills = counts.add(outcome);
    return kills.length > 0 ? kills : undefined;
  }

  /** A test that needs an earlier one fails alone whatever the mutant does. */
  private async checkPassesAlone(tests: TestSelection): Promise<boolean> {
    const keys = toKeys(tests);
    const passes = this.passesAlone.get(keys) ?? (await this.tryTogether([], tests)) !== undefined;
    this.passesAlone.set(keys, passes);
    return passes;
  }

  private async discardWorkerState(): Promise<void> {
    if (!this.worker.isolatesAttempts) await this.worker.stop();
  }

  private knowsWrites(tests: TestSelection): boolean {
    const known = this.testsWithKnownWrites;
    return known !== undefined && this.baseline.testIndex.includes(known, tests);
  }

  /** Runs a control in a new process. One in which a mutant has run refuses writes from then on, and records none. */
  private async recordWrites(tests: TestSelection): Promise<Attempt | undefined> {
    await this.worker.stop();
    this.controls = [];
    const control = await this.runNewControl(this.selectUpTo(undefined, tests), true);
    if (control) this.testsWithKnownWrites = [...(this.testsWithKnownWrites ?? []), ...tests];
    return control;
  }

  /** The tests that may have run by the time that `last` ended the attempt. */
  private selectUpTo(last: TestId | undefined, tests: TestSelection): TestSelection {
    if (!this.worker.keepsOrder) return tests.toSorted((a, b) => a.file.localeCompare(b.file));
    const keys = last ? [testKey(last), testKey({ file: last.file, name: '' })] : [];
    const index = tests.findIndex((test) => keys.includes(testKey(test)));
    return index < 0 ? tests : tests.slice(0, index + 1);
  }

  /** Returns the attempt in which `tests` passed without a mutant, if they do. */
  private async runControl(tests: TestSelection): Promise<Attempt | undefined> {
    const keys = toKeys(tests);
    const earlier = this.controls.find((control) =>
      this.worker.keepsOrder ? control.keys.startsWith(keys) : control.keys === keys,
    );
    return earlier?.attempt ?? this.runNewControl(tests);
  }

  private async runNewControl(tests: TestSelection, isNewProcess = false): Promise<Attempt | undefined> {
    const { testIndex, limits } = this.baseline;
    const attempt = await this.worker.attempt([], tests, { ...limits, maxHits: MIN_MAX_HITS });
    if (attempt.outcome.kind === 'write-refused' && !isNewProcess) return this.recordWrites(tests);
    if (attempt.outcome.kind !== 'passed') {
      this.failedControls++;
      // In any other worker, what a mutant left in memory may be the cause.
      if (attempt.outcome.kind === 'failed' && this.worker.isolatesAttempts)
        for (const { test } of listKills(attempt.outcome)) this.baseline.noteFlaky(test);
      await this.discardWorkerState();
      return undefined;
    }
    this.hasPassed = true;
    this.maxHits = Math.max(this.maxHits, attempt.maxHitsInTest * HIT_FACTOR);
    this.overheadMs = Math.max(this.overheadMs, attempt.durationMs - testIndex.estimateDuration(tests));
    // In any other worker, each control also shows that the failure before it has not broken the worker.
    if (this.worker.isolatesAttempts) this.controls.push({ keys: toKeys(tests), attempt });
    return attempt;
  }

  private chooseLimits(tests: TestSelection, isGenerous: boolean): AttemptLimits {
    const expectedMs = this.baseline.testIndex.estimateDuration(tests) + this.overheadMs;
    const slackMs = isGenerous ? 2 * SLACK_MS : SLACK_MS;
    return { timeoutMs: expectedMs * TIME_FACTOR + slackMs, maxHits: this.maxHits };
  }
}
