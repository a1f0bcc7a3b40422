// Finds the branches of JavaScript's `if`, loop and `switch` statements.
import type { Node } from 'web-tree-sitter';
import type { Branch, ProbePlacement } from '../../../model/statement';
import {
  abbreviateCode,
  getField,
  getNamedChildren,
  getNodeSpan,
  quoteNode,
  unwrapParentheses,
} from '../../shared/syntax/nodes';
import { isExhaustiveSwitch, isUnreachable } from './exhaustiveness';
import {
  probeBlockEntry,
  probeLoopEnd,
  probeSwitchCase,
  probeImplicitDefault,
  probeImplicitElse,
} from './probe-placement';

/** `target` is the offset of the code that the branch leads to. An implicit branch, such as a missing `else`, has none. */
export type BranchWithTarget = Branch & { target?: number };

interface HeaderBranch {
  name: string;
  condition: string;
  /** The code that a finding about the branch marks, if that is not the expression in the header. */
  marked?: Node;
  placement: ProbePlacement;
  target?: Node;
}

function getConstantTruthValue(condition: Node): boolean | undefined {
  if (condition.type === 'empty_statement') return true;
  const text = unwrapParentheses(condition).text;
  if (/^(true|[1-9]\d*)$/.test(text)) return true;
  return /^(false|0)$/.test(text) ? false : undefined;
}

function listIfBranches(node: Node, test: Node, body: Node): HeaderBranch[] {
  const constant = getConstantTruthValue(test);
  const branches: HeaderBranch[] = [];
  if (constant !== false) {
    const placement = probeBlockEntry(body);
    branches.push({ name: 'true', condition: `${quoteNode(test)} is true`, placement, target: body });
  }
  if (constant !== true) {
    const elseBody = getNamedChildren(getField(node, 'alternative'))[0];
    const placement = elseBody ? probeBlockEntry(elseBody) : probeImplicitElse(body);
    branches.push({ name: 'false', condition: `${quoteNode(test)} is false`, placement, target: elseBody });
  }
  return branches;
}

function listLoopBranches(loop: Node, body: Node, continuesIf: string, endsIf: string): HeaderBranch[] {
  return [
    { name: 'loop body', condition: continuesIf, placement: probeBlockEntry(body), target: body },
    { name: 'loop end', condition: endsIf, placement: probeLoopEnd(loop) },
  ];
}

function listSwitchBranches(node: Node, subject: Node, body: Node): HeaderBranch[] {
  const clauses = getNamedChildren(body);
  const noMatch = `${quoteNode(subject)} matches no case`;
  const branches = clauses.map((clause): HeaderBranch => {
    const value = getField(clause, 'value');
    return {
      name: value ? `case ${abbreviateCode(value.text)}` : 'default',
      condition: value ? `${quoteNode(subject)} is ${quoteNode(value)}` : noMatch,
      marked: value ?? clause.firstChild ?? clause,
      placement: probeSwitchCase(clause),
      target: clause,
    };
  });
  if (clauses.some(({ type }) => type === 'switch_default') || isExhaustiveSwitch(node)) return branches;
  return [...branches, { name: 'no case', condition: noMatch, placement: probeImplicitDefault(body) }];
}

function listBranches(node: Node, test: Node, body: Node): HeaderBranch[] {
  switch (node.type) {
    case 'if_statement':
      return listIfBranches(node, test, body);
    case 'for_in_statement':
      return listLoopBranches(node, body, `${quoteNode(test)} has an item`, `${quoteNode(test)} runs out`);
    case 'for_statement':
    case 'while_statement':
    case 'do_statement':
      if (getConstantTruthValue(test) !== undefined) return [];
      return listLoopBranches(node, body, `${quoteNode(test)} is true`, `${quoteNode(test)} is false`);
    case 'switch_statement':
      return listSwitchBranches(node, test, body);
    default:
      return [];
  }
}

export function findHeaderBranches(node: Node): BranchWithTarget[] {
  const body = getField(node, 'consequence') ?? getField(node, 'body');
  const header = getField(node, 'condition') ?? getField(node, 'right') ?? getField(node, 'value');
  const test = header?.type === 'expression_statement' ? getNamedChildren(header)[0] : header;
  if (!body || !test) return [];
  return listBranches(node, test, body)
    .filter(({ target }) => !target || !isUnreachable(target))
    .map(({ name, condition, marked = test, placement, target }) => ({
      name,
      condition,
      span: getNodeSpan(unwrapParentheses(marked)),
      conditionalStart: node.startIndex,
      placement,
      target: target?.startIndex,
    }));
}
