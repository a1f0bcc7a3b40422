// Defines places in a text, as offsets or as lines and columns, and converts between the two.

/** Offsets in UTF-16 units into a file's decoded text, which has no byte order mark. `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

/** Lines start at 1; columns start at 0 and count UTF-16 units. */
export interface Position {
  line: number;
  column: number;
}

export interface Range {
  start: Position;
  end: Position;
}

export interface FileLine {
  file: string;
  line: number;
}

export function containsLine({ start, end }: Range, line: number): boolean {
  return start.line <= line && line <= end.line;
}

export function containsSpan(outer: Span, inner: Span): boolean {
  return outer.start <= inner.start && inner.end <= outer.end;
}

export function spansOverlap(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

/** A file's text, with conversions between offsets and positions. */
export class LineIndex {
  private readonly lineStarts = [0];

  constructor(readonly text: string) {
    for (let offset = text.indexOf('\n'); offset >= 0; offset = text.indexOf('\n', offset + 1)) {
      this.lineStarts.push(offset + 1);
    }
  }

  /** The empty line after a final line break is not counted. */
  get lineCount(): number {
    return this.lineStarts.length - (this.text.endsWith('\n') ? 1 : 0);
  }

  toPosition(offset: number): Position {
    let low = 0;
    let high = this.lineStarts.length - 1;
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.getLineStart(middle + 1) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - this.getLineStart(low + 1) };
  }

  toOffset({ line, column }: Position): number {
    return this.getLineStart(line) + column;
  }

  toRange({ start, end }: Span): Range {
    return { start: this.toPosition(start), end: this.toPosition(end) };
  }

  /** The text of a line, without its line break. */
  getLine(line: number): string {
    return this.text.slice(this.getLineStart(line), this.getLineStart(line + 1)).replace(/\r?\n$/, '');
  }

  /** From the line's first visible character to its last. */
  getTrimmedLineRange(line: number): Range {
    const text = this.getLine(line);
    const column = Math.max(text.search(/\S/), 0);
    return { start: { line, column }, end: { line, column: text.trimEnd().length } };
  }

  private getLineStart(line: number): number {
    return this.lineStarts[line - 1] ?? this.text.length;
  }
}
