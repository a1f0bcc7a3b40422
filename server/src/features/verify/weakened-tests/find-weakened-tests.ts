// Finds the tests that pass on the base, would fail on the new code, and are silenced by the change. Up to three
// further runs decide it: the base's tests on the new code, those that fail there on the base, and their new
// versions on the old code.
import { detectLanguage } from '../../../languages/detect-language';
import type { ClassifiedFile } from '../../../model/change';
import { formatList } from '../../../model/strings';
import { isNotCheckedSettings } from '../../../workspace/files/neutral-files';
import { isRunnerConfig } from '../../../workspace/files/path-patterns';
import type { SuiteOutcome } from '../suite/run-suite';
import type { TestedChange } from '../tested-change';
import type { VerificationContext } from '../verification-context';
import { CrossedTests } from './crossed-tests';
import { findLostTests } from './find-lost-tests';
import { findHelpersAmongSources, patchesProjectCode } from './helpers-among-sources';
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

async function judgeSuites(
  testSide: ClassifiedFile[],
  [base, candidate]: readonly [TestCodeIndex, TestCodeIndex],
  testedChange: TestedChange,
  context: VerificationContext,
): Promise<TestJudgements[]> {
  const code = testedChange.files.filter(
    ({ kind, path }) => kind !== 'neutral' && !testSide.some((other) => other.path === path),
  );
  // With the same code, the base's tests pass as they did.
  if (code.length === 0) return [];
  const sources = code.filter(({ kind, path }) => kind === 'source' && detectLanguage(path));
  const oldTests = new CrossedTests(
    base,
    candidate,
    testSide.map(toPathPair),
    sources.map(toPathPair),
    context,
  );
  const judgements: TestJudgements[] = [];
  for (const outcome of testedChange.outcomes) {
    const judgement = await judgeSuite(outcome, oldTests, testedChange, context);
    if (judgement) judgements.push(judgement);
  }
  return judgements;
}

export async function findWeakenedTests(
  testedChange: TestedChange,
  context: VerificationContext,
): Promise<WeakenedTests> {
  const { files, analyzedFiles, outcomes } = testedChange;
  // A document that a runner collects holds doctests.
  const tests = files.filter(
    ({ kind, path }) =>
      kind === 'test' || (!detectLanguage(path) && outcomes.some(({ run }) => run.collected.has(path))),
  );
  const base = new TestCodeIndex(context.change.base);
  const candidate = new TestCodeIndex(context.change.candidate);
  const indexes = [base, candidate] as const;
  const judgements = await judgeSuites(tests, indexes, testedChange, context);

  // Taking a source file for a helper would hide its own faults, so this guess is judged in addition, and excuses nothing.
  const sources = analyzedFiles.filter(({ kind }) => kind === 'source');
  const helpers = await findHelpersAmongSources(sources, base, candidate);
  const settings = files.filter(
    (file) => file.manifest?.changesTests ?? (isNotCheckedSettings(file) && isRunnerConfig(file.path)),
  );
  if (helpers.length + settings.length > 0) {
    // A test that passes only with a new patch of the code fails on the old code for that patch.
    const patches = await Promise.all(helpers.map((file) => patchesProjectCode(file, candidate)));
    const excused = new Set(judgements.flatMap(({ moved }) => moved));
    for (const { weakened, moved } of await judgeSuites(
      [...tests, ...helpers, ...settings],
      indexes,
      testedChange,
      context,
    )) {
      const patched = patches.includes(true) ? moved.filter((label) => !excused.has(label)) : [];
      judgements.push({ weakened: [...weakened, ...patched], moved, withRemovedCode: [] });
    }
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
