// Tests that the index of spans gives what a filter of the list would give.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findPartitionPoint } from '../../server/src/model/binary-search';
import { containsSpan, spansOverlap } from '../../server/src/model/positions';
import { SpanIndex } from '../../server/src/model/span-index';

const anySpan = fc.tuple(fc.nat(30), fc.nat(12)).map(([start, length]) => ({ start, end: start + length }));

test('every search equals a filter, for nested, overlapping, equal and empty spans', () => {
  fc.assert(
    fc.property(fc.array(anySpan, { maxLength: 40, size: 'max' }), anySpan, anySpan, (spans, a, b) => {
      const items = [...spans.entries()];
      const index = new SpanIndex(items, ([, span]) => span);
      expect(index.findContaining(a)).toEqual(items.filter(([, span]) => containsSpan(span, a)));
      expect(index.findOverlapping(a)).toEqual(items.filter(([, span]) => spansOverlap(span, a)));
      expect(index.findInside(a, b)).toEqual(
        items.filter(([, span]) => containsSpan(a, span) || containsSpan(b, span)),
      );
    }),
    { numRuns: 500 },
  );
});

test('the partition point is the number of items that come before', () => {
  const points = [0, 1, 2, 3, 9].map((limit) => findPartitionPoint([1, 2, 2, 5], (item) => item < limit));
  expect(points).toEqual([0, 0, 1, 3, 4]);
});
