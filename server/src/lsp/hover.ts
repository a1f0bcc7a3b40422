import type { Position as EditorPosition } from 'vscode-languageserver/node';
import type { Finding } from '../model/finding';
import type { Mutant, TestedMutant } from '../model/mutant';
import { testLabel } from '../model/test';
import { Lines, type Range } from '../model/text';
import type { FileEvidence, StatementEvidence } from '../model/verification';
import { count } from '../model/words';
import type { Markup } from './markup';
import type { Result } from './result';

const MAX_TESTS = 5;
const MAX_OUTPUT_LINES = 30;

const spans = ({ start, end }: Range, line: number) => start.line <= line && line <= end.line;

export interface HoverStyle {
  markup: Markup;
  /** The editor puts the message of a diagnostic under the pointer into the same hover. */
  showsMessages: boolean;
}

/** What is known of one line of the editor's text. Undefined for a line that the change leaves alone. */
export function hoverText(
  result: Result,
  file: string,
  at: EditorPosition,
  { markup, showsMessages }: HoverStyle,
): string | undefined {
  const view = result.view(file);
  const line = view?.lines.verifiedLine(at.line);
  if (!view || line === undefined) return undefined;

  const onLine = view.findings.map(({ finding }) => finding).filter(({ range }) => spans(range, line));
  const pointedAt = onLine.filter(
    ({ range: { start, end } }) =>
      (start.line < line || start.column <= at.character) && (line < end.line || at.character <= end.column),
  );
  const findings = pointedAt.length > 0 ? pointedAt : onLine;
  const advise = !showsMessages || pointedAt.length === 0;
  const mutants = result.verification.mutants.filter((each) => each.file === file && spans(each.range, line));
  const paragraphs = [
    ...findings.flatMap((finding) => explain(finding, view.evidence, markup, advise)),
    ...(view.evidence ? coverageOf(view.evidence, line, findings, markup) : []),
    ...killsOf(mutants),
  ];
  if (paragraphs.length === 0) return undefined;

  const stale = result.staleReason();
  if (stale) paragraphs.unshift(`${markup.strong('Stale:')} ${markup.prose(stale)}`);
  return paragraphs.join('\n\n');
}

function coverageOf(evidence: FileEvidence, line: number, findings: Finding[], markup: Markup): string[] {
  const statements = innermost(evidence.statements.filter(({ range }) => spans(range, line)));
  const changed = evidence.changedLines.includes(line);
  if (!changed && findings.length === 0 && statements[0]?.range.start.line !== line) return [];
  if (changed && statements.length === 0) {
    return [`${markup.strong('Inert.')} This line changes nothing that runs, so it needs no test.`];
  }
  // Of several statements on one line, the one that did not run is the news.
  const statement = statements.find(({ status }) => status !== 'covered') ?? statements[0];
  return statement ? [describe(statement, markup)] : [];
}

/** A statement that holds a function spans the statements of that function's body. */
function innermost(statements: StatementEvidence[]): StatementEvidence[] {
  const start = Math.max(...statements.map(({ range }) => range.start.line));
  return statements.filter(({ range }) => range.start.line === start);
}

function describe({ status, tests }: StatementEvidence, markup: Markup): string {
  switch (status) {
    case 'uncovered':
      return `${markup.strong('Not run.')} No passing test reaches this statement.`;
    case 'excluded':
      return `${markup.strong('Excluded from coverage.')} It needs no test, so review it by hand.`;
    case 'unknown':
      return `${markup.strong('Not measured.')} The report says why.`;
    case 'covered': {
      if (tests.length === 0) return `${markup.strong('Run')} at import, in a fixture or in a child process.`;
      const names = tests.slice(0, MAX_TESTS).map((test) => `- ${markup.code(testLabel(test))}`);
      if (tests.length > MAX_TESTS) names.push(`- and ${tests.length - MAX_TESTS} more`);
      const unit = tests.every(({ name }) => name === '') ? 'test file' : 'test';
      return [markup.strong(`Run by ${count(tests.length, unit)}:`), ...names].join('\n');
    }
  }
}

function explain(
  finding: Finding,
  evidence: FileEvidence | undefined,
  markup: Markup,
  advise: boolean,
): string[] {
  switch (finding.code) {
    case 'untaken-branch':
      return [
        `${markup.strong(`Missing arm: ${finding.arm}.`)} Add a test in which ${markup.prose(finding.condition)}.`,
      ];
    case 'surviving-mutant':
      return [
        `${markup.strong('Surviving mutant.')} The tests still pass with this edit:`,
        ...(evidence ? [markup.block(diffOf(finding.mutant, new Lines(evidence.text)), 'diff')] : []),
        ...(advise ? [markup.prose(finding.mutant.hint)] : []),
      ];
    case 'test-failed':
    case 'flaky-test':
      return [
        `${markup.strong(finding.code === 'flaky-test' ? 'Flaky:' : 'Failed:')} ${markup.code(testLabel(finding.test))}`,
        ...(finding.output.trim() ? [markup.block(excerpt(finding.output), 'text')] : []),
      ];
    case 'unproven-removal':
      return advise ? [`${markup.strong('Unproven removal.')} ${markup.prose(finding.message)}`] : [];
    case 'uncovered-statement':
    case 'syntax':
    case 'imports':
      return [];
  }
}

function diffOf({ range: { start, end }, original, replacement }: Mutant, lines: Lines): string {
  const indent = /^\s*/.exec(lines.line(start.line))?.[0] ?? '';
  const before = lines.line(start.line).slice(0, start.column);
  const after = lines.line(end.line).slice(end.column);
  const side = (sign: string, code: string) =>
    (before + code + after)
      .split(/\r?\n/)
      .map((line) => `${sign} ${line.startsWith(indent) ? line.slice(indent.length) : line}`);
  return [...side('-', original), ...side('+', replacement)].join('\n');
}

function excerpt(output: string): string {
  const all = output.trimEnd().split(/\r?\n/);
  // Before its `E` lines pytest repeats the test, which is under the pointer already.
  const cause = all.findIndex((line) => line.startsWith('E  '));
  const lines = all.slice(Math.max(cause, 0));
  return [...lines.slice(0, MAX_OUTPUT_LINES), ...(lines.length > MAX_OUTPUT_LINES ? ['…'] : [])].join('\n');
}

function killsOf(mutants: TestedMutant[]): string[] {
  const killed = mutants.filter(({ status }) => status === 'killed').length;
  return killed > 0 ? [`The tests kill ${killed} of ${count(mutants.length, 'mutant')} on this line.`] : [];
}
