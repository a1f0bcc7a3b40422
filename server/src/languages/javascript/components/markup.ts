// Describes the markup of a component in the same terms for Vue and Svelte: statements, with the JavaScript in them.
import type { Span } from '../../../model/positions';
import type { TextProbePlacement } from '../../../model/statement';
import { abbreviateCode } from '../../shared/syntax/nodes';
import type { BranchWithTarget } from '../analysis/header-branches';
import { HIT_PLACEHOLDER, probeExpressionSpan, WRAP_DEPTH } from '../analysis/probe-placement';

/** JavaScript in the markup. A `listener` is an expression that gives a handler, and `statements` are a handler's body. */
export interface MarkupCode extends Span {
  role: 'value' | 'condition' | 'list' | 'listener' | 'statements';
}

/**
 * An opening tag, a text, an expression or a block. The attributes that hold code are the children of their tag. What is
 * inside an element follows the tag as its sibling, since it is rendered whenever the tag is.
 */
export interface MarkupNode {
  category: string;
  span: Span;
  /** The text that is the node's own, if that is less than `span`. */
  head?: Span;
  /** The parts of the head that other nodes stand for. */
  omitted?: Span[];
  /** How many elements of its block are around it. */
  depth?: number;
  code?: MarkupCode[];
  /** The attribute that binds a handler, such as `@click`. */
  event?: string;
  /** Reports that the node was rendered. A bare `else` has none. */
  placement?: TextProbePlacement;
  branches?: BranchWithTarget[];
  children?: MarkupNode[];
}

export interface ComponentMarkup {
  nodes: MarkupNode[];
  comments: Span[];
  /** Markup that may name a variable of the script outside any `code`: tags, directives and two-way bindings. */
  references: string[];
}

/** The probe of the block around a node. Undefined if it has none, and the node needs one of its own. */
export type BlockProbe = TextProbePlacement | undefined;

export function flattenMarkup(nodes: MarkupNode[]): MarkupNode[] {
  return nodes.flatMap((node) => [node, ...flattenMarkup(node.children ?? [])]);
}

export const sliceSpan = (text: string, { start, end }: Span): string => text.slice(start, end);

export function trimSpan(text: string, span: Span): Span {
  const written = sliceSpan(text, span);
  const start = span.end - written.trimStart().length;
  return { start, end: start + written.trim().length };
}

/** For code that cannot be measured. A run reports such a probe as not placed. */
export const createUnplaceableProbe = (): TextProbePlacement => ({ kind: 'text', wraps: [] });

export function createUnmeasurableNode(span: Span): MarkupNode {
  return { category: 'other', span, placement: createUnplaceableProbe() };
}

export function wrapSpan(span: Span, before: string, after: string): TextProbePlacement {
  return { kind: 'text', wraps: [{ span, before, after, depth: WRAP_DEPTH.branch }] };
}

/** Inserts markup at `offset`, outside any probe of what starts there. */
export const insertMarkup = (offset: number, markup: string): TextProbePlacement =>
  wrapSpan({ start: offset, end: Infinity }, markup, '');

export function createExpressionNode(span: Span, code: [Span, ...Span[]], depth?: number): MarkupNode {
  const values = code.map(({ start, end }): MarkupCode => ({ start, end, role: 'value' }));
  return { category: 'expression', span, depth, code: values, placement: probeExpressionSpan(code[0]) };
}

/** Text keeps a space at an end where it meets a sibling. At the edge of its parent, a formatter may add or drop one. */
export function createTextNode(
  text: string,
  span: Span,
  parentContent: Span,
  placement: TextProbePlacement,
  depth: number,
): MarkupNode {
  const visible = trimSpan(text, span);
  if (visible.start === visible.end) return { category: 'text', span, placement, depth };
  const start = span.start > parentContent.start ? Math.max(span.start, visible.start - 1) : visible.start;
  const end = span.end < parentContent.end ? Math.min(span.end, visible.end + 1) : visible.end;
  return { category: 'text', span: { start, end }, head: visible, placement, depth };
}

export function createBlockBranch(
  subject: Span,
  name: string,
  condition: string,
  placement: TextProbePlacement | undefined,
): BranchWithTarget[] {
  const span = { start: subject.start, end: subject.end };
  return placement ? [{ name, condition, span, conditionalStart: span.start, placement }] : [];
}

export const quoteSpan = (text: string, span: Span): string => `\`${abbreviateCode(sliceSpan(text, span))}\``;

export function createIfNode(
  text: string,
  { span, head, depth, children }: MarkupHeader,
  { start, end }: Span,
): MarkupNode {
  const test = { start, end };
  const createBranch = (value: string, operator: string): BranchWithTarget[] => {
    const placement = wrapSpan(test, '((', `)${operator}(${HIT_PLACEHOLDER},${value}))`);
    const isImpossible = sliceSpan(text, test) === String(value !== 'true');
    return isImpossible
      ? []
      : createBlockBranch(test, value, `${quoteSpan(text, test)} is ${value}`, placement);
  };
  const shown = createBranch('true', '&&').map((branch) => ({
    ...branch,
    name: 'element',
    arm: branch.name,
  }));
  return {
    category: 'if',
    span,
    head,
    depth,
    children,
    code: [{ ...test, role: 'condition' }],
    placement: probeExpressionSpan(test),
    branches: [...shown, ...createBranch('false', '||')],
  };
}

export type MarkupHeader = Pick<MarkupNode, 'span' | 'head' | 'depth' | 'children'>;
