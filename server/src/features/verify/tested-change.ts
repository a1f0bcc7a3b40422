// A change together with the outcome of its suites, for the steps that follow the first run.
import type { ClassifiedFile } from '../../model/change';
import type { TestResult } from '../../model/runtime/run-protocol';
import type { AnalyzedFile } from './analyze-files';
import type { TestEdits } from './suite/test-edits';
import type { SuiteOutcome } from './suite/run-suite';

export interface TestedChange {
  files: ClassifiedFile[];
  analyzedFiles: AnalyzedFile[];
  edits: TestEdits;
  outcomes: SuiteOutcome[];
  /** The results of all suites on the candidate, without probes in its files. */
  results: TestResult[];
}
