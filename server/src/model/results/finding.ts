// Defines findings, the problems and advice that a verification reports at a place in a file, and their levels.
import type { AuditFinding } from './test-audit';
import type { Mutant } from '../mutant';
import type { TestId } from '../test';
import type { Range } from '../positions';
import type { HunkResult } from './witness-result';

interface FindingBase {
  /** Relative to the root, with `/`. */
  file: string;
  /** In the candidate's text. */
  range: Range;
  /** One or two plain sentences. */
  message: string;
  /** The run that is under way has yet to confirm the finding. */
  provisional?: true;
}

export interface UncoveredStatement extends FindingBase {
  code: 'uncovered-statement';
  /** Set when the project excludes the statement from coverage. The finding then does not affect the verdict. */
  exclusion?: 'existing' | 'added';
  /** The entry in `missingTests`, if the usual one does not fit. Findings with the same hint share one entry. */
  hint?: string;
}

export interface UntakenBranch extends FindingBase {
  code: 'untaken-branch';
  /** The line of the conditional; `range` is the branch, or the condition when the branch is implicit. */
  line: number;
  /** The branch's short name: `true`, `false`, `loop body`, `loop end`, `right operand`, `function body`… */
  arm: string;
  /** Set if users do not think of the code as a branch. */
  subject?: 'handler' | 'element';
  /** What must hold to take the branch, in words and code on one line: "`x >= 10` is false". */
  condition: string;
}

export interface SurvivingMutant extends FindingBase {
  code: 'surviving-mutant';
  mutant: Mutant;
}

/** `range` is the failing assertion if the runner reports it, else the test, else the file's first line. */
export interface FailedTest extends FindingBase {
  code: 'test-failed' | 'flaky-test';
  test: TestId;
  output: string;
}

export interface PlainFinding extends FindingBase {
  code: 'unproven-removal' | 'syntax' | 'imports';
  /** The entry in `missingTests`, if the usual one does not fit. */
  hint?: string;
}

/** A hunk that the tests pass without, or whose result is inconclusive. */
export interface UnwitnessedHunk extends FindingBase {
  code: 'unwitnessed-hunk';
  hunk: HunkResult;
}

export type Finding =
  | UncoveredStatement
  | UntakenBranch
  | SurvivingMutant
  | FailedTest
  | PlainFinding
  | UnwitnessedHunk
  | (AuditFinding & FindingBase);

const ERROR_CODES = new Set<Finding['code']>(['syntax', 'imports', 'test-failed']);
const WARNING_CODES = new Set<Finding['code']>([
  'flaky-test',
  'uncovered-statement',
  'untaken-branch',
  'unproven-removal',
  'surviving-mutant',
]);

export function isExcludedFromCoverage(finding: Finding): boolean {
  return finding.code === 'uncovered-statement' && finding.exclusion !== undefined;
}

export type FindingLevel = 'error' | 'warning' | 'information';

/** An error makes a change UNSAFE, and a warning leaves it UNPROVEN. All else is advice. */
export function getFindingLevel(finding: Finding): FindingLevel {
  if (ERROR_CODES.has(finding.code)) return 'error';
  return WARNING_CODES.has(finding.code) && !isExcludedFromCoverage(finding) ? 'warning' : 'information';
}

export function filterFindings<Code extends Finding['code']>(
  findings: readonly Finding[],
  code: Code,
): (Finding & { code: Code })[] {
  return findings.filter((finding): finding is Finding & { code: Code } => finding.code === code);
}
