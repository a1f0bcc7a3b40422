// Answers questions about the code of one version of a project: what a name refers to, and what a class inherits.
// A file is parsed only when a question needs it.
import { detectLanguage } from '../../../languages/detect-language';
import { getLanguage } from '../../../languages/registry';
import type { ImportedName } from '../../../languages/shared/imports/imported-name';
import {
  type ClassDeclaration,
  type DottedName,
  type NameUsage,
  SELF,
} from '../../../languages/shared/removals/removal-support';
import {
  queryClasses,
  queryImportedNames,
  queryNameUsage,
  queryUnparsedSpans,
} from '../../../languages/source-queries';
import type { ProjectTree } from '../../../model/change';
import { memoizeByKey, memoizeByObject } from '../../../model/memoize';
import { containsSpan, LineIndex, type Span } from '../../../model/positions';
import type { Statement } from '../../../model/statement';
import { escapeRegExp } from '../../../model/strings';
import { indexBySpan } from '../../../model/span-index';
import { looksLikeTest } from '../../../workspace/files/path-patterns';
import { findSourceNamedLikeTests } from '../../../workspace/files/test-file-detection';
import { ImportGraph } from '../../../workspace/imports/import-graph';
import { type OutlinedText, outlineText } from '../analyze-files';
import { indexByBoundName, listModuleLevelStatements } from './removed-names';

export interface Definition {
  file: string;
  statement: Statement;
  /** The end of the dotted name, which names something inside the definition. */
  rest: DottedName;
}

export interface LocatedClass extends ClassDeclaration {
  file: string;
}

export interface Lineage {
  /** The class, followed by its ancestors in the project. */
  classes: LocatedClass[];
  /** A base comes from a package, or could not be found. */
  hasUnknownBase: boolean;
}

const MAX_REEXPORT_DEPTH = 6;

/** The statements that contain the span, outermost first. */
export function listEnclosingStatements(statements: Statement[], span: Span): Statement[] {
  const [outer] = indexBySpan(statements).findContaining(span);
  return outer ? [outer, ...listEnclosingStatements(outer.children, span)] : [];
}

const indexBindings = memoizeByObject((block: Statement[]) =>
  indexByBoundName(listModuleLevelStatements(block), 'names'),
);
const findBinding = (statements: Statement[], name: string): Statement | undefined =>
  indexBindings(statements).get(name);

/** Follows `rest` through the members of a class. */
function descend(file: string, statement: Statement, rest: DottedName): Definition {
  const [name, ...others] = rest;
  const member =
    name && statement.category.includes('class') ? findBinding(statement.children, name) : undefined;
  return member ? descend(file, member, others) : { file, statement, rest };
}

export class SourceIndex {
  readonly graph: ImportGraph;

  /** `outlines` are those that are known already. Their statements keep their identity. */
  constructor(
    readonly tree: ProjectTree,
    private readonly outlines: Map<string, OutlinedText>,
  ) {
    this.graph = new ImportGraph(tree);
  }

  readText(file: string): string {
    return this.tree.readText(file) ?? '';
  }

  readonly readOutline = memoizeByKey(
    async (file) => this.outlines.get(file) ?? outlineText(file, this.readText(file), this.tree),
  );

  private readonly readExports = memoizeByKey(async (file) =>
    indexByBoundName(listModuleLevelStatements((await this.readOutline(file)).outline.statements), 'exports'),
  );

  readonly readClasses = memoizeByKey(async (file): Promise<LocatedClass[]> =>
    (await queryClasses(file, this.readText(file))).map((declaration) => ({ ...declaration, file })),
  );

  readonly readImportedNames = memoizeByKey((file) => queryImportedNames(file, this.readText(file)));

  /** The lines that the grammar could not read. Any word in them may be a use. */
  readonly readUnparsedLines = memoizeByKey(async (file): Promise<Span[]> => {
    const spans = await queryUnparsedSpans(file, this.readText(file));
    const lines = new LineIndex(this.readText(file));
    return spans.map((span) => {
      const { start, end } = lines.toRange(span);
      return {
        start: lines.toOffset({ line: start.line, column: 0 }),
        end: lines.toOffset({ line: end.line + 1, column: 0 }),
      };
    });
  });

  async findUnparsedWord(file: string, word: string): Promise<Span | undefined> {
    const text = this.readText(file);
    return (await this.readUnparsedLines(file)).find(({ start, end }) =>
      createWordPattern([word]).test(text.slice(start, end)),
    );
  }

  readNameUsage(file: string, names: string[]): Promise<NameUsage> {
    return queryNameUsage(file, this.readText(file), names);
  }

  /** The files in the language of `file` whose text has one of `words`. Only these need to be parsed. */
  listMentioningFiles(file: string, words: string[]): string[] {
    const pattern = createWordPattern(words);
    const language = detectLanguage(file);
    return this.tree.paths.filter(
      (other) => detectLanguage(other) === language && pattern.test(this.readText(other)),
    );
  }

  /** Leaves out tests, which fail by themselves if they use what is gone. */
  async filterSourceFiles(files: string[]): Promise<string[]> {
    const namedLikeTests = await findSourceNamedLikeTests(files.filter(looksLikeTest), this.tree);
    return files.filter((file) => !looksLikeTest(file) || namedLikeTests.has(file));
  }

