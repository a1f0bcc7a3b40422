// Reads the arguments of `setup()` from the syntax tree of setup.py. All its other code is one field.
import type { Node } from 'web-tree-sitter';
import { getCalleeName } from '../shared/syntax/call-kinds';
import { findDescendants, getField, getNamedChildren } from '../shared/syntax/nodes';
import { withSyntaxTree } from '../shared/syntax/parser';
import type { Fields } from './manifest';

/** The tokens of a node, without comments and without the nodes that are `omitted`. */
function listTokens(node: Node, omitted: Set<number>): string[] {
  if (node.type === 'comment' || node.type === ',' || omitted.has(node.id)) return [];
  if (node.childCount === 0 || node.type === 'string') return [node.text];
  const tokens = node.children.flatMap((child) => (child ? listTokens(child, omitted) : []));
  return node.type === 'block' ? ['{', ...tokens, '}'] : tokens;
}

/** A value that is not a plain literal is given as `{ code }`. */
function toValue(node: Node | undefined): unknown {
  const children = getNamedChildren(node);
  const content = node?.type === 'string' && /^(['"])([^\\]*)\1$/.exec(node.text)?.[2];
  if (typeof content === 'string') return content;
  if (node?.type === 'list' || node?.type === 'tuple') return children.map(toValue);
  if (node?.type === 'dictionary' && children.every(({ type }) => type === 'pair')) {
    return Object.fromEntries(
      children.map((pair) => [toValue(getField(pair, 'key')), toValue(getField(pair, 'value'))]),
    );
  }
  return { code: node && listTokens(node, new Set()).join(' ') };
}

function readFields(root: Node): Fields {
  const fields: Fields = {};
  const omitted = new Set<number>();
  const identifiers = findDescendants(root, ['identifier']);
  const call = findDescendants(root, ['call']).find((node) => /(^|\.)setup$/.test(getCalleeName(node) ?? ''));
  for (const argument of getNamedChildren(getField(call, 'arguments'))) {
    const [name, value] = [getField(argument, 'name'), getField(argument, 'value')];
    if (argument.type !== 'keyword_argument' || !name || !value) continue;
    // A variable that serves only this argument stands for its value.
    const [definition, ...uses] = identifiers.filter(({ text, id }) => text === value.text && id !== name.id);
    const assignment =
      uses.length === 1 && definition?.parent?.type === 'assignment' ? definition.parent : undefined;
    fields[name.text] = toValue(getField(assignment, 'right') ?? value);
    omitted.add(argument.id).add(assignment?.id ?? argument.id);
  }
  return { ...fields, 'its code': listTokens(root, omitted) };
}

export function readSetupArguments(text: string, file: string): Promise<Fields> {
  return withSyntaxTree(file, text, (root) => {
    if (root.hasError) throw new Error('it does not parse');
    return readFields(root);
  });
}
