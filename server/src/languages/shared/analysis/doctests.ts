// Finds the docstrings of a file, and moves the ones with doctest examples into another version of that file.
import MagicString from 'magic-string';
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../model/positions';
import { findDescendants, getAncestors, getField, getNamedChildren, getNodeSpan } from '../syntax/nodes';

export interface Docstring {
  /** The qualified name of the function or class. Empty for the module. */
  owner: string;
  /** Empty, at the start of the body, if the owner has no docstring. */
  span: Span;
  text: string;
}

const OWNER_TYPES = ['function_definition', 'class_definition'];
export const DOCTEST_PROMPT = '>>>';

export const hasExamples = ({ text }: Docstring): boolean => text.includes(DOCTEST_PROMPT);

/** The code of a docstring's examples, without the output that they expect. */
export function readExampleCode({ text }: Docstring): string {
  return (text.match(/(?<=(^\s*\.\.\.|>>>) ).*/gm) ?? []).join('\n');
}

/** Lists every place that can have a docstring. A language without docstrings has none. */
export function findDocstrings(root: Node): Docstring[] {
  if (root.type !== 'module') return [];
  return [root, ...findDescendants(root, OWNER_TYPES)].flatMap((node) => {
    const [first] = getNamedChildren(getField(node, 'body') ?? node);
    if (!first) return [];
    const owners = [node, ...getAncestors(node)].filter(({ type }) => OWNER_TYPES.includes(type)).reverse();
    const owner = owners.map((outer) => getField(outer, 'name')?.text).join('.');
    const isDocstring = first.type === 'expression_statement' && first.firstNamedChild?.type === 'string';
    if (isDocstring) return { owner, span: getNodeSpan(first), text: first.text };
    return { owner, span: { start: first.startIndex, end: first.startIndex }, text: '' };
  });
}

/** Gives each owner in `text` the docstring that it has among `donors`. */
export function replaceDocstrings(text: string, docstrings: Docstring[], donors: Docstring[]): string {
  const edited = new MagicString(text);
  for (const { owner, span } of docstrings) {
    const donor = donors.find((other) => other.owner === owner);
    if (!donor?.text) continue;
    const lineStart = text.slice(text.lastIndexOf('\n', span.start) + 1, span.start);
    if (span.start < span.end) edited.overwrite(span.start, span.end, donor.text);
    else edited.appendLeft(span.start, donor.text + (lineStart.trim() ? '; ' : `\n${lineStart}`));
  }
  return edited.toString();
}
