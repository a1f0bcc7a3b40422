// Finds the tests that a change adds, edits and deletes.
import { getLanguage } from '../../../languages/registry';
import type { DeclaredTest } from '../../../languages/shared/analysis/declared-test';
import { queryTests } from '../../../languages/source-queries';
import { groupBy } from '../../../model/group-by';
import type { TestId } from '../../../model/test';
import { SpanIndex } from '../../../model/span-index';
import { type AnalyzedFile, hasNoTestableChange } from '../analyze-files';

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
    const tests = await queryTests(path, text);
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

  const starts = new SpanIndex(file.changed, ({ statement: { span } }) => ({
    start: span.start,
    end: span.start + 1,
  }));
  const changed = after.filter(({ span }) => starts.findInside(span).length > 0);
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
