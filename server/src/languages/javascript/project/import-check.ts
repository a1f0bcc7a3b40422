// Finds the JavaScript imports that cannot resolve. An import that the files leave in doubt counts as resolved.
import { isBuiltin } from 'node:module';
import path from 'node:path/posix';
import { listParentFolders, type ProjectFiles } from '../../../model/project-files';
import { escapeRegExp } from '../../../model/strings';
import { detectLanguage } from '../../detect-language';
import type {
  ImportCheckContext,
  ImportProblem,
  ImportToCheck,
  UnresolvedImport,
} from '../../shared/imports/import-checking';
import { isRelativeSpecifier, listModuleLocations, resolveImport } from './resolve-import';
import { listDependencies, readPackageJson } from './package-json';
import { resolvePathAlias } from './path-aliases';

const PACKAGE_NAME = /^(@[a-z\d][\w.-]*\/)?[a-z\d][\w.-]*(?=\/|$)/i;
/** The program that loads the code provides these modules, so they need not be installed. */
const HOST_PROVIDED_MODULES = new Set([
  'vscode',
  'electron',
  'atom',
  'meteor',
  'k6',
  'bun',
  'obsidian',
  'aws-sdk',
  'pnpapi',
]);
const CONFIG_FILE_NAME =
  /^(package\.json|deno\.jsonc?|import[-_]?map\.json|\.babelrc.*|.*\.config\.[\w.]+|[jt]sconfig.*\.json)$/;
