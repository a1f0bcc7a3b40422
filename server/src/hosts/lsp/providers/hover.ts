// Writes the hover for a line: its findings, the tests that ran it, and its mutants.
import type { Position as EditorPosition } from 'vscode-languageserver/node';
import { skipToError } from '../../../execution/runners/error-lines';
import type { TestBrief } from '../../../features/proposed-tests/test-brief';
import type { Mutant } from '../../../model/mutant';
import { type Finding, filterFindings, type UncoveredStatement } from '../../../model/results/finding';
import { testLabel } from '../../../model/test';
import { containsLine, LineIndex } from '../../../model/positions';
import type { FileEvidence, StatementEvidence } from '../../../model/verification';
import type { HunkResult } from '../../../model/results/witness-result';
import type { Markup } from '../../../report/markup';
import { explainSurvivors, describeOtherMutants, formatCoveringTests } from './mutant-hover';
import type { MutantIdentifier, ServerCommand } from '../protocol';
import type { EditorResult } from '../repository/editor-result';
import { compareSurvivorsByUsefulness } from './finding-groups';

const MAX_OUTPUT_LINES = 30;
/** The conditions nearest to the statement. */
const MAX_CONDITIONS = 4;
const UNMARK_EQUIVALENT: ServerCommand = 'verdict.unmarkEquivalent';

export interface HoverOptions {
  markup: Markup;
  /** The editor puts the message of a diagnostic under the pointer into the same hover. */
  showsDiagnosticMessages: boolean;
  /** The editor runs Verdict's commands from links. */
  hasCommandLinks: boolean;
  createTestBrief: (statement: UncoveredStatement) => Promise<TestBrief | undefined>;
}

/** Returns undefined if there is nothing to say, as for a line that the change does not touch. */
export async function provideHoverText(
  result: EditorResult,
  file: string,
  position: EditorPosition,
  { markup, showsDiagnosticMessages, hasCommandLinks, createTestBrief }: HoverOptions,
): Promise<string | undefined> {
  const view = result.getFileView(file);
  const line = view?.lines.toVerifiedLine(position.line);
  if (!view || line === undefined) return undefined;

  const onLine = view.findings.map(({ finding }) => finding).filter(({ range }) => containsLine(range, line));
  const underPointer = onLine.filter(
    ({ range: { start, end } }) =>
      (start.line < line || start.column <= position.character) &&
      (line < end.line || position.character <= end.column),
  );
  const findings = underPointer.length > 0 ? underPointer : onLine;
  const includeMessage = !showsDiagnosticMessages || underPointer.length === 0;
  const mutants = result.verification.mutants.filter(
    (mutant) => mutant.file === file && containsLine(mutant.range, line),
  );
  // One diagnostic stands for all the survivors of a line, so they are listed wherever the pointer is.
  const survivors = filterFindings(onLine, 'surviving-mutant').sort(compareSurvivorsByUsefulness);
  const shownInDiagnostic = showsDiagnosticMessages
    ? survivors.slice(0, 1).find((first) => underPointer.includes(first))
    : undefined;
  const { evidence } = view;
  const explanations = [
    ...findings.flatMap((finding) => explainFinding(finding, markup, includeMessage)),
    ...(evidence ? explainSurvivors(survivors, new LineIndex(evidence.text), markup, shownInDiagnostic) : []),
  ];
  const uncovered = filterFindings(findings, 'uncovered-statement').at(-1);
  const brief = uncovered && !uncovered.exclusion ? await createTestBrief(uncovered) : undefined;
  // The statement's finding says that it did not run.
  const coverage = evidence && !uncovered ? describeLineCoverage(evidence, line, findings, markup) : [];
  const formatUnmarkLink = ({ id }: Mutant): string =>
    hasCommandLinks ? ` ${createUnmarkLink({ uri: view.uri, id })}` : '';
  const paragraphs = [
    ...explanations,
    ...coverage.filter((text) => !explanations.includes(text)),
    ...(brief ? describeHowToReach(brief, markup) : []),
    ...describeOtherMutants(mutants, markup, formatUnmarkLink),
  ];
  if (paragraphs.length === 0) return undefined;

  const staleReason = result.getStaleReason();
  if (staleReason) {
    paragraphs.unshift(`${markup.strong('Stale:')} ${markup.prose(staleReason)}`);
  } else if (result.stage === 'provisional') {
    paragraphs.unshift(`${markup.strong('Provisional:')} from the first tests, and not yet the whole suite.`);
  }
  return paragraphs.join('\n\n');
}

