import { diffArrays } from 'diff';
import type { Range as EditorRange } from 'vscode-languageserver/node';
import type { Range } from '../model/text';

/** Texts further apart than this share no marks: the search is quadratic, and runs on every keystroke. */
const MAX_EDITED_LINES = 1000;

const linesOf = (text: string) => text.split(/\r?\n/);

/** Line endings alone are no change. */
export function sameText(a: string | undefined, b: string | undefined): boolean {
  return a === b || a?.replaceAll('\r\n', '\n') === b?.replaceAll('\r\n', '\n');
}

/** Where the lines of the verified text (from 1) stand in the text that the editor shows (from 0). */
export class LineMap {
  private readonly toShown = new Map<number, number>();
  private readonly toVerified = new Map<number, number>();

  constructor(
    verified: string,
    readonly shown: string,
  ) {
    const parts = diffArrays(linesOf(verified), linesOf(shown), { maxEditLength: MAX_EDITED_LINES });
    let from = 1;
    let to = 0;
    for (const { added, removed, count } of parts ?? []) {
      for (let step = 0; step < count && !added && !removed; step++) {
        this.toShown.set(from + step, to + step);
        this.toVerified.set(to + step, from + step);
      }
      if (!added) from += count;
      if (!removed) to += count;
    }
  }

  /** Undefined for a line that was edited or removed. */
  shownLine(verifiedLine: number): number | undefined {
    return this.toShown.get(verifiedLine);
  }

  /** Undefined for a line that was edited or added. */
  verifiedLine(shownLine: number): number | undefined {
    return this.toVerified.get(shownLine);
  }

  /** Undefined unless all of the range's lines are untouched and still adjacent. */
  shownRange({ start, end }: Range): EditorRange | undefined {
    const first = this.shownLine(start.line);
    if (first === undefined) return undefined;
    const shift = first - start.line;
    for (let line = start.line; line <= end.line; line++) {
      if (this.shownLine(line) !== line + shift) return undefined;
    }
    return {
      start: { line: first, character: start.column },
      end: { line: end.line + shift, character: end.column },
    };
  }
}
