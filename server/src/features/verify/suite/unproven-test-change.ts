// Decides whether a change that touches only tests was run.
import { detectLanguage } from '../../../languages/detect-language';
import type { ClassifiedFile } from '../../../model/change';
import type { ProjectFiles } from '../../../model/project-files';
import { listPassingAccesses, matchesDeclaredTest } from '../../../model/run';
import type { TestResult } from '../../../model/runtime/run-protocol';
import { escapeRegExp, formatList } from '../../../model/strings';
import { testLabel } from '../../../model/test';
import { groupBy } from '../../../model/group-by';
import { memoizeByObject } from '../../../model/memoize';
import { getModuleName, isAuxiliaryPath, isTestSupportFile } from '../../../workspace/files/path-patterns';
import type { TestedChange } from '../tested-change';
import { getKeyWithoutParameters, getTestTitle } from './parameterized-tests';
import type { TestInFile } from './test-edits';

/** A title that is filled in at run time, as in `adds %i` or `adds ${n}`. */
const TITLE_PLACEHOLDER = /[%$]/;

const indexResults = memoizeByObject((results: TestResult[]) => groupBy(results, getKeyWithoutParameters));

/**
 * Whether `results` show that a declared test did not run and pass. An inherited test runs under another class, so
 * results are also matched by title. A test whose title has a placeholder may pass under a name that cannot be matched.
 */
function didNotPass(test: TestInFile, results: TestResult[]): boolean {
  const byKey = indexResults(results);
  const candidates = [test, { ...test, name: '' }].flatMap(
    (id) => byKey.get(getKeyWithoutParameters(id)) ?? [],
  );
  const exact = candidates.filter(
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
  inOtherSuites: string[],
  project: ProjectFiles,
): string | undefined {
  if (inOtherSuites.length > 0) {
    return `Only tests of another suite changed, and that suite was not run: ${formatList(inOtherSuites)}. Run it yourself, or give its command as \`testCommand\` in verdict.json.`;
  }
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
