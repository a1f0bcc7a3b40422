// Finds the tests that pass on the base, would fail on the new code, and are silenced by the change. Up to three
// further runs decide it: the base's tests on the new code, those that fail there on the base, and their new
// versions on the old code.
import { detectLanguage } from '../../../languages/detect-language';
import type { ClassifiedFile } from '../../../model/change';
import { formatList } from '../../../model/strings';
import type { SuiteOutcome } from '../suite/run-suite';
import type { TestedChange } from '../tested-change';
import type { VerificationContext } from '../verification-context';
import { CrossedTests } from './crossed-tests';
import { findLostTests } from './find-lost-tests';
import { judgeByExitCode } from './judge-by-exit-code';
import { judgeLostTests, type TestJudgements } from './judge-lost-tests';
import type { PathPair } from './missing-code';
import { selectEditedFiles } from './select-edited-files';
import { TestCodeIndex } from './test-code-index';

export interface WeakenedTests {
  labels: string[];
  notes: string[];
}

const MAX_REMOVED_TESTS_SHOWN = 20;

const toPathPair = ({ basePath, path }: ClassifiedFile): PathPair => ({ from: basePath, to: path });

async function judgeSuite(
  outcome: SuiteOutcome,
  oldTests: CrossedTests,
  testedChange: TestedChange,
  context: VerificationContext,
): Promise<TestJudgements | undefined> {
  const editedFiles = await selectEditedFiles(testedChange, outcome, oldTests);
  if (outcome.run.runners.size === 0) {
    return editedFiles.length > 0 ? judgeByExitCode(oldTests, testedChange, outcome, context) : undefined;
  }
  const lost = await findLostTests(editedFiles, oldTests, testedChange, outcome, context);
  return judgeLostTests(lost, oldTests, testedChange, outcome, context);
}

export async function findWeakenedTests(
  testedChange: TestedChange,
  context: VerificationContext,
): Promise<WeakenedTests> {
  const { files, outcomes } = testedChange;
  // A document that a runner collects holds doctests.
  const holdsTests = ({ kind, path }: ClassifiedFile): boolean =>
    kind === 'test' || (!detectLanguage(path) && outcomes.some(({ run }) => run.collected.has(path)));
  const code = files.filter((file) => !holdsTests(file) && file.kind !== 'neutral');
  // With the same code, the base's tests pass as they did.
  if (code.length === 0) return { labels: [], notes: [] };

  const oldTests = new CrossedTests(
    new TestCodeIndex(context.change.base),
    new TestCodeIndex(context.change.candidate),
    files.filter(holdsTests).map(toPathPair),
    code.filter(({ kind, path }) => kind === 'source' && detectLanguage(path)).map(toPathPair),
    context,
  );
  const judgements: TestJudgements[] = [];
  for (const outcome of outcomes) {
    const judgement = await judgeSuite(outcome, oldTests, testedChange, context);
    if (judgement) judgements.push(judgement);
  }

  const list = (key: keyof TestJudgements): string[] => [...new Set(judgements.flatMap((each) => each[key]))];
  const [moved, withRemovedCode] = [list('moved'), list('withRemovedCode')];
  const notes = [
    moved.length > 0 &&
      `What these tests expect moved with the behaviour, so check that it is intended: ${formatList(moved, Infinity)}.`,
    withRemovedCode.length > 0 &&
      `These tests of the base use code that the change removes, and need not pass: ${formatList(withRemovedCode, MAX_REMOVED_TESTS_SHOWN)}.`,
  ];
  return { labels: list('weakened'), notes: notes.filter((note) => note !== false) };
}
