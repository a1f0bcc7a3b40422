// Defines the request to verify a change, and the result that the hosts and reports receive.
import type { TestAudit } from './results/test-audit';
import type { ProjectTree } from './change';
import type { FileDiff } from './results/file-diff';
import type { Finding } from './results/finding';
import type { TestedMutant } from './mutant';
import type { SettingAddition, SetupProblem } from './setup-problem';
import type { ReasonCode, Report } from './results/report';
import type { RunnerName, LanguageId, TestId } from './test';
import type { Range } from './positions';
import type { WitnessResult } from './results/witness-result';

/** The four ways to name a change. */
export type ChangeSource =
  | { kind: 'working-tree' }
  | { kind: 'staged' }
  | { kind: 'base'; ref: string }
  | { kind: 'patch'; name: string; content: Buffer | WholeFileEdit[] };

/** A file's whole new text. If `text` is undefined, the file is deleted. */
export interface WholeFileEdit {
  path: string;
  text: string | undefined;
}

/** Values from command-line options, tool arguments or editor settings. They override verdict.json. */
export interface ConfigOverrides {
  testCommand?: string;
  python?: string;
  /** The virtual environment's interpreter that is selected in the editor. Here verdict.json takes precedence. */
  editorPython?: string;
  /**
   * A global interpreter that is selected in the editor. verdict.json and the project's environment take
   * precedence.
   */
  editorSystemPython?: string;
  /** Seconds for one run of a suite. */
  timeout?: number;
  jobs?: number;
  /** Added to those of verdict.json. */
  knownFailures?: string[];
}

export interface VerifyRequest {
  /** Any folder of the repository. */
  folder: string;
  mode: ChangeSource;
  overrides: ConfigOverrides;
  mutate: boolean;
  flakyCheck: boolean;
  witness?: boolean;
  /** Results of earlier verifications may stand for runs whose inputs are unchanged. */
  reuse?: boolean;
  /** Test only this share of the mutants. */
  shard?: Shard;
  /** Also build each file's diff, for the HTML report. */
  includesDiffs?: boolean;
}

export interface Shard {
  /** From 1 to `count`. */
  index: number;
  count: number;
}

export interface TaskContext {
  /** Aborting ends every process; `verify` then rejects with the signal's reason. */
  signal: AbortSignal;
  /** A short phrase for a progress bar: "Running pytest", "Mutant 3 of 12". */
  onProgress?: (message: string) => void;
  /** Commands and their output, for a log. */
  onLog?: (text: string) => void;
}

/** What is known of one changed statement. */
export interface StatementEvidence {
  /** The statement, or only the header of one that has a body. */
  range: Range;
  status: 'covered' | 'uncovered' | 'excluded' | 'unknown';
  /** The passing tests that ran the statement. A covered statement has none if it ran at import or in a fixture. */
  tests: TestId[];
  /** Its changed branches that were measured. Set only if the statement ran. */
  branches?: BranchEvidence[];
}

export interface BranchEvidence {
  range: Range;
  /** What must hold to take the branch. */
  condition: string;
  isTaken: boolean;
  tests: TestId[];
}

export interface FileEvidence {
  file: string;
  /** The candidate's text, to which every range in this file refers. */
  text: string;
  /** Every added or edited line. A line outside all of `statements` has no effect at run time. */
  changedLines: number[];
  statements: StatementEvidence[];
  /** The innermost named function around each of `statements`. */
  functions: { name: string; range: Range }[];
}

/** Which tests ran and which changed statements they reached, for the test audit. */
export interface AuditRunEvidence {
  evidence: FileEvidence[];
  ran: TestId[];
}

/** A suite that was run. */
export interface SuiteSummary {
  /** Relative to the root; empty for the root itself. */
  folder: string;
  command: string;
  /** The Python that the command ran with, if any. */
  interpreter?: string;
  durationMs: number;
  /** The runners that were seen in the run, or else those that were detected. */
  frameworks: Partial<Record<LanguageId, RunnerName>>;
}

/** One rule of the verdict table that applies. */
export interface VerdictReason {
  code: ReasonCode;
  text: string;
}

/** A verdict with all that was found. Unlike the report, nothing here is capped. */
export interface VerificationResult {
  report: Report;
  /** The first one decides the verdict. */
  reasons: VerdictReason[];
  findings: Finding[];
  /** The changed source files. */
  files: FileEvidence[];
  mutants: TestedMutant[];
  witness: WitnessResult | undefined;
  audit: TestAudit;
  suites: SuiteSummary[];
  /** Only neutral files and inert lines changed, or nothing did. */
  inert: boolean;
  /** What verdict.json could declare to settle an UNPROVEN verdict. */
  settingAdditions: SettingAddition[];
  /** One for each changed file, if they were asked for. */
  diffs?: FileDiff[];
}

/** A result together with the project that it is about. A result merged from shards has no project. */
export interface LocalVerification extends VerificationResult {
  /** The repository's root, absolute and with links resolved. */
  root: string;
  obstacle: SetupProblem | undefined;
  /** The candidate's files. */
  project: ProjectTree;
}

/** The part of a verification that is needed to write a new test. */
export type VerifiedProject = Pick<LocalVerification, 'root' | 'files' | 'suites' | 'project'>;
