// Groups the mutations in one expression that builds an element's CSS classes: one test of its result kills them all.
import type { Node } from 'web-tree-sitter';
import type { Mutation } from '../../../model/mutant';
import { containsSpan } from '../../../model/positions';
import { getCalleeName } from '../../shared/syntax/call-kinds';
import { getAncestors } from '../../shared/syntax/nodes';
import { findComponent } from '../components/component';
import { flattenMarkup, sliceSpan } from '../components/markup';

function buildsClassNames(node: Node): boolean {
  if (node.type === 'jsx_attribute') return /^class(Name)?$/.test(node.firstChild?.text ?? '');
  return /^(cn|cx|clsx|class[nN]ames|twMerge|cva)$/.test(getCalleeName(node) ?? '');
}

/** The start of the `class` attribute of a component's markup that holds the mutation. */
function findClassAttribute({ span }: Mutation, root: Node): number | undefined {
  const component = findComponent(root);
  return (
    component &&
    flattenMarkup(component.markup.nodes).find(
      (node) =>
        containsSpan(node.span, span) && /^(:|v-bind:)?class\s*=/.test(sliceSpan(component.text, node.span)),
    )?.span.start
  );
}

export function groupByClassName(mutation: Mutation, root: Node): Mutation {
  const node = root.namedDescendantForIndex(mutation.span.start, mutation.span.end);
  const group =
    findClassAttribute(mutation, root) ?? (node && getAncestors(node).findLast(buildsClassNames))?.startIndex;
  return group === undefined ? mutation : { ...mutation, group };
}
