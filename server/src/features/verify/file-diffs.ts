// Builds the diffs that the HTML report shows, within limits that keep the page quick to open.
import { computeLineHunks, splitLines } from '../../languages/shared/analysis/line-diff';
import { decodeSource, isBinary } from '../../languages/shared/syntax/source-encoding';
import { type ClassifiedFile, isCodeKind, SIZE_LIMITS, type TreeEntry } from '../../model/change';
import type { DiffLine, FileDiff } from '../../model/results/file-diff';

const CONTEXT_LINES = 3;
const DIFF_LIMITS = { linesInFile: 2000, linesInAll: 20_000, lineLength: 500 };

/** Undefined for what is not text, or is too large. */
function readText(file: string, entry: TreeEntry | undefined): string | undefined {
  if (!entry) return '';
  if (entry.kind === 'link') return entry.target;
  if (entry.kind === 'opaque' || entry.bytes.length > SIZE_LIMITS.sourceBytes) return undefined;
  return isBinary(entry.bytes) ? undefined : decodeSource(file, entry.bytes);
}

/** Every line of both versions, in the order of a unified diff. */
function listDiffLines(before: string, after: string): DiffLine[] {
  const [baseLines, lines] = [splitLines(before), splitLines(after)];
  const rows: DiffLine[] = [];
  let [baseLine, line] = [1, 1];
  const addUnchangedUpTo = (end: number): void => {
    while (line < end) rows.push({ text: lines[line - 1] ?? '', baseLine: baseLine++, line: line++ });
  };
  for (const hunk of computeLineHunks(before, after)) {
    addUnchangedUpTo(hunk.line);
    while (baseLine < hunk.baseLine + hunk.removed) {
      rows.push({ text: baseLines[baseLine - 1] ?? '', baseLine: baseLine++ });
    }
    while (line < hunk.line + hunk.added) rows.push({ text: lines[line - 1] ?? '', line: line++ });
  }
  addUnchangedUpTo(lines.length + 1);
  return rows;
}

const isChanged = ({ baseLine, line }: DiffLine): boolean => !baseLine || !line;

function cutLongLine(row: DiffLine): DiffLine {
  const { lineLength } = DIFF_LIMITS;
  return row.text.length > lineLength ? { ...row, text: `${row.text.slice(0, lineLength)}…` } : row;
}

function selectHunks(rows: DiffLine[], limit: number): Pick<FileDiff, 'hunks' | 'omitted'> {
  const hunks: DiffLine[][] = [];
  let lastShown: number | undefined;
  let count = 0;
  for (const [index, row] of rows.entries()) {
    if (!rows.slice(Math.max(index - CONTEXT_LINES, 0), index + CONTEXT_LINES + 1).some(isChanged)) continue;
    if (++count > limit) {
      const left = rows.slice(index).filter(isChanged).length;
      return { hunks, omitted: left > 0 ? `The diff is long. Changed lines not shown: ${left}.` : undefined };
    }
    if (lastShown !== index - 1) hunks.push([]);
    hunks.at(-1)?.push(cutLongLine(row));
    lastShown = index;
  }
  return { hunks };
}

function createFileDiff({ path, basePath, kind, before, after }: ClassifiedFile, limit: number): FileDiff {
  const statusIfPresent = before ? 'modified' : 'added';
  const file = { path, basePath, kind, status: after ? statusIfPresent : 'deleted' } as const;
  const [baseText, text] = [readText(basePath, before), readText(path, after)];
  return baseText === undefined || text === undefined
    ? { ...file, hunks: [], omitted: 'Not shown: it is not text, or is too large.' }
    : { ...file, ...selectHunks(listDiffLines(baseText, text), limit) };
}

/** Source comes first and tests next, so that a long lock file cannot use up the limit. */
export function createFileDiffs(files: ClassifiedFile[]): FileDiff[] {
  const rank = ({ kind }: ClassifiedFile): number => Number(kind !== 'source') + Number(!isCodeKind(kind));
  let linesLeft = DIFF_LIMITS.linesInAll;
  return files
    .toSorted((a, b) => rank(a) - rank(b))
    .map((file) => {
      const diff = createFileDiff(file, Math.min(DIFF_LIMITS.linesInFile, linesLeft));
      linesLeft -= diff.hunks.flat().length;
      return diff;
    });
}
