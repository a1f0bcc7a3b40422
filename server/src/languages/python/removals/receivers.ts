// Tells what a Python expression refers to, where the syntax of its own file shows that.
import type { Node } from 'web-tree-sitter';
import { type DottedName, INSTANCE, type Receiver, SELF } from '../../shared/removals/removal-support';
import { getField, getNamedChildren, isField, unwrapParentheses } from '../../shared/syntax/nodes';
import { BUILT_IN_TYPES } from '../analysis/annotations';
import { findOwningClass, findVariableBindings } from '../syntax/bindings';
import { hasDecorator } from '../syntax/decorators';
import { getDottedName, refersTo } from '../syntax/qualified-names';

const LITERAL_TYPE = /^((concatenated_)?string|integer|float|tuple|(list|set|dictionary)(_comprehension)?)$/;
const BUILT_IN_NAMES = [
  ...BUILT_IN_TYPES,
  ...['Dict', 'List', 'Set', 'FrozenSet', 'Tuple'].map((name) => `typing.${name}`),
  'builtins.open',
  'builtins.sorted',
];
const UNKNOWN: Receiver = { kind: 'unknown' };

/** Whether the identifier is the first parameter of a method, or a use of that parameter. */
export function isSelf(node: Node | undefined): boolean {
  const [binding, ...others] = node?.type === 'identifier' ? findVariableBindings(node) : [];
  const parameter = binding?.parent?.type === 'typed_parameter' ? binding.parent : binding;
  const method = parameter?.parent?.parent;
  if (others.length > 0 || method?.type !== 'function_definition') return false;
  return (
    getNamedChildren(parameter?.parent)[0]?.id === parameter?.id &&
    findOwningClass(method) !== undefined &&
    !hasDecorator(method, ['builtins.staticmethod'])
  );
}

const getFirstName = (node: Node): Node =>
  node.type === 'attribute' ? getFirstName(getField(node, 'object') ?? node.tree.rootNode) : node;

/** The expression as a name, if it starts with a definition, an import or `self`, and not with another variable. */
export function getStaticName(node: Node | undefined): DottedName | undefined {
  const name = getDottedName(node);
  if (!node || !name) return undefined;
  const first = getFirstName(node);
  if (isSelf(first)) return [SELF, ...name.slice(1)];
  const isStatic = ({ parent }: Node): boolean =>
    /^(\w+_definition|dotted_name|aliased_import)$/.test(parent?.type ?? '');
  return findVariableBindings(first).every(isStatic) ? name : undefined;
}

/** `node` is a class, as in an annotation or a call. */
function describeType(node: Node | undefined): Receiver {
  const type = node?.type === 'type' ? getNamedChildren(node)[0] : node;
  const generic =
    type?.type === 'generic_type' || type?.type === 'subscript' ? getNamedChildren(type)[0] : type;
  if (refersTo(generic, BUILT_IN_NAMES)) return { kind: 'built-in' };
  const name = getStaticName(generic);
  return name && name[0] !== SELF ? { kind: 'named', name: [...name, INSTANCE] } : UNKNOWN;
}

function describeValue(node: Node | undefined): Receiver {
  if (node && LITERAL_TYPE.test(node.type)) return { kind: 'built-in' };
  if (node?.type !== 'call') return UNKNOWN;
  const callee = getField(node, 'function');
  return refersTo(callee, ['builtins.super']) ? { kind: 'super' } : describeType(callee);
}

function describeBinding(binding: Node): Receiver {
  const { parent } = binding;
  if (parent?.type.endsWith('_splat_pattern') && parent.parent?.type.includes('parameter')) {
    return { kind: 'built-in' };
  }
  const type = getField(parent, 'type');
  if (type) return describeType(type);
  return parent?.type === 'assignment' && isField(binding, 'left')
    ? describeValue(getField(parent, 'right'))
    : UNKNOWN;
}

export function describeReceiver(expression: Node | undefined): Receiver {
  const node = expression && unwrapParentheses(expression);
  if (isSelf(node)) return { kind: 'self' };
  if (refersTo(node, BUILT_IN_NAMES)) return { kind: 'built-in' };
  const name = getStaticName(node);
  if (name) return name[0] === SELF ? UNKNOWN : { kind: 'named', name };
  if (node?.type !== 'identifier') return describeValue(node);
  const [first = UNKNOWN, ...others] = findVariableBindings(node).map(describeBinding);
  return others.every((other) => JSON.stringify(other) === JSON.stringify(first)) ? first : UNKNOWN;
}
