// Words what the commands that write tests have done.
import type { MissingTestsOutcome } from '../../../features/test-writing/missing-tests';
import { formatList, pluralize } from '../../../model/strings';

export function countProvenTests({ files }: MissingTestsOutcome): number {
  return [...files.values()].reduce((sum, { names }) => sum + names.length, 0);
}

/** Undefined if the test was proven, since the editor then shows it. */
export function describeOneTest({
  unresolved,
  alreadyClosed,
  skeletonsAdded,
}: MissingTestsOutcome): string | undefined {
  if (alreadyClosed.length > 0) {
    return 'A test that was added since the last run does this already. Save it, and verify again.';
  }
  const [first] = unresolved.values();
  if (!first) return undefined;
  return `No test could be proven${skeletonsAdded > 0 ? ', so this one is a skeleton' : ''}. ${first.reason}`;
}

export function describeAllTests(outcome: MissingTestsOutcome, findingCount: number): string {
  const { files, unresolved, alreadyClosed } = outcome;
  const proven = countProvenTests(outcome);
  const testFiles = [...files].flatMap(([file, { names }]) => (names.length > 0 ? file : []));
  const closed = findingCount - unresolved.size - alreadyClosed.length;
  const sentences = [
    proven > 0
      ? `Wrote ${pluralize(proven, 'proven test')} in ${formatList(testFiles)}, for ${closed} of ${pluralize(findingCount, 'finding')}.`
      : 'Wrote no test.',
  ];
  if (alreadyClosed.length > 0) {
    const findings = pluralize(alreadyClosed.length, 'finding has', 'findings have');
    sentences.push(`${findings} a test that was added since the last run.`);
  }
  const [first] = unresolved;
  if (first) {
    const [{ file, range }, { reason }] = first;
    const place = `${unresolved.size > 1 ? 'the first ' : ''}at ${file}:${range.start.line}`;
    sentences.push(`${pluralize(unresolved.size, 'finding')} got no test, ${place}. ${reason}`);
  }
  return sentences.join(' ');
}

export function describeSkeletons(count: number, files: string[]): string {
  return count > 0
    ? `Added ${pluralize(count, 'skeleton')} to ${formatList(files)}. A skeleton is skipped until you fill it in.`
    : 'Added no skeleton: each finding has one already, or is gone.';
}
