// Finds the branches of Python's `if`, `while`, `for` and `match` statements.
import type { Node } from 'web-tree-sitter';
import type { Branch, AstProbePlacement, Statement } from '../../../model/statement';
import {
  abbreviateCode,
  getField,
  getNamedChildren,
  getNodeSpan,
  quoteNode,
  unwrapParentheses,
} from '../../shared/syntax/nodes';
import { getArgumentNodes } from '../../shared/syntax/call-parts';
import { refersTo } from '../syntax/qualified-names';
import { isExhaustiveMatch } from './exhaustiveness';
import { createNodePlacement } from './probe-placement';

type BranchLabel = Pick<Branch, 'name' | 'condition'>;

/** No test has to take a branch into a block that is excluded, or that the type checker proves unreachable. */
function isExcludedBlock(block: Statement[]): boolean {
  return block.length > 0 && block.every((statement) => statement.exclusionLine !== undefined);
}

const isExcludedClause = (clause: Statement | undefined): boolean =>
  clause !== undefined && (clause.exclusionLine !== undefined || isExcludedBlock(clause.children));

function getConstantTruthValue(condition: Node): boolean | undefined {
  const text = unwrapParentheses(condition).text;
  if (/^(True|[1-9]\d*)$/.test(text)) return true;
  return /^(False|None|0)$/.test(text) ? false : undefined;
}

function isEndlessIterator(items: Node): boolean {
  const callee = getField(items, 'function');
  return (
    refersTo(callee, ['itertools.count', 'itertools.cycle']) ||
    (refersTo(callee, ['itertools.repeat']) && getArgumentNodes(items).length === 1)
  );
}

/** `marked` is the code that a finding about the branch marks. */
function createBranch(
  statement: Node,
  label: BranchLabel,
  marked: Node,
  placement: AstProbePlacement,
): Branch {
  return { ...label, span: getNodeSpan(marked), conditionalStart: statement.startIndex, placement };
}

/** `body` is the header's own block, and `next` is the clause that follows the block. */
export function findHeaderBranches(node: Node, body: Statement[], next: Statement | undefined): Branch[] {
  const listTwoWays = (
    tested: Node,
    constant: boolean | undefined,
    enter: BranchLabel,
    skip: BranchLabel,
  ): Branch[] => {
    const branches: Branch[] = [];
    if (constant !== false && !isExcludedBlock(body)) {
      branches.push(createBranch(node, enter, tested, createNodePlacement('body', node)));
    }
    if (constant !== true && !isExcludedClause(next)) {
      branches.push(createBranch(node, skip, tested, createNodePlacement('orelse', node)));
    }
    return branches;
  };

  const condition = getField(node, 'condition');
  if (condition) {
    const isLoop = node.type === 'while_statement';
    return listTwoWays(
      condition,
      getConstantTruthValue(condition),
      { name: isLoop ? 'loop body' : 'true', condition: `${quoteNode(condition)} is true` },
      { name: isLoop ? 'loop end' : 'false', condition: `${quoteNode(condition)} is false` },
    );
  }
  const items = node.type === 'for_statement' ? getField(node, 'right') : undefined;
  if (items) {
    return listTwoWays(
      items,
      isEndlessIterator(items) ? true : undefined,
      { name: 'loop body', condition: `${quoteNode(items)} has an item` },
      { name: 'loop end', condition: `${quoteNode(items)} runs out` },
    );
  }
  return node.type === 'match_statement' ? findMatchBranches(node, body) : [];
}

function findMatchBranches(match: Node, body: Statement[]): Branch[] {
  const subject = getField(match, 'subject');
  if (!subject) return [];
  const cases = getNamedChildren(getField(match, 'body'));
  const branches = cases.flatMap((clause, index) => {
    const pattern = getNamedChildren(clause)[0];
    if (!pattern || isExcludedClause(body[index])) return [];
    const label = {
      name: `case ${abbreviateCode(pattern.text)}`,
      condition: `${quoteNode(subject)} matches ${quoteNode(pattern)}`,
    };
    return createBranch(match, label, pattern, createNodePlacement('body', clause));
  });
  if (isExhaustiveMatch(match, subject, cases)) return branches;
  const noCase = { name: 'no case', condition: `${quoteNode(subject)} matches no case` };
  return [...branches, createBranch(match, noCase, subject, createNodePlacement('unmatched', match))];
}
