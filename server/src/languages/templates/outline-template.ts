// Builds the outline of a Django or Jinja template. Each tag, expression and line of text is a statement.
import { containsSpan, type LineIndex, type Span } from '../../model/positions';
import { TEMPLATE_SITES, type TemplateSyntax } from '../../model/runtime/framework-protocol';
import type { Outline, Statement } from '../../model/statement';
import { toSingleLine } from '../../model/strings';
import { parseTemplate, type TemplateBlock, type TemplateNode } from './parse-template';
import { isConditionTag, listClauseBranches, listInlineBranches, placeAt } from './template-branches';
import {
  getMatchSpan,
  splitCode,
  type TemplateTag,
  type TemplateText,
  tokenizeTemplate,
} from './tokenize-template';

export interface TemplateOutline extends Outline {
  /** The line where the code of each tag and expression starts, to be compared with what the engine read. */
  tagLines: number[];
}

/** Here indentation and the length of a run of spaces are a formatter's work. */
const MARKUP_FILE = /\.(x?html?|xml|svg)(\.\w+)?$/i;
/** A conditional comment is code for some mail programs. */
const MARKUP_COMMENT = /<!--(?![[<])[^]*?-->/g;
const PREFORMATTED = /<(pre|textarea)\b[^]*?<\/\1>/gi;
/** The engine reads the body of these as one message. */
const MESSAGE_TAG = /^(blocktrans|blocktranslate|trans)$/;
/** These only store their body, to be rendered from elsewhere. */
const DEFINITION_TAG = /^(macro|partialdef)$/;
/** These render their body even in a template that extends another. */
const CAPTURING_TAG = /^(block|macro|partialdef|set)$/;

const { before, after, outcome } = TEMPLATE_SITES;

const isExtends = (node: TemplateNode): boolean => node.kind === 'block' && node.name === 'extends';

function normalizeTag({ kind, code, whitespaceControl }: TemplateTag): string {
  const words = splitCode(code).map((word) => word.replace(/^'([^"\\]*)'$/, '"$1"'));
  return `(${kind}${whitespaceControl.replace(' ', '_')} ${words.join(' ')} )`;
}

/**
 * What happens to the output at a place. Outside the blocks of a template that extends another, it is `dropped`.
 * Where `extends` stands under a condition, that is `unknown`.
 */
type OutputUse = 'rendered' | 'dropped' | 'unknown';

class TemplateOutlineBuilder {
  readonly unparsedSpans: Span[] = [];
  private readonly isMarkup: boolean;
  private readonly preformatted: Span[];

  constructor(
    file: string,
    private readonly text: string,
    private readonly syntax: TemplateSyntax,
  ) {
    this.isMarkup = MARKUP_FILE.test(file);
    this.preformatted = [...text.matchAll(PREFORMATTED)].map(getMatchSpan);
  }

  readNodes(nodes: TemplateNode[], outerUse: OutputUse): Statement[] {
    let use = outerUse;
    return nodes.flatMap((node, index) => {
      const statements = this.readNode(node, use, [nodes[index - 1], nodes[index + 1]]);
      if (isExtends(node)) use = 'dropped';
      else if (node.kind === 'nested' && node.clauses.some(({ body }) => body.some(isExtends)))
        use = 'unknown';
      return statements;
    });
  }

  private readNode(node: TemplateNode, use: OutputUse, siblings: (TemplateNode | undefined)[]): Statement[] {
    if (node.kind === 'nested') return this.readBlock(node, use);
    const statements = node.kind === 'text' ? this.readText(node, use, siblings) : [this.readTag(node, use)];
    if (use === 'unknown' && node.kind !== 'block')
      this.unparsedSpans.push(...statements.map(({ span }) => span));
    return statements;
  }

  /** Spaces at an end of a line's text count only beside a tag, and spaces alone only beside an expression. */
  private readText(
    { span, number }: TemplateText,
    use: OutputUse,
    [previous, next]: (TemplateNode | undefined)[],
  ): Statement[] {
    const written = this.text.slice(span.start, span.end);
    const text = this.isMarkup ? written.replace(MARKUP_COMMENT, (all) => all.replace(/./g, ' ')) : written;
    return [...text.matchAll(/.+/g)].flatMap(({ index, 0: line }) => {
      const start = span.start + index;
      const end = start + line.length;
      const isBlank = line.trim() === '';
      const isTag = (sibling: TemplateNode | undefined): boolean =>
        isBlank ? sibling?.kind === 'variable' : sibling?.kind !== 'text';
      const keepsSpaces =
        !this.isMarkup || this.preformatted.some((each) => containsSpan(each, { start, end: start }));
      let content = keepsSpaces ? line : line.replace(/\s+/g, ' ');
      if (!keepsSpaces && !(start === span.start && start > 0 && isTag(previous)))
        content = content.trimStart();
      if (!(end === span.end && isTag(next))) content = content.trimEnd();
      if (!content) return [];
      const head = isBlank
        ? { start, end }
        : { start: start + line.search(/\S/), end: start + line.trimEnd().length };
      return {
        category: 'template text',
        span: head,
        head,
        normalizedSyntax: `(text ${content} )`,
        children: [],
        placement: use === 'dropped' ? placeAt() : placeAt(after(number)),
        branches: [],
      };
    });
  }

  private readTag(tag: TemplateTag, use: OutputUse): Statement {
    return {
      category: `template ${tag.name === 'elif' ? 'if' : tag.name || 'expression'}`,
      span: tag.span,
      head: tag.span,
      normalizedSyntax: normalizeTag(tag),
      children: [],
      placement: placeAt(...this.listSites(tag, use)),
      branches: this.syntax.engine === 'Jinja' ? listInlineBranches(tag) : [],
    };
  }

  private listSites(tag: TemplateTag, use: OutputUse): string[] {
    const { name, number } = tag;
    if (DEFINITION_TAG.test(name) || (name === 'block' && use !== 'rendered')) return [after(number)];
    if (use === 'dropped' && tag.kind === 'variable') return [];
    // Jinja runs the tags outside the blocks. Django only compiles them, which is all that `load` needs.
    if (use === 'dropped' && this.syntax.engine === 'Django') return name === 'load' ? [after(0)] : [];
    if (isConditionTag(tag)) return [before(number), outcome(number, 0, true), outcome(number, 0, false)];
    return [before(number), after(number)];
  }

  private readBlock(block: TemplateBlock, use: OutputUse): Statement[] {
    const { clauses, end } = block;
    const [{ tag: opening }] = clauses;
    if (MESSAGE_TAG.test(opening.name)) return [this.readMessage(opening, end, use)];
    const hasPlainEnd = end.code === end.name && !end.whitespaceControl;
    return clauses.map((clause, index) => {
      const statement = this.readTag(clause.tag, use);
      const next = clauses[index + 1]?.tag;
      return {
        ...statement,
        span: { start: clause.tag.span.start, end: next?.span.start ?? end.span.end },
        normalizedSyntax: statement.normalizedSyntax + (next || hasPlainEnd ? '' : ` ${normalizeTag(end)}`),
        children: this.readNodes(clause.body, CAPTURING_TAG.test(opening.name) ? 'rendered' : use),
        branches: [...listClauseBranches(clause, block), ...statement.branches],
      };
    });
  }

  private readMessage(opening: TemplateTag, end: TemplateTag, use: OutputUse): Statement {
    const span = { start: opening.span.start, end: end.span.end };
    const message = this.text.slice(opening.span.end, span.end).replaceAll('\r\n', '\n');
    const statement = this.readTag(opening, use);
    return { ...statement, span, head: span, normalizedSyntax: `${statement.normalizedSyntax} ${message}` };
  }
}

/** Whether a statement stands outside the blocks of a template that extends another, where it has no effect. */
export function isNeverRendered({ placement }: Statement): boolean {
  return placement?.kind === 'hook' && placement.sites.length === 0;
}

export function outlineTemplate(file: string, lines: LineIndex, syntax: TemplateSyntax): TemplateOutline {
  const { tokens, unclosed } = tokenizeTemplate(lines.text, syntax);
  const { nodes, strayTags } = parseTemplate(tokens);
  const builder = new TemplateOutlineBuilder(file, lines.text, syntax);
  const statements = builder.readNodes(nodes, 'rendered');
  const faults = [...(unclosed ? [unclosed] : []), ...strayTags];
  return {
    statements,
    unparsedSpans: [...builder.unparsedSpans, ...faults],
    syntaxFault: faults[0] && describeUnmatchedTag(faults[0], lines),
    hasWildcardExports: false,
    tagLines: tokens
      .filter((token) => token.kind !== 'text')
      .map(({ code, span }) => lines.toPosition(lines.text.indexOf(code, span.start)).line),
  };
}

function describeUnmatchedTag({ start, end }: Span, lines: LineIndex): string {
  const tag = toSingleLine(lines.text.slice(start, end), 40);
  return `\`${tag}\` on line ${lines.toPosition(start).line} is not closed, or belongs to no open block. Fix the template's tags`;
}
