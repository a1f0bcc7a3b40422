// Lays out the plain-text reports: blocks with a blank line between them, most being a title over indented rows.
import { indentLines } from '../model/strings';

/** Appends a row that counts the rows which were left out of `shown`, if there are any. */
export function appendOmittedCount<Row>(shown: Row[], total: number): (Row | string)[] {
  return total > shown.length ? [...shown, `… and ${total - shown.length} more`] : shown;
}

/** Returns an empty string if there are no rows, so that `joinBlocks` leaves the section out. */
export function renderSection(title: string, rows: string[], maxRows = Infinity): string {
  if (rows.length === 0) return '';
  const shown = appendOmittedCount(rows.slice(0, maxRows), rows.length);
  return [title, ...shown.map(indentLines)].join('\n');
}

export function joinBlocks(blocks: string[]): string {
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
