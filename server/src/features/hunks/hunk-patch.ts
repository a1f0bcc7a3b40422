// Splits a change into hunks, and builds variants: the project with some hunks left out.
import { createHash } from 'node:crypto';
import { encodeLikeOriginal } from '../../languages/shared/syntax/source-encoding';
import { type LineHunk, computeLineHunks } from '../../languages/shared/analysis/line-diff';
import type { Change, ClassifiedFile, TreeEntry, ProjectTree } from '../../model/change';
import { LineIndex, type Range } from '../../model/positions';

/** Reverting a lock file would not change the installed packages. */
const LOCK_FILE = /(^|\/)([^/]*\.lockb?|(package-lock|npm-shrinkwrap)\.json|pnpm-lock\.yaml)$/;

export interface PatchHunk {
  id: string;
  file: ClassifiedFile;
  range: Range;
  /** `file` is an added, deleted or binary file as a whole. */
  edit: LineHunk | 'file' | 'rename';
}

export interface Variant {
  tree: ProjectTree;
  /** The hunks that it lacks. */
  without: PatchHunk[];
  /** The files in which it differs from the candidate. */
  edits: Map<string, TreeEntry | undefined>;
  /** The same for variants of the same content. */
  key: string;
}

const splitLines = (text: string): string[] => (text ? text.split(/(?<=\n)/) : []);

function splitIntoHunks(file: ClassifiedFile, { base, candidate }: Change): PatchHunk[] {
  const before = base.readText(file.basePath);
  const after = candidate.readText(file.path);
  const isText = file.before && file.after && before !== undefined && after !== undefined;
  const isRenamed = file.path !== file.basePath;
  const edits: PatchHunk['edit'][] = isText ? computeLineHunks(before, after) : [];
  if (!isText || (edits.length === 0 && !isRenamed)) edits.push('file');
  else if (isRenamed) edits.push('rename');

  const lines = new LineIndex(after ?? '');
  const getLineRange = (line: number): Range =>
    lines.getTrimmedLineRange(Math.max(Math.min(line, lines.lineCount), 1));
  const findRange = (edit: PatchHunk['edit']): Range => {
    if (typeof edit === 'string' || edit.added === 0)
      return getLineRange(typeof edit === 'string' ? 1 : edit.line);
    const all = Array.from({ length: edit.added }, (_, index) => edit.line + index);
    const written = all.filter((line) => lines.getLine(line).trim());
    return {
      start: getLineRange(written[0] ?? edit.line).start,
      end: getLineRange(written.at(-1) ?? edit.line).end,
    };
  };
  return edits.map((edit, index) => ({
    id: `${file.path}#${index + 1}`,
    file,
    range: findRange(edit),
    edit,
  }));
}

export class HunkPatch {
  readonly hunks: PatchHunk[];

  /** Tests and neutral files get no hunks: every variant has the candidate's. */
  constructor(
    private readonly change: Change,
    files: ClassifiedFile[],
  ) {
    const isKnown = ({ before, after }: ClassifiedFile): boolean =>
      before?.kind !== 'opaque' && after?.kind !== 'opaque';
    this.hunks = files
      .filter(({ kind, path }) => kind !== 'test' && kind !== 'neutral' && !LOCK_FILE.test(path))
      .filter(isKnown)
      .flatMap((file) => splitIntoHunks(file, change));
  }

  without(without: PatchHunk[]): Variant {
    const files = [...new Set(this.hunks.filter((hunk) => without.includes(hunk)).map(({ file }) => file))];
    const edits = new Map(
      files.flatMap((file) =>
        this.undo(
          file,
          without.filter((hunk) => hunk.file === file).map(({ edit }) => edit),
        ),
      ),
    );
    const digest = createHash('sha1');
    for (const [file, entry] of edits)
      digest
        .update(JSON.stringify([file, { ...entry, bytes: undefined }]))
        .update(entry?.kind === 'file' ? entry.bytes : '');
    return { tree: this.change.candidate.withEdits(edits), without, edits, key: digest.digest('hex') };
  }

  /** The candidate's text of a file, with the base's lines in place of these hunks. */
  textWithout(file: ClassifiedFile, hunks: LineHunk[]): string {
    const baseLines = splitLines(this.change.base.readText(file.basePath) ?? '');
    const lines = splitLines(this.change.candidate.readText(file.path) ?? '');
    for (const { baseLine, removed, line, added } of hunks.toSorted((a, b) => b.line - a.line))
      lines.splice(line - 1, added, ...baseLines.slice(baseLine - 1, baseLine - 1 + removed));
    // A last line may have lacked its line break.
    return lines
      .map((line, index) => (line.endsWith('\n') || index === lines.length - 1 ? line : `${line}\n`))
      .join('');
  }

  private undo(file: ClassifiedFile, edits: PatchHunk['edit'][]): [string, TreeEntry | undefined][] {
    const { path, basePath, before, after } = file;
    const hunks = edits.filter((edit) => typeof edit !== 'string');
    const content =
      edits.includes('file') || after?.kind !== 'file'
        ? before
        : { ...after, bytes: encodeLikeOriginal(path, after.bytes, this.textWithout(file, hunks)) };
    return path !== basePath && hunks.length < edits.length
      ? [
          [path, undefined],
          [basePath, content],
        ]
      : [[path, content]];
  }
}
