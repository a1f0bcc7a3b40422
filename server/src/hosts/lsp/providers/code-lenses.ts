// Provides a code lens above each changed function, which summarizes its coverage and runs its tests.
import type { CodeLens } from 'vscode-languageserver/node';
import type { Finding } from '../../../model/results/finding';
import { uniqueTests } from '../../../model/run';
import type { Range } from '../../../model/positions';
import type { FileEvidence, StatementEvidence } from '../../../model/verification';
import { pluralize } from '../../../model/strings';
import type { CursorParams, ServerCommand } from '../protocol';
import type { EditorResult } from '../repository/editor-result';

const RUN_COVERING_TESTS: ServerCommand = 'verdict.runCoveringTests';

function summarizeFunction(statements: StatementEvidence[], findings: Finding[]): string {
  const required = statements.filter(({ status }) => status !== 'excluded');
  if (required.length === 0) return 'excluded from coverage';
  if (required.some(({ status }) => status === 'unknown')) return 'not measured';
  const coveredCount = required.filter(({ status }) => status === 'covered').length;
  const tests = uniqueTests(required.flatMap((statement) => statement.tests));
  const testUnit = tests.every(({ name }) => !name) ? 'test file' : 'test';
  const formatCount = (code: Finding['code'], singular: string, plural: string): string | false => {
    const { length } = findings.filter((finding) => finding.code === code);
    return length > 0 && pluralize(length, singular, plural);
  };
  return [
    `${coveredCount} of ${pluralize(required.length, 'changed statement')} ran`,
    formatCount('untaken-branch', 'branch not taken', 'branches not taken'),
    formatCount('surviving-mutant', 'mutant not caught', 'mutants not caught'),
    tests.length > 0 && `run ${pluralize(tests.length, testUnit)}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function findInnermostFunction(
  { functions }: FileEvidence,
  { start }: Range,
): FileEvidence['functions'][number] | undefined {
  return functions
    .filter(({ range }) => range.start.line <= start.line && start.line <= range.end.line)
    .sort((a, b) => b.range.start.line - a.range.start.line)[0];
}

function formatFreshnessSuffix(result: EditorResult): string {
  if (result.getStaleReason()) return ' (stale)';
  return result.stage === 'provisional' ? ' (provisional)' : '';
}

export function provideCodeLenses(result: EditorResult, file: string): CodeLens[] {
  const view = result.getFileView(file);
  const evidence = view?.evidence;
  if (!view || !evidence) return [];
  const findings = result.verification.findings.filter((finding) => finding.file === file);
  const suffix = formatFreshnessSuffix(result);

  return evidence.functions.flatMap((changedFunction) => {
    const isInFunction = ({ range }: { range: Range }): boolean =>
      findInnermostFunction(evidence, range) === changedFunction;
    const statements = evidence.statements.filter(isInFunction);
    const start = view.lines.findMatchingLineRange(changedFunction.range.start.line)?.start;
    if (!start || statements.length === 0) return [];
    const [mostTested = changedFunction] = statements.toSorted((a, b) => b.tests.length - a.tests.length);
    const position = view.lines.findMatchingLineRange(mostTested.range.start.line)?.start ?? start;
    const title = `Verdict${suffix}: ${summarizeFunction(statements, findings.filter(isInFunction))}`;
    const command = {
      title,
      command: RUN_COVERING_TESTS,
      arguments: [{ uri: view.uri, position } satisfies CursorParams],
    };
    return { range: { start, end: start }, command };
  });
}
