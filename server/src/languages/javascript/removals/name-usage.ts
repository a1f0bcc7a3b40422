// Finds where a JavaScript file uses properties of the given names.
import type { Node } from 'web-tree-sitter';
import type { MemberUse, NameUsage } from '../../shared/removals/removal-support';
import { getStringContent } from '../../shared/syntax/call-parts';
import { findDescendants, getField, getNodeSpan, isField } from '../../shared/syntax/nodes';
import { hasKeyword } from '../syntax/bindings';
import { unwrapTypeAssertions } from '../syntax/normalize-syntax';
import { findPrototypeOwner, readObject } from './classes';
import { describeReceiver } from './receivers';

const BUILT_IN_PROPERTIES = new Set(
  [Object, Array, String, Function, Error, Map, RegExp, Promise, URL].flatMap(({ prototype }) =>
    Object.getOwnPropertyNames(prototype),
  ),
);
const NAME_TYPES = [
  'property_identifier',
  'private_property_identifier',
  'shorthand_property_identifier',
  'shorthand_property_identifier_pattern',
];

/** The literal start of a name that is built from parts, as in `` `on${kind}` `` or `'on' + kind`. */
function findLiteralPrefix(node: Node | undefined): string {
  if (node?.type === 'binary_expression') return findLiteralPrefix(getField(node, 'left'));
  return node?.type.endsWith('string') ? (/^\w*/.exec(node.text.slice(1))?.[0] ?? '') : '';
}

/** `access` is `object.name` or `object['name']`. */
function readAccess(name: string, access: Node, usage: NameUsage): void {
  const receiver = describeReceiver(getField(access, 'object'));
  if (access.parent?.type === 'assignment_expression' && isField(access, 'left')) {
    if (receiver.kind !== 'self' && !findPrototypeOwner(access)) usage.definedElsewhere.push(name);
    return;
  }
  const isCall = isField(access, 'function') || isField(access, 'constructor');
  const isOptionalCall = ['?.', 'optional_chain'].some(
    (token) => access.parent && hasKeyword(access.parent, token),
  );
  const form = isCall ? 'call' : 'read';
  usage.uses.push({ name, span: getNodeSpan(access), receiver, form, isSilent: !isCall || isOptionalCall });
}

/** `key` is a key in the pattern of `const { name } = object`. */
function readDestructuring(key: Node): MemberUse {
  const pattern = key.parent?.type === 'object_pattern' ? key.parent : key.parent?.parent;
  const holder = pattern?.parent;
  const receiver = describeReceiver(
    holder?.type === 'variable_declarator' ? getField(holder, 'value') : undefined,
  );
  return { name: key.text, span: getNodeSpan(key), receiver, form: 'read', isSilent: true };
}

function readPropertyName(node: Node, usage: NameUsage): void {
  const { parent, text: name } = node;
  if (!parent) return;
  if (parent.type === 'member_expression') readAccess(name, parent, usage);
  else if (parent.type.endsWith('_pattern')) usage.uses.push(readDestructuring(node));
  else {
    const holder = parent.type === 'object' ? parent : parent.parent;
    const isClassMember = holder?.type === 'class_body' || /^enum_/.test(parent.type);
    const isObjectMember = holder?.type === 'object' && readObject(holder).length > 0;
    if (!isClassMember && !isObjectMember) usage.definedElsewhere.push(name);
  }
}

function readSubscript(access: Node, names: Set<string>, usage: NameUsage): void {
  const field = getField(access, 'index');
  const index = field && unwrapTypeAssertions(field);
  if (!index || index.type === 'number') return;
  const name =
    findDescendants(index, ['template_substitution']).length === 0 ? getStringContent(index) : undefined;
  if (name === undefined) {
    const receiver = describeReceiver(getField(access, 'object'));
    usage.computedUses.push({ prefix: findLiteralPrefix(index), span: getNodeSpan(access), receiver });
  } else if (names.has(name)) readAccess(name, access, usage);
}

export function findNameUsage(root: Node, nameList: string[]): NameUsage {
  const names = new Set(nameList);
  const definedElsewhere = nameList.filter((name) => BUILT_IN_PROPERTIES.has(name));
  const usage: NameUsage = { uses: [], computedUses: [], definedElsewhere, inStrings: [] };
  for (const node of findDescendants(root, [
    ...NAME_TYPES,
    'subscript_expression',
    'string',
    'template_string',
  ])) {
    if (node.type === 'subscript_expression') readSubscript(node, names, usage);
    else if (node.type.endsWith('string')) {
      const word = findLiteralPrefix(node);
      if (names.has(word)) usage.inStrings.push(word);
    } else if (names.has(node.text)) readPropertyName(node, usage);
  }
  return usage;
}
