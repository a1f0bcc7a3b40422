// The protocol between Verdict and its runtime inside users' tests: plan.json and request.json go to the runtime, and
// event files come back. The Python runtime reads and writes the same keys.
import type { AstProbePlacement } from '../statement';
import type { RunnerName, LanguageId, TestId } from '../test';
import type { FrameworkEvent } from './framework-protocol';
import type { InputEvent, InputPlan } from './input-protocol';
import type { TrialRecord } from './trial-protocol';
import type { ValueArgument, Value } from './value';

/** Lines start at 1, and columns count UTF-8 bytes, as in Python's `ast`. */
export interface PythonProbe {
  id: number;
  kind: AstProbePlacement['kind'];
  start: [line: number, column: number];
  end: [line: number, column: number];
  /** An expression's text, by which it is found in an f-string: before 3.12, positions there are unreliable. */
  text?: string;
  /** For a switch, the mutant's text. */
  replacement?: string;
}

/** What can be done to a file. Messages use these words after "tried to". */
export type FileOperation =
  | 'create'
  | 'overwrite'
  | 'append to'
  | 'truncate'
  | 'delete'
  | 'delete all of'
  | 'rename'
  | 'replace'
  | 'copy into'
  | 'link to'
  | 'change the attributes of'
  | 'open the database';

/** An operation on a file outside the isolated copy. The path is absolute, with its links resolved. */
export interface FileWrite {
  operation: FileOperation;
  file: string;
}

/** A file that a process loaded as code, or tried to read. */
export interface FileAccess {
  /** Relative to the root. For a `package`, the name under which it is imported. */
  file: string;
  /**
   * `original` is the user's own folder, reached in place of the isolated copy. `beside` is a path that leads out of
   * the project, and that exists for the user's folder but not for the copy. A `package` is an installed one.
   */
  place: 'copy' | 'original' | 'beside' | 'package';
  how: 'loaded' | 'read';
  /** The innermost file of the project on the call stack. Without one, a tool such as the runner opened the file. */
  reader?: string;
}

/** A runner that could not take the probes of `file` in memory loaded it, for `testFile` alone if that is given. */
export interface PlainLoad {
  file: string;
  testFile?: string;
}

/** plan.json. Folders are absolute; files are relative to the isolated copy. */
export interface RunPlan {
  root: string;
  copy: string;
  /** The copy's folders from which Python imports the project. */
  importRoots?: string[];
  /** The changed Python files, by the name under which each is imported. */
  modules?: Record<string, string>;
  /** Each with the SHA-1 of the bytes for which its probes were planned. */
  probes?: Record<string, { sha1: string; probes: PythonProbe[] }>;
  /** The files that may be templates or migrations, each with the SHA-1 of its text, with `\n` for line breaks. */
  hooked?: Record<string, string>;
  /** JavaScript files that are left as they are on disk, and that vitest and jest compile with probes. */
  inMemory?: Record<string, { plain: string; probed: string }>;
  /** The command starts vitest or jest once, as its last step, so no other step reads the runner's coverage report. */
  endsWithRunner?: boolean;
  /** The only test files whose results matter, if not all do. A runner may leave the others out. */
  only?: string[];
  /** The tests to run, where a runner can choose. Only for runs in which a missing test does no harm. */
  pick?: TestId[];
  /** The tests to leave out, where a runner can. Only for runs in which a missing test does no harm. */
  omit?: TestId[];
  /** Stop at the first failure. */
  bail: boolean;
  /** A runner that fails reports its exit code and exits 0, so that the command goes on to its next step. */
  runsAllSteps?: boolean;
  /** Linters and type checkers exit at once, with success, and no file access is reported. */
  testsOnly: boolean;
  /** The installed packages that are loaded are reported too. */
  recordsPackages?: boolean;
  /** All that the run depends on is reported. */
  inputs?: InputPlan;
  /** Attach nothing to the runner, to find out whether that is what breaks it. */
  unobserved?: boolean;
  /** TypeScript may be compiled file by file, without checking types. */
  skipTypes?: boolean;
  /** The runner connects to `address` and runs request.json for each line that it gets. Its probes are switches. */
  warm?: {
    address: string;
    /** Each request imports the project anew. */
    reloads: boolean;
    /** The files and the plan differ between requests, and the probes record hits instead. */
    live?: boolean;
  };
  /** A mutant may change files only in the copy's cache slot and in the `temporary` folders, and never in `root`. */
  writeGuard?: {
    temporary: string[];
    /** Given when a mutant is written into the files: the other writes that it may make, since the tests make them too. */
    allowedWrites?: FileWrite[];
  };
  /** One test file connects to `address` and evaluates calls. Its probes are both hit counters and switches. */
  evaluator?: { address: string };
  /** Its probes stand in functions, and report the arguments. */
  traces?: boolean;
  /** Its tests are trials. Its probes are both hit counters and switches. */
  trials?: boolean;
}

