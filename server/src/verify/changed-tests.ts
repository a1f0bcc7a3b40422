// What a change does to tests: which it adds or edits, and whether it gets rid of one that would fail.
import { ask } from '../languages';
import type { DeclaredTest } from '../languages/language';
import { similarity } from '../languages/shape';
import type { ClassifiedFile } from '../model/change';
import type { TestResult } from '../model/events';
import { failuresOf, isRunOf, testKey } from '../model/run';
import { type TestId, testLabel } from '../model/test';
import { contains } from '../model/text';
import { listOf } from '../model/words';
import { moduleName } from '../project/importers';
import type { Context } from './context';
import { type Examined, isInert, type Version } from './examine';
import { lostNames } from './removals';
import type { SuiteOutcome } from './tests';

type Test = DeclaredTest & TestId;

export interface TestEdits {
  /** Added or edited. */
  changed: Test[];
  added: Test[];
  /** As they were on the base, under the path that their file has now. */
  before: Test[];
  deleted: Test[];
}

export async function testEdits(files: Examined[]): Promise<TestEdits> {
  const edits: TestEdits = { changed: [], added: [], before: [], deleted: [] };
  for (const file of files.filter((each) => !isInert(each))) {
    const testsIn = async (path: string, text: string): Promise<Test[]> =>
      (await ask(path, text, (language, root) => language.tests(root))).map((test) => ({
        ...test,
        file: file.path,
      }));
    const [olds, news] = [
      await testsIn(file.basePath, file.base.lines.text),
      await testsIn(file.path, file.candidate.lines.text),
    ];
    const [oldNames, newNames] = [olds, news].map((tests) => new Set(tests.map(({ name }) => name)));
    edits.before.push(...olds);
    edits.added.push(...news.filter(({ name }) => !oldNames?.has(name)));
    edits.deleted.push(...olds.filter(({ name }) => !newNames?.has(name)));
    edits.changed.push(
      ...news.filter(({ span }) =>
        file.changed.some(({ statement: { head } }) =>
          contains(span, { start: head.start, end: head.start }),
        ),
      ),
    );
  }
  return edits;
}

/** Why a change of tests alone has shown nothing, if it has not. */
export function unattested(
  { changed }: TestEdits,
  files: ClassifiedFile[],
  examined: Examined[],
  results: TestResult[],
): string | undefined {
  const tests = files.filter(({ kind }) => kind === 'test');
  const addsNothing = ({ path, basePath, after }: ClassifiedFile): boolean =>
    !after || (path === basePath && examined.find((file) => file.path === path)?.changed.length === 0);
  if (tests.every(addsNothing))
    return 'Tests changed only by removals, comments or formatting, so a run shows nothing new.';
  const idle = changed.filter((test) => {
    const runs = results.filter(
      (result) => isRunOf(result, test) || (result.file === test.file && !result.name),
    );
    return runs.length > 0 && !runs.some(({ outcome }) => outcome === 'passed');
  });
  return idle.length > 0
    ? `Only tests changed, and ${listOf(idle.map(testLabel))} did not run and pass: a skip, a to-do or an expected failure is no evidence.`
    : undefined;
}

const SILENCES = /skip|xfail|todo|\.fail(s|ing)\b|expectedFailure|\bx(it|test|describe)\b/i;
/** A test that is this much like a deleted one is that test, renamed or moved. */
const SAME_TEST = 0.7;

