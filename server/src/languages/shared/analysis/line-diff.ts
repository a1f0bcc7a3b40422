// Finds which lines differ between two versions of a file.
import { findPartitionPoint } from '../../../model/binary-search';
import { findCommonSubsequence } from './common-subsequence';

/** Lines start at 1. An insertion has `removed` 0, and a deletion has `added` 0. */
export interface LineHunk {
  baseLine: number;
  removed: number;
  line: number;
  added: number;
}

/** With more edits than this, the whole file counts as one hunk. */
const MAX_EDITS = 4000;

export const splitLines = (text: string): string[] => (text ? text.replace(/\r?\n$/, '').split(/\r?\n/) : []);

export function computeLineHunks(before: string, after: string): LineHunk[] {
  const oldLines = splitLines(before);
  const newLines = splitLines(after);
  const unchanged = findCommonSubsequence(oldLines, newLines, MAX_EDITS);
  // The ends of the two files close the last hunk.
  unchanged.push([oldLines.length, newLines.length]);

  const hunks: LineHunk[] = [];
  let oldStart = 0;
  let newStart = 0;
  for (const [oldIndex, newIndex] of unchanged) {
    const removed = oldIndex - oldStart;
    const added = newIndex - newStart;
    if (removed > 0 || added > 0) hunks.push({ baseLine: oldStart + 1, removed, line: newStart + 1, added });
    oldStart = oldIndex + 1;
    newStart = newIndex + 1;
  }
  return hunks;
}

export function listChangedLines(hunks: LineHunk[]): number[] {
  return hunks.flatMap(({ line, added }) => Array.from({ length: added }, (_, index) => line + index));
}

/** The line of the candidate that is at, or just after, the position of a line of the base. */
export function mapBaseLineToCandidate(hunks: LineHunk[], baseLine: number): number {
  const hunk = hunks[findPartitionPoint(hunks, (earlier) => earlier.baseLine <= baseLine) - 1];
  if (!hunk) return baseLine;
  const linesAfterHunk = baseLine - hunk.baseLine - hunk.removed;
  return linesAfterHunk < 0 ? hunk.line : hunk.line + hunk.added + linesAfterHunk;
}
