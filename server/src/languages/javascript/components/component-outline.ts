// Builds the statements of a component: those of its scripts, and then those of its markup.
import type { Node } from 'web-tree-sitter';
import { containsSpan, type Span } from '../../../model/positions';
import type { Branch, Statement, StatementBinding, TextProbePlacement } from '../../../model/statement';
import { findDescendants, getField, getNamedChildren, getNodeSpan } from '../../shared/syntax/nodes';
import { formatSyntaxGroup } from '../../shared/syntax/normalize-syntax';
import { findPropDefaultBranches, toHandlerBranch } from '../analysis/expression-branches';
import { HIT_PLACEHOLDER, probeExpression } from '../analysis/probe-placement';
import type { StatementParts } from '../analysis/statement-parts';
import { FUNCTION_TYPES } from '../syntax/function-nodes';
import { findVueMacro } from '../syntax/macros';
import { normalizeSyntax, unwrapTypeAssertions } from '../syntax/normalize-syntax';
import type { Component, ComponentScript } from './component';
import { type MarkupCode, type MarkupNode, sliceSpan, wrapSpan } from './markup';

/** The outline builder for JavaScript. */
interface StatementReader {
  readBlock(nodes: Node[], outerExclusion: undefined): Statement[];
  buildStatement(parts: StatementParts, outerExclusion: number | undefined): Statement;
}

/** The largest nodes that lie inside `span`. */
function findNodesWithin(root: Node, span: Span): Node[] {
  const collect = (node: Node): Node[] => {
    if (node.endIndex <= span.start || span.end <= node.startIndex) return [];
    const isInside = node.parent !== null && containsSpan(span, getNodeSpan(node));
    return isInside ? [node] : getNamedChildren(node).flatMap(collect);
  };
  let around = root.descendantForIndex(span.start, span.end) ?? root;
  while (around.parent && containsSpan(span, getNodeSpan(around))) around = around.parent;
  return collect(around);
}

/** The words of a tag or an attribute, whatever its quotes and line breaks. */
function normalizeMarkup(markup: string): string[] {
  const tokens = markup.replace(/^<|\/?>$/g, '').match(/"[^"]*"|'[^']*'|[^\s"']+|["']/g) ?? [];
  return tokens.map((token) =>
    /^["']./s.test(token) ? JSON.stringify(token.slice(1, -1).trim().replace(/\s+/g, ' ')) : token,
  );
}

class ComponentOutlineBuilder {
  constructor(
    private readonly root: Node,
    private readonly component: Component,
    private readonly reader: StatementReader,
  ) {}

