// Splits a Django or Jinja template into text, expressions and tags, as its engine does. Comments are left out.
import type { Span } from '../../model/positions';
import type { TemplateSyntax } from '../../model/runtime/framework-protocol';
import { escapeRegExp } from '../../model/strings';

export interface TemplateTag {
  kind: 'block' | 'variable';
  span: Span;
  /** From 1, in the order of the file. The runtime numbers them in the same way. */
  number: number;
  /** The text between the delimiters, without whitespace control. */
  code: string;
  /** The first word of a block tag. */
  name: string;
  /** Jinja's `-` and `+` signs at the start and the end, if there are any. */
  whitespaceControl: string;
}

export interface TemplateText {
  kind: 'text';
  span: Span;
  /** The number of the last tag before it. */
  number: number;
}

export type TemplateToken = TemplateTag | TemplateText;

export interface TokenizedTemplate {
  tokens: TemplateToken[];
  /** From a delimiter that is never closed to the end of the file. */
  unclosed?: Span;
}

const STRING = String.raw`"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'`;
const CODE_WORD = new RegExp(String.raw`${STRING}|[\p{L}\p{N}_]+|[=!<>]=|\S`, 'gu');

/** Strings, names, numbers and signs. */
export const splitCode = (code: string): string[] => code.match(CODE_WORD) ?? [];

export function getBracketStep(word: string): number {
  return /^[([{]$/.test(word) ? 1 : /^[)\]}]$/.test(word) ? -1 : 0;
}

class TokenList {
  readonly tokens: TemplateToken[] = [];
  /** All before this offset has been read. */
  offset = 0;
  private tagCount = 0;

  /** Adds the text up to `start`, and goes on at `end`. */
  skip({ start, end }: Span): void {
    if (start > this.offset) {
      this.tokens.push({ kind: 'text', span: { start: this.offset, end: start }, number: this.tagCount });
    }
    this.offset = end;
  }

  addTag(kind: TemplateTag['kind'], span: Span, content: string, whitespaceControl = ''): void {
    this.skip(span);
    const code = content.trim();
    const name = kind === 'block' ? (/^\w+|^\S+/.exec(code)?.[0] ?? '') : '';
    this.tokens.push({ kind, span, number: ++this.tagCount, code, name, whitespaceControl });
  }
}

export const getMatchSpan = (match: RegExpExecArray): Span => ({
  start: match.index,
  end: match.index + match[0].length,
});

function search(pattern: string, text: string, offset: number): RegExpExecArray | null {
  const expression = new RegExp(pattern, 'gm');
  expression.lastIndex = offset;
  return expression.exec(text);
}

/** In Django a tag ends at its first closing delimiter, which must be on the same line. */
function readDjango(text: string, list: TokenList): void {
  let verbatimEnd: string | undefined;
  for (const match of text.matchAll(/\{%[^\n]*?%\}|\{\{[^\n]*?\}\}|\{#[^\n]*?#\}/g)) {
    const code = match[0].slice(2, -2).trim();
    const isBlock = match[0].startsWith('{%');
    if (verbatimEnd && !(isBlock && code === verbatimEnd)) continue;
    verbatimEnd = isBlock && /^verbatim( |$)/.test(code) ? `end${code}` : undefined;
    if (match[0].startsWith('{#')) list.skip(getMatchSpan(match));
    else list.addTag(isBlock ? 'block' : 'variable', getMatchSpan(match), code);
  }
}

/** In Jinja a closing delimiter counts only outside strings and brackets. */
function findCodeEnd(text: string, offset: number, closing: string): RegExpExecArray | undefined {
  const end = new RegExp(closing, 'ym');
  const word = new RegExp(`${STRING}|[^]`, 'y');
  for (let depth = 0, at = offset; at <= text.length;) {
    end.lastIndex = word.lastIndex = at;
    const match = depth <= 0 && end.exec(text);
    if (match) return match;
    const next = word.exec(text)?.[0] ?? ' ';
    depth += getBracketStep(next);
    at += next.length;
  }
  return undefined;
}

/** Returns the offset of a delimiter that is never closed. */
function readJinja(text: string, syntax: TemplateSyntax, list: TokenList): number | undefined {
  const { block, variable, comment, lineStatement, lineComment } = syntax;
  const closeWith = (delimiter: string): string => `([-+]?)${escapeRegExp(delimiter)}`;
  const matchTag = (name: string): string =>
    String.raw`${escapeRegExp(block[0])}[-+]?\s*${name}\s*${closeWith(block[1])}`;
  const lineEnd = lineComment ? `(?=${escapeRegExp(lineComment)})|$` : '$';
  // As in Jinja, the longest of the delimiters that match wins.
  const rules = [
    { kind: 'comment', start: comment[0], prefix: '', end: escapeRegExp(comment[1]) },
    { kind: 'block', start: block[0], prefix: '', end: closeWith(block[1]) },
    { kind: 'variable', start: variable[0], prefix: '', end: closeWith(variable[1]) },
    { kind: 'block', start: lineStatement ?? '', prefix: '^[ \\t]*', end: lineEnd },
    { kind: 'comment', start: lineComment ?? '', prefix: '[ \\t]*', end: '$' },
  ] as const;
  const used = rules.filter(({ start }) => start).sort((a, b) => b.start.length - a.start.length);
  const starts = used.map(({ prefix, start }) => `(${prefix}${escapeRegExp(start)})`);
  const opening = `(?<raw>${matchTag('raw')})|(?:${starts.join('|')})(?<sign>[-+]?)`;

  for (let open; (open = search(opening, text, list.offset));) {
    const { start, end: codeStart } = getMatchSpan(open);
    // The first two groups belong to `raw`.
    const rule = used[open.slice(3).findIndex(Boolean)];
    const close =
      rule && rule.kind !== 'comment'
        ? findCodeEnd(text, codeStart, rule.end)
        : search(rule?.end ?? matchTag('endraw'), text, codeStart);
    if (!close) return start;
    const span = { start, end: getMatchSpan(close).end };
    if (!rule) {
      list.skip(getMatchSpan(open));
      list.skip(getMatchSpan(close));
    } else if (rule.kind === 'comment') {
      list.skip(span);
    } else {
      const signs = `${open.groups?.sign ?? ''} ${close[1] ?? ''}`;
      list.addTag(rule.kind, span, text.slice(codeStart, close.index), signs.trim() && signs);
    }
  }
  return undefined;
}

export function tokenizeTemplate(text: string, syntax: TemplateSyntax): TokenizedTemplate {
  const list = new TokenList();
  let unclosedAt: number | undefined;
  if (syntax.engine === 'Django') readDjango(text, list);
  else unclosedAt = readJinja(text, syntax, list);
  list.skip({ start: text.length, end: text.length });
  return {
    tokens: list.tokens,
    unclosed: unclosedAt === undefined ? undefined : { start: unclosedAt, end: text.length },
  };
}
