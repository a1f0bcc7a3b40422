// Tests that a change gets rid of, and that would fail on its code.
import { testLabel } from '../../model/test';
import type { Context } from '../context';
import { silencedByDocstrings, silencedBySwitches } from './in-source';
import type { Inquiry } from './inquiry';
import { silencedByTests } from './old-tests';

export async function findWeakened(inquiry: Inquiry, context: Context): Promise<string[]> {
  const labels = new Set<string>();
  for (const find of [silencedByTests, silencedBySwitches, silencedByDocstrings]) {
    for (const test of await find(inquiry, context)) labels.add(testLabel(test));
  }
  return [...labels];
}
