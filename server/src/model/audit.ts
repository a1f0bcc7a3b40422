// What the changed tests are worth as evidence. It is advice, and never a verdict's input.
import type { FileLine } from './report';
import type { Range } from './text';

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

export interface Audit {
  status: 'not_applicable' | 'missing' | 'weak' | 'present';
  mode: 'runtime_augmented' | 'heuristic_only';
  findings: AuditFinding[];
  /** What coverage files say of the changed lines. */
  runtime?: { uncovered: FileLine[] };
}
