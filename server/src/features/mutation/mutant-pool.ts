// Tests mutants by one strategy, in as many workers as are worth starting, and then confirms the survivors.
import type { TestExecutor } from '../../execution/test-executor';
import type { TestSelection } from '../../execution/test-index';
import type { MutantOutcome } from '../../model/mutant';
import type { TestId } from '../../model/test';
import { WHOLE_COMMAND } from './failure-counts';
import type { LocatedMutant } from './mutant-site';
import { MutantTester } from './mutant-tester';
import type { MutationStrategy, StrategyContext } from './strategies';

export interface MutantListener {
  onStart: (mutant: LocatedMutant) => void;
  onStep: (message: string) => void;
  /** Called again for a survivor that a wider run kills, and for a kill that is put in doubt. */
  onOutcome: (mutant: LocatedMutant, outcome: MutantOutcome) => void;
}

/** The amount of work that pays for the start of one more worker. */
const WORK_PER_WORKER_MS = 1000;

/** Lends `count` more executors, each with an isolated copy of its own. */
function withMoreExecutors<T>(
  executor: TestExecutor,
  count: number,
  use: (executors: TestExecutor[]) => Promise<T>,
): Promise<T> {
  if (count === 0) return use([]);
  return executor.withSecondCopy((second) =>
    withMoreExecutors(executor, count - 1, (others) => use([second, ...others])),
  );
}

/** Rejects only when all have ended: an isolated copy must not be released while a worker still runs in it. */
async function waitForAll(running: Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(running);
  await Promise.all(running);
}

export class MutantPool {
  private readonly undecided: LocatedMutant[] = [];
  /** Each with the tests that it has survived. */
  private readonly survivors = new Map<LocatedMutant, TestSelection>();
  /** Each with its killer, and whether that was known to be flaky and so had to fail more often. */
  private readonly kills = new Map<LocatedMutant, { killer: TestId | undefined; wasFlaky: boolean }>();

  constructor(
    private readonly strategy: MutationStrategy,
    private readonly context: StrategyContext,
    private readonly listener: MutantListener,
  ) {}

  /** Returns the mutants that the strategy could not decide. */
  async run(mutants: LocatedMutant[], executor: TestExecutor, jobs: number): Promise<LocatedMutant[]> {
    const { concurrentRun, baseline } = this.context;
    const createWorker = await this.strategy.prepare(mutants);
    const createTester = (workerExecutor: TestExecutor): MutantTester => {
      const worker = createWorker(workerExecutor);
      return new MutantTester(concurrentRun?.wrapWorker(worker) ?? worker, baseline);
    };
    const tester = createTester(executor);
    try {
      const workerCount = Math.min(
        jobs,
        mutants.length,
        Math.ceil(this.estimateWork(mutants) / WORK_PER_WORKER_MS),
      );
      let remaining = mutants;
      if (workerCount > 1) {
        remaining = await withMoreExecutors(executor, workerCount - 1, (executors) =>
          this.runInParallel(mutants, tester, executors.map(createTester)),
        );
      }
      for (const mutant of remaining) this.report(mutant, await this.testMutant(mutant, tester));
      await this.retestDoubtfulKills(tester);
      await this.retestSurvivors(tester);
    } finally {
      await tester.worker.stop();
    }
    return this.undecided;
  }

  /** On average, a mutant is killed halfway through its tests. */
  private estimateWork(mutants: LocatedMutant[]): number {
    const { strategy, context } = this;
    const estimate = (mutant: LocatedMutant): number =>
      context.baseline.testIndex.estimateDuration(strategy.listSelections(mutant)[0] ?? []) / 2 +
      strategy.overheadMs;
    return mutants.reduce((sum, mutant) => sum + estimate(mutant), 0);
  }

  /**
   * Returns the mutants that must be tested again, one at a time. Tests that share a port or a database make each other
   * fail, which looks like a kill. So if any used a shared resource, only a survival counts here.
   */
  private async runInParallel(
    mutants: LocatedMutant[],
    first: MutantTester,
    others: MutantTester[],
  ): Promise<LocatedMutant[]> {
    const queue = [...mutants];
    const testers = [first, ...others];
    const unconfirmed = new Map<LocatedMutant, MutantOutcome | undefined>();
    const usedSharedResource = (): boolean => testers.some(({ worker }) => worker.usedSharedResource);
    const haveClashed = (): boolean =>
      usedSharedResource() && testers.some(({ failedControls }) => failedControls > 0);
    const drainQueue = async (tester: MutantTester): Promise<void> => {
      while (!haveClashed()) {
        const mutant = queue.shift();
        if (!mutant) return;
        const outcome = await this.testMutant(mutant, tester);
        if (outcome?.status === 'survived') this.report(mutant, outcome);
        else unconfirmed.set(mutant, outcome);
      }
    };
    try {
      await waitForAll(testers.map(drainQueue));
    } finally {
      await waitForAll(others.map(({ worker }) => worker.stop()));
    }
    first.failedControls = 0;
    if (usedSharedResource()) return [...queue, ...unconfirmed.keys()];
    for (const [mutant, outcome] of unconfirmed) this.report(mutant, outcome);
    return [];
  }

