// Builds the notes and the summary figures with which the text and Markdown reports end.
import { type CheckResult, CHECK_NOT_RUN, type Report } from '../model/results/report';
import type { VerificationResult } from '../model/verification';
import { formatList, pluralize } from '../model/strings';

type SummaryRow = [label: string, value: string];

const MIN_SHOWN_DURATION_MS = 500;
const MUTANT_STATUSES = ['killed', 'survived', 'equivalent', 'timeout', 'error'];

function describeCheckResult({ passed, durationMs, blockingReason }: CheckResult): string {
  if (blockingReason === CHECK_NOT_RUN.blockingReason) return 'not run';
  if (!passed) return 'failed';
  return durationMs >= MIN_SHOWN_DURATION_MS ? `passed in ${(durationMs / 1000).toFixed(1)} s` : 'passed';
}

/** For example "3 killed, 1 survived". Empty if there are no mutants. */
function formatMutantCounts({ report, mutants }: VerificationResult): string {
  const counts = MUTANT_STATUSES.map((status) => ({
    status,
    count: mutants.filter((mutant) => mutant.status === status).length,
  }));
  counts.push({ status: 'not run', count: report.mutation?.notRun ?? 0 });
  return counts
    .filter(({ count }) => count > 0)
    .map(({ count, status }) => `${count} ${status}`)
    .join(', ');
}

export function buildSummaryRows(result: VerificationResult): SummaryRow[] {
  const { changedFiles, gates, coverage, testScope } = result.report;
  const { covered, total } = coverage.changedStatements;
  const statements = total > 0 ? `, ${pluralize(total, 'statement')}` : '';
  const checks = Object.entries(gates).map(([name, check]) => `${name} ${describeCheckResult(check)}`);
  const anyTestRan = testScope.source !== 'none';
  const rows: SummaryRow[] = [
    ['Change', pluralize(changedFiles.length, 'file') + statements],
    ['Checks', checks.join(', ')],
    ...result.suites.map(({ command, folder }): SummaryRow => [
      'Suite',
      folder ? `${command} (in ${folder})` : command,
    ]),
    ['Python', formatList(result.suites.flatMap(({ interpreter }) => interpreter ?? []))],
    ['Scope', anyTestRan ? testScope.scope : ''],
    ['Covered', anyTestRan && total > 0 ? `${covered} of ${total}` : ''],
    ['Mutants', formatMutantCounts(result)],
  ];
  return rows.filter(([, value]) => value !== '');
}

export function formatNotCheckedRows({ notChecked = [] }: Report): string[] {
  return notChecked.map(({ file, why }) => `${file}  ${why}`);
}

export function formatSettingRows({ settingAdditions }: VerificationResult): string[] {
  return settingAdditions
    .filter(({ values }) => values.length > 0)
    .map(({ key, values }) => `"${key}": [${values.map((value) => JSON.stringify(value)).join(', ')}]`);
}

export const SETTINGS_TITLE = 'If that is intended, add to verdict.json and commit it';

/** The report's notes, preceded by the reasons why the scope is unknown, if it is. */
export function listReportNotes({ testScope, notes }: Report): string[] {
  return [...(testScope.scope === 'unknown' ? testScope.signals : []), ...notes];
}
