// Finds the tests that pass on the base, and whose base version does not pass on the new code.
import { groupBy } from '../../../model/group-by';
import {
  isGreen,
  listFailures,
  matchesDeclaredTest,
  testKey,
  type TestRun,
  withoutTests,
} from '../../../model/run';
import type { TestResult } from '../../../model/runtime/run-protocol';
import { listTestFiles, type TestId } from '../../../model/test';
import { findDeclarations, getKeyWithoutParameters } from '../suite/parameterized-tests';
import type { SuiteOutcome } from '../suite/run-suite';
import { wasStopped } from '../suite/suite-problems';
import type { TestInFile } from '../suite/test-edits';
import type { TestedChange } from '../tested-change';
import type { VerificationContext } from '../verification-context';
import type { CrossedResult, CrossedTests, FileSelection } from './crossed-tests';
import { listOmissibleTests, needsOmittedTests } from './omitted-tests';
import { runAllSteps } from './run-all-steps';
import { selectDoubtfulTests } from './select-doubtful-tests';

/** The test's result on the new code. If it has none there, it counts as skipped. */
export type LostTest = CrossedResult;

export interface LostTests {
  lost: LostTest[];
  /** The results of the tests that ran on the base. */
  baseResults: TestResult[];
  /** Some tests fail when they run without the others, so every further run needs the whole suite. */
  needsWholeSuite: boolean;
  /** With the base's tests, a step of the command failed that is no runner. */
  hasFailedStep: boolean;
}

const hasPassed = ({ outcome }: TestResult): boolean => outcome === 'passed';

/** When the set-up of a class fails, only the class has a result. */
const isClassOf = (outer: TestId, { file, name }: TestId): boolean =>
  outer.file === file && name.startsWith(`${outer.name}::`);

/** A subtest's name may hold a random value, and its position moves when one is added, so either identifies it. */
function skipsOtherSubtest({ skippedSubtests = [] }: TestResult, onBase: TestResult[]): boolean {
  const known = onBase.flatMap((result) => result.skippedSubtests ?? []);
  return (
    skippedSubtests.length > known.length ||
    skippedSubtests.some(
      ({ name, index }) => !known.some((other) => other.name === name || other.index === index),
    )
  );
}

/** Names may repeat, so each pass on the base needs a pass of its own on the new code. */
function listLostTests(baseResults: TestResult[], results: CrossedResult[]): LostTest[] {
  const resultsByKey = groupBy(results, testKey);
  const failures = results.filter(({ outcome, name }) => outcome === 'failed' && name);
  return [...groupBy(baseResults.filter(hasPassed), testKey)].flatMap(([key, passes]) => {
    const own = resultsByKey.get(key) ?? [];
    const { file, name } = passes[0];
    // A test that has a failing subtest has no result of its own.
    if (own.length === 0 && failures.some((test) => test.file === file && test.name.startsWith(`${name} > `)))
      return [];
    const notPassed = own
      .filter((result) => !hasPassed(result) || skipsOtherSubtest(result, passes))
      .sort((a, b) => Number(!a.failure) - Number(!b.failure));
    const classFailure = failures.find((test) => isClassOf(test, passes[0]));
    const absent: LostTest = classFailure ? { ...classFailure, name } : { file, name, outcome: 'skipped' };
    return passes.slice(own.length - notPassed.length).map((_, index) => notPassed[index] ?? absent);
  });
}

/** The lost tests that have no result, although as many tests of their table or file ran under other names. */
function listPossiblyRenamed(lost: LostTest[], baseResults: TestResult[], results: TestResult[]): LostTest[] {
  const keys = new Set(results.map(testKey));
  const baseKeys = new Set(baseResults.map(testKey));
  const getGroup = (test: TestId): string =>
    test.name.endsWith(']') ? getKeyWithoutParameters(test) : test.file;
  const newNames = groupBy(
    results.filter((result) => hasPassed(result) && !baseKeys.has(testKey(result))),
    getGroup,
  );
  return [
    ...groupBy(
      lost.filter((test) => !keys.has(testKey(test))),
      getGroup,
    ),
  ].flatMap(([group, tests]) => (tests.length <= (newNames.get(group)?.length ?? 0) ? tests : []));
}

/** The tests that do not pass on the new code, and of which the base's run should have told and did not. */
function listUnconfirmedTests(
  baseRun: TestRun,
  results: CrossedResult[],
  { edits }: TestedChange,
  files: string[],
): LostTest[] {
  const isCutShort = wasStopped(baseRun) || baseRun.runners.size === 0 || baseRun.discrepancy !== undefined;
  if (!isCutShort && !isGreen(baseRun)) return [];
  const seen = new Set(baseRun.results.map(testKey));
  const unseen = results.filter(
    (test) =>
      !seen.has(testKey(test)) &&
      (isCutShort ? !hasPassed(test) : test.outcome === 'failed' && test.name !== '') &&
      !baseRun.results.some((other) => isClassOf(test, other)),
  );
  const hasResult = (declared: TestInFile): boolean =>
    [...results, ...baseRun.results].some(
      (result) =>
        result.file === declared.file && (!result.name || findDeclarations(result, [declared]).length > 0),
    );
  // A title that is computed matches no result, so the file must also have given fewer results than it has tests.
  const count = (tests: TestId[], file: string): number => tests.filter((test) => test.file === file).length;
  const lacksResults = (file: string): boolean =>
    files.includes(file) && count(baseRun.results, file) < count(edits.before, file);
  const deleted = edits.deleted.filter((test) => lacksResults(test.file) && !hasResult(test));
  return [...unseen, ...deleted.map(({ file, name }): LostTest => ({ file, name, outcome: 'skipped' }))];
}

