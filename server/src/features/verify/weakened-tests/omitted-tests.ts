// A file whose tests all pass on the new code has lost none, unless it has further tests on the base. To see that, the
// base need only load it.
import { groupBy } from '../../../model/group-by';
import { testKey, uniqueTests } from '../../../model/run';
import type { TestResult } from '../../../model/runtime/run-protocol';
import { listTestFiles, type TestId } from '../../../model/test';

/** `results` are those on the new code. Other files run whole, since a test may depend on those before it. */
export function listOmissibleTests(results: TestResult[], deleted: TestId[]): TestId[] {
  // A test that skips itself may depend on those of other files too.
  if (results.some(({ skippedItself }) => skippedItself)) return [];
  const notPassed = results.filter(({ outcome }) => outcome !== 'passed');
  const otherFiles = new Set(listTestFiles([...notPassed, ...deleted]));
  return uniqueTests(results)
    .filter(({ file }) => !otherFiles.has(file))
    .map(({ file, name }) => ({ file, name }));
}

/** Whether the base has a further test in a file whose tests it left out. Not every runner can leave tests out. */
export function needsOmittedTests(
  omitted: TestId[],
  baseResults: TestResult[],
  results: TestResult[],
): boolean {
  const passedKeys = new Set(baseResults.filter(({ outcome }) => outcome === 'passed').map(testKey));
  const files = new Set(listTestFiles(omitted.filter((test) => !passedKeys.has(testKey(test)))));
  const resultsByKey = groupBy(results, testKey);
  // Names may repeat, so they are counted.
  return [...groupBy(baseResults, testKey)].some(
    ([key, onBase]) => files.has(onBase[0].file) && onBase.length > (resultsByKey.get(key)?.length ?? 0),
  );
}
