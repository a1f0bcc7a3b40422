// Works out the edits that add one test and its imports to a test file, and applies such edits to a text.
import MagicString from 'magic-string';
import { querySyntax } from '../../../languages/registry';
import type { RenderedTest, TestDraft } from '../../../languages/shared/test-writing/test-draft';
import { LineIndex, type Position, type Range } from '../../../model/positions';
import { getTestWriting } from '../../function-analysis/get-test-writing';

export interface TestInsertion {
  /** The test's name as its runner reports it, without its `describe` blocks or class. */
  name: string;
  /** Insertions only, so nothing that the user wrote can be lost. */
  edits: { range: Range; text: string }[];
  /** Where the test starts after the edits. */
  at: Position;
}

function locateInsertedTest({ imports, test }: RenderedTest, lines: LineIndex): Position {
  const leadingSpace = /^\s*/.exec(test.text)?.[0] ?? '';
  const importsAbove = imports.filter(({ offset }) => offset <= test.offset).map(({ text }) => text);
  const addedLines = [...importsAbove, leadingSpace].join('').split('\n').length - 1;
  return {
    line: lines.toPosition(test.offset).line + addedLines,
    column: leadingSpace.length - leadingSpace.lastIndexOf('\n') - 1,
  };
}

/** `text` is the test file's, and `sourceText` the code under test. Line breaks follow a test of the project, or else that code. */
export async function planTestInsertion(
  text: string,
  sourceText: string,
  draft: TestDraft,
): Promise<TestInsertion> {
  const rendered = await querySyntax(draft.file, text, (_language, root) =>
    getTestWriting(draft.file).renderTest(root, text, draft),
  );
  const edits = toEdits(rendered, text, draft.exampleTest?.text ?? sourceText);
  return { name: rendered.name, edits, at: locateInsertedTest(rendered, new LineIndex(text)) };
}

/** The new lines end as those of `exampleText` do. */
export function toEdits(rendered: RenderedTest, text: string, exampleText: string): TestInsertion['edits'] {
  // Editors disagree on the order of insertions at one offset, so those are merged.
  const insertions = new Map<number, string>();
  for (const { offset, text: added } of [...rendered.imports, rendered.test].sort(
    (a, b) => a.offset - b.offset,
  )) {
    insertions.set(offset, (insertions.get(offset) ?? '') + added);
  }
  const lineBreak = exampleText.includes('\r\n') ? '\r\n' : '\n';
  const lines = new LineIndex(text);
  return [...insertions].map(([offset, added]) => ({
    range: lines.toRange({ start: offset, end: offset }),
    text: added.replaceAll('\n', lineBreak),
  }));
}

export function applyInsertions(text: string, edits: TestInsertion['edits']): string {
  const lines = new LineIndex(text);
  const edited = new MagicString(text);
  for (const edit of edits) edited.appendLeft(lines.toOffset(edit.range.start), edit.text);
  return edited.toString();
}
