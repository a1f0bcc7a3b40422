// Tells tests from source files that are only named like tests: a file that source imports, or that the package
// ships, is source.
import path from 'node:path/posix';
import {
  detectLanguage,
  findLanguageDefinition,
  LANGUAGE_DEFINITIONS,
} from '../../languages/detect-language';
import { queryTests } from '../../languages/source-queries';
import { isInsideFolder, type ProjectFiles } from '../../model/project-files';
import {
  findTestFolder,
  hasPlainTestName,
  hasTestName,
  isAmbiguousTestFolder,
  isTestSupportFile,
} from './path-patterns';
import { hasManifest } from './manifests';
import { findFilesUsedBySource } from './source-usage';

export async function containsTests(file: string, project: ProjectFiles): Promise<boolean> {
  const text = detectLanguage(file) && project.readText(file);
  if (!text) return false;
  const tests = await queryTests(file, text);
  return tests.length > 0;
}

/** A name alone is not enough: `openapi.spec.js` may be source. */
async function isDefinitelyTest(file: string, project: ProjectFiles): Promise<boolean> {
  return isTestSupportFile(file) || (hasPlainTestName(file) && (await containsTests(file, project)));
}

function mayDeclareTests(file: string, project: ProjectFiles): boolean {
  if (hasTestName(file)) return true;
  const declaration = findLanguageDefinition(file)?.testFiles.collectedByFolder?.declaration;
  return declaration?.test(project.readText(file) ?? '') ?? false;
}

/** Neither the file nor its folder tests anything: the name is a coincidence, or the file is a library's test helper. */
function isTestInNameOnly(file: string, project: ProjectFiles): boolean {
  const folder = findTestFolder(file);
  if (!folder) {
    const text = project.readText(file) ?? '';
    return text.trim() !== '' && !LANGUAGE_DEFINITIONS.some(({ testFiles }) => testFiles.code.test(text));
  }
  const name = path.basename(folder);
  const parent = path.dirname(folder);
  const isMainTestFolder = name === 'test' && (parent === '.' || hasManifest(parent, project));
  if (isMainTestFolder || !isAmbiguousTestFolder(folder)) return false;
  return !project.paths.some((other) => isInsideFolder(other, folder) && mayDeclareTests(other, project));
}

/** `files` are all named like tests. Finds the ones that are source. */
export async function findSourceNamedLikeTests(files: string[], project: ProjectFiles): Promise<Set<string>> {
  const candidates: string[] = [];
  for (const file of files) if (!(await isDefinitelyTest(file, project))) candidates.push(file);
  const inNameOnly = candidates.filter((file) => !hasPlainTestName(file) && isTestInNameOnly(file, project));
  return new Set([...inNameOnly, ...(await findFilesUsedBySource(candidates, project))]);
}
