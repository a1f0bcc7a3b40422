// Defines the result of the test audit, which looks for weak changed tests. It is advice and never affects the verdict.
import type { FileLine, Range } from '../positions';

export const AUDIT_RULES = [
  'missing-nearby-tests',
  'test-without-assertions',
  'snapshot-only-test',
  'mocked-changed-source',
  'unrelated-test-change',
  'copied-implementation-in-test',
  'happy-path-only-test',
  'heavy-mocking',
  'test-bloat',
] as const;

export type AuditRule = (typeof AUDIT_RULES)[number];

export interface AuditFinding {
  code: AuditRule;
  file: string;
  range: Range;
  /** What is wrong, and the next step. */
  message: string;
  severity: 'low' | 'medium' | 'high';
  /** The source that a test repeats. */
  copied?: { file: string; range: Range; block: string };
}

export interface TestAudit {
  status: 'not_applicable' | 'missing' | 'weak' | 'present';
  mode: 'runtime_augmented' | 'heuristic_only';
  findings: AuditFinding[];
  /** What the project's coverage files record for the changed lines. */
  runtime?: CoverageFileSummary;
}

export interface CoverageFileSummary {
  uncovered: FileLine[];
  /** The coverage files that mention a changed file. A coverage file is stale if it is older than such a file. */
  files: { file: string; format: 'lcov' | 'istanbul' | 'v8'; stale: boolean }[];
  notes: string[];
}

interface FileLineRange extends FileLine {
  endLine: number;
}

export interface AuditReport extends Omit<TestAudit, 'findings'> {
  findings: (FileLineRange &
    Pick<AuditFinding, 'severity' | 'message'> & {
      rule: AuditRule;
      copied?: FileLineRange & { block: string };
    })[];
}

export function toAuditReport({ status, mode, findings, runtime }: TestAudit): AuditReport {
  const toLineRange = ({ file, range }: { file: string; range: Range }): FileLineRange => ({
    file,
    line: range.start.line,
    endLine: range.end.line,
  });
  return {
    status,
    mode,
    findings: findings.map(({ code, severity, message, copied, ...location }) => ({
      rule: code,
      ...toLineRange(location),
      severity,
      message,
      ...(copied && { copied: { ...toLineRange(copied), block: copied.block } }),
    })),
    ...(runtime && { runtime }),
  };
}

export const NO_AUDIT: TestAudit = { status: 'not_applicable', mode: 'heuristic_only', findings: [] };
