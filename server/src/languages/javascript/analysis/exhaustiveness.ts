// Recognizes unreachable code and exhaustive switches in TypeScript, as far as the syntax of one file shows them.
import type { Node } from 'web-tree-sitter';
import {
  getAncestors,
  findDescendants,
  getField,
  getNamedChildren,
  unwrapParentheses,
} from '../../shared/syntax/nodes';
import { getArgumentNodes } from '../../shared/syntax/call-parts';
import { findVariableBindings, hasKeyword } from '../syntax/bindings';
import { getDottedName, getDottedNameParts } from '../syntax/dotted-names';
import { normalizeSyntax } from '../syntax/normalize-syntax';

const ASSERTION_NAMES = ['assertNever', 'assertUnreachable'];
/** Stands for the values of a type that has too many to list. */
const ANY_VALUE = '\0any';
/** Ends the search in a type that refers to itself. */
const MAX_TYPE_DEPTH = 20;

const getBodyStatements = (node: Node): Node[] =>
  node.type.startsWith('switch_')
    ? node.childrenForFieldName('body').filter((child) => child !== null)
    : getNamedChildren(node);

const isNeverType = (type: Node | undefined): boolean =>
  (type?.type === 'type_annotation' ? getNamedChildren(type)[0] : type)?.text === 'never';

/** A variable or a property of one, without a cast that would make any value pass for `never`. */
const isPlainReference = (node: Node | undefined): boolean =>
  getDottedName(node) !== undefined &&
  node !== undefined &&
  /^(identifier|member_expression)$/.test(node.type);

/** The function is imported, or else defined here to accept no value or to do nothing but throw. */
function isNeverAssertionFunction(callee: Node | undefined): boolean {
  const parts = getDottedNameParts(callee) ?? [];
  if (!parts[0] || parts[0].type === 'this' || !ASSERTION_NAMES.includes(parts.at(-1)?.text ?? ''))
    return false;
  return findVariableBindings(parts[0]).every(({ parent }) => {
    const definition = getField(parent, 'value') ?? parent;
    const body = getField(definition, 'body');
    if (!body) return !parent?.type.includes('parameter');
    const [parameter] = getNamedChildren(getField(definition, 'parameters'));
    return isNeverType(getField(parameter, 'type')) || getNamedChildren(body)[0]?.type === 'throw_statement';
  });
}

/** Whether the code is a check such as `assertNever(x)`, which only compiles where no value can reach it. */
function isNeverAssertion(code: Node | undefined): boolean {
  const node = code && unwrapParentheses(code);
  const [first, second] = getNamedChildren(node);
  switch (node?.type) {
    case 'expression_statement':
    case 'return_statement':
    case 'throw_statement':
    case 'template_substitution':
      return isNeverAssertion(first);
    case 'lexical_declaration':
      return !second && isNeverType(getField(first, 'type')) && isPlainReference(getField(first, 'value'));
    case 'satisfies_expression':
      return isNeverType(second) && isPlainReference(first);
    case 'template_string':
      return getNamedChildren(node).some(isNeverAssertion);
    case 'call_expression':
    case 'new_expression': {
      const values = getArgumentNodes(node);
      if (values.some(isNeverAssertion)) return true;
      return (
        isNeverAssertionFunction(getField(node, 'function')) && values.slice(0, 1).every(isPlainReference)
      );
    }
    default:
      return false;
  }
}

/** Whether the node is reached only if no earlier condition held. */
function isFallback(node: Node): boolean {
  const { parent } = node;
  if (!parent) return false;
  if (parent.type === 'else_clause' || node.type === 'switch_default') return true;
  if (parent.type === 'ternary_expression') return getField(parent, 'alternative')?.id === node.id;
  const previous = getBodyStatements(parent).findLast(
    (other) => !other.isExtra && other.endIndex <= node.startIndex,
  );
  if (/^(if|switch)_statement$/.test(previous?.type ?? '')) return true;
  return ['statement_block', 'switch_default'].includes(parent.type) && isFallback(parent);
}

/** Whether the code starts with an assertion that it is never reached, at a place where that can be true. */
export function isUnreachable(node: Node): boolean {
  if (!['statement_block', 'switch_case', 'switch_default'].includes(node.type)) {
    return /never|assertUnreachable/i.test(node.text) && isNeverAssertion(node) && isFallback(node);
  }
  const first = getBodyStatements(node).find((child) => !child.isExtra);
  return first !== undefined && isUnreachable(first);
}

