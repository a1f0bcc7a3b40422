// A suite, and what was observed in one run of it.
import type { FrameworkEvent } from './runtime/framework-protocol';
import type { InputEvent } from './runtime/input-protocol';
import type {
  FileAccess,
  FileWrite,
  LeftOutTest,
  HitOwner,
  PlainLoad,
  RecordedCall,
  TestResult,
  RunnerTotals,
} from './runtime/run-protocol';
import type { TrialRecord } from './runtime/trial-protocol';
import type { SetupProblem } from './setup-problem';
import type { ProbePlacement } from './statement';
import type { RunnerName, LanguageId, TestId } from './test';

export interface Probe {
  id: number;
  file: string;
  placement: ProbePlacement;
  /** No verdict depends on it, so a result that lacks it may be reused. */
  isOptional?: boolean;
}

/** A command that runs tests. */
export interface Suite {
  /** Relative to the root, which is `.`. */
  folder: string;
  command: string;
  /** Those of a git-ignored file that the project's command loads. They are never shown. */
  variables?: Partial<Record<string, string>>;
  /** The projects whose tests it is expected to run. */
  projects: SuiteProject[];
  /** The interpreter that `python` resolves to in the command. */
  python?: string;
  /** It belongs to an example that depends on the change. If it is red without the change too, it is left out. */
  isOptional?: boolean;
  /** The likely cause, should the command fail to start. */
  suspectedProblem?: SetupProblem;
}

export interface SuiteProject {
  folder: string;
  language: LanguageId;
  runner?: RunnerName;
}

/** What the code inside the tests reported. Paths are relative to the root. */
export interface Observations {
  /** The languages in which some process loaded the runtime. */
  started: Set<LanguageId>;
  interpreterVersions: Map<LanguageId, string>;
  /** Empty when no runner was seen, and the exit code is all that is known. */
  runners: Set<RunnerName>;
  /** The runners whose process started, each with its name and version. This does not depend on our hooks. */
  launched: Map<RunnerName, string>;
  /** How often the command started a runner, not counting its workers. */
  runnerSteps: number;
  /** The exit code of a runner that was made to exit 0. A `TestRun` has it only if no other step failed. */
  deferredExitCode?: number;
  /** What each runner counted, over all its processes. */
  totals: Map<RunnerName, RunnerTotals>;
  /** Options of the runner that may have left out tests in a way that we cannot see. */
  unknownOptions: Set<string>;
  /** The options that chose among the runner's projects, once for each start of the runner that had any. */
  projectFilters: Set<string>;
  /** The arguments and settings that chose tests. */
  selection: Set<string>;
  /** The project's own globs for test files, each with the text that such a file must contain. */
  testPatterns: Map<string, string>;
  collected: Set<string>;
  planned: TestId[];
  leftOut: LeftOutTest[];
  results: TestResult[];
  nothingToRun: boolean;
  /** For each probe that was hit, the tests that hit it; `undefined` is outside any test. */
  hits: Map<number, Set<HitOwner | undefined>>;
  /** The same for the sites of templates and migrations, by `formatSiteHit`. */
  siteHits: Map<string, Set<HitOwner | undefined>>;
  frameworkEvents: FrameworkEvent[];
  /** The recorded calls, each with the test that made it. */
  calls: (RecordedCall & { test?: TestId })[];
  trials: TrialRecord[];
  /** The files that were loaded or read, each with the test that was running. Only a run of the whole command has them. */
  fileAccesses: (FileAccess & { test?: TestId })[];
  /** What the run depended on, if its plan asked for that. */
  inputs: InputEvent[];
  /** The probes that the runtime could not insert. */
  unplaced: Set<number>;
  /** Changed files, each with another copy of it that was loaded. */
  otherCopies: Map<string, string>;
  /** Why some code may have run without being observed. */
  unobserved: Map<LanguageId, string>;
  /** The files that a runner compiled with probes in memory. */
  servedInMemory: Set<string>;
  /** Some process or thread may have run those files from the disk, without their probes. */
  hasUnprobedLoad: boolean;
  /** Where a runner loaded one of those files without its probes. */
  plainLoads: PlainLoad[];
  /** In a request to a runner session, how often each mutant's switch was reached. */
  switches: Map<number, number>;
  /** The highest number of times that one test reached one switch. */
  maxHitsInTest: number;
  /** The request was stopped in an endless loop. */
  hasEndlessLoop: boolean;
  /** The tests used something that another run could be using: a socket, a program, a file outside the copy. */
  usedSharedResource: boolean;
  /** Writes outside the copy that the tests made with no mutant active. */
  observedWrites: FileWrite[];
  /** Writes outside the copy that were blocked because a mutant was active. */
  refusedWrites: FileWrite[];
}

export interface TestRun extends Observations {
  /** How the results that we saw differ from the runner's own totals. */
  discrepancy?: string;
  /** Undefined when it ran out of time or memory. */
  exitCode: number | undefined;
  /** The end of what it printed. */
  output: string;
  durationMs: number;
  /** The most memory that its processes were seen to hold. */
  peakBytes: number;
  /** Set if the results of some test files come from an earlier run. That run may have lacked optional probes. */
  reused?: { files: number; isWhole: boolean; lacksProbes: boolean };
}

/** Titles are joined with spaces, since jest identifies a running test that way. */
export function testKey({ file, name }: TestId): string {
  return `${file}\0${name.replaceAll(' > ', ' ')}`;
}

export function listFailures(run: TestRun): TestResult[] {
  return uniqueTests(run.results.filter(({ outcome }) => outcome === 'failed'));
}

/** The file accesses of the tests that passed, and those outside any test. */
export function listPassingAccesses({ fileAccesses, results }: TestRun): TestRun['fileAccesses'] {
  const notPassed = new Set(results.filter(({ outcome }) => outcome !== 'passed').map(testKey));
  return fileAccesses.filter(({ test }) => !test || !notPassed.has(testKey(test)));
}

export function uniqueTests<T extends TestId>(tests: T[]): T[] {
  return [...new Map(tests.map((test) => [testKey(test), test])).values()];
}

/** Whether the command may run a test in several of its steps, as `DB=a pytest && DB=b pytest` does. */
export function mayRepeatTests({ runnerSteps, results }: TestRun): boolean {
  return runnerSteps > 1 && uniqueTests(results).length < results.length;
}

export function withoutTests<T extends TestId>(tests: T[], others: TestId[]): T[] {
  const keys = new Set(others.map(testKey));
  return tests.filter((test) => !keys.has(testKey(test)));
}

/** `command-failed` is a non-zero exit with no failing test, as from a linter or a coverage threshold. */
export type RunStatus = 'passed' | 'tests-failed' | 'command-failed' | 'stopped';

/** A failure that was seen counts even if the command exits 0, or later runs out of time. */
export function classifyRun(run: TestRun): RunStatus {
  if (run.results.some(({ outcome }) => outcome === 'failed')) return 'tests-failed';
  if (run.exitCode === undefined) return 'stopped';
  return run.exitCode === 0 || run.nothingToRun ? 'passed' : 'command-failed';
}

export function isGreen(run: TestRun): boolean {
  return classifyRun(run) === 'passed';
}

/** Whether `result` is the declared test of that name, or one of its parameter sets. */
export function matchesDeclaredTest(result: TestId, declared: TestId): boolean {
  return (
    result.file === declared.file &&
    (result.name === declared.name || result.name.startsWith(`${declared.name}[`))
  );
}
