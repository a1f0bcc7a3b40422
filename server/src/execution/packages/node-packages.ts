// Finds the packages in a project's node_modules folders.
import fs from 'node:fs';
import path from 'node:path/posix';
import semver from 'semver';
import { listDependencies, readPackageJson } from '../../languages/javascript/project/package-json';
import type { ProjectTree } from '../../model/change';
import { groupBy } from '../../model/group-by';
import type { Dependency } from '../../model/manifest-diff';
import { isInsideFolder, listParentFolders } from '../../model/project-files';
import { escapeRegExp } from '../../model/strings';
import type { InstalledPackage, PackageManager } from './package-manager';

const MANAGER_BY_LOCK_FILE = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun' };
/** Captures the real name in a range such as `npm:@scope/fork@^1`. */
const ALIASED_NAME = /^npm:(@?[^@]+)@/;

/** Another package than the wanted one, as before a switch to a fork, gets a version that satisfies no range. */
function readPackage(
  folder: string,
  { name, range, role }: Dependency,
  tree: ProjectTree,
): InstalledPackage[] {
  if (!tree.exists(`${folder}/package.json`)) return [];
  const installed = readPackageJson(folder, tree);
  const version = typeof installed.version === 'string' ? installed.version : '0.0.0';
  const wanted = ALIASED_NAME.exec(range)?.[1] ?? name;
  const isOther = role !== 'locked' && installed.name !== undefined && installed.name !== wanted;
  return [{ version: isOther ? `${installed.name ?? ''}@${version}` : version }];
}

const listManifests = (tree: ProjectTree): string[] =>
  tree.paths.filter((file) => path.basename(file) === 'package.json');

/** The folder from which code beside the manifest `file` loads a package. */
function findInstalledFolder(name: string, file: string, tree: ProjectTree): string | undefined {
  return listParentFolders(file)
    .map((folder) => path.join(folder, 'node_modules', name))
    .find((folder) => tree.exists(`${folder}/package.json`));
}

/** The manifests that take the range of a package from the workspace's catalog. */
function listCatalogUsers(name: string, tree: ProjectTree): string[] {
  const entry = new RegExp(`"${escapeRegExp(name)}"\\s*:\\s*"catalog:`);
  return listManifests(tree).filter((file) => entry.test(tree.readText(file) ?? ''));
}

function findUsingScript(name: string, file: string, tree: ProjectTree): string | undefined {
  const manifests = listParentFolders(file).map((folder) => readPackageJson(folder, tree));
  // A script also finds the packages of the workspace's root.
  if (manifests.some((manifest) => listDependencies(manifest).includes(name))) return undefined;
  const folder = findInstalledFolder(name, file, tree);
  const { bin } = folder ? readPackageJson(folder, tree) : {};
  const words = [name, ...(typeof bin === 'object' ? Object.keys(bin ?? {}) : [])].map(escapeRegExp);
  const use = new RegExp(
    `(^|[;&|]|\\w=\\S*\\s|\\s(-r|--(require|import|loader))[ =])\\s*(${words.join('|')})([\\s/]|$)`,
  );
  return Object.entries(manifests[0]?.scripts ?? {}).find(([, script]) => use.test(script ?? ''))?.[0];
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
  const folders = listManifests(tree)
    .filter((file) => isInsideFolder(file, path.dirname(lockFile)))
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
      findCopies(dependency) {
        const { name, role } = dependency;
        const read = (folder: string): InstalledPackage[] => readPackage(folder, dependency, tree);
        if (role === 'locked')
          return (foldersByName ??= groupPackageFolders(file, tree)).get(name)?.flatMap(read) ?? [];
        const users = path.basename(file) === 'pnpm-workspace.yaml' ? listCatalogUsers(name, tree) : [file];
        return users.flatMap((user) => findInstalledFolder(name, user, tree) ?? []).flatMap(read);
      },
      isInRepository: ({ name }) =>
        listManifests(tree).some((other) => readPackageJson(path.dirname(other), tree).name === name),
      findUsingScript: ({ name }) => findUsingScript(name, file, tree),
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
