// Defines the answer to a proposed test, and the error with which a step of the proof rejects it.
import type { Mutant } from '../../model/mutant';
import { takeLastLines } from '../../model/strings';
import type { TestId } from '../../model/test';
import type { TestGap } from '../function-analysis/test-gap';

const OUTPUT_LIMITS = { lines: 40, length: 3000 };

export type RejectionCode =
  | 'not-a-test'
  | 'existing-test-changed'
  | 'reads-source'
  | 'no-assertion'
  | 'nothing-to-close'
  | 'suite-not-green'
  | 'not-run'
  | 'test-failed'
  | 'unreliable'
  | 'writes-outside'
  | 'suite-broken'
  | 'not-reached'
  | 'mutant-survived';

export interface ClosedFinding {
  finding: TestGap;
  /** An assertion of this test fails on `mutant`. */
  test: TestId;
  mutant: Mutant;
}

export type ProposalVerdict =
  /** `details` are about the findings that the tests reach and do not close. */
  | { status: 'PROVEN'; closed: ClosedFinding[]; details: string[] }
  /** `details` may quote the project's code and its output. */
  | { status: 'REJECTED'; code: RejectionCode; reason: string; details: string[] };

/** The message gives the cause and the remedy. */
export class ProposalRejection extends Error {
  constructor(
    readonly code: RejectionCode,
    message: string,
    readonly details: string[] = [],
  ) {
    super(message);
  }
}

export function quoteOutput(output = ''): string[] {
  return output.trim() ? [takeLastLines(output, OUTPUT_LIMITS.lines).slice(-OUTPUT_LIMITS.length)] : [];
}
