// Everything that differs between test runners. Other code asks a spec, and never compares a runner's name.
import type { ProjectFiles } from '../../model/project-files';
import type { Suite } from '../../model/run';
import type { SetupProblem } from '../../model/setup-problem';
import type { RunnerName } from '../../model/test';
import type { Interpreter } from './python/interpreter';

/** A folder that may be a project with a suite. */
export interface ProjectFolder {
  folder: string;
  project: ProjectFiles;
  /** The project without the change. */
  base: ProjectFiles;
  /** The nearest project in this language above any file of the repository. */
  findProjectFolder: (file: string) => string;
  /** Its files in this language. */
  files: string[];
  /** The files in it that a runner may collect. */
  testFiles: string[];
  python: Interpreter | undefined;
}

/** A part of the project's own way to test that a command leaves out. */
export interface Omission {
  /** A clause for the report. */
  text: string;
  /** It `narrows` the suite if it probably holds tests whose absence no run would show, and else makes the scope `unknown`. */
  effect: 'narrows' | 'unknown';
}

/** What a step before the tests gives them. */
export interface StepEffect {
  kind: 'variables' | 'database' | 'static-files' | 'removal' | 'unknown';
  /** Of the variables that it sets. */
  names: readonly string[];
  /** The step is started, and is left out only if the runtime reports that it stopped this command. */
  confinedCommand?: string;
}

/** A step of the project's own command that is not run, and without which a test may fail. */
export interface LeftOutStep extends StepEffect {
  /** For the report. */
  text: string;
}

export interface DetectedSuite extends Suite {
  omissions?: Omission[];
  leftOutSteps?: LeftOutStep[];
}

/** A command at the root of a workspace that tests several of its packages at once. */
export interface SharedCommand {
  folder: string;
  /** This package's name in the command. Undefined for the root, which stands for all packages. */
  member: string | undefined;
  /** The package's own command would lack something, such as a build. */
  isNeeded: boolean;
  formatCommand(members: string[] | undefined): string;
  note: string;
}

export interface DetectedCommand {
  command: string;
  /** The commands that it is made of, each of which starts one runner or script. */
  parts?: Pick<DetectedCommand, 'command' | 'runner' | 'variables'>[];
  shared?: SharedCommand;
  /** Says where the command came from. */
  note?: string;
  omissions?: Omission[];
  leftOutSteps?: LeftOutStep[];
  variables?: Suite['variables'];
  /** Undefined for a script that starts no known runner. */
  runner: RunnerName | undefined;
  /** It drives a browser against an application that must be running. */
  isEndToEnd?: boolean;
  /** Why the command cannot start. */
  problem?: SetupProblem;
  /** The likely cause, should the command fail to start. */
  suspectedProblem?: SetupProblem;
}

/** How a runner behaves when it is kept alive between runs. */
export interface SessionSupport {
  /** Each request runs in a fork, so what its tests opened ends with it, and it can import the project anew. */
  forks: boolean;
  /** A request can leave nothing in memory for the next one. */
  isolatesRequests: boolean;
  /** It can run a test file that it was not started with. */
  loadsAnyFile: boolean;
  /** Roughly what a request costs besides its tests. */
  overheadMs: number;
}

export interface RunnerSpec {
  name: RunnerName;
  /** The word of a command line that starts it. */
  commandWord: RegExp;
  /** The command that runs a project's suite, if the project uses this runner. */
  detect(folder: ProjectFolder): DetectedCommand | undefined;
  /** A run can be limited to some test files. */
  selectsFiles: boolean;
  /** It loads the project anew for each test file. If not, a test can pass state to the tests of other files. */
  isolatesFiles: boolean;
  /** It can compile probes that are handed to it in memory, so one run both checks and measures the change. */
  takesProbesInMemory: boolean;
  /** Undefined if it cannot be kept alive on this system. */
  session?: SessionSupport;
  /** For trials it is kept alive in another way, in which it loads only the test files anew. */
  hasTrialServer?: true;
  /** The options that its settings add to every command line, by where they stand. For a run that is not observed. */
  readConfiguredOptions?(folder: string, project: ProjectFiles): [place: string, words: string[]][];
}
