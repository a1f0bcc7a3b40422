// Judges the edited and deleted tests of a suite whose runner is not observed. A run gives only an exit code, so each
// test is run with the bodies of the other changed tests emptied.
import type { DeclaredTest } from '../../../languages/shared/analysis/declared-test';
import { isGreen } from '../../../model/run';
import { testLabel } from '../../../model/test';
import type { SuiteOutcome } from '../suite/run-suite';
import type { TestedChange } from '../tested-change';
import { describeSuite, type VerificationContext } from '../verification-context';
import { replaceWithPlaceholder } from './adapt-test-file';
import type { CrossedTests } from './crossed-tests';
import type { TestJudgements } from './judge-lost-tests';
import { keepsAllChecks } from './kept-checks';
import type { PathPair } from './missing-code';
import { NewVersionFinder } from './new-versions';
import type { LocatedTest } from './test-code-index';
import { isExcusedByRemoval, usesMissingNames } from './uses-removed-code';

/** Each needs up to two runs of the whole command. */
export const MAX_JUDGED_FILES_AND_TESTS = 16;

const toLabel = ({ file, test }: LocatedTest): string => testLabel({ file: file.path, name: test.name });

/** The tests of the changed files that the other version does not have in the same words. */
async function listChangedTests({ testFiles, from, to }: CrossedTests): Promise<LocatedTest[]> {
  const changed: LocatedTest[] = [];
  for (const paths of testFiles) {
    const [file, other] = [await from.read(paths.from), await to.read(paths.to)];
    if (!file) continue;
    const otherTexts = new Set(other?.tests.map(({ span }) => other.lines.text.slice(span.start, span.end)));
    const isChanged = ({ span }: DeclaredTest): boolean =>
      !otherTexts.has(file.lines.text.slice(span.start, span.end));
    changed.push(...file.tests.filter(isChanged).map((test) => ({ file, test })));
  }
  return changed;
}

/** Whether the command passes when only `files` cross to the other version, without the bodies of `emptied`. */
async function passes(
  tests: CrossedTests,
  outcome: SuiteOutcome,
  files: PathPair[],
  emptied: LocatedTest[],
): Promise<boolean> {
  const tree = await tests.createTree(files, (file) =>
    emptied
      .filter((located) => located.file === file)
      .flatMap(({ test: { statements } }) => {
        const [first, last] = [statements[0], statements.at(-1)];
        return first && last ? replaceWithPlaceholder(file, { start: first.start, end: last.end }) : [];
      }),
  );
  return isGreen(await tests.runTree(outcome, tree, 'all'));
}

export async function judgeByExitCode(
  oldTests: CrossedTests,
  { edits }: TestedChange,
  outcome: SuiteOutcome,
  { executor, change, progress }: VerificationContext,
): Promise<TestJudgements> {
  const judgements: TestJudgements = { weakened: [], moved: [], withRemovedCode: [] };
  const newTests = oldTests.reverse();
  const finder = new NewVersionFinder(oldTests, edits, []);
  const [before, after] = [await listChangedTests(oldTests), await listChangedTests(newTests)];
  const withRemovedCode: LocatedTest[] = [];
  for (const located of before) {
    const versions = await finder.findVersions(located);
    if (await isExcusedByRemoval(located, versions, { otherRows: [] }, oldTests))
      withRemovedCode.push(located);
  }
  judgements.withRemovedCode = withRemovedCode.map(toLabel);

  progress('Running the edited and deleted tests as they were');
  if (await passes(oldTests, outcome, oldTests.testFiles, withRemovedCode)) return judgements;
  const open = before.filter((located) => !withRemovedCode.includes(located));
  // On a red base the exit code cannot tell which tests passed, so no failure on the old code proves anything.
  const isBaseGreen = isGreen(await executor.run(outcome.suite, change.base, { kind: 'selection' }));
  if (!isBaseGreen || open.length + oldTests.testFiles.length > MAX_JUDGED_FILES_AND_TESTS) {
    return { ...judgements, weakened: [describeSuite(outcome.suite)] };
  }

  for (const paths of oldTests.testFiles) {
    const failsOnOldCode = async (kept: LocatedTest[]): Promise<boolean> => {
      const files = newTests.testFiles.filter(
        ({ from, to }) => kept.some(({ file }) => file.path === from) || to === paths.from,
      );
      const emptied = after.filter(({ test }) => !kept.some((other) => other.test === test));
      return !(await passes(newTests, outcome, files, emptied));
    };
    const own = open.filter(({ file }) => file.path === paths.from);
    if (!(await passes(oldTests, outcome, [paths], before))) {
      // What the file holds outside its changed tests fails, and would hide their own results.
      const hasMoved = own.length === 0 && change.candidate.exists(paths.to) && (await failsOnOldCode([]));
      judgements[hasMoved ? 'moved' : 'weakened'].push(paths.from);
      continue;
    }
    for (const located of own) {
      if (
        await passes(
          oldTests,
          outcome,
          [paths],
          before.filter((other) => other !== located),
        )
      )
        continue;
      const ownVersion = await finder.findOwnVersion(located);
      const versions = ownVersion ? [ownVersion] : await finder.findSuccessors(located);
      // An exit code does not tell a failed check from a name that the old code lacks.
      const mayHaveMoved = keepsAllChecks(located, versions) || !(await usesMissingNames(located, oldTests));
      const hasMoved =
        versions.length > 0 &&
        mayHaveMoved &&
        (await failsOnOldCode(versions)) &&
        !(await failsOnOldCode([]));
      judgements[hasMoved ? 'moved' : 'weakened'].push(toLabel(located));
    }
  }
  if (judgements.moved.length + judgements.weakened.length === 0)
    judgements.weakened.push(describeSuite(outcome.suite));
  return judgements;
}
