// Finds the branches inside JavaScript expressions: ternaries, short circuits, optional chains, default values
// and the bodies of nested functions.
import type { Node } from 'web-tree-sitter';
import { getArgumentNodes } from '../../shared/syntax/call-parts';
import {
  getField,
  getNamedChildren,
  getNodeSpan,
  quoteNode,
  unwrapParentheses,
} from '../../shared/syntax/nodes';
import { FUNCTION_TYPES, isFunctionOrClass } from '../syntax/function-nodes';
import { findProbedValue, findRune, findRuneValue } from '../syntax/macros';
import { unwrapTypeAssertions, normalizeSyntax } from '../syntax/normalize-syntax';
import { isUnreachable } from './exhaustiveness';
import type { BranchWithTarget } from './header-branches';
import { probeFunctionEntry, probeExpression, probeExpressionSpan, probeNonNullish } from './probe-placement';

/** What the left operand must be for the right one to run. */
const SHORT_CIRCUIT_CONDITIONS: Record<string, string> = {
  '&&': 'true',
  '||': 'false',
  '??': 'null or undefined',
};

const isShortCircuit = (node: Node): boolean =>
  node.type === 'binary_expression' && (getField(node, 'operator')?.type ?? '') in SHORT_CIRCUIT_CONDITIONS;

/** These bind tighter than a short circuit, so in a correct parse none of them starts with one. */
const TIGHTER_BINDING_TYPE =
  /^(non_null|as|satisfies|member|subscript|call|instantiation|update|binary)_expression$/;

/** TypeScript's grammar parses `a && b!.c()` as `(a && b)!.c()`. Gives the ancestors that belong to the right operand. */
function findMisparsedAncestors(node: Node): Node[] {
  const { parent } = node;
  if (!parent || !TIGHTER_BINDING_TYPE.test(parent.type)) return [];
  const isFirst = parent.firstChild?.id === node.id;
  if (isShortCircuit(parent)) return isFirst ? [] : findMisparsedAncestors(parent);
  return isFirst ? [parent, ...findMisparsedAncestors(parent)] : [];
}

function extendMisparsedBranch(branch: BranchWithTarget, right: Node, outermost: Node): BranchWithTarget {
  const span = { start: right.startIndex, end: outermost.endIndex };
  return {
    ...branch,
    span,
    normalizedSyntax: `${branch.normalizedSyntax ?? ''}\0${normalizeSyntax(outermost)}`,
    placement: probeExpressionSpan(span),
  };
}

function findChainEnd(link: Node): Node {
  const { parent } = link;
  const continues =
    parent &&
    /^(member|subscript|call|non_null)_expression$/.test(parent.type) &&
    parent.startIndex === link.startIndex;
  return continues ? findChainEnd(parent) : link;
}

/** `?.` may skip the rest of its chain, as `&&` may skip its right operand. */
function findOptionalChainBranches(link: Node): BranchWithTarget[] {
  const object = link.firstChild;
  const operator = object?.nextSibling;
  if (!object || (operator?.type !== 'optional_chain' && operator?.type !== '?.')) return [];
  // The grammar parses `a && b!?.c` as `(a && b)!?.c`, where a probe would change the meaning.
  if (object.type === 'non_null_expression' && /^(binary|unary|await)_/.test(object.firstChild?.type ?? '')) {
    return [];
  }
  // A probe around a callee would change its `this`, so an optional call is probed at its first argument.
  const [argument] = getArgumentNodes(link);
  const isCall = link.type === 'call_expression';
  if (isCall && (!argument || argument.type === 'spread_element')) return [];
  const chain = findChainEnd(link);
  return [
    {
      name: 'optional chain',
      condition: `${quoteNode(object)} is neither null nor undefined`,
      span: { start: operator.startIndex, end: chain.endIndex },
      conditionalStart: link.startIndex,
      normalizedSyntax: [normalizeSyntax(object), normalizeSyntax(chain)].join('\0'),
      placement: argument ? probeExpression(argument) : probeNonNullish(object),
      target: operator.startIndex,
    },
  ];
}

/** The branch of `node` that evaluates `operand`. `guardSyntax` is the normalized syntax of what decides it. */
function createOperandBranch(
  node: Node,
  name: string,
  condition: string,
  operand: Node | undefined,
  guardSyntax: string,
): BranchWithTarget[] {
  const probed = operand && findProbedValue(operand);
  if (!operand || !probed || isUnreachable(operand)) return [];
  const isElement =
    /^(true|false|right operand)$/.test(name) && /^jsx_.*element$/.test(unwrapParentheses(operand).type);
  return [
    {
      ...(isElement ? { name: 'element', arm: name } : { name }),
      condition,
      span: getNodeSpan(operand),
      conditionalStart: node.startIndex,
      normalizedSyntax: [name, guardSyntax, normalizeSyntax(operand)].join('\0'),
      placement: probeExpression(unwrapParentheses(probed)),
      target: operand.startIndex,
    },
  ];
}

