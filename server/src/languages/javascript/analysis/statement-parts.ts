// Takes each kind of JavaScript statement apart into what the outline needs: its spans, syntax, probe and nested blocks.
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../model/positions';
import type { ProbePlacement } from '../../../model/statement';
import { getField, getNamedChildren, getNodeSpan, unwrapParentheses } from '../../shared/syntax/nodes';
import { formatSyntaxGroup } from '../../shared/syntax/normalize-syntax';
import { FUNCTION_TYPES, isFunctionOrClass } from '../syntax/function-nodes';
import { findProbedValue } from '../syntax/macros';
import { normalizeSyntax, unwrapTypeAssertions } from '../syntax/normalize-syntax';
import { type BranchWithTarget, findHeaderBranches } from './header-branches';
import { getRuntimeImportNodes } from './imports';
import {
  isDirective,
  probeAfterDirectives,
  probeBlockEntry,
  probeExpression,
  probeFunctionEntry,
  probeStatement,
  probeSwitchCase,
} from './probe-placement';

export interface StatementParts {
  category: string;
  span: Span;
  /** If not set, the head ends at the first brace of a body in `ownNodes`, or else with the statement. */
  head?: Span;
  normalizedSyntax: string;
  /** The nodes that are searched for branches, and for the bodies of functions and classes. */
  ownNodes: Node[];
  /** The nested statements, in blocks. An unreachable statement makes the rest of its block unreachable. */
  blocks?: (Node | null | undefined)[][];
  placement?: ProbePlacement;
  branches?: BranchWithTarget[];
  /** The function that the statement defines. Entering it counts as running the statement, and so is not a branch. */
  definedFunction?: Node;
}

const EXPRESSION_LIST_TYPE = /^(lexical_declaration|variable_declaration|expression_statement)$/;
const VALUE_HOLDER_TYPE =
  /^(export_statement|variable_declarator|assignment_expression|\w*field_definition)$/;

/** The function that a statement or class member defines, if that is all it does and the function's body is a block. */
export function findDefinedFunction(node: Node | undefined): Node | undefined {
  if (!node) return undefined;
  const inner = unwrapTypeAssertions(node);
  if (FUNCTION_TYPES.has(inner.type)) {
    return getField(inner, 'body')?.type === 'statement_block' ? inner : undefined;
  }
  if (EXPRESSION_LIST_TYPE.test(inner.type)) {
    const children = getNamedChildren(inner);
    return children.length === 1 ? findDefinedFunction(children[0]) : undefined;
  }
  if (!VALUE_HOLDER_TYPE.test(inner.type)) return undefined;
  return findDefinedFunction(
    getField(inner, 'declaration') ?? getField(inner, 'value') ?? getField(inner, 'right'),
  );
}

export function splitBareBlock(block: Node): StatementParts {
  const blocks = [getNamedChildren(block)];
  return { category: 'block', span: getNodeSpan(block), normalizedSyntax: '{}', ownNodes: [], blocks };
}

/** Leaves out the `else` clause, which is a separate statement in the outline. */
export function splitIf(
  node: Node,
  condition: Node,
  consequence: Node,
  isElseExcluded: boolean,
): StatementParts {
  const groupType = node.parent?.type === 'else_clause' ? 'else_if' : 'if';
  return {
    category: node.type,
    span: { start: node.startIndex, end: consequence.endIndex },
    head: { start: node.startIndex, end: condition.endIndex },
    normalizedSyntax: formatSyntaxGroup(groupType, ['if', normalizeSyntax(condition)]),
    ownNodes: [condition],
    blocks: [[consequence]],
    placement: probeStatement(node),
    branches: findHeaderBranches(node).filter((branch) => !isElseExcluded || branch.name !== 'false'),
  };
}

export function splitElse(clause: Node, body: Node): StatementParts {
  return {
    category: 'else',
    span: getNodeSpan(clause),
    normalizedSyntax: 'else',
    ownNodes: [],
    blocks: [[body]],
  };
}

