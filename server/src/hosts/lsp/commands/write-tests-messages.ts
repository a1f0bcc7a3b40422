// Words what the commands that write tests have done.
import type { MissingTestsOutcome } from '../../../features/test-writing/missing-tests';
import { formatList, pluralize } from '../../../model/strings';

export function countProvenTests({ files }: MissingTestsOutcome): number {
  return [...files.values()].reduce((sum, { names }) => sum + names.length, 0);
}

const REVIEW_ADVICE = 'what the code does today. Check that this is what you meant.';

/** Without this, a user would go on looking for a test that may not exist. */
function suggestMarking({ unresolved }: MissingTestsOutcome): string {
  return [...unresolved.keys()].some(({ code }) => code === 'surviving-mutant')
    ? ' If a mutant makes no difference for any input, no test can catch it: choose the quick fix "Mark as equivalent" on its line.'
    : '';
}

export function describeOneTest(outcome: MissingTestsOutcome): string {
  const { unresolved, alreadyClosed, skeletonsAdded, testsMissingFaults } = outcome;
  if (alreadyClosed.length > 0) {
    return 'A test that was added since the last run does this already. Save it, and verify again.';
  }
  const [first] = unresolved.values();
  if (testsMissingFaults.length > 0)
    return 'The test runs this code, but would not notice a fault in it. Add an assertion on what the code does.';
  if (!first) return `The test asserts ${REVIEW_ADVICE}`;
  return `No test could be proven${skeletonsAdded > 0 ? ', so this one is a skeleton' : ''}. ${first.reason}${suggestMarking(outcome)}`;
}

export function describeAllTests(
  outcome: MissingTestsOutcome,
  findingCount: number,
  inOtherFiles: number,
): string {
  const { files, unresolved, alreadyClosed, testsMissingFaults } = outcome;
  const proven = countProvenTests(outcome);
  const testFiles = [...files].flatMap(([file, { names }]) => (names.length > 0 ? file : []));
  const closed = findingCount - unresolved.size - alreadyClosed.length;
  const sentences = [
    proven > 0
      ? `Wrote ${pluralize(proven, 'proven test')} in ${formatList(testFiles)}, for ${closed} of ${pluralize(findingCount, 'finding')}. The tests assert ${REVIEW_ADVICE}`
      : 'Wrote no test.',
  ];
  if (testsMissingFaults.length > 0)
    sentences.push(
      `${formatList(testsMissingFaults)} would not notice a fault in the code, and should get another assertion.`,
    );
  if (alreadyClosed.length > 0) {
    const findings = pluralize(alreadyClosed.length, 'finding has', 'findings have');
    sentences.push(`${findings} a test that was added since the last run.`);
  }
  const [first] = unresolved;
  if (first) {
    const [{ file, range }, { reason }] = first;
    const place = `${unresolved.size > 1 ? 'the first ' : ''}at ${file}:${range.start.line}`;
    sentences.push(
      `${pluralize(unresolved.size, 'finding')} got no test, ${place}. ${reason}${suggestMarking(outcome)}`,
    );
  }
  if (inOtherFiles > 0)
    sentences.push(
      `${pluralize(inOtherFiles, 'other finding is', 'other findings are')} in templates or data files, for which Verdict writes no tests.`,
    );
  return sentences.join(' ');
}

export function describeSkeletons(count: number, files: string[]): string {
  return count > 0
    ? `Added ${pluralize(count, 'skeleton')} to ${formatList(files)}. A skeleton is skipped until you fill it in.`
    : 'Added no skeleton: each finding has one already, or is gone.';
}
