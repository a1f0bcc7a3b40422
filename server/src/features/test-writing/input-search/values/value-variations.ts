// Generates small changes to a value: variations that aim at a function's boundaries, and simpler values for shrinking.
import { isExampleText } from '../../../../languages/shared/test-writing/example-text';
import type { CallObservation } from '../../../../model/runtime/call-protocol';
import {
  flattenValue,
  toEqualityKey,
  numberValue,
  textValue,
  type Value,
} from '../../../../model/runtime/value';

/** What the comparisons that a call evaluated suggest for changing their results. */
export interface ComparisonHints {
  /** The differences between the two sides of each comparison of numbers. */
  distances: number[];
  /** Where an input is or contains `from`, `to` is worth trying instead. */
  swaps: [from: Value, to: Value][];
}

/** The material for variations. Numbers, texts and keys come from the function's source. */
export interface VariationHints extends ComparisonHints {
  numbers: number[];
  texts: string[];
  keys: string[];
  /** Values for a new entry of a map, or for the first item of an empty list. */
  fillers: Value[];
}

/** Lists the replacements for one element of a collection. */
type ElementVariator = (element: Value) => Value[];

const MAX_STRING_LENGTH = 300;
const MAX_ITEMS = 40;
const MAX_COMPARISON_HINTS = 16;
const SIMPLE_NUMBERS = [2, 3, 5, 10, 1, 0, -2];

export function extractComparisonHints({ notes: operands }: CallObservation): ComparisonHints {
  // The operands of one comparison are recorded by switches with consecutive ids.
  const comparisons = operands.flatMap(([id, right], index): [Value, Value][] => {
    const left = operands.slice(0, index).findLast(([earlierId]) => earlierId === id - 1)?.[1];
    return left ? [[left, right]] : [];
  });
  const distances = comparisons.flatMap(([left, right]) =>
    left.kind === 'number' && right.kind === 'number' ? Math.abs(left.value - right.value) : [],
  );
  const listSwaps = (from: Value, otherSide: Value): ComparisonHints['swaps'] =>
    flattenValue(otherSide)
      .filter(({ kind }) => !/^(unknown|list|tuple|set|map)$/.test(kind))
      .map((to) => [from, to]);
  const swaps = comparisons.flatMap(([left, right]) => [
    ...listSwaps(left, right),
    ...listSwaps(right, left),
  ]);
  const uniqueSwaps = new Map(swaps.map((swap) => [swap.map(toEqualityKey).join(), swap]));
  return {
    distances: [...new Set(distances)].filter(Boolean).slice(0, MAX_COMPARISON_HINTS),
    swaps: [...uniqueSwaps.values()].slice(0, 3 * MAX_COMPARISON_HINTS),
  };
}

const offsetBothWays = (from: number, offsets: number[]): number[] =>
  offsets.flatMap((offset) => [from + offset, from - offset]);

/** The lengths on each boundary that the hints suggest, and just past it. */
function listBoundaryLengths(length: number, { distances, numbers }: VariationHints): number[] {
  const withNext = (values: number[]): number[] => values.flatMap((value) => [value, value + 1]);
  const candidates = [...offsetBothWays(length, withNext(distances)), ...withNext(numbers)];
  return candidates.filter((candidate) => Number.isInteger(candidate) && candidate >= 0);
}

function varyNumber(value: number, { distances, numbers }: VariationHints): number[] {
  const general = [0, 1, -1, 2, -value, value * 2, value * 10, value * 1000, value + 0.5, 100];
  const candidates = [
    ...offsetBothWays(value, distances),
    ...numbers,
    ...offsetBothWays(value, [1, ...distances.flatMap((distance) => [distance + 1, distance / 2])]),
    ...numbers.flatMap((number) => [
      ...offsetBothWays(number, [1]),
      -number,
      value * number,
      number ** 2 - 1,
    ]),
    ...general,
  ];
  // Rounding removes floating-point noise, and `|| 0` replaces -0 and NaN.
  return candidates
    .map((candidate) => Number(candidate.toPrecision(15)) || 0)
    .filter((candidate) => Math.abs(candidate) < Number.MAX_SAFE_INTEGER);
}

