// Renders a result as one HTML page, which runs no script and loads nothing.
import { groupBy } from '../../model/group-by';
import { MUTANT_EXPLANATION } from '../../model/mutant';
import type { VerificationResult } from '../../model/verification';
import { sortBySeverity } from '../finding-titles';
import {
  buildSummaryRows,
  formatNotCheckedRows,
  formatSettingRows,
  listReportNotes,
  SETTINGS_TITLE,
} from '../summary';
import { appendOmittedCount } from '../text-sections';
import { formatWitnessSummary } from '../witness-text';
import {
  type AnnotatedDiff,
  findShownFindings,
  renderFileDiff,
  renderFileLink,
  renderFinding,
} from './html-diff';
import { STYLES } from './html-styles';
import { Html, html, type HtmlContent, renderProse } from './html-template';

const MAX_LISTED = 500;

function renderList(title: string, items: HtmlContent[]): HtmlContent {
  const shown = appendOmittedCount(items.slice(0, MAX_LISTED), items.length);
  return (
    items.length > 0 &&
    html`<section><h2>${title}</h2><ul>${shown.map((item) => html`<li>${item}</li>`)}</ul></section>`
  );
}

function annotateDiffs({ diffs = [], files, findings, mutants }: VerificationResult): AnnotatedDiff[] {
  const evidenceByFile = new Map(files.map((evidence) => [evidence.file, evidence]));
  const findingsByFile = groupBy(sortBySeverity(findings), ({ file }) => file);
  const mutantsByFile = groupBy(mutants, ({ file }) => file);
  return diffs.map((diff, index) => ({
    ...diff,
    id: `file-${index + 1}`,
    evidence: evidenceByFile.get(diff.path),
    findings: findingsByFile.get(diff.path) ?? [],
    mutants: mutantsByFile.get(diff.path) ?? [],
  }));
}

function renderBody(result: VerificationResult): HtmlContent {
  const { report, reasons, findings, mutants, witness } = result;
  const { scope, signals } = report.testScope;
  const diffs = annotateDiffs(result);
  const inDiffs = new Set(diffs.flatMap(findShownFindings));
  const others = sortBySeverity(findings).filter((finding) => !inDiffs.has(finding));
  // That reason says what a mutant is.
  const isExplained = report.reasonCodes.includes('mutant-survived');
  return html`
    <header class="${report.verdict.toLowerCase()}">
      <h1>${report.verdict}</h1>
      ${reasons.map(({ text }) => html`<p>${renderProse(text)}</p>`)}
      ${mutants.length > 0 && !isExplained && html`<p>${MUTANT_EXPLANATION}</p>`}
    </header>
    <dl>${buildSummaryRows(result).map(([label, value]) => html`<dt>${label}</dt><dd>${value}</dd>`)}</dl>
    ${renderList(
      'Findings outside the lines below',
      others.map((finding) => renderFinding(finding, true)),
    )}
    ${renderList('Left out of the run', scope === 'narrowed' ? signals.map(renderProse) : [])}
    ${renderList(
      SETTINGS_TITLE,
      formatSettingRows(result).map((row) => html`<code>${row}</code>`),
    )}
    ${renderList('Which hunks the tests depend on', witness ? formatWitnessSummary(witness).map(renderProse) : [])}
    ${renderList('Not checked', formatNotCheckedRows(report))}
    ${renderList('Notes', listReportNotes(report).map(renderProse))}
    ${renderList('Changed files', diffs.length > 1 ? diffs.map(renderFileLink) : [])}
    ${diffs.map(renderFileDiff)}
  `;
}

export function renderHtml(result: VerificationResult): string {
  const { verdict, engineVersion } = result.report;
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="generator" content="Verdict ${engineVersion}" />
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>Verdict: ${verdict}</title>
        ${new Html(`<style>${STYLES}</style>`)}
      </head>
      <body>
        <main>${renderBody(result)}</main>
      </body>
    </html>`;
  return `${page.source}\n`;
}
