// Decides whether a test file creates the same tests whatever the project's code does.
import type { Node } from 'web-tree-sitter';
import { getArgumentNodes, getNameChain } from '../../shared/syntax/call-parts';
import {
  findDescendants,
  getAncestors,
  getField,
  getNamedChildren,
  isField,
} from '../../shared/syntax/nodes';
import { findVariableBindings, isRequired, REFERENCE_TYPES, TYPE_CONTEXTS } from '../syntax/bindings';
import { FUNCTION_TYPES } from '../syntax/function-nodes';
import { findImportedNames } from './imported-names';

/** Not node:test, under which a running test creates others through its argument. */
const RUNNER_MODULE = /^(vitest|@jest\/globals|mocha)$/;
const SUITE_FUNCTION = /^[fx]?(describe|context|suite)$/;
/** These call their callback only once the file has loaded. */
const DEFERRING_FUNCTION = /^([fx]?(it|test|specify)|(before|after)(Each|All)?)$/;
const MOCKING_CALL = /^(vi|jest)\.(mock|unmock|setTimeout|useFakeTimers)$/;
const BUILT_IN =
  /^(undefined|NaN|Infinity|Object|Array|String|Number|Boolean|BigInt|Symbol|JSON|Math|Date|RegExp|Map|Set|(Type|Range)?Error)$/;
/** Ways to reach outside the file without naming a variable. */
const OUTSIDE_TYPES = new Set(['this', 'import', 'meta_property']);

const isRequireDeclarator = (node: Node): boolean => {
  const value = node.type === 'variable_declarator' ? getField(node, 'value') : undefined;
  return value !== undefined && isRequired(value);
};

const isImportBinding = (binding: Node): boolean =>
  getAncestors(binding).some((outer) => outer.type === 'import_statement' || isRequireDeclarator(outer));

/** The function that `node` gives a name. It can only run where that name is used. */
function findNamedFunction(node: Node | null): Node | undefined {
  if (node?.type === 'function_declaration') return node;
  const value = node?.type === 'variable_declarator' ? getField(node, 'value') : undefined;
  return value && FUNCTION_TYPES.has(value.type) ? value : undefined;
}

/** False for the `it.each(table)` of `it.each(table)(title, body)`, and for a function that the file defines itself. */
function defersCallback(call: Node, [name = '']: string[]): boolean {
  const [use] = findDescendants(call, ['identifier']);
  return (
    DEFERRING_FUNCTION.test(name) &&
    !isField(call, 'function') &&
    use !== undefined &&
    findVariableBindings(use).every(isImportBinding)
  );
}

/** A test that can pass has a title and a body. */
const mayCreateTest = (call: Node): boolean =>
  DEFERRING_FUNCTION.test(getNameChain(getField(call, 'function'))[0] ?? '') &&
  getArgumentNodes(call).length > 1;

/** Whether the code that runs while the file loads uses nothing but its own values, built-ins and the runner's functions. */
export function createsFixedTests(root: Node): boolean {
  const imports = findImportedNames(root);
  const isImported = (name: string): boolean => imports.some(({ local }) => local === name);
  const isFromRunner = (name: string): boolean =>
    imports.every(
      (other) => other.local !== name || (other.name === name && RUNNER_MODULE.test(other.specifier)),
    );
  const visited = new Set<number>();
  const createdAtLoad = new Set<number>();

  const isFixedName = (use: Node): boolean => {
    const { text } = use;
    const isRunnerName = SUITE_FUNCTION.test(text) || DEFERRING_FUNCTION.test(text);
    if (isImported(text)) return isRunnerName && isFromRunner(text);
    const bindings = findVariableBindings(use);
    if (bindings.length === 0) return isRunnerName || BUILT_IN.test(text);
    return bindings.every((binding) => {
      if (isImportBinding(binding)) return false;
      const named = findNamedFunction(binding.parent);
      if (!named || visited.has(named.id)) return true;
      visited.add(named.id);
      return getNamedChildren(named).every(isFixed);
    });
  };

  const isFixed = (node: Node): boolean => {
    if (TYPE_CONTEXTS.has(node.type) || isRequireDeclarator(node) || findNamedFunction(node)) return true;
    if (OUTSIDE_TYPES.has(node.type) || (node.type === 'property_identifier' && node.text === 'prototype'))
      return false;
    if (REFERENCE_TYPES.includes(node.type)) return isFixedName(node);
    const callee = node.type === 'call_expression' ? getField(node, 'function') : undefined;
    const chain = getNameChain(callee);
    if (MOCKING_CALL.test(chain.join('.')) && node.parent?.type === 'expression_statement') return true;
    if (callee && defersCallback(node, chain)) {
      createdAtLoad.add(node.id);
      const values = getArgumentNodes(node).filter(({ type }) => !FUNCTION_TYPES.has(type));
      return isFixed(callee) && values.every(isFixed);
    }
    return getNamedChildren(node).every(isFixed);
  };
  // Under mocha a hook can create tests too.
  return (
    isFixed(root) &&
    findDescendants(root, ['call_expression']).every(
      (call) => createdAtLoad.has(call.id) || !mayCreateTest(call),
    )
  );
}
