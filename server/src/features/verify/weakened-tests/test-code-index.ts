// Reads the test files of one version of the project, and finds the code that a test uses outside its own body.
import { detectLanguage } from '../../../languages/detect-language';
import { querySyntax } from '../../../languages/registry';
import {
  type CodeReference,
  findCodeReferences,
  findMemberWrites,
  listDeferredSpans,
} from '../../../languages/shared/analysis/code-references';
import type { DeclaredTest } from '../../../languages/shared/analysis/declared-test';
import {
  findImportStatementNames,
  type ImportStatement,
} from '../../../languages/shared/analysis/rewrite-imports';
import { listTestCalls, type TestCall } from '../../../languages/shared/analysis/test-body-summary';
import { cacheAnalysis } from '../../../languages/shared/syntax/analysis-cache';
import type { TestCodeAnalysis } from '../../../languages/shared/test-audit/test-code';
import type { ProjectTree } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import { memoizeByKey } from '../../../model/memoize';
import { containsSpan, LineIndex, type Span } from '../../../model/positions';
import type { TestResult } from '../../../model/runtime/run-protocol';
import { listFolderSetupFiles } from '../../../workspace/files/folder-setup-files';
import { getModuleName, looksLikeTest } from '../../../workspace/files/path-patterns';
import { ImportGraph } from '../../../workspace/imports/import-graph';
import { findDeclarations } from '../suite/parameterized-tests';

export interface ParsedTestFile extends Pick<
  TestCodeAnalysis,
  'definitions' | 'importedNames' | 'mocks' | 'signals'
> {
  path: string;
  lines: LineIndex;
  tests: DeclaredTest[];
  references: CodeReference[];
  imports: ImportStatement[];
  memberWrites: { variable: string; span: Span }[];
  /** The code that does not run while the file loads. */
  deferredSpans: Span[];
}

export interface LocatedTest {
  file: ParsedTestFile;
  test: DeclaredTest;
}

export interface ReachedReference {
  file: ParsedTestFile;
  reference: CodeReference;
  /** The place in the test that leads to the reference. Undefined for set-up code that the test does not name. */
  origin?: Span;
}

const queryTestFile = cacheAnalysis('test file', (path, text) =>
  querySyntax(path, text, (language, root) => {
    const { definitions, importedNames, mocks, signals } = language.analyzeTestCode(root);
    const tests = language.findTests(root);
    const testSpans = tests.map(({ span }) => span);
    return {
      tests,
      definitions,
      importedNames,
      mocks,
      signals,
      references: findCodeReferences(root),
      imports: findImportStatementNames(language, root),
      memberWrites: findMemberWrites(root),
      deferredSpans: listDeferredSpans(root, testSpans),
    };
  }),
);

export class TestCodeIndex {
  readonly graph: ImportGraph;

  constructor(readonly tree: ProjectTree) {
    this.graph = new ImportGraph(tree);
  }

  /** Undefined for a file that is missing, or in no supported language. */
  readonly read = memoizeByKey(async (path): Promise<ParsedTestFile | undefined> => {
    const text = detectLanguage(path) && this.tree.readText(path);
    if (text === undefined) return undefined;
    return { path, lines: new LineIndex(text), ...(await queryTestFile(path, text)) };
  });

  /** A test that was compiled before it ran is reported under the compiled file. */
  readonly findSourceFile = memoizeByKey((path): string => {
    if (this.tree.isListed(path)) return path;
    const isSource = (other: string): boolean =>
      looksLikeTest(other) && getModuleName(other) === getModuleName(path);
    const sources = this.tree.paths.filter(isSource);
    return sources.length === 1 ? (sources[0] ?? path) : path;
  });

  async locate(result: TestResult): Promise<LocatedTest | undefined> {
    const file = await this.read(this.findSourceFile(result.file));
    if (!file) return undefined;
    const tests = findDeclarations(result, file.tests);
    const line = result.failure?.line ?? 0;
    const holdsFailure = ({ span }: DeclaredTest): boolean => {
      const { start, end } = file.lines.toRange(span);
      return start.line <= line && line <= end.line;
    };
    const test = tests.find(holdsFailure) ?? tests[0];
    return test && { file, test };
  }

  /** The calls for each row. A helper or a library that only receives the result of another call is left out. */
  async listCalls({ file, test }: LocatedTest): Promise<TestCall[][]> {
    const { path, lines, definitions, importedNames } = file;
    const outsideSource = new Set<string | undefined>([
      ...definitions.filter(({ kind }) => kind === 'function').map(({ name }) => name),
      ...importedNames
        .filter((imported) => this.graph.resolveBinding(imported, path).every(looksLikeTest))
        .flatMap(({ local }) => local ?? []),
    ]);
    const rows = await querySyntax(path, lines.text, (_, root) => listTestCalls(root, test));
    return rows.map((calls) => calls.filter(({ wrapper }) => !outsideSource.has(wrapper)));
  }

  /** The references in `span`, and in the helpers, fixtures, values and set-up code that it uses. */
  async listReachedReferences(file: ParsedTestFile, span: Span): Promise<ReachedReference[]> {
    const files = [file, ...(await this.listSupportFiles(file))];
    const definitions = files.flatMap((owner) =>
      owner.definitions.map((definition) => ({ owner, ...definition })),
    );
    const unvisited = groupBy(definitions, ({ name }) => name);
    const listIn = (owner: ParsedTestFile, outer: Span): CodeReference[] =>
      owner.references.filter((reference) => containsSpan(outer, reference.span));

    const reached: ReachedReference[] = [];
    const visit = (owner: ParsedTestFile, reference: CodeReference, origin: Span | undefined): void => {
      reached.push({ file: owner, reference, origin });
      const named = unvisited.get(reference.name) ?? [];
      unvisited.delete(reference.name);
      for (const definition of named) {
        for (const inner of listIn(definition.owner, definition.span)) visit(definition.owner, inner, origin);
      }
    };
    const own = listIn(file, span).sort((a, b) => a.span.start - b.span.start);
    for (const reference of own) visit(file, reference, reference.span);
    for (const { owner, scope, span: setup } of definitions) {
      if (!scope || (owner === file && !containsSpan(scope, span))) continue;
      for (const reference of listIn(owner, setup)) visit(owner, reference, undefined);
    }
    return reached;
  }

  private async listSupportFiles({ path, importedNames }: ParsedTestFile): Promise<ParsedTestFile[]> {
    const helpers = importedNames
      .flatMap((name) => this.graph.resolveBinding(name, path))
      .filter(looksLikeTest);
    const files: ParsedTestFile[] = [];
    for (const other of new Set([...listFolderSetupFiles(path), ...helpers])) {
      const file = other === path ? undefined : await this.read(other);
      if (file) files.push(file);
    }
    return files;
  }
}
