// Guesses from imports and names which changed sources a test file exercises, for when no run shows it.
import path from 'node:path/posix';
import { getLanguage } from '../../languages/registry';
import { findFunctionsOutermostFirst } from '../../languages/shared/syntax/named-functions';
import { containsSpan, type Span } from '../../model/positions';
import { getModuleName } from '../../workspace/files/path-patterns';
import type { AuditImportGraph } from './audit-import-graph';
import { type AuditedFile, findEditedWords, listTestableStatements } from './audited-file';
import type { ChangedTestFile } from './changed-test-file';

/** Code that matches this can run the project in a way that its imports do not show. */
const INDIRECT_ACCESS =
  /\b(subprocess|child_process|execa|pexpect|runpy|pytester|testdir|importlib|playwright|puppeteer|cy\.visit)\b|\bself\.client\b/;
/** A name of several words is unlikely to appear in two files by chance. */
const COMPOUND_IDENTIFIER = /[a-z][A-Z_]./;
const TEST_FILE_AFFIXES = /^test[-_]|([-_.](test|spec)s?)?(\.\w+)+$/g;

const stripCaseAndSeparators = (name: string): string => name.toLowerCase().replace(/[-_.]/g, '');

export function isTestNamedAfterSource(test: string, source: string): boolean {
  const subject = path.basename(test).replace(TEST_FILE_AFFIXES, '');
  return stripCaseAndSeparators(subject) === stripCaseAndSeparators(getModuleName(source));
}

/** Whether the file exports a function that declares tests, to which other files pass the code to test. */
function isSharedSuite({ code, auditedFile }: ChangedTestFile): boolean {
  const { text } = auditedFile.candidate.lines;
  const isExported = ({ start }: Span): boolean =>
    /^(export |module\.exports|exports\.)/.test(text.slice(text.lastIndexOf('\n', start) + 1));
  return code.definitions.some(
    ({ kind, span }) =>
      kind === 'function' && code.tests.some((test) => containsSpan(span, test.span)) && isExported(span),
  );
}

function mayRunAnySource(file: ChangedTestFile, importGraph: AuditImportGraph): boolean {
  if (isSharedSuite(file) || INDIRECT_ACCESS.test(file.auditedFile.candidate.lines.text)) return true;
  return importGraph
    .listTestAndSupportFiles(file.path)
    .filter((supportFile) => !getLanguage(supportFile).auditConventions?.isSharedFixtureFile?.(supportFile))
    .some((supportFile) => INDIRECT_ACCESS.test(importGraph.project.readText(supportFile) ?? ''));
}

function initializesReachablePackage(source: string, reachable: Set<string>): boolean {
  if (!getLanguage(source).auditConventions?.isPackageInitializer?.(source)) return false;
  return [...reachable].some((file) => file.startsWith(`${path.dirname(source)}/`));
}

/** Plugins and globals are used without an import, so the distinctive name of a changed function is a link too. */
function namesChangedFunction(namesInTest: Set<string>, source: AuditedFile): boolean {
  return listTestableStatements(source)
    .flatMap((statement) => findFunctionsOutermostFirst(source, statement).slice(0, 1))
    .map(({ name }) => name.split('.')[0] ?? '')
    .some((name) => COMPOUND_IDENTIFIER.test(name) && namesInTest.has(name));
}

/** A test that drops a name, such as an option, which the source's edit also touches has followed that edit. */
function editsAnyName(source: AuditedFile, droppedNames: string[]): boolean {
  if (droppedNames.length === 0) return false;
  const editedWords = findEditedWords(source);
  return droppedNames.some((name) => editedWords.has(name));
}

export async function inferLinkedSources(
  file: ChangedTestFile,
  sources: AuditedFile[],
  importGraph: AuditImportGraph,
): Promise<Set<AuditedFile>> {
  const directImports = importGraph.listDirectImports(file.path);
  const isDirectlyLinked = (source: AuditedFile): boolean =>
    directImports.includes(source.path) || isTestNamedAfterSource(file.path, source.path);
  if (sources.every(isDirectlyLinked)) return new Set(sources);

  const names = new Set(file.code.names.map(({ name }) => name));
  const reachable = await importGraph.findReachableFiles(file.path, file.code.importedNames, names);
  if (mayRunAnySource(file, importGraph)) return new Set(sources);

  const droppedNames = [...findEditedWords(file.auditedFile)].filter(
    (word) =>
      COMPOUND_IDENTIFIER.test(word) && !names.has(word) && file.auditedFile.base.lines.text.includes(word),
  );
  return new Set(
    sources.filter(
      (source) =>
        !source.after ||
        isDirectlyLinked(source) ||
        reachable.has(source.path) ||
        initializesReachablePackage(source.path, reachable) ||
        namesChangedFunction(names, source) ||
        editsAnyName(source, droppedNames),
    ),
  );
}