const TABLES = /parametrize|\.each\b|\.for\b|for\s*\(|forEach|params=/;

function linesOf({ lines }: Version, first: number, amount: number): string {
  return Array.from({ length: amount }, (_, index) => lines.line(first + index)).join('\n');
}

/** Cheap signs that the old tests are worth a run: a new skip, or a table with fewer rows. */
function maySilence(file: Examined, edits: TestEdits, results: TestResult[]): boolean {
  if (isInert(file)) return false;
  const hunks = file.hunks.map((hunk) => ({
    removed: linesOf(file.base, hunk.baseLine, hunk.removed),
    added: linesOf(file.candidate, hunk.line, hunk.added),
  }));
  const items = (text: string): number => text.split(',').filter((item) => item.trim()).length;
  if (TABLES.test(file.base.lines.text) && hunks.some(({ removed, added }) => items(removed) > items(added)))
    return true;

  const isNew = (result: TestResult): boolean => edits.added.some((test) => isRunOf(result, test));
  const oldTestIdles = results.some((result) => result.outcome !== 'passed' && !isNew(result));
  return hunks.some(({ added }) => (oldTestIdles && SILENCES.test(added)) || added.includes('__test__'));
}

/** The old tests that the candidate no longer runs, that fail on its code, and whose subject is still there. */
export async function findWeakened(
  edits: TestEdits,
  files: ClassifiedFile[],
  examined: Examined[],
  outcomes: SuiteOutcome[],
  context: Context,
): Promise<string[]> {
  const { change, harness, progress } = context;
  const results = outcomes.flatMap(({ run }) => run.results);
  const heirs = new Set(
    edits.added.filter(
      (test) => !results.some((result) => isRunOf(result, test) && result.outcome !== 'passed'),
    ),
  );
  const renamed = edits.deleted.filter((old) => {
    const heir = [...heirs].find(
      ({ shape, name }) =>
        name === old.name ||
        name.split(/::| > /).at(-1) === old.name.split(/::| > /).at(-1) ||
        similarity(shape, old.shape) >= SAME_TEST,
    );
    return heir !== undefined && heirs.delete(heir);
  });
  const testFiles = examined.filter(({ kind, before }) => kind === 'test' && before);
  if (edits.deleted.length === renamed.length && !testFiles.some((file) => maySilence(file, edits, results)))
    return [];

  const restored = files.filter(({ kind, before }) => kind === 'test' && before);
  const tree = change.candidate.with(
    restored.flatMap(({ path, basePath, before }) => [
      [path, undefined] as const,
      [basePath, before] as const,
    ]),
  );
  const removedNames = new Set(
    examined
      .filter(({ kind }) => kind === 'source')
      .flatMap((file) => [
        ...lostNames(file, 'exports').keys(),
        ...file.undefined.flatMap(({ binding }) =>
          binding?.kind === 'import' ? [] : (binding?.names ?? []),
        ),
        ...(change.candidate.has(file.basePath) ? [] : [moduleName(file.basePath)]),
      ]),
  );
  const passing = new Set(results.filter(({ outcome }) => outcome === 'passed').map(testKey));
  const weakened: string[] = [];

  for (const { suite } of outcomes) {
    progress('Running the deleted and skipped tests on the new code');
    const run = await harness.run(suite, tree);
    for (const failed of failuresOf(run)) {
      const test = {
        ...failed,
        file: restored.find(({ basePath }) => basePath === failed.file)?.path ?? failed.file,
      };
      const declared = edits.before.find((each) => isRunOf(test, each));
      const words = `${
        failed.failure?.output
          .split('\n')
          .filter((line) => /^E |error|cannot|not a function/i.test(line))
          .join(' ') ?? ''
      } ${declared?.shape ?? ''}`;
      const lostItsSubject = words.split(/\W+/).some((word) => removedNames.has(word));
      const passed = (all: TestResult[], file: string): number =>
        all.filter(
          (result) =>
            result.file === file &&
            siblings(result, test) &&
            result.outcome !== 'skipped' &&
            result.outcome !== 'expected-failure',
        ).length;
      const isEdited =
        !edits.deleted.some((old) => isRunOf(test, old)) &&
        passed(results, test.file) >= passed(run.results, failed.file);
      const loadFailure =
        !test.name && !edits.deleted.some((old) => old.file === test.file && !renamed.includes(old));
      if (
        passing.has(testKey(test)) ||
        renamed.some((old) => isRunOf(test, old)) ||
        lostItsSubject ||
        isEdited ||
        loadFailure
      )
        continue;
      weakened.push(testLabel(test));
    }
  }
  return weakened;
}

/** Tests that may come from one table: pytest's share a name, and JavaScript's a suite. */
function siblings(a: TestId, b: TestId): boolean {
  const table = ({ file, name }: TestId): string =>
    file.endsWith('.py') ? name.replace(/\[.*/s, '') : name.replace(/(^| > )(?!.* > ).*/s, '');
  return table(a) === table(b);
}
