// Picks out the mutants that keep an extraction from being proven, and says how to flag them.
import { formatFlagCommand } from '../flag';
import { groupBy } from '../group-by';
import type { Behavior, UnresolvedGap } from './function-results';

/** No test catches it, and no full search has shown that it may be equivalent. */
export function isBlockingMutant(gap: UnresolvedGap): gap is UnresolvedGap & Behavior {
  return gap.id !== undefined && gap.status !== 'candidate-equivalent';
}

/** One command for each file. */
export function formatFlagCommands(mutants: Behavior[]): string[] {
  return [...groupBy(mutants, ({ file }) => file).values()].map(([first, ...others]) =>
    [formatFlagCommand(first), ...others.map(({ id }) => id), '--reason TEXT'].join(' '),
  );
}
