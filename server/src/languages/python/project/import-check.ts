// Finds the Python imports that cannot resolve. An import that the files leave in doubt counts as resolved.
import path from 'node:path/posix';
import { isInsideFolder, listParentFolders, type ProjectFiles } from '../../../model/project-files';
import { escapeRegExp } from '../../../model/strings';
import { parseRequirement } from '../../manifests/python-requirements';
import type {
  ImportCheckContext,
  ImportProblem,
  ImportToCheck,
  UnresolvedImport,
} from '../../shared/imports/import-checking';
import { groupByInterpreter } from '../../shared/interpreter-lookup';
import { guessDistribution, mayProvideModule, removeSeparators } from './distribution-names';
import { listModuleLocations, resolveImport } from './resolve-import';

const DEPENDENCY_FILE =
  /(^|\/)(pyproject\.toml|setup\.(py|cfg)|tox\.ini|Pipfile|noxfile\.py|(uv|poetry|pdm)\.lock|environment[^/]*\.ya?ml)$|requirements.*\.(txt|in)$/;

/** The extensions of the files that are a module, or from which a build makes one. */
const MODULE_EXTENSIONS = ['.py', '.pyi', '.pyx', '.c', '.cpp', '.proto'];
/** A module with such code can provide names that its text does not mention. */
const DYNAMIC_NAMESPACE =
  /import \*|__getattr__|globals\(\)|locals\(\)|vars\(|exec\(|setattr|sys\.modules|__path__|global_enum/;
const NAMESPACE_PACKAGE_DECLARATION = /extend_path|declare_namespace/;
/** The header with which a script declares its own dependencies (PEP 723). */
const INLINE_SCRIPT_METADATA = /^# \/\/\/ script/m;

export async function findUnresolvedImports(
  imports: ImportToCheck[],
  context: ImportCheckContext,
): Promise<UnresolvedImport[]> {
  const { project, looksLikeTest, mayBeOptional, findInterpreter } = context;
  const checker = new PythonImportChecker(project, looksLikeTest);
  const unresolved: UnresolvedImport[] = [];
  const needInstalling: (UnresolvedImport & { problem: { package: string } })[] = [];
  for (const imported of imports) {
    const problem = checker.findProblem(imported);
    if (problem?.kind === 'missing') unresolved.push({ ...imported, problem });
    if (problem?.kind !== 'external') continue;
    // A missing pytest is reported as a missing runner, and not as an error in the change.
    if (problem.package === 'pytest' && looksLikeTest(imported.file)) continue;
    const isThirdParty = !problem.isInProject && !imported.removedTarget;
    const isAllowed =
      isThirdParty && (mayBeOptional(imported) || checker.isDeclared(problem.package, imported.file));
    if (!isAllowed) needInstalling.push({ ...imported, problem });
  }
  for (const [interpreter, group] of await groupByInterpreter(needInstalling, findInterpreter)) {
    const { missing } = await interpreter.query({ modules: group.map(({ problem }) => problem.package) });
    unresolved.push(...group.filter(({ problem }) => missing.includes(problem.package)));
  }
  return unresolved;
}

/** A lock file is no declaration: it also lists what other packages need. */
export function findUninstalledPackage(
  output: string,
  file: string,
  project: ProjectFiles,
): string | undefined {
  const module = /ModuleNotFoundError: No module named '(\w+)'/.exec(output)?.[1];
  if (!module) return undefined;
  const isDeclared = project.paths
    .filter((other) => DEPENDENCY_FILE.test(other) && !other.endsWith('.lock'))
    .filter((other) =>
      isInsideFolder(file, path.dirname(other).replace(/(^|\/)requirements[^/]*$/, '') || '.'),
    )
    // In each of these formats, a requirement is a line, an item of a list or a string.
    .flatMap((other) => (project.readText(other) ?? '').split(/#.*|^\s*- |["'@\n]/m))
    .some((text) => mayProvideModule(parseRequirement(text)?.name ?? '', module));
  return isDeclared ? module : undefined;
}

/** Checks imports against the project's files alone. A location is the path of a module without an extension. */
class PythonImportChecker {
  private dependencyText: string | undefined;
  private readonly folders: Set<string>;

  constructor(
    private readonly project: ProjectFiles,
    private readonly looksLikeTest: (file: string) => boolean,
  ) {
    this.folders = new Set(project.paths.flatMap(listParentFolders));
  }

  findProblem(imported: ImportToCheck): ImportProblem | undefined {
    const locations = listModuleLocations(imported.entry.specifier, imported.file, this.project);
    const found =
      locations.find((location) => this.isModule(location) || this.isPackage(location)) ??
      locations.find((location) => this.folders.has(location));
    return found ? this.findMissingName(imported, found) : this.findMissingModule(imported, locations);
  }

  /** A manifest names the module, or the importing script declares its dependencies, or the tests stub the module. */
  isDeclared(module: string, importer: string): boolean {
    const { project } = this;
    this.dependencyText ??= removeSeparators(
      project.paths
        .filter((file) => DEPENDENCY_FILE.test(file))
        .map((file) => project.readText(file))
        .join('\n'),
    );
    const stubsModule = (file: string): boolean => {
      const text = file.endsWith('.py') && this.looksLikeTest(file) ? (project.readText(file) ?? '') : '';
      return text.includes('sys.modules') && new RegExp(`['"]${module}['".]`).test(text);
    };
    return (
      this.dependencyText.includes(guessDistribution(module)) ||
      INLINE_SCRIPT_METADATA.test(project.readText(importer) ?? '') ||
      project.paths.some(stubsModule)
    );
  }

  private findMissingName(
    { entry, removedTarget }: ImportToCheck,
    location: string,
  ): ImportProblem | undefined {
    const name = entry.names.find((candidate) => !this.providesName(location, candidate, removedTarget));
    // An installed package of the same name takes precedence over a folder with no __init__.py.
    const isCertainLocation =
      entry.specifier.startsWith('.') ||
      removedTarget !== undefined ||
      this.project.exists(`${location}.py`) ||
      this.isPackage(location);
    if (!name || !isCertainLocation) return undefined;
    const separator = entry.specifier.endsWith('.') ? '' : '.';
    return { kind: 'missing', name: entry.specifier + separator + name, paths: [`${location}/${name}.py`] };
  }

  private findMissingModule({ file, entry }: ImportToCheck, locations: string[]): ImportProblem | undefined {
    const { project } = this;
    const { specifier } = entry;
    const parent = specifier.replace(/(?<=\w)\.\w+$/, '');
    // A plain module can still put submodules into sys.modules.
    const isInPlainModule =
      parent !== specifier &&
      listModuleLocations(parent, file, project).some((location) => this.isModule(location));
    if (isInPlainModule || this.mayBeAlias(specifier, locations)) return undefined;

    const paths = locations.map((location) => `${location}.py`);
    const [topPackage] = specifier.split('.');
    if (!topPackage) return { kind: 'missing', name: specifier, paths };
    const [topFile] = resolveImport({ specifier: topPackage, names: [] }, file, project);
    const isInProject =
      topFile !== undefined && !NAMESPACE_PACKAGE_DECLARATION.test(project.readText(topFile) ?? '');
    if (!isInProject && this.mayBeOnSysPath(topPackage)) return undefined;
    return { kind: 'external', name: specifier, paths, package: topPackage, isInProject };
  }

  /** A package can keep an old module's name alive by putting another module into sys.modules. */
  private mayBeAlias(specifier: string, locations: string[]): boolean {
    const alias = new RegExp(`['".]${escapeRegExp(specifier.split('.').at(-1) ?? '')}['"]`);
    return locations.some((location) => {
      const text = this.project.readText(path.join(location, '../__init__.py')) ?? '';
      return text.includes('sys.modules') && alias.test(text);
    });
  }

  private isModule(location: string): boolean {
    const stem = location.replace(/_pb2(_grpc)?$/, '');
    return MODULE_EXTENSIONS.some((extension) => this.project.exists(stem + extension));
  }

  private isPackage(location: string): boolean {
    return this.project.exists(path.join(location, '__init__.py'));
  }

  private providesName(location: string, name: string, removedTarget: string | undefined): boolean {
    const submodule = path.join(location, name);
    if (this.isModule(submodule) || this.folders.has(submodule)) return true;
    const text =
      this.project.readText(path.join(location, '__init__.py')) ?? this.project.readText(`${location}.py`);
    if (text === undefined) return this.isModule(location);
    if (DYNAMIC_NAMESPACE.test(text) || name.startsWith('__')) return true;
    const wasSubmodule = removedTarget === `${submodule}.py` || removedTarget === `${submodule}/__init__.py`;
    if (!wasSubmodule) return text.includes(name);
    // A package is likely to mention a submodule that it had, so only a new binding of the name counts.
    const binding = new RegExp(
      `(def|class|as) ${name}\\b|^\\s*${name}\\s*[:=]|^\\s*from \\S*\\.\\w+ import (\\([^)]*|.*)\\b${name}\\b`,
      'm',
    );
    return binding.test(text);
  }

  /** Code can add any folder to sys.path, so a module of this name anywhere outside a package may be importable. */
  private mayBeOnSysPath(name: string): boolean {
    const pattern = new RegExp(`^(.*/)?${name}(\\.pyx?$|/.*\\.py$)`);
    return this.project.paths.some((file) => {
      const match = pattern.exec(file);
      return match !== null && !this.project.exists(`${match[1] ?? ''}__init__.py`);
    });
  }
}
