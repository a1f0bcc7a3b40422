// Helpers for walking a syntax tree, in any language.
import type { Node, Tree } from 'web-tree-sitter';
import { memoizeByKey, memoizeByObject } from '../../../model/memoize';
import type { Span } from '../../../model/positions';
import { toSingleLine } from '../../../model/strings';

export function getNodeSpan(node: Node): Span {
  return { start: node.startIndex, end: node.endIndex };
}

/** Whether the node overlaps a span of `focus`. Without a focus, every node does. */
export function isInFocus(node: Node, focus: Span[] | undefined): boolean {
  return focus?.some(({ start, end }) => node.startIndex < end && start < node.endIndex) ?? true;
}

/** The named children, without comments. */
export function getNamedChildren(node: Node | null | undefined): Node[] {
  return (node?.namedChildren ?? []).filter((child): child is Node => child !== null && !child.isExtra);
}

export function getField(node: Node | null | undefined, name: string): Node | undefined {
  return node?.childForFieldName(name) ?? undefined;
}

/** Whether `node` is its parent's field of that name. */
export function isField(node: Node, name: string): boolean {
  return node.parent?.childForFieldName(name)?.id === node.id;
}

/** A search from the root walks the whole tree, and several readers of a file make the same search. */
const getRootSearch = memoizeByObject((tree: Tree) => ({
  rootId: tree.rootNode.id,
  find: memoizeByKey((types) => tree.rootNode.descendantsOfType(types.split(' '))),
}));

export function findDescendants(node: Node, types: string[]): Node[] {
  const { rootId, find } = getRootSearch(node.tree);
  const descendants = node.id === rootId ? find(types.join(' ')) : node.descendantsOfType(types);
  return descendants.filter((found) => found !== null);
}

/** The ancestors, innermost first. */
export function getAncestors(node: Node): Node[] {
  const found: Node[] = [];
  for (let parent = node.parent; parent; parent = parent.parent) found.push(parent);
  return found;
}

export function unwrapParentheses(node: Node): Node {
  const inner = node.type === 'parenthesized_expression' ? getNamedChildren(node)[0] : undefined;
  return inner ? unwrapParentheses(inner) : node;
}

/** Shortens code to one line of limited length, for a message. */
export function abbreviateCode(code: string): string {
  return toSingleLine(code, 80);
}

/** The node's code in backticks, shortened for a message. */
export const quoteNode = (node: Node): string => `\`${abbreviateCode(unwrapParentheses(node).text)}\``;
