// Adds the imports that a new JavaScript test needs, without changing what any other test sees.
import type { Node } from 'web-tree-sitter';
import type { NameValue } from '../../../model/runtime/value';
import type { ImportContext } from '../../shared/test-writing/test-draft';
import {
  type TextInsertion,
  insertIntoImportList,
  insertLinesAfter,
} from '../../shared/test-writing/text-insertion';
import { makeUniqueName, usesName } from '../../shared/test-writing/unique-names';
import { getNamedChildren } from '../../shared/syntax/nodes';
import { type JavaScriptImportStatement, readImportStatements } from './import-statements';
import { buildSpecifier, isFolderKnownToImport, providesExport } from './module-specifiers';

export interface JavaScriptCodeStyle {
  quote: (text: string) => string;
  /** A semicolon, or nothing. */
  semicolon: string;
  isEsm: boolean;
}

const RESERVED_TEST_NAME = /^(test|it|describe|expect|assert|suite|vi|jest|result)$/;

/** Such an import is kept with the others of its kind, above those of the project. */
const TEST_LIBRARY = /^(node:|@(jest|testing-library|vue)\/|(vitest|chai|react|react-dom|svelte)(\/|$))/;

export class JavaScriptTestImports {
  /** Lines for the start of the test's own body. */
  readonly inlineImports: string[] = [];
  private readonly insertions: TextInsertion[] = [];
  private readonly libraries = new Map<string, string[]>();
  private readonly addedImports: { specifier: string; names: [exported: string, local: string][] }[] = [];
  private readonly references = new Map<string, string>();
  private readonly imports: JavaScriptImportStatement[];

  constructor(
    private readonly root: Node,
    private readonly text: string,
    private readonly draft: ImportContext,
    private readonly style: JavaScriptCodeStyle,
  ) {
    this.imports = getNamedChildren(root).flatMap(readImportStatements);
  }

  /**
   * Imports `name` from the test runner or an assertion library. A file that uses it already has it,
   * perhaps as a global or in a way that is not read here, such as `require('chai').expect`.
   */
  importLibrary(name: string, specifier: string, exported = name): void {
    if (usesName(this.root, name)) return;
    if (exported !== name) {
      this.addedImports.push({ specifier, names: [[exported, name]] });
      return;
    }
    const related = this.imports.filter((existing) => existing.specifier === specifier);
    if (this.addToExistingImport(related, name, name)) return;
    this.libraries.set(specifier, [...new Set([...(this.libraries.get(specifier) ?? []), name])].sort());
  }

  /** Imports the subject, and returns the expression that refers to it. */
  importSubject(): string {
    return this.importName(this.draft.sourceFile, this.draft.subject);
  }

  importReference({ name, file = '', exported }: NameValue): string {
    const [first = '', ...rest] = name.split('.');
    const known = this.references.get(`${file} ${first}`) ?? this.importName(file, { name: first, exported });
    this.references.set(`${file} ${first}`, known);
    return [known, ...rest].join('.');
  }

  private importName(source: string, { name, exported = '*' }: { name?: string; exported?: string }): string {
    const isWholeModule = exported === 'module.exports';
    const related = this.imports.filter(({ specifier }) =>
      providesExport(this.draft, specifier, source, exported),
    );
    for (const { names } of related) {
      const bound = isWholeModule ? (names.get('default') ?? names.get('*')) : names.get(exported);
      if (bound) return bound;
    }
    const namespace = related.find(({ names }) => names.has('*'))?.names.get('*');
    if (namespace) return `${namespace}.${exported}`;

    const preferredName = name ?? 'loaded';
    const isTaken = (candidate: string): boolean =>
      RESERVED_TEST_NAME.test(candidate) || usesName(this.root, candidate);
    const local = isTaken(preferredName)
      ? makeUniqueName(`${preferredName}UnderTest`, isTaken)
      : preferredName;
    const wholeModuleName = this.style.isEsm ? 'default' : '*';
    const importedName = isWholeModule ? wholeModuleName : exported;
    if (
      importedName !== 'default' &&
      importedName !== '*' &&
      this.addToExistingImport(related, importedName, local)
    ) {
      return local;
    }

    const specifier = related[0]?.specifier ?? buildSpecifier(this.draft, source, this.style.isEsm);
    const isNamedImport = (imported: string | undefined): boolean =>
      imported !== 'default' && imported !== '*';
    const sibling = this.addedImports.find(
      (added) => added.specifier === specifier && isNamedImport(added.names[0]?.[0]),
    );
    if (!name || !(this.draft.isProven || related.length > 0 || isFolderKnownToImport(this.draft))) {
      this.inlineImports.push(this.renderImport(specifier, [[importedName, local]], 'inline'));
    } else if (sibling && isNamedImport(importedName)) sibling.names.push([importedName, local]);
    else this.addedImports.push({ specifier, names: [[importedName, local]] });
    return local;
  }

