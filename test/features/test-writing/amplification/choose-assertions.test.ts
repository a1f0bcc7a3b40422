import { expect, test } from 'vitest';
import { AssertionChooser } from '../../../../server/src/features/test-writing/amplification/choose-assertions';
import type { Observation, TrialRecord } from '../../../../server/src/model/runtime/trial-protocol';
import { numberValue, textValue } from '../../../../server/src/model/runtime/value';

const toRecord = (observations: Observation[]): TrialRecord => ({
  id: 1,
  hits: [],
  observations,
  objects: [],
  controls: [],
});
const text = (expression: string, content: string): Observation => ({
  expression,
  rank: 1,
  type: 'text',
  text: content,
});
const number = (expression: string, value: number, rank = 1): Observation => ({
  expression,
  rank,
  type: 'value',
  value: numberValue(value),
});
const page = (body: string) =>
  text('page', `<html><head><title>${'Pets and more '.repeat(5)}</title></head>${body}</html>`);

function choose(ours: Observation[], theirs: Observation[], varying: string[] = []) {
  const chooser = new AssertionChooser([toRecord(ours)], {
    varying: new Set(varying),
    isOfThisRun: (part) => part.includes('/home/'),
    nearbyCode: '',
    isRepeated: () => false,
    countLinesToGap: () => Infinity,
    findConstant: () => undefined,
  });
  return chooser.findDifference(toRecord(theirs));
}

test('asserts the differing value that a person would look at first', () => {
  expect(
    choose([number('cart.size', 1, 3), number('total', 5)], [number('cart.size', 2, 3), number('total', 6)]),
  ).toMatchObject({
    kind: 'equals',
    expression: 'total',
    value: numberValue(5),
  });
});

test('asserts words of a page before its markup, and their absence as a last resort', () => {
  expect(choose([page('<b class="a">Sold out</b>')], [page('<b>In stock</b>')])).toMatchObject({
    text: 'Sold out',
    isNegated: false,
  });
  expect(choose([page('')], [page('<p>Sold out</p>')])).toMatchObject({
    kind: 'contains',
    text: 'Sold out',
    isNegated: true,
  });
});

test('no asserted text spans two clauses of a header, whose order may vary', () => {
  const policy = (source: string) =>
    text('policy', `img-src ${'cdn '.repeat(20)}; script-src ${source}; style-src none`);
  expect(choose([policy('self')], [policy('')])).toMatchObject({ text: 'script-src self' });
});

test('a mock that only the other run called is asserted not to be called', () => {
  const calls: Observation = {
    expression: 'mailer.send',
    rank: 2,
    type: 'calls',
    calls: [[{ value: textValue('hi') }]],
  };
  expect(choose([], [calls])).toMatchObject({ kind: 'called', count: 0 });
});

test.each([
  ['an id', number('order.id', 1), number('order.id', 2)],
  ['a timestamp', number('stamp', 1_790_000_000), number('stamp', 1_790_000_001)],
  ['a date', text('day', `${new Date().getFullYear()}-01-02`), text('day', '')],
  ['a token in a page', page('<i>k3j2h4k3j2h4k3j2h4</i>'), page('<i>a9s8d7a9s8d7a9s8d7</i>')],
  ['a folder of this machine', text('folder', '/home/a'), text('folder', '/home/b')],
  ['the absence of a chance value', text('roll', 'a'), text('roll', 'a <b> Salt')],
  ['what differed between two runs', number('roll', 1), number('roll', 2)],
])('%s is not asserted', (_name, ours, theirs) => {
  expect(choose([ours], [theirs], ['roll'])).toBeUndefined();
});