function varyString(value: string, hints: VariationHints): string[] {
  const swapped = hints.swaps.flatMap(([from, to]) => {
    if (from.kind !== 'text' || to.kind !== 'text' || !from.value || !value.includes(from.value)) return [];
    return value.replace(from.value, () => to.value);
  });
  const resized = listBoundaryLengths(value.length, hints)
    .filter((length) => length <= MAX_STRING_LENGTH)
    .map((length) => value.padEnd(length, length - value.length < 24 ? 'abcdefghij' : 'a').slice(0, length));
  const general = [
    '',
    value.slice(1),
    value.slice(0, -1),
    value.toUpperCase(),
    value.toLowerCase(),
    ` ${value} `,
    `${value} x`,
    value + value,
    '12',
  ];
  const pieces = new Set([
    ...hints.texts,
    ...hints.swaps.flatMap(([, to]) => (to.kind === 'text' ? to.value : [])),
  ]);
  const middle = Math.floor(value.length / 2);
  const withPieces = [...pieces].flatMap((piece) => [
    piece,
    value + piece,
    piece + value,
    value.replaceAll(piece, ''),
    value.slice(0, middle) + piece + value.slice(middle),
    `${value}${piece}x`,
  ]);
  return [...swapped, ...resized, ...general, ...withPieces].filter(
    ({ length }) => length <= MAX_STRING_LENGTH,
  );
}

/** Removes or replaces one element. In a list, only the first three items and the last are replaced. */
function varyElements(value: Value, varyElement: ElementVariator): Value[] {
  if ('items' in value) {
    return value.items.flatMap((item, index, items) => {
      const replacements = index < 3 || index === items.length - 1 ? varyElement(item) : [];
      return [
        { ...value, items: items.toSpliced(index, 1) },
        ...replacements.map((replacement) => ({ ...value, items: items.with(index, replacement) })),
      ];
    });
  }
  if (value.kind !== 'map') return [];
  return value.entries.flatMap(([key, item], index, entries) => [
    { ...value, entries: entries.toSpliced(index, 1) },
    ...varyElement(item).map((replacement) => ({
      ...value,
      entries: entries.with(index, [key, replacement]),
    })),
  ]);
}

/** Empties, reverses, extends and resizes a list. */
function varyItemList(
  list: Value & { items: Value[] },
  hints: VariationHints,
  varyElement: ElementVariator,
): Value[][] {
  const { items } = list;
  const lastItem = items.at(-1);
  const padding = lastItem ? items : hints.fillers.slice(0, 1);
  const newItems = lastItem ? varyElement(lastItem).slice(0, 6) : hints.fillers;
  const resized = listBoundaryLengths(items.length, hints)
    .filter((length) => length <= MAX_ITEMS)
    .map((length) => Array.from({ length }, (_, index) => padding[index % padding.length] ?? list));
  return [
    [],
    items.toReversed(),
    [...items, ...padding],
    ...newItems.map((item) => [...items, item]),
    ...resized,
  ];
}

/** Variations of `value`, those most likely to change the function's behavior first. */
export function varyValue(value: Value, hints: VariationHints, varyElement: ElementVariator): Value[] {
  switch (value.kind) {
    case 'boolean':
      return [{ ...value, value: !value.value }];
    case 'number':
      return varyNumber(value.value, hints).map(numberValue);
    case 'text':
      return varyString(value.value, hints).map((text) => ({ ...value, value: text }));
    case 'list':
    case 'tuple':
    case 'set':
      return [
        ...varyItemList(value, hints, varyElement).map((items) => ({ ...value, items })),
        ...varyElements(value, varyElement),
      ];
    case 'map': {
      const presentKeys = new Set(value.entries.map(([key]) => toEqualityKey(key)));
      const newKeys = [...hints.keys, 'a']
        .map(textValue)
        .filter((key) => !presentKeys.has(toEqualityKey(key)));
      const extended = hints.fillers.flatMap((filler) =>
        newKeys.map((key): Value => ({ ...value, entries: [...value.entries, [key, filler]] })),
      );
      return [...varyElements(value, varyElement), ...extended];
    }
    default:
      return hints.swaps.filter(([from]) => toEqualityKey(from) === toEqualityKey(value)).map(([, to]) => to);
  }
}

/** Values of the same kind that may be simpler, the simplest first. */
export function shrinkValue(value: Value, shrinkElement: ElementVariator): Value[] {
  if (value.kind === 'number') {
    const number = value.value;
    const rounded = [Math.round(number), Number(number.toPrecision(1)), Number(number.toPrecision(2))];
    return [...SIMPLE_NUMBERS, Math.abs(number), ...rounded, Math.trunc(number / 10)].map(numberValue);
  }
  if (value.kind !== 'text') return varyElements(value, shrinkElement);
  if (isExampleText(value.value)) return [];
  const tokens = value.value.match(/\w+|\W/gu) ?? [];
  const middle = Math.floor(tokens.length / 2);
  const withoutOneToken = tokens.slice(0, MAX_ITEMS).map((_, index) => tokens.toSpliced(index, 1));
  const shorter = [tokens.slice(0, middle), tokens.slice(middle), ...withoutOneToken].map((kept) =>
    kept.join(''),
  );
  const abbreviated = value.value.replace(/(\w{3})\w+/g, '$1');
  return ['abc', ...shorter, abbreviated].map((text) => ({ ...value, value: text }));
}
