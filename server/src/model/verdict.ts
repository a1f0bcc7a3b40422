// Decides the verdict. A table of rules maps what a verification found to SAFE, UNSAFE or UNPROVEN, with the reasons.
import { groupBy } from './group-by';
import { MUTANT_EXPLANATION } from './mutant';
import { type Finding, filterFindings } from './results/finding';
import type { SetupFix } from './setup-problem';
import type { ReasonCode, TestScope, Verdict } from './results/report';
import { testLabel } from './test';
import type { VerdictReason } from './verification';
import { pluralize, formatList } from './strings';

/** Why a suite did not pass or, for `coverage-unknown`, why its coverage could not be observed. */
export interface SuiteProblem {
  code: 'tests-failed' | 'no-runner' | 'timeout' | 'baseline-red' | 'coverage-unknown';
  text: string;
  /** For `coverage-unknown`: tests failed, for a cause other than the change. */
  isRed?: true;
  /** Set when the cause is in the set-up. */
  fix?: SetupFix;
}

export interface VerdictInput {
  anyChange: boolean;
  findings: Finding[];
  suiteFaults: SuiteProblem[];
  /** Tests of the base that would fail on the new code, and that the change silences. */
  weakened: string[];
  noTestRan: boolean;
  statements: { total: number; covered: number };
  notCheckedCount: number;
  /** Why parts of the change were not measured. */
  unmeasured: string[];
  /** Why a passing run would prove nothing about this change. */
  nothingToAttest: string | undefined;
  scope: TestScope;
  /** Why some of the requested mutants have no outcome. */
  mutationGap: string | undefined;
  /** What is still to come, in a result that is shown before its run has ended. */
  pending: string | undefined;
}

/** Returns the text of the reason if the rule applies, and a falsy value if not. */
type RuleMatcher = (facts: VerdictInput) => string | false | undefined;

type VerdictRule = [verdict: Verdict, code: ReasonCode, match: RuleMatcher];

const formatFindingLocations = (findings: Finding[]): string =>
  formatList(findings.map(({ file, range }) => `${file}:${range.start.line}`));

function describeFirstFinding(findings: Finding[]): string | undefined {
  const [first, ...others] = findings;
  if (!first) return undefined;
  const more = others.length > 0 ? ` And ${others.length} more.` : '';
  return `${formatFindingLocations([first])}: ${first.message}${more}`;
}

function matchSuiteProblem(code: SuiteProblem['code']): RuleMatcher {
  return ({ suiteFaults }) =>
    suiteFaults
      .filter((problem) => problem.code === code)
      .map((problem) => problem.text)
      .join(' ');
}

function matchFindings(code: Finding['code'], describe: (findings: Finding[]) => string): RuleMatcher {
  return ({ findings }) => {
    const matching = filterFindings(findings, code);
    return matching.length > 0 && describe(matching);
  };
}

function describeUncovered({
  findings,
  statements: { covered, total },
  suiteFaults,
}: VerdictInput): string | false {
  if (filterFindings(findings, 'uncovered-statement').every((finding) => finding.exclusion)) return false;
  if (covered === total) return 'No test runs the code that evaluates a changed annotation.';
  const share = `only ${covered} of ${pluralize(total, 'changed statement')} ${total === 1 ? 'was' : 'were'} exercised`;
  return suiteFaults.length === 0 ? `Tests pass, but ${share}.` : `In the passing tests, ${share}.`;
}

function describeUntakenBranches({ findings }: VerdictInput): string {
  const bySubject = groupBy(filterFindings(findings, 'untaken-branch'), ({ subject }) => subject ?? 'branch');
  return [...bySubject]
    .map(([subject, group]) => {
      const missed = {
        branch: `took ${pluralize(group.length, 'branch', 'branches')} of the changed conditionals`,
        handler: `called ${pluralize(group.length, 'changed event handler')}`,
        element: `rendered ${pluralize(group.length, 'changed element')}`,
      }[subject];
      return `No test ${missed}, at ${formatFindingLocations(group)}.`;
    })
    .join(' ');
}

export function describeNarrowedSuite([signal = '']: string[]): string {
  return `Part of the suite was left out: ${signal}. Run all of it, or declare the rest in \`notInSuite\` in verdict.json.`;
}

