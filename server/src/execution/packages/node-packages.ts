// Finds the packages in a project's node_modules folders.
import fs from 'node:fs';
import path from 'node:path/posix';
import semver from 'semver';
import { readPackageJson } from '../../languages/javascript/project/package-json';
import type { ProjectTree } from '../../model/change';
import { groupBy } from '../../model/group-by';
import { isInsideFolder, listParentFolders } from '../../model/project-files';
import type { InstalledPackage, PackageManager } from './package-manager';

const MANAGER_BY_LOCK_FILE = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun' };

function readPackage(folder: string, tree: ProjectTree): InstalledPackage[] {
  if (!tree.exists(`${folder}/package.json`)) return [];
  const { version } = readPackageJson(folder, tree);
  return [{ version: typeof version === 'string' ? version : '0.0.0' }];
}

/** The folders of all packages in `modules`, with those that are nested or in pnpm's store. Links are not followed. */
function listPackageFolders(modules: string, root: string): string[] {
  const folder = path.join(root, modules);
  const entries = fs.existsSync(folder) ? fs.readdirSync(folder, { withFileTypes: true }) : [];
  return entries.flatMap((entry) => {
    const child = `${modules}/${entry.name}`;
    if (!entry.isDirectory()) return child;
    const isGroup = entry.name === '.pnpm' || (entry.name.startsWith('@') && !modules.endsWith('/.pnpm'));
    return isGroup
      ? listPackageFolders(child, root)
      : [child, ...listPackageFolders(`${child}/node_modules`, root)];
  });
}

/** By name, the folders of the packages that are installed for `lockFile` and its workspaces. */
function groupPackageFolders(lockFile: string, tree: ProjectTree): Map<string, string[]> {
  const folders = tree.paths
    .filter((file) => path.basename(file) === 'package.json' && isInsideFolder(file, path.dirname(lockFile)))
    .flatMap((file) => listPackageFolders(path.join(file, '../node_modules'), tree.root));
  return groupBy(folders, (folder) => folder.replace(/.*node_modules\//, ''));
}

function detectLibc(): string {
  const { header } = process.report.getReport() as { header: { glibcVersionRuntime?: string } };
  return header.glibcVersionRuntime ? 'glibc' : 'musl';
}

/** As npm reads `os`, `cpu` and `libc`: a list allows some values, or rules some out with `!`. */
function allows(list: string[], value: string): boolean {
  if (list.includes(`!${value}`)) return false;
  return list.includes(value) || list.includes('any') || list.every((entry) => entry.startsWith('!'));
}

export const nodePackages: PackageManager = {
  readInstallation(_dependencies, { file, tree }) {
    let foldersByName: Map<string, string[]> | undefined;
    return Promise.resolve({
      findCopies({ name, role }) {
        const read = (folder: string): InstalledPackage[] => readPackage(folder, tree);
        if (role === 'locked')
          return (foldersByName ??= groupPackageFolders(file, tree)).get(name)?.flatMap(read) ?? [];
        return listParentFolders(file)
          .flatMap((folder) => read(path.join(folder, 'node_modules', name)))
          .slice(0, 1);
      },
      listModules: ({ name }) => [name],
      appliesHere: ({ platforms: { os = [], cpu = [], libc = [] } = {} }) =>
        allows(os, process.platform) &&
        allows(cpu, process.arch) &&
        (libc.length === 0 || allows(libc, detectLibc())),
    });
  },
  satisfies(version, range) {
    const versions = range.replace(/^workspace:([*^~]$)?|^npm:.+@/, '');
    return semver.validRange(versions)
      ? semver.satisfies(version, versions, { includePrerelease: true })
      : undefined;
  },
  buildInstallCommand(_dependencies, { file, tree }) {
    const [, manager = 'npm'] =
      Object.entries(MANAGER_BY_LOCK_FILE).find(([lockFile]) =>
        listParentFolders(file).some((folder) => tree.exists(path.join(folder, lockFile))),
      ) ?? [];
    return [manager, 'install'];
  },
  getModuleName: (specifier) => /^(@[^/]+\/)?[^/]*/.exec(specifier)?.[0] ?? specifier,
  mayProvide: (name, module) => name === module,
};
