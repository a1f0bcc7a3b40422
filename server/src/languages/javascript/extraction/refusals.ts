// Finds the reasons why moving JavaScript or TypeScript code into a helper function could change what it
// does.
import type { Node } from 'web-tree-sitter';
import { type ExtractionBlock, findInBlock } from '../../shared/extraction/extractor';
import { RECURSION_REFUSAL, type ExtractionRefusal } from '../../shared/extraction/signature-analyzer';
import { getAncestors, findDescendants, getField } from '../../shared/syntax/nodes';
import { toNamedFunction } from '../../shared/syntax/named-functions';
import { findComponent } from '../components/component';
import { FUNCTION_TYPES } from '../syntax/function-nodes';
import { HOISTED_FUNCTION_TYPE } from './flow-visitor';
import { hasKeyword } from '../syntax/bindings';

const TYPE_DECLARATIONS = ['type_alias', 'interface', 'enum', 'class', 'abstract_class'].map(
  (kind) => `${kind}_declaration`,
);

const findEnclosingFunction = (node: Node): Node | undefined =>
  getAncestors(node).find(({ type }) => FUNCTION_TYPES.has(type));

/** Whether `this` and `arguments` at the node are those of the function itself. */
export function sharesThis(node: Node, functionNode: Node): boolean {
  const owner = getAncestors(node).find(
    ({ id, type }) => id === functionNode.id || (FUNCTION_TYPES.has(type) && type !== 'arrow_function'),
  );
  return owner?.id === functionNode.id;
}

export const isStringStatement = (statement: Node | undefined): boolean =>
  statement?.type === 'expression_statement' && statement.firstNamedChild?.type === 'string';

export function findFunctionRefusal(functionNode: Node): ExtractionRefusal | undefined {
  if (findComponent(functionNode))
    return 'the function is in a component, whose variables its compiler tracks';
  const names = findDescendants(functionNode, ['identifier']);
  if (
    names.some(({ text }) => text === 'eval') ||
    findDescendants(functionNode, ['with_statement']).length > 0
  ) {
    return 'the function uses `eval` or `with`';
  }
  if (findDescendants(functionNode, ['using']).length > 0) return 'the function has a `using` declaration';
  // Outside strict mode, a function that is declared in a block is also visible after the block.
  const leaked = findDescendants(functionNode, ['function_declaration']).find(
    ({ parent, firstNamedChild: name }) => {
      if (
        !parent ||
        parent.startIndex <= functionNode.startIndex ||
        FUNCTION_TYPES.has(parent.parent?.type ?? '')
      ) {
        return false;
      }
      const mayBeOutside = ({ startIndex }: Node): boolean =>
        parent.type !== 'statement_block' || startIndex < parent.startIndex || startIndex > parent.endIndex;
      return names.some((use) => use.text === name?.text && mayBeOutside(use));
    },
  );
  if (!leaked) return undefined;
  return `\`${getField(leaked, 'name')?.text ?? ''}\` is declared in a block and may be used outside it`;
}

/**
 * Finds a type that is declared in the function and used both in the helper's `text` and outside the block.
 * Unlike a variable, a type cannot be passed.
 */
export function findLocalTypeUse(text: string, { functionNode, span }: ExtractionBlock): string | undefined {
  const splitWords = (code: string): string[] => code.split(/[^\w$]+/);
  const rest =
    functionNode.text.slice(0, span.start - functionNode.startIndex) +
    functionNode.text.slice(span.end - functionNode.startIndex);
  return findDescendants(functionNode, TYPE_DECLARATIONS)
    .map((declaration) => getField(declaration, 'name')?.text ?? '')
    .find((name) => splitWords(text).includes(name) && splitWords(rest).includes(name));
}

/** Compares only names, since a method may be called on any object. */
function mayRecurse(block: ExtractionBlock): boolean {
  const { functionNode } = block;
  const names = [toNamedFunction(functionNode).name.split('.').at(-1), getField(functionNode, 'name')?.text];
  const isMethod =
    !HOISTED_FUNCTION_TYPE.test(functionNode.type) && functionNode.parent?.type !== 'variable_declarator';
  return findInBlock(block, 'call_expression').some((call) => {
    const callee = getField(call, 'function');
    const method =
      isMethod && getField(callee, 'object')?.type !== 'super' ? getField(callee, 'property') : undefined;
    return names.includes((method ?? callee)?.text ?? '');
  });
}

export function findBlockRefusal(block: ExtractionBlock): ExtractionRefusal | undefined {
  const { functionNode, statements, assigned, returns } = block;
  const isDirectlyInFunction = (node: Node): boolean => findEnclosingFunction(node)?.id === functionNode.id;
  const usesArguments = (within: Node): boolean =>
    findDescendants(within, ['identifier']).some(
      (identifier) => identifier.text === 'arguments' && sharesThis(identifier, functionNode),
    );

  if (isStringStatement(statements[0])) return 'it starts with a directive';
  if (findInBlock(block, 'yield_expression').some(isDirectlyInFunction)) return 'it yields';
  if (findInBlock(block, 'await').some(isDirectlyInFunction)) {
    return 'it awaits, and awaiting a helper as well would let other tasks run in between';
  }
  if (returns && (hasKeyword(functionNode, '*') || getField(functionNode, 'name')?.text === 'constructor')) {
    return 'it ends a generator or a constructor';
  }
  if (statements.some(({ type }) => HOISTED_FUNCTION_TYPE.test(type))) {
    return 'it declares a function, which is hoisted';
  }
  if (
    statements.some(usesArguments) ||
    (usesArguments(functionNode) && assigned.some(({ kind }) => kind === 'parameter'))
  ) {
    return 'it depends on `arguments`';
  }
  if (mayRecurse(block)) return RECURSION_REFUSAL;
  if (findInBlock(block, 'meta_property').some(({ text }) => text.startsWith('new'))) {
    return 'it uses `new.target`';
  }
  return findInBlock(block, 'super').some(({ parent }) => parent?.type === 'call_expression')
    ? 'it calls `super`'
    : undefined;
}
