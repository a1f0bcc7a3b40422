// The purposes for which a suite's command is started. Each becomes a different plan for the runtime.
import type { Probe } from '../model/run';
import type { FileWrite } from '../model/runtime/run-protocol';
import type { TestId } from '../model/test';

/** The command as the project wrote it, with any linter or type checker that it runs. */
interface SuiteScenario {
  kind: 'suite';
  probes?: Probe[];
  /** Hand text probes to the runner's compiler instead of writing them. They count only where it takes them. */
  probesInMemory?: boolean;
}

/** The command with nothing attached to its runner, to find out whether our hooks are what breaks it. */
interface UnobservedScenario {
  kind: 'unobserved';
}

/** What the scenarios below have in common. In all of them, linters and type checkers exit at once. */
interface TestsOnly {
  /** The test files whose results matter, if not all do. A runner may run the others too. */
  files?: string[];
  probes?: Probe[];
  /** The command goes on after a runner that fails. Its exit code is then that runner's. */
  runsAllSteps?: boolean;
}

interface SelectionScenario extends TestsOnly {
  kind: 'selection';
  /** The tests to run within `files`, where the runner can choose. */
  tests?: TestId[];
  /** The tests to leave out, where the runner can. */
  omit?: TestId[];
}

/** Code that nobody wrote. It stops at the first failure, and may not write outside the isolated copy. */
interface MutantScenario extends TestsOnly {
  kind: 'mutant';
  tests?: TestId[];
  /** Exceptions to that rule. Undefined in a control run, whose writes are recorded instead of refused. */
  allowedWrites?: FileWrite[];
  /** A pass may stand for a later run. Not so for a real mutant, whose runs are repeated to confirm each other. */
  isReusable?: boolean;
}

/** The probes stand at the start of functions, and record the arguments of each call. Writes are recorded too. */
interface TraceScenario extends TestsOnly {
  kind: 'trace';
}

/** The tests of `files` are varied copies, which report what they could assert. Like mutants, they are guarded. */
interface TrialsScenario extends TestsOnly {
  kind: 'trials';
  allowedWrites: FileWrite[];
}

/** The one test file connects to `address` and evaluates the calls that it is sent. */
interface EvaluatorScenario extends TestsOnly {
  kind: 'evaluator';
  address: string;
}

/** The runner connects to `address`, stays alive, and runs tests on request. */
export interface SessionScenario extends TestsOnly {
  kind: 'session';
  address: string;
  /** Each request imports the project anew. */
  reloads: boolean;
  /** The files change between requests. Otherwise they are fixed, and the probes are mutant switches. */
  live?: boolean;
  /** Given when the requests run mutants, with the meaning that it has in a mutant scenario. */
  mutant?: { allowedWrites?: FileWrite[] };
  /** The requests run trials, as in a trials scenario. */
  trials?: boolean;
}

export type Scenario =
  | SuiteScenario
  | UnobservedScenario
  | SelectionScenario
  | MutantScenario
  | TraceScenario
  | TrialsScenario
  | EvaluatorScenario
  | SessionScenario;

/** The scenarios whose passes may be reused. */
export type ReusableScenario = SuiteScenario | SelectionScenario | MutantScenario;

export function isReusableScenario(scenario: Scenario): scenario is ReusableScenario {
  return scenario.kind === 'mutant'
    ? scenario.isReusable === true
    : ['suite', 'selection'].includes(scenario.kind);
}

/** Runs the tests of `files`, or all tests for `'all'`. Without `files`, runs the whole command. */
export function selectFiles(files: string[] | 'all' | undefined, probes?: Probe[]): Scenario {
  if (files === undefined) return { kind: 'suite', probes };
  return { kind: 'selection', files: files === 'all' ? undefined : files, probes };
}

export function listProbes(scenario: Scenario): Probe[] {
  return scenario.kind === 'unobserved' ? [] : (scenario.probes ?? []);
}
