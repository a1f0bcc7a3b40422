// One test, as it is read from the syntax tree of a test file.
import type { Span } from '../../../model/positions';
import type { TestTable } from './test-table';

export interface DeclaredTest {
  /** The name that the runner reports, without parameters. */
  name: string;
  span: Span;
  /** The test's body without white space, which identifies the test after a rename. */
  normalizedSyntax: string;
  /** The calls in the body other than assertions, without white space. */
  calls: string[];
  /** The outermost statements of the body. */
  statements: Span[];
  /** The values that the test runs with. A plain test has one empty row. Undefined if they cannot be read. */
  table?: TestTable;
}
