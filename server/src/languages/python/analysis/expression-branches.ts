// Finds the branches inside Python expressions: conditionals, `and` and `or`, chained comparisons, lambdas and
// comprehensions.
import type { Node } from 'web-tree-sitter';
import type { Branch, AstProbePlacement } from '../../../model/statement';
import {
  abbreviateCode,
  getAncestors,
  findDescendants,
  getField,
  getNamedChildren,
  getNodeSpan,
  quoteNode,
  unwrapParentheses,
} from '../../shared/syntax/nodes';
import { normalizeSyntax } from '../syntax/normalize-syntax';
import { createNodePlacement } from './probe-placement';

const BRANCHING_EXPRESSION_TYPES = [
  'conditional_expression',
  'boolean_operator',
  'comparison_operator',
  'lambda',
  'list_comprehension',
  'set_comprehension',
  'dictionary_comprehension',
  'generator_expression',
];
/** Code without one of these keywords or operators has no branch, so its tree need not be searched. */
const BRANCHING_KEYWORD = /(\b|\d)(if|and|or|for|lambda|in|is)\b|[<>]|[=!]=/;

/** The grammar wrongly attaches the `as x` of a `with` item to the last operand, and an `x :=` to a ternary's first. */
function unwrapOperand(node: Node): Node {
  const isMisplacedWalrus =
    node.type === 'named_expression' && node.parent?.type === 'conditional_expression';
  const value = isMisplacedWalrus ? getField(node, 'value') : undefined;
  if (value) return unwrapOperand(value);
  const inner = unwrapParentheses(node);
  return inner.type === 'as_pattern' ? unwrapOperand(inner.firstNamedChild ?? inner) : inner;
}

/** In `a < b < c`, the part `< c` is evaluated only if `a < b` is true. */
function findChainBranches(chain: Node): Branch[] {
  const operands = getNamedChildren(chain);
  if (operands.length < 3) return [];
  const parts = chain.children.filter((part): part is Node => part !== null && !part.isExtra);
  return operands.slice(2).map((operand, index) => {
    const headEnd = operands[index + 1]?.endIndex ?? operand.startIndex;
    const head = abbreviateCode(chain.text.slice(0, headEnd - chain.startIndex));
    const operator = parts.find((part) => part.startIndex >= headEnd) ?? operand;
    const evaluated = parts.filter((part) => part.endIndex <= operand.endIndex);
    return {
      name: 'chained comparison',
      condition: `\`${head}\` is true`,
      span: { start: operator.startIndex, end: operand.endIndex },
      conditionalStart: chain.startIndex,
      normalizedSyntax: ['chained comparison', ...evaluated.map(normalizeSyntax)].join('\0'),
      placement: createNodePlacement('expression', unwrapOperand(operand)),
    };
  });
}

/** The branches of `node` itself, not those of its operands. */
function findOwnBranches(node: Node): Branch[] {
  const createBranch = (
    name: string,
    condition: string,
    marked: Node,
    guards: Node[],
    kind: AstProbePlacement['kind'] = 'expression',
  ): Branch => {
    // The condition's last word, such as `true`, tells the operand of an `and` from that of an `or`.
    const syntaxParts = [name, condition.split(' ').at(-1), ...[...guards, marked].map(normalizeSyntax)];
    const probed = marked.type === 'pair' ? (getField(marked, 'key') ?? marked) : marked;
    return {
      name,
      condition,
      span: getNodeSpan(marked),
      conditionalStart: node.startIndex,
      normalizedSyntax: syntaxParts.join('\0'),
      placement: createNodePlacement(kind, unwrapOperand(probed)),
    };
  };
  const [first, second, third] = getNamedChildren(node);
  if (!first) return [];

  switch (node.type) {
    case 'conditional_expression':
      if (!second || !third) return [];
      return [
        createBranch('true', `${quoteNode(second)} is true`, first, [second]),
        createBranch('false', `${quoteNode(second)} is false`, third, [second]),
      ];
    case 'boolean_operator': {
      const isAnd = getField(node, 'operator')?.type === 'and';
      return second
        ? [createBranch('right operand', `${quoteNode(first)} is ${String(isAnd)}`, second, [first])]
        : [];
    }
    case 'comparison_operator':
      return findChainBranches(node);
    case 'lambda':
      return [createBranch('function body', 'the lambda is called', second ?? first, second ? [first] : [])];
    default: {
      const clauses = getNamedChildren(node).slice(1);
      const filters = clauses
        .filter(({ type }) => type === 'if_clause')
        .flatMap((clause) => getNamedChildren(clause));
      return [
        createBranch('comprehension body', `${quoteNode(node)} yields an item`, first, clauses),
        ...filters.flatMap((test) => [
          createBranch('filter true', `${quoteNode(test)} is true`, test, [], 'truthy'),
          createBranch('filter false', `${quoteNode(test)} is false`, test, [], 'falsy'),
        ]),
      ];
    }
  }
}

/** The branches in `parts`, which must contain no nested statement. */
export function findExpressionBranches(parts: Node[]): Branch[] {
  return parts
    .filter((part) => BRANCHING_KEYWORD.test(part.text))
    .flatMap((part) => findDescendants(part, BRANCHING_EXPRESSION_TYPES))
    .filter((node) => node.isNamed && (node.type !== 'comparison_operator' || node.namedChildCount > 2))
    .filter((node) => !isNormallyUnevaluated(node))
    .flatMap(findOwnBranches);
}

/** An annotation may never be evaluated, and an assertion's message is only evaluated when the assertion fails. */
function isNormallyUnevaluated(node: Node): boolean {
  return getAncestors(node).some(
    (outer) =>
      (outer.type === 'type' && outer.parent?.type !== 'type_alias_statement') ||
      (outer.type === 'assert_statement' &&
        (getNamedChildren(outer)[1]?.startIndex ?? Infinity) <= node.startIndex),
  );
}
