// Builds the outline of a JavaScript or TypeScript file: its statements, each with the probe that shows that it ran.
import type { Node } from 'web-tree-sitter';
import type { Outline, ProbePlacement, Statement } from '../../../model/statement';
import type { Span } from '../../../model/positions';
import type { OutlineSource } from '../../shared/analysis/outline-source';
import { getField, isInFocus, getNamedChildren, getNodeSpan } from '../../shared/syntax/nodes';
import { findComponent } from '../components/component';
import { findValueNames } from '../components/component-names';
import { readComponentStatements } from '../components/component-outline';
import { formatSyntaxGroup } from '../../shared/syntax/normalize-syntax';
import { findUnparsedSpans } from '../../shared/syntax/unparsed-spans';
import { getStatementBinding, hasKeyword, getMemberBinding, isWildcardExport } from '../syntax/bindings';
import { normalizeSyntax } from '../syntax/normalize-syntax';
import { CoverageExclusions } from './coverage-exclusions';
import { isUnreachable } from './exhaustiveness';
import { findExpressionBranches } from './expression-branches';
import { isTypeOnly } from './imports';
import { findSerializedFunctions } from './serialized-functions';
import {
  findDefinedFunction,
  splitBareBlock,
  splitClassMember,
  splitCompoundStatement,
  splitElse,
  splitIf,
  splitSimpleStatement,
  splitSwitchCase,
  splitTryClause,
  type StatementParts,
} from './statement-parts';

export function buildOutline(root: Node, source: OutlineSource): Outline {
  const builder = new JavaScriptOutlineBuilder(root, source);
  const component = findComponent(root);
  return {
    statements: component
      ? readComponentStatements(root, component, builder)
      : builder.readBlock(getNamedChildren(root), undefined),
    unparsedSpans: findUnparsedSpans(root),
    hasWildcardExports: getNamedChildren(root).some(isWildcardExport),
    serializedSpans: source.focus ? [] : findSerializedFunctions(root, source.lines.text),
  };
}

/** These have no effect at run time. */
const INERT_TYPES = new Set([
  'empty_statement',
  'hash_bang_line',
  'interface_declaration',
  'type_alias_declaration',
  'ambient_declaration',
  'function_signature',
  'method_signature',
  'abstract_method_signature',
  'index_signature',
]);
const COMPOUND_STATEMENT_TYPE = /^(for|for_in|while|do|with|switch)_statement$/;

/** In each method, `outerExclusion` is the line of a marker that excludes the enclosing code from coverage. */
class JavaScriptOutlineBuilder {
  private readonly exclusions: CoverageExclusions;
  /** The names that a TypeScript file uses as values. Undefined for plain JavaScript. */
  private readonly valueNames: Set<string> | undefined;
  private readonly focus: Span[] | undefined;

  constructor(root: Node, source: OutlineSource) {
    this.focus = source.focus;
    this.exclusions = new CoverageExclusions(root, source.lines);
    this.valueNames = findValueNames(root, source.file);
  }

  readBlock(nodes: (Node | null | undefined)[], outerExclusion: number | undefined): Statement[] {
    let exclusionLine = outerExclusion;
    return nodes.flatMap((node) => {
      if (!node || node.isExtra || this.isOutOfFocus(node)) return [];
      if (isUnreachable(node)) exclusionLine ??= node.startPosition.row + 1;
      return this.readStatement(node, exclusionLine);
    });
  }

  private isOutOfFocus(node: Node): boolean {
    if (isInFocus(node, this.focus)) return false;
    return findDefinedFunction(node) !== undefined || /^(describe|it|test)\b/.test(node.text);
  }

  private readStatement(node: Node, outerExclusion: number | undefined): Statement[] {
    const isInert = INERT_TYPES.has((getField(node, 'declaration') ?? node).type);
    if (isInert || isTypeOnly(node, this.valueNames)) return [];
    const build = (parts: StatementParts): Statement => this.buildStatement(parts, outerExclusion);
    const { type } = node;
    if (type === 'statement_block') return this.readBraces(node, outerExclusion);
    if (type === 'labeled_statement') return this.readLabeledStatement(node, outerExclusion);
    if (type === 'if_statement') return this.readIfStatement(node, outerExclusion);
    if (type === 'try_statement') {
      return [node, ...getNamedChildren(node).slice(1)].map(splitTryClause).map(build);
    }
    if (type === 'switch_case' || type === 'switch_default') return [build(splitSwitchCase(node))];
    if (COMPOUND_STATEMENT_TYPE.test(type)) return [build(splitCompoundStatement(node))];
    return [{ ...build(splitSimpleStatement(node, this.valueNames)), binding: getStatementBinding(node) }];
  }

