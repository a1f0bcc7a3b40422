// The report for people: on the command line, and as a document in the editor.
import { type Finding, findingsOf } from '../model/finding';
import type { Gate } from '../model/report';
import { testLabel } from '../model/test';
import { Lines } from '../model/text';
import type { Verification } from '../model/verification';
import { count } from '../model/words';
import { auditRows } from './audit';
import { equivalentRows, survivorRows } from './mutants';
import { witnessRows } from './witness';

const SHOWN_FINDINGS = 50;
const SHOWN_OUTPUTS = 5;

const indent = (text: string): string => text.replace(/^(?=.)/gm, '  ');
const placeOf = ({ file, range }: Finding): string => (file ? `${file}:${range.start.line}  ` : '');

function section(title: string, rows: string[], shown = SHOWN_FINDINGS): string[] {
  const cut = rows.length > shown ? [`… and ${rows.length - shown} more`] : [];
  return rows.length > 0 ? [[title, ...[...rows.slice(0, shown), ...cut].map(indent)].join('\n')] : [];
}

function gateState({ passed, durationMs, blockingReason }: Gate): string {
  if (blockingReason === 'Not run.') return 'not run';
  return passed ? `passed${durationMs >= 500 ? ` in ${(durationMs / 1000).toFixed(1)} s` : ''}` : 'failed';
}

function summary({ report, suites, mutants }: Verification): string[] {
  const { gates, coverage, testScope, mutation } = report;
  const { covered, total } = coverage.changedStatements;
  const statuses = ['killed', 'survived', 'equivalent', 'timeout', 'error'].map(
    (status) => [mutants.filter((each) => each.status === status).length, status] as const,
  );
  const tally = [...statuses, [mutation?.notRun ?? 0, 'not run'] as const].filter(([amount]) => amount > 0);
  const rows: [string, string | false][] = [
    [
      'Change',
      count(report.changedFiles.length, 'file') + (total > 0 ? `, ${count(total, 'statement')}` : ''),
    ],
    [
      'Gates',
      Object.entries(gates)
        .map(([name, gate]) => `${name} ${gateState(gate)}`)
        .join(', '),
    ],
    ...suites.map(({ command, folder }): [string, string] => [
      'Suite',
      folder ? `${command} (in ${folder})` : command,
    ]),
    ['Scope', testScope.source !== 'none' && testScope.scope],
    ['Covered', testScope.source !== 'none' && total > 0 && `${covered} of ${total}`],
    ['Mutants', tally.length > 0 && tally.map((entry) => entry.join(' ')).join(', ')],
  ];
  return rows.flatMap(([label, value]) => (value ? `${label.padEnd(8)} ${value}` : []));
}

export function renderText(verification: Verification): string {
  const { report, reasons, findings, files, mutants, witness, audit } = verification;
  const headline = `[${report.verdict}] ${report.reason}`;
  if (report.changedFiles.length === 0) return `${headline}\n`;

  const texts = new Map(files.map(({ file, text }) => [file, new Lines(text)]));
  const code = (finding: Finding): string =>
    placeOf(finding) + (texts.get(finding.file)?.line(finding.range.start.line).trim().slice(0, 100) ?? '');
  const said = (finding: Finding): string => placeOf(finding) + finding.message;
  const statements = findingsOf(findings, 'uncovered-statement');
  const failure = (finding: Finding & { code: 'test-failed' | 'flaky-test' }, index: number): string =>
    `${placeOf(finding)}${finding.test.name || testLabel(finding.test)}${index < SHOWN_OUTPUTS && finding.output ? `\n${indent(finding.output.trim())}\n` : ''}`;

  const sections = [
    headline,
    ...section(
      'Also',
      reasons.slice(1).map(({ text }) => text),
    ),
    ...section('Syntax errors', findingsOf(findings, 'syntax').map(said)),
    ...section('Broken imports', findingsOf(findings, 'imports').map(said)),
    ...section('Failing tests', findingsOf(findings, 'test-failed').map(failure)),
    ...section('Uncovered statements', statements.filter(({ exclusion }) => !exclusion).map(code)),
    ...section(
      'Untaken branches',
      findingsOf(findings, 'untaken-branch').map(
        (finding) => `${placeOf(finding)}no test in which ${finding.condition}`,
      ),
    ),
    ...section('Unproven removals', findingsOf(findings, 'unproven-removal').map(said)),
    ...section('Surviving mutants', survivorRows(findings), Infinity),
    ...section('Flagged as equivalent', equivalentRows(mutants), Infinity),
    ...section('Flaky tests', findingsOf(findings, 'flaky-test').map(failure)),
    ...section(
      'Excluded from coverage, to review by hand',
      statements
        .filter(({ exclusion }) => exclusion)
        .map(
          (finding) => code(finding) + (finding.exclusion === 'added' ? '  (excluded by this change)' : ''),
        ),
    ),
    ...section('Which hunks the tests depend on', witness ? witnessRows(witness) : [], Infinity),
    ...section('Advice on the tests', auditRows(audit)),
    ...section('Left out of the run', report.testScope.scope === 'narrowed' ? report.testScope.signals : []),
    ...section('Notes', [
      ...(report.testScope.scope === 'unknown' ? report.testScope.signals : []),
      ...report.notes,
    ]),
    ...section('Summary', summary(verification)),
  ];
  return `${sections.map((text) => text.trimEnd()).join('\n\n')}\n`;
}
