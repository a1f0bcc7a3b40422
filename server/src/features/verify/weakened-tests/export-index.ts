// Tells from syntax trees whether one version of the project has a module, or a name in a module.
import { getLanguage } from '../../../languages/registry';
import { queryImportedNames } from '../../../languages/source-queries';
import { memoizeByKey } from '../../../model/memoize';
import type { ProjectTree } from '../../../model/change';
import type { Statement } from '../../../model/statement';
import { getModuleName } from '../../../workspace/files/path-patterns';
import { ImportGraph } from '../../../workspace/imports/import-graph';
import { outlineText } from '../analyze-files';

function listExports(statements: Statement[]): string[] {
  return statements.flatMap(
    ({ binding, category, children }) =>
      binding?.exports ?? (category === 'body' ? [] : listExports(children)),
  );
}

export class ExportIndex {
  private readonly graph: ImportGraph;

  constructor(private readonly tree: ProjectTree) {
    this.graph = new ImportGraph(tree);
  }

  resolveModule(specifier: string, importer: string): string | undefined {
    const [file] = this.graph.resolveBinding({ specifier }, importer);
    // Node finds an `.mjs` or `.cjs` file only by its whole name.
    const lacksExtension = file && /\.[cm]js$/.test(file) && specifier.endsWith(`/${getModuleName(file)}`);
    return lacksExtension ? undefined : file;
  }

  /** Follows `names` from a module through its submodules. Members of the first other name are not followed. */
  async hasPath(specifier: string, [name, ...rest]: string[], importer: string): Promise<boolean> {
    if (name === undefined) return this.resolveModule(specifier, importer) !== undefined;
    if (getLanguage(importer).imports.isSubmoduleName) {
      const submodule = specifier.endsWith('.') ? specifier + name : `${specifier}.${name}`;
      if (this.resolveModule(submodule, importer)) return this.hasPath(submodule, rest, importer);
    }
    const file = this.resolveModule(specifier, importer);
    return file !== undefined && this.hasName(file, name);
  }

  async hasName(file: string, name: string, visited = new Set<string>()): Promise<boolean> {
    if (visited.has(file)) return false;
    visited.add(file);
    const { text, names, wildcards } = await this.readModule(file);
    if (names.has(name)) return true;
    for (const target of wildcards.flatMap((specifier) => this.resolveModule(specifier, file) ?? [])) {
      if (await this.hasName(target, name, visited)) return true;
    }
    // A module's `__getattr__` can provide the names that it holds as strings.
    return names.has('__getattr__') && ['"', "'"].some((quote) => text.includes(quote + name + quote));
  }

  private readonly readModule = memoizeByKey(async (file) => {
    const text = this.tree.readText(file) ?? '';
    const { outline } = await outlineText(file, text, this.tree);
    const imported = await queryImportedNames(file, text);
    const wildcards = imported.filter(({ local }) => local === '*').map(({ specifier }) => specifier);
    return { text, names: new Set(listExports(outline.statements)), wildcards };
  });
}
