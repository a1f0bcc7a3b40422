// Defines a changed file of code as the test audit sees it, and decides which of its edits need a test.
import type { NamedFunction } from '../../languages/shared/syntax/named-functions';
import type { LineHunk } from '../../languages/shared/analysis/line-diff';
import type { ComparedVersions } from '../../languages/shared/test-audit/audit-conventions';
import type { ClassifiedFile } from '../../model/change';
import type { Statement } from '../../model/statement';
import type { LineIndex } from '../../model/positions';
import { memoizeByObject } from '../../model/memoize';
import { isAuxiliaryPath } from '../../workspace/files/path-patterns';

export interface AuditedFile extends ClassifiedFile, ComparedVersions {
  hunks: LineHunk[];
  functions: NamedFunction[];
}

const UNTESTED_TOOLING_PATH =
  /^(scripts?|tools|tasks|build|perf(ormance)?|coverage)\/|(^|\/)(\.[^/]+|migrations)(\/|$)|(^|\/)(setup|noxfile|manage|gulpfile|Gruntfile|karma\.\w+)\.\w+$|\.(conf(ig)?|stories|bench)\.\w+$/;
const TYPE_TEST_PATH = /(^|\/)(typings|test-d|dtslint)\/|[-.](tests|tst)\.[cm]?tsx?$/;
const TRANSLATION_PATH = /(^|\/)(locales?|i18n|l10n|translations)\//;
const COMMONJS_REEXPORT =
  /^\(expression_statement \(assignment_expression \(member_expression (exports|module) \. \w+ \) = \(call_expression require \(arguments [^()]+\)( \))+$/;
const GENERATED_FILE_HEADER =
  /^\s*(#|\/\/|\/?\*).*(@generated|\b(auto-?)?generated (by|from|with|file)\b|\bdo not (edit|modify)\b)/im;
const DIRECTIVE = /^\(\w+ "use \w+" \)$/;
const DOCSTRING_OR_DEBUG_LOG = /^([\w.]+\.__doc__ = |([\w.]*log(ger|ging)?\.)?debug\()/i;
const METADATA_NAME = /^(__\w+__|_*version)$/i;

/** Some projects commit the output of their build. */
export const isBuildOutput = (file: string): boolean => /(^|\/)dist\/|\.(min|umd|bundle)\.js$/.test(file);

/** Whether a project's suite is expected to test the file. */
export const isProductionCode = (file: string): boolean =>
  !UNTESTED_TOOLING_PATH.test(file) && !TYPE_TEST_PATH.test(file) && !isAuxiliaryPath(file);

/** Whether the statement is an import, a re-export, a directive, or a constant such as `__version__`. */
export function isImportOrMetadata({ binding, normalizedSyntax, category }: Statement): boolean {
  if (binding?.kind === 'import' || category.includes('import')) return true;
  if (DIRECTIVE.test(normalizedSyntax) || COMMONJS_REEXPORT.test(normalizedSyntax)) return true;
  if (binding?.kind !== 'variable') return false;
  return (
    binding.names.every((name) => METADATA_NAME.test(name)) &&
    !/\((call|arrow|function)/.test(normalizedSyntax)
  );
}

function isDocstringOrDebugLog({ head }: Statement, { text }: LineIndex): boolean {
  return DOCSTRING_OR_DEBUG_LOG.test(text.slice(head.start, head.end));
}

/** The changed statements for which the audit may ask for a test. */
export const listTestableStatements = memoizeByObject(
  ({ changed, path, candidate }: AuditedFile): Statement[] => {
    // A test of a table of translations could only repeat the table.
    const isTranslationTable = (statement: Statement): boolean =>
      TRANSLATION_PATH.test(path) &&
      candidate.outline.statements.includes(statement) &&
      /\((object|dictionary) /.test(statement.normalizedSyntax) &&
      statement.binding?.kind !== 'definition';
    return changed
      .map(({ statement }) => statement)
      .filter(
        (statement) =>
          statement.exclusionLine === undefined &&
          !isImportOrMetadata(statement) &&
          !isTranslationTable(statement) &&
          !isDocstringOrDebugLog(statement, candidate.lines),
      );
  },
);

export function needsTest(source: AuditedFile): boolean {
  if (source.after === undefined || !isProductionCode(source.path)) return false;
  // For a generated file, it is the generator that needs the test.
  if (GENERATED_FILE_HEADER.test(source.candidate.lines.text.slice(0, 300))) return false;
  const isLogic = (removed: Statement): boolean =>
    !removed.binding && !isDocstringOrDebugLog(removed, source.base.lines);
  return listTestableStatements(source).length > 0 || source.removed.flat().some(isLogic);
}

function collectWords({ text }: LineIndex, ranges: { line: number; count: number }[]): Set<string> {
  const allLines = text.split('\n');
  const selected = ranges.flatMap(({ line, count }) => allLines.slice(line - 1, line - 1 + count));
  return new Set(selected.join('\n').match(/\w+/g));
}

/** The words that the edited lines gain or lose. */
export function findEditedWords({ hunks, base, candidate }: AuditedFile): Set<string> {
  const removedLines = hunks.map(({ baseLine, removed }) => ({ line: baseLine, count: removed }));
  const addedLines = hunks.map(({ line, added }) => ({ line, count: added }));
  const before = collectWords(base.lines, removedLines);
  const after = collectWords(candidate.lines, addedLines);
  return new Set([...before, ...after].filter((word) => before.has(word) !== after.has(word)));
}

export const countAddedLines = ({ hunks }: AuditedFile): number =>
  hunks.reduce((sum, { added }) => sum + added, 0);
