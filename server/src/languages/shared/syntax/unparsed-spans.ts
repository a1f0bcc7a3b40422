// Finds the parts of a file that the grammar could not parse.
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../model/positions';
import { findEmbeddedCode } from './embedded-code';
import { getNodeSpan } from './nodes';

export function findUnparsedSpans(root: Node): Span[] {
  return [...findErrorSpans(root), ...(findEmbeddedCode(root)?.unparsedSpans ?? [])];
}

/** The spans of error nodes, and of tokens that the parser inserted in order to recover. */
function findErrorSpans(node: Node): Span[] {
  if (node.isError || node.isMissing) return [getNodeSpan(node)];
  if (!node.hasError) return [];
  const inner = node.children.flatMap((child) => (child ? findErrorSpans(child) : []));
  return inner.length > 0 ? inner : [getNodeSpan(node)];
}
