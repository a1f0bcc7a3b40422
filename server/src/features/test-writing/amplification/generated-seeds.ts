// Gives the search a test to start from where no test uses the code: one that is modeled on the tests of similar code.
import { detectLanguage } from '../../../languages/detect-language';
import { querySyntax } from '../../../languages/registry';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import { sortByFolderSimilarity } from '../test-file/test-placement';
import { type Candidate, listBases, type SeedFile, withSyntax } from './choose-seeds';
import type { AmplificationGoal } from './plan-amplification';

const MAX_FILES_READ = 60;
const MAX_EXAMPLE_FILES = 12;

/** The nearest test files that render something. */
function listExampleFiles({ context }: SeedFile): SeedFile[] {
  const { sourceFile, project } = context;
  const { testFiles } = getTestWriting(sourceFile);
  const tests = project.paths.filter(
    (file) => detectLanguage(file) === detectLanguage(sourceFile) && testFiles.isTestFile(file, project),
  );
  return sortByFolderSimilarity(tests, sourceFile)
    .slice(0, MAX_FILES_READ)
    .map((file) => ({ text: project.readText(file) ?? '', context: { ...context, file } }))
    .filter(({ text }) => /\b(render|mount|shallowMount)\w*\(/.test(text))
    .slice(0, MAX_EXAMPLE_FILES);
}

/** `file` is where the test will go, and may not exist yet. */
export async function generateBases(
  file: SeedFile,
  { target }: AmplificationGoal,
  sourceText: string,
): Promise<Candidate[]> {
  const { subject, reference, listExamples } = target;
  const { file: testFile, sourceFile } = file.context;
  const { seedGenerator } = getTestWriting(sourceFile).amplification;
  if (!seedGenerator || !reference) return [];
  const inputs = await querySyntax(sourceFile, sourceText, (_language, root) =>
    seedGenerator.readSubjectInputs(root, subject, sourceFile, testFile),
  );
  const examples = await Promise.all(
    (subject.isRendered ? listExampleFiles(file) : []).map((example) =>
      withSyntax(example, (syntax) => seedGenerator.readExamples(syntax, testFile)),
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
  return seeds.flatMap(listBases).map((variant) => ({ ...variant, file, labels: [], editCost: 0 }));
}
