// Finds what one version of the source has and the other lacks: modules, their names, members, parameters and routes.
import { detectLanguage } from '../../../languages/detect-language';
import { getLanguage, querySyntax } from '../../../languages/registry';
import type { CallArguments, CodeReference } from '../../../languages/shared/analysis/code-references';
import { getBoundModule } from '../../../languages/shared/analysis/rewrite-imports';
import {
  findSourceDefinitions,
  findSourceRoutes,
  type SourceDefinition,
  type SourceRoute,
} from '../../../languages/shared/analysis/source-definitions';
import type { ImportedName } from '../../../languages/shared/imports/imported-name';
import { cacheAnalysis } from '../../../languages/shared/syntax/analysis-cache';
import { measureSimilarity } from '../../../languages/shared/syntax/normalize-syntax';
import type { ProjectTree } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import { memoizeByKey } from '../../../model/memoize';
import { escapeRegExp } from '../../../model/strings';
import { getModuleName, looksLikeTest } from '../../../workspace/files/path-patterns';
import { ExportIndex } from './export-index';
import type { ParsedTestFile } from './test-code-index';

/** The paths of a changed file in the version that tests come from, and in the version that they run on. */
export interface PathPair {
  from: string;
  to: string;
}

export interface Rename {
  name: string;
  /** The body is unchanged, or a test makes the same use of both. If not, it may as well be another definition. */
  isCertain: boolean;
}

interface SourceContents {
  definitions: SourceDefinition[];
  routes: SourceRoute[];
}

const MIN_RENAME_SIMILARITY = 0.7;
const ROUTE_PARAMETER = /<[^>]*>|\{[^}]*\}|:\w+/;
const ROUTE_LOOKUP = /^(reverse(_lazy)?|resolve_url|url_(path_)?for)$/;

const querySourceContents = cacheAnalysis('source contents', (file, text) =>
  querySyntax(file, text, (_, root) => ({
    definitions: findSourceDefinitions(root),
    routes: findSourceRoutes(root),
  })),
);

async function readSources(files: string[], tree: ProjectTree): Promise<SourceContents> {
  const contents: SourceContents = { definitions: [], routes: [] };
  for (const file of files) {
    const { definitions, routes } = await querySourceContents(file, tree.readText(file) ?? '');
    contents.definitions.push(...definitions);
    contents.routes.push(...routes);
  }
  return contents;
}

const getKey = ({ owner, name }: SourceDefinition): string => `${owner}.${name}`;

function subtractDefinitions(
  definitions: SourceDefinition[],
  others: SourceDefinition[],
): SourceDefinition[] {
  const keys = new Set(others.map(getKey));
  return definitions.filter((definition) => !keys.has(getKey(definition)));
}

function findRenames(removed: SourceDefinition[], added: SourceDefinition[]): Map<string, Rename> {
  const renames = new Map<string, Rename>();
  for (const { name, owner, body, parameters } of removed.filter((definition) => definition.body)) {
    const [best] = added
      .filter((other) => other.owner === (renames.get(owner)?.name ?? owner))
      .filter((other) => other.parameters?.positionalCount === parameters?.positionalCount)
      .map((other) => ({ other, similarity: measureSimilarity(body, other.body) }))
      .sort((a, b) => b.similarity - a.similarity);
    if (best && best.other.name !== name && best.similarity >= MIN_RENAME_SIMILARITY) {
      renames.set(name, { name: best.other.name, isCertain: best.other.body === body });
    }
  }
  return renames;
}

/** A router may be mounted under a prefix, so a path need only end with the route. */
function matchesRoute(text: string, key: string): boolean {
  if (!key.includes('/') || key === '/') return text === key;
  const pattern = key.split(ROUTE_PARAMETER).map(escapeRegExp).join('[^/]+');
  return new RegExp(`${key.startsWith('/') ? '' : '(^|/)'}${pattern}(\\?|$)`).test(text);
}

export class MissingCode {
  readonly renames: Map<string, Rename>;
  /** The strings that replace those of routes that are gone. */
  readonly routeRenames = new Map<string, string>();
  /** The definitions that no changed file has any longer. */
  readonly definitions: SourceDefinition[];
  readonly fromExports: ExportIndex;
  readonly toExports: ExportIndex;
  private readonly toDefinitionsByKey: Map<string, SourceDefinition[]>;

  private constructor(
    private readonly fromTree: ProjectTree,
    private readonly toTree: ProjectTree,
    private readonly sources: PathPair[],
    private readonly from: SourceContents,
    private readonly to: SourceContents,
  ) {
    this.definitions = subtractDefinitions(from.definitions, to.definitions);
    this.renames = findRenames(this.definitions, subtractDefinitions(to.definitions, from.definitions));
    this.toDefinitionsByKey = groupBy(to.definitions, getKey);
    this.fromExports = new ExportIndex(fromTree);
    this.toExports = new ExportIndex(toTree);
  }

  static async find(fromTree: ProjectTree, toTree: ProjectTree, sources: PathPair[]): Promise<MissingCode> {
    const from = await readSources(
      sources.map((paths) => paths.from),
      fromTree,
    );
    const to = await readSources(
      sources.map((paths) => paths.to),
      toTree,
    );
    return new MissingCode(fromTree, toTree, sources, from, to);
  }

  /** Whether the import, or the `members` of what it imports, is source code that only the first version has. */
  async lacksImport(
    { specifier, name }: ImportedName,
    importer: string,
    members: string[] = [],
  ): Promise<boolean> {
    const module = this.fromExports.resolveModule(specifier, importer);
    // Helpers travel with the tests.
    if (module && looksLikeTest(module) && !this.sources.some(({ from }) => from === module)) return false;
    const names = name ? [name, ...members] : members;
    return (
      (await this.fromExports.hasPath(specifier, names, importer)) &&
      !(await this.toExports.hasPath(specifier, names, importer))
    );
  }