/** The first rule that applies decides the verdict. If none applies, the verdict is SAFE. */
const VERDICT_RULES: VerdictRule[] = [
  ['UNPROVEN', 'no-changes', ({ anyChange }) => !anyChange && 'Nothing differs, so no test was run.'],
  ['UNSAFE', 'syntax', ({ findings }) => describeFirstFinding(filterFindings(findings, 'syntax'))],
  ['UNSAFE', 'imports', ({ findings }) => describeFirstFinding(filterFindings(findings, 'imports'))],
  ['UNSAFE', 'tests-failed', matchSuiteProblem('tests-failed')],
  ['UNPROVEN', 'no-runner', matchSuiteProblem('no-runner')],
  ['UNPROVEN', 'timeout', matchSuiteProblem('timeout')],
  ['UNPROVEN', 'baseline-red', matchSuiteProblem('baseline-red')],
  [
    'UNPROVEN',
    'tests-weakened',
    ({ weakened }) =>
      weakened.length > 0 &&
      `The change edits, deletes or skips ${pluralize(weakened.length, 'test')} that would fail on the new code: ${formatList(weakened)}. Fix the code, or update what is expected; if that behaviour is meant to go, review this by hand.`,
  ],
  [
    'UNPROVEN',
    'narrowed',
    ({ noTestRan }) => noTestRan && 'No test ran at all. Check what the test command selects.',
  ],
  ['UNPROVEN', 'uncovered', describeUncovered],
  ['UNPROVEN', 'branch-untaken', describeUntakenBranches],
  [
    'UNPROVEN',
    'removal-unproven',
    matchFindings('unproven-removal', (findings) =>
      [
        `No test shows that the code removed at ${formatFindingLocations(findings)} was not needed.`,
        ...(findings.length === 1 ? findings.map(({ message }) => message) : []),
      ].join(' '),
    ),
  ],
  ['UNPROVEN', 'coverage-unknown', matchSuiteProblem('coverage-unknown')],
  ['UNPROVEN', 'coverage-unknown', ({ unmeasured }) => unmeasured.join(' ')],
  ['UNPROVEN', 'nothing-to-attest', ({ nothingToAttest }) => nothingToAttest],
  ['UNPROVEN', 'narrowed', ({ scope }) => scope.scope === 'narrowed' && describeNarrowedSuite(scope.signals)],
  [
    'UNPROVEN',
    'flaky',
    ({ findings }) => {
      const tests = filterFindings(findings, 'flaky-test').map(({ test }) => testLabel(test));
      return tests.length > 0 && `The outcome of ${formatList(tests)} varied between runs of the same code.`;
    },
  ],
  [
    'UNPROVEN',
    'mutant-survived',
    matchFindings(
      'surviving-mutant',
      (findings) =>
        `The tests run the change but missed ${pluralize(findings.length, 'mutant')} in it, at ${formatFindingLocations(findings)}. ${MUTANT_EXPLANATION}`,
    ),
  ],
  ['UNPROVEN', 'mutation-incomplete', ({ mutationGap }) => mutationGap],
  ['UNPROVEN', 'coverage-unknown', ({ pending }) => pending],
];

export interface VerdictDecision {
  verdict: Verdict;
  /** In the table's order. */
  reasons: [VerdictReason, ...VerdictReason[]];
}

/** The position of a reason in the table. A lower rank means a worse verdict. */
export function getReasonRank(code: ReasonCode): number {
  return code === 'covered'
    ? VERDICT_RULES.length
    : VERDICT_RULES.findIndex(([, ruleCode]) => ruleCode === code);
}

function describeExercisedCode(statementCount: number): string {
  if (statementCount === 0) return 'with the change';
  return statementCount === 1 ? 'the changed statement' : `all ${statementCount} changed statements`;
}

function describeSafe({ statements, scope, notCheckedCount }: VerdictInput): string {
  const outcome = `ran ${describeExercisedCode(statements.total)} and stayed green.`;
  const result =
    scope.scope === 'full'
      ? `The whole suite ${outcome}`
      : `The test command ${outcome} Whether that is the whole suite could not be seen.`;
  return notCheckedCount > 0
    ? `${result} ${pluralize(notCheckedCount, 'file was', 'files were')} not checked.`
    : result;
}

export function decideVerdict(facts: VerdictInput): VerdictDecision {
  const [first, ...others] = VERDICT_RULES.flatMap(([verdict, code, match]) => {
    const text = match(facts);
    return text ? { verdict, reason: { code, text } } : [];
  });
  if (!first) return { verdict: 'SAFE', reasons: [{ code: 'covered', text: describeSafe(facts) }] };
  return { verdict: first.verdict, reasons: [first.reason, ...others.map(({ reason }) => reason)] };
}