  /** The braces of a body are only formatting. Braces that stand alone are a statement, since they open a scope. */
  private readBraces(node: Node, outerExclusion: number | undefined): Statement[] {
    const standsAlone = node.parent?.type === 'statement_block' || node.parent?.type === 'program';
    return standsAlone
      ? [this.buildStatement(splitBareBlock(node), outerExclusion)]
      : this.readBlock(getNamedChildren(node), outerExclusion);
  }

  private readLabeledStatement(node: Node, outerExclusion: number | undefined): Statement[] {
    const [first, ...rest] = this.readBlock([getField(node, 'body')], outerExclusion);
    if (!first) return [];
    const label = normalizeSyntax(getField(node, 'label'));
    return [
      { ...first, normalizedSyntax: formatSyntaxGroup('label', [label, first.normalizedSyntax]) },
      ...rest,
    ];
  }

  /** Gives one statement for the `if`, and one for each `else if` and `else` after it. */
  private readIfStatement(node: Node, outerExclusion: number | undefined): Statement[] {
    const condition = getField(node, 'condition');
    const consequence = getField(node, 'consequence');
    if (!condition || !consequence) return [];
    const parts = splitIf(node, condition, consequence, this.exclusions.isElseExcluded(node));
    const statement = this.buildStatement(parts, outerExclusion);
    const elseClause = getField(node, 'alternative');
    const [elseBody] = getNamedChildren(elseClause);
    if (!elseClause || !elseBody) return [statement];
    if (elseBody.type === 'if_statement') {
      return [statement, ...this.readIfStatement(elseBody, outerExclusion)];
    }
    return [statement, this.buildStatement(splitElse(elseClause, elseBody), outerExclusion)];
  }

  private readClassMembers(
    body: Node,
    classPlacement: ProbePlacement | undefined,
    outerExclusion: number | undefined,
  ): Statement[] {
    // TypeScript's grammar makes a method's decorators its siblings.
    const pendingDecorators: Node[] = [];
    return getNamedChildren(body).flatMap((member) => {
      if (member.type === 'decorator') {
        pendingDecorators.push(member);
        return [];
      }
      const decorators = pendingDecorators.splice(0);
      const isDecorated = decorators.length > 0 || member.firstChild?.type === 'decorator';
      const isTypeOnlyField =
        this.valueNames !== undefined &&
        member.type.endsWith('field_definition') &&
        !getField(member, 'value') &&
        (!isDecorated || hasKeyword(member, 'declare'));
      if (INERT_TYPES.has(member.type) || isTypeOnlyField || this.isOutOfFocus(member)) return [];
      const parts = splitClassMember(member, decorators, classPlacement);
      return {
        ...this.buildStatement(parts, outerExclusion),
        binding: getMemberBinding(member, isDecorated),
      };
    });
  }

  /** Reads the statement's nested blocks, and searches its own nodes for branches and for function and class bodies. */
  buildStatement(parts: StatementParts, outerExclusion: number | undefined): Statement {
    const { category, span, normalizedSyntax, placement, definedFunction, blocks = [] } = parts;
    const exclusionLine = outerExclusion ?? this.exclusions.findIgnoreCommentLine(span.start);
    const branches = [...(parts.branches ?? [])];
    const children = blocks.flatMap((block) => this.readBlock(block, exclusionLine));
    let firstBodyStart: number | undefined;

    const visit = (node: Node, parent: Node | undefined): void => {
      const { type } = node;
      if (type !== 'statement_block' && type !== 'class_body') {
        if (node.id !== definedFunction?.id) branches.push(...findExpressionBranches(node, type));
        if (type === 'enum_body' || type === 'type_annotation') return;
        for (const child of getNamedChildren(node)) visit(child, node);
        return;
      }
      firstBodyStart ??= node.startIndex + 1;
      const body =
        type === 'class_body'
          ? this.readClassMembers(node, placement, exclusionLine)
          : this.readBlock(getNamedChildren(node), exclusionLine);
      if (type === 'class_body' || parent?.id === definedFunction?.id) {
        children.push(...body);
        return;
      }
      // Each callback groups its own statements, so that a statement that moves to another callback counts as changed.
      children.push({
        category: 'body',
        span: getNodeSpan(node),
        head: getNodeSpan(node),
        normalizedSyntax: normalizeSyntax(parent),
        children: body,
        branches: [],
      });
    };
    for (const node of parts.ownNodes) visit(node, undefined);

    return {
      category,
      span,
      normalizedSyntax,
      placement,
      exclusionLine,
      head: parts.head ?? { start: span.start, end: firstBodyStart ?? span.end },
      children: children.sort((a, b) => a.span.start - b.span.start),
      branches: branches.filter(
        ({ target }) => target === undefined || this.exclusions.findIgnoreCommentLine(target) === undefined,
      ),
    };
  }
}
