// Reads a TOML file of settings.
import { parse } from 'smol-toml';
import type { ProjectFiles } from '../../../model/project-files';

/** Empty if the file is missing or invalid. */
export function readToml(file: string, project: ProjectFiles): Partial<Record<string, unknown>> {
  try {
    return parse(project.readText(file) ?? '');
  } catch {
    return {};
  }
}
