// Provides small helpers that format text for messages and reports.

export function pluralize(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** Formats items as "a, b, c and 4 more", without duplicates. */
export function formatList(items: readonly string[], shown = 3): string {
  const unique = [...new Set(items)];
  const words =
    unique.length > shown + 1 ? [...unique.slice(0, shown), `${unique.length - shown} more`] : unique;
  return words.length < 2 ? words.join('') : `${words.slice(0, -1).join(', ')} and ${words.at(-1) ?? ''}`;
}

export function takeLastLines(text: string, amount: number): string {
  return text.trimEnd().split('\n').slice(-amount).join('\n');
}

export const indentLines = (text: string): string => text.replace(/^(?=.)/gm, '  ');

export function escapeRegExp(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
}

/** The source of a regular expression that matches `name`, but not as part of a longer identifier. */
export function toWholeWordPattern(name: string): string {
  return `(?<![\\w$])${escapeRegExp(name)}(?![\\w$])`;
}

/** Collapses white space and control characters and cuts the text to `length`, for a menu, the status bar or a row. */
export function toSingleLine(text: string, length = Infinity): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length > length ? `${line.slice(0, length - 1)}…` : line;
}

export function toSnakeCase(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[\W_]+/g, '_')
    .replace(/^_|_$/g, '')
    .toLowerCase();
}
