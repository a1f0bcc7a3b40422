// Describes what a language provides for mutation testing.
import type { Node } from 'web-tree-sitter';
import type { Mutation } from '../../../model/mutant';
import type { Span } from '../../../model/positions';
import type { ProbePlacement } from '../../../model/statement';

export type MutationFinder = (root: Node, spans: Span[], skipCalls: string[]) => Mutation[];

export interface MutationSupport {
  /** Finds the mutations within `spans`. `skipCalls` holds globs for the functions whose calls are not mutated. */
  findMutations: MutationFinder;
  /** The same for the mutations that leave out an argument, which `findMutations` does not give. */
  findDroppedArguments: MutationFinder;
  /** Places a switch that chooses between the mutation and the original code at run time. Undefined if none fits. */
  placeSwitch(root: Node, mutation: Mutation): ProbePlacement | undefined;
  /** Places the counters that stop a mutant's endless loop. Empty if the runtime finds the loops itself. */
  placeLoopGuards(root: Node): ProbePlacement[];
}
