// Matches the ids in `knownFailures` with tests.
import { findToolchain } from '../../../execution/runners/registry';
import type { ProjectFiles } from '../../../model/project-files';
import type { TestRun } from '../../../model/run';
import { formatList } from '../../../model/strings';
import { type TestId, testLabel } from '../../../model/test';

/** unittest and Django print `test_a (shop.tests.Cart.test_a)`, and before Python 3.11 `test_a (shop.tests.Cart)`. */
const PRINTED_ID = /^(\w+) \(([\w.]+?)(?:\.\1)?\)$/;

/** Such as `shop.tests.Cart.test_a`, from each folder that may be the root of imports. */
function listDottedNames({ file, name }: TestId): string[] {
  if (!findToolchain(file)?.toModuleName) return [];
  const parts = file.replace(/(\/__init__)?\.\w+$/, '').split('/');
  return parts.map((_, start) => [...parts.slice(start), ...(name ? name.split('::') : [])].join('.'));
}

/** An id also stands for the tests inside it, and for its parameter sets. */
export function matchesKnownFailure(test: TestId, id: string): boolean {
  const isWithin = (name: string, outer: string, separator: string): boolean =>
    name === outer || [separator, '[', ' > '].some((next) => name.startsWith(outer + next));
  const dotted = id.replace(PRINTED_ID, '$2.$1');
  return (
    isWithin(testLabel(test), id, '::') ||
    (dotted.includes('.') && listDottedNames(test).some((name) => isWithin(name, dotted, '.')))
  );
}

/** An entry for a file that these runs did not collect belongs to another suite. */
export function describeUnmatchedEntries(ids: string[], runs: TestRun[], project: ProjectFiles): string[] {
  const tests = runs.flatMap(({ results, leftOut }) => [...results, ...leftOut]);
  const unmatched = ids.filter((id) => {
    const [file = ''] = id.split('::');
    const isInOtherSuite = project.isListed(file) && !tests.some((test) => test.file === file);
    return !isInOtherSuite && !tests.some((test) => matchesKnownFailure(test, id));
  });
  const example = tests.find(({ name }) => name);
  return unmatched.length > 0 && example
    ? [
        `No test that ran matches ${formatList(unmatched, 10)} in \`knownFailures\`. An id looks like ${testLabel(example)}.`,
      ]
    : [];
}
