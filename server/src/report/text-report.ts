// Renders a result as the text report, which the command line prints and the editor shows as a document.
// The grammar in syntaxes/ highlights this layout.
import {
  type FailedTest,
  type Finding,
  filterFindings,
  type UncoveredStatement,
  type UntakenBranch,
} from '../model/results/finding';
import { testLabel } from '../model/test';
import { LineIndex } from '../model/positions';
import type { VerificationResult } from '../model/verification';
import { indentLines } from '../model/strings';
import { formatAuditRows } from './test-audit-text';
import { formatEquivalentRows, formatSurvivorRows } from './mutant-rows';
import {
  listReportNotes,
  buildSummaryRows,
  formatNotCheckedRows,
  formatSettingRows,
  SETTINGS_TITLE,
} from './summary';
import { joinBlocks, renderSection } from './text-sections';
import { formatWitnessRows } from './witness-text';

const MAX_ROWS_SHOWN = 50;
const MAX_OUTPUTS_SHOWN = 5;
const MAX_SOURCE_LENGTH = 100;

const formatLocationPrefix = ({ file, range }: Finding): string =>
  file ? `${file}:${range.start.line}  ` : '';

const formatMessageRow = (finding: Finding): string => formatLocationPrefix(finding) + finding.message;

const formatBranchRow = (finding: UntakenBranch): string =>
  finding.subject
    ? formatMessageRow(finding)
    : `${formatLocationPrefix(finding)}no test in which ${finding.condition}`;

function formatFailureRow(finding: FailedTest, index: number): string {
  const row = formatLocationPrefix(finding) + (finding.test.name || testLabel(finding.test));
  const showsOutput = index < MAX_OUTPUTS_SHOWN && finding.output;
  return showsOutput ? `${row}\n${indentLines(finding.output.trim())}\n` : row;
}

function formatStatementRow(finding: UncoveredStatement, source: LineIndex | undefined): string {
  const code = source?.getLine(finding.range.start.line).trim().slice(0, MAX_SOURCE_LENGTH) ?? '';
  const remark = finding.exclusion === 'added' ? '  (excluded by this change)' : '';
  return formatLocationPrefix(finding) + code + remark;
}

const renderCappedSection = (title: string, rows: string[]): string =>
  renderSection(title, rows, MAX_ROWS_SHOWN);

export function renderTextReport(result: VerificationResult): string {
  const { report, reasons, findings, files, mutants, witness, audit } = result;
  const headline = `[${report.verdict}] ${report.reason}`;
  if (report.changedFiles.length === 0) return `${headline}\n`;

  const sources = new Map(files.map(({ file, text }) => [file, new LineIndex(text)]));
  const formatStatement = (finding: UncoveredStatement): string =>
    formatStatementRow(finding, sources.get(finding.file));
  const statements = filterFindings(findings, 'uncovered-statement');
  const uncoveredRows = statements.filter(({ exclusion }) => !exclusion).map(formatStatement);
  const excludedRows = statements.filter(({ exclusion }) => exclusion).map(formatStatement);
  const otherReasons = reasons.slice(1).map(({ text }) => text);
  const summaryRows = buildSummaryRows(result).map(([label, value]) => `${label.padEnd(10)} ${value}`);
  const { scope, signals } = report.testScope;

  const blocks = [
    headline,
    renderCappedSection('Also', otherReasons),
    renderCappedSection('Syntax errors', filterFindings(findings, 'syntax').map(formatMessageRow)),
    renderCappedSection('Broken imports', filterFindings(findings, 'imports').map(formatMessageRow)),
    renderCappedSection('Failing tests', filterFindings(findings, 'test-failed').map(formatFailureRow)),
    renderCappedSection('Statements that no test ran', [...new Set(uncoveredRows)]),
    renderCappedSection(
      'Branches that no test took',
      filterFindings(findings, 'untaken-branch').map(formatBranchRow),
    ),
    renderCappedSection(
      'Removals that no test covers',
      filterFindings(findings, 'unproven-removal').map(formatMessageRow),
    ),
    renderSection('Mutants that no test catches', formatSurvivorRows(findings)),
    renderSection('Marked as equivalent', formatEquivalentRows(mutants)),
    renderCappedSection('Flaky tests', filterFindings(findings, 'flaky-test').map(formatFailureRow)),
    renderCappedSection('Excluded from coverage, to review by hand', excludedRows),
    renderSection('Which hunks the tests depend on', witness ? formatWitnessRows(witness) : []),
    renderCappedSection('Advice on the tests', formatAuditRows(audit)),
    renderCappedSection('Left out of the run', scope === 'narrowed' ? signals : []),
    renderSection(SETTINGS_TITLE, formatSettingRows(result)),
    renderCappedSection('Not checked', formatNotCheckedRows(report)),
    renderCappedSection('Notes', listReportNotes(report)),
    renderCappedSection('Summary', summaryRows),
  ];
  return joinBlocks(blocks.map((block) => block.trimEnd()));
}
