// Compares the checks of a test with those of its new versions, where no run can, because each version needs code that
// the other's source lacks.
import { containsSpan, type Span } from '../../../model/positions';
import { listReferencesIn } from './edit-replacements';
import type { Rename } from './missing-code';
import type { LocatedTest, ParsedTestFile } from './test-code-index';

const TOKEN = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|[=!<>]+|[^\s,;()]/g;
const EQUALITY = /^(===?|toBe|toHaveLength|eql|\w*(?<![nN]ot\w*|Less|Greater|Or)[eE]quals?)$/;
const COMPARISON = /^(!==?|[<>]=?|in|is|to[A-Z]\w*|assert\w+|raises|warns|throws|rejects|match)$/;

const listTokens = ({ lines }: ParsedTestFile, { start, end }: Span): string[] =>
  (lines.text.slice(start, end).match(TOKEN) ?? []).map((token) => token.replaceAll("'", '"'));

const isCheck = ({ signals }: ParsedTestFile, statement: Span): boolean =>
  signals.some(({ kind, span }) => kind !== 'mock' && kind !== 'edge' && containsSpan(statement, span));

const listChecks = ({ file, test }: LocatedTest): Span[] =>
  test.statements.filter((statement) => isCheck(file, statement));

/** The operators and matchers of the checks. All ways to ask for equality count as one. */
function listComparisons(located: LocatedTest): string[] {
  return listChecks(located).flatMap((check) => {
    const comparisons = listTokens(located.file, check).flatMap((token) =>
      EQUALITY.test(token) ? '==' : COMPARISON.test(token) ? token : [],
    );
    return comparisons.length > 0 ? comparisons : '';
  });
}

/** Whether each comparison of `old` has one of its own in `versions`, of the same kind or for equality. */
export function keepsAllChecks(old: LocatedTest, versions: LocatedTest[]): boolean {
  const left = versions.flatMap(listComparisons);
  const take = (kind: string): boolean =>
    left.includes(kind) && left.splice(left.indexOf(kind), 1).length > 0;
  return listComparisons(old)
    .filter((kind) => !take(kind))
    .every((kind) => take('==') || (kind === '' && left.pop() !== undefined));
}

/** The checks that neither use the removed code at `uses`, nor a variable that a statement with such a use touched. */
function listIndependentChecks({ file, test }: LocatedTest, uses: Span[]): Span[] {
  const imported = new Set(file.importedNames.map(({ local }) => local));
  const usesOutside = uses.filter((use) => !test.statements.some((span) => containsSpan(span, use)));
  const touched = new Set(usesOutside.map(({ start, end }) => file.lines.text.slice(start, end)));
  return test.statements.filter((statement) => {
    const variables = listReferencesIn(file, statement).filter(({ kind }) => kind === 'variable');
    const depends =
      uses.some((use) => containsSpan(statement, use)) || variables.some(({ name }) => touched.has(name));
    if (isCheck(file, statement)) return !depends;
    // A call that is made for its effects may change the state of its module.
    for (const { name, isStatement } of depends ? variables : [])
      if (isStatement || !imported.has(name)) touched.add(name);
    return false;
  });
}

/** Whether `versions` call nothing in place of the removed code at `uses`, and keep every check that does not need it. */
export function onlyDropsUses(
  old: LocatedTest,
  versions: LocatedTest[],
  uses: Span[],
  renames: Map<string, Rename>,
): boolean {
  const rename = (name: string): string => renames.get(name)?.name ?? name;
  const oldNames = new Set(listReferencesIn(old.file, old.test.span).map(({ name }) => rename(name)));
  const callsMore = versions.some(({ file, test }) =>
    test.statements
      .flatMap((statement) => listReferencesIn(file, statement))
      .some(({ name, call }) => call && !oldNames.has(name)),
  );
  const kept = versions.map(({ file, test }) => ` ${listTokens(file, test.span).join(' ')} `);
  const isKept = (check: Span): boolean =>
    kept.some((text) => text.includes(` ${listTokens(old.file, check).map(rename).join(' ')} `));
  return !callsMore && listIndependentChecks(old, uses).every(isKept);
}