  private async testMutant(mutant: LocatedMutant, tester: MutantTester): Promise<MutantOutcome | undefined> {
    this.listener.onStart(mutant);
    const selections = this.strategy.listSelections(mutant);
    let outcome = await this.tryFirstFile(mutant, selections[0] ?? [], tester);
    for (const tests of selections) {
      if (outcome) break;
      outcome = await tester.test(mutant, tests);
      if (outcome?.status === 'survived') this.survivors.set(mutant, tests);
    }
    this.kills.delete(mutant);
    if (outcome?.status === 'killed') {
      const { killer } = outcome;
      this.kills.set(mutant, { killer, wasFlaky: this.context.baseline.isFlaky(killer ?? WHOLE_COMMAND) });
      if (killer) this.context.prioritizer.recordKill(mutant, killer);
    }
    return outcome;
  }

  /** A kill is in doubt if its test has since turned out flaky, or no longer passes without any mutant. */
  private async retestDoubtfulKills(tester: MutantTester): Promise<void> {
    const kills = [...this.kills];
    const killers = kills.flatMap(([, { killer }]) => killer ?? []);
    // Only such a worker judges several mutants by one control.
    const hasSharedControls = tester.worker.isolatesAttempts && kills.length > 1;
    const doKillersPass = !hasSharedControls || (await tester.checkKillersPass(killers));
    tester.forgetControls();
    for (const [mutant, { killer = WHOLE_COMMAND, wasFlaky }] of kills) {
      if (!doKillersPass || (!wasFlaky && this.context.baseline.isFlaky(killer)))
        this.report(mutant, await this.testMutant(mutant, tester));
    }
  }

  /** Surviving a part of `tests` decides nothing. */
  private async tryFirstFile(
    mutant: LocatedMutant,
    tests: TestSelection,
    tester: MutantTester,
  ): Promise<MutantOutcome | undefined> {
    const firstFile = this.strategy.selectFirstFile?.(mutant) ?? [];
    if (firstFile.length === 0 || this.context.baseline.testIndex.includes(firstFile, tests))
      return undefined;
    const outcome = await tester.test(mutant, firstFile);
    return outcome?.status === 'survived' ? undefined : outcome;
  }

  private report(mutant: LocatedMutant, outcome: MutantOutcome | undefined): void {
    if (outcome) this.listener.onOutcome(mutant, outcome);
    else this.undecided.push(mutant);
  }

  /** A test that never reaches a mutant can still kill it, through a cache or what an earlier test left behind. */
  private async retestSurvivors(tester: MutantTester): Promise<void> {
    const { testIndex } = this.context.baseline;
    const findUntestedBy = (selection: TestSelection): LocatedMutant[] =>
      [...this.survivors].flatMap(([mutant, tests]) => (testIndex.includes(tests, selection) ? [] : mutant));
    const partlyTested = findUntestedBy(testIndex.allFiles);
    if (partlyTested.length === 0) return;
    const indirectTests = await this.strategy.selectIndirectTests(partlyTested, tester);
    const unconfirmed = findUntestedBy(indirectTests);
    if (unconfirmed.length > 0) this.listener.onStep('Confirming the mutants that no test caught');
    await this.confirm(unconfirmed, indirectTests, tester);
  }

  /** Usually all survive again, so they share one run. If that fails, each half gets its own. */
  private async confirm(mutants: LocatedMutant[], tests: TestSelection, tester: MutantTester): Promise<void> {
    if (mutants.length < 2) {
      for (const mutant of mutants) this.report(mutant, await tester.test(mutant, tests));
      return;
    }
    const attempt = await tester.tryTogether(mutants, tests);
    // One mutant can keep the tests from reaching another, so those that were not reached are tested again.
    const remaining = mutants.filter((mutant) => !attempt?.countHits(mutant));
    const half = remaining.length < mutants.length ? 0 : Math.floor(remaining.length / 2);
    await this.confirm(remaining.slice(0, half), tests, tester);
    await this.confirm(remaining.slice(half), tests, tester);
  }
}