/** The switch in the body of each loop of a mutated file. It is never on. */
export const LOOP_GUARD = 0;

/** request.json: what a warm runner is to do next. Processes that its tests start read it too. */
export interface RunRequest {
  /** The switches that are on. With none, all are counted. */
  on: number[];
  /** In this order where the runner allows it, and with `bail` up to the first failure. */
  tests: TestId[];
  /** A test that reaches a switch that is on, or the loop guard, more often than this is in an endless loop. */
  maxHits: number;
  /** The writes outside the isolated copy that a mutant may make. */
  allowedWrites?: FileWrite[];
}

export interface TestFailure {
  output: string;
  /** In the test's file. */
  line?: number;
  by: 'assertion' | 'crash';
}

export interface TestResult extends TestId {
  outcome: 'passed' | 'failed' | 'skipped' | 'expected-failure';
  /** It passed, but not at its first try. */
  retried?: boolean;
  /** It, or one of its subtests, was skipped or expected to fail by code that ran with it, and not by its declaration. */
  skippedItself?: boolean;
  /** `index` counts all the subtests that were reported. */
  skippedSubtests?: { name: string; index: number }[];
  /** One of its fixtures failed. */
  setupFailed?: boolean;
  failure?: TestFailure;
  durationMs?: number;
}

/** A runner's own count of its tests, against which the results that we saw are checked. */
export interface RunnerTotals {
  passed: number;
  failed: number;
}

/** The `by` of a test that was left out because another is focused. */
export const FOCUS_CAUSE = '`.only`';

export interface LeftOutTest extends TestId {
  markers: string[];
  /** The flag, variable or file that left it out. */
  by: string;
}

/** The test that was running when a probe was hit. A hit outside any test belongs to the test file as a whole, if that is known, or to nobody. */
export interface HitOwner extends TestId {
  inFixture?: boolean;
}

/** One call of a traced function. */
export interface RecordedCall {
  probe: number;
  receiver?: Value;
  args: ValueArgument[];
}

/**
 * A line of an events file. A bare number is a hit of that probe, and a string a hit of that site, by the last owner
 * named in the same file.
 */
export type RunEvent =
  | number
  | string
  | FrameworkEvent
  | InputEvent
  | { event: 'owner'; owner?: HitOwner | null }
  | { event: 'started'; language: LanguageId; version: string }
  | { event: 'launched'; runner: RunnerName; label: string }
  | { event: 'runner-step' }
  | { event: 'deferred-exit'; code: number }
  | {
      event: 'session';
      runner: RunnerName;
      selection: string[];
      unknownOptions?: string[];
    }
  | { event: 'project-filter'; options: string }
  | ({ event: 'totals'; runner: RunnerName } & RunnerTotals)
  | { event: 'test-patterns'; globs: string[]; containing?: string }
  | { event: 'collected'; file: string }
  | { event: 'planned'; tests: TestId[] }
  | { event: 'left-out'; tests: LeftOutTest[] }
  | ({ event: 'result' } & TestResult)
  | { event: 'nothing-to-run' }
  | { event: 'unplaced'; probes: number[] }
  | { event: 'other-copy'; file: string; copy: string }
  | { event: 'switches'; hits: Record<number, number>; maxHitsInTest: number }
  | ({ event: 'call' } & RecordedCall)
  | ({ event: 'trial' } & TrialRecord)
  | ({ event: 'file' } & FileAccess)
  | { event: 'served'; file: string }
  | { event: 'unprobed-load' }
  | ({ event: 'plain-load' } & PlainLoad)
  | { event: 'endless-loop' }
  | { event: 'shared-resource' }
  | ({ event: 'write' | 'refused-write' } & FileWrite)
  | { event: 'unobserved'; language: LanguageId; cause: string };
