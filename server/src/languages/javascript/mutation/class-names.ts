// Groups the mutations in one expression that builds an element's CSS classes: one test of its result kills them all.
import type { Node } from 'web-tree-sitter';
import type { Mutation } from '../../../model/mutant';
import { getCalleeName } from '../../shared/syntax/call-kinds';
import { getAncestors } from '../../shared/syntax/nodes';

function buildsClassNames(node: Node): boolean {
  if (node.type === 'jsx_attribute') return /^class(Name)?$/.test(node.firstChild?.text ?? '');
  return /^(cn|cx|clsx|class[nN]ames|twMerge|cva)$/.test(getCalleeName(node) ?? '');
}

export function groupByClassName(mutation: Mutation, root: Node): Mutation {
  const node = root.namedDescendantForIndex(mutation.span.start, mutation.span.end);
  const expression = node && getAncestors(node).findLast(buildsClassNames);
  return expression ? { ...mutation, group: expression.startIndex } : mutation;
}
