// Defines mutants and their outcomes. A mutant is a small deliberate edit of the source that a good test would fail on.
import type { FileWrite } from './runtime/run-protocol';
import type { TestId } from './test';
import type { Range, Span } from './positions';

export const MUTANT_EXPLANATION = 'A mutant is a small deliberate edit that should make a test fail.';

/** The edit itself, before it is given an id and tests. */
export interface Mutation {
  /** Covers only the operator, literal or expression that is replaced. */
  span: Span;
  replacement: string;
  /** A sentence that says what a test must check to kill the mutant. */
  hint: string;
  /** For a boundary mutant, the condition under which it differs from the original, as code: `size == limit`. */
  condition?: string;
  /** The edit changes one of several independent literals in a list or a mapping. */
  isEntry?: boolean;
  /** For an edit that leaves out an argument: its name, or else its position. */
  argument?: { callee: string; key: string | number };
  /** The offset of the expression around it, if one test would kill all the mutants in there. */
  group?: number;
}

export interface MutantKill {
  test: TestId;
  by: 'assertion' | 'crash';
}

export type MutantOutcome =
  /** `kills` lists the tests that failed repeatedly. It has one entry unless the run went on after the first failure. */
  | { status: 'killed'; killedBy: MutantKill['by']; killer?: TestId; kills?: MutantKill[] }
  /** The mutant survived, and a person has flagged it. */
  | { status: 'equivalent'; reason?: string }
  /** `refused` is a write outside the isolated copy that the mutant tried and that was blocked. */
  | { status: 'error'; refused?: FileWrite }
  /** `flakyTests` failed with the mutant, and then passed with it. One with no file stands for the whole command. */
  | { status: 'survived'; flakyTests?: TestId[] }
  /** `isEndlessLoop`: it was stopped by the count of its steps, and not by the clock. */
  | { status: 'timeout'; isEndlessLoop?: true };

export interface Mutant extends Mutation {
  /** Unchanged by edits elsewhere in the file. */
  id: string;
  file: string;
  range: Range;
  original: string;
  /** The passing tests that ran the mutated statement. */
  tests: TestId[];
}

export type TestedMutant = Mutant & MutantOutcome;
