// Finds the items of a list by their place in a text. Filtering the list for each statement of a file would take
// quadratic time.
import { containsSpan, type Span, spansOverlap } from './positions';

interface Entry<T> extends Span {
  item: T;
  order: number;
  /** The highest `end` in the subtree of which this entry is the root. */
  maxEnd: number;
}

/** An interval tree. Every search gives its results in the order of the list. */
export class SpanIndex<T> {
  /** Sorted by start. The middle of each stretch is the root of a subtree. */
  private readonly entries: Entry<T>[];

  constructor(items: readonly T[], getSpan: (item: T) => Span) {
    this.entries = items
      .map((item, order) => {
        const { start, end } = getSpan(item);
        return { start, end, item, order, maxEnd: end };
      })
      .sort((a, b) => a.start - b.start);
    this.computeMaxEnd(0, this.entries.length);
  }

  findContaining(span: Span): T[] {
    return this.search([span], containsSpan);
  }

  /** The items that lie inside any of the spans. */
  findInside(...spans: Span[]): T[] {
    return this.search(spans, (entry, span) => containsSpan(span, entry));
  }

  findOverlapping(span: Span): T[] {
    return this.search([span], spansOverlap);
  }

  private computeMaxEnd(low: number, high: number): number {
    const middle = (low + high) >> 1;
    const root = this.entries[middle];
    if (low >= high || !root) return -Infinity;
    root.maxEnd = Math.max(root.end, this.computeMaxEnd(low, middle), this.computeMaxEnd(middle + 1, high));
    return root.maxEnd;
  }

  private search(spans: Span[], matches: (entry: Span, span: Span) => boolean): T[] {
    const found = new Set<Entry<T>>();
    const visit = (span: Span, low: number, high: number): void => {
      const middle = (low + high) >> 1;
      const root = this.entries[middle];
      if (low >= high || !root || root.maxEnd < span.start) return;
      visit(span, low, middle);
      if (root.start > span.end) return;
      if (matches(root, span)) found.add(root);
      visit(span, middle + 1, high);
    };
    for (const span of spans) visit(span, 0, this.entries.length);
    return [...found].sort((a, b) => a.order - b.order).map(({ item }) => item);
  }
}

const indexes = new WeakMap<object, SpanIndex<{ span: Span }>>();

/** The index of a list that no longer changes. It is built on first use. */
export function indexBySpan<T extends { span: Span }>(items: readonly T[]): SpanIndex<T> {
  const index = indexes.get(items) ?? new SpanIndex<{ span: Span }>(items, ({ span }) => span);
  indexes.set(items, index);
  return index as SpanIndex<T>;
}
