// Tells which files of one version of a project import which. A file is read and parsed only when a query needs it.
import path from 'node:path/posix';
import { detectLanguage } from '../../languages/detect-language';
import { getLanguage, LANGUAGES } from '../../languages/registry';
import type { ImportRequest, ModuleImport } from '../../languages/shared/imports/module-import';
import type { ImportedName } from '../../languages/shared/imports/imported-name';
import { queryImportedNames, queryImports } from '../../languages/source-queries';
import { memoizeByKey } from '../../model/memoize';
import type { ProjectFiles } from '../../model/project-files';
import type { LanguageId } from '../../model/test';
import { getModuleName, isIndexFile } from '../files/path-patterns';

/** An import in `file` that resolves to `target`. */
export interface Importer {
  file: string;
  entry: ModuleImport;
  target: string;
}

const MAX_REEXPORT_DEPTH = 5;

/** The graph caches its answers, so the project's files must not change while it is in use. */
export class ImportGraph {
  private readonly sourceResolutions = new Map<string, string[]>();

  constructor(readonly project: ProjectFiles) {}

  /** Reads the imports of a file from its syntax tree. */
  readonly readImports = memoizeByKey(async (file): Promise<ModuleImport[]> => {
    const text = this.project.readText(file);
    return text === undefined ? [] : queryImports(file, text);
  });

  /** Returns the project's files that an import loads. The result is empty for a third-party package. */
  resolve(request: ImportRequest, importer: string): string[] {
    return getLanguage(importer).imports.resolveImport(request, importer, this.project);
  }

  /**
   * Finds the imports in `files` that resolve to one of `targets`. Only the files that mention a target are parsed.
   * For targets that this version no longer has, pass the graph of a version that has them as `resolver`.
   */
  async findImporters(
    targets: string[],
    files = this.project.paths,
    resolver: ImportGraph = this,
  ): Promise<Importer[]> {
    if (targets.length === 0) return [];
    const targetSet = new Set(targets);
    const filters = buildImporterFilters(targets);
    const importers: Importer[] = [];
    for (const file of files) {
      if (!filters.get(detectLanguage(file))?.test(this.project.readText(file) ?? '')) continue;
      for (const entry of await this.readImports(file)) {
        for (const target of resolver.resolve(entry, file)) {
          if (targetSet.has(target) && target !== file) importers.push({ file, entry, target });
        }
      }
    }
    return importers;
  }

  /** Returns the source files that an imported name may come from. */
  resolveBinding({ specifier, name }: ImportedName, importer: string): string[] {
    return this.resolveToSource({ specifier, names: name ? [name] : [] }, importer);
  }

  /** Finds the files that define `name`, if `file` only re-exports it. */
  async findReexportOrigins(file: string, name: string, depth = 0): Promise<string[]> {
    if (depth >= MAX_REEXPORT_DEPTH) return [];
    const bindings = await this.readImportedNames(file);
    const isImportedByName = bindings.some(({ local }) => local === name);
    const origins: string[] = [];
    for (const binding of bindings.filter(({ local }) => local === (isImportedByName ? name : '*'))) {
      for (const target of this.resolveBinding(binding, file)) {
        if (target === file) continue;
        const deeper = isIndexFile(target)
          ? await this.findReexportOrigins(target, binding.name ?? name, depth + 1)
          : [];
        if (deeper.length > 0) origins.push(...deeper);
        else if (isImportedByName || this.project.readText(target)?.includes(name)) origins.push(target);
      }
    }
    return origins;
  }

  /**
   * Lists the source files that a file may load directly. This searches the text and may find too much: it also
   * counts paths in strings, and it is fast enough to follow imports through a whole project.
   */
  readonly listDirectImports = memoizeByKey((file): string[] => {
    const requests = getLanguage(file).imports.scanner.scanPossibleImports(this.project.readText(file) ?? '');
    return [...new Set(requests.flatMap((request) => this.resolveToSource(request, file)))];
  });

  /** Lists the files that may load `target` through an import that only a guess resolves, and some that load it plainly. */
  listGuessedImporters(target: string): string[] {
    const { id, imports } = getLanguage(target);
    if (!imports.guessImportedSource) return [];
    return this.project.paths.filter(
      (file) => detectLanguage(file) === id && this.listDirectImports(file).includes(target),
    );
  }

  /** Lists `files` and the source files that they may load, directly or indirectly. */
  listTransitiveImports(files: string[]): Set<string> {
    const found = new Set(files);
    for (const file of found) {
      for (const target of this.listDirectImports(file)) found.add(target);
    }
    return found;
  }

  private readonly readImportedNames = memoizeByKey((file) =>
    queryImportedNames(file, this.project.readText(file) ?? ''),
  );

  /** Like `resolve`, but returns only source files, and lets the language guess if there are none. */
  resolveToSource(request: ImportRequest, importer: string): string[] {
    const language = getLanguage(importer);
    const key = [path.dirname(importer), language.id, request.specifier, ...request.names].join('\0');
    let sources = this.sourceResolutions.get(key);
    if (!sources) {
      sources = this.resolve(request, importer).filter(detectLanguage);
      if (sources.length === 0) {
        sources = language.imports.guessImportedSource?.(request.specifier, importer, this.project) ?? [];
      }
      this.sourceResolutions.set(key, sources);
    }
    return sources;
  }
}

/** For each language that can import one of `targets`, builds the pattern that an importer's text must match. */
function buildImporterFilters(targets: string[]): Map<LanguageId | undefined, RegExp> {
  const targetLanguages = new Set(targets.map(detectLanguage));
  const hasAssets = targetLanguages.has(undefined);
  const moduleNames = [...new Set(targets.map(getModuleName))];
  return new Map(
    Object.values(LANGUAGES)
      .filter(({ id, importsAssets }) => targetLanguages.has(id) || (hasAssets && importsAssets))
      .map(({ id, imports }) => [id, imports.scanner.buildImporterFilter(moduleNames, targets)]),
  );
}
