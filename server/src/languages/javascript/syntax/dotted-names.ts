// Reads a JavaScript name with its properties, such as `a.b.c`.
import type { Node } from 'web-tree-sitter';
import { getField } from '../../shared/syntax/nodes';
import { unwrapTypeAssertions } from './normalize-syntax';

/** The nodes of `a`, `b` and `c`. Undefined for any expression that is not a name, `this` or a chain of properties. */
export function getDottedNameParts(expression: Node | undefined): Node[] | undefined {
  const node = expression && unwrapTypeAssertions(expression);
  if (!node) return undefined;
  if (['identifier', 'type_identifier', 'shorthand_property_identifier', 'this'].includes(node.type))
    return [node];
  const property = node.type === 'member_expression' ? getField(node, 'property') : undefined;
  const object = property && getDottedNameParts(getField(node, 'object'));
  return object && [...object, property];
}

export function getDottedName(expression: Node | undefined): string[] | undefined {
  return getDottedNameParts(expression)?.map(({ text }) => text);
}
