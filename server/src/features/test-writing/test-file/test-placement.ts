// Chooses the test file for a new test, following the way in which the project lays out and names its tests.
import path from 'node:path/posix';
import { detectLanguage } from '../../../languages/detect-language';
import type { TestFileContext } from '../../../languages/shared/test-writing/test-draft';
import type { TestFileAffixes } from '../../../languages/shared/test-writing/test-writing-support';
import { groupBy } from '../../../model/group-by';
import { isInsideFolder, listParentFolders, type ProjectFiles } from '../../../model/project-files';
import { toWholeWordPattern } from '../../../model/strings';
import type { RunnerName, TestId } from '../../../model/test';
import { getTestWriting } from '../../function-analysis/get-test-writing';

export interface TestPlacementQuery {
  sourceFile: string;
  /** The name of the function or class under test. */
  subjectName: string | undefined;
  /** The tests that ran the code under test, or the code near it. */
  coveringTests: TestId[];
  /** The suite's folder; `.` for the root. */
  folder: string;
  runner: RunnerName | undefined;
  project: ProjectFiles;
}

export interface TestPlacement {
  /** The file may not exist yet. */
  file: string;
  /** The existing test file whose style is followed. */
  exampleFile: string | undefined;
}

const NON_SUITE_FOLDER_PATTERN =
  /(^|\/)(node_modules|_*fixtures?_*|examples?|docs?|bench(marks?)?|e2e|cypress)\//;
const TEST_AFFIXES_PATTERN = /^(test[_-]?)?.*?((?:[._-](?:test|spec))?\.\w+)$/;

/** Reading files is the slow part, so only the nearest ones are read. */
const MAX_FILES_READ = 100;

export function chooseTestFile(query: TestPlacementQuery): TestPlacement {
  const { sourceFile, coveringTests, folder, runner, project } = query;
  const naming = getTestWriting(sourceFile).testFiles;
  const suiteFiles = project.paths.filter(
    (file) => isInsideFolder(file, folder) && detectLanguage(file) === detectLanguage(sourceFile),
  );
  const coveringFiles = new Set(coveringTests.map(({ file }) => file));
  const findPackage = (file: string): string =>
    listParentFolders(file).find(
      (parent) => isInsideFolder(`${parent}/`, folder) && naming.isPackageRoot?.(parent, project),
    ) ?? folder;
  // A test that imported from another package of a workspace by its path would not be merged.
  const isTest = (file: string): boolean =>
    coveringFiles.has(file) ||
    (!NON_SUITE_FOLDER_PATTERN.test(path.relative(`/${folder}`, `/${file}`)) &&
      naming.isTestFile(file, project) &&
      isInsideFolder(sourceFile, findPackage(file)));
  const testSet = new Set(suiteFiles.filter((file) => file !== sourceFile && isTest(file)));
  const tests = sortByFolderSimilarity([...testSet], sourceFile);

  const sourcesByStem = groupBy(
    suiteFiles.filter((file) => !testSet.has(file)),
    normalizeFileStem,
  );
  const findSameNamedSource = (test: string): string | undefined =>
    sortByFolderSimilarity(sourcesByStem.get(normalizeFileStem(test)) ?? [], test)[0];
  const namedAfterSource = tests.filter(
    (test) =>
      normalizeFileStem(test) === normalizeFileStem(sourceFile) && findSameNamedSource(test) === sourceFile,
  );
  const namedAfterAnySource = tests.filter((test) => sourcesByStem.has(normalizeFileStem(test)));
  // Where most test files are named after a module, a module without such a file gets a new one.
  const prefersNewFile = 2 * namedAfterAnySource.length > tests.length;
  const countCoveringTests = (test: string): number =>
    coveringTests.filter(({ file }) => file === test).length;
  // Such a file is about that source alone.
  const isBesideItsSource = (test: string): boolean => {
    const source = findSameNamedSource(test);
    return source !== undefined && path.dirname(source) === path.dirname(test);
  };
  const existing =
    namedAfterSource.find((test) => coveringFiles.has(test)) ??
    namedAfterSource[0] ??
    findMostRelatedTestFile(
      prefersNewFile ? tests.filter((test) => !isBesideItsSource(test)) : tests,
      query,
      prefersNewFile,
    ) ??
    (prefersNewFile ? undefined : pickHighestScoring(tests, countCoveringTests));
  if (existing) return { file: existing, exampleFile: existing };

  const stem = getFileStem(sourceFile);
  const scoreAsExample = (test: string): number =>
    1 + scoreFolderSimilarity(findSameNamedSource(test) ?? '', sourceFile);
  const exampleFile = pickHighestScoring(namedAfterAnySource, scoreAsExample) ?? tests[0];
  if (!exampleFile) {
    return {
      file: path.join(findPackage(sourceFile), naming.getDefaultPath(stem, path.extname(sourceFile), runner)),
      exampleFile,
    };
  }
  const exampleSource = findSameNamedSource(exampleFile);
  const preferredFolder = exampleSource
    ? mirrorTestFolder(path.dirname(sourceFile), path.dirname(exampleSource), path.dirname(exampleFile))
    : path.dirname(exampleFile);
  const file = naming.getNewFilePath({
    ...parseAffixes(exampleFile),
    sourceFile,
    stem,
    exampleFile,
    preferredFolder,
    existingTestFiles: tests,
  });
  return { file, exampleFile };
}

