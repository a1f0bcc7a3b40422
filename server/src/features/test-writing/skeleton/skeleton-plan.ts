// Gathers what a gap's skeleton is made from: its path, its test file, and the tests in that file.
import { findLanguage, querySyntax } from '../../../languages/registry';
import type { ParsedTestCase } from '../../../languages/shared/test-audit/test-code';
import type { TestDraft } from '../../../languages/shared/test-writing/test-draft';
import { findTestTemplates, type TestTemplate } from '../../../languages/shared/test-writing/test-template';
import { containsSpan, LineIndex, type Range } from '../../../model/positions';
import { matchesDeclaredTest } from '../../../model/run';
import type { TestId } from '../../../model/test';
import type { FileEvidence, VerifiedProject } from '../../../model/verification';
import type { TestGap } from '../../function-analysis/test-gap';
import { type OpenBufferReader, readCurrentText } from '../test-file/current-text';
import { createPlacementQuery } from '../test-file/placement-query';
import { chooseTestFile, createTestFileContext } from '../test-file/test-placement';
import { analyzeGapPath, type GapPath } from './gap-path';

export interface SkeletonPlan {
  path: GapPath;
  sourceText: string;
  /** What the test file holds now. Undefined for a file that is to be created. */
  basis: string | undefined;
  /** It has no template yet. */
  draft: TestDraft;
  /** The nearest comes first. */
  templates: TestTemplate[];
  /** The skeleton that the file has for this path, which the user may have filled in. */
  existing: ParsedTestCase | undefined;
}

const PATH_COMMENT = /^\s*(?:#|\/\/) ((?:Reach|-) .*?)\r?$/gm;

/** A skeleton's comments name its path. The line is ignored, since a path has many lines and they move. */
function readPathComments(testText: string): string {
  return [...testText.matchAll(PATH_COMMENT)]
    .map(([, comment = '']) => comment.replace(/:\d+/, ''))
    .join('\n');
}

/** The tests that ran a changed statement of the function around the gap. */
function listTestsInFunction(gap: TestGap, { text, functions, statements }: FileEvidence): TestId[] {
  const lines = new LineIndex(text);
  const toSpan = ({ start, end }: Range) => ({ start: lines.toOffset(start), end: lines.toOffset(end) });
  const isAroundGap = (range: Range): boolean => containsSpan(toSpan(range), toSpan(gap.range));
  const around = functions.find(({ range }) => isAroundGap(range));
  return statements
    .filter(({ range }) => !around || containsSpan(toSpan(around.range), toSpan(range)))
    .flatMap(({ tests }) => tests);
}

/** `testsInFunction` are the tests that are known to run the function in which the path lies. */
export function readTestFile(
  file: string,
  text: string,
  path: GapPath,
  testsInFunction: TestId[],
): Promise<{ templates: TestTemplate[]; tests: ParsedTestCase[] }> {
  const testsInFile = testsInFunction.filter((test) => test.file === file);
  return querySyntax(file, text, (language, root) => {
    const analysis = language.analyzeTestCode(root);
    const templates = findTestTemplates(root, analysis, {
      ...path,
      throws: path.throws !== undefined,
      runsSubject: (name) => testsInFile.some((test) => matchesDeclaredTest(test, { file, name })),
    });
    return { templates, tests: analysis.tests };
  });
}

/** Undefined if no test can be written for the gap, or if the test file cannot be read as text. */
export async function planSkeleton(
  gap: TestGap,
  verification: VerifiedProject,
  openText: OpenBufferReader,
): Promise<SkeletonPlan | undefined> {
  const source = verification.files.find(({ file }) => file === gap.file);
  if (!source || !findLanguage(gap.file)?.testWriting) return undefined;
  const path = await analyzeGapPath(gap, source.text);
  const query = createPlacementQuery(gap, path, verification);
  if (!query) return undefined;
  const placement = chooseTestFile(query);
  const basis = await readCurrentText(verification.root, placement.file, openText);
  if (basis === null) return undefined;

  const text = basis ?? '';
  const { templates, tests } = await readTestFile(
    placement.file,
    text,
    path,
    listTestsInFunction(gap, source),
  );
  const wanted = readPathComments(path.comments.map((comment) => `# ${comment}`).join('\n'));
  const verifiedText = verification.project.readText(placement.file) ?? '';
  const existing = tests.find(({ span, isSkipped }) => {
    const testText = text.slice(span.start, span.end);
    // A test that ran in the verification and left the gap open is no longer its skeleton.
    return readPathComments(testText) === wanted && (isSkipped || !verifiedText.includes(testText));
  });
  const draft: TestDraft = {
    ...createTestFileContext(placement, text, query),
    title: path.title,
    comments: path.comments,
    sourceFile: gap.file,
    subject: path.subject,
    throws: path.throws,
    isSourceLoaded: source.statements.some(({ status }) => status === 'covered'),
  };
  return { path, sourceText: source.text, basis, draft, templates, existing };
}