/** Whether the base's run of only `files` may have gone wrong for lack of the other tests. */
function mayNeedOtherTests(baseRun: TestRun, files: string[], results: TestResult[]): boolean {
  const failures = withoutTests(listFailures(baseRun), results.filter(hasPassed));
  // In `a && b`, a runner that has no test left to run may fail, and then the next one never starts.
  const loaded = new Set([...baseRun.collected, ...listTestFiles(baseRun.results)]);
  const hasEndedEarly = Boolean(baseRun.exitCode) && files.some((file) => !loaded.has(file));
  return hasEndedEarly || failures.some(({ file }) => files.includes(file));
}

export async function findLostTests(
  editedFiles: FileSelection,
  oldTests: CrossedTests,
  testedChange: TestedChange,
  outcome: SuiteOutcome,
  context: VerificationContext,
  needsWholeSuite = false,
): Promise<LostTests> {
  const { executor, change, progress } = context;
  const isNew = (result: TestId): boolean =>
    (change.candidate.isListed(result.file) && !change.base.isListed(result.file)) ||
    testedChange.edits.added.some((test) => matchesDeclaredTest(result, test));
  let results: CrossedResult[] = outcome.run.results.filter((result) => !isNew(result));
  let rerunFiles: string[] = [];
  let hasFailedStep = false;
  if (editedFiles.length > 0) {
    progress('Running the edited and deleted tests as they were');
    const crossed = await oldTests.run(outcome, needsWholeSuite ? 'all' : editedFiles);
    const rerun = crossed.results;
    hasFailedStep = crossed.hasFailedStep;
    const isRerun = ({ file }: TestId): boolean => editedFiles === 'all' || editedFiles.includes(file);
    results = [...results.filter((result) => !isRerun(result)), ...rerun.filter(isRerun)];
    rerunFiles = editedFiles === 'all' ? await listAllOldTestFiles(rerun, oldTests, outcome) : editedFiles;
  }

  const doubtful = await selectDoubtfulTests(results, rerunFiles, testedChange, outcome, change.base);
  if (doubtful.length === 0) return { lost: [], baseResults: [], needsWholeSuite, hasFailedStep };
  const files = listTestFiles(doubtful);
  const isDoubtful = ({ file }: TestId): boolean => files.includes(file);
  const runsAll = needsWholeSuite || files.some((file) => !change.base.isListed(file));
  const runBase = (omit?: TestId[]): Promise<TestRun> => {
    progress('Checking the failed and skipped tests without the change');
    return runAllSteps(
      executor,
      outcome,
      change.base,
      runsAll ? { kind: 'selection' } : { kind: 'selection', files, tests: doubtful, omit },
    );
  };
  // An omitted test leaves no result to count, so a step that no longer runs it would go unseen.
  const canOmit = !runsAll && outcome.run.runnerSteps <= 1;
  const omitted = canOmit ? listOmissibleTests(results.filter(isDoubtful), testedChange.edits.deleted) : [];
  let baseRun = await runBase(omitted);
  if (needsOmittedTests(omitted, baseRun.results, results)) baseRun = await runBase();
  if (!needsWholeSuite && mayNeedOtherTests(baseRun, files, results))
    return findLostTests(editedFiles, oldTests, testedChange, outcome, context, true);

  const baseResults = baseRun.results.filter(isDoubtful);
  let lost = listLostTests(baseResults, results);
  const possiblyRenamed = listPossiblyRenamed(lost, baseResults, results);
  if (possiblyRenamed.length > 0) {
    // A name that holds a random value or the time differs between any two runs.
    const stableKeys = new Set((await runBase()).results.map(testKey));
    lost = lost.filter((test) => !possiblyRenamed.includes(test) || stableKeys.has(testKey(test)));
  }
  lost.push(...listUnconfirmedTests(baseRun, results.filter(isDoubtful), testedChange, files));
  return { lost, baseResults, needsWholeSuite, hasFailedStep };
}

/** A run that hung or crashed does not name all of its files. */
async function listAllOldTestFiles(
  rerun: TestResult[],
  oldTests: CrossedTests,
  { run }: SuiteOutcome,
): Promise<string[]> {
  const files = new Set(listTestFiles(rerun));
  for (const file of listTestFiles(run.results)) if (oldTests.from.tree.exists(file)) files.add(file);
  for (const { from } of oldTests.testFiles)
    if ((await oldTests.from.read(from))?.tests.length) files.add(from);
  return [...files];
}
