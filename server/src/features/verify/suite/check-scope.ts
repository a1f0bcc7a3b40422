// Checks whether the whole suite ran. Each sign that tests were left out becomes a "signal", a clause for the report.
// Tests that `notInSuite` in verdict.json declares may be left out.
import { LANGUAGE_DEFINITIONS } from '../../../languages/detect-language';
import { withSyntaxTree } from '../../../languages/shared/syntax/parser';
import type { ProjectTree } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import { FOCUS_CAUSE, type LeftOutTest } from '../../../model/runtime/run-protocol';
import type { TestScope } from '../../../model/results/report';
import { isGreen, type TestRun, testKey, uniqueTests } from '../../../model/run';
import { toGlob } from '../../../model/setup-problem';
import { type TestId, testLabel, listTestFiles } from '../../../model/test';
import { pluralize, formatList } from '../../../model/strings';
import { createGlobMatcher } from '../../../workspace/settings/globs';
import { mayContainTests } from '../../../workspace/files/path-patterns';
import { findCommandFilters } from '../../../execution/runners/command-filters';
import type { DetectedSuite, Omission } from '../../../execution/runners/runner-spec';
import { type VerificationContext, describeSuite } from '../verification-context';
import type { SuiteOutcome } from './run-suite';
import { findMissedTestFiles, listExcusedTestFiles } from './missed-test-files';
import { findOtherSuiteFiles } from './other-suite-files';
import { findLanguage } from '../../../languages/registry';
import { listFolderSetupFiles } from '../../../workspace/files/folder-setup-files';

const listSkippedTests = (run: TestRun): TestId[] =>
  run.results.filter(({ outcome }) => outcome === 'skipped');

/** Describes the first `.only`, with its line, for each file of `tests` that shows one. */
async function describeFocusByFile(tests: TestId[], tree: ProjectTree): Promise<Map<string, string>> {
  const descriptions = new Map<string, string>();
  for (const file of listTestFiles(tests)) {
    const focus = findLanguage(file)?.testConventions.focus;
    const text = focus && tree.readText(file);
    if (!text || !focus.quickCheck.test(text)) continue;
    const line = await withSyntaxTree(file, text, (root) => focus.findLine(root));
    if (line) descriptions.set(file, `${FOCUS_CAUSE} at ${file}:${line}`);
  }
  return descriptions;
}

/** Some runners report a test that `.only` left out as an ordinary skip, so the files of `skipped` are searched too. */
async function describeLeftOutTests(
  leftOut: LeftOutTest[],
  skipped: TestId[],
  tree: ProjectTree,
): Promise<string[]> {
  const unfocused = leftOut.filter(({ by }) => by === FOCUS_CAUSE);
  const focusByFile = await describeFocusByFile([...skipped, ...unfocused], tree);
  const describeCause = ({ by, file }: LeftOutTest): string =>
    by === FOCUS_CAUSE ? (focusByFile.get(file) ?? by) : by;
  const testsByCause = groupBy(leftOut, describeCause);
  return [
    ...[...testsByCause].map(([cause, tests]) => `${cause} left out ${formatList(tests.map(testLabel))}`),
    ...[...focusByFile.values()]
      .filter((focus) => !testsByCause.has(focus))
      .map((focus) => `${focus} skipped the other tests there`),
  ];
}

/** Tests may skip themselves for lack of a variable that was withheld, if their file or its set-up mentions it. */
function describeCredentialSkips(run: TestRun, withheld: string[], tree: ProjectTree): string[] {
  if (withheld.length === 0) return [];
  return listTestFiles(listSkippedTests(run)).flatMap((file) => {
    // Every language is asked, since a runner may collect files that are not code, such as doctests in a text file.
    const setupFiles = LANGUAGE_DEFINITIONS.flatMap((language) => listFolderSetupFiles(file, language));
    const texts = [file, ...setupFiles].map((path) => tree.readText(path) ?? '');
    const mentioned = withheld.filter((name) => texts.some((text) => text.split(/\W+/).includes(name)));
    return mentioned.length > 0
      ? `${file} skipped tests while ${formatList(mentioned)} was withheld (see \`passEnv\`)`
      : [];
  });
}

