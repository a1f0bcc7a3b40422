// Finds the changed lines, statements and functions of each changed file of code.
import { setImmediate } from 'node:timers/promises';
import { getLanguage } from '../../languages/registry';
import { compareOutlines, type OutlineDiff } from '../../languages/shared/analysis/compare-outlines';
import {
  findFunctionsOutermostFirst,
  type NamedFunction,
} from '../../languages/shared/syntax/named-functions';
import { listChangedLines, type LineHunk, computeLineHunks } from '../../languages/shared/analysis/line-diff';
import { detectLanguage } from '../../languages/detect-language';
import { queryFunctions, queryOutline } from '../../languages/source-queries';
import {
  type Change,
  type ClassifiedFile,
  formatMegabytes,
  isCodeKind,
  SIZE_LIMITS,
  type ProjectTree,
} from '../../model/change';
import { groupBy } from '../../model/group-by';
import { flattenStatements, type Outline, type Statement } from '../../model/statement';
import { LineIndex, type Span } from '../../model/positions';
import { formatList } from '../../model/strings';
import { SpanIndex } from '../../model/span-index';
import { isExcludedFile } from '../../workspace/files/generated-files';
import { readMigration } from './migrations/read-migration';

export interface OutlinedText {
  lines: LineIndex;
  outline: Outline;
}

/** A changed file of code, source or test. If it was added or deleted, `base` or `candidate` is empty. */
export interface AnalyzedFile extends ClassifiedFile, OutlineDiff {
  base: OutlinedText;
  candidate: OutlinedText;
  hunks: LineHunk[];
  /** The changed lines that the grammar could not read. */
  unparsedLines: number[];
  /** The changed annotations that are evaluated, in statements that are otherwise as before. */
  changedAnnotations: Statement[];
  /** The candidate's functions. Empty for a test file, and for a file in which no statement changed. */
  functions: NamedFunction[];
}

/** Outlining only the code around the `edits` is much quicker in a long file. That is enough for advice only. */
type OutlineExtent = 'whole' | 'edits';

export interface UnmeasuredFile {
  file: string;
  cause?: string;
}

