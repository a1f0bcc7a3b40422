// Tells whether a file's name and place suggest that it cannot affect the tests: documents and settings of tools.
import path from 'node:path/posix';
import { LANGUAGE_DEFINITIONS } from '../../languages/detect-language';
import type { ClassifiedFile } from '../../model/change';
import { listFolderAndParents, type ProjectFiles } from '../../model/project-files';
import { createGlobMatcher } from '../settings/globs';
import {
  describeAsset,
  describeTooling,
  findDocsParent,
  findDocsSiteFolder,
  findRecipeTool,
  isBundlerSettings,
  isFixture,
  isInSourceFolder,
  isInTestFolder,
  isNoticeOrToolFile,
  isProseOrMedia,
} from './path-patterns';
import { hasManifest } from './manifests';

/** A pattern rule or a compiler shows that a Makefile builds what the project ships. */
const BUILD_RULE = /^[^\s#:=]*%\.\w+\s*:|\$[({](CC|CXX)[)}]|^\t@?(g?cc|g\+\+|clang)\s/m;

/** Matches the files that no report mentions by kind. `ignore` holds the globs that the project's settings declare to be neutral. */
export function createNeutralFileMatcher(project: ProjectFiles, ignore: string[]): (file: string) => boolean {
  const isIgnored = createGlobMatcher(ignore);
  return (file) => isIgnored(file) || (looksNeutral(file, project) && !explainNotChecked(file, project));
}

/** For a file that may matter although no test can check it, says what it looks like. */
export function explainNotChecked(file: string, project: ProjectFiles): string | undefined {
  if (isFixture(file)) return undefined;
  const asset = describeAsset(file);
  // Among tests it is their input or their snapshot.
  if (asset) return isInTestFolder(file) ? undefined : asset;
  if (
    path.basename(file) === 'components.json' &&
    /"\$schema":\s*"[^"]*shadcn/.test(project.readText(file) ?? '')
  )
    return "a code generator's settings";
  if (holdsOnlyTasks(file, project)) return "a task runner's settings";
  const docs = findDocsSiteFolder(file);
  const isInDocsSite =
    docs && isProjectRoot(path.dirname(docs), project) && !mayHoldRuntimeData(docs, project);
  return isInDocsSite ? 'part of the docs site' : describeTooling(file);
}

function holdsOnlyTasks(file: string, project: ProjectFiles): boolean {
  return (
    findRecipeTool(file) !== undefined &&
    findDocsParent(file) === undefined &&
    isProjectRoot(path.dirname(file), project) &&
    !BUILD_RULE.test(project.readText(file) ?? '')
  );
}

/** Such settings need no test, and can still change how the suite runs. */
export function isNotCheckedSettings({ path: file, notChecked }: ClassifiedFile): boolean {
  return notChecked !== undefined && (isBundlerSettings(file) || findRecipeTool(file) !== undefined);
}

/** Such a file needs no test, and can still break the suite. */
export const mayBreakSuite = (file: ClassifiedFile): boolean =>
  file.isNamedInCode ?? isNotCheckedSettings(file);

/** This is a guess. classify-files.ts checks it against the source, and a verification against the run. */
export function looksNeutral(file: string, project: ProjectFiles): boolean {
  if (explainNotChecked(file, project)) return true;
  if (isNoticeOrToolFile(file)) return !isFixture(file);
  const docsParent = findDocsParent(file);
  if (docsParent) return !mayHoldRuntimeData(docsParent, project);
  return isProseOrMedia(file) && isProjectRoot(path.dirname(file), project);
}

function isProjectRoot(folder: string, project: ProjectFiles): boolean {
  return folder === '.' || (!isInTestFolder(`${folder}/`) && hasManifest(folder, project));
}

/** Code in a folder of tests, a source folder or a package may read the files beside it. */
function mayHoldRuntimeData(folder: string, project: ProjectFiles): boolean {
  const isPackage = (candidate: string): boolean =>
    LANGUAGE_DEFINITIONS.some(
      ({ packageMarker }) => packageMarker && project.exists(path.join(candidate, packageMarker)),
    );
  return (
    isInTestFolder(`${folder}/`) || isInSourceFolder(folder) || listFolderAndParents(folder).some(isPackage)
  );
}