/** Reports planned tests that have no result, unless their class or module was skipped. */
function describeEarlyExit(run: TestRun, keysWithResult: Set<string>): string[] {
  // A red run may stop early, and its failure is reported anyway.
  if (!isGreen(run)) return [];
  const skipped = listSkippedTests(run);
  const isInSkippedGroup = (test: TestId): boolean =>
    skipped.some(
      ({ file, name }) => file === test.file && (name === 'setUpModule' || test.name.startsWith(`${name}::`)),
    );
  const notRun = uniqueTests(run.planned).filter(
    (test) => !keysWithResult.has(testKey(test)) && !isInSkippedGroup(test),
  );
  return notRun.length > 0 ? [`the run ended before ${formatList(notRun.map(testLabel))}`] : [];
}

/** An unknown option may be a filter, and a reporter sees a filtered test as a skipped one. */
function describeUnknownOptionSkips(run: TestRun): string[] {
  const skipped = listSkippedTests(run).map(testLabel);
  return run.unknownOptions.size > 0 && skipped.length > 0
    ? [`${describeUnknownOptions(run.unknownOptions)}, which may be why ${formatList(skipped)} did not run`]
    : [];
}

function describeUnknownOptions(options: Set<string>): string {
  return `Verdict does not know ${formatList([...options].map((option) => `\`${option}\``))}`;
}

/** Several projects of a runner may run one test file, each with its own settings, so the files seen prove nothing. */
function describeProjectFilters(runs: TestRun[]): string[] {
  return [...new Set(runs.flatMap((run) => [...run.projectFilters]))].map(
    (filter) => `${filter} leaves out the other projects, which may run the same test files`,
  );
}

function describeUncollectedFiles(files: string[], runs: TestRun[]): string[] {
  const selection = formatList(runs.flatMap((run) => [...run.selection]));
  const cause = selection || (runs.length > 0 ? "the runner's configuration" : 'the test command');
  return files.length > 0
    ? [`${formatList(files, 10)} ${files.length === 1 ? 'was' : 'were'} not collected, given ${cause}`]
    : [];
}

function describeAbsentFiles(files: string[]): string[] {
  return files.length > 0 ? [`the sparse checkout leaves ${formatList(files, 10)} off the disk`] : [];
}

function describeExcusedFiles(files: string[]): string[] {
  return files.length > 0
    ? [`Not run, and taken for examples, docs, fixtures or benchmarks: ${formatList(files)}.`]
    : [];
}

/** Whether `notInSuite` declares a file, or a test with these markers. */
function createNotInSuiteMatcher(notInSuite: string[]): (file: string, markers?: string[]) => boolean {
  const matches = createGlobMatcher(notInSuite.filter((entry) => !entry.startsWith('marker:')));
  const entries = new Set(notInSuite.map((entry) => entry.replace(/^marker:\s*/, 'marker:')));
  return (file, markers = []) => matches(file) || markers.some((marker) => entries.has(`marker:${marker}`));
}

/** The entries for `notInSuite` that would declare what was left out: files, and the markers that a filter names. */
function listDeclarableEntries(files: string[], tests: LeftOutTest[]): string[] {
  const markers = tests.flatMap(({ markers: all, by }) => all.filter((marker) => by.includes(marker)));
  return [...files.map(toGlob), ...new Set(markers.map((marker) => `marker:${marker}`))];
}

/** A run in which no runner was observed shows only its exit code. */
const isObserved = ({ run }: SuiteOutcome): boolean => run.runners.size > 0;

/** A step such as `python -m doctest` adds to the observed suite of its project, and so leaves nothing out. */
function isExtraStep({ suite }: SuiteOutcome, outcomes: SuiteOutcome[]): boolean {
  const observed = outcomes.filter(isObserved).flatMap((outcome) => outcome.suite.projects);
  return suite.projects.every(({ folder, language }) =>
    observed.some((other) => other.folder === folder && other.language === language),
  );
}

function describeDeclaredOmissions(testCount: number, files: string[], notInSuite: string[]): string[] {
  const omitted = testCount > 0 ? [pluralize(testCount, 'test'), ...files] : files;
  if (omitted.length === 0) return [];
  return [
    `Outside the suite, as \`notInSuite\` declares (${notInSuite.join(', ')}): ${formatList(omitted)}.`,
  ];
}

