// Decides for each lost test whether its code is gone, its expectation moved with the behaviour, or it was weakened.
import { groupBy } from '../../../model/group-by';
import { testKey } from '../../../model/run';
import type { TestResult } from '../../../model/runtime/run-protocol';
import { listTestFiles, testLabel } from '../../../model/test';
import type { SuiteOutcome } from '../suite/run-suite';
import type { TestedChange } from '../tested-change';
import type { VerificationContext } from '../verification-context';
import type { CrossedResult, CrossedTests } from './crossed-tests';
import type { LostTest, LostTests } from './find-lost-tests';
import { keepsAllChecks } from './kept-checks';
import { findRowIndex, type NewVersions, NewVersionFinder } from './new-versions';
import type { LocatedTest } from './test-code-index';
import {
  isDoctestOfRemovedCode,
  isExcusedByRemoval,
  isRowOfRemovedCode,
  usesMissingNames,
  usesRemovedCode,
} from './uses-removed-code';

/** Labels of the base's tests. */
export interface TestJudgements {
  weakened: string[];
  moved: string[];
  withRemovedCode: string[];
}

interface OpenTest {
  lost: LostTest;
  versions: NewVersions;
  located?: LocatedTest;
  /** The tests in which it lives on. */
  declarations: LocatedTest[];
}

async function needsRemovedCode(
  { lost, versions, located, declarations }: OpenTest,
  baseResults: TestResult[],
  oldTests: CrossedTests,
): Promise<boolean> {
  const query = { failure: lost.failure, hasNewVersion: versions.results.length > 0 };
  if (located) {
    const { test } = located;
    const row = findRowIndex(lost, located, baseResults);
    const ownValues = new Set(row === undefined ? [] : test.table?.rows[row]?.values());
    const values = row === undefined ? [] : (test.table?.rows.flatMap((other) => [...other.values()]) ?? []);
    const otherRows = values.filter((value) => !ownValues.has(value));
    return (
      (await isExcusedByRemoval(located, declarations, { ...query, otherRows }, oldTests)) ||
      isRowOfRemovedCode(lost, located, oldTests)
    );
  }
  if (lost.name) return isDoctestOfRemovedCode(lost, oldTests);
  const file = await oldTests.from.read(lost.file);
  if (!file || lost.failure?.by !== 'crash') return false;
  const span = { start: 0, end: file.lines.text.length };
  return usesRemovedCode({ ...query, file, span, statements: [span], otherRows: [] }, oldTests);
}

/** Whether a new version's failure on the old code comes from the test, and not from the code around it. */
async function isOwnFailure(result: CrossedResult, lost: LostTest, newTests: CrossedTests): Promise<boolean> {
  const { failure, setupFailed, isTransplanted } = result;
  if (!failure) return false;
  if (failure.by === 'assertion' && !setupFailed) return true;
  // In the old file, the test may lack its helpers.
  if (isTransplanted) return false;
  // Set-up code that fits only one version of the source crashes on the other, in both directions.
  if (lost.failure?.by !== 'assertion') return true;
  if (setupFailed) return false;
  const located = await newTests.from.locate(result);
  if (!located || failure.line === undefined || located.file.path !== result.file) return true;
  const { lines, definitions } = located.file;
  return !definitions.some(({ scope, span }) => {
    const { start, end } = lines.toRange(span);
    return scope !== undefined && start.line <= (failure.line ?? 0) && (failure.line ?? 0) <= end.line;
  });
}

/** A test that follows a rename fails on the old code for want of the new name, however little it still checks. */
async function failsOnlyForNewNames(
  result: CrossedResult,
  { located, declarations }: OpenTest,
  oldTests: CrossedTests,
  newTests: CrossedTests,
): Promise<boolean> {
  const version = await newTests.from.locate(result);
  if (!located || !version || keepsAllChecks(located, declarations.length > 0 ? declarations : [version]))
    return false;
  if (!(await usesMissingNames(located, oldTests))) return false;
  const { failure } = result;
  const query = { ...version.test, file: version.file, otherRows: [], failure, hasNewVersion: true };
  return failure?.by !== 'assertion' || usesRemovedCode(query, newTests);
}

function describeWeakened(
  lost: LostTest,
  oldTests: CrossedTests,
  { run }: SuiteOutcome,
  whyItPasses: string,
): string {
  const id = { file: oldTests.findOtherPath(lost.file), name: lost.name };
  const own = run.results.filter(({ file, name }) => file === id.file && (name === id.name || !name));
  const has = (outcome: TestResult['outcome']): boolean => own.some((result) => result.outcome === outcome);
  const how =
    has('skipped') || (lost.outcome === 'passed' && lost.skippedSubtests?.length)
      ? 'skipped'
      : has('expected-failure')
        ? 'expected to fail'
        : has('passed')
          ? whyItPasses
          : 'no longer run';
  return `${testLabel(lost)} (${how})`;
}

export async function judgeLostTests(
  { lost: lostTests, baseResults, needsWholeSuite }: LostTests,
  oldTests: CrossedTests,
  { edits }: TestedChange,
  outcome: SuiteOutcome,
  { progress }: VerificationContext,
  whyItPasses: string,
): Promise<TestJudgements> {
  const judgements: TestJudgements = { weakened: [], moved: [], withRemovedCode: [] };
  const finder = new NewVersionFinder(oldTests, edits, outcome.run.results);
  const open: OpenTest[] = [];
  for (const lost of lostTests) {
    const located = await oldTests.from.locate(lost);
    const declarations = located ? await finder.findVersions(located) : [];
    const test = { lost, located, declarations, versions: await finder.find(lost, located, baseResults) };
    if (await needsRemovedCode(test, baseResults, oldTests)) judgements.withRemovedCode.push(testLabel(lost));
    else open.push(test);
  }

  const newTests = oldTests.reverse();
  const files = listTestFiles(open.flatMap(({ versions }) => versions.results));
  const runsAll = needsWholeSuite || files.some((file) => !newTests.from.tree.isListed(file));
  if (files.length > 0) progress('Running the new versions of those tests on the old code');
  const onOldCode = files.length > 0 ? (await newTests.run(outcome, runsAll ? 'all' : files)).results : [];

  const failures = groupBy(
    onOldCode.filter(({ failure }) => failure),
    testKey,
  );
  const claimed = new Set<CrossedResult>();
  const findFailure = async (test: OpenTest): Promise<CrossedResult | undefined> => {
    const { lost, versions } = test;
    for (const key of versions.results.map(testKey)) {
      for (const result of failures.get(key) ?? []) {
        const isFree = versions.isShared || !claimed.has(result);
        if (!isFree || !(await isOwnFailure(result, lost, newTests))) continue;
        if (!(await failsOnlyForNewNames(result, test, oldTests, newTests))) return result;
      }
    }
    return undefined;
  };
  // The tests that were matched by their calls claim first, and then those with the fewest choices.
  const rank = ({ versions }: OpenTest): number => (versions.isShared ? 0 : versions.results.length);
  for (const test of open.toSorted((a, b) => rank(a) - rank(b))) {
    const failure = await findFailure(test);
    if (failure) claimed.add(failure);
    if (failure) judgements.moved.push(testLabel(test.lost));
    else judgements.weakened.push(describeWeakened(test.lost, oldTests, outcome, whyItPasses));
  }
  return judgements;
}
