// The audit rule `happy-path-only-test`: the change adds a guard clause, a throw or an error handler,
// and no changed test tries an error or an edge case.
import { abbreviateCode } from '../../../languages/shared/syntax/nodes';
import type { ParsedTestCase } from '../../../languages/shared/test-audit/test-code';
import type { AuditFinding } from '../../../model/results/test-audit';
import { flattenStatements, type Statement } from '../../../model/statement';
import { indexBySpan } from '../../../model/span-index';
import { toFindingLocation, listTestSpans, type ChangedTestFile } from '../changed-test-file';
import { type AuditedFile, listTestableStatements, needsTest } from '../audited-file';
import { findSignalsInSpans, collectTransitiveSignalKinds, findUsedDefinitions } from '../test-code-queries';
import type { AuditContext } from '../audit-context';

const EMPTY_VALUE_CHECK = /\b(not|None|null|undefined|isNaN)\b| ! |(<|<=|==|===) 0 /;
const EMPTY_RETURN =
  /^\(return_statement return( (None|null|undefined|NaN|[fF]alse|0|"")| \((array|list|object|dictionary) \S+ \S+ \))? \)$|^return$/;
/** A test of a type, or of several conditions at once, usually chooses between ordinary outcomes, so it is no guard. */
const TYPE_OR_COMPOUND_CONDITION = /\b(isinstance|instanceof|typeof|isArray|and)\b|&&/;
const EDGE_CASE_WORDS =
  /error|exception|invalid|fail|raise|throw|reject|empty|missing|null|none|undefined|negative|zero|bad|wrong|unknown|malformed|illegal|unsupported|edge|bound|limit|overflow|without|\b(not?|non|too)\b|n't/i;
const ERROR_HANDLING_CODE = /error|exception|invalid|\berr\b|(status|code)\b.{1,12}\b([45]\d\d|[12])\b/i;
/** A test cannot cause these errors through its inputs. */
const UNTESTABLE_ERROR = /ImportError|ModuleNotFoundError|NotImplementedError/;

interface GuardClause {
  guard: Statement;
  /** The first statement that runs when the guard applies. */
  entry: Statement;
}

const isThrow = ({ category }: Statement): boolean => /^(raise|throw)_statement$/.test(category);

/** Whether the statement is an `if` that throws, or that returns an empty value for an empty input. */
function isEarlyExit({ category, children, normalizedSyntax }: Statement): boolean {
  if (category !== 'if_statement') return false;
  if (children.some(isThrow)) return true;
  return (
    EMPTY_VALUE_CHECK.test(normalizedSyntax) &&
    !TYPE_OR_COMPOUND_CONDITION.test(normalizedSyntax) &&
    EMPTY_RETURN.test(children[0]?.normalizedSyntax ?? '')
  );
}

/** The early exits, the error handlers, and the throws that are directly in neither. */
function findGuardClauses(statements: Statement[]): GuardClause[] {
  const insideGuards = new Set<Statement>();
  return statements.flatMap((guard) => {
    const isHandler = /^(except|catch)_clause$/.test(guard.category);
    const exitsEarly = isEarlyExit(guard);
    if (isHandler || exitsEarly) {
      for (const child of guard.children) insideGuards.add(child);
    } else if (!isThrow(guard) || insideGuards.has(guard)) {
      return [];
    }
    if (UNTESTABLE_ERROR.test(guard.normalizedSyntax)) return [];
    return { guard, entry: exitsEarly ? (guard.children[0] ?? guard) : guard };
  });
}

/** A guard that was only edited or moved is not new, so the number of guards must have grown. */
function findAddedGuardClauses(source: AuditedFile): GuardClause[] {
  const before = findGuardClauses(flattenStatements(source.base.outline.statements));
  const after = findGuardClauses(flattenStatements(source.candidate.outline.statements));
  if (after.length <= before.length) return [];
  const testable = new Set(listTestableStatements(source));
  const syntaxBefore = new Set(before.map(({ guard }) => guard.normalizedSyntax));
  const changed = after.filter(
    ({ guard, entry }) => testable.has(guard) && entry.exclusionLine === undefined,
  );
  const withNewSyntax = changed.filter(({ guard }) => !syntaxBefore.has(guard.normalizedSyntax));
  return withNewSyntax.length > 0 ? withNewSyntax : changed;
}

function looksLikeEdgeCaseTest({ code, auditedFile }: ChangedTestFile, test: ParsedTestCase): boolean {
  const tables = findUsedDefinitions(code, listTestSpans(test)).filter(({ kind }) => kind === 'value');
  const spans = [...listTestSpans(test), ...tables.map(({ span }) => span)];
  const text = spans.map(({ start, end }) => auditedFile.candidate.lines.text.slice(start, end)).join('\n');
  return (
    EDGE_CASE_WORDS.test(test.name.replaceAll('_', ' ')) ||
    ERROR_HANDLING_CODE.test(text) ||
    findSignalsInSpans(code, spans).some(({ kind }) => kind === 'edge')
  );
}

async function checkSource(
  { testFiles, links, importGraph }: AuditContext,
  source: AuditedFile,
): Promise<AuditFinding[]> {
  const guards = findAddedGuardClauses(source);
  const firstGuard = guards[0]?.guard;
  if (!firstGuard) return [];
  const linkedTests = testFiles.flatMap((file) =>
    file.changedTests.filter((test) => links.isLinked(file, test, source)).map((test) => ({ file, test })),
  );
  const [firstLinked] = linkedTests;
  if (!firstLinked) return [];

  // Any input may take a guard that only returns. If the change adds nothing else, its tests were written for the guard.
  const returningGuards = guards
    .map(({ guard }) => guard)
    .filter((guard) => !flattenStatements([guard]).some(isThrow));
  const addsOnlyReturningGuards = listTestableStatements(source).every(
    ({ span }) => indexBySpan(returningGuards).findContaining(span).length > 0,
  );
  const entries = guards.map(({ entry }) => entry);
  for (const { file, test } of linkedTests) {
    const ranGuard = links.ranAnyStatement(file, test, source, entries);
    if (ranGuard ?? (addsOnlyReturningGuards || looksLikeEdgeCaseTest(file, test))) return [];
    const kinds = await collectTransitiveSignalKinds(importGraph, file.path, listTestSpans(test), 'error');
    if (kinds.has('error')) return [];
  }

  const { lines } = source.candidate;
  const { start, end } = firstGuard.head;
  const guardCode = abbreviateCode(lines.text.slice(start, end).replace(/\s*[:{;]$/, ''));
  return [
    {
      code: 'happy-path-only-test',
      ...toFindingLocation(firstLinked.file, firstLinked.test.head),
      severity: 'medium',
      message: `The change adds \`${guardCode}\` at ${source.path}:${lines.toPosition(start).line}, and no changed test tries an error or an edge case. Add a case that takes that path, and assert what happens.`,
    },
  ];
}

export async function findHappyPathOnlyTests(context: AuditContext): Promise<AuditFinding[]> {
  const findings: AuditFinding[] = [];
  for (const source of context.sources.filter(needsTest)) {
    findings.push(...(await checkSource(context, source)));
  }
  return findings;
}
