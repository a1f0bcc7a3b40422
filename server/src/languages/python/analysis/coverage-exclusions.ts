// Finds the lines that a Python file excludes from coverage, with the markers that coverage.py uses.
import type { Node } from 'web-tree-sitter';
import type { LineIndex } from '../../../model/positions';
import type { OutlineSource } from '../../shared/analysis/outline-source';

const NO_COVER_COMMENT = /#\s*pragma[:\s]?\s*no\s*cover/gi;
const NO_BRANCH_COMMENT = /#\s*pragma[:\s]?\s*no\s*branch/gi;
/** Projects repeat the default marker among their own patterns, with or without its `#`. */
const NO_COVER_WORDS = /^[#\s]*pragma[:\s]?\s*no\s*cover\s*$/i;

const isInComment = (root: Node, match: RegExpExecArray): boolean => {
  const end = match.index + match[0].trimEnd().length;
  const node = root.descendantForIndex(end - 1, end);
  return node?.type === 'comment' && node.startIndex <= findMatchStart(match);
};

/** A pattern that starts with `^\s*` also matches the blank lines above its target. */
const findMatchStart = (match: RegExpExecArray): number => match.index + Math.max(match[0].search(/\S/), 0);

/** As in coverage.py, a match may span lines. */
function listMatchedLines(lines: LineIndex, matches: RegExpExecArray[]): Set<number> {
  const marked = new Set<number>();
  for (const match of matches) {
    const last = lines.toPosition(match.index + match[0].trimEnd().length).line;
    for (let line = lines.toPosition(findMatchStart(match)).line; line <= last; line++) marked.add(line);
  }
  return marked;
}

/** A pragma counts only in a comment. The project's other patterns match the text, as they do in coverage.py. */
export function findNoCoverLines(root: Node, { lines, exclusions }: OutlineSource): Set<number> {
  const matches = [NO_COVER_COMMENT, ...exclusions]
    .flatMap((pattern) => [...lines.text.matchAll(pattern)])
    .filter((match) => !NO_COVER_WORDS.test(match[0]) || isInComment(root, match));
  return listMatchedLines(lines, matches);
}

export function findNoBranchLines(root: Node, { lines }: OutlineSource): Set<number> {
  const matches = [...lines.text.matchAll(NO_BRANCH_COMMENT)].filter((match) => isInComment(root, match));
  return listMatchedLines(lines, matches);
}
