// Finds which tests in a changed test file the change touches, and whether it touches their helpers.
import { listChangedLines } from '../../languages/shared/analysis/line-diff';
import type { ParsedTestCase, TestCodeAnalysis } from '../../languages/shared/test-audit/test-code';
import type { AuditFinding } from '../../model/results/test-audit';
import { flattenStatements } from '../../model/statement';
import type { Span } from '../../model/positions';
import { toSingleLine } from '../../model/strings';
import { indexBySpan, SpanIndex } from '../../model/span-index';
import { type AuditedFile, isImportOrMetadata } from './audited-file';
import { parseTestCode, findUsedDefinitions } from './test-code-queries';

export interface ChangedTestFile {
  auditedFile: AuditedFile;
  path: string;
  code: TestCodeAnalysis;
  /** The tests whose text or table of parameters changed, without those that are skipped. */
  changedTests: ParsedTestCase[];
  /** A helper, fixture or hook changed, or a test in a form that is not recognized. */
  changesSupportCode: boolean;
}

export const listTestSpans = (test: ParsedTestCase): Span[] => [test.span, ...test.context];

/** The code before a test's name, which may hold its parameters: decorators, an `each`, the loops around the test. */
const listParameterTableSpans = ({ span, head, context }: ParsedTestCase): Span[] => [
  { start: span.start, end: head.start },
  ...context,
];

/** The parts of the changed lines that lie in statements whose syntax changed. */
function findEditedSpans({ candidate: { lines }, hunks, changed }: AuditedFile): Span[] {
  const addedLines = listChangedLines(hunks).map((line) => {
    const { start, end } = lines.getTrimmedLineRange(line);
    return { start: lines.toOffset(start), end: lines.toOffset(end) };
  });
  const deletionPoints = hunks
    .filter((hunk) => hunk.added === 0)
    .map(({ line }) => lines.toOffset({ line, column: 0 }))
    .map((offset) => ({ start: offset - 1, end: offset }));
  const edits = new SpanIndex([...addedLines, ...deletionPoints], (span) => span);
  return changed.flatMap(({ statement }) => {
    if (isImportOrMetadata(statement)) return [];
    const { head } = statement;
    return edits
      .findOverlapping(head)
      .map(({ start, end }) => ({ start: Math.max(start, head.start), end: Math.min(end, head.end) }));
  });
}

/** The offset of the line above each place where statements were removed. */
function findRemovalOffsets({ removed, base, candidate, hunks }: AuditedFile): number[] {
  const removedLines = new Set(
    flattenStatements(removed.flat()).map(({ span }) => base.lines.toPosition(span.start).line),
  );
  return hunks
    .filter((hunk) =>
      Array.from({ length: hunk.removed }, (_, index) => hunk.baseLine + index).some((line) =>
        removedLines.has(line),
      ),
    )
    .map(({ line }) =>
      candidate.lines.toOffset(candidate.lines.getTrimmedLineRange(Math.max(line - 1, 1)).start),
    );
}

/** The tests that lost statements. A test that lost its assertion has changed, though it has no changed line. */
async function findShortenedTests(file: AuditedFile, tests: ParsedTestCase[]): Promise<ParsedTestCase[]> {
  const nearRemoval = findRemovalOffsets(file).flatMap((start) =>
    indexBySpan(tests).findContaining({ start, end: start + 1 }),
  );
  if (nearRemoval.length === 0) return [];
  // The removal may be that of the whole next test, which leaves this test's text as it was.
  const baseText = file.base.lines.text;
  const baseCode = await parseTestCode(file.basePath, baseText);
  const baseTests = new Set(baseCode.tests.map(({ span }) => baseText.slice(span.start, span.end)));
  return nearRemoval.filter(
    ({ span }) => !baseTests.has(file.candidate.lines.text.slice(span.start, span.end)),
  );
}

export async function analyzeChangedTestFile(auditedFile: AuditedFile): Promise<ChangedTestFile> {
  const { path, candidate } = auditedFile;
  const code = await parseTestCode(path, candidate.lines.text);
  const edits = findEditedSpans(auditedFile);
  const editIndex = new SpanIndex(edits, (span) => span);
  const isEdited = (span: Span): boolean => editIndex.findOverlapping(span).length > 0;
  const editedValues = new Set(
    code.definitions.filter(({ kind, span }) => kind === 'value' && isEdited(span)),
  );
  const usesEditedTable = (test: ParsedTestCase): boolean =>
    editedValues.size > 0 &&
    findUsedDefinitions(code, listParameterTableSpans(test)).some((value) => editedValues.has(value));
  const shortenedTests = new Set(await findShortenedTests(auditedFile, code.tests));
  const changedTests = code.tests.filter(
    (test) => listTestSpans(test).some(isEdited) || shortenedTests.has(test) || usesEditedTable(test),
  );

  const testSpans = new SpanIndex(code.tests.flatMap(listTestSpans), (span) => span);
  const heads = new SpanIndex(auditedFile.changed, ({ statement }) => statement.head);
  const isInTest = (edit: Span): boolean => testSpans.findOverlapping(edit).length > 0;
  const isInSuiteHeader = (edit: Span): boolean =>
    heads
      .findContaining(edit)
      .some(({ statement }) => indexBySpan(code.tests).findInside(statement.span).length > 0);
  return {
    auditedFile,
    path,
    code,
    changedTests: changedTests.filter(({ isSkipped }) => !isSkipped),
    changesSupportCode: edits.some((edit) => !isInTest(edit) && !isInSuiteHeader(edit)),
  };
}

export const formatTestTitle = ({ name }: ParsedTestCase): string =>
  `\`${toSingleLine(name.split(/::| > /).at(-1) ?? '', 60)}\``;

export function toFindingLocation(file: ChangedTestFile, span: Span): Pick<AuditFinding, 'file' | 'range'> {
  return { file: file.path, range: file.auditedFile.candidate.lines.toRange(span) };
}
