// Tells what a JavaScript expression refers to, where the syntax of its own file shows that.
import type { Node } from 'web-tree-sitter';
import { type DottedName, INSTANCE, type Receiver, SELF } from '../../shared/removals/removal-support';
import { getAncestors, getField, getNamedChildren, isField } from '../../shared/syntax/nodes';
import { findVariableBindings, hasKeyword, isRequireCall } from '../syntax/bindings';
import { getDottedNameParts } from '../syntax/dotted-names';
import { FUNCTION_TYPES, isFunctionOrClass } from '../syntax/function-nodes';
import { unwrapTypeAssertions } from '../syntax/normalize-syntax';

const LITERAL_TYPES = ['string', 'template_string', 'number', 'regex', 'array', 'array_type', 'tuple_type'];
const BUILT_IN_NAMES = new Set(
  `Array Buffer Date Error JSON Map Math Number Object Promise ReadonlyArray ReadonlyMap ReadonlySet Reflect RegExp Set
   String Symbol URL URLSearchParams WeakMap WeakSet console document process string number boolean`.split(
    /\s+/,
  ),
);
const UNKNOWN: Receiver = { kind: 'unknown' };

/** The class member or object method whose `this` the node sees. */
export function findThisOwner(node: Node): Node | undefined {
  const owner = getAncestors(node).find(
    ({ type, parent }) =>
      (FUNCTION_TYPES.has(type) && type !== 'arrow_function') || parent?.type === 'class_body',
  );
  return owner?.parent?.type === 'class_body' ? owner : undefined;
}

function isModuleLoad(value: Node): boolean {
  const awaited = value.type === 'await_expression' ? getNamedChildren(value)[0] : undefined;
  return isRequireCall(value) || getField(awaited, 'function')?.type === 'import';
}

/** A definition, an import, or a constant that holds a function, a class, an object literal or a module. */
function isStaticBinding(binding: Node): boolean {
  const owner = getAncestors(binding).find(({ type }) => !type.endsWith('_pattern'));
  if (owner?.type !== 'variable_declarator') {
    return /^(import_|namespace_import)/.test(owner?.type ?? '') || isField(binding, 'name');
  }
  const value = getField(owner, 'value');
  const isConstant = owner.parent !== null && hasKeyword(owner.parent, 'const');
  if (!value) return false;
  return (
    isModuleLoad(getField(value, 'object') ?? value) ||
    isFunctionOrClass(value) ||
    (isConstant && unwrapTypeAssertions(value).type === 'object')
  );
}

/** The expression as a name, if it starts with a definition, an import or `this`, and not with another variable. */
export function getStaticName(node: Node | undefined): DottedName | undefined {
  const [first, ...rest] = getDottedNameParts(node) ?? [];
  if (!first) return undefined;
  const properties = rest.map(({ text }) => text);
  if (first.type === 'this') return findThisOwner(first) && [SELF, ...properties];
  return findVariableBindings(first).every(isStaticBinding) ? [first.text, ...properties] : undefined;
}

const isBuiltIn = (node: Node | undefined): boolean =>
  node !== undefined &&
  (LITERAL_TYPES.includes(node.type) ||
    (BUILT_IN_NAMES.has(node.text) && findVariableBindings(node).length === 0));

/** `node` is a type annotation, or the class after `new`. */
function describeType(node: Node | undefined): Receiver {
  const type = node?.type === 'type_annotation' ? getNamedChildren(node)[0] : node;
  const generic = type?.type === 'generic_type' ? getField(type, 'name') : type;
  if (isBuiltIn(generic)) return { kind: 'built-in' };
  const name = getStaticName(generic);
  return name && name[0] !== SELF ? { kind: 'named', name: [...name, INSTANCE] } : UNKNOWN;
}

function describeValue(expression: Node | undefined): Receiver {
  const node = expression && unwrapTypeAssertions(expression);
  if (isBuiltIn(node)) return { kind: 'built-in' };
  return node?.type === 'new_expression' ? describeType(getField(node, 'constructor')) : UNKNOWN;
}

function describeBinding({ parent }: Node): Receiver {
  if (parent?.type === 'rest_pattern' && parent.parent?.type !== 'object_pattern')
    return { kind: 'built-in' };
  const type = getField(parent, 'type');
  if (type) return describeType(type);
  const isConstant =
    parent?.type === 'variable_declarator' && parent.parent && hasKeyword(parent.parent, 'const');
  return isConstant ? describeValue(getField(parent, 'value')) : UNKNOWN;
}

export function describeReceiver(expression: Node | undefined): Receiver {
  const node = expression && unwrapTypeAssertions(expression);
  if (node?.type === 'this') return findThisOwner(node) ? { kind: 'self' } : UNKNOWN;
  if (node?.type === 'super') return { kind: 'super' };
  if (isBuiltIn(node)) return { kind: 'built-in' };
  const name = getStaticName(node);
  if (name) return name[0] === SELF ? UNKNOWN : { kind: 'named', name };
  if (node?.type !== 'identifier') return describeValue(node);
  const [binding, ...others] = findVariableBindings(node);
  return binding && others.length === 0 ? describeBinding(binding) : UNKNOWN;
}
