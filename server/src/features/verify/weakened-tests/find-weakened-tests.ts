// Finds the tests that a change deletes or skips although they would fail on its code, and returns their labels.
import { testLabel } from '../../../model/test';
import type { VerificationContext } from '../verification-context';
import { findFailingRemovedDoctests, findNewlySkippedTests } from './disabled-by-source';
import type { TestedChange } from '../tested-change';
import { findFailuresHiddenByTestEdits } from './disabled-by-test-edits';

export interface WeakenedTests {
  labels: string[];
  notes: string[];
}

export async function findWeakenedTests(
  testedChange: TestedChange,
  context: VerificationContext,
): Promise<WeakenedTests> {
  const labels = new Set<string>();
  for (const find of [findFailuresHiddenByTestEdits, findNewlySkippedTests, findFailingRemovedDoctests]) {
    for (const test of await find(testedChange, context)) labels.add(testLabel(test));
  }
  return { labels: [...labels], notes: [] };
}
