// Guesses the source file behind an import that resolves to none: an import of a build's output, of a package of
// the same repository, or through a bundler's alias.
import path from 'node:path/posix';
import type { ProjectFiles } from '../../../model/project-files';
import { findLanguageDefinition } from '../../detect-language';
import { guessAliasedPaths } from './bundler-aliases';
import { findPackageFolder, listTargets, readPackageJson } from './package-json';
import { applyPathMapping } from './path-aliases';
import { resolveImport } from './resolve-import';

const BUILD_FOLDER = /(^|\/)(dist|build|out|lib|esm|cjs)(\/(esm|cjs|src))?(?=\/|$)/;
/** Captures the path after an alias that conventionally stands for the source folder. */
const SOURCE_ALIAS = /^(?:[@~#]\/?|\$(?:lib\/)?|src\/)(.*)/;
const PACKAGE_AND_SUBPATH = /^((?:@[^/]+\/)?[^/]+)\/?(.*)/;

export function guessImportedSource(specifier: string, importer: string, project: ProjectFiles): string[] {
  if (specifier.startsWith('.')) {
    const location = path.join(importer, '..', specifier).replace(/\/$/, '');
    return project.exists(path.join(location, 'package.json'))
      ? findPackageSource(location, '', project)
      : findSourceFile(location, project);
  }
  const [aliased] = guessAliasedPaths(specifier, importer, project).flatMap((location) =>
    findSourceFile(location, project),
  );
  if (aliased) return [aliased];
  const [, name, subpath = ''] = PACKAGE_AND_SUBPATH.exec(specifier) ?? [];
  const packageFolder = name && mapPackageFolders(project).get(name);
  if (packageFolder) return findPackageSource(packageFolder, subpath, project);

  const aliasedPath = SOURCE_ALIAS.exec(specifier)?.[1];
  if (!aliasedPath) return [];
  const importerPackage = findPackageFolder(importer, project);
  const folders = specifier.startsWith('$lib/') ? ['src/lib'] : ['src', '.', 'src/lib'];
  return folders.flatMap((folder) =>
    findSourceFile(path.join(importerPackage, folder, aliasedPath), project),
  );
}

const packageFoldersCache = new WeakMap<ProjectFiles, Map<string | undefined, string>>();

/** Maps the name of each package in the repository to its folder. */
function mapPackageFolders(project: ProjectFiles): Map<string | undefined, string> {
  const folders =
    packageFoldersCache.get(project) ??
    new Map(
      project.paths
        .filter((file) => path.basename(file) === 'package.json')
        .map((file) => [readPackageJson(path.dirname(file), project).name, path.dirname(file)]),
    );
  packageFoldersCache.set(project, folders);
  return folders;
}

/** `location` is relative to the root, and may be in a build folder. */
function findSourceFile(location: string, project: ProjectFiles): string[] {
  const isSource = (file: string): boolean =>
    project.isListed(file) && findLanguageDefinition(file)?.typeStubs.test(file) === false;
  return [location, location.replace(BUILD_FOLDER, '$1src'), location.replace(BUILD_FOLDER, '$1.')]
    .flatMap((candidate) => resolveImport({ specifier: `./${candidate}`, names: [] }, 'index.js', project))
    .filter(isSource)
    .slice(0, 1);
}

function findPackageSource(folder: string, subpath: string, project: ProjectFiles): string[] {
  const { main, module, exports } = readPackageJson(folder, project);
  const exported = Object.entries(Object(exports) as object).flatMap(([pattern, targets]) =>
    applyPathMapping(subpath ? `./${subpath}` : '.', pattern, listTargets(targets)),
  );
  const declared = subpath ? exported : listTargets([exported.length > 0 ? exported : exports, module, main]);
  return [...declared, path.join('src', subpath), subpath, path.join('lib', subpath)]
    .flatMap((entry) => findSourceFile(path.join(folder, entry), project))
    .slice(0, 1);
}
