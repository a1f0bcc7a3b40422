// Finds the tests that a change adds, edits and deletes, and whether the added and edited ones ran.
import { querySyntax, getLanguage } from '../../../languages/registry';
import type { DeclaredTest } from '../../../languages/shared/analysis/declared-test';
import { detectLanguage } from '../../../languages/detect-language';
import type { ClassifiedFile } from '../../../model/change';
import type { TestResult } from '../../../model/runtime/run-protocol';
import type { ProjectFiles } from '../../../model/project-files';
import { groupBy } from '../../../model/group-by';
import { listPassingAccesses, matchesDeclaredTest } from '../../../model/run';
import { type TestId, testLabel } from '../../../model/test';
import { escapeRegExp, formatList } from '../../../model/strings';
import { getModuleName, isAuxiliaryPath, isTestSupportFile } from '../../../workspace/files/path-patterns';
import { type AnalyzedFile, hasNoTestableChange } from '../analyze-files';
import type { TestedChange } from '../tested-change';
import { getTestTitle } from './parameterized-tests';

export type TestInFile = DeclaredTest & TestId;

/** Every test has the path that its file has in the candidate, even if the file was renamed. */
export interface TestEdits {
  /** All tests that the edited files had on the base. */
  before: TestInFile[];
  added: TestInFile[];
  deleted: TestInFile[];
  /** Added or edited. */
  changed: TestInFile[];
}

async function findFileTestEdits(file: AnalyzedFile): Promise<TestEdits> {
  const findTests = async (path: string, text: string): Promise<TestInFile[]> => {
    const tests = await querySyntax(path, text, (language, root) => language.findTests(root));
    return tests.map((test) => ({ ...test, file: file.path }));
  };
  const before = await findTests(file.basePath, file.base.lines.text);
  const after = await findTests(file.path, file.candidate.lines.text);

  // A test that a later definition replaces never runs, so it counts as deleted.
  const { redefinitionReplacesTest } = getLanguage(file.path).testConventions;
  const lastByName = new Map(after.map((test) => [test.name, test]));
  const isReplaced = (test: TestInFile): boolean =>
    redefinitionReplacesTest && lastByName.get(test.name) !== test;
  const replacedNames = new Set(after.filter(isReplaced).map(({ name }) => name));

  // The tests that are left without a partner on the other side were deleted or added.
  const deleted = new Set(before);
  const added = new Set(after.filter((test) => !isReplaced(test)));
  const pairTests = (getKey: (test: TestInFile) => string): void => {
    const addedByKey = groupBy(added, getKey);
    for (const oldTest of deleted) {
      const newTest = addedByKey.get(getKey(oldTest))?.shift();
      if (newTest && added.delete(newTest)) deleted.delete(oldTest);
    }
  };
  // Names may repeat, so unedited tests are paired first.
  pairTests(({ name, normalizedSyntax }) => `${name}\0${normalizedSyntax}`);
  // An old test is not paired with the definition that replaces it.
  pairTests((test) => (replacedNames.has(test.name) && before.includes(test) ? '' : test.name));

  const starts = file.changed.map(({ statement }) => statement.span.start);
  const changed = after.filter(({ span }) => starts.some((start) => span.start <= start && start < span.end));
  return { before, added: [...added], deleted: [...deleted], changed };
}

export async function findTestEdits(files: AnalyzedFile[]): Promise<TestEdits> {
  const editsByFile: TestEdits[] = [];
  for (const file of files) {
    if (!hasNoTestableChange(file)) editsByFile.push(await findFileTestEdits(file));
  }
  return {
    before: editsByFile.flatMap(({ before }) => before),
    added: editsByFile.flatMap(({ added }) => added),
    deleted: editsByFile.flatMap(({ deleted }) => deleted),
    changed: editsByFile.flatMap(({ changed }) => changed),
  };
}

/** A title that is filled in at run time, as in `adds %i` or `adds ${n}`. */
const TITLE_PLACEHOLDER = /[%$]/;

/**
 * Whether `results` show that a declared test did not run and pass. An inherited test runs under another class, so
 * results are also matched by title. A test whose title has a placeholder may pass under a name that cannot be matched.
 */
function didNotPass(test: TestInFile, results: TestResult[]): boolean {
  const exact = results.filter(
    (result) => matchesDeclaredTest(result, test) || (result.file === test.file && !result.name),
  );
  const title = getTestTitle(test.name);
  const matching = exact.length > 0 ? exact : results.filter((result) => result.name.includes(title));
  if (matching.length === 0) return !TITLE_PLACEHOLDER.test(title);
  return !matching.some(({ outcome }) => outcome === 'passed');
}

/** Whether the file is test code that no runner collected and that no other file mentions. */
function isUnusedTestFile(file: string, results: TestResult[], project: ProjectFiles): boolean {
  // Such as `__init__.py`, or a file in `__mocks__`.
  const isLoadedImplicitly = isTestSupportFile(file) || /__\w+__[./]/.test(file);
  if (!detectLanguage(file) || isLoadedImplicitly || isAuxiliaryPath(file)) return false;
  if (results.some((result) => result.file === file)) return false;
  const mention = new RegExp(`\\b${escapeRegExp(getModuleName(file))}\\b`);
  return !project.paths.some((other) => other !== file && mention.test(project.readText(other) ?? ''));
}

/** Says why a change that only touches tests proves nothing. Undefined if the changed tests ran and passed. */
export function explainUnprovenTestChange(
  { edits, files, analyzedFiles, results, outcomes }: TestedChange,
  project: ProjectFiles,
): string | undefined {
  const addsSomething = ({ path, basePath, after }: ClassifiedFile): boolean =>
    after !== undefined &&
    (path !== basePath || analyzedFiles.find((file) => file.path === path)?.changed.length !== 0);
  const edited = files.filter((file) => file.kind === 'test' && addsSomething(file));
  if (edited.length === 0) {
    return 'Tests changed only by removals, comments or formatting, so a run shows nothing new.';
  }

  const notPassed = edits.changed
    .filter((test) => !isAuxiliaryPath(test.file) && didNotPass(test, results))
    .map(testLabel);
  if (notPassed.length > 0) {
    return `Only tests changed, and ${formatList(notPassed)} did not run and pass: a skip, a to-do or an expected failure is no evidence.`;
  }
  const paths = edited.map(({ path }) => path);
  const unused = paths.filter((path) => isUnusedTestFile(path, results, project));
  if (unused.length > 0) return `Only tests changed, and nothing in the suite uses ${formatList(unused)}.`;

  const read = new Set(outcomes.flatMap(({ run }) => listPassingAccesses(run)).map(({ file }) => file));
  const isUnreadFixture = (path: string): boolean =>
    !detectLanguage(path) && !isTestSupportFile(path) && !read.has(path);
  return paths.every(isUnreadFixture)
    ? `Only test data changed, and no passing test was seen to read ${formatList(paths)}.`
    : undefined;
}
