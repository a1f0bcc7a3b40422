// The events by which the runtime reports what a run depends on, so that its result can be reused.

/** Whose result depends on an input. With neither field, that of every test. */
export interface InputUser {
  testFile?: string;
  /** A linter used it, or the runner did only to find or compile a module, which its tests report themselves. */
  affectsNoTest?: boolean;
  /** With `affectsNoTest`: Vite compiled it for a worker. If no test file reports it, it counts for all. */
  isServed?: boolean;
  /** The project's settings or global set-up used it, and not the runner. It counts for every test. */
  isSetUp?: boolean;
}

/** `checked` is a look-up such as `stat`. `written` is reported only if the process had not used the path before. */
export type PathUse = 'read' | 'listed' | 'checked' | 'written';

export interface StartedProgram {
  file: string;
  args: string[];
  /** Its environment has the variables that load the runtime. */
  keepsRuntime: boolean;
}

export type InputEvent = InputUser &
  /** `path` is absolute. `isOld` says that a path outside the copy was there, and unchanged since the run began. */
  (
    | { event: 'input'; kind: 'path'; path: string; use: PathUse; isOld?: boolean }
    | ({ event: 'input'; kind: 'program' } & StartedProgram)
    /** This process records its inputs. `names` are those by which a shell may have started it. */
    | { event: 'input'; kind: 'process'; names: string[] }
    /** `what` completes "It used …". */
    | { event: 'input'; kind: 'unobservable'; what: string }
    /** Whether `testFile` has its modules to itself, and each of them is reported as it is loaded. */
    | { event: 'input'; kind: 'isolation'; isIsolated: boolean }
    /** With `skipsFiles`, the runner can leave out the test files that no change affects. A second event withdraws that. */
    | { event: 'input'; kind: 'runner'; skipsFiles: boolean }
  );

/** The part of plan.json that asks for these events. */
export interface InputPlan {
  /** Paths that start with one of these belong to Verdict or to a tool's cache, and are no input. */
  ignoredPrefixes: string[];
  /** The test files that need not run, since their results are reused. */
  skip: string[];
}
