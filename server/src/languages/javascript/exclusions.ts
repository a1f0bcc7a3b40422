// The comments by which Istanbul, c8, V8 and Node are told to ignore code.
import type { Node } from 'web-tree-sitter';
import type { Lines, Span } from '../../model/text';
import { descendants, field, spanOf } from '../nodes';

const MARKER =
  /(istanbul|c8|v8|node:coverage)\s+(?:ignore\s+(next|if|else|file|start|stop)|(disable|enable))\b(?:\s+(\d+))?/;

export class Exclusions {
  private readonly spans: (Span & { line: number })[] = [];
  private readonly elses = new Set<number>();

  constructor(
    root: Node,
    private readonly lines: Lines,
  ) {
    if (!MARKER.test(lines.text)) return;
    for (const comment of descendants(root, ['comment'])) this.read(comment);
  }

  /** The line of the marker that excludes the code at `offset`. */
  markerFor(offset: number): number | undefined {
    return this.spans.find(({ start, end }) => start <= offset && offset < end)?.line;
  }

  excludesElseOf(statement: Node): boolean {
    return this.elses.has(statement.startIndex);
  }

  private read(comment: Node): void {
    const [, tool, ignore, toggle, count] = MARKER.exec(comment.text) ?? [];
    const line = comment.startPosition.row + 1;
    const add = (span: Span | undefined): void => void (span && this.spans.push({ ...span, line }));
    let next = comment.nextNamedSibling ?? undefined;
    while (next?.isExtra) next = next.nextNamedSibling ?? undefined;
    const part = (name: string): Span | undefined => {
      const node = field(next, name);
      return node && spanOf(node);
    };

    switch (ignore ?? toggle) {
      case 'file':
        return add({ start: 0, end: Infinity });
      case 'start':
      case 'disable':
        return add({ start: comment.startIndex, end: Infinity });
      case 'stop':
      case 'enable':
        for (const span of this.spans)
          if (span.end === Infinity && span.start > 0) span.end = comment.endIndex;
        return;
      case 'if':
        return add(part('consequence'));
      case 'else':
        if (next) this.elses.add(next.startIndex);
        return add(part('alternative'));
      case 'next': {
        if (tool === 'istanbul') return add(next && spanOf(next));
        // The other tools count lines: the comment's own when it shares it with code, else those below.
        const alone = this.lines.line(line).trim() === comment.text;
        const [first, last] = alone ? [line + 1, line + Number(count ?? 1)] : [line, line];
        add({
          start: this.lines.offset({ line: first, column: 0 }),
          end: this.lines.offset({ line: last + 1, column: 0 }),
        });
        if (tool === 'v8' && alone && !count) add(next && spanOf(next));
      }
    }
  }
}