/** Outlines `text`. If `focusLines` is given, definitions that are far from all of those lines may be left out. */
export async function outlineText(
  file: string,
  text: string,
  tree: ProjectTree,
  focusLines?: [firstLine: number, lineCount: number][],
): Promise<OutlinedText> {
  const lines = new LineIndex(text);
  const getLineStart = (line: number): number => lines.toOffset({ line: Math.max(line, 1), column: 0 });
  const isBlankOrComment = (line: number): boolean =>
    /^\s*(#|$)/.test(text.slice(getLineStart(line), getLineStart(line + 1)));
  // Lines added below a blank line may still belong to the Python function above it.
  const findCodeLineAbove = (line: number): number => {
    let above = line - 1;
    while (above > 1 && isBlankOrComment(above)) above--;
    return above;
  };
  const focus = focusLines?.map(([firstLine, lineCount]): Span => ({
    start: getLineStart(findCodeLineAbove(firstLine)),
    end: getLineStart(firstLine + lineCount + 1),
  }));
  const exclusions = getLanguage(file).readCoverageExclusions?.(file, tree) ?? [];
  return { lines, outline: await queryOutline(file, text, exclusions, focus) };
}

export function findUnparsedLines({ lines, outline }: OutlinedText, hunks: LineHunk[]): number[] {
  const ranges = outline.unparsedSpans.map((span) => lines.toRange(span));
  const isUnparsed = (line: number): boolean =>
    ranges.some(({ start, end }) => start.line <= line && line <= end.line);
  const deletionLines = hunks
    .filter(({ added, line }) => added === 0 && isUnparsed(line) && isUnparsed(line - 1))
    .map(({ line }) => line);
  return [...listChangedLines(hunks).filter(isUnparsed), ...deletionLines];
}

/** Gives one annotation for each statement that evaluates any. */
function findChangedAnnotations(base: Outline, candidate: Outline, { changed }: OutlineDiff): Statement[] {
  const known = new Set(base.annotations?.map(({ normalizedSyntax }) => normalizedSyntax));
  const heads = new SpanIndex(changed, ({ statement }) => statement.head);
  const added = (candidate.annotations ?? []).filter(
    ({ normalizedSyntax, span }) => !known.has(normalizedSyntax) && heads.findContaining(span).length === 0,
  );
  return [...groupBy(added, ({ placement }) => placement).values()].map(([first]) => first);
}

/** No line holds the marker, so the change cannot be what added it. */
function excludeAllStatements({ statements, annotations = [] }: Outline): void {
  for (const statement of [...flattenStatements(statements), ...annotations]) statement.exclusionLine = -1;
}

async function analyzeFile(
  file: ClassifiedFile,
  change: Change,
  extent: OutlineExtent,
): Promise<AnalyzedFile | UnmeasuredFile> {
  const before = file.before ? change.base.readText(file.basePath) : '';
  const after = file.after ? change.candidate.readText(file.path) : '';
  if (before === undefined || after === undefined) {
    const isLink = file.before?.kind === 'link' || file.after?.kind === 'link';
    return {
      file: file.path,
      cause: isLink ? 'a link' : `binary, or over ${formatMegabytes(SIZE_LIMITS.sourceBytes)}`,
    };
  }
  try {
    const hunks = computeLineHunks(before, after);
    const focusHunks = extent === 'edits' ? hunks : undefined;
    const base = await outlineText(
      file.basePath,
      before,
      change.base,
      focusHunks?.map((hunk) => [hunk.baseLine, hunk.removed]),
    );
    const candidate = await outlineText(
      file.path,
      after,
      // A change cannot exclude itself through the project's coverage settings.
      change.base,
      focusHunks?.map((hunk) => [hunk.line, hunk.added]),
    );
    const isExcluded =
      file.kind === 'source' && isExcludedFile(file.before ? file.basePath : file.path, change.base);
    // Projects omit their migrations from coverage as a habit, and a migration has rules of its own.
    if (isExcluded && ![base, candidate].some(({ outline }) => readMigration(outline.statements))) {
      for (const { outline } of [base, candidate]) excludeAllStatements(outline);
    }
    const comparison = compareOutlines(base.outline.statements, candidate.outline.statements);
    const unparsedLines = findUnparsedLines(candidate, hunks);
    const hasChangedSource = file.kind === 'source' && comparison.changed.length > 0;
    const functions = hasChangedSource ? await queryFunctions(file.path, after) : [];
    const changedAnnotations = findChangedAnnotations(base.outline, candidate.outline, comparison);
    return { ...file, ...comparison, base, candidate, hunks, unparsedLines, changedAnnotations, functions };
  } catch (error) {
    if (error instanceof RangeError) return { file: file.path, cause: 'nested too deeply' };
    throw error;
  }
}

/** For a file that holds no code, and so has changed lines only. */
export function analyzeAsText(file: ClassifiedFile, before: string, after: string): AnalyzedFile {
  const outline: Outline = { statements: [], unparsedSpans: [], hasWildcardExports: false };
  return {
    ...file,
    ...compareOutlines([], []),
    base: { lines: new LineIndex(before), outline },
    candidate: { lines: new LineIndex(after), outline },
    hunks: computeLineHunks(before, after),
    unparsedLines: [],
    changedAnnotations: [],
    functions: [],
  };
}

/** The contents of an opaque fixture were not read, so the isolated copy may not hold the changed version. */
function isUnmeasured({ kind, after }: ClassifiedFile): boolean {
  return kind === 'unmeasured' || (kind === 'test' && after?.kind === 'opaque');
}

export async function analyzeChangedFiles(
  change: Change,
  files: ClassifiedFile[],
  signal: AbortSignal,
  extent: OutlineExtent = 'whole',
): Promise<{ analyzed: AnalyzedFile[]; unmeasured: UnmeasuredFile[] }> {
  const analyzed: AnalyzedFile[] = [];
  const unmeasured: UnmeasuredFile[] = [
    ...files.filter(isUnmeasured).map(({ path }) => ({ file: path })),
    ...files.flatMap(({ path, manifest }) =>
      manifest?.unmeasured.length ? { file: path, cause: formatList(manifest.unmeasured) } : [],
    ),
  ];
  for (const file of files.filter(({ kind, path }) => isCodeKind(kind) && detectLanguage(path))) {
    // The queries that run meanwhile, of git and of the interpreter, need their turn.
    await setImmediate();
    signal.throwIfAborted();
    const result = await analyzeFile(file, change, extent);
    if ('hunks' in result) analyzed.push(result);
    else if (file.kind === 'source') unmeasured.push(result);
  }
  return { analyzed, unmeasured };
}

/** The named functions around a statement, innermost first. A function that the statement defines is included. */
export function findEnclosingFunctions(file: AnalyzedFile, statement: Statement): NamedFunction[] {
  return findFunctionsOutermostFirst(file, statement).reverse();
}

/** Whether nothing in the file changed that a test could detect. */
export function hasNoTestableChange(file: AnalyzedFile): boolean {
  const moved = file.path !== file.basePath;
  return (
    !moved &&
    [file.changed, file.removed, file.removedDefinitions, file.unparsedLines].every(
      (list) => list.length === 0,
    )
  );
}
