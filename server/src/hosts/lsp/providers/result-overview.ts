// Answers `verdict/overview` with a summary of the newest result, for the editor's list view.
import type { Finding } from '../../../model/results/finding';
import { describeMutantEdit } from '../../../model/flag';
import { LineIndex } from '../../../model/positions';
import type { LocalVerification } from '../../../model/verification';
import { toSingleLine } from '../../../model/strings';
import {
  countUnmeasuredStatements,
  formatMutantCounts,
  formatStatementCounts,
  SCOPE_DESCRIPTIONS,
  summarizeChecks,
} from '../../../report/summary';
import { formatWitnessSummary } from '../../../report/witness-text';
import { resolveSeverity, type DisplayOptions } from './diagnostics';
import { GUTTER_MARK_BY_CODE } from './gutter-marks';
import type { OverviewFinding, ResultOverview } from '../protocol';
import { type EditorResult, getFindingFreshness } from '../repository/editor-result';

const MAX_LABEL_LENGTH = 60;

function formatFindingLabel(finding: Finding, lines: LineIndex | undefined): string {
  switch (finding.code) {
    case 'uncovered-statement': {
      const { line, column } = finding.range.start;
      const code = lines?.getLine(line).slice(column) ?? '';
      return `${finding.exclusion ? 'Excluded' : 'Not run'}: ${toSingleLine(code, MAX_LABEL_LENGTH)}`;
    }
    case 'untaken-branch':
      return `Branch not taken: ${toSingleLine(finding.condition, MAX_LABEL_LENGTH)}`;
    case 'surviving-mutant':
      return `Not caught: ${describeMutantEdit(finding.mutant, 24)}`;
    case 'test-failed':
    case 'flaky-test':
      return `${finding.code === 'flaky-test' ? 'Flaky' : 'Failed'}: ${toSingleLine(finding.test.name || finding.test.file, MAX_LABEL_LENGTH)}`;
    case 'unwitnessed-hunk':
      return finding.hunk.status === 'unwitnessed'
        ? 'No test needs this hunk'
        : 'Not known whether a test needs this hunk';
    default:
      return toSingleLine(finding.message, MAX_LABEL_LENGTH);
  }
}

function listFileFindings(result: EditorResult, file: string, options: DisplayOptions): OverviewFinding[] {
  const view = result.getFileView(file);
  const placements = new Map(view?.findings.map((placed) => [placed.finding, placed]));
  const lines = view?.evidence && new LineIndex(view.evidence.text);
  return result.verification.findings
    .flatMap((finding): OverviewFinding | [] => {
      const severity = finding.file === file && resolveSeverity(finding, options);
      if (!severity) return [];
      const start = { line: view?.lines.findNearestLine(finding.range.start.line) ?? 0, character: 0 };
      const { range, isEdited } = placements.get(finding) ?? { range: { start, end: start }, isEdited: true };
      return {
        code: finding.code,
        message: finding.message,
        label: formatFindingLabel(finding, lines),
        severity,
        range,
        mark: GUTTER_MARK_BY_CODE[finding.code],
        standing: getFindingFreshness({ finding, isEdited }, options.stale),
        ...(finding.code === 'surviving-mutant' && { mutantId: finding.mutant.id }),
      };
    })
    .sort(({ range: { start: a } }, { range: { start: b } }) => a.line - b.line || a.character - b.character);
}

function summarizeMutants(verification: LocalVerification): ResultOverview['mutants'] {
  const { mutants, report } = verification;
  if (!report.mutation) return undefined;
  const count = (status: string): number => mutants.filter((mutant) => mutant.status === status).length;
  const { notRun } = report.mutation;
  return {
    killed: count('killed'),
    survived: count('survived'),
    notRun,
    total: mutants.length + notRun,
    text: formatMutantCounts(verification),
  };
}

function summarizeHunks({ witness }: LocalVerification): ResultOverview['hunks'] {
  if (!witness) return undefined;
  const witnessed = witness.hunks.filter(({ status }) => status === 'witnessed').length;
  return { witnessed, total: witness.hunks.length, summary: formatWitnessSummary(witness) };
}

export function createOverview(result: EditorResult, options: DisplayOptions): ResultOverview {
  const { verification, stage } = result;
  const { report, reasons, findings } = verification;
  const files = [...new Set(findings.map(({ file }) => file))].filter(Boolean).sort();
  return {
    stale: options.stale,
    reasons: stage === 'complete' ? reasons.map(({ text }) => text) : [],
    gates: summarizeChecks(report),
    scope:
      stage === 'provisional' || report.testScope.source === 'none'
        ? undefined
        : { ...report.testScope, text: SCOPE_DESCRIPTIONS[report.testScope.scope] },
    suites: report.suites,
    statements: {
      ...report.coverage.changedStatements,
      unmeasured: countUnmeasuredStatements(verification),
      text: formatStatementCounts(verification),
    },
    mutants: summarizeMutants(verification),
    hunks: summarizeHunks(verification),
    files: files
      .map((file) => ({ file, uri: result.toUri(file), findings: listFileFindings(result, file, options) }))
      .filter((entry) => entry.findings.length > 0),
    notes: [
      ...(report.notChecked ?? []).map(({ file, why }) => `Not checked: ${file} (${why}).`),
      ...report.notes,
    ],
  };
}
