// Renders a result as Markdown, for a pull request's comment or a CI job's summary.
import { type Finding, type FindingLevel, getFindingLevel } from '../model/results/finding';
import { LineIndex } from '../model/positions';
import type { VerificationResult } from '../model/verification';
import { toSingleLine, indentLines, takeLastLines } from '../model/strings';
import { MARKDOWN } from './markup';
import {
  listReportNotes,
  buildSummaryRows,
  formatNotCheckedRows,
  formatSettingRows,
  SETTINGS_TITLE,
} from './summary';
import { sortBySeverity, FINDING_TITLES } from './finding-titles';
import { appendOmittedCount, joinBlocks } from './text-sections';
import { formatWitnessSummary } from './witness-text';

/** With these limits, the longest report stays under the 65,536 characters of a comment on GitHub. */
const DISPLAY_LIMITS = { section: 8000, sentence: 1500, outputs: 5, outputLines: 30, outputLength: 1200 };

const { code, block } = MARKDOWN;

/** The starts of `@name`, `#1` and web addresses, which sites such as GitHub turn into mentions and links. */
const AUTOLINK_START = /[@#]|:(?=\/\/)|\bwww(?=\.)/gi;
const WORD_JOINER = '\u2060';
const LEADING_LIST_MARKER = /^(\d*)([-+.)=])(?=\s)/;

/** Keeps a sentence plain text, apart from the code in backticks. An invisible word joiner prevents autolinks. */
function escapeProse(text: string): string {
  return toSingleLine(text, DISPLAY_LIMITS.sentence)
    .split(/(`[^`]+`)/)
    .map((part, index) => {
      const isCode = index % 2 === 1;
      return MARKDOWN.prose(isCode ? part : part.replace(AUTOLINK_START, `$&${WORD_JOINER}`));
    })
    .join('')
    .replace(LEADING_LIST_MARKER, '$1\\$2');
}

/** A heading over a list that is cut to the size limit. Empty if there are no rows. */
function renderListSection(title: string, rows: string[]): string {
  if (rows.length === 0) return '';
  const shown: string[] = [];
  let length = 0;
  for (const row of rows) {
    const item = indentLines(row).trimStart();
    length += `- ${item}`.length;
    if (length > DISPLAY_LIMITS.section) break;
    shown.push(item);
  }
  const items = appendOmittedCount(shown, rows.length).map((item) => `- ${item}`);
  return `### ${title}\n\n${items.join('\n')}`;
}

function formatFindingDetail(finding: Finding, index: number, lines: LineIndex | undefined): string {
  if (finding.code === 'uncovered-statement' && !finding.exclusion && lines) {
    return code(toSingleLine(lines.getLine(finding.range.start.line), 100));
  }
  const message = escapeProse(finding.message);
  if ('mutant' in finding) return `${message} (mutant id ${code(finding.mutant.id)})`;
  if (!('output' in finding) || !finding.output || index >= DISPLAY_LIMITS.outputs) return message;
  const output = takeLastLines(finding.output.replace(/\r\n?/g, '\n'), DISPLAY_LIMITS.outputLines);
  return `${message}\n${block(output.slice(-DISPLAY_LIMITS.outputLength), 'text')}`;
}

export function renderMarkdown(result: VerificationResult): string {
  const { report, reasons, findings, files, witness } = result;
  const sources = new Map(files.map(({ file, text }) => [file, new LineIndex(text)]));
  const formatFinding = (finding: Finding, index: number): string => {
    const { file, range } = finding;
    const location = file ? ` at ${code(`${file}:${range.start.line}`)}` : '';
    return `**${FINDING_TITLES[finding.code]}**${location}: ${formatFindingDetail(finding, index, sources.get(file))}`;
  };
  const formatFindings = (level: FindingLevel): string[] =>
    sortBySeverity(findings.filter((finding) => getFindingLevel(finding) === level)).map(formatFinding);
  const formatSummaryRow = ([label, value]: [string, string]): string =>
    `${label}: ${label === 'Suite' ? code(value) : escapeProse(value)}`;
  const { scope, signals } = report.testScope;

  return joinBlocks([
    `## Verdict: ${report.verdict}`,
    escapeProse(report.reason),
    renderListSection(
      'Also',
      reasons.slice(1).map(({ text }) => escapeProse(text)),
    ),
    renderListSection('What is broken', formatFindings('error')),
    renderListSection('What the tests do not show', formatFindings('warning')),
    renderListSection('Advice', [
      ...(witness ? formatWitnessSummary(witness).map(escapeProse) : []),
      ...formatFindings('information'),
    ]),
    renderListSection('Left out of the run', scope === 'narrowed' ? signals.map(escapeProse) : []),
    renderListSection(
      SETTINGS_TITLE,
      formatSettingRows(result).map((row) => code(row)),
    ),
    renderListSection('Not checked', formatNotCheckedRows(report).map(escapeProse)),
    renderListSection('Notes', listReportNotes(report).map(escapeProse)),
    renderListSection(
      'Summary',
      report.changedFiles.length > 0 ? buildSummaryRows(result).map(formatSummaryRow) : [],
    ),
  ]);
}
