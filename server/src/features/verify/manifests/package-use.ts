// Tells whether the tests loaded a package, and where source imports or names it.
import type { Node } from 'web-tree-sitter';
import { detectLanguage } from '../../../languages/detect-language';
import type { ImportToCheck } from '../../../languages/shared/imports/import-checking';
import { findDescendants, getField } from '../../../languages/shared/syntax/nodes';
import { withSyntaxTree } from '../../../languages/shared/syntax/parser';
import type { ProjectTree } from '../../../model/change';
import type { Dependency } from '../../../model/manifest-diff';
import { memoizeByKey } from '../../../model/memoize';
import { isInsideFolder } from '../../../model/project-files';
import type { TestRun } from '../../../model/run';
import { isToolingCode, looksLikeTest } from '../../../workspace/files/path-patterns';
import { ImportGraph } from '../../../workspace/imports/import-graph';
import type { ChangedManifest } from './changed-manifest';

/** A string that a loader could take: `rest_framework`, `whitenoise.middleware.WhiteNoise`, `@scope/plugin`. */
const MODULE_STRING = /^(['"])([\w@][\w./:-]*)\1$/;

/** A key, or a string in an import, names no module to a loader. */
function listModuleStrings(root: Node): string[] {
  return findDescendants(root, ['string'])
    .filter(
      ({ id, parent }) =>
        !/^(subscript|(im|ex)port_statement)/.test(parent?.type ?? '') &&
        getField(parent ?? undefined, 'key')?.id !== id,
    )
    .flatMap(({ text }) => MODULE_STRING.exec(text)?.[2] ?? []);
}

export class PackageUse {
  private readonly graph: ImportGraph;

  constructor(
    private readonly tree: ProjectTree,
    private readonly accesses: TestRun['fileAccesses'],
  ) {
    this.graph = new ImportGraph(tree);
  }

  listLoads(dependency: Dependency, { installation }: ChangedManifest): TestRun['fileAccesses'] {
    const modules = installation.listModules(dependency) ?? [];
    return this.accesses.filter(({ place, file }) => place === 'package' && modules.includes(file));
  }

  /** What a runner loads for itself does not count. */
  async wasLoadedByTests(dependency: Dependency, manifest: ChangedManifest): Promise<boolean> {
    const loads = this.listLoads(dependency, manifest);
    if (loads.length === 0 && !manifest.installation.isInRepository?.(dependency)) return false;
    if (loads.some(({ reader, test }) => reader ?? test)) return true;
    const loaded = this.accesses.filter(({ place, how }) => place === 'copy' && how === 'loaded');
    const files = [...new Set(loaded.map(({ file }) => file))].filter(
      (file) => loads.length > 0 || isInsideFolder(file, manifest.folder),
    );
    return (await this.findImports(dependency, manifest, files)).length > 0;
  }

  /** The code that the manifest's project ships. */
  listSources({ folder, diff }: ChangedManifest): string[] {
    return this.tree.paths.filter(
      (file) =>
        detectLanguage(file) === diff.language &&
        isInsideFolder(file, folder) &&
        !looksLikeTest(file) &&
        !isToolingCode(file),
    );
  }

  async listImports(files: string[]): Promise<ImportToCheck[]> {
    const imports: ImportToCheck[] = [];
    for (const file of files)
      imports.push(...(await this.graph.readImports(file)).map((entry) => ({ file, entry })));
    return imports.filter(({ entry }) => entry.when !== 'type-only');
  }

  async findImports(
    dependency: Dependency,
    manifest: ChangedManifest,
    files: string[],
  ): Promise<ImportToCheck[]> {
    const imports = await this.listImports(this.selectMentioning(dependency, manifest, files));
    return imports.filter(({ entry }) =>
      manifest.provides(dependency, manifest.manager.getModuleName(entry.specifier)),
    );
  }

  /** Settings name apps, middleware and plugins in strings. */
  async findNamingString(
    dependency: Dependency,
    manifest: ChangedManifest,
    files: string[],
  ): Promise<{ file: string; text: string } | undefined> {
    for (const file of this.selectMentioning(dependency, manifest, files)) {
      const text = (await this.readModuleStrings(file)).find((each) =>
        manifest.provides(dependency, manifest.manager.getModuleName(each)),
      );
      if (text) return { file, text };
    }
    return undefined;
  }

  private readonly readModuleStrings = memoizeByKey((file) =>
    withSyntaxTree(file, this.tree.readText(file) ?? '', listModuleStrings),
  );

  /** Spares the parser the files that cannot use the package. */
  private selectMentioning(
    dependency: Dependency,
    { diff, installation }: ChangedManifest,
    files: string[],
  ): string[] {
    const modules = installation.listModules(dependency);
    return files.filter(
      (file) =>
        detectLanguage(file) === diff.language &&
        (!modules || modules.some((module) => this.tree.readText(file)?.includes(module))),
    );
  }
}
