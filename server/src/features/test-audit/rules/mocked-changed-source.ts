// The audit rule `mocked-changed-source`: a changed test replaces the changed code with a mock, so it does not run
// that code.
import { getLanguage } from '../../../languages/registry';
import type { NamedFunction } from '../../../languages/shared/syntax/named-functions';
import type {
  MockTarget,
  ParsedTestCase,
  TestCodeAnalysis,
} from '../../../languages/shared/test-audit/test-code';
import { findFunctionsOutermostFirst } from '../../../languages/shared/syntax/named-functions';
import type { AuditFinding } from '../../../model/results/test-audit';
import type { Statement } from '../../../model/statement';
import { containsSpan, type Span } from '../../../model/positions';
import { escapeRegExp } from '../../../model/strings';
import { toFindingLocation, listTestSpans, type ChangedTestFile } from '../changed-test-file';
import { type AuditedFile, listTestableStatements, needsTest } from '../audited-file';
import { findHookSpans, findUsedDefinitions } from '../test-code-queries';
import type { AuditContext } from '../audit-context';
import { isTestNamedAfterSource } from '../inferred-links';
import type { AuditImportGraph } from '../audit-import-graph';

/** What a mock replaces in one of the project's modules. */
interface MockedMember {
  module: string;
  /** The names that lead from the module to the member. Empty when the whole module is replaced. */
  path: string[];
  /** The path may lack its first names, since what a module exports whole has a different name inside the module. */
  isPartialPath: boolean;
}

/** Takes the longest start of a dotted path that names one of the project's modules. */
function resolveDottedPath(path: string[], importer: string, importGraph: AuditImportGraph): MockedMember[] {
  for (let length = path.length - 1; length > 0; length--) {
    // A relative specifier may already end in a dot.
    const specifier = path
      .slice(0, length)
      .reduce((dotted, name) => (dotted.endsWith('.') ? dotted + name : `${dotted}.${name}`));
    const [module] = importGraph.resolveBinding({ specifier }, importer);
    if (module) return [{ module, path: path.slice(length), isPartialPath: false }];
  }
  return [];
}

function resolveMock(mock: MockTarget, file: ChangedTestFile, importGraph: AuditImportGraph): MockedMember[] {
  if (mock.kind === 'module') {
    const paths = mock.only?.map((name) => [name]) ?? [[]];
    return importGraph
      .resolveBinding(mock, file.path)
      .flatMap((module) => paths.map((path) => ({ module, path, isPartialPath: false })));
  }
  const path = mock.path.filter((name) => name !== 'prototype');
  if (mock.kind === 'dotted') return resolveDottedPath(path, file.path, importGraph);

  const imported = file.code.importedNames.find(({ local }) => local === path[0]);
  if (!imported) return [];
  const dottedPath = getLanguage(file.path).auditConventions?.toDottedPath?.(path, imported);
  if (dottedPath) return resolveDottedPath(dottedPath, file.path, importGraph);
  const pathInModule = imported.name ? [imported.name, ...path.slice(1)] : path.slice(1);
  return importGraph
    .resolveBinding(imported, file.path)
    .map((module) => ({ module, path: pathInModule, isPartialPath: true }));
}

/** The changed statements of `source` that cannot run while the mock is active. */
async function findMockedStatements(
  mock: MockTarget,
  file: ChangedTestFile,
  source: AuditedFile,
  importGraph: AuditImportGraph,
): Promise<Statement[]> {
  for (const { module, path, isPartialPath } of resolveMock(mock, file, importGraph)) {
    const [exportedName] = path;
    if (module !== source.path) {
      const origins = exportedName ? await importGraph.findReexportOrigins(module, exportedName) : [];
      if (!origins.includes(source.path)) continue;
    }
    const target = `${path.join('.')}.`;
    const isReplaced = ({ name }: NamedFunction): boolean =>
      `${name}.`.startsWith(target) || (isPartialPath && `.${name}.`.endsWith(`.${target}`));
    const mocked = listTestableStatements(source).filter(
      (statement) => !exportedName || findFunctionsOutermostFirst(source, statement).some(isReplaced),
    );
    if (mocked.length > 0) return mocked;
  }
  return [];
}

