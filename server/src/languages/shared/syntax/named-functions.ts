// Finds the functions of a file in any language, under the names by which a user would ask for them.
import type { Node } from 'web-tree-sitter';
import { getAncestors, findDescendants, getField, getNodeSpan } from './nodes';
import type { Span } from '../../../model/positions';
import type { Statement } from '../../../model/statement';
import { indexBySpan } from '../../../model/span-index';

export interface NamedFunction {
  /** Qualified by the enclosing classes, objects and functions: `Cart.total`, `parse.skip`. */
  name: string;
  /** The whole function, with its decorators. */
  span: Span;
}

const FUNCTION_TYPES = [
  'function_definition',
  'lambda',
  'function_declaration',
  'generator_function_declaration',
  'method_definition',
  'function_expression',
  'function',
  'generator_function',
  'arrow_function',
];
const SCOPE_TYPES = new Set([
  ...FUNCTION_TYPES,
  'class_definition',
  'class_declaration',
  'abstract_class_declaration',
  'class',
  'object',
  'internal_module',
]);
const WRAPPER_EXPRESSION = /^(parenthesized|as|satisfies|non_null)_expression$/;

/** For each kind of node that gives a name to a value, the field that holds the name. */
const NAME_FIELD_BY_PARENT_TYPE: Partial<Record<string, string>> = {
  assignment: 'left',
  assignment_expression: 'left',
  variable_declarator: 'name',
  pair: 'key',
  field_definition: 'property',
  public_field_definition: 'name',
};

/** `exports.total` is `total`, `Cart.prototype.add` is `Cart.add`, and `module.exports` is no name. */
function simplifyName(name: Node | undefined): string | undefined {
  const text = name?.text
    .replace(/^(['"])(.*)\1$/, '$2')
    .replace(/^(module\.exports|exports|this|self)(\.|$)/, '')
    .replace('.prototype.', '.');
  return text || undefined;
}

function findUnqualifiedName(node: Node): string | undefined {
  const parent = getAncestors(node).find(({ type }) => !WRAPPER_EXPRESSION.test(type));
  const nameField = NAME_FIELD_BY_PARENT_TYPE[parent?.type ?? ''];
  const assignedName = nameField && simplifyName(getField(parent, nameField));
  const isDefaultExport =
    (parent?.type === 'export_statement' || parent?.type === 'assignment_expression') &&
    node.type !== 'object';
  return assignedName ?? simplifyName(getField(node, 'name')) ?? (isDefaultExport ? 'default' : undefined);
}

function getSpanWithDecorators(node: Node): Span {
  if (node.parent?.type === 'decorated_definition') return getNodeSpan(node.parent);
  let first = node;
  // TypeScript's grammar makes a method's decorators its siblings.
  while (first.previousNamedSibling?.type === 'decorator') first = first.previousNamedSibling;
  return { start: first.startIndex, end: node.endIndex };
}

function isOverload({ parent }: Node): boolean {
  const decorators = parent?.type === 'decorated_definition' ? parent.namedChildren.slice(0, -1) : [];
  return decorators.some((decorator) => /^@(\w+\.)?overload\b/.test(decorator?.text ?? ''));
}

/** The named functions, in source order. A callback has no name, and counts as part of the function around it. */
export function findNamedFunctionNodes(root: Node): Node[] {
  return findDescendants(root, FUNCTION_TYPES).filter(
    (node) => node.isNamed && findUnqualifiedName(node) && !isOverload(node),
  );
}

export function toNamedFunction(node: Node): NamedFunction {
  const scopes = [node, ...getAncestors(node)].filter(({ type }) => SCOPE_TYPES.has(type)).reverse();
  return {
    name: scopes.flatMap((scope) => findUnqualifiedName(scope) ?? []).join('.'),
    span: getSpanWithDecorators(node),
  };
}

export function isNestedFunction(node: Node): boolean {
  return getAncestors(node).some(({ type }) => FUNCTION_TYPES.includes(type));
}

/** Those of `functions` that contain the statement, or that the statement defines. */
export function findFunctionsOutermostFirst(
  { functions }: { functions: NamedFunction[] },
  { category, span }: Statement,
): NamedFunction[] {
  const index = indexBySpan(functions);
  const [defined] = category.startsWith('function') ? index.findInside(span) : [];
  const enclosing = index.findContaining(span);
  return defined && !enclosing.includes(defined) ? [...enclosing, defined] : enclosing;
}
