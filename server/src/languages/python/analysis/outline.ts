// Builds the outline of a Python file: its statements, each with the probe that shows that it ran.
import type { Node } from 'web-tree-sitter';
import type { Outline, Statement } from '../../../model/statement';
import type { Span } from '../../../model/positions';
import type { OutlineSource } from '../../shared/analysis/outline-source';
import { getField, isInFocus, getNamedChildren, getNodeSpan } from '../../shared/syntax/nodes';
import { findUnparsedSpans } from '../../shared/syntax/unparsed-spans';
import { findExpressionBranches } from './expression-branches';
import { findHeaderBranches } from './header-branches';
import { createNodePlacement } from './probe-placement';
import { EvaluatedAnnotations } from './annotations';
import { findNoBranchLines, findNoCoverLines } from './coverage-exclusions';
import { classifyStub, isDocstring, isUnreachable } from './stubs';
import { getDefinitionBinding, getStatementBinding } from '../syntax/bindings';
import { findModuleBindings, isTypeCheckingCondition } from '../syntax/qualified-names';
import {
  CLAUSE_TYPES,
  normalizeClauseHeader,
  isClassField,
  normalizeSyntax,
} from '../syntax/normalize-syntax';

export function buildOutline(root: Node, source: OutlineSource): Outline {
  const builder = new PythonOutlineBuilder(root, source);
  return {
    statements: builder.readBlock(root, undefined),
    annotations: builder.annotations.found,
    unparsedSpans: findUnparsedSpans(root),
    hasWildcardExports: ['*', '__getattr__'].some((name) => findModuleBindings(root, name).length > 0),
  };
}

/** Whether the statement has no effect at run time. */
function isInert(node: Node): boolean {
  // The grammar also parses `type(x).y = z` as a type alias.
  if (node.type === 'type_alias_statement')
    return /^(identifier|generic_type)$/.test(node.firstNamedChild?.firstNamedChild?.type ?? '');
  if (node.type !== 'expression_statement') return false;
  const first = node.firstNamedChild;
  const isDeclaration = first?.type === 'assignment' && !getField(first, 'right') && !isClassField(first);
  return isDeclaration || isDocstring(node);
}

const findBlock = (node: Node): Node | undefined =>
  getNamedChildren(node).find(({ type }) => type === 'block');

class PythonOutlineBuilder {
  private readonly noCoverLines: Set<number>;
  private readonly noBranchLines: Set<number>;

  readonly annotations: EvaluatedAnnotations;
  /** The definitions around the block that is being read, outermost first. */
  private readonly scopes: { name: string; isFunction: boolean }[] = [];

  constructor(
    root: Node,
    private readonly source: OutlineSource,
  ) {
    this.noCoverLines = findNoCoverLines(root, source);
    this.noBranchLines = findNoBranchLines(root, source);
    this.annotations = new EvaluatedAnnotations(root);
  }

  private get scopeName(): string {
    return this.scopes.map(({ name }) => name).join('.');
  }

  /** `outerExclusion` is the line of a marker that excludes the block's header, and so the whole block. */
  readBlock(block: Node | undefined, outerExclusion: number | undefined): Statement[] {
    const evaluatesAnnotations = outerExclusion === undefined && !this.scopes.at(-1)?.isFunction;
    return getNamedChildren(block).flatMap((node) => {
      if (evaluatesAnnotations && !this.findMarkedLine(getNodeSpan(node), this.noCoverLines)) {
        this.annotations.addAssignment(node, this.scopeName);
      }
      return isInert(node) ? [] : this.readStatement(node, outerExclusion);
    });
  }

  private readStatement(node: Node, outerExclusion: number | undefined): Statement[] {
    const definition = getField(node, 'definition') ?? node;
    if (definition.type.endsWith('_definition')) {
      return isInFocus(node, this.source.focus) ? this.readDefinition(node, definition, outerExclusion) : [];
    }
    if (!findBlock(node)) return [this.readSimpleStatement(node, outerExclusion)];

    const statements: Statement[] = [];
    const clauses = [node, ...getNamedChildren(node).filter(({ type }) => CLAUSE_TYPES.has(type))];
    // The last clause is read first, since a header's branches depend on the clause after it.
    for (const clause of clauses.reverse()) {
      statements.unshift(this.readCompoundStatement(clause, node, statements[0], outerExclusion));
    }
    return statements;
  }