  /** Finds the statement that defines a name which `file` uses at `span`, following imports. */
  async resolve(file: string, name: DottedName, span: Span): Promise<Definition | undefined> {
    const [first, ...rest] = name;
    if (!first) return undefined;
    const { statements } = (await this.readOutline(file)).outline;
    const scopes = listEnclosingStatements(statements, span).reverse();
    if (first === SELF) {
      const owner = scopes.find(({ category }) => category.includes('class'));
      const member = owner && descend(file, owner, rest);
      return member?.statement === owner ? undefined : member;
    }
    const local = [...scopes.map(({ children }) => children), statements]
      .map((block) => findBinding(block, first))
      // `class View(View)` inherits from an imported class.
      .find((found) => found && found.binding?.kind !== 'method' && !containsSpan(found.head, span));
    return local && local.binding?.kind !== 'import'
      ? descend(file, local, rest)
      : this.resolveImported(file, name, 0);
  }

  /** The dotted names by which `file` refers to the module `target` as a whole. */
  async listModuleAliases(file: string, target: string): Promise<string[]> {
    const { imports } = getLanguage(target);
    return (await this.readImportedNames(file)).flatMap((imported) => {
      const { specifier, name, local } = imported;
      const isWhole = name === undefined || imports.isSubmoduleName?.(name, target);
      if (!local || local === '*' || !isWhole || !this.graph.resolveBinding(imported, file).includes(target))
        return [];
      return name === undefined && specifier.startsWith(`${local}.`) ? specifier : local;
    });
  }

  /** Whether the module itself, or one that it re-exports, has the name. */
  async provides(file: string, name: string, depth = 0): Promise<boolean> {
    return (await this.readExports(file)).has(name) || this.providesThroughWildcard(file, name, depth);
  }

  async providesThroughWildcard(file: string, name: string, depth = 0): Promise<boolean> {
    if (depth >= MAX_REEXPORT_DEPTH) return false;
    for (const imported of (await this.readImportedNames(file)).filter(({ local }) => local === '*')) {
      for (const target of this.graph.resolveBinding(imported, file)) {
        if (await this.provides(target, name, depth + 1)) return true;
      }
    }
    return false;
  }

  private async resolveImported(
    file: string,
    name: DottedName,
    depth: number,
  ): Promise<Definition | undefined> {
    if (depth >= MAX_REEXPORT_DEPTH) return undefined;
    const imports = (await this.readImportedNames(file)).filter(
      ({ local }) => local === name[0] || local === '*',
    );
    for (const imported of imports) {
      for (const target of this.graph.resolveBinding(imported, file).filter((other) => other !== file)) {
        for (const exported of listExportedNames(imported, name, target)) {
          const found = await this.resolveExported(target, exported, depth);
          if (found) return found;
        }
      }
    }
    return undefined;
  }

  private async resolveExported(
    file: string,
    name: DottedName,
    depth: number,
  ): Promise<Definition | undefined> {
    const [first, ...rest] = name;
    if (!first) return undefined;
    const { statements } = (await this.readOutline(file)).outline;
    const statement =
      findBinding(statements, first) ??
      statements.find(({ binding }) => binding?.kind === 'definition' && binding.exports.includes(first));
    return statement && statement.binding?.kind !== 'import'
      ? descend(file, statement, rest)
      : this.resolveImported(file, name, depth + 1);
  }

  /** The class that the definition is, if it is one. */
  async findClass({ file, statement }: Definition): Promise<LocatedClass | undefined> {
    const names = [...(statement.binding?.names ?? []), ...(statement.binding?.exports ?? [])];
    return (await this.readClasses(file)).find(
      ({ name, span }) => names.includes(name) && containsSpan(statement.span, span),
    );
  }

  async findEnclosingClass(file: string, span: Span): Promise<LocatedClass | undefined> {
    const enclosing = (await this.readClasses(file)).filter((declaration) =>
      containsSpan(declaration.span, span),
    );
    return enclosing.sort((a, b) => b.span.start - a.span.start)[0];
  }

  async findLineage(declaration: LocatedClass): Promise<Lineage> {
    const classes = new Set([declaration]);
    let hasUnknownBase = false;
    for (const { file, bases, span } of classes) {
      for (const name of bases) {
        const definition = await this.resolve(file, name, { start: span.start, end: span.start });
        const base = definition?.rest.length === 0 ? await this.findClass(definition) : undefined;
        if (base) classes.add(base);
        else hasUnknownBase = true;
      }
    }
    return { classes: [...classes], hasUnknownBase };
  }
}

export function createWordPattern(words: string[]): RegExp {
  return new RegExp(`(?<![\\w$])(${words.map(escapeRegExp).join('|')})(?![\\w$])`);
}

/** What a dotted name that starts with an import may be called in the imported file, likeliest first. */
function listExportedNames(imported: ImportedName, name: DottedName, target: string): DottedName[] {
  const rest = name.slice(1);
  if (imported.local === '*') return [name];
  if (imported.name !== undefined) {
    const isSubmodule = getLanguage(target).imports.isSubmoduleName?.(imported.name, target);
    return [isSubmodule ? rest : [imported.name, ...rest]];
  }
  // `import a.b` is used as `a.b.name`. A default import stands for one export, and not for the module.
  const modulePath = imported.specifier.split('.');
  const spellsModulePath = modulePath.every((part, index) => part === name[index]);
  return [spellsModulePath ? name.slice(modulePath.length) : rest, ['default', ...rest], name];
}
