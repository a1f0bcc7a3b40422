// Words the summary figures and the notes that every report and the editor's view show.
import { CHECK_NOT_RUN, type Report, type TestScope } from '../model/results/report';
import type { VerificationResult } from '../model/verification';
import { formatList, pluralize } from '../model/strings';

type SummaryRow = [label: string, value: string];

export interface CheckSummary {
  name: string;
  state: 'passed' | 'failed' | 'not run';
  /** The name and the state in words, such as "syntax passed" or "could not run the tests". */
  text: string;
  durationMs: number;
}

export const SCOPE_DESCRIPTIONS: Record<TestScope['scope'], string> = {
  full: 'the whole suite',
  narrowed: 'only part of the suite',
  unknown: 'not known whether the whole suite',
};

const MIN_SHOWN_DURATION_MS = 500;

/** The tests did not pass, and the first cause is that their runner is missing or cannot start. */
export function couldNotRunTests({ gates, reasonCode }: Report): boolean {
  return reasonCode === 'no-runner' && !gates.tests.passed;
}

/** Why tests that did not pass have not failed either. */
function describeUnfinishedTests(report: Report): string | undefined {
  if (couldNotRunTests(report)) return 'could not run the tests';
  return report.reasonCode === 'timeout' ? 'the tests did not finish' : undefined;
}

export function summarizeChecks(report: Report): CheckSummary[] {
  return Object.entries(report.gates).map(([name, { passed, durationMs, blockingReason }]) => {
    const summarize = (state: CheckSummary['state'], text = `${name} ${state}`) => ({
      name,
      state,
      text,
      durationMs,
    });
    if (passed) return summarize('passed');
    if (blockingReason === CHECK_NOT_RUN.blockingReason) return summarize('not run');
    const unfinished = name === 'tests' && describeUnfinishedTests(report);
    return unfinished ? summarize('not run', unfinished) : summarize('failed');
  });
}

function formatCheck({ state, text, durationMs }: CheckSummary): string {
  const showsTime = state === 'passed' && durationMs >= MIN_SHOWN_DURATION_MS;
  return showsTime ? `${text} in ${(durationMs / 1000).toFixed(1)} s` : text;
}

/** The changed statements of which it is not known whether they ran. */
export function countUnmeasuredStatements({ report, files }: VerificationResult): number {
  const { covered, total } = report.coverage.changedStatements;
  const uncovered = files
    .flatMap(({ statements }) => statements)
    .filter(({ status }) => status === 'uncovered');
  return Math.max(total - covered - uncovered.length, 0);
}

/** For example "2 of 3 ran". Empty if no statement changed. */
export function formatStatementCounts(result: VerificationResult): string {
  const { covered, total } = result.report.coverage.changedStatements;
  const unmeasured = countUnmeasuredStatements(result);
  if (unmeasured === total) return total > 0 ? 'not measured' : '';
  return `${covered} of ${total} ran${unmeasured > 0 ? `, ${unmeasured} not measured` : ''}`;
}

/** For example "3 of 5 deliberate edits caught, 1 marked as equivalent". Empty if there are no mutants. */
export function formatMutantCounts({ report, mutants }: VerificationResult): string {
  const count = (wanted: string): number => mutants.filter(({ status }) => status === wanted).length;
  const others = Object.entries({
    'marked as equivalent': count('equivalent'),
    'timed out': count('timeout'),
    'could not be tested': count('error'),
    'not run': report.mutation?.notRun ?? 0,
  }).flatMap(([label, amount]) => (amount > 0 ? `${amount} ${label}` : []));
  const caught =
    mutants.length > 0
      ? [`${count('killed')} of ${pluralize(mutants.length, 'deliberate edit')} caught`]
      : [];
  return [...caught, ...others].join(', ');
}

export function formatReuse({ reused }: Report): string {
  if (!reused) return '';
  const { testFiles, totalTestFiles, furtherRuns, mutants } = reused;
  const parts = [
    testFiles > 0 && `${testFiles} of ${pluralize(totalTestFiles, 'test file')}`,
    furtherRuns > 0 && pluralize(furtherRuns, 'further run'),
    mutants > 0 && pluralize(mutants, 'mutant'),
  ];
  return `the results of ${formatList(parts.filter((part) => part !== false))}, whose inputs are unchanged`;
}

export function buildSummaryRows(result: VerificationResult): SummaryRow[] {
  const { report, suites } = result;
  const { changedFiles, testScope } = report;
  const rows: SummaryRow[] = [
    ['Change', pluralize(changedFiles.length, 'file')],
    ['Checks', summarizeChecks(report).map(formatCheck).join(', ')],
    ...suites.map(({ command, folder }): SummaryRow => [
      'Suite',
      folder ? `${command} (in ${folder})` : command,
    ]),
    ['Python', formatList(suites.flatMap(({ interpreter }) => interpreter ?? []))],
    ['Tests run', testScope.source === 'none' ? '' : SCOPE_DESCRIPTIONS[testScope.scope]],
    ['Statements', formatStatementCounts(result)],
    ['Mutants', formatMutantCounts(result)],
    ['Reused', formatReuse(report)],
  ];
  return rows.filter(([, value]) => value !== '');
}

export function formatNotCheckedRows({ notChecked = [] }: Report): string[] {
  return notChecked.map(({ file, why }) => `${file} (${why})`);
}

export function formatSettingRows({ settingAdditions }: VerificationResult): string[] {
  return settingAdditions
    .filter(({ values }) => values.length > 0)
    .map(({ key, values }) => `"${key}": [${values.map((value) => JSON.stringify(value)).join(', ')}]`);
}

export const SETTINGS_TITLE =
  'To accept what is left out or not measured, add this to verdict.json and commit it';

/** The report's notes, preceded by the reasons why the scope is unknown, if it is. */
export function listReportNotes({ testScope, notes }: Report): string[] {
  return [...(testScope.scope === 'unknown' ? testScope.signals : []), ...notes];
}
