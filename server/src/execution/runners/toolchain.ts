// Everything about running tests that differs between languages: their runners, variables and runtime.
import type { ProjectTree } from '../../model/change';
import type { ProjectFiles } from '../../model/project-files';
import type { Observations, Probe, Suite } from '../../model/run';
import type { RunPlan } from '../../model/runtime/run-protocol';
import type { ProbePlacement } from '../../model/statement';
import type { LanguageId } from '../../model/test';
import type { IsolatedCopy } from '../isolation/isolated-copy';
import type { Environment } from '../process/run-program';
import type { CodeTools } from './code-tools';
import type { DetectedCommand, ProjectFolder, RunnerSpec } from './runner-spec';

export interface PlanContext {
  suite: Suite;
  tree: ProjectTree;
  copyFolder: string;
  /** The source files under test, of any language. */
  sourceFiles: string[];
  probes: Probe[];
  /** The code has probes or a mutant in it, so a type error would say nothing about the change. */
  needsNoTypes: boolean;
}

export interface ActivationContext {
  suite: Suite;
  copy: Pick<IsolatedCopy, 'folder' | 'createScratchFolder' | 'redirectPaths' | 'redirectFolder'>;
  searchPath: string[];
  inherited: Environment;
}

export interface Activation {
  searchPath: string[];
  /** Laid over the inherited ones. */
  variables: Environment;
}

/** For a language whose tests may load a built or installed copy of a file. Files of other languages have no copies. */
export interface BuildSupport {
  /** Those of `files` from which `builtFiles` were built. */
  findOrigins(builtFiles: string[], files: string[]): string[];
  /** For each of `files`, the git-ignored build files that hold its code. */
  findBuiltCopies(files: string[], tree: ProjectTree): Map<string, string[]>;
  /** A probe that is hit when the built file is loaded. */
  placeLoadProbe(builtText: string): ProbePlacement;
  /** An installed copy of `file` whose text differs from it. */
  findStaleInstalledCopy(file: string, tree: ProjectTree): string | undefined;
}

export interface Toolchain {
  language: LanguageId;
  /** What users call the program that runs it. */
  programName: string;
  /** Its suites run with the project's own Python interpreter. */
  usesInterpreter: boolean;
  runners: RunnerSpec[];
  /** Chooses among `runners`, or a script of the project. */
  detectSuite(folder: ProjectFolder): Promise<DetectedCommand | undefined>;
  /** The dotted name by which an entry point or a setting refers to `file`. */
  toModuleName?(file: string, project: ProjectFiles): string;
  builds?: BuildSupport;
  /** Its formatter and its type checker, which only the commands that write code need. */
  loadCodeTools(): Promise<CodeTools>;

  /** The inherited variables that would lead its tools back to the user's tree. */
  droppedVariables: RegExp;
  /** The variable that seeds its hash order. */
  seedVariable?: string;
  /** Sets PATH and the variables so that the project's tools are found and every process loads our runtime. */
  activate(context: ActivationContext): Activation;
  /** Its part of plan.json. */
  plan(context: PlanContext): Partial<RunPlan>;
  /** Edits the files that would not work in a copy at `copyFolder`. */
  relocate?(tree: ProjectTree, suite: Suite, copyFolder: string): ProjectTree;

  /** `text` with text probes in it. Undefined if they would break it. */
  instrument?(file: string, text: string, probes: Probe[], runFolder: string): Promise<string | undefined>;
  /** Keeps a type checker from failing on a file that holds a mutant. */
  disableTypeChecks?(file: string, text: string): string;
  /** Removes the hits that its runtime may have given to the wrong test. */
  dropUnreliableHits?(observations: Observations, tree: ProjectTree): void;

  /** Matches the manifests and settings, which native tools read too. */
  startupFile: RegExp;
  /** What a runner reads only as it starts. A session is restarted when the result changes. */
  describeStartup(tree: ProjectTree, sourceFiles: string[]): string[];
  /** Laid over the environment of a session whose files change between requests. */
  liveSessionVariables?: Environment;
}
