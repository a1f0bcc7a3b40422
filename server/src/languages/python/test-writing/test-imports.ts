// Adds the imports that a new Python test needs, without changing what any other test sees.
import path from 'node:path/posix';
import type { Node } from 'web-tree-sitter';
import type { NameValue } from '../../../model/runtime/value';
import { escapeRegExp } from '../../../model/strings';
import type { ImportContext, TestFileContext } from '../../shared/test-writing/test-draft';
import {
  type TextInsertion,
  insertIntoImportList,
  insertLinesAfter,
} from '../../shared/test-writing/text-insertion';
import { usesName } from '../../shared/test-writing/unique-names';
import { getField, getNamedChildren } from '../../shared/syntax/nodes';

/** A runner treats these names as tests, hooks or fixtures at the top level of a module. */
const RUNNER_COLLECTED_NAME = /^(test|pytest|set_?up|tear_?down|load_tests|__\w+__$)/i;

/** `local` stands for the dotted name `origin`. */
interface PythonImportBinding {
  local: string;
  origin: string;
  statement: Node;
}

export class PythonTestImports {
  /** Lines for the start of the test's own body. */
  readonly inlineImports: string[] = [];
  private readonly insertions: TextInsertion[] = [];
  private readonly libraries: string[] = [];
  /** Names that get a line of their own, by module. */
  private readonly addedImports = new Map<string, string[]>();
  private readonly references = new Map<string, string>();
  /** The imports that come before the first definition. */
  private readonly headerImports: Node[];
  private readonly bindings: PythonImportBinding[];
  private readonly module: string;

  constructor(
    private readonly root: Node,
    private readonly text: string,
    private readonly draft: ImportContext,
  ) {
    const statements = getNamedChildren(root);
    const end = statements.findIndex(({ type }) => type.endsWith('_definition'));
    this.headerImports = statements
      .slice(0, end < 0 ? undefined : end)
      .filter(({ type }) => type.includes('import_'));
    this.bindings = this.headerImports.flatMap((statement) => readImportBindings(statement, draft.file));
    this.module = inferModuleName(draft.sourceFile, draft);
  }

  /** Imports `pytest`, `unittest` or `asyncio`, and returns the name that refers to it. */
  importLibrary(name: string): string {
    const bound = this.bindings.find(({ origin }) => origin === name)?.local;
    if (!bound && !this.libraries.includes(name)) this.libraries.push(name);
    return bound ?? name;
  }

  /** Imports the subject, and returns the expression that refers to it. */
  importSubject(): string {
    return this.importName(this.module, this.draft.subject.name, this.draft.sourceFile);
  }

  importReference({ name, module, file = '' }: NameValue): string {
    const [first = '', ...rest] = name.split('.');
    const key = `${module ?? file} ${first}`;
    const known =
      this.references.get(key) ?? this.importName(module ?? inferModuleName(file, this.draft), first, file);
    this.references.set(key, known);
    return [known, ...rest].join('.');
  }

  private importName(module: string, name: string | undefined, file: string): string {
    if (!module.split('.').every((part) => /^[\p{L}_][\p{L}\p{N}_]*$/u.test(part))) {
      this.inlineImports.push('import runpy', '');
      return `runpy.run_path(${JSON.stringify(file)})${name ? `["${name}"]` : ''}`;
    }
    const known = this.findExistingImport(module, name);
    if (known) return known;
    if (!name) {
      this.inlineImports.push(`import ${module}`, '');
      return module;
    }

    const { isProven = false, subject } = this.draft;
    const siblings = this.headerImports.filter(
      (statement) => getSourceModule(statement, this.draft.file) === module,
    );
    const isSafeAtTop =
      isProven || (!subject.mayBeInvalid && (siblings.length > 0 || this.isPackageKnownToImport()));
    const list = siblings.length === 1 ? siblings[0] : undefined;
    const listInsertion =
      list && !this.usesOneImportPerLine() && insertIntoImportList(list, getImportedNameNodes(list), name);
    if (!isSafeAtTop || RUNNER_COLLECTED_NAME.test(name) || usesName(this.root, name)) {
      this.inlineImports.push(`from ${module} import ${name}`, '');
    } else if (listInsertion) this.insertions.push(listInsertion);
    else this.addedImports.set(module, [...(this.addedImports.get(module) ?? []), name].sort());
    return name;
  }

  private renderAddedImports(isProjectModule: boolean): string[] {
    return [...this.addedImports]
      .filter(
        ([module]) => (getTopLevelPackage(module) === getTopLevelPackage(this.module)) === isProjectModule,
      )
      .map(([module, names]) => `from ${module} import ${names.join(', ')}`)
      .sort();
  }