  readScript(script: ComponentScript): Statement[] {
    // The last statement may end with the `;` that the view puts after the script.
    const nodes = getNamedChildren(this.root).filter(
      ({ startIndex }) => script.start <= startIndex && startIndex < script.end,
    );
    return this.reader.readBlock(nodes, undefined).map((statement) => {
      const node = nodes.find(({ startIndex }) => startIndex === statement.span.start);
      if (!script.isPerInstance) {
        return { ...statement, normalizedSyntax: formatSyntaxGroup('module', [statement.normalizedSyntax]) };
      }
      if (!node) return statement;
      // Vue compiles the type in `defineProps<…>()` to code.
      const types = findDescendants(node, ['type_arguments']).filter(
        ({ parent }) => parent && findVueMacro(parent),
      );
      const typeSyntax = types.flatMap(getNamedChildren).map(({ text }) => text.replace(/[\s;,'"]/g, ''));
      return {
        ...statement,
        normalizedSyntax: [statement.normalizedSyntax, ...typeSyntax].join(' '),
        branches: [...statement.branches, ...findPropDefaultBranches(node)],
      };
    });
  }

  readMarkup(node: MarkupNode, outerExclusion: number | undefined): Statement {
    const { category, span, head = span, code = [], placement, branches, event } = node;
    const parsed = code.map((part) => findNodesWithin(this.root, part));
    const nodes = parsed.flat();
    // A handler of several statements has them as its children.
    const isBody =
      code[0]?.role === 'statements' && (nodes.length > 1 || nodes[0]?.type !== 'expression_statement');
    const normalizedSyntax = this.normalize(node, isBody ? [] : parsed);
    const parts = { category, span, head, normalizedSyntax, placement, branches };
    const statement = this.reader.buildStatement(
      isBody ? { ...parts, ownNodes: [], blocks: [nodes] } : { ...parts, ownNodes: nodes },
      outerExclusion,
    );
    const children = (node.children ?? []).map((child) => this.readMarkup(child, statement.exclusionLine));
    return {
      ...statement,
      branches:
        event && code[0]
          ? this.addHandlerBranch(statement, event, code[0], isBody ? undefined : nodes[0])
          : statement.branches,
      children: [...statement.children, ...children].sort((a, b) => a.span.start - b.span.start),
    };
  }

  private normalize(node: MarkupNode, parsed: Node[][]): string {
    const { text } = this.component;
    const { category, span, head = span, omitted = [], code = [], depth } = node;
    const group = `${category}${depth ?? ''}`;
    // White space may matter in what is not understood, and in preformatted text.
    const isVerbatim =
      category === 'other' ||
      /<(pre|textarea)\b[^<]*$/.test(text.slice(Math.max(head.start - 200, 0), head.start));
    if (category === 'text' || category === 'other') {
      const written = sliceSpan(text, category === 'text' ? span : head).replaceAll('\r\n', '\n');
      return formatSyntaxGroup(group, [
        JSON.stringify(isVerbatim ? written : written.replace(/[ \t\n]+/g, ' ')),
      ]);
    }
    const holes = [
      ...omitted.map((hole) => ({ ...hole, filler: ' ' })),
      ...code.map((hole) => ({ ...hole, filler: ' \0 ' })),
    ];
    const markup = holes
      .sort((a, b) => b.start - a.start)
      .reduce(
        (rest, { start, end, filler }) =>
          rest.slice(0, start - head.start) + filler + rest.slice(end - head.start),
        sliceSpan(text, head),
      );
    return formatSyntaxGroup(group, [...normalizeMarkup(markup), ...parsed.flat().map(normalizeSyntax)]);
  }

  /** A handler counts when it is called. `node` is its only expression, if it has one. */
  private addHandlerBranch(
    statement: Statement,
    event: string,
    code: MarkupCode,
    node: Node | undefined,
  ): Branch[] {
    const expression = node?.type === 'expression_statement' ? getNamedChildren(node)[0] : node;
    const value = expression && unwrapTypeAssertions(expression);
    const ownBody = statement.branches.find(
      ({ conditionalStart }) =>
        value && FUNCTION_TYPES.has(value.type) && conditionalStart === value.startIndex,
    );
    const placement =
      ownBody?.placement ??
      (expression
        ? this.probeHandler(statement.span, event, code, expression)
        : statement.children[0]?.placement);
    if (!placement) return statement.branches;
    const span = { start: code.start, end: code.end };
    const body = { name: 'function body', condition: '', span, conditionalStart: span.start, placement };
    const handler = toHandlerBranch({ ...body, normalizedSyntax: statement.normalizedSyntax }, event);
    return [handler, ...statement.branches.filter((branch) => branch !== ownBody)];
  }

  private probeHandler(
    attribute: Span,
    event: string,
    { role }: MarkupCode,
    expression: Node,
  ): TextProbePlacement {
    const span = getNodeSpan(expression);
    if (role === 'statements') {
      // Vue calls what a name or a path gives, and runs any other expression.
      const value = unwrapTypeAssertions(expression);
      const isPath = value.type === 'identifier' || getField(value, 'object') !== undefined;
      return isPath
        ? wrapSpan(span, `(...$args)=>(${expression.text})&&(${HIT_PLACEHOLDER},(`, ')(...$args))')
        : probeExpression(expression);
    }
    // A property such as `online` is no handler, and counts when it is read.
    const watch = `((handler)=>typeof handler===\`function\`?function(...args){${HIT_PLACEHOLDER};return handler.apply(this,args)}:(handler!=null&&${HIT_PLACEHOLDER},handler))(`;
    const placement = wrapSpan(span, watch, ')');
    if (this.component.text[attribute.start] === '{')
      placement.wraps.push(...wrapSpan(attribute, `${event}=`, '').wraps);
    return placement;
  }
}

/** The compiler adds this export, whether or not the script has one. */
function createDefaultExport(): Statement {
  const span = { start: 0, end: 0 };
  const binding: StatementBinding = {
    kind: 'variable',
    names: [],
    exports: ['default'],
    isUsedImplicitly: false,
  };
  return {
    category: 'component',
    span,
    head: span,
    normalizedSyntax: 'component',
    children: [],
    branches: [],
    binding,
  };
}

export function readComponentStatements(
  root: Node,
  component: Component,
  reader: StatementReader,
): Statement[] {
  const builder = new ComponentOutlineBuilder(root, component, reader);
  // The order of the blocks in the file has no effect.
  const scripts = component.scripts.toSorted((a, b) => Number(a.isPerInstance) - Number(b.isPerInstance));
  return [
    ...(component.text ? [createDefaultExport()] : []),
    ...scripts.flatMap((script) => builder.readScript(script)),
    ...component.markup.nodes.map((node) => builder.readMarkup(node, undefined)),
  ];
}
