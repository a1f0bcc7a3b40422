// Relates the results of a parameterized test, whose rows are reported as separate tests, to its declaration.
import { findLanguage } from '../../../languages/registry';
import { matchesDeclaredTest } from '../../../model/run';
import { escapeRegExp } from '../../../model/strings';
import type { TestId } from '../../../model/test';
import { groupBy } from '../../../model/group-by';
import { memoizeByObject } from '../../../model/memoize';

/** The part of a title that is filled in at run time, as in `adds %i`, `adds $n` or `adds ${n}`. */
const TITLE_PLACEHOLDER = /\$\{(?:[^{}]|\{[^{}]*\})*\}|\$[\w#.]+|%[\w#$]/g;

const stripParameters = (name: string): string => name.replace(/\[.*/s, '');

/** Identifies a test without its parameter id, so `test_total[2-3]` and `test_total[4-5]` have the same key. */
export function getKeyWithoutParameters({ file, name }: TestId): string {
  return `${file} ${stripParameters(name)}`;
}

/** The test's own name, without its class or its `describe` blocks. */
export const getTestTitle = (name: string): string => name.split(/::| > /).at(-1) ?? '';

/** The values that tell the row `result` from the other rows of the test. Undefined if it is no run of that test. */
export function readRowValues(result: TestId, declaredName: string): string[] | undefined {
  if (matchesDeclaredTest(result, { file: result.file, name: declaredName })) {
    return result.name
      .slice(declaredName.length + 1, -1)
      .split('-')
      .filter(Boolean);
  }
  const parts = declaredName.split(TITLE_PLACEHOLDER);
  if (parts.length === 1) return undefined;
  return new RegExp(`^${parts.map(escapeRegExp).join('(.*)')}$`, 's').exec(result.name)?.slice(1);
}

/** A declared name that matches a result is equal to the result's name up to its first bracket. */
const indexByName = memoizeByObject((tests: { name: string }[]) =>
  groupBy(tests, ({ name }) => stripParameters(name)),
);

/** The tests of a file that `result` may be a run of, the most specific title first. */
export function findDeclarations<T extends { name: string }>(result: TestId, tests: T[]): T[] {
  const candidates = (indexByName(tests).get(stripParameters(result.name)) ?? []) as T[];
  const named = candidates.filter(({ name }) => matchesDeclaredTest(result, { file: result.file, name }));
  if (named.length > 0) return named;
  if (findLanguage(result.file)?.testConventions.hasParameterIds) {
    // An inherited test runs under the name of another class.
    const title = getTestTitle(stripParameters(result.name));
    return tests.filter(({ name }) => name !== title && getTestTitle(name) === title);
  }
  const measure = ({ name }: T): number => name.replace(TITLE_PLACEHOLDER, '').length;
  return tests.filter(({ name }) => readRowValues(result, name)).sort((a, b) => measure(b) - measure(a));
}
