// Lists which mutations apply to each kind of Python syntax node.
import type { Node } from 'web-tree-sitter';
import type { Mutation } from '../../../model/mutant';
import {
  removeAssignment,
  emptyLoopItems,
  isDereferencedNext,
  replaceAssignedValue,
} from '../../shared/mutation/assignment-mutators';
import { collectMutations, type MutatorTable, createMutation } from '../../shared/mutation/collect-mutations';
import { collectDroppedArguments } from '../../shared/mutation/dropped-arguments';
import type { MutationFinder } from '../../shared/mutation/mutation-support';
import {
  getAncestors,
  findDescendants,
  getField,
  getNamedChildren,
  unwrapParentheses,
  isField,
} from '../../shared/syntax/nodes';
import {
  mutateBinaryOperator,
  formatConditionHint,
  mutateComparison,
  isEquality,
  mutateUnaryMinus,
} from '../../shared/mutation/operator-mutators';
import {
  createLiteralMutator,
  removeCall,
  replaceReturnedValue,
  type CallMutationRules,
  mutateNullLiteral,
  mutateNumberLiteral,
  getExpressionContext,
  mutateStringLiteral,
  swapArguments,
  mutateKnownCall,
} from '../../shared/mutation/value-mutators';
import { shouldSkip } from './skipped-code';

const CALL_MUTATION_RULES: CallMutationRules = {
  removable: new Set(
    'abs round sorted reversed .strip .lstrip .rstrip .lower .upper .casefold .title .capitalize'.split(' '),
  ),
  opposites: new Map(Object.entries({ min: 'max', max: 'min', any: 'all', all: 'any' })),
};

/** An empty collection is a subtler mutant than `None`, which would often just crash. */
const EMPTY_COLLECTIONS: Partial<Record<string, string>> = {
  list: '[]',
  list_comprehension: '[]',
  dictionary: '{}',
  dictionary_comprehension: '{}',
  set: 'set()',
  set_comprehension: 'set()',
  tuple: '()',
  expression_list: '()',
  generator_expression: '()',
};

const MUTATORS: MutatorTable = {
  byType: {
    comparison_operator: mutateComparisonChain,
    binary_operator: (node) =>
      isFormatExpression(node) ? mutateFormatExpression(node) : mutateBinaryOperator(node),
    boolean_operator: mutateBinaryOperator,
    augmented_assignment: mutateBinaryOperator,
    unary_operator: mutateUnaryMinus,
    not_operator: removeNot,
    integer: mutateNumberLiteral,
    float: mutateNumberLiteral,
    true: createLiteralMutator('False'),
    false: createLiteralMutator('True'),
    none: mutateNullLiteral,
    string: (node) => (node.parent?.type === 'concatenated_string' ? [] : mutateString(node, node)),
    concatenated_string: (node) => mutateString(node, getNamedChildren(node)[0]),
    call: (node) => [...swapArguments(node), ...mutateKnownCall(node, CALL_MUTATION_RULES)],
    delete_statement: (node) =>
      getNamedChildren(node)[0]?.type === 'identifier' ? [] : removeCall(node, 'pass'),
  },
  byRole: mutateByRole,
  fallback: mutateAsFallback,
  shouldSkip,
};

export const findMutations: MutationFinder = (...place) => collectMutations(...place, MUTATORS);

export const findDroppedArguments: MutationFinder = (...place) => collectDroppedArguments(...place, MUTATORS);

function mutateComparisonChain(node: Node): Mutation[] {
  const operands = getNamedChildren(node);
  const tokens = node.children.filter((child): child is Node => child?.isNamed === false && !child.isExtra);
  return operands.flatMap((right, index) => {
    const left = operands[index - 1];
    if (!left) return [];
    const operator = tokens.filter(
      ({ startIndex }) => left.endIndex <= startIndex && startIndex < right.startIndex,
    );
    return mutateComparison(node, { left, operator, right }, '==');
  });
}

function removeNot(node: Node): Mutation[] {
  const operand = getField(node, 'argument');
  if (!operand || isEquality(operand) || node.parent?.type === 'not_operator') return [];
  return [createMutation(node, operand.text, formatConditionHint(operand))];
}

function mutateString(node: Node, firstPiece: Node | undefined): Mutation[] {
  if (isField(node, 'key') || mustBeExact(node)) return [];
  return mutateStringLiteral(node, firstPiece?.firstChild?.text ?? '"', firstPiece?.lastChild?.text ?? '"');
}

/** A looked-up key, a separator, an encoding or a `%` format could only crash if it were emptied. */
function mustBeExact(literal: Node): boolean {
  const parent = literal.parent;
  if (parent?.type === 'subscript') {
    return (
      isField(literal, 'subscript') &&
      !isField(parent, 'left') &&
      !getAncestors(parent).some(({ type }) => type === 'try_statement')
    );
  }
  if (parent?.type === 'keyword_argument') return getField(parent, 'name')?.text === 'encoding';
  const call =
    parent?.type === 'argument_list' && getNamedChildren(parent)[0]?.id === literal.id ? parent.parent : null;
  const method = getField(getField(call, 'function'), 'attribute')?.text ?? '';
  return isFormatExpression(parent) || /^(r?split|r?partition|encode|decode)$/.test(method);
}