  /** Whether the reference is to a missing module, or to a missing name of a module. `imports` are those of its file. */
  async lacksModuleName(
    { path, kind }: CodeReference,
    importer: string,
    imports: ImportedName[],
  ): Promise<boolean> {
    const [variable = '', ...members] = path;
    if (kind === 'dotted-string') return this.lacksImport({ specifier: variable }, importer, members);
    const named = imports.filter(({ local }) => local === variable);
    for (const imported of named) {
      const specifier = getBoundModule(getLanguage(importer), imported);
      if (await this.lacksImport({ ...imported, specifier }, importer, members)) return true;
    }
    if (named.length > 0 || kind !== 'variable') return false;
    for (const imported of imports.filter(({ local }) => local === '*')) {
      if (await this.lacksImport(imported, importer, path)) return true;
    }
    return false;
  }

  /** The import that gives a missing name in the other version: it was renamed, or its module was, or it moved. */
  async findReplacement(
    imported: ImportedName,
    importer: string,
    other?: ParsedTestFile,
  ): Promise<ImportedName | undefined> {
    const name = imported.name && (this.renames.get(imported.name)?.name ?? imported.name);
    const module = this.fromExports.resolveModule(imported.specifier, importer);
    const renamedModule = this.sources.find(({ from }) => from === module)?.to;
    const isSame = (candidate: ImportedName): boolean =>
      candidate.name === name &&
      (name !== undefined ||
        candidate.local === (this.renames.get(imported.local ?? '')?.name ?? imported.local) ||
        this.toExports.resolveModule(candidate.specifier, importer) === renamedModule);
    const { imports } = getLanguage(importer);
    const specifiers = [
      ...[imported, ...(other?.importedNames.filter(isSame) ?? [])].map(({ specifier }) => specifier),
      ...(await this.findNewModules(module, name)).map((file) =>
        imports.buildSpecifier(file, importer, imported.specifier, this.toTree),
      ),
    ];
    for (const specifier of specifiers) {
      if (await this.toExports.hasPath(specifier, name ? [name] : [], importer))
        return { ...imported, specifier, name };
    }
    // The import may give another name under the old alias.
    const aliased = other?.importedNames.find(({ local }) => local === imported.local);
    if (!name || !aliased?.name) return undefined;
    return (await this.toExports.hasPath(aliased.specifier, [aliased.name], importer)) ? aliased : undefined;
  }

  /** The files to which `module`, or its `name`, may have moved. */
  private async findNewModules(module: string | undefined, name: string | undefined): Promise<string[]> {
    const found: string[] = [];
    for (const { from, to } of this.sources) {
      if (!module || to === module || detectLanguage(to) !== detectLanguage(module)) continue;
      const isRenamed =
        from === module || (!this.fromTree.exists(to) && getModuleName(to) === getModuleName(module));
      const gainsName =
        name !== undefined &&
        name !== 'default' &&
        !(await this.fromExports.hasName(from, name)) &&
        (await this.toExports.hasName(to, name));
      if (isRenamed || gainsName) found.push(to);
    }
    return found;
  }

  /** The classes and objects that lack a member of this name. */
  listOwnersLacking(member: string): string[] {
    return this.definitions.filter(({ name, owner }) => owner && name === member).map(({ owner }) => owner);
  }

  /** Whether any class or object of the second version's source has a member of this name. */
  readonly hasMemberAnywhere = memoizeByKey(async (member): Promise<boolean> => {
    for (const file of this.toTree.paths.filter((path) => detectLanguage(path) && !looksLikeTest(path))) {
      if (!this.toTree.readText(file)?.includes(member)) continue;
      const { definitions } = await readSources([file], this.toTree);
      if (definitions.some(({ name, owner }) => owner && name === member)) return true;
    }
    return false;
  });

  /**
   * The functions that accept one of these arguments only in the first version. Unless the call crashed, a keyword
   * may still be read from an object of options.
   */
  listFunctionsLackingParameter(
    { keywords, positionalCount }: CallArguments,
    hasCrashed: boolean,
  ): { name: string; byKeyword: boolean }[] {
    return this.from.definitions.flatMap((definition) => {
      const { name, parameters: before } = definition;
      const versions = this.toDefinitionsByKey.get(getKey(definition));
      if (!before || !versions) return [];
      const isKept = (keyword: string): boolean =>
        versions.some(
          ({ parameters }) =>
            !parameters ||
            parameters.names.includes(keyword) ||
            (!hasCrashed && parameters.optionKeys.includes(keyword)),
        );
      const byKeyword = keywords.some((keyword) => before.names.includes(keyword) && !isKept(keyword));
      const byPosition =
        positionalCount <= before.positionalCount &&
        versions.every(({ parameters }) => parameters && parameters.positionalCount < positionalCount);
      return byKeyword || byPosition ? { name, byKeyword } : [];
    });
  }

  /** Whether the text matches a route that the second version lacks, even if it matches another one there. */
  lacksRouteKey(text: string): boolean {
    return this.from.routes.some(
      ({ key }) => matchesRoute(text, key) && !this.to.routes.some((other) => other.key === key),
    );
  }

  lacksRoute(callee: string, { strings }: CallArguments): boolean {
    return strings.some((text) => {
      const [before = [], after = []] = [this.from, this.to].map(({ routes }) =>
        routes
          .filter(({ key, isName }) => matchesRoute(text, key) && (!isName || ROUTE_LOOKUP.test(callee)))
          .map(({ method }) => method),
      );
      return after.length === 0 ? before.length > 0 : before.includes(callee) && !after.includes(callee);
    });
  }
}
