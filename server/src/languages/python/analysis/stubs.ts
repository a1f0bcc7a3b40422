// Recognizes Python code that no test can run: docstrings, stubs and assertions that a place is unreachable.
import type { Node } from 'web-tree-sitter';
import { getArgumentNodes } from '../../shared/syntax/call-parts';
import { findDescendants, getField, getNamedChildren, unwrapParentheses } from '../../shared/syntax/nodes';
import { findOwningClass, getBaseClasses } from '../syntax/bindings';
import { ABSTRACT_DECORATORS, hasDecorator } from '../syntax/decorators';
import { findModuleBindings, getDottedName, refersTo } from '../syntax/qualified-names';

export function isDocstring(node: Node): boolean {
  if (node.type !== 'expression_statement') return false;
  const isText = (part: Node): boolean =>
    /^(concatenated_)?string$/.test(part.type) && findDescendants(part, ['interpolation']).length === 0;
  return getNamedChildren(node).map(unwrapParentheses).every(isText);
}

function isPlaceholder(statement: Node): boolean {
  const [value] = getNamedChildren(statement);
  if (statement.type === 'raise_statement') {
    return refersTo(getField(value, 'function') ?? value, ['builtins.NotImplementedError']);
  }
  const isEllipsis =
    statement.type === 'expression_statement' && value?.type === 'ellipsis' && !value.nextSibling;
  return isEllipsis || statement.type === 'pass_statement' || isDocstring(statement);
}

export function isProtocol(definition: Node | undefined): boolean {
  return getBaseClasses(definition).some((base) => refersTo(base, ['typing.Protocol']));
}

/** `type-only` is for an overload and for a protocol's method. Undefined if the function is not a stub. */
export function classifyStub(definition: Node): 'type-only' | 'abstract' | undefined {
  const hasStubBody =
    definition.type === 'function_definition' &&
    getNamedChildren(getField(definition, 'body')).every(isPlaceholder);
  if (!hasStubBody) return undefined;
  if (hasDecorator(definition, ['typing.overload']) || isProtocol(findOwningClass(definition))) {
    return 'type-only';
  }
  return hasDecorator(definition, ABSTRACT_DECORATORS) ? 'abstract' : undefined;
}

/** The function is imported, or else defined here with a parameter that accepts no value. */
function isAssertNever(callee: Node | undefined): boolean {
  const name = getDottedName(callee);
  if (!callee || name?.at(-1) !== 'assert_never') return false;
  const bindings = findModuleBindings(callee, name[0] ?? '');
  const acceptsNothing = (definition: Node): boolean => {
    const [parameter] = getNamedChildren(getField(definition, 'parameters'));
    return refersTo(getNamedChildren(getField(parameter, 'type'))[0], ['typing.Never', 'typing.NoReturn']);
  };
  return bindings.length > 0 && bindings.every(({ node, origin }) => origin ?? acceptsNothing(node));
}

/** Whether the statement is `assert_never(x)` at a place that is reached only if no earlier condition held. */
export function isUnreachable(statement: Node): boolean {
  const call = statement.firstNamedChild;
  if (!/^(expression|return|raise)_statement$/.test(statement.type) || call?.type !== 'call') return false;
  if (!isAssertNever(getField(call, 'function')) || !getArgumentNodes(call).every(getDottedName))
    return false;
  const previous = getNamedChildren(statement.parent).findLast(
    ({ endIndex }) => endIndex <= statement.startIndex,
  );
  return (
    /^(else|case)_clause$/.test(statement.parent?.parent?.type ?? '') ||
    /^(if|match)_statement$/.test(previous?.type ?? '')
  );
}
