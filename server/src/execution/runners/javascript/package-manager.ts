// Finds a project's package manager, and the programs that are installed for it.
import path from 'node:path/posix';
import { listFolderAndParents } from '../../../model/project-files';
import { findOnPath } from '../../process/find-program';
import type { ProjectFolder } from '../runner-spec';

const MARKER_FILES = [
  ['pnpm', 'pnpm-lock.yaml'],
  ['pnpm', 'pnpm-workspace.yaml'],
  ['yarn', 'yarn.lock'],
] as const;

export function existsInFolderOrAbove({ folder, project }: ProjectFolder, name: string): boolean {
  return listFolderAndParents(folder).some((parent) => project.exists(path.join(parent, name)));
}

export function isProgramInstalled(name: string, folder: ProjectFolder): boolean {
  return existsInFolderOrAbove(folder, `node_modules/.bin/${name}`) || findOnPath(name) !== undefined;
}

/** npm stands in for one that is not usable. */
export function findPackageManager(folder: ProjectFolder, isUsable = isProgramInstalled): string {
  const manager = MARKER_FILES.find(([, file]) => existsInFolderOrAbove(folder, file))?.[0];
  return manager && isUsable(manager, folder) ? manager : 'npm';
}
