// Lists the names by which other code refers to a JavaScript project: its package's name, and path aliases for it.
import type { ProjectFiles } from '../../../model/project-files';
import { readPackageJson } from './package-json';
import { listAliasesInto } from './path-aliases';

export function listProjectNames(folder: string, _sourceFiles: string[], project: ProjectFiles): string[] {
  const { name } = readPackageJson(folder, project);
  return [...(typeof name === 'string' && name ? [name] : []), ...listAliasesInto(folder, project)];
}