/** With one of these, the project's own files are imported like packages. */
const SEARCH_PATH_SETTING = /\b(modulePaths|moduleDirectories|NODE_PATH)\b|\bmodules\s*:\s*\[/;
/** React Native picks one of these files for an import that names no platform. */
const PLATFORM_FILE = /\.(ios|android|native|web)\.\w+$/;
/** Route types that a framework generates, and webpack's inline loaders. */
const GENERATED_SPECIFIER = /(^|\/)[$+]types|!/;
/** Such as `uno.css`, which a bundler's plugin provides. */
const VIRTUAL_STYLE_SHEET = /^[^/]+\.css$/;

export function findUnresolvedImports(
  imports: ImportToCheck[],
  context: ImportCheckContext,
): UnresolvedImport[] {
  const { project, mayBeOptional } = context;
  return imports.flatMap((imported): UnresolvedImport[] => {
    const { file, entry, removedTarget } = imported;
    const problem = findImportProblem(imported, project);
    if (!problem) {
      // An alias cannot be checked in general, but an alias that led to a file and now leads to none is broken.
      const isBroken = removedTarget && resolveImport(entry, file, project).length === 0;
      return isBroken ? [{ ...imported, problem: createMissingProblem(entry.specifier, []) }] : [];
    }
    const isAllowed =
      problem.kind === 'external' &&
      (mayBeOptional(imported) || isPackageAvailable(problem.package, file, context));
    return isAllowed ? [] : [{ ...imported, problem }];
  });
}

export function findUninstalledPackage(
  output: string,
  file: string,
  project: ProjectFiles,
): string | undefined {
  const specifier = /(?:Cannot find (?:module|package)|Failed to resolve import) ['"]([^'"]+)/.exec(
    output,
  )?.[1];
  const name = PACKAGE_NAME.exec(specifier ?? '')?.[0];
  if (!name) return undefined;
  const folders = listParentFolders(file);
  const isDeclared = folders.some((folder) =>
    listDependencies(readPackageJson(folder, project)).includes(name),
  );
  const isInstalled = folders.some((folder) =>
    project.exists(path.join(folder, 'node_modules', name, 'package.json')),
  );
  return isDeclared && !isInstalled ? name : undefined;
}

function findImportProblem(
  { file: importer, entry, removedTarget }: ImportToCheck,
  project: ProjectFiles,
): ImportProblem | undefined {
  const { specifier } = entry;
  if (isBuiltin(specifier)) return undefined;
  const isRelative = isRelativeSpecifier(specifier);
  const [target] = resolveImport(entry, importer, project);
  if (target) {
    const missingName = isRelative && entry.names.find((name) => lacksExport(target, name, project));
    return missingName ? createMissingProblem(`${missingName}\` of \`${specifier}`, []) : undefined;
  }

  const locations = listModuleLocations(specifier, importer, project);
  if (isRelative) {
    const isPlatformFile = (file: string): boolean =>
      locations.some((location) => file.startsWith(`${location}.`) && PLATFORM_FILE.test(file));
    if (GENERATED_SPECIFIER.test(specifier) || project.paths.some(isPlatformFile)) return undefined;
    if (!removedTarget && mayBeRedirected(specifier, importer, project)) return undefined;
    return createMissingProblem(specifier, locations);
  }

  const name = PACKAGE_NAME.exec(specifier)?.[0];
  const isAlias = resolvePathAlias(specifier, importer, project).some(
    (location) => !location.endsWith(`/${specifier}`) && location !== specifier,
  );
  if (!name || isAlias || VIRTUAL_STYLE_SHEET.test(specifier) || HOST_PROVIDED_MODULES.has(name))
    return undefined;
  return {
    kind: 'external',
    name: specifier,
    paths: listBuildOutputs(locations),
    package: name,
    isInProject: false,
  };
}

/** A bundler's or a runner's settings may provide a module that is not on disk: they name it, or resolve imports themselves. */
function mayBeRedirected(specifier: string, importer: string, project: ProjectFiles): boolean {
  const folders = listParentFolders(importer);
  const [stem = ''] = path.basename(specifier).split('.');
  const mention = new RegExp(`\\b(resolveId|onResolve|rootDirs)\\b|/${escapeRegExp(stem)}\\\\*[.'"$]`);
  return project.paths
    .filter((file) => folders.includes(path.dirname(file)) && /config\./.test(path.basename(file)))
    .some((file) => mention.test(project.readText(file) ?? ''));
}

function createMissingProblem(name: string, locations: string[]): ImportProblem {
  return { kind: 'missing', name, paths: listBuildOutputs(locations) };
}

function listBuildOutputs(locations: string[]): string[] {
  return locations.flatMap((location) => [location, `${location}.js`, `${location}/index.js`]);
}

/** True only if `file` is an ES module of the project that has no `export *` and never mentions `name`. */
function lacksExport(file: string, name: string, project: ProjectFiles): boolean {
  const text = detectLanguage(file) && project.isListed(file) ? (project.readText(file) ?? '') : '';
  const namesAllExports = /^export\b/m.test(text) && !/^export\s*(type\s*)?[*=]/m.test(text);
  const isNamedExport = /^[\w$]+$/.test(name) && name !== 'default';
  return namesAllExports && isNamedExport && !text.includes(name);
}

/** The package is installed, is named in a manifest or a bundler's settings, or is a folder that a bundler may search. */
function isPackageAvailable(
  name: string,
  importer: string,
  { project, existsAbove }: ImportCheckContext,
): boolean {
  if (existsAbove(importer, `node_modules/${name}`)) return true;
  const folders = listParentFolders(importer);
  const [firstSegment = name] = name.split('/');
  const mention = new RegExp(
    `['"^]${name.replaceAll('.', '\\.')}['"/$]|['"^]${firstSegment}(/[*(]|['"])|(^|[{,])\\s*${firstSegment}\\s*:`,
    'm',
  );
  const isNamesake = (file: string): boolean => file.split(/[/.]/).includes(firstSegment);
  return project.paths.some((file) => {
    const isRelevantConfig =
      CONFIG_FILE_NAME.test(path.basename(file)) &&
      (folders.includes(path.dirname(file)) || file.endsWith('package.json'));
    const text = isRelevantConfig ? (project.readText(file) ?? '') : '';
    if (SEARCH_PATH_SETTING.test(text) && project.paths.some(isNamesake)) return true;
    return isRelevantConfig
      ? mention.test(text)
      : folders.some((folder) => file.startsWith(`${path.join(folder, firstSegment)}/`));
  });
}
