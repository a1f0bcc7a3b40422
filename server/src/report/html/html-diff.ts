// Renders one file's diff for the HTML report, with the state, the findings and the mutants of each changed line.
import { describeMutantEdit } from '../../model/flag';
import { groupBy } from '../../model/group-by';
import type { TestedMutant } from '../../model/mutant';
import type { DiffLine, FileDiff } from '../../model/results/file-diff';
import { containsLine } from '../../model/positions';
import { type Finding, filterFindings, getFindingLevel } from '../../model/results/finding';
import { pluralize, takeLastLines } from '../../model/strings';
import { testLabel } from '../../model/test';
import type { FileEvidence, StatementEvidence } from '../../model/verification';
import { html, type HtmlContent, renderProse } from './html-template';

export interface AnnotatedDiff extends FileDiff {
  /** The anchor of its section. */
  id: string;
  evidence: FileEvidence | undefined;
  findings: Finding[];
  mutants: TestedMutant[];
}

const MAX_OUTPUT_LINES = 60;

/** The worst first. Each has words of its own, so that colour is not needed to tell them apart. */
const LINE_STATES: Record<StatementEvidence['status'], string> = {
  uncovered: 'not run',
  unknown: 'not measured',
  excluded: 'excluded',
  covered: 'ran',
};

const KIND_DESCRIPTIONS: Record<FileDiff['kind'], string> = {
  source: 'source',
  test: 'test',
  data: 'data',
  manifest: 'manifest',
  neutral: 'needs no test',
  unmeasured: 'not measured',
};

/** Those that start on a line of the diff. */
export function findShownFindings({ hunks, findings }: AnnotatedDiff): Finding[] {
  const shown = new Set(hunks.flat().map(({ line }) => line));
  return findings.filter(({ range }) => shown.has(range.start.line));
}

export function renderFinding(finding: Finding, showsPlace: boolean): HtmlContent {
  const { file, range, message } = finding;
  const level = getFindingLevel(finding);
  const output = 'output' in finding && takeLastLines(finding.output, MAX_OUTPUT_LINES);
  return html`<div class="finding ${level}">
    ${showsPlace && file && html`<code>${file}:${range.start.line}</code>`}
    ${level === 'information' && html`<strong>Advice:</strong>`}
    ${renderProse(message)}
    ${'mutant' in finding && html`<span class="aside">(mutant id ${finding.mutant.id})</span>`}
    ${output && html`<pre>${output}</pre>`}
  </div>`;
}

function describeMutantOutcome(mutant: TestedMutant): string {
  switch (mutant.status) {
    case 'killed':
      return `caught${mutant.killer ? ` by ${testLabel(mutant.killer)}` : ''}`;
    case 'survived':
      return 'not caught';
    case 'equivalent':
      return `marked as equivalent (${mutant.reason ?? 'no reason is given'})`;
    case 'timeout':
      return 'timed out';
    case 'error':
      return 'could not be tested';
  }
}

function renderMutants(mutants: TestedMutant[]): HtmlContent {
  if (mutants.length === 0) return undefined;
  const caught = mutants.filter(({ status }) => status === 'killed').length;
  const rows = mutants.map(
    (mutant) => html`<li>${renderProse(describeMutantEdit(mutant))}: ${describeMutantOutcome(mutant)}</li>`,
  );
  return html`<details><summary>${caught} of ${pluralize(mutants.length, 'mutant')} caught</summary><ul>${rows}</ul></details>`;
}

/** Maps each line to its innermost statements, which all start on one line. */
function mapStatementsToLines(statements: StatementEvidence[]): Map<number, StatementEvidence[]> {
  const byLine = new Map<number, StatementEvidence[]>();
  for (const statement of statements.toSorted((a, b) => a.range.start.line - b.range.start.line)) {
    const { start, end } = statement.range;
    for (let line = start.line; line <= end.line; line++) {
      const siblings = byLine.get(line)?.filter(({ range }) => range.start.line === start.line) ?? [];
      byLine.set(line, [...siblings, statement]);
    }
  }
  return byLine;
}

function renderState(statements: StatementEvidence[], hasUntakenBranch: boolean): HtmlContent {
  const has = (wanted: string): boolean => statements.some(({ status }) => status === wanted);
  const isPartial = has('covered') && (has('uncovered') || hasUntakenBranch);
  const [state, label] = Object.entries(LINE_STATES).find(([status]) => has(status)) ?? [];
  const [test, another] = statements.find(({ status }) => status === 'covered')?.tests ?? [];
  const by = test
    ? `Run by ${testLabel(test)}${another ? ' and others' : ''}`
    : 'Run at import, in a fixture or in a child process';
  return html`<td class="state ${isPartial ? 'partial' : state}" title="${has('covered') && by}">${isPartial ? 'partly ran' : label}</td>`;
}

function renderHunks(diff: AnnotatedDiff): HtmlContent {
  const statements = mapStatementsToLines(diff.evidence?.statements ?? []);
  const findingsByLine = groupBy(diff.findings, ({ range }) => range.start.line);
  const mutantsByLine = groupBy(diff.mutants, ({ range }) => range.start.line);
  const untaken = filterFindings(diff.findings, 'untaken-branch');
  const renderAddedState = (line: number): HtmlContent =>
    renderState(
      statements.get(line) ?? [],
      untaken.some(({ range }) => containsLine(range, line)),
    );
  const renderLine = ({ baseLine, line, text }: DiffLine): HtmlContent => {
    const findings = findingsByLine.get(line ?? 0) ?? [];
    const mutants = mutantsByLine.get(line ?? 0) ?? [];
    const isAdded = line !== undefined && baseLine === undefined;
    const kind = isAdded ? 'added' : line === undefined && 'removed';
    const notes = [findings.map((finding) => renderFinding(finding, false)), renderMutants(mutants)];
    return html`<tr class="line ${kind}">
        <td class="number">${baseLine}</td><td class="number">${line}</td>
        ${isAdded ? renderAddedState(line) : renderState([], false)}
        <td class="text">${text}</td>
      </tr>
      ${findings.length + mutants.length > 0 && html`<tr class="notes"><td colspan="3"></td><td>${notes}</td></tr>`}`;
  };
  return diff.hunks.map((hunk) => html`<tbody>${hunk.map(renderLine)}</tbody>`);
}

function describeFile({ path, basePath, kind, status, findings }: AnnotatedDiff): string {
  const count = findings.filter((finding) => getFindingLevel(finding) !== 'information').length;
  const details = [
    KIND_DESCRIPTIONS[kind],
    status !== 'modified' && status,
    basePath !== path && `was ${basePath}`,
    count > 0 && pluralize(count, 'finding'),
  ];
  return details.filter(Boolean).join(' · ');
}

export function renderFileLink(diff: AnnotatedDiff): HtmlContent {
  return html`<a href="#${diff.id}">${diff.path}</a> <span class="aside">${describeFile(diff)}</span>`;
}

export function renderFileDiff(diff: AnnotatedDiff): HtmlContent {
  return html`<section class="file" id="${diff.id}">
    <h2>${diff.path} <span class="aside">${describeFile(diff)}</span></h2>
    <table>${renderHunks(diff)}</table>
    ${diff.omitted && html`<p class="aside">${diff.omitted}</p>`}
  </section>`;
}
