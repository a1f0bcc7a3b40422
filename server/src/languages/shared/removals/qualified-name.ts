// Names a class by the definitions around it, so that two classes of one name in a file are told apart.
import type { Node } from 'web-tree-sitter';
import { getAncestors, getField } from '../syntax/nodes';

export function qualifyName(name: string, node: Node): string {
  const outerNames = getAncestors(node).flatMap((outer) => getField(outer, 'name')?.text ?? []);
  return [...outerNames.reverse(), name].join('.');
}
