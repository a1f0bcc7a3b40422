// Finds the code that a JavaScript file excludes from coverage, with the comments of Istanbul, c8, V8 and Node.
import type { Node } from 'web-tree-sitter';
import type { LineIndex, Span } from '../../../model/positions';
import { findDescendants, getField, getNodeSpan } from '../../shared/syntax/nodes';

const IGNORE_WORDS =
  /(istanbul|c8|v8|node:coverage)\s+(?:ignore\s+(next|if|else|file|start|stop)|(disable|enable))\b(?:\s+(\d+))?/;

/** The tools read a marker only at the start of a comment, and not in its prose. */
const IGNORE_COMMENT = new RegExp(String.raw`^/[/*][\s*!]*${IGNORE_WORDS.source}`);

export class CoverageExclusions {
  private readonly spans: (Span & { line: number })[] = [];
  private readonly ignoredElseOffsets = new Set<number>();

  constructor(root: Node, lines: LineIndex) {
    const comments = IGNORE_WORDS.test(lines.text) ? findDescendants(root, ['comment']) : [];
    // The grammar also finds comments in the text of a JSX element.
    const markers = comments
      .filter(({ parent }) => parent?.type !== 'jsx_element')
      .flatMap(parseIgnoreComment);
    for (const [index, marker] of markers.entries()) {
      const line = marker.comment.startPosition.row + 1;
      for (const span of findExcludedSpans(marker, markers.slice(index), lines)) {
        this.spans.push({ ...span, line });
      }
      if (marker.directive === 'else' && marker.next) this.ignoredElseOffsets.add(marker.next.startIndex);
    }
  }

  /** The line of the marker that excludes the code at `offset`. */
  findIgnoreCommentLine(offset: number): number | undefined {
    return this.spans.find(({ start, end }) => start <= offset && offset < end)?.line;
  }

  isElseExcluded(statement: Node): boolean {
    return this.ignoredElseOffsets.has(statement.startIndex);
  }
}

interface CoverageIgnoreComment {
  comment: Node;
  tool: string;
  directive: string;
  count: number | undefined;
  /** The code that follows the comment. */
  next: Node | undefined;
}

function parseIgnoreComment(comment: Node): CoverageIgnoreComment[] {
  const [, tool, ignore, toggle, count] = IGNORE_COMMENT.exec(comment.text) ?? [];
  const directive = ignore ?? toggle;
  let next = comment.nextNamedSibling ?? undefined;
  while (next?.isExtra) next = next.nextNamedSibling ?? undefined;
  return tool && directive
    ? [{ comment, tool, directive, count: count ? Number(count) : undefined, next }]
    : [];
}

const toSpanList = (node: Node | undefined): Span[] => (node ? [getNodeSpan(node)] : []);

function findExcludedSpans(
  { comment, tool, directive, count, next }: CoverageIgnoreComment,
  later: CoverageIgnoreComment[],
  lines: LineIndex,
): Span[] {
  switch (directive) {
    case 'file':
      return [{ start: 0, end: Infinity }];
    case 'start':
    case 'disable': {
      const stop = later.find((marker) => marker.directive === 'stop' || marker.directive === 'enable');
      return [{ start: comment.startIndex, end: stop?.comment.endIndex ?? Infinity }];
    }
    case 'if':
      return toSpanList(getField(next, 'consequence'));
    case 'else':
      return toSpanList(getField(next, 'alternative'));
    case 'next': {
      if (tool === 'istanbul') return toSpanList(next);
      // The other tools exclude lines: the comment's own line if it also has code, and otherwise the lines below.
      const line = comment.startPosition.row + 1;
      const isOnOwnLine =
        lines
          .getLine(line)
          .trim()
          .replace(/^<!--(.*)-->$/, '/*$1*/') === comment.text;
      const first = isOnOwnLine ? line + 1 : line;
      const last = isOnOwnLine ? line + (count ?? 1) : line;
      const start = lines.toOffset({ line: first, column: 0 });
      const end = lines.toOffset({ line: last + 1, column: 0 });
      return [{ start, end }, ...(tool === 'v8' && isOnOwnLine && !count ? toSpanList(next) : [])];
    }
    default:
      return [];
  }
}
