// Lists the names by which other code refers to a Python project: its distribution and its top-level modules.
import path from 'node:path/posix';
import type { ProjectFiles } from '../../../model/project-files';
import { pythonDefinition } from '../definition';

/** As pyproject.toml, setup.cfg and setup.py write it. */
const DISTRIBUTION_NAME = /\bname\s*=\s*["']?([\w.-]+)/;

export function listProjectNames(folder: string, sourceFiles: string[], project: ProjectFiles): string[] {
  const distributions = pythonDefinition.manifests.flatMap(
    (name) => DISTRIBUTION_NAME.exec(project.readText(path.join(folder, name)) ?? '')?.[1] ?? [],
  );
  const modules = sourceFiles.map((file) =>
    path
      .relative(folder, file)
      .replace(/^(src|lib)\//, '')
      .replace(/(\/.*|\.py)$/, ''),
  );
  // A build backend may be told to take its packages from any folder.
  const outermostPackages = sourceFiles
    .filter(
      (file) =>
        path.basename(file) === '__init__.py' && !project.exists(path.join(file, '../../__init__.py')),
    )
    .map((file) => path.basename(path.dirname(file)));
  return [...distributions, ...modules, ...outermostPackages].filter(
    (name) => !/^(setup|manage|__init__|\.)$/.test(name),
  );
}
