// Defines the JSON report. docs/report.schema.json publishes this shape, so a field is never renamed or removed.
import type { FileLine } from '../positions';
import type { AuditReport } from './test-audit';
import type { WitnessReport } from './witness-result';

export type Verdict = 'SAFE' | 'UNSAFE' | 'UNPROVEN';

export type ReasonCode =
  | 'no-changes'
  | 'syntax'
  | 'imports'
  | 'tests-failed'
  | 'no-runner'
  | 'timeout'
  | 'baseline-red'
  | 'tests-weakened'
  | 'narrowed'
  | 'uncovered'
  | 'branch-untaken'
  | 'removal-unproven'
  | 'coverage-unknown'
  | 'nothing-to-attest'
  | 'flaky'
  | 'mutant-survived'
  | 'mutation-incomplete'
  | 'covered';

/** The result of the syntax, imports or tests check. A check that did not run counts as not passed. */
export interface CheckResult {
  passed: boolean;
  durationMs: number;
  blockingReason?: string;
}

export const CHECK_NOT_RUN: CheckResult = { passed: false, durationMs: 0, blockingReason: 'Not run.' };

export interface Truncation {
  shown: number;
  total: number;
}

export interface CoverageReport {
  tool: string;
  changedLinesCovered: boolean | 'unknown';
  unknownReason?: string;
  changedStatements: { total: number; covered: number };
  /** An `excluded` statement has a comment such as `pragma: no cover`, and does not affect the verdict. */
  uncovered: (FileLine & { excluded?: true })[];
  uncoveredTruncated?: Truncation;
  filesWithUncovered: number;
  untakenBranches: (FileLine & { arm: string })[];
  unprovenRemovals: FileLine[];
}

export interface TestScope {
  scope: 'full' | 'narrowed' | 'unknown';
  /** How the scope is known: from the run, from the command's text, or not at all because no test ran. */
  source: 'observed' | 'command' | 'none';
  /** What was left out, and by which flag, variable or file. */
  signals: string[];
}

export interface MutantReport extends FileLine {
  id: string;
  original: string;
  replacement: string;
  status: 'killed' | 'survived' | 'timeout' | 'error' | 'equivalent';
  killedBy?: 'assertion' | 'crash';
  hint?: string;
  /** For a survivor, flagged or not: the passing tests that ran the mutated code. */
  tests?: string[];
  testsTruncated?: Truncation;
  /** The reason in the mutant's flag. */
  reason?: string;
}

/** What was taken from earlier verifications, and not run again. */
export interface ReuseReport {
  /** Of the run of the suites on the change, which has `totalTestFiles`. */
  testFiles: number;
  totalTestFiles: number;
  /** The other runs that were reused wholly or in part, such as that of the base. */
  furtherRuns: number;
  mutants: number;
}

export interface Report {
  reportVersion: 1;
  engineVersion: string;
  verdict: Verdict;
  /** The first of `reasonCodes`. The rules in verdict.ts say what each code means. */
  reasonCode: ReasonCode;
  reasonCodes: ReasonCode[];
  reason: string;
  changedFiles: string[];
  testFilesChanged: string[];
  gates: { syntax: CheckResult; imports: CheckResult; tests: CheckResult };
  coverage: CoverageReport;
  /** `file` is the source file that needs the test. */
  missingTests: { file: string; hint: string }[];
  missingTestsTruncated?: Truncation;
  testScope: TestScope;
  /** The commands that ran, each with its folder, which is empty for the root. */
  suites: { folder: string; command: string; interpreter?: string }[];
  flakyTests?: string[];
  mutation?: { mutants: MutantReport[]; notRun: number };
  witness?: WitnessReport;
  audit: AuditReport;
  /** The changed files that no test can check, such as styles and tooling. */
  notChecked?: { file: string; why: string }[];
  reused?: ReuseReport;
  /** Remarks for the reader that do not affect the verdict. */
  notes: string[];
  /** Set by `--shard`. Only `verdict merge` of the same version can read `data`. */
  shard?: { index: number; count: number; change: string; checksum: string; data: unknown };
}
