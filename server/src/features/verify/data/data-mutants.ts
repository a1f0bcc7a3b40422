// Generates the mutants of a data file: one that spoils all of it, and one for each value. Users store the ids of the
// latter in .verdict/flags, so nothing that goes into one may change.
import { createHash } from 'node:crypto';
import { type DataValue, findDataFormat } from '../../../languages/data/data-formats';
import type { Mutant } from '../../../model/mutant';
import { LineIndex, type Span } from '../../../model/positions';
import { toSingleLine } from '../../../model/strings';

const OPPOSITES = new Map([
  ['true', 'false'],
  ['false', 'true'],
  ['null', '1'],
]);

/** A value keeps its quotes, or its lack of them, and so stays valid in its format. */
function mutateValue(value: string): string {
  if (/^-?\d+(\.\d+)?$/.test(value)) return String(Number((Number(value) + 1).toPrecision(15)));
  if (/^-?\d[\d.]*e[+-]?\d+$/i.test(value)) return '1';
  const quote = /^(["']).*\1$/s.exec(value)?.[1];
  if (quote) return value.length === 2 ? `${quote}mutant${quote}` : quote + quote;
  return OPPOSITES.get(value) ?? 'mutant';
}

function createMutant(file: string, lines: LineIndex, span: Span, replacement: string, key: string): Mutant {
  const original = lines.text.slice(span.start, span.end);
  const id = createHash('sha1').update([file, key, replacement].join('\0')).digest('hex').slice(0, 10);
  const hint = `Check a result that depends on \`${toSingleLine(original, 60)}\`.`;
  return { id, file, span, range: lines.toRange(span), original, replacement, hint, tests: [] };
}

/** Each value under a key that tells it from equal values at the same place. */
function indexValues(file: string, text: string): Map<string, DataValue> {
  const counts = new Map<string, number>();
  const entries = (findDataFormat(file, text)?.listValues(text) ?? []).map((value) => {
    const key = `${value.place}\0${text.slice(value.span.start, value.span.end).replaceAll('\r', '')}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
    return [`${key}\0${counts.get(key) ?? 0}`, value] as const;
  });
  return new Map(entries);
}

/** The mutants of the values that `oldText` lacks. */
export function generateValueMutants(file: string, text: string, oldText = ''): Mutant[] {
  const [lines, oldValues] = [new LineIndex(text), indexValues(file, oldText)];
  return [...indexValues(file, text)]
    .filter(([key]) => !oldValues.has(key))
    .map(([key, { span }]) =>
      createMutant(file, lines, span, mutateValue(text.slice(span.start, span.end)), key),
    );
}

export function createSpoilingMutant(file: string, text: string): Mutant {
  const spoiledText = findDataFormat(file, text)?.spoiledText ?? '';
  return createMutant(file, new LineIndex(text), { start: 0, end: text.length }, spoiledText, '');
}