export async function checkTestScope(
  outcomes: SuiteOutcome[],
  testFiles: string[],
  context: VerificationContext,
): Promise<{ scope: TestScope; notes: string[]; declarable: string[] }> {
  const { candidate, absentFiles = [] } = context.change;
  const { notInSuite } = context.config;
  const runs = outcomes.filter(isObserved).map(({ run }) => run);
  // One command may start a runner twice, each time for a part of the tests.
  const keysWithResult = new Set(runs.flatMap((run) => run.results.map(testKey)));
  const leftOut = uniqueTests(runs.flatMap((run) => run.leftOut)).filter(
    (test) => !keysWithResult.has(testKey(test)),
  );
  const uncollected = await findMissedTestFiles(outcomes, testFiles, candidate);
  const collected = runs.flatMap((run) => [...run.collected]);
  const otherSuites = await findOtherSuiteFiles(uncollected, collected, context.change);
  const missedFiles = uncollected.filter((file) => !otherSuites.owned.has(file));
  const absentTests = absentFiles.filter((file) => mayContainTests(file));
  const isDeclared = createNotInSuiteMatcher(notInSuite);
  // Where no runner was observed, filters can only be read from the command.
  const commands = outcomes
    .filter((outcome) => !isObserved(outcome) && !isExtraStep(outcome, outcomes))
    .map(({ suite }) => ({ suite, filters: findCommandFilters(suite, candidate) }));

  const declaredFiles = [...missedFiles, ...absentTests].filter((file) => isDeclared(file));
  const undeclaredTests = leftOut.filter(({ file, markers }) => !isDeclared(file, markers));
  const projectFilters = describeProjectFilters(runs);
  // Several filters may add up to all projects, and `notInSuite` may declare the files of those left out.
  const isProjectLeftOut = projectFilters.length === 1 && declaredFiles.length === 0;

  const suites: DetectedSuite[] = outcomes.map(({ suite }) => suite);
  const listOmissions = (effect: Omission['effect']): string[] =>
    suites.flatMap(({ omissions = [] }) =>
      omissions.filter((each) => each.effect === effect).map(({ text }) => text),
    );

  const signals = [
    ...listOmissions('narrows'),
    ...otherSuites.signals,
    ...(isProjectLeftOut ? projectFilters : []),
    ...(await describeLeftOutTests(undeclaredTests, runs.flatMap(listSkippedTests), candidate)),
    ...describeUncollectedFiles(
      missedFiles.filter((file) => !isDeclared(file)),
      runs,
    ),
    ...describeAbsentFiles(absentTests.filter((file) => !isDeclared(file))),
    ...runs.flatMap((run) => describeEarlyExit(run, keysWithResult)),
    ...runs.flatMap(describeUnknownOptionSkips),
    ...runs.flatMap((run) => describeCredentialSkips(run, context.executor.settings.withheld, candidate)),
    ...commands.flatMap(({ filters }) => filters ?? []),
  ];
  const unknownReasons = commands.flatMap(({ suite, filters }) =>
    filters ? [] : `${describeSuite(suite)} could be neither observed nor read`,
  );
  let scope: TestScope['scope'] = 'narrowed';
  if (signals.length === 0) {
    unknownReasons.push(...projectFilters, ...listOmissions('unknown'));
    for (const { unknownOptions } of runs.filter((run) => run.unknownOptions.size > 0)) {
      unknownReasons.push(`${describeUnknownOptions(unknownOptions)}, which may leave out tests`);
    }
    scope = unknownReasons.length > 0 ? 'unknown' : 'full';
  }

  const source = commands.length > 0 ? 'command' : 'observed';
  const declaredTests = leftOut.filter(({ file, markers }) => isDeclared(file, markers));
  return {
    declarable: listDeclarableEntries(
      missedFiles.filter((file) => !isDeclared(file)),
      undeclaredTests,
    ),
    scope: { scope, source, signals: [...signals, ...unknownReasons] },
    notes: [
      ...describeDeclaredOmissions(declaredTests.length, declaredFiles, notInSuite),
      ...otherSuites.notes,
      ...describeExcusedFiles(listExcusedTestFiles(outcomes, candidate)),
    ],
  };
}
