// Lists which mutations apply to each kind of JavaScript and TypeScript syntax node.
import type { Node } from 'web-tree-sitter';
import type { Mutation } from '../../../model/mutant';
import {
  removeAssignment,
  emptyLoopItems,
  isDereferencedNext,
  replaceAssignedValue,
} from '../../shared/mutation/assignment-mutators';
import { getCalleeName } from '../../shared/syntax/call-kinds';
import { collectMutations, type MutatorTable, createMutation } from '../../shared/mutation/collect-mutations';
import { collectDroppedArguments } from '../../shared/mutation/dropped-arguments';
import type { MutationFinder } from '../../shared/mutation/mutation-support';
import {
  quoteNode,
  findDescendants,
  abbreviateCode,
  getField,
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
import { groupByClassName } from './class-names';
import { shouldSkip } from './skipped-code';

const CALL_MUTATION_RULES: CallMutationRules = {
  removable: new Set([
    ...'.trim .trimStart .trimEnd .toLowerCase .toUpperCase .filter .sort .toSorted .reverse .toReversed'.split(
      ' ',
    ),
    ...'Math.abs Math.round Math.floor Math.ceil Math.trunc'.split(' '),
  ]),
  opposites: new Map(
    Object.entries({ 'Math.min': 'max', 'Math.max': 'min', '.some': 'every', '.every': 'some' }),
  ),
};

/** An empty collection is a subtler mutant than `undefined`, which would often just crash. */
const EMPTY_COLLECTIONS: Partial<Record<string, string>> = {
  array: '[]',
  array_pattern: '[]',
  object: '{}',
  object_pattern: '{}',
};

const DEFINITION_TYPE = /function|^class$/;
const SIDE_EFFECT_TYPES = [
  'call_expression',
  'new_expression',
  'await_expression',
  'assignment_expression',
  'delete',
];

const MUTATORS: MutatorTable = {
  byType: {
    binary_expression: (node) => [
      ...mutateBinaryComparison(node),
      ...mutateBinaryOperator(node).filter((mutation) => !wouldContinuePreviousLine(node, mutation)),
    ],
    augmented_assignment_expression: mutateBinaryOperator,
    update_expression: mutateIncrement,
    unary_expression: (node) => [...mutateUnaryMinus(node), ...cancelNot(node)],
    number: mutateNumberLiteral,
    true: createLiteralMutator('false'),
    false: createLiteralMutator('true'),
    null: mutateNullLiteral,
    undefined: mutateNullLiteral,
    string: mutateString,
    template_string: mutateString,
    jsx_text: mutateJsxText,
    regex: mutateRegex,
    call_expression: (node) => [
      ...swapArguments(node),
      ...mutateKnownCall(node, CALL_MUTATION_RULES).filter(
        (mutation) => !wouldContinuePreviousLine(node, mutation),
      ),
    ],
    new_expression: swapArguments,
  },
  byRole: mutateByRole,
  fallback: mutateAsFallback,
  shouldSkip,
};

export const findMutations: MutationFinder = (root, spans, skipCalls) =>
  collectMutations(root, spans, skipCalls, MUTATORS).map((mutation) => groupByClassName(mutation, root));

export const findDroppedArguments: MutationFinder = (root, spans, skipCalls) =>
  collectDroppedArguments(root, spans, skipCalls, MUTATORS).map((mutation) =>
    groupByClassName(mutation, root),
  );

function mutateBinaryComparison(node: Node): Mutation[] {
  const [left, operator, right] = ['left', 'operator', 'right'].map((name) => getField(node, name));
  // `in` has no opposite here.
  if (!left || !operator || !right || operator.type === 'in') return [];
  return mutateComparison(node, { left, operator: [operator], right }, '===');
}

/** Without semicolons, a parenthesis that starts a statement calls the previous line. */
function wouldContinuePreviousLine(node: Node, { replacement }: Mutation): boolean {
  let parent = node.parent;
  while (parent?.startIndex === node.startIndex && parent.type !== 'expression_statement') {
    parent = parent.parent;
  }
  return replacement.startsWith('(') && parent?.startIndex === node.startIndex;
}

function mutateIncrement(node: Node): Mutation[] {
  const operator = getField(node, 'operator');
  if (!operator) return [];
  const hint = `Check a result that depends on \`${abbreviateCode(node.text)}\`.`;
  return [createMutation(operator, operator.type === '++' ? '--' : '++', hint)];
}

/** Turns `!x` into `!!x`. A plain `x` may not be a boolean, and may not be able to start a statement. */
function cancelNot(node: Node): Mutation[] {
  const operator = getField(node, 'operator');
  const operand = getField(node, 'argument');
  if (operator?.type !== '!' || !operand || isEquality(operand)) return [];
  const isResultUnused =
    node.parent?.type === 'expression_statement' && node.parent.parent?.type !== 'for_statement';
  return isResultUnused || node.previousSibling?.type === '!'
    ? []
    : [createMutation(operator, '!!', formatConditionHint(operand))];
}

function mutateString(node: Node): Mutation[] {
  const isTagged = node.parent?.type === 'call_expression';
  const quote = node.text.charAt(0);
  return isTagged ? [] : mutateStringLiteral(node, quote, quote);
}

function mutateJsxText(node: Node): Mutation[] {
  return /[\p{L}\p{N}]/u.test(node.text)
    ? [createMutation(node, '', `Check that ${quoteNode(node)} is shown.`)]
    : [];
}

function mutateRegex(node: Node): Mutation[] {
  const flags = getField(node, 'flags')?.text ?? '';
  return [
    createMutation(node, `/(?!)/${flags}`, `Check the result for text that ${quoteNode(node)} matches.`),
  ];
}

function mutateByRole(node: Node): Mutation[] {
  const { expression, parent } = getExpressionContext(node);
  if (!parent || node.type === 'await_expression' || isEquality(getField(node, 'argument') ?? node)) {
    return [];
  }
  // The grammar parses the condition of a `for` as a statement.
  const conditionNode = parent.type === 'expression_statement' ? parent : expression;
  if (isField(conditionNode, 'condition') && !node.type.endsWith('_statement')) {
    const condition = unwrapParentheses(expression);
    const bindsTighter = /^(identifier|(member|call|subscript|await)_expression)$/.test(condition.type);
    return [
      createMutation(
        condition,
        bindsTighter ? `!${condition.text}` : `!(${condition.text})`,
        formatConditionHint(condition),
      ),
    ];
  }
  if (parent.type === 'expression_statement') {
    return node.type === 'call_expression' && getCalleeName(node) !== 'super'
      ? removeCall(expression, 'void 0')
      : [];
  }
  if (parent.type === 'yield_expression') {
    return replaceReturnedValue(expression, expression.previousSibling?.type === '*' ? '[]' : 'undefined');
  }
  const isResult =
    parent.type === 'return_statement' ||
    (parent.type === 'arrow_function' && isField(expression, 'body') && node.type !== 'statement_block');
  return isResult ? replaceReturnedValue(expression, 'undefined') : [];
}

function mutateAsFallback(node: Node): Mutation[] {
  const { expression, parent } = getExpressionContext(node);
  if (!parent || node.type === 'await_expression' || DEFINITION_TYPE.test(node.type)) return [];
  switch (parent.type) {
    case 'for_in_statement':
      return isField(expression, 'right') ? emptyLoopItems(expression) : [];
    case 'assignment_expression':
    case 'augmented_assignment_expression': {
      const target = getField(parent, 'left');
      if (!target || !isField(expression, 'right') || /^(module\.)?exports\b/.test(target.text)) return [];
      return getExpressionContext(parent).parent?.type === 'expression_statement'
        ? removeAssignment(parent, 'void 0')
        : [];
    }
    case 'variable_declarator':
    case 'field_definition':
    case 'public_field_definition': {
      const target = getField(parent, 'name') ?? getField(parent, 'property');
      if (!target || !isField(expression, 'value')) return [];
      const empty = EMPTY_COLLECTIONS[target.type] ?? EMPTY_COLLECTIONS[node.type];
      const isVariable = parent.type === 'variable_declarator';
      return !empty && isVariable && isDereferencedNext(target, parent.parent)
        ? []
        : replaceAssignedValue(target, expression, empty ?? 'undefined');
    }
    case 'expression_statement': {
      // `new A()`, `void f()`, `delete a.b` and `await a`; calls and assignments have mutations of their own.
      const hasOtherMutation =
        /^(call|yield|(augmented_)?assignment)_expression$/.test(node.type) || isField(parent, 'condition');
      return !hasOtherMutation && findDescendants(expression, SIDE_EFFECT_TYPES).length > 0
        ? removeCall(expression, 'void 0')
        : [];
    }
    default:
      return [];
  }
}