/** `text` is what the file holds now. A file with any code in it is its own example. */
export function createTestFileContext(
  { file, exampleFile }: TestPlacement,
  text: string,
  { project, runner }: TestPlacementQuery,
): TestFileContext {
  const neighbor =
    exampleFile === undefined ? undefined : { file: exampleFile, text: project.readText(exampleFile) ?? '' };
  return { file, exampleTest: text.trim() === '' ? neighbor : { file, text }, project, runner };
}

/** A file beside the usual test file that holds only the pinned tests of `sourceFile`. */
export function choosePinnedTestFile(
  { file, exampleFile }: TestPlacement,
  sourceFile: string,
): TestPlacement {
  const name = getTestWriting(sourceFile).testFiles.getPinnedFileName(
    getFileStem(sourceFile),
    parseAffixes(file),
  );
  return { file: path.join(path.dirname(file), name), exampleFile };
}

export function parseAffixes(testFile: string): TestFileAffixes {
  const [, prefix = '', suffix = ''] = TEST_AFFIXES_PATTERN.exec(path.basename(testFile)) ?? [];
  return { prefix, suffix };
}

/** The test file that uses the subject most often, among those that import it or that ran its module. */
function findMostRelatedTestFile(
  tests: string[],
  { sourceFile, subjectName, coveringTests, project }: TestPlacementQuery,
  mustUseSubject: boolean,
): string | undefined {
  const coveringFiles = new Set(coveringTests.map(({ file }) => file));
  const moduleWord = toWholeWordPattern(normalizeFileStem(sourceFile));
  const subjectWord = subjectName === undefined ? moduleWord : toWholeWordPattern(subjectName);
  const moduleImport = new RegExp(`^.*\\b(import|from|require)\\b.*${moduleWord}(?!/)`, 'im');
  const subjectImport = new RegExp(`\\bimport\\s+[{(]?[\\w$\\s,]*${subjectWord}`);
  const subjectUse = new RegExp(`${subjectWord}[(.]`, 'g');
  const coveringFirst = [...new Set([...tests.filter((test) => coveringFiles.has(test)), ...tests])];
  return pickHighestScoring(coveringFirst.slice(0, MAX_FILES_READ), (test) => {
    const text = project.readText(test) ?? '';
    const useCount = text.match(subjectUse)?.length ?? 0;
    const isImported = moduleImport.test(text) || subjectImport.test(text);
    if (mustUseSubject && useCount === 0) return 0;
    return isImported || coveringFiles.has(test) ? useCount + Number(isImported) / 2 : 0;
  });
}

/** The folder that relates to `sourceFolder` as the example's test folder relates to its source folder. */
function mirrorTestFolder(
  sourceFolder: string,
  exampleSourceFolder: string,
  exampleTestFolder: string,
): string {
  if (exampleSourceFolder !== '.') {
    if (exampleTestFolder === exampleSourceFolder) return sourceFolder;
    const { dir, base } = path.parse(exampleTestFolder);
    if (dir === exampleSourceFolder && /^__\w+__$/.test(base)) return path.join(sourceFolder, base);
  }
  let sourceRoot = exampleSourceFolder;
  let testRoot = exampleTestFolder;
  while (sourceRoot !== '.' && path.basename(sourceRoot) === path.basename(testRoot)) {
    sourceRoot = path.dirname(sourceRoot);
    testRoot = path.dirname(testRoot);
  }
  // Without a subfolder in common, nothing shows that the runner looks into subfolders.
  const isMirrored = testRoot !== exampleTestFolder && isInsideFolder(`${sourceFolder}/`, sourceRoot);
  return isMirrored
    ? path.join(testRoot, path.relative(`/${sourceRoot}`, `/${sourceFolder}`))
    : exampleTestFolder;
}

/** A file's name without its extension. A package's index file takes the name of its folder. */
function getFileStem(file: string): string {
  const { name, dir } = path.parse(file);
  const isPackageIndex = /^(index|__init__)$/.test(name) && !/^(src|lib|)$/.test(path.basename(dir));
  return isPackageIndex ? path.basename(dir) : name;
}

/** What a source file and its test file have in common: `_Calc.py` and `test_calc.py` give `calc`. */
export function normalizeFileStem(file: string): string {
  const withoutAffix = file.replace(/(?<=^|\/)test[_-](?=[^/]*$)|[._-](test|spec)(?=\.\w+$)/, '');
  return getFileStem(withoutAffix).replace(/^_+/, '').toLowerCase();
}

/** Each folder name that both paths have adds 1, and each that only one has takes off 0.01. */
function scoreFolderSimilarity(a: string, b: string): number {
  const foldersOfA = new Set(path.dirname(a).split('/'));
  const foldersOfB = path.dirname(b).split('/');
  const shared = foldersOfB.filter((name) => foldersOfA.has(name)).length;
  return shared - (foldersOfA.size + foldersOfB.length - 2 * shared) / 100;
}

export function sortByFolderSimilarity(files: string[], reference: string): string[] {
  return sortByScore(files, (file) => scoreFolderSimilarity(file, reference)).map(({ file }) => file);
}

/** The first file with the highest score, if that is above zero. */
function pickHighestScoring(files: string[], computeScore: (file: string) => number): string | undefined {
  return sortByScore(files, computeScore).find(({ score }) => score > 0)?.file;
}

function sortByScore(
  files: string[],
  computeScore: (file: string) => number,
): { file: string; score: number }[] {
  return files.map((file) => ({ file, score: computeScore(file) })).sort((a, b) => b.score - a.score);
}
