// Finds the functions that a JavaScript file turns into text, to run them in a `vm` context, a worker or a browser.
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../model/positions';
import { getArgumentNodes } from '../../shared/syntax/call-parts';
import { findDescendants, getField, getNamedChildren, getNodeSpan } from '../../shared/syntax/nodes';
import { findVariableBindings } from '../syntax/bindings';
import { FUNCTION_TYPES } from '../syntax/function-nodes';
import { unwrapTypeAssertions } from '../syntax/normalize-syntax';

/** A file without one of these has nowhere to run such a text, so its tree need not be searched. */
const TEXT_RUNNER =
  /\b(vm|eval|Function|Worker|toString\(\)|evaluate\w*|execute(Async)?Script|addInitScript)(?!\w)/;
/** Browser drivers send a function that is given to these methods as text. */
const SERIALIZING_CALLEE =
  /^String$|\.(evaluate\w*|\$\$?eval|execute(Async)?Script|addInitScript|waitForFunction)$/;

function listStringifiedOperands(node: Node): (Node | undefined)[] {
  if (node.type === 'template_substitution') {
    const isTagged = node.parent?.parent?.type === 'call_expression';
    return isTagged ? [] : getNamedChildren(node);
  }
  if (node.type === 'binary_expression') {
    return getField(node, 'operator')?.type === '+' ? getNamedChildren(node) : [];
  }
  const callee = getField(node, 'function');
  if (getField(callee, 'property')?.text === 'toString') return [getField(callee, 'object')];
  return SERIALIZING_CALLEE.test(callee?.text ?? '') ? getArgumentNodes(node) : [];
}

function findFunctions(operand: Node | undefined): Node[] {
  const node = operand && unwrapTypeAssertions(operand);
  if (node?.type !== 'identifier') return node && FUNCTION_TYPES.has(node.type) ? [node] : [];
  return findVariableBindings(node).flatMap(({ id, parent }) => {
    if (!parent || getField(parent, 'name')?.id !== id) return [];
    return FUNCTION_TYPES.has(unwrapTypeAssertions(getField(parent, 'value') ?? parent).type) ? parent : [];
  });
}

export function findSerializedFunctions(root: Node, text: string): Span[] {
  if (!TEXT_RUNNER.test(text)) return [];
  return findDescendants(root, ['template_substitution', 'binary_expression', 'call_expression'])
    .flatMap(listStringifiedOperands)
    .flatMap(findFunctions)
    .map(getNodeSpan);
}
