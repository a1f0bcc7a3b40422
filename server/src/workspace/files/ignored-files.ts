// Tells the git-ignored files that every clone makes for itself from those that someone forgot to add.
import path from 'node:path/posix';
import { readPackageJson } from '../../languages/javascript/project/package-json';
import { listParentFolders, type ProjectFiles } from '../../model/project-files';
import { hasManifest } from './manifests';
import { BUILD_OUTPUT_FOLDERS, isLocalSettingsFile, looksGenerated } from './path-patterns';

const getStem = (file: string): string => path.basename(file).replace(/\..*/, '');

const hasBuildScript = (folder: string, project: ProjectFiles): boolean =>
  Object.keys(readPackageJson(folder, project).scripts ?? {}).some((name) =>
    /^(build|bundle|compile|prepa)/.test(name),
  );

/** A common .gitignore also hides source folders named `lib` and `build`, so the name of a folder is not enough. */
export function isBuildOutput(file: string, project: ProjectFiles): boolean {
  if (looksGenerated(file)) return true;
  const output = listParentFolders(file).find(
    (folder) =>
      BUILD_OUTPUT_FOLDERS.includes(path.basename(folder)) &&
      (path.dirname(folder) === '.' || hasManifest(path.dirname(folder), project)),
  );
  if (output && hasBuildScript(path.dirname(output), project)) return true;
  return project.paths.some(
    (source) => getStem(source) === getStem(file) && (output !== undefined || isCompiledBeside(file, source)),
  );
}

export function isMadeByEachClone(file: string, project: ProjectFiles): boolean {
  return isLocalSettingsFile(file) || isBuildOutput(file, project);
}

function isCompiledBeside(file: string, source: string): boolean {
  return (
    /\.[cm]?js$/.test(file) && /\.[cm]?tsx?$/.test(source) && path.dirname(source) === path.dirname(file)
  );
}
