// Tests each rule of the verdict table, and the order of the rules.
import { expect, test } from 'vitest';
import type { Finding } from '../../server/src/model/results/finding';
import {
  decideVerdict,
  type VerdictInput,
  getReasonRank,
  type SuiteProblem,
} from '../../server/src/model/verdict';

const GREEN: VerdictInput = {
  anyChange: true,
  findings: [],
  suiteFaults: [],
  weakened: [],
  noTestRan: false,
  statements: { total: 2, covered: 2 },
  unmeasured: [],
  nothingToAttest: undefined,
  scope: { scope: 'full', source: 'none', signals: [] },
  mutationGap: undefined,
  pending: undefined,
};

const withFinding = (code: Finding['code'], line = 3, more = {}): Partial<VerdictInput> => {
  const range = { start: { line, column: 0 }, end: { line, column: 1 } };
  const finding = {
    code,
    file: 'a.py',
    range,
    message: 'Why.',
    test: { file: 't.py', name: 'one' },
    ...more,
  };
  return { findings: [finding as Finding] };
};
const withSuiteProblem = (code: SuiteProblem['code']): Partial<VerdictInput> => ({
  suiteFaults: [{ code, text: `Of ${code}.` }],
});

function decide(...parts: Partial<VerdictInput>[]) {
  const lists = {
    findings: parts.flatMap(({ findings = [] }) => findings),
    suiteFaults: parts.flatMap(({ suiteFaults = [] }) => suiteFaults),
  };
  return decideVerdict(Object.assign({}, GREEN, ...parts, lists));
}

/** In the order of the manual's table. */
const ROWS: [string, string, Partial<VerdictInput>, string][] = [
  ['UNPROVEN', 'no-changes', { anyChange: false }, 'Nothing differs'],
  ['UNSAFE', 'syntax', withFinding('syntax'), 'a.py:3: Why.'],
  ['UNSAFE', 'imports', withFinding('imports'), 'a.py:3: Why.'],
  ['UNSAFE', 'tests-failed', withSuiteProblem('tests-failed'), 'Of tests-failed.'],
  ['UNPROVEN', 'no-runner', withSuiteProblem('no-runner'), 'Of no-runner.'],
  ['UNPROVEN', 'timeout', withSuiteProblem('timeout'), 'Of timeout.'],
  ['UNPROVEN', 'baseline-red', withSuiteProblem('baseline-red'), 'Of baseline-red.'],
  ['UNPROVEN', 'tests-weakened', { weakened: ['one'] }, '1 test that would fail on the new code: one.'],
  ['UNPROVEN', 'narrowed', { noTestRan: true }, 'No test ran at all'],
  [
    'UNPROVEN',
    'uncovered',
    { ...withFinding('uncovered-statement'), statements: { total: 2, covered: 1 } },
    'Tests pass, but only',
  ],
  [
    'UNPROVEN',
    'branch-untaken',
    withFinding('untaken-branch'),
    '1 branch of the changed conditionals, at a.py:3.',
  ],
  ['UNPROVEN', 'removal-unproven', withFinding('unproven-removal'), 'at a.py:3 was not needed. Why.'],
  ['UNPROVEN', 'coverage-unknown', { unmeasured: ['One.', 'Two.'] }, 'One. Two.'],
  ['UNPROVEN', 'nothing-to-attest', { nothingToAttest: 'Only comments.' }, 'Only comments.'],
  [
    'UNPROVEN',
    'narrowed',
    { scope: { ...GREEN.scope, scope: 'narrowed', signals: ['-k'] } },
    'left out: -k.',
  ],
  ['UNPROVEN', 'flaky', withFinding('flaky-test'), 't.py::one varied'],
  ['UNPROVEN', 'mutant-survived', withFinding('surviving-mutant'), '1 mutant in it, at a.py:3.'],
  ['UNPROVEN', 'mutation-incomplete', { mutationGap: 'Some are left.' }, 'Some are left.'],
  ['UNPROVEN', 'coverage-unknown', { pending: 'More is to come.' }, 'More is to come.'],
];

test.each(ROWS)('%s %s applies on its own', (verdict, code, facts, text) => {
  expect(decide(facts)).toEqual({ verdict, reasons: [{ code, text: expect.stringContaining(text) }] });
});

test('the first row that applies decides, and all are listed', () => {
  for (const [index, [verdict]] of ROWS.entries()) {
    const rest = ROWS.slice(index);
    const decision = decide(...rest.map(([, , facts]) => facts));
    expect([decision.verdict, ...decision.reasons.map(({ code }) => code)]).toEqual([
      verdict,
      ...rest.map(([, code]) => code),
    ]);
  }
});

test('a reason includes the number of findings or statements', () => {
  const reason = (...parts: Partial<VerdictInput>[]) => decide(...parts).reasons.at(-1)?.text;
  expect(reason(withFinding('syntax'))).toBe('a.py:3: Why.');
  expect(reason(withFinding('syntax'), withFinding('syntax', 4))).toBe('a.py:3: Why. And 1 more.');
  expect(reason(withSuiteProblem('timeout'), withSuiteProblem('timeout'))).toBe('Of timeout. Of timeout.');
  expect(reason(withFinding('unproven-removal'), withFinding('unproven-removal', 4))).toMatch(
    /a.py:4 was not needed.$/,
  );
  const uncovered = (total: number) => ({
    ...withFinding('uncovered-statement'),
    statements: { total, covered: 0 },
  });
  expect(reason(withFinding('uncovered-statement'))).toContain('changed annotation');
  expect(reason(uncovered(1))).toBe('Tests pass, but only 0 of 1 changed statement was exercised.');
  expect(reason(uncovered(2), withSuiteProblem('baseline-red'))).toBe(
    'In the passing tests, only 0 of 2 changed statements were exercised.',
  );
});

test('SAFE says what ran, and whether it was the whole suite', () => {
  const reason = (...parts: Partial<VerdictInput>[]) => {
    const { verdict, reasons } = decide(...parts);
    expect([verdict, reasons[0].code]).toEqual(['SAFE', 'covered']);
    return reasons[0].text;
  };
  expect(reason(withFinding('uncovered-statement', 3, { exclusion: 'pragma' }))).toBe(
    'The whole suite ran all 2 changed statements and stayed green.',
  );
  expect(reason({ statements: { total: 1, covered: 1 } })).toContain('ran the changed statement and');
  expect(reason({ statements: { total: 0, covered: 0 } })).toContain('ran with the change');
  expect(reason({ notCheckedCount: 2 })).toMatch(/ 2 files were not checked.$/);
  expect(reason({ scope: { ...GREEN.scope, scope: 'unknown' } })).toMatch(
    /^The test command.*could not be seen/,
  );
});

test('a worse reason has a lower rank', () => {
  expect(getReasonRank('tests-failed')).toBeLessThan(getReasonRank('uncovered'));
  expect(getReasonRank('mutation-incomplete')).toBeLessThan(getReasonRank('covered'));
});