function endsInReturnOrThrow(node: Node): boolean {
  const last =
    node.type === 'statement_block' || node.type === 'switch_case'
      ? getBodyStatements(node).at(-1)
      : undefined;
  return last ? endsInReturnOrThrow(last) : /^(return|throw)_/.test(node.type);
}

/** If a function must return a value and ends in this switch, the compiler has checked that no case is missing. */
function isCheckedByReturnType(statement: Node, clauses: Node[]): boolean {
  const returnType = getField(statement.parent?.parent, 'return_type')?.text;
  if (!returnType || /\b(void|undefined|any|unknown)\b/.test(returnType)) return false;
  const isLast = getNamedChildren(statement.parent).at(-1)?.id === statement.id;
  return (
    isLast && clauses.every((clause) => getBodyStatements(clause).length === 0 || endsInReturnOrThrow(clause))
  );
}

/** The values of a type, or of its `property`, if that is a union of literals or an enum in this file. */
function listTypeValues(
  type: Node | undefined,
  property: string | undefined,
  depth = 0,
): string[] | undefined {
  if (!type || depth > MAX_TYPE_DEPTH) return undefined;
  const listInner = (inner: Node | undefined): string[] | undefined =>
    listTypeValues(inner, property, depth + 1);
  switch (type.type) {
    case 'type_annotation':
    case 'parenthesized_type':
    case 'union_type': {
      const members = getNamedChildren(type).map(listInner);
      return members.every((values) => values !== undefined) ? members.flat() : undefined;
    }
    case 'literal_type':
      return property ? undefined : [normalizeSyntax(getNamedChildren(type)[0])];
    case 'predefined_type':
      if (type.text === 'boolean' && !property) return ['true', 'false'];
      return ['string', 'number', 'any', 'unknown'].includes(type.text) ? [ANY_VALUE] : undefined;
    case 'object_type':
    case 'interface_body': {
      const member = getNamedChildren(type).find(
        (signature) => getField(signature, 'name')?.text === property && !hasKeyword(signature, '?'),
      );
      return listTypeValues(getField(member, 'type'), undefined, depth + 1);
    }
    case 'type_identifier': {
      const declared = findDescendants(type.tree.rootNode, [
        'type_alias_declaration',
        'interface_declaration',
        'enum_declaration',
      ]).find((declaration) => getField(declaration, 'name')?.text === type.text);
      if (declared?.type !== 'enum_declaration') {
        return listInner(getField(declared, 'value') ?? getField(declared, 'body'));
      }
      return getNamedChildren(getField(declared, 'body')).map(
        (member) => `${type.text}.${(getField(member, 'name') ?? member).text}`,
      );
    }
    default:
      return undefined;
  }
}

/** For a switch over `parameter` or `parameter.property`, the parameter's type and the property. */
function findSwitchedType(statement: Node): { type: Node | undefined; property: string | undefined } {
  const subject = getField(statement, 'value');
  const inner = subject && unwrapParentheses(subject);
  const [name, property, ...deeper] = (isPlainReference(inner) ? getDottedName(inner) : undefined) ?? [];
  const declaration = getAncestors(statement)
    .flatMap((scope) => getNamedChildren(getField(scope, 'parameters')))
    .find((parameter) => getField(parameter, 'pattern')?.text === name);
  return {
    type:
      declaration?.type === 'required_parameter' && deeper.length === 0
        ? getField(declaration, 'type')
        : undefined,
    property,
  };
}

export function isExhaustiveSwitch(statement: Node): boolean {
  const clauses = getNamedChildren(getField(statement, 'body'));
  const nextStatement = getNamedChildren(statement.parent).find(
    (sibling) => sibling.startIndex >= statement.endIndex,
  );
  if (nextStatement && isUnreachable(nextStatement)) return true;

  const { type, property } = findSwitchedType(statement);
  const values = listTypeValues(type, property);
  const labels = clauses
    .map((clause) => getField(clause, 'value'))
    .flatMap((value) => [value?.text, normalizeSyntax(value)]);
  if (values) return values.every((value) => labels.includes(value));
  return isCheckedByReturnType(statement, clauses);
}
