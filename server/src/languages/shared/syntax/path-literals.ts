// Lists the string literals of a file that could be paths.
import type { Node } from 'web-tree-sitter';
import { findDescendants } from './nodes';

const DELIMITERS = /^[a-z]*['"`]+|['"`]+$/gi;
/** An interpolation, a field of `format`, a conversion of `%`, or a glob's wildcard. */
const VARIABLE_PART = /\$?\{[^}]*\}|%(\(\w+\))?[sd]|\*+/g;

/** Each has `/` as its separator, and `*` for every part that is filled in at run time. */
export function listPathLiterals(root: Node): string[] {
  return findDescendants(root, ['string', 'template_string'])
    .map(({ text }) => text.replace(DELIMITERS, '').replace(VARIABLE_PART, '*').replace(/\\+/g, '/'))
    .filter((literal) => !/\s|:\/\//.test(literal));
}
