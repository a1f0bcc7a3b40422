// Chooses the test files that a search starts from. Where no test uses the code, it has one written like those of
// similar code.
import { detectLanguage } from '../../../languages/detect-language';
import { querySyntax } from '../../../languages/registry';
import { mentionsName } from '../../../languages/shared/test-writing/amplification/seed-syntax';
import { HTTP_METHODS } from '../../../languages/shared/test-writing/amplification/vary-request';
import type { ImportContext } from '../../../languages/shared/test-writing/test-draft';
import type { TestSubject } from '../../../languages/shared/test-writing/test-subject';
import { listTestFiles, type TestId } from '../../../model/test';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import type { InputSearchRequest } from '../input-search/search-request';
import { sortByFolderSimilarity } from '../test-file/test-placement';
import {
  type Candidate,
  chooseBases,
  getCandidateKey,
  listBases,
  type SeedFile,
  type SeedQuery,
  withSyntax,
} from './choose-seeds';
import type { AmplificationGoal } from './plan-amplification';

export interface SeedSearch extends Pick<InputSearchRequest, 'source' | 'testFile'> {
  /** Tests that are known to run code near the gaps. */
  nearbyTests: TestId[];
  /** Returns what a test file holds now. */
  readText: (file: string) => Promise<string>;
}

/** The part of the path that marks a settings file, if any does. Tests of such a file check a setting's effect. */
export const findSettingsName = (file: string): string | undefined =>
  /(?<=^|\/)(settings|config|conf|formats|urls)(?=[./])/.exec(file)?.[0];

const MAX_SEED_FILES = 2;
const MAX_FILES_READ = 60;
const MAX_EXAMPLE_FILES = 12;
const RENDER_CALL = /\b(render|mount|shallowMount)\w*\(/g;
const REQUEST_CALL = new RegExp(`client\\.(${HTTP_METHODS.join('|')})\\(`, 'g');

/** The nearest test files that make such a call. */
function listNearestTestFiles(
  { sourceFile, project }: Pick<ImportContext, 'sourceFile' | 'project'>,
  call: RegExp,
): { file: string; text: string; callCount: number }[] {
  const { testFiles } = getTestWriting(sourceFile);
  const tests = project.paths.filter(
    (file) => detectLanguage(file) === detectLanguage(sourceFile) && testFiles.isTestFile(file, project),
  );
  return sortByFolderSimilarity(tests, sourceFile)
    .slice(0, MAX_FILES_READ)
    .map((file) => {
      const text = project.readText(file) ?? '';
      return { file, text, callCount: text.match(call)?.length ?? 0 };
    })
    .filter(({ callCount }) => callCount > 0)
    .slice(0, MAX_EXAMPLE_FILES);
}

/** `file` is where the test will go, and may not exist yet. */
async function generateBases(
  file: SeedFile,
  { target }: AmplificationGoal,
  sourceText: string,
): Promise<Candidate[]> {
  const { subject, reference, listExamples } = target;
  const { file: testFile, sourceFile } = file.context;
  const { seedGenerator } = getTestWriting(sourceFile);
  if (!seedGenerator || !reference) return [];
  const inputs = await querySyntax(sourceFile, sourceText, (_language, root) =>
    seedGenerator.readSubjectInputs(root, subject, sourceFile, testFile),
  );
  const examples = await Promise.all(
    (subject.isRendered ? listNearestTestFiles(file.context, RENDER_CALL) : []).map((example) =>
      withSyntax({ text: example.text, context: { ...file.context, file: example.file } }, (syntax) =>
        seedGenerator.readExamples(syntax, testFile),
      ),
    ),
  );
  const seeds = await withSyntax(file, (syntax) =>
    seedGenerator.generateSeeds(syntax, {
      ...inputs,
      reference,
      examples,
      findExample: (parameter) => listExamples(parameter)[0],
    }),
  );
  // The first are the most like the project's own tests.
  return seeds
    .flatMap(listBases)
    .map((variant, index) => ({ ...variant, file, edits: [], editCost: index / 2 }));
}

function toSeedFile(
  { testFile, source }: SeedSearch,
  subject: TestSubject,
  file: string,
  text: string,
): SeedFile {
  const exampleTest = text.trim() === '' ? testFile.exampleTest : { file, text };
  const context = { ...testFile, file, exampleTest, subject, sourceFile: source.file };
  return { text, context: { ...context, isSourceLoaded: true, isProven: true } };
}

/** Leaves out another component's test file. For a view, adds the files with the most requests, which show how to log in. */
export async function chooseSeedFiles(
  request: SeedSearch,
  { target: { subject }, enclosingFunction }: AmplificationGoal,
  reaching: TestId[],
): Promise<SeedFile[]> {
  const { testFile, source, nearbyTests } = request;
  const example = testFile.exampleTest?.file;
  const usual = subject.isRendered && example !== testFile.file ? undefined : example;
  const withRequests =
    enclosingFunction?.subject?.isRegistered === true || findSettingsName(source.file)
      ? listNearestTestFiles({ ...testFile, sourceFile: source.file }, REQUEST_CALL)
      : [];
  const count = (file: string): number =>
    Math.min(reaching.filter((test) => test.file === file).length, 3) * (file === usual ? 4 : 1);
  const files = new Set([
    ...listTestFiles(reaching).sort((a, b) => count(b) - count(a)),
    ...(usual ? [usual] : []),
    ...listTestFiles(nearbyTests),
    ...withRequests.sort((a, b) => b.callCount - a.callCount).map(({ file }) => file),
  ]);
  const chosen = [...files]
    .filter((file) => file !== source.file && getTestWriting(file) === getTestWriting(source.file))
    .slice(0, MAX_SEED_FILES);
  return Promise.all(
    chosen.map(async (file) => toSeedFile(request, subject, file, await request.readText(file))),
  );
}

/** Generates tests too, unless one that exists uses the code by its name. */
export async function listStartingTests(
  request: SeedSearch,
  goals: AmplificationGoal[],
  files: SeedFile[],
  { reaching, count }: Omit<SeedQuery, 'names'>,
): Promise<Candidate[]> {
  const [goal] = goals;
  if (!goal) return [];
  const names = goals
    .flatMap(({ target: { subject } }) => [subject.inner, subject.member, subject.name])
    .filter((name) => name !== undefined);
  const bases = await chooseBases(files, { reaching, count, names: [...new Set(names)] });
  const { subject } = goal.target;
  // Many tests name a router, and only use it to render something else.
  const isValue = subject.use === 'read' && !subject.isRendered;
  if (!isValue && files.some(({ text }) => mentionsName(text, subject.name ?? '')) && bases.length > 0)
    return bases;

  const { file } = request.testFile;
  const own =
    files.find(({ context }) => context.file === file) ??
    toSeedFile(request, subject, file, await request.readText(file));
  const generated = await generateBases(own, goal, request.source.lines.text);
  const distinct = [
    ...new Map(generated.map((candidate) => [getCandidateKey(candidate), candidate])).values(),
  ];
  return distinct.length > 0 && (reaching.length === 0 || isValue) ? distinct : [...distinct, ...bases];
}
