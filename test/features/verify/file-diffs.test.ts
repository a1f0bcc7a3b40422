// Tests the diffs of the HTML report.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createFileDiffs } from '../../../server/src/features/verify/file-diffs';
import type { ClassifiedFile, FileKind } from '../../../server/src/model/change';

function createFile(
  path: string,
  before: string | undefined,
  after: string | undefined,
  kind: FileKind = 'source',
): ClassifiedFile {
  const toEntry = (text: string | undefined) =>
    text === undefined ? undefined : { kind: 'file' as const, bytes: Buffer.from(text), executable: false };
  return { path, basePath: path, kind, before: toEntry(before), after: toEntry(after) };
}

test('the lines that a diff leaves out are the same in both versions', () => {
  const version = fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength: 30 });
  fc.assert(
    fc.property(version, version, (before, after) => {
      const toText = (lines: string[]) => lines.map((line) => `${line}\r\n`).join('');
      const rows = createFileDiffs([createFile('a.js', toText(before), toText(after))])[0].hunks.flat();
      for (const { baseLine, line, text } of rows) {
        if (baseLine) expect(before[baseLine - 1]).toBe(text);
        if (line) expect(after[line - 1]).toBe(text);
      }
      const kept = before.filter((_, index) => !rows.some((row) => row.baseLine === index + 1 && !row.line));
      expect(
        after.filter((_, index) => !rows.some((row) => row.line === index + 1 && !row.baseLine)),
      ).toEqual(kept);
    }),
    { seed: 1 },
  );
});

test('source comes first, and what is cut or cannot be shown is stated', () => {
  const diffs = createFileDiffs([
    createFile('long.lock', undefined, 'x\n'.repeat(2500), 'manifest'),
    createFile('logo.png', '\0', undefined, 'neutral'),
    createFile('wide.js', '', 'x'.repeat(600)),
  ]);
  expect(diffs).toMatchObject([
    { path: 'wide.js', hunks: [[{ line: 1, text: `${'x'.repeat(500)}…` }]] },
    { path: 'long.lock', status: 'added', omitted: expect.stringContaining('not shown: 500') },
    { path: 'logo.png', status: 'deleted', hunks: [], omitted: expect.stringContaining('not text') },
  ]);
});
