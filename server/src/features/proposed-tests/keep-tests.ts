// Intersects lists of tests.
import { withoutTests } from '../../model/run';
import type { TestId } from '../../model/test';

export function keepTests<T extends TestId>(tests: T[], wanted: TestId[]): T[] {
  return withoutTests(tests, withoutTests(tests, wanted));
}
