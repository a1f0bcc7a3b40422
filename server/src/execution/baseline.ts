// What a suite does on the unaltered candidate. The runs of mutants, and of variants that lack a hunk, are judged by it.
import type { MutantKill } from '../model/mutant';
import {
  classifyRun,
  listFailures,
  mayRepeatTests,
  type Suite,
  type TestRun,
  testKey,
  withoutTests,
} from '../model/run';
import type { FileWrite } from '../model/runtime/run-protocol';
import type { TestId } from '../model/test';
import { findRunner } from './runners/registry';
import { selectWholeFiles, TestIndex, type TestSelection } from './test-index';

/** A suite, its green run, and the run that carried the probes. */
export interface BaselineRuns {
  suite: Suite;
  run: TestRun;
  probed?: TestRun;
  /** The runs were of some test files, and no other file is of interest. */
  isPartial?: boolean;
}

/** How a run of altered code ended. */
export type AlteredRunOutcome =
  | { kind: 'passed' }
  /** It ran out of time or memory. */
  | { kind: 'stopped' }
  /** No test failed, but some that were asked for did not run. */
  | { kind: 'inconclusive' }
  | { kind: 'write-refused'; write: FileWrite }
  | { kind: 'endless-loop'; test?: TestId }
  /** `kills` has every test that failed, and `passed` those that passed in the same run. */
  | { kind: 'failed'; test?: TestId; by: MutantKill['by']; kills?: MutantKill[]; passed?: TestId[] };

const CRASHED: AlteredRunOutcome = { kind: 'failed', by: 'crash' };

/** Each runner that started also finished its tests, so it was another step of the command that failed. */
function haveRunnersPassed({ runners, totals, planned, results }: TestRun): boolean {
  const hasFinished = runners.size > 0 && [...runners].every((runner) => totals.get(runner)?.failed === 0);
  return hasFinished && results.length > 0 && withoutTests(planned, results).length === 0;
}

export class Baseline {
  readonly suite: Suite;
  readonly run: TestRun;
  readonly probed: TestRun | undefined;
  readonly isPartial: boolean;
  readonly testIndex: TestIndex;
  /** The suite's runner, if it has only one. */
  readonly runner: ReturnType<typeof findRunner>;
  /** More than any run of altered code should need, however its tests are chosen. */
  readonly limits: { timeoutMs: number; maxBytes: number };
  private readonly writes = new Map<string, FileWrite>();
  private readonly flakyTests = new Set<string>();
  /** By test key, whether any test of that name passed. */
  private readonly passes = new Map<string, boolean>();

  constructor({ suite, run, probed, isPartial = false }: BaselineRuns) {
    this.isPartial = isPartial;
    this.suite = suite;
    this.run = run;
    this.probed = probed;
    this.testIndex = new TestIndex(run.results, probed?.hits);
    for (const result of run.results)
      this.passes.set(testKey(result), result.outcome === 'passed' || this.hasPassed(result) === true);
    const runner = run.runners.size === 1 ? findRunner([...run.runners][0]) : undefined;
    // A session keeps only the command's first runner alive, so it would miss a test that fails in a later step.
    this.runner = runner && mayRepeatTests(run) ? { ...runner, session: undefined } : runner;
    this.limits = { timeoutMs: run.durationMs * 3 + 3000, maxBytes: run.peakBytes * 3 + 1024 ** 3 };
  }

  /** What the tests were seen to write outside the isolated copy. Altered code may write that much and no more. */
  get allowedWrites(): FileWrite[] {
    return [...this.writes.values()];
  }

  /** `writes` must come from a run of the unaltered code. */
  allowWrites(writes: FileWrite[]): void {
    for (const write of writes) this.writes.set(`${write.operation}\0${write.file}`, write);
  }

  /** Undefined for a test that the baseline has no result of. */
  hasPassed(test: TestId): boolean | undefined {
    return this.passes.get(testKey(test));
  }

  /** A key by which a test is recognised in another run. A test whose name varies between runs has its file's. */
  identify(test: TestId): string {
    return testKey(this.passes.has(testKey(test)) ? test : { file: test.file, name: '' });
  }

  /** The smallest selection that runs these tests, if the runner can be given one. */
  selectOnly(tests: TestId[]): TestSelection | undefined {
    const files = new Set(this.testIndex.allFiles.map(({ file }) => file));
    if (!this.runner?.selectsFiles || tests.some(({ file }) => !files.has(file))) return undefined;
    const areNamesKnown = tests.every((test) => test.name && this.hasPassed(test));
    return areNamesKnown ? this.testIndex.expand(tests) : selectWholeFiles(tests);
  }

  /** For a test that has both passed and failed on the same code. */
  noteFlaky(test: TestId): void {
    this.flakyTests.add(this.identify(test));
  }

  isFlaky(test: TestId): boolean {
    return this.flakyTests.has(this.identify(test));
  }

  /** Classifies a run of altered code that was asked for `tests`. */
  classify(run: TestRun, tests: TestSelection): AlteredRunOutcome {
    // Whatever the tests did next may have been caused by the refusal.
    const [write] = run.refusedWrites;
    if (write) return { kind: 'write-refused', write };
    const kills = listFailures(run).map(({ file, name, failure }): MutantKill => ({
      test: { file, name },
      by: failure?.by ?? 'crash',
    }));
    const bestKill = kills.find(({ by }) => by === 'assertion') ?? kills[0];
    if (run.hasEndlessLoop) return { kind: 'endless-loop', test: bestKill?.test };
    if (bestKill) {
      const passes = run.results.filter(({ outcome }) => outcome === 'passed');
      return { kind: 'failed', ...bestKill, kills, passed: withoutTests(passes, listFailures(run)) };
    }
    if (classifyRun(run) === 'stopped') return { kind: 'stopped' };
    if (this.run.runners.size === 0) return run.exitCode === 0 ? { kind: 'passed' } : CRASHED;
    // The exit code alone is no kill, since a coverage threshold changes it too.
    if (this.hasRunAll(run, tests)) return { kind: 'passed' };
    return run.exitCode === 0 || haveRunnersPassed(run) ? { kind: 'inconclusive' } : CRASHED;
  }

  private hasRunAll(run: TestRun, tests: TestSelection): boolean {
    const finished = new Set(run.results.map(testKey));
    if (finished.size === 0) return false;
    const expected = this.testIndex.expand(tests);
    const missing = expected.filter((test) => !finished.has(testKey(test)));
    if (missing.length === 0) return true;
    // In a file that is selected whole, names may differ from run to run, and a test may skip itself.
    const ranFiles = new Set(run.results.map(({ file }) => file));
    const isWholeFile = ({ file }: TestId): boolean =>
      ranFiles.has(file) && tests.some((test) => test.file === file && !test.name);
    return missing.every(isWholeFile) && (finished.size >= expected.length || classifyRun(run) === 'passed');
  }
}
