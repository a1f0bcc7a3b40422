// Tells whether a file's name and place suggest that it cannot affect the tests: documents and settings of tools.
import path from 'node:path/posix';
import { LANGUAGE_DEFINITIONS } from '../../languages/detect-language';
import { listFolderAndParents, type ProjectFiles } from '../../model/project-files';
import { createGlobMatcher } from '../settings/globs';
import {
  findDocsParent,
  isFixture,
  isInSourceFolder,
  isInTestFolder,
  isNoticeOrToolFile,
  isProseOrMedia,
} from './path-patterns';
import { hasManifest } from './manifests';

/** `ignore` holds the globs that the project's settings declare to be neutral. */
export function createNeutralFileMatcher(project: ProjectFiles, ignore: string[]): (file: string) => boolean {
  const isIgnored = createGlobMatcher(ignore);
  return (file) => isIgnored(file) || looksNeutral(file, project);
}

/** This is a guess. classify-files.ts checks it against the source, and a verification against the run. */
export function looksNeutral(file: string, project: ProjectFiles): boolean {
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
