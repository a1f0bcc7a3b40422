// Writes the hints that say what a test must do to kill a mutant. It reads both the Python and the JavaScript
// grammar.
import type { Node } from 'web-tree-sitter';
import { getCalleeName } from '../syntax/call-kinds';
import { includeMinusSign } from '../syntax/signed-literal';
import { describePathConditions } from '../analysis/path-conditions';
import { quoteNode, getAncestors, getField, isField } from '../syntax/nodes';

const FUNCTION_TYPE =
  /^(lambda|arrow_function|(generator_)?function(_definition|_declaration|_expression)?|method_definition)$/;
const PARAMETER_TYPE =
  /^((typed_)?default_parameter|(required|optional)_parameter|(object_)?assignment_pattern)$/;
const NAMED_VALUE_TYPE =
  /^(assignment(_expression)?|variable_declarator|(public_)?field_definition|enum_assignment|pair|jsx_attribute)$/;

export const quoteOptional = (node: Node | null | undefined): string => (node ? quoteNode(node) : '``');

/** Returns the quoted name of the enclosing function (the class, for a constructor), or "the function". */
export function describeEnclosingFunction(node: Node): string {
  let functionNode = node.parent;
  while (functionNode && !FUNCTION_TYPE.test(functionNode.type)) functionNode = functionNode.parent;
  const isAssigned = functionNode?.parent?.type === 'variable_declarator';
  const name = getField(isAssigned ? functionNode?.parent : functionNode, 'name');
  if (/^(__init__|constructor)$/.test(name?.text ?? '')) {
    const classNode = getAncestors(node).find(({ type }) =>
      /^(abstract_)?class(_definition|_declaration)$/.test(type),
    );
    if (classNode) return quoteOptional(getField(classNode, 'name'));
  }
  return name ? quoteNode(name) : 'the function';
}

/**
 * The hint names what the literal is used for: a default, a variable, a result, an argument or a comparison.
 */
export function formatLiteralHint(literal: Node, replacement: string): string {
  const value = includeMinusSign(literal);
  const isNegative = value !== literal;
  const parent = value.parent;
  const original = quoteNode(value);
  const mutated = `\`${isNegative ? '-' : ''}${replacement}\``;
  if (!parent) return `Check a result that depends on ${original}.`;
  const name = quoteOptional(
    ['name', 'pattern', 'left', 'key', 'property'].map((field) => getField(parent, field)).find(Boolean) ??
      parent.firstChild,
  );

  if (PARAMETER_TYPE.test(parent.type)) {
    return `Call ${describeEnclosingFunction(parent)} without ${name}, and check a result that would differ if that were ${mutated}.`;
  }
  if (NAMED_VALUE_TYPE.test(parent.type)) {
    return `Check a result that depends on ${name} being ${original} and not ${mutated}.`;
  }
  if (parent.type === 'return_statement') {
    return `Check that ${describeEnclosingFunction(parent)} returns ${original}.`;
  }
  if (parent.type === 'keyword_argument') {
    return `Use an input for which ${quoteNode(parent)} matters to \`${getCalleeName(parent.parent?.parent ?? parent) ?? 'the class'}\`, and check the result.`;
  }
  if (
    parent.type === 'comparison_operator' ||
    /^([=!]==?|[<>]=?)$/.test(getField(parent, 'operator')?.type ?? '')
  ) {
    return `Check the result of ${quoteNode(parent)} for both ${original} and ${mutated}.`;
  }
  if (isField(value, 'value') && parent.type === 'switch_case') {
    return `Check the result for the case ${original}.`;
  }
  const context = /^argument(s|_list)$/.test(parent.type) ? parent.parent : parent;
  const place = quoteOptional(context);
  return `Check a result that depends on ${place === original ? original : `the ${original} in ${place}`}.`;
}

/** Describes the last two conditions on the path to a statement, as a sentence to append to a hint. */
export function formatPathConditionHint(statement: Node): string {
  const conditions = describePathConditions(statement).slice(-2);
  return conditions.length > 0 ? ` It runs when ${conditions.join(' and ')}.` : '';
}