  /** Returns the insertions for the top of the file. */
  buildInsertions(): TextInsertion[] {
    const renderLibraries = (isTestLibrary: boolean): string[] =>
      [...this.libraries]
        .filter(([specifier]) => TEST_LIBRARY.test(specifier) === isTestLibrary)
        .map(([specifier, names]) =>
          this.renderImport(
            specifier,
            names.map((name) => [specifier === 'node:assert' ? '*' : name, name]),
          ),
        );
    const ofTestLibraries = renderLibraries(true);
    const others = [
      ...renderLibraries(false),
      ...this.addedImports.map(({ specifier, names }) => this.renderImport(specifier, names)),
    ];
    const lastLibrary = this.imports.findLast(({ specifier }) => TEST_LIBRARY.test(specifier));
    if (lastLibrary && lastLibrary !== this.imports.at(-1) && ofTestLibraries.length > 0)
      return [
        insertLinesAfter(this.text, lastLibrary.statement.endIndex, ofTestLibraries),
        ...this.insertBelowImports(others),
      ];
    const first = this.imports[0]?.statement;
    if (!lastLibrary && first?.startPosition.column === 0 && ofTestLibraries.length > 0)
      return [
        { offset: first.startIndex, text: `${ofTestLibraries.join('\n')}\n` },
        ...this.insertBelowImports(others),
      ];
    return this.insertBelowImports([...ofTestLibraries, ...others]);
  }

  private insertBelowImports(lines: string[]): TextInsertion[] {
    if (lines.length === 0) return this.insertions;
    // A docblock and directives only have an effect at the start of the file, so imports go below them.
    const code = getNamedChildren(this.root).find(
      (statement) => statement.type !== 'hash_bang_line' && statement.firstChild?.type !== 'string',
    );
    const last = this.imports.at(-1)?.statement ?? (code ? code.previousSibling : this.root.lastChild);
    if (last) return [...this.insertions, insertLinesAfter(this.text, last.endIndex, lines)];
    // Where the tests have a DOM, Vite compiles a component for the browser, which the server's renderer cannot run.
    const docblock =
      this.libraries.has('svelte/server') && this.draft.runner === 'vitest'
        ? ['// @vitest-environment node']
        : [];
    return [{ offset: 0, text: `${[...docblock, ...lines].join('\n')}\n${code ? '\n' : ''}` }];
  }

  private addToExistingImport(
    imports: JavaScriptImportStatement[],
    exported: string,
    local: string,
  ): boolean {
    const found = imports.find(({ list }) =>
      getNamedChildren(list).some(({ type }) => type !== 'rest_pattern'),
    );
    if (!found?.list) return false;
    const item = renderImportItem(exported, local, found.statement.type === 'import_statement');
    const insertion = insertIntoImportList(
      found.list,
      getNamedChildren(found.list).filter(({ type }) => type !== 'rest_pattern'),
      item,
    );
    if (insertion) this.insertions.push(insertion);
    return true;
  }

  private renderImport(
    specifier: string,
    names: [exported: string, local: string][],
    place?: 'inline',
  ): string {
    const { quote, semicolon, isEsm } = this.style;
    const isStatic = isEsm && !place;
    const [exported, local = ''] = names[0] ?? [];
    const list = `{ ${names.map((pair) => renderImportItem(...pair, isStatic)).join(', ')} }`;
    if (!isStatic) {
      const load = isEsm ? 'await import' : 'require';
      return `const ${exported === '*' ? local : list} = ${load}(${quote(specifier)})${semicolon}`;
    }
    let clause = list;
    if (exported === '*') clause = `* as ${local}`;
    if (exported === 'default') clause = local;
    return `import ${clause} from ${quote(specifier)}${semicolon}`;
  }
}

function renderImportItem(exported: string, local: string, inImport: boolean): string {
  return exported === local ? local : `${exported}${inImport ? ' as' : ':'} ${local}`;
}
