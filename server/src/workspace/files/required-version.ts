// Finds out whether a file asks for a newer interpreter than the one that is used.
import path from 'node:path/posix';
import { findLanguageDefinition } from '../../languages/detect-language';
import { listParentFolders, type ProjectFiles } from '../../model/project-files';

function isOlder(version: string, required: string): boolean {
  const [major = 0, minor = 0] = version.split('.').map((part) => parseInt(part));
  const [requiredMajor = 0, requiredMinor = 0] = required.split('.').map(Number);
  return major < requiredMajor || (major === requiredMajor && minor < requiredMinor);
}

/** Returns a clause such as "pyproject.toml asks for 3.12, and 3.11 is used", if `version` is too old for `file`. */
export function describeUnmetVersion(
  file: string,
  version: string,
  project: ProjectFiles,
): string | undefined {
  const definition = findLanguageDefinition(file);
  if (!definition) return undefined;
  const { inFile, inManifest } = definition.requiredVersion;
  const manifests = listParentFolders(file).flatMap((folder) =>
    definition.manifests.map((name) => path.join(folder, name)),
  );
  for (const place of [file, ...manifests]) {
    const required = (place === file ? inFile : inManifest)?.exec(project.readText(place) ?? '')?.[1];
    if (!required) continue;
    return isOlder(version, required)
      ? `${place} asks for version ${required}, and ${version} is used`
      : undefined;
  }
  return undefined;
}