/** `node` is a `try` statement, or its `catch` or `finally` clause. */
export function splitTryClause(node: Node): StatementParts {
  const block = getField(node, 'body') ?? node;
  const header = getNamedChildren(node).filter((part) => part.endIndex <= block.startIndex);
  const placements: Record<string, ProbePlacement> = {
    try_statement: probeStatement(node),
    catch_clause: probeBlockEntry(block),
  };
  return {
    category: node.type,
    span: { start: node.startIndex, end: block.endIndex },
    head: { start: node.startIndex, end: block.startIndex + 1 },
    normalizedSyntax: formatSyntaxGroup(node.type, header.map(normalizeSyntax)),
    ownNodes: header,
    blocks: [getNamedChildren(block)],
    placement: placements[node.type],
  };
}

export function splitSwitchCase(node: Node): StatementParts {
  const value = getField(node, 'value');
  const colon = node.children.find((child) => child?.type === ':') ?? node;
  return {
    category: 'case',
    span: getNodeSpan(node),
    head: { start: node.startIndex, end: colon.endIndex },
    normalizedSyntax: formatSyntaxGroup(node.type, ['case', normalizeSyntax(value)]),
    ownNodes: value ? [value] : [],
    blocks: [node.childrenForFieldName('body')],
    placement: probeSwitchCase(node),
  };
}

/** `node` is a loop, a `switch` or a `with`. */
export function splitCompoundStatement(node: Node): StatementParts {
  const body = getField(node, 'body');
  const header = node.children.filter((child): child is Node => child !== null && child.id !== body?.id);
  return {
    category: node.type,
    span: getNodeSpan(node),
    head: { start: node.startIndex, end: body?.previousSibling?.endIndex ?? node.endIndex },
    normalizedSyntax: formatSyntaxGroup(
      node.type,
      header.map((part) => normalizeSyntax(part) || (part.type === 'empty_statement' ? ';' : '')),
    ),
    ownNodes: header,
    // Each case is a block of its own, since an unreachable case does not make the later cases unreachable.
    blocks: node.type === 'switch_statement' ? getNamedChildren(body).map((clause) => [clause]) : [[body]],
    placement: probeStatement(node),
    branches: findHeaderBranches(node),
  };
}

function probeSimpleStatement(node: Node, functionBody: Node | undefined): ProbePlacement {
  if (functionBody) return probeFunctionEntry(functionBody);
  return isDirective(node) ? probeAfterDirectives(node) : probeStatement(node);
}

/** `valueNames` are the names that a TypeScript file uses as values. Other imported names are left out. */
export function splitSimpleStatement(node: Node, valueNames: Set<string> | undefined): StatementParts {
  const definedFunction = findDefinedFunction(node);
  return {
    category: definedFunction ? 'function' : (getField(node, 'declaration') ?? node).type,
    span: getNodeSpan(node),
    normalizedSyntax:
      node.type === 'import_statement'
        ? formatSyntaxGroup(node.type, getRuntimeImportNodes(node, valueNames).map(normalizeSyntax))
        : normalizeSyntax(node),
    ownNodes: [node],
    placement: probeSimpleStatement(node, getField(definedFunction, 'body')),
    definedFunction,
  };
}

function probeClassMember(member: Node, functionBody: Node | undefined): ProbePlacement | undefined {
  if (functionBody) return probeFunctionEntry(functionBody);
  const value = getField(member, 'value');
  const probed = value && !isFunctionOrClass(value) ? findProbedValue(value) : undefined;
  return probed && probeExpression(unwrapParentheses(probed));
}

/** A member that has no place for a probe, such as a field without a value, uses the probe of its class. */
export function splitClassMember(
  member: Node,
  decorators: Node[],
  classPlacement: ProbePlacement | undefined,
): StatementParts {
  const definedFunction = findDefinedFunction(member);
  const ownNodes = [...decorators, member];
  return {
    category: definedFunction ? 'function' : member.type,
    span: { start: (decorators[0] ?? member).startIndex, end: member.endIndex },
    normalizedSyntax: ownNodes.map(normalizeSyntax).join(' '),
    ownNodes,
    placement: probeClassMember(member, getField(definedFunction, 'body')) ?? classPlacement,
    definedFunction,
  };
}