  /** Returns the insertions for the top of the file. */
  buildInsertions(): TextInsertion[] {
    const lines = this.libraries.sort().map((name) => `import ${name}`);
    const groups = [
      [...lines.filter((line) => line !== 'import pytest'), ...this.renderAddedImports(false)],
      lines.filter((line) => line === 'import pytest'),
    ];
    const libraries = groups.flatMap((group) => (group.length > 0 ? [...group, ''] : []));
    const added = this.renderAddedImports(true);
    const last = this.headerImports.at(-1);
    if (!last) return this.insertFirstImports([...libraries, ...added]);

    // Libraries come before the project's own modules.
    const ownPackages = [getTopLevelPackage(this.module), this.draft.file.split('/')[0]];
    const firstProjectImport = this.bindings.find(({ origin }) =>
      ownPackages.includes(getTopLevelPackage(origin)),
    )?.statement;
    const anchor = firstProjectImport?.startPosition.column === 0 ? firstProjectImport : undefined;
    const before =
      anchor && libraries.length > 0
        ? [{ offset: anchor.startIndex, text: `${libraries.join('\n')}\n` }]
        : [];
    const sorted = added.flatMap((line) => {
      const next = this.findNextImport(line);
      return next ? { offset: next.startIndex, text: `${line}\n` } : [];
    });
    const rest = [
      ...(anchor ? [] : libraries.filter(Boolean)),
      ...added.filter((line) => !this.findNextImport(line)),
    ];
    return [
      ...before,
      ...sorted,
      ...this.insertions,
      ...(rest.length > 0 ? [insertLinesAfter(this.text, last.endIndex, rest)] : []),
    ];
  }

  /** The first import of the same package that follows `line` in alphabetical order. */
  private findNextImport(line: string): Node | undefined {
    const samePackage = new RegExp(`^from ${escapeRegExp(getTopLevelPackage(this.module))}\\b`);
    return this.headerImports.find(
      ({ text, startPosition }) => startPosition.column === 0 && samePackage.test(text) && text > line,
    );
  }

  /** Inserts below the docstring, or below the opening comments, which may declare the encoding. */
  private insertFirstImports(lines: string[]): TextInsertion[] {
    const block = lines.join('\n').trimEnd();
    const [first] = getNamedChildren(this.root);
    const docstring =
      first?.type === 'expression_statement' && first.firstChild?.type === 'string' ? first : undefined;
    const headerEnd = docstring?.endIndex ?? /^(#.*\r?\n)*#.*/.exec(this.text)?.[0].length;
    if (headerEnd) return [insertLinesAfter(this.text, headerEnd, [block], 1)];
    return [{ offset: 0, text: this.text.trim() === '' ? `${block}\n` : `${block}\n\n\n` }];
  }

  private findExistingImport(module: string, name: string | undefined): string | undefined {
    const wanted = name ? `${module}.${name}` : module;
    for (const { local, origin } of this.bindings) {
      // A package may re-export the names of its modules.
      const isReexported =
        name !== undefined && origin.endsWith(`.${name}`) && module.startsWith(origin.slice(0, -name.length));
      if (origin === wanted || isReexported) return local;
      const isUsedThroughPackage =
        module.startsWith(`${origin}.`) && this.text.includes(`${local}.${name ?? ''}(`);
      if (origin === module || isUsedThroughPackage) return `${local}.${name ?? ''}`;
    }
    return undefined;
  }

  /**
   * Whether the example test already imports the source's package. A top-level import that fails would break
   * every test in the file, so one is only added with such a precedent.
   */
  private isPackageKnownToImport(): boolean {
    const { exampleTest, file, isSourceLoaded } = this.draft;
    if (
      !exampleTest ||
      !isSourceLoaded ||
      (exampleTest.file !== file && exampleTest.text.includes('sys.path'))
    ) {
      return false;
    }
    return importsPackage(exampleTest.text, getTopLevelPackage(this.module));
  }

  private usesOneImportPerLine(): boolean {
    const sources = this.headerImports.flatMap(
      (statement) => getSourceModule(statement, this.draft.file) ?? [],
    );
    return new Set(sources).size < sources.length;
  }
}

const getTopLevelPackage = (dotted: string): string => dotted.split('.')[0] ?? '';

function importsPackage(text: string, name: string): boolean {
  return [...text.matchAll(/^(?:from|import) +([^\s.,;]+)/gm)].some(([, imported]) => imported === name);
}

/** Infers the dotted name as the tests write it, or else from the outermost package or the source folder. */
export function inferModuleName(source: string, { exampleTest, project }: TestFileContext): string {
  const parts = source.replace(/(\/__init__)?\.pyw?$/, '').split('/');
  const starts = [
    parts.findIndex((part) => importsPackage(exampleTest?.text ?? '', part)),
    parts.findIndex(
      (part, index) =>
        part !== 'src' && project.exists([...parts.slice(0, index + 1), '__init__.py'].join('/')),
    ),
  ];
  // In `app/app/x.py` the outer folder is the project, and not a package.
  const start = starts.find((index) => index >= 0) ?? parts.lastIndexOf('src', -2) + 1;
  const outerIsProject = parts[start] === parts[start + 1] && starts[1] === start + 1;
  return parts.slice(outerIsProject ? start + 1 : start).join('.');
}

function getImportedNameNodes(statement: Node): Node[] {
  return statement.childrenForFieldName('name').filter((name) => name !== null);
}

/** Returns the module of a `from` import. A relative module is resolved from the repository's root. */
function getSourceModule(statement: Node, file: string): string | undefined {
  const [, dots, rest = ''] = /^(\.*)(.*)$/s.exec(getField(statement, 'module_name')?.text ?? '') ?? [];
  if (!dots) return rest || undefined;
  return path
    .join(file, '../'.repeat(dots.length), rest)
    .replace(/\/$/, '')
    .replace(/^src\//, '')
    .replaceAll('/', '.');
}

function readImportBindings(statement: Node, file: string): PythonImportBinding[] {
  const source = getSourceModule(statement, file);
  return getImportedNameNodes(statement).map((item) => {
    const name = (getField(item, 'name') ?? item).text;
    return {
      local: getField(item, 'alias')?.text ?? name,
      origin: source ? `${source}.${name}` : name,
      statement,
    };
  });
}
