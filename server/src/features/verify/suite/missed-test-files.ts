// Finds the test files that a run of the suite should have loaded and did not.
import type { ProjectTree } from '../../../model/change';
import { isInsideFolder } from '../../../model/project-files';
import { detectLanguage } from '../../../languages/detect-language';
import type { TestRun } from '../../../model/run';
import { createGlobMatcher } from '../../../workspace/settings/globs';
import { ImportGraph } from '../../../workspace/imports/import-graph';
import {
  hasPlainTestName,
  hasTestName,
  isAuxiliaryPath,
  looksLikeTest,
  mayContainTests,
} from '../../../workspace/files/path-patterns';
import { containsTests, findSourceNamedLikeTests } from '../../../workspace/files/test-file-detection';
import type { SuiteOutcome } from './run-suite';
import { TOOLCHAINS } from '../../../execution/runners/registry';
import { findLanguage } from '../../../languages/registry';

/**
 * Those of `testFiles` whose tests no runner collected: not from the file, not from a compiled copy of it, and not
 * through an import. Source files that are only named like tests are left out.
 */
async function findUncollectedTestFiles(
  testFiles: string[],
  collected: Set<string>,
  mayHoldUndeclaredTests: (file: string) => boolean,
  tree: ProjectTree,
): Promise<string[]> {
  const builtFiles = [...collected].filter((file) => !tree.isListed(file));
  const origins = new Set(
    TOOLCHAINS.flatMap(({ builds }) => builds?.findOrigins(builtFiles, testFiles) ?? []),
  );
  const missed: string[] = [];
  for (const file of testFiles) {
    const wasCollected = collected.has(file) || origins.has(file);
    if (!wasCollected && (mayHoldUndeclaredTests(file) || (await containsTests(file, tree))))
      missed.push(file);
  }

  // Tests inside a source file run only when the runner collects that file.
  const runnableByImport = missed.filter(
    (file) => looksLikeTest(file) && findLanguage(file)?.testConventions.importRunsTests,
  );
  const importers = await new ImportGraph(tree).findImporters(runnableByImport, testFiles);
  // A file without a test's name is a shared helper, and is not missed while any test file imports it.
  const runsThroughImport = (file: string): boolean =>
    importers.some(
      (importer) => importer.target === file && (collected.has(importer.file) || !hasTestName(file)),
    );
  const sources = await findSourceNamedLikeTests(missed.filter(looksLikeTest), tree);
  return missed.filter((file) => !sources.has(file) && !runsThroughImport(file));
}

/** The files that the runner's own settings call tests, whatever their names. */
function listRunnerTestFiles({ suite, run }: SuiteOutcome, tree: ProjectTree): string[] {
  return [...run.testPatterns].flatMap(([glob, containing]) => {
    const matches = createGlobMatcher([glob]);
    return tree.paths.filter(
      (file) =>
        isInsideFolder(file, suite.folder) &&
        matches(file) &&
        !isAuxiliaryPath(file) &&
        tree.readText(file)?.includes(containing),
    );
  });
}

function listLoadedFiles({ fileAccesses }: TestRun): string[] {
  return fileAccesses.flatMap(({ file, place, how }) => (place === 'copy' && how === 'loaded' ? file : []));
}

/** A runner that is observed says what it collected. Under any other command, a test file must at least be loaded. */
function listFilesRun({ run }: SuiteOutcome): string[] {
  return run.runners.size > 0 ? [...run.collected] : listLoadedFiles(run);
}

/** Those of `testFiles`, and of the files that the runners' settings call tests, that did not run. */
export function findMissedTestFiles(
  outcomes: SuiteOutcome[],
  testFiles: string[],
  tree: ProjectTree,
): Promise<string[]> {
  const findUnobservedRun = (file: string): TestRun | undefined =>
    outcomes.find(
      ({ suite, run }) =>
        run.runners.size === 0 && suite.projects.some(({ language }) => language === detectLanguage(file)),
    )?.run;
  // A command that runs its tests elsewhere, as in a container, shows nothing either way.
  const isOutOfSight = (file: string): boolean => findUnobservedRun(file)?.started.size === 0;
  const runnerTestFiles = new Set(outcomes.flatMap((outcome) => listRunnerTestFiles(outcome, tree)));
  const loaded = new Set(outcomes.flatMap(({ run }) => listLoadedFiles(run)));
  // A test may be a plain script, have a name that the runner's settings choose, or be made by shared code.
  const mayHoldUndeclaredTests = (file: string): boolean => {
    const text = (tree.readText(file) ?? '').trim();
    if (runnerTestFiles.has(file) || (findUnobservedRun(file) && hasTestName(file))) return text !== '';
    return (
      hasPlainTestName(file) &&
      !loaded.has(file) &&
      (findLanguage(file)?.testFiles.generatesTests.test(text) ?? false)
    );
  };
  const expected = new Set([...testFiles.filter((file) => !isOutOfSight(file)), ...runnerTestFiles]);
  return findUncollectedTestFiles(
    [...expected],
    new Set(outcomes.flatMap(listFilesRun)),
    mayHoldUndeclaredTests,
    tree,
  );
}

/** The files that are named as tests, did not run, and are not missed only because of the folder that they are in. */
export function listExcusedTestFiles(outcomes: SuiteOutcome[], tree: ProjectTree): string[] {
  const filesRun = new Set(outcomes.flatMap(listFilesRun));
  const projects = outcomes.flatMap(({ suite }) => suite.projects);
  return tree.paths.filter(
    (file) =>
      hasTestName(file) &&
      !filesRun.has(file) &&
      projects.some(
        ({ folder, language }) =>
          language === detectLanguage(file) && isInsideFolder(file, folder) && !mayContainTests(file, folder),
      ),
  );
}