/** Whether the test saves the real function and the mock calls it. */
function isSpy(mock: MockTarget, text: string): boolean {
  if (mock.kind === 'module') return false;
  const member = escapeRegExp(mock.path.at(-1) ?? '');
  const savesOriginal = new RegExp(`(\\w+) ?= ?[\\w.]*\\b${member}(\\.bind\\(.*)?[;,)\\r\\n]`, 'g');
  const isCalledOrPassed = (variable: string): boolean =>
    new RegExp(`\\b${variable}(\\.call|\\.apply)?\\(|=${variable}\\b`).test(text);
  return [...text.matchAll(savesOriginal)].some(
    ([, variable = '']) => variable === 'side_effect' || isCalledOrPassed(variable),
  );
}

/** Whether the mock is in the test, in its set-up or helpers, or outside all tests and helpers. */
function isMockActiveInTest(mock: MockTarget, test: ParsedTestCase, code: TestCodeAnalysis): boolean {
  const containsMock = (span: Span): boolean => containsSpan(span, mock.span);
  const testsAndHelpers = [...code.tests.flatMap(listTestSpans), ...code.definitions.map(({ span }) => span)];
  const testAndSetup = [...listTestSpans(test), ...findHookSpans(code, test, 'setup')];
  return (
    !testsAndHelpers.some(containsMock) ||
    testAndSetup.some(containsMock) ||
    findUsedDefinitions(code, testAndSetup).some(({ span }) => containsMock(span))
  );
}

/** Whether the source's own test file changed too and runs the real code. The tests of its callers may then mock it. */
async function isTestedElsewhere(
  { testFiles, links, importGraph }: AuditContext,
  file: ChangedTestFile,
  source: AuditedFile,
): Promise<boolean> {
  for (const other of testFiles) {
    if (other === file || !isTestNamedAfterSource(other.path, source.path)) continue;
    const mocked = await Promise.all(
      other.code.mocks.map((mock) => findMockedStatements(mock, other, source, importGraph)),
    );
    if (mocked.flat().length > 0) continue;
    if (other.changedTests.some((test) => links.isLinked(other, test, source))) return true;
  }
  return false;
}

/** The first changed source that the mock keeps a changed test from running. */
async function findMockedSource(
  context: AuditContext,
  file: ChangedTestFile,
  mock: MockTarget,
): Promise<AuditedFile | undefined> {
  if (isSpy(mock, file.auditedFile.candidate.lines.text)) return undefined;
  const tests = file.changedTests.filter((test) => isMockActiveInTest(mock, test, file.code));
  if (tests.length === 0) return undefined;
  for (const source of context.sources.filter(needsTest)) {
    const mocked = await findMockedStatements(mock, file, source, context.importGraph);
    if (mocked.length === 0) continue;
    const inFunctions = mocked.filter(
      (statement) => findFunctionsOutermostFirst(source, statement).length > 0,
    );
    const ranAnyway = tests.every((test) => context.links.ranAnyStatement(file, test, source, inFunctions));
    if (!ranAnyway && !(await isTestedElsewhere(context, file, source))) return source;
  }
  return undefined;
}

export async function findMockedChangedSource(context: AuditContext): Promise<AuditFinding[]> {
  const findings: AuditFinding[] = [];
  for (const file of context.testFiles) {
    for (const mock of file.code.mocks) {
      const source = await findMockedSource(context, file, mock);
      if (!source) continue;
      const target = mock.kind === 'module' ? source.path : `\`${mock.path.at(-1) ?? ''}\` of ${source.path}`;
      findings.push({
        code: 'mocked-changed-source',
        ...toFindingLocation(file, mock.span),
        severity: 'high',
        message: `This replaces ${target}, which the change edits, so the test does not run the new code. Call the real code, and mock only what it depends on.`,
      });
    }
  }
  return findings;
}