function findTernaryBranches(node: Node): BranchWithTarget[] {
  const test = getField(node, 'condition');
  if (!test) return [];
  const guardSyntax = normalizeSyntax(test);
  const createBranch = (value: string, field: string): BranchWithTarget[] =>
    createOperandBranch(node, value, `${quoteNode(test)} is ${value}`, getField(node, field), guardSyntax);
  return [...createBranch('true', 'consequence'), ...createBranch('false', 'alternative')];
}

/** `node` is a binary expression, or an assignment such as `a ||= b`. */
function findShortCircuitBranches(node: Node): BranchWithTarget[] {
  const operator = getField(node, 'operator')?.type.replace(/=$/, '') ?? '';
  const requiredValue = SHORT_CIRCUIT_CONDITIONS[operator];
  const left = getField(node, 'left');
  const right = getField(node, 'right');
  if (!left || !right || !requiredValue) return [];
  if (node.type !== 'binary_expression' && isFunctionOrClass(right)) return [];
  const condition = `${quoteNode(left)} is ${requiredValue}`;
  const branches = createOperandBranch(
    node,
    'right operand',
    condition,
    right,
    operator + normalizeSyntax(left),
  );
  const outermost = findMisparsedAncestors(node).findLast(
    (outer) => unwrapTypeAssertions(outer).id === outer.id,
  );
  return outermost ? branches.map((branch) => extendMisparsedBranch(branch, right, outermost)) : branches;
}

function findDefaultValueBranches(node: Node): BranchWithTarget[] {
  const target = getField(node, 'left') ?? getField(node, 'pattern') ?? getField(node, 'name');
  const value = getField(node, 'right') ?? getField(node, 'value');
  if (!target || !value || isFunctionOrClass(value)) return [];
  const condition = `${quoteNode(target)} is not given`;
  return createOperandBranch(node, 'default value', condition, value, normalizeSyntax(target));
}

/** In Svelte, `export let size = 1` declares a property with a default value. */
export function findPropDefaultBranches(statement: Node): BranchWithTarget[] {
  const declaration = getField(statement, 'declaration');
  const isProp = /^(let|var)$/.test(declaration?.firstChild?.type ?? '');
  return isProp ? getNamedChildren(declaration).flatMap(findDefaultValueBranches) : [];
}

/** Svelte computes the value of `$derived(…)` only when it is read. */
function findDerivedValueBranches(call: Node): BranchWithTarget[] {
  const value = findRune(call) === '$derived' ? findRuneValue(call) : undefined;
  return createOperandBranch(call, 'derived value', 'the derived value is read', value, '');
}

export function toHandlerBranch(body: BranchWithTarget, event: string): BranchWithTarget {
  const normalizedSyntax = `${event}\0${body.normalizedSyntax ?? ''}`;
  const condition = `\`${event}\` is triggered`;
  return { ...body, name: 'handler', arm: body.name, event, condition, normalizedSyntax };
}

/** If `value` is the handler in a JSX attribute such as `onClick={value}`, the name of that attribute. */
export function findHandledEvent(value: Node): string | undefined {
  const attribute = value.parent?.type === 'jsx_expression' ? value.parent.parent : undefined;
  const name = attribute?.type === 'jsx_attribute' ? (attribute.firstChild?.text ?? '') : '';
  return /^on[A-Z:]/.test(name) ? name : undefined;
}

function findFunctionBranches(node: Node): BranchWithTarget[] {
  const event = findHandledEvent(node);
  const branches = findFunctionBodyBranches(node);
  return event ? branches.map((branch) => toHandlerBranch(branch, event)) : branches;
}

function findFunctionBodyBranches(node: Node): BranchWithTarget[] {
  const body = getField(node, 'body');
  if (!body) return [];
  const branches = createOperandBranch(
    node,
    'function body',
    'the function is called',
    body,
    normalizeSyntax(node),
  );
  if (body.type !== 'statement_block') return branches;
  const header = { start: node.startIndex, end: body.startIndex + 1 };
  return branches.map((branch) => ({ ...branch, span: header, placement: probeFunctionEntry(body) }));
}

/** The branches of `node` itself, not those of its operands. `type` is the node's, which the caller has already read. */
export function findExpressionBranches(node: Node, type: string): BranchWithTarget[] {
  switch (type) {
    case 'ternary_expression':
      return findTernaryBranches(node);
    case 'binary_expression':
    case 'augmented_assignment_expression':
      return findShortCircuitBranches(node);
    case 'member_expression':
    case 'subscript_expression':
      return findOptionalChainBranches(node);
    case 'call_expression':
      return [...findOptionalChainBranches(node), ...findDerivedValueBranches(node)];
    case 'assignment_pattern':
    case 'object_assignment_pattern':
    case 'required_parameter':
    case 'optional_parameter':
      return findDefaultValueBranches(node);
    default:
      return FUNCTION_TYPES.has(type) ? findFunctionBranches(node) : [];
  }
}
