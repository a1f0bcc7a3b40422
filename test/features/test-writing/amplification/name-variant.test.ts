// The names of written tests, on syntax alone.
import { expect, test } from 'vitest';
import { ProbedRegion } from '../../../../server/src/features/function-analysis/probed-region';
import type { Candidate } from '../../../../server/src/features/test-writing/amplification/choose-seeds';
import { createTitle } from '../../../../server/src/features/test-writing/amplification/name-variant';
import type { AmplificationGoal } from '../../../../server/src/features/test-writing/amplification/plan-amplification';
import { outlineText } from '../../../../server/src/features/verify/analyze-files';
import { toTestFunctionName } from '../../../../server/src/languages/python/test-writing/render-test';
import type { TrialRecord } from '../../../../server/src/model/runtime/trial-protocol';
import { numberValue } from '../../../../server/src/model/runtime/value';
import { createMemoryProject } from '../../../support/memory-project';
import { lines } from '../../../support/test-repository';

const VIEW = lines(
  'def join(request):',
  '    if not settings.IS_OPEN:',
  '        return refuse(403)',
  '    try:',
  '        member = find(request)',
  '    except Member.DoesNotExist:',
  '        return refuse(400)',
  '    return show(member)',
);

/** The title of a variant that ran these lines of the view, and asserts on the status of its response. */
async function name(ran: number[], status: number, labels: string[], path?: string) {
  const { lines: index, outline } = await outlineText('views.py', VIEW, createMemoryProject({}) as never);
  const source = { file: 'views.py', lines: index, statements: outline.statements };
  const region = new ProbedRegion(source, [{ start: 0, end: VIEW.trimEnd().length }]);
  const sites = region.sites.filter(({ gap }) => ran.includes(gap.range.start.line));
  const reading = { expression: 'r.status_code', value: numberValue(status) };
  const record = {
    hits: sites.map(({ probe }) => probe.id),
    observations: [{ ...reading, type: 'value', isStatusCode: true, path }],
  };
  const edits = labels.map((label) => ({ label }));
  const candidate = { edits, base: {}, seed: {}, file: { text: '' }, steps: [{ code: 'client.post(url)' }] };
  return createTitle(
    candidate as Candidate,
    { kind: 'asserts', assertions: [{ ...reading, kind: 'equals' }] },
    [{ gap: sites.at(-1)?.gap, target: { subject: { name: 'join' } } } as AmplificationGoal],
    record as TrialRecord,
    region,
  );
}

test.each<[string, ...Parameters<typeof name>]>([
  ['join responds with 403 without IS_OPEN', [1, 2, 3], 403, []],
  ['join responds with 400 when Member.DoesNotExist', [1, 2, 4, 5, 7], 400, ['with another email']],
  ['join responds with 400 with seats 0', [1, 2, 4, 5, 7], 400, ['with seats 0']],
  ['join succeeds with email and name', [1, 8], 200, ['without token', 'with email', 'with name']],
  ['POST /join?seats=2 succeeds', [1, 8], 200, ['with seats 2', 'on POST'], '/join?seats=2'],
])('%s', async (title, ...variant) => {
  expect(await name(...variant)).toBe(title);
});

test('a long name in Python loses a whole clause, and not a part of its condition', () => {
  expect(toTestFunctionName('format_usage gives the expected result unless the_number_of_checks == 0')).toBe(
    'test_format_usage_gives_the_expected_result',
  );
});
