// Reads package.json files from one version of the project.
import path from 'node:path/posix';
import { parse } from 'jsonc-parser';
import { listParentFolders, type ProjectFiles } from '../../../model/project-files';

export interface PackageJson {
  name?: string;
  main?: string;
  scripts?: Partial<Record<string, string>>;
  dependencies?: object;
  devDependencies?: object;
  peerDependencies?: object;
  optionalDependencies?: object;
  [key: string]: unknown;
}

/** Finds the nearest folder above `file` that has a package.json, or else the root. */
export function findPackageFolder(file: string, project: ProjectFiles): string {
  return listParentFolders(file).find((folder) => project.exists(path.join(folder, 'package.json'))) ?? '.';
}

export function readPackageJson(folder: string, project: ProjectFiles): PackageJson {
  return Object(parse(project.readText(path.join(folder, 'package.json')) ?? '{}')) as PackageJson;
}

export function listDependencies(manifest: PackageJson): string[] {
  const { dependencies, devDependencies, peerDependencies, optionalDependencies } = manifest;
  return Object.keys({ ...dependencies, ...devDependencies, ...peerDependencies, ...optionalDependencies });
}

/** The targets in a value of `exports` or `imports`, under all its conditions. */
export function listTargets(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(Object(value) as object).flatMap(listTargets);
}

/** Whether the nearest package.json offers `file`, or the file that is built from it, to the package's users. */
export function isPackageEntryPoint(file: string, project: ProjectFiles): boolean {
  const folder = findPackageFolder(file, project);
  const { main, module, browser, bin, exports } = readPackageJson(folder, project);
  const stem = path.relative(folder, file).replace(/^(src|lib)\/|\.\w+$/g, '');
  return JSON.stringify([main, module, browser, bin, exports]).includes(`${stem}.`);
}
