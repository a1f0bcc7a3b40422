// Builds normalized syntax: a syntax tree as text, without anything that a formatter may change.
// That text goes into mutant ids, which users store, so the output for any given code must never change.
import type { Node } from 'web-tree-sitter';

/** A language's special cases. Returns the node's text, or a node to use in its place, or undefined for the default. */
export type NormalizationRule = (node: Node, type: string) => string | Node | undefined;

const PUNCTUATION = new Set([',', ';', '(', ')', 'comment', 'line_continuation', 'html_comment']);

export function createSyntaxNormalizer(rule: NormalizationRule): (node: Node | undefined) => string {
  const normalize = (node: Node | null | undefined): string => {
    if (!node) return '';
    const type = node.type;
    if (PUNCTUATION.has(type)) return '';
    const special = rule(node, type);
    if (special !== undefined) return typeof special === 'string' ? special : normalize(special);
    return node.childCount === 0 ? node.text : formatSyntaxGroup(type, node.children.map(normalize));
  };
  return normalize;
}

export function formatSyntaxGroup(type: string, parts: string[]): string {
  return `(${type} ${parts.filter(Boolean).join(' ')} )`;
}

function unescapeQuotes(text: string): string {
  return text.replace(/\\([\\'"])/g, (sequence, escaped: string) => (escaped === '\\' ? sequence : escaped));
}

/** The content of a string literal, the same whichever quotes and line endings it is written with. */
export function normalizeStringContent(content: string, isRaw = false): string {
  const text = content.replaceAll('\r\n', '\n');
  return JSON.stringify(isRaw ? text : unescapeQuotes(text));
}

const listWords = (syntax: string): string[] => syntax.split(' ').filter((word) => /^[^()]/.test(word));

/** The share of names and literals that two pieces of normalized syntax have in common, from 0 to 1. */
export function measureSimilarity(a: string, b: string): number {
  const first = listWords(a);
  const second = listWords(b);
  const unmatched = new Map<string, number>();
  for (const word of first) unmatched.set(word, (unmatched.get(word) ?? 0) + 1);
  let shared = 0;
  for (const word of second) {
    const count = unmatched.get(word) ?? 0;
    if (count > 0) shared++;
    unmatched.set(word, count - 1);
  }
  return (2 * shared) / (first.length + second.length || 1);
}
