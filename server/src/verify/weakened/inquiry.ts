import type { ClassifiedFile } from '../../model/change';
import type { TestResult } from '../../model/events';
import type { Examined } from '../examine';
import type { TestEdits } from '../test-edits';
import type { SuiteOutcome } from '../tests';

export interface Inquiry {
  files: ClassifiedFile[];
  examined: Examined[];
  edits: TestEdits;
  outcomes: SuiteOutcome[];
  /** Of the candidate's own tests. */
  results: TestResult[];
}

export const wordsOf = (text: string): string[] => text.match(/[^\W\d][\w$]*/g) ?? [];