  private readSimpleStatement(node: Node, outerExclusion: number | undefined): Statement {
    const span = getNodeSpan(node);
    return {
      category: node.type,
      span,
      head: span,
      normalizedSyntax: normalizeSyntax(node),
      children: [],
      placement: createNodePlacement('statement', node),
      branches: this.findMarkedLine(span, this.noBranchLines) ? [] : findExpressionBranches([node]),
      exclusionLine:
        outerExclusion ??
        this.findMarkedLine(span, this.noCoverLines) ??
        (isUnreachable(node) ? node.startPosition.row + 1 : undefined),
      binding: getStatementBinding(node),
    };
  }

  /** `node` is the statement `owner` or one of its clauses, and `next` is the clause after `node`. */
  private readCompoundStatement(
    node: Node,
    owner: Node,
    next: Statement | undefined,
    outerExclusion: number | undefined,
  ): Statement {
    const { head, span, headerNodes } = splitCompoundStatement(node, node);
    const isTypeOnly =
      node.type !== 'while_statement' && isTypeCheckingCondition(getField(node, 'condition'));
    const exclusionLine =
      outerExclusion ??
      (isTypeOnly ? node.startPosition.row + 1 : this.findMarkedLine(head, this.noCoverLines));
    const children = this.readBlock(findBlock(node), exclusionLine);
    const needsNoProbe = node.type === 'else_clause' || node.type === 'finally_clause';
    const isProbedOnEntry = /^(except|case)_/.test(node.type);
    const branches = [...findHeaderBranches(node, children, next), ...findExpressionBranches(headerNodes)];
    return {
      category: node.type === 'elif_clause' ? 'if_statement' : node.type,
      span,
      head,
      normalizedSyntax:
        node.id === owner.id ? normalizeSyntax(node) : normalizeClauseHeader(node, owner.type),
      children,
      isTypeOnly,
      placement: needsNoProbe ? undefined : createNodePlacement(isProbedOnEntry ? 'body' : 'statement', node),
      branches: this.findMarkedLine(head, this.noBranchLines) ? [] : branches,
      // A `case` or `except` whose only statement is excluded or unreachable is excluded too.
      exclusionLine:
        exclusionLine ?? (isProbedOnEntry && children.length === 1 ? children[0]?.exclusionLine : undefined),
    };
  }

  private readDefinition(node: Node, definition: Node, outerExclusion: number | undefined): Statement[] {
    const isFunction = definition.type === 'function_definition';
    const stub = classifyStub(definition);
    const { head, span, headerNodes } = splitCompoundStatement(node, definition);
    const exclusionLine = outerExclusion ?? this.findMarkedLine(head, this.noCoverLines);

    this.scopes.push({ name: getField(definition, 'name')?.text ?? '', isFunction });
    if (isFunction && exclusionLine === undefined) {
      this.annotations.addFunction(definition, this.scopeName, stub === 'type-only');
    }
    const children = stub ? [] : this.readBlock(findBlock(definition), exclusionLine);
    this.scopes.pop();
    if (stub === 'type-only') return [];

    const statement: Statement = {
      category: definition.type,
      span,
      head,
      normalizedSyntax: normalizeSyntax(node),
      children,
      placement: createNodePlacement(isFunction && !stub ? 'body' : 'statement', definition),
      branches: findExpressionBranches(headerNodes),
      exclusionLine,
      binding: getDefinitionBinding(definition),
    };
    return [statement];
  }

  private findMarkedLine({ start, end }: Span, marked: Set<number>): number | undefined {
    if (marked.size === 0) return undefined;
    const { lines } = this.source;
    for (let line = lines.toPosition(start).line; line <= lines.toPosition(end).line; line++) {
      if (marked.has(line)) return line;
    }
    return undefined;
  }
}

/** Finds the header and its nodes. `node` is `compound` with its decorators, if any. `span` ends before the next clause. */
function splitCompoundStatement(node: Node, compound: Node): { head: Span; span: Span; headerNodes: Node[] } {
  const colon = compound.children.find((child) => child?.type === ':') ?? compound;
  const parts = [
    ...(node.id === compound.id ? [] : getNamedChildren(node).slice(0, -1)),
    ...getNamedChildren(compound),
  ];
  return {
    head: { start: node.startIndex, end: colon.endIndex },
    span: { start: node.startIndex, end: (findBlock(compound) ?? compound).endIndex },
    headerNodes: parts.filter((part) => part.endIndex <= colon.endIndex),
  };
}
