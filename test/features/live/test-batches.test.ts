import { expect, test } from 'vitest';
import { planTestBatches } from '../../../server/src/features/live/test-batches';
import { toLabels, toTestIds } from '../../support/observed-runs';

/** A test takes the milliseconds that its name ends with. A batch gets 300 ms, and all together 1,500. */
function check(urgent: string[], others: string[]) {
  const batches = planTestBatches(toTestIds(...urgent), toTestIds(...others), {
    suiteMs: 10_000,
    fileLoadMs: 50,
    getTestMs: ({ name }) => Number(name.slice(1)),
  });
  return batches.map(toLabels);
}

test('urgent tests come first, and get twice the time', () => {
  expect(check(['b::x250', 'b::y250'], ['a::x200', 'a::y200'])).toEqual([
    ['b::x250', 'b::y250'],
    ['a::x200'],
    ['a::y200'],
  ]);
});

test('the first batch holds only the urgent tests', () => {
  expect(check(['a::x10'], ['a::y10'])).toEqual([['a::x10'], ['a::y10']]);
});

test('loading another file counts against a batch', () => {
  expect(check([], ['a::x110', 'a::y110'])).toHaveLength(1);
  expect(check([], ['a::x110', 'b::y110'])).toHaveLength(2);
});

test('a very slow test, and tests past the total time, are left to the full suite', () => {
  expect(check(['a::x4000'], ['a::y700', 'a::z700', 'a::w700'])).toEqual([['a::y700'], ['a::z700']]);
});
