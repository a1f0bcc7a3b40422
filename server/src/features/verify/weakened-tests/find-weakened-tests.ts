// Finds the tests that pass on the base, would fail on the new code, and are silenced by the change. Up to three
// further runs decide it: the base's tests on the new code, those that fail there on the base, and their new
// versions on the old code. The runner's settings and the test command count as parts of the tests.
import { detectLanguage } from '../../../languages/detect-language';
import type { ClassifiedFile } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import type { Suite } from '../../../model/run';
import { formatList } from '../../../model/strings';
import { isNotCheckedSettings } from '../../../workspace/files/neutral-files';
import { isRunnerConfig } from '../../../workspace/files/path-patterns';
import type { SuiteOutcome } from '../suite/run-suite';
import type { TestedChange } from '../tested-change';
import { describeSuite, type VerificationContext } from '../verification-context';
import { CrossedTests } from './crossed-tests';
import { findLostTests } from './find-lost-tests';
import { findHelpersAmongSources, patchesProjectCode } from './helpers-among-sources';
import { judgeByExitCode } from './judge-by-exit-code';
import { judgeLostTests, type TestJudgements } from './judge-lost-tests';
import { judgeOtherSteps } from './judge-other-steps';
import type { PathPair } from './missing-code';
import { selectEditedFiles } from './select-edited-files';
import { TestCodeIndex } from './test-code-index';

export interface WeakenedTests {
  labels: string[];
  notes: string[];
}

const MAX_REMOVED_TESTS_SHOWN = 20;

const toPathPair = ({ basePath, path }: ClassifiedFile): PathPair => ({ from: basePath, to: path });

type SuiteJudge = (oldTests: CrossedTests) => Promise<TestJudgements[]>;

async function judgeUnobservedSuite(
  oldTests: CrossedTests,
  testedChange: TestedChange,
  outcome: SuiteOutcome,
  context: VerificationContext,
): Promise<TestJudgements[]> {
  const editsDoctests = (await oldTests.listSourcesWithEditedTests()).length > 0;
  return [
    await judgeByExitCode(oldTests, testedChange, outcome, context),
    ...(editsDoctests ? [await judgeOtherSteps(oldTests, [], outcome, outcome, context)] : []),
  ];
}

async function judgeSuite(
  outcome: SuiteOutcome,
  oldTests: CrossedTests,
  whyItPasses: string,
  testedChange: TestedChange,
  context: VerificationContext,
): Promise<TestJudgements[]> {
  const editedFiles = await selectEditedFiles(testedChange, outcome, oldTests);
  if (outcome.run.runners.size === 0) {
    return editedFiles.length > 0 ? judgeUnobservedSuite(oldTests, testedChange, outcome, context) : [];
  }
  const lost = await findLostTests(editedFiles, oldTests, testedChange, outcome, context);
  return [
    await judgeLostTests(lost, oldTests, testedChange, outcome, context, whyItPasses),
    ...(lost.hasFailedStep
      ? [await judgeOtherSteps(oldTests, oldTests.testFiles, outcome, outcome, context)]
      : []),
  ];
}

/** The base's tests run under `suite`, the base's command. Their new versions run under the command that took its place. */
async function judgeBaseCommand(
  suite: Suite,
  oldTests: CrossedTests,
  testedChange: TestedChange,
  context: VerificationContext,
): Promise<TestJudgements[]> {
  const { outcomes } = testedChange;
  const successor = outcomes.find(
    ({ suite: { projects }, run }) =>
      run.runners.size > 0 &&
      suite.projects.some(
        ({ folder, language, runner }) =>
          runner && projects.some((other) => other.folder === folder && other.language === language),
      ),
  );
  if (!successor)
    return outcomes[0]
      ? judgeUnobservedSuite(oldTests, testedChange, { ...outcomes[0], suite }, context)
      : [];
  const oldOutcome = { ...successor, suite };
  // No run has shown which steps that command has, so a run of some tests could end early unnoticed.
  const lost = await findLostTests('all', oldTests, testedChange, oldOutcome, context, true);
  const whyItPasses = `fails under the base's command, ${describeSuite(suite)}`;
  return [
    await judgeLostTests(lost, oldTests, testedChange, successor, context, whyItPasses),
    ...(lost.hasFailedStep
      ? [await judgeOtherSteps(oldTests, oldTests.testFiles, oldOutcome, successor, context)]
      : []),
  ];
}

async function judgeSuites(
  testSide: ClassifiedFile[],
  [base, candidate]: readonly [TestCodeIndex, TestCodeIndex],
  judges: SuiteJudge[],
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
  for (const judge of judges) judgements.push(...(await judge(oldTests)));
  return judgements;
}

/** `baseSuites` are the commands of the base that the change edits or drops. */
export async function findWeakenedTests(
  testedChange: TestedChange,
  baseSuites: Suite[],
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
  const judgeOutcomes = (testSide: ClassifiedFile[], whyItPasses: string): Promise<TestJudgements[]> => {
    const judges = outcomes.map(
      (outcome): SuiteJudge =>
        (oldTests) =>
          judgeSuite(outcome, oldTests, whyItPasses, testedChange, context),
    );
    return judgeSuites(testSide, indexes, judges, testedChange, context);
  };
  // Without an edit, a lost test that passes is a row whose title the other rows share.
  const judgements = await judgeOutcomes(tests, tests.length > 0 ? 'edited' : 'no longer run');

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
    const whyItPasses =
      helpers.length > 0
        ? 'edited'
        : `passes only with the change to ${formatList(settings.map(({ path }) => path))}`;
    for (const { weakened, moved } of await judgeOutcomes([...tests, ...helpers, ...settings], whyItPasses)) {
      const patched = patches.includes(true) ? moved.filter((label) => !excused.has(label)) : [];
      judgements.push({ weakened: [...weakened, ...patched], moved, withRemovedCode: [] });
    }
  }
  const baseJudges = baseSuites.map(
    (suite): SuiteJudge =>
      (oldTests) =>
        judgeBaseCommand(suite, oldTests, testedChange, context),
  );
  judgements.push(
    ...(await judgeSuites([...tests, ...settings], indexes, baseJudges, testedChange, context)),
  );

  const list = (key: keyof TestJudgements): string[] => [...new Set(judgements.flatMap((each) => each[key]))];
  const [moved, withRemovedCode] = [list('moved'), list('withRemovedCode')];
  const notes = [
    moved.length > 0 &&
      `What these tests expect moved with the behaviour, so check that it is intended: ${formatList(moved, Infinity)}.`,
    withRemovedCode.length > 0 &&
      `These earlier tests use code that the change removes, and need not pass: ${formatList(withRemovedCode, MAX_REMOVED_TESTS_SHOWN)}.`,
  ];
  // A test that several of the runs found is named once, with the first explanation.
  const byTest = groupBy(list('weakened'), (label) =>
    label.replace(/ \((edited|(passes only|fails under) .*)\)$/, ''),
  );
  return {
    labels: [...byTest.values()].map(([first]) => first),
    notes: notes.filter((note) => note !== false),
  };
}