function mutateFormatExpression(node: Node): Mutation[] {
  const [format] = findDescendants(node, ['string']);
  return mutateStringLiteral(node, format?.firstChild?.text ?? '"', format?.lastChild?.text ?? '"');
}

function isFormatExpression(node: Node | null): boolean {
  return getField(node, 'operator')?.type === '%' && getField(node, 'left')?.type.endsWith('string') === true;
}

function mutateByRole(node: Node): Mutation[] {
  const { expression, parent } = getExpressionContext(node);
  if (!parent || node.type === 'await' || isEquality(getField(node, 'argument') ?? node)) return [];
  const hasEffect = node.type === 'call' || expression.type === 'await';
  if (parent.type === 'expression_statement' && hasEffect && getNamedChildren(parent).length === 1) {
    return removeCall(expression, 'pass');
  }
  if (parent.type === 'return_statement' || (parent.type === 'lambda' && isField(expression, 'body'))) {
    return replaceReturnedValue(expression, 'None');
  }
  if (parent.type === 'yield') {
    return replaceReturnedValue(expression, expression.previousSibling?.type === 'from' ? '()' : 'None');
  }
  const isCondition =
    parent.type === 'if_clause' ||
    (parent.type === 'conditional_expression' ? getNamedChildren(parent)[1] : getField(parent, 'condition'))
      ?.id === expression.id;
  if (!isCondition) return [];
  const bindsTighter = expression.id !== node.id || /^(identifier|attribute|call|subscript)$/.test(node.type);
  return [
    createMutation(
      expression,
      bindsTighter ? `not ${expression.text}` : `not (${expression.text})`,
      formatConditionHint(node),
    ),
  ];
}

function mutateAsFallback(node: Node): Mutation[] {
  const { expression, parent } = getExpressionContext(node);
  if (!parent || node.type === 'await' || !isField(expression, 'right')) return [];
  if (parent.type === 'for_statement') {
    return parent.firstChild?.type === 'async' ? [] : emptyLoopItems(expression);
  }
  const target = getField(parent, 'left');
  if (!target || !parent.type.endsWith('assignment') || /^(assignment|yield|ellipsis)$/.test(node.type)) {
    return [];
  }

  const statement = parent.parent;
  if (statement?.type === 'expression_statement' && overwritesEarlierValue(parent, target)) {
    return removeAssignment(parent, 'pass');
  }
  if (/pattern/.test(target.type)) {
    const noneValues = getNamedChildren(target).map(({ type }) =>
      /pattern/.test(type) ? undefined : 'None',
    );
    return noneValues.length > 1 && noneValues.every(Boolean)
      ? replaceAssignedValue(target, expression, `(${noneValues.join(', ')})`)
      : [];
  }
  const empty = EMPTY_COLLECTIONS[unwrapParentheses(expression).type];
  return !empty && isDereferencedNext(target, statement)
    ? []
    : replaceAssignedValue(target, expression, empty ?? 'None');
}

/** Whether the target already has a value. If not, removing the assignment could only crash. */
function overwritesEarlierValue(assignment: Node, target: Node): boolean {
  if (assignment.type === 'augmented_assignment' || target.type === 'subscript') return true;
  const ancestors = getAncestors(assignment);
  const depth = ancestors.findIndex(({ type }) => /^(function|class)_definition$/.test(type));
  const definition = ancestors[depth];
  if (
    target.type === 'attribute' &&
    !/^__(init|new|post_init)__$/.test(getField(definition, 'name')?.text ?? '')
  ) {
    return true;
  }
  const parameters = getNamedChildren(getField(definition, 'parameters')).map(
    (parameter) => findDescendants(parameter, ['identifier'])[0],
  );
  const earlier = (definition ? ancestors.slice(0, depth) : ancestors)
    .filter(({ type }) => type === 'block' || type === 'module')
    .flatMap((block) => getNamedChildren(block).filter(({ endIndex }) => endIndex <= assignment.startIndex))
    .map((statement) => statement.firstNamedChild)
    .filter((expression) => expression?.type === 'assignment' && getField(expression, 'right'))
    .map((expression) => getField(expression, 'left'));
  const selfReads = findDescendants(getField(assignment, 'right') ?? target, [target.type]).filter(
    (node) => !isField(node, 'attribute') && !isField(node, 'name'),
  );
  return [...parameters, ...earlier, ...(definition?.type === 'function_definition' ? selfReads : [])].some(
    (node) => node?.text === target.text,
  );
}
