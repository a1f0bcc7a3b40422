// Tells whether the tests loaded an installed package, and whether source imports it.
import { PACKAGE_MANAGERS } from '../../../execution/packages/registry';
import { detectLanguage } from '../../../languages/detect-language';
import type { ProjectTree } from '../../../model/change';
import { listPassingAccesses, type TestRun } from '../../../model/run';
import type { LanguageId } from '../../../model/test';
import { isToolingCode, looksLikeTest } from '../../../workspace/files/path-patterns';
import { ImportGraph } from '../../../workspace/imports/import-graph';

export class PackageUse {
  private readonly graph: ImportGraph;
  private readonly accesses: TestRun['fileAccesses'];

  constructor(
    private readonly tree: ProjectTree,
    runs: TestRun[],
  ) {
    this.graph = new ImportGraph(tree);
    this.accesses = runs.flatMap(listPassingAccesses);
  }

  /** What a runner loads for itself does not count. */
  async wasLoadedByTests(modules: string[], language: LanguageId): Promise<boolean> {
    const loads = this.accesses.filter(({ place, file }) => place === 'package' && modules.includes(file));
    if (loads.length === 0) return false;
    if (loads.some(({ reader, test }) => reader ?? test)) return true;
    const loaded = this.accesses.filter(({ place, how }) => place === 'copy' && how === 'loaded');
    const files = [...new Set(loaded.map(({ file }) => file))];
    return (await this.findImporter(modules, language, files)) !== undefined;
  }

  findImportingSource(
    modules: string[],
    language: LanguageId,
    files: readonly string[],
  ): Promise<string | undefined> {
    const sources = files.filter((file) => !looksLikeTest(file) && !isToolingCode(file));
    return this.findImporter(modules, language, sources);
  }

  private async findImporter(
    modules: string[],
    language: LanguageId,
    files: string[],
  ): Promise<string | undefined> {
    const manager = PACKAGE_MANAGERS[language];
    for (const file of files.filter((each) => detectLanguage(each) === language)) {
      const text = this.tree.readText(file) ?? '';
      if (!modules.some((module) => text.includes(module))) continue;
      const imports = (await this.graph.readImports(file)).filter(({ when }) => when !== 'type-only');
      if (imports.some(({ specifier }) => modules.includes(manager.getModuleName(specifier)))) return file;
    }
    return undefined;
  }
}
