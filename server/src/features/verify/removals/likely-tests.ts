// Chooses the tests that probably ran the removed code on the base. They run first, and only a removal that they
// do not prove needs the whole suite.
import type { ProjectTree } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import { type TestRun, withoutTests } from '../../../model/run';
import type { TestId } from '../../../model/test';
import type { CoveredStatement } from '../coverage/coverage-sites';

/** Where code was removed, as a line of the candidate. */
export interface RemovalPlace {
  file: string;
  line: number;
}

/** Beyond the likeliest file of each removal, files are added while all of them take at most this part of the suite. */
const MAX_SHARE_OF_SUITE = 0.25;
/** A test that takes more than this part of the suite is slow. */
const SLOW_TEST_SHARE = 0.02;

/** The test files that run the changed statements of the place's file: by the nearest statement, then by their tests. */
function rankTestFiles({ file, line }: RemovalPlace, covered: CoveredStatement[]): string[] {
  const distance = (other: CoveredStatement): number =>
    Math.abs(other.file.candidate.lines.toPosition(other.statement.span.start).line - line);
  return covered
    .filter((other) => other.file.path === file)
    .sort((a, b) => distance(a) - distance(b))
    .flatMap(({ tests }) =>
      [...groupBy(tests, (test) => test.file)]
        .sort((a, b) => b[1].length - a[1].length)
        .map(([name]) => name),
    );
}

/** The time outside any test is shared equally among the files. */
function estimateShare(files: Set<string>, { results, durationMs, collected }: TestRun): number {
  const sumDurations = (tests: TestRun['results']): number =>
    tests.reduce((sum, test) => sum + (test.durationMs ?? 0), 0);
  const inTests = sumDurations(results);
  const outsideTests = Math.max(durationMs - inTests, 0);
  const own = sumDurations(results.filter(({ file }) => files.has(file)));
  return (own + (outsideTests * files.size) / collected.size) / (inTests + outsideTests);
}

/** `editedFiles` count too, since a test is often edited or deleted with the code that it ran. */
export function findLikelyTestFiles(
  places: RemovalPlace[],
  covered: CoveredStatement[],
  editedFiles: string[],
  run: TestRun,
  tree: ProjectTree,
): string[] {
  const canRun = (file: string): boolean => run.collected.has(file) && tree.exists(file);
  const rankings = places.map((place) => rankTestFiles(place, covered).filter(canRun));
  const files = new Set(rankings.flatMap((ranking) => ranking.slice(0, 1)));
  for (const file of new Set([...editedFiles.filter(canRun), ...rankings.flat()])) {
    if (estimateShare(new Set([...files, file]), run) <= MAX_SHARE_OF_SUITE) files.add(file);
  }
  return [...files];
}

/** The slow tests, but for those without which a changed statement near a removal would have no test. */
export function findDispensableTests(
  places: RemovalPlace[],
  covered: CoveredStatement[],
  run: TestRun,
): TestId[] {
  const slow = run.results
    .filter(({ durationMs = 0 }) => durationMs > run.durationMs * SLOW_TEST_SHARE)
    .map(({ file, name }) => ({ file, name }));
  const needed = covered
    .filter(
      ({ file, tests }) =>
        places.some((place) => place.file === file.path) && withoutTests(tests, slow).length === 0,
    )
    .flatMap(({ tests }) => tests);
  return withoutTests(slow, needed);
}
