// The audit rule `copied-implementation-in-test`: a test repeats the logic of a changed source, even with other
// variable names.
import type { AuditFinding } from '../../../model/results/test-audit';
import { flattenStatements, type Outline, type Statement } from '../../../model/statement';
import type { Span } from '../../../model/positions';
import { memoizeByKey } from '../../../model/memoize';
import { toFindingLocation, type ChangedTestFile } from '../changed-test-file';
import { type AuditedFile, isProductionCode, isImportOrMetadata } from '../audited-file';
import type { AuditContext } from '../audit-context';
import { tokenizeStatement } from '../../../languages/shared/syntax/syntax-tokens';
import { queryOutline } from '../../../languages/source-queries';

const MIN_COPIED_LINES = 3;
const COMPUTATION_SYNTAX =
  /\((binary|comparison|boolean|not|augmented|update|ternary|conditional|\w+_comprehension|if|elif|else_if|for|while)[_ ]/;
const CALL_SYNTAX = /\((call|call_expression) (?![A-Z])/;
const DEFINITION_CATEGORY = /^(function|class)|^(type|enum)_/;
/** The start of a statement that says where its value goes. A copy may differ in that part. */
const ASSIGN_OR_RETURN_PREFIX = /^(return|((const|let|var) )?[\w$]+ =) /;
const KEYWORDS =
  /^(if|elif|else|for|while|in|of|is|not|and|or|new|typeof|await|raise|throw|None|null|[tT]rue|[fF]alse)$/;
const STATEMENT_KEYWORDS = /^(return|const|let|var)$/;
/** A name after one of these tokens is a member, a callee or a key, which a copy cannot rename. */
const BEFORE_FIXED_NAME = /^(\.|\?\.|\((call|call_expression|keyword_argument|pair))$/;
/** A line of a long expression that adds a call, an operation or a clause. */
const LOGIC_CONTINUATION_LINE = /^\s*(\??\.\w+\(|[-+*&|?]+ |(and|or|if|for) )/;
/** How many earlier steps with the same key are tried as the start of a copy. */
const MAX_REPEATED_STARTS = 20;

/** A statement that computes something. */
interface LogicStep {
  statement: Statement;
  /** The statement's tokens, with `_` for each variable. */
  key: string;
  variables: string[];
  /** The number of lines of logic that the statement counts for. */
  lineCount: number;
}

function isVariable(token: string, previous = ''): boolean {
  return (
    !BEFORE_FIXED_NAME.test(previous) &&
    /^[a-z_$][\w$]*$/i.test(token) &&
    !KEYWORDS.test(token) &&
    !STATEMENT_KEYWORDS.test(token)
  );
}

/** Undefined for a statement that computes nothing: an import, a definition, plain data, a bare `return`. */
function toLogicStep(statement: Statement, { candidate }: AuditedFile): LogicStep | undefined {
  const { normalizedSyntax, head, category } = statement;
  if (isImportOrMetadata(statement) || DEFINITION_CATEGORY.test(category)) return undefined;
  const computes = COMPUTATION_SYNTAX.test(normalizedSyntax);
  if (!computes && !CALL_SYNTAX.test(normalizedSyntax)) return undefined;

  const tokens = tokenizeStatement(statement);
  const variables: string[] = [];
  const maskedTokens = tokens.flatMap((token, index) => {
    if (/^[()]/.test(token)) return [];
    if (!isVariable(token, tokens[index - 1])) return token;
    variables.push(token);
    return '_';
  });
  const masked = maskedTokens.join(' ');
  const key = masked.replace(ASSIGN_OR_RETURN_PREFIX, '');
  const isAssignment = key !== masked && !masked.startsWith('return');
  if (isAssignment) variables.shift();
  // A call that is only passed constants builds a fixture.
  if (!computes && variables.length === 0) return undefined;
  const lines = candidate.lines.text.slice(head.start, head.end).split('\n');
  const lineCount = Math.max(lines.filter((line) => LOGIC_CONTINUATION_LINE.test(line)).length, 1);
  return { statement, key, variables, lineCount };
}

const listLogicSteps = ({ statements }: Outline, file: AuditedFile): LogicStep[] =>
  flattenStatements(statements).flatMap((statement) => toLogicStep(statement, file) ?? []);

/** How many steps match from the two starts on, if variables may be renamed one for one. */
function countMatchingSteps(
  testSteps: LogicStep[],
  testStart: number,
  sourceSteps: LogicStep[],
  sourceStart: number,
): number {
  const toSourceName = new Map<string, string>();
  const toTestName = new Map<string, string>();
  for (let count = 0; ; count++) {
    const testStep = testSteps[testStart + count];
    const sourceStep = sourceSteps[sourceStart + count];
    if (!testStep || testStep.key !== sourceStep?.key) return count;
    for (const [index, testName] of testStep.variables.entries()) {
      const sourceName = sourceStep.variables[index] ?? '';
      if ((toSourceName.get(testName) ?? sourceName) !== sourceName) return count;
      if ((toTestName.get(sourceName) ?? testName) !== testName) return count;
      toSourceName.set(testName, sourceName);
      toTestName.set(sourceName, testName);
    }
  }
}

const getStepsSpan = (steps: LogicStep[]): Span => ({
  start: steps[0]?.statement.head.start ?? 0,
  end: steps.at(-1)?.statement.head.end ?? 0,
});
const countStepLines = (steps: LogicStep[]): number =>
  steps.reduce((sum, { lineCount }) => sum + lineCount, 0);

function createCopyFinding(
  file: ChangedTestFile,
  copy: LogicStep[],
  source: AuditedFile,
  original: LogicStep[],
): AuditFinding {
  const { lines } = source.candidate;
  const span = getStepsSpan(original);
  const range = lines.toRange(span);
  const indentedLineBreak = new RegExp(`\\r?\\n[ \\t]{0,${range.start.column}}`, 'g');
  const block = lines.text.slice(span.start, span.end).replace(indentedLineBreak, '\n');
  return {
    code: 'copied-implementation-in-test',
    ...toFindingLocation(file, getStepsSpan(copy)),
    severity: 'high',
    message: `These lines repeat the logic of ${source.path}:${range.start.line}-${range.end.line}, so a bug there is repeated here. Compare with values worked out by hand.`,
    copied: { file: source.path, range, block },
  };
}

function findCopiedSteps(
  file: ChangedTestFile,
  testSteps: LogicStep[],
  source: AuditedFile,
  sourceSteps: LogicStep[],
): AuditFinding[] {
  const startsByKey = new Map<string, number[]>();
  for (const [index, { key }] of sourceSteps.entries()) {
    startsByKey.set(key, [...(startsByKey.get(key) ?? []).slice(-MAX_REPEATED_STARTS), index]);
  }
  const changed = new Set(file.auditedFile.changed.map(({ statement }) => statement));
  const findings: AuditFinding[] = [];
  for (let testStart = 0; testStart < testSteps.length; testStart++) {
    const matches = (startsByKey.get(testSteps[testStart]?.key ?? '') ?? []).map((start) =>
      sourceSteps.slice(start, start + countMatchingSteps(testSteps, testStart, sourceSteps, start)),
    );
    const [original = []] = matches.sort((a, b) => b.length - a.length);
    const copy = testSteps.slice(testStart, testStart + original.length);
    const repeatsOneStep = copy.length > 1 && new Set(copy.map(({ key }) => key)).size === 1;
    if (Math.min(countStepLines(copy), countStepLines(original)) < MIN_COPIED_LINES || repeatsOneStep) {
      continue;
    }
    if (copy.some(({ statement }) => changed.has(statement))) {
      findings.push(createCopyFinding(file, copy, source, original));
    }
    testStart += copy.length - 1;
  }
  return findings;
}

/** A quick test that saves parsing the source: whether its text has all the words of enough steps in a row. */
function mayContainCopy(testSteps: LogicStep[], sourceText: string): boolean {
  const isInSource = memoizeByKey((word) => sourceText.includes(word));
  let linesInRow = 0;
  return testSteps.some(({ key, lineCount }) => {
    const words = key.match(/[a-z]\w+/gi) ?? [];
    linesInRow = words.every(isInSource) ? linesInRow + lineCount : 0;
    return linesInRow >= MIN_COPIED_LINES;
  });
}

export async function findCopiedImplementation({
  sources,
  testFiles,
}: AuditContext): Promise<AuditFinding[]> {
  if (sources.length === 0) return [];
  const findings: AuditFinding[] = [];
  for (const file of testFiles) {
    const testSteps = listLogicSteps(file.auditedFile.candidate.outline, file.auditedFile);
    for (const source of sources.filter(({ path }) => isProductionCode(path))) {
      const { lines } = source.candidate;
      if (file.auditedFile.changed.length === 0 || !mayContainCopy(testSteps, lines.text)) continue;
      // The source's existing outline may cover only the edited functions.
      const fullOutline = await queryOutline(source.path, lines.text, []);
      findings.push(...findCopiedSteps(file, testSteps, source, listLogicSteps(fullOutline, source)));
    }
  }
  return findings;
}