function createUnmarkLink(mutant: MutantIdentifier): string {
  return `[Unmark](<command:${UNMARK_EQUIVALENT}?${encodeURIComponent(JSON.stringify([mutant]))}>)`;
}

function describeHowToReach({ subject, conditions, nearestTest }: TestBrief, markup: Markup): string[] {
  const nearest = conditions.slice(-MAX_CONDITIONS).join(' and ');
  const way = [subject && `through \`${subject}\``, nearest && `when ${nearest}`].filter(Boolean).join(', ');
  const paragraphs = way ? [`${markup.strong('It is reached')} ${markup.prose(way)}.`] : [];
  if (nearestTest) {
    const { name, file, line } = nearestTest;
    paragraphs.push(
      `${markup.strong('Nearest test:')} ${markup.code(name)} at ${markup.code(`${file}:${line}`)}`,
    );
  }
  return paragraphs;
}

function describeLineCoverage(
  evidence: FileEvidence,
  line: number,
  findings: Finding[],
  markup: Markup,
): string[] {
  const statements = findStatementsOnLine(evidence, line);
  const isChanged = evidence.changedLines.includes(line);
  if (!isChanged && findings.length === 0 && statements[0]?.range.start.line !== line) return [];
  if (isChanged && statements.length === 0) {
    return [`${markup.strong('Needs no test.')} This line changes nothing that runs.`];
  }
  // Of several statements on one line, one that did not run matters most.
  const statement = statements.find(({ status }) => status !== 'covered') ?? statements[0];
  return statement ? [describeStatementCoverage(statement, markup)] : [];
}

/** Returns only the innermost statements, because one that holds a function also spans the statements of its body. */
export function findStatementsOnLine(evidence: FileEvidence, line: number): StatementEvidence[] {
  const statements = evidence.statements.filter(({ range }) => containsLine(range, line));
  const start = Math.max(...statements.map(({ range }) => range.start.line));
  return statements.filter(({ range }) => range.start.line === start);
}

function describeStatementCoverage({ status, tests }: StatementEvidence, markup: Markup): string {
  switch (status) {
    case 'uncovered':
      return `${markup.strong('Not run.')} No passing test reaches this statement.`;
    case 'excluded':
      return `${markup.strong('Excluded from coverage.')} It needs no test, so review it by hand.`;
    case 'unknown':
      return `${markup.strong('Not measured.')} The report says why.`;
    case 'covered':
      return formatCoveringTests(tests, markup);
  }
}

function explainFinding(finding: Finding, markup: Markup, includeMessage: boolean): string[] {
  switch (finding.code) {
    case 'uncovered-statement':
    case 'untaken-branch':
    case 'unproven-removal':
      return includeMessage ? [markup.prose(finding.message)] : [];
    case 'test-failed':
    case 'flaky-test':
      return [
        `${markup.strong(finding.code === 'flaky-test' ? 'Flaky:' : 'Failed:')} ${markup.code(testLabel(finding.test))}`,
        ...(finding.output.trim() ? [markup.block(trimFailureOutput(finding.output), 'text')] : []),
      ];
    case 'unwitnessed-hunk':
      return [...(includeMessage ? [markup.prose(finding.message)] : []), explainHunkStatus(finding.hunk)];
    case 'copied-implementation-in-test':
      return finding.copied ? [markup.block(finding.copied.block, 'text')] : [];
    default:
      return [];
  }
}

function explainHunkStatus({ status }: HunkResult): string {
  return status === 'unwitnessed'
    ? 'That does not make it wrong or needless: a refactoring looks the same.'
    : 'That says nothing for it or against it.';
}

function trimFailureOutput(output: string): string {
  // The test's code is under the pointer already.
  const lines = skipToError(output.trimEnd().split(/\r?\n/));
  return [...lines.slice(0, MAX_OUTPUT_LINES), ...(lines.length > MAX_OUTPUT_LINES ? ['…'] : [])].join('\n');
}
