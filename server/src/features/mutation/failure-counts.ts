// Counts how often each test has failed with one mutant since it last passed with it. One failure may be chance.
import type { AlteredRunOutcome, Baseline } from '../../execution/baseline';
import { testKey } from '../../model/run';
import type { MutantKill } from '../../model/mutant';
import type { TestId } from '../../model/test';

export type FailedOutcome = Extract<AlteredRunOutcome, { kind: 'failed' }>;

/** Stands for the command, when it fails and no test can be named. */
export const WHOLE_COMMAND: TestId = { file: '', name: '' };

const FAILURES_FOR_KILL = 2;
/** For a test that has been seen both to pass and to fail on the same code. */
const FAILURES_FOR_KILL_BY_FLAKY_TEST = 5;

export function listKills({ kills, by }: FailedOutcome): MutantKill[] {
  return kills ?? [{ test: WHOLE_COMMAND, by }];
}

export class FailureCounts {
  /** The tests that have failed with the mutant and then passed with it. */
  readonly flakyTests: TestId[] = [];
  private readonly failures = new Map<string, MutantKill & { count: number }>();

  constructor(private readonly baseline: Baseline) {}

  /** Returns the failures of this attempt that have now happened often enough to be kills. */
  add(outcome: FailedOutcome): MutantKill[] {
    const passed = new Set(outcome.passed?.map(testKey));
    this.notePasses((test) => passed.has(testKey(test)));
    const kills = listKills(outcome).map((kill) => ({ kill, key: this.baseline.identify(kill.test) }));
    const earlier = new Map(this.failures);
    return kills.flatMap(({ kill, key }) => {
      const { count = 0, by = 'assertion' } = earlier.get(key) ?? {};
      const repeated = { test: kill.test, by: by === 'crash' ? by : kill.by };
      this.failures.set(key, { ...repeated, count: count + 1 });
      const needed = this.baseline.isFlaky(kill.test) ? FAILURES_FOR_KILL_BY_FLAKY_TEST : FAILURES_FOR_KILL;
      return count + 1 >= needed ? repeated : [];
    });
  }

  /** For an attempt with the same tests as the earlier ones. */
  notePasses(hasPassed: (test: TestId) => boolean): void {
    for (const [key, { test }] of this.failures) {
      if (!hasPassed(test)) continue;
      this.failures.delete(key);
      this.flakyTests.push(test);
      this.baseline.noteFlaky(test);
    }
  }

  clear(): void {
    this.failures.clear();
  }
}
