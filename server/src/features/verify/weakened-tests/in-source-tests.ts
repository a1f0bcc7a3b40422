// Moves the tests that stand inside a source file, as vitest allows, into another version of that file.
import { findLanguageDefinition } from '../../../languages/detect-language';
import { getNamedChildren, getNodeSpan } from '../../../languages/shared/syntax/nodes';
import { withSyntaxTree } from '../../../languages/shared/syntax/parser';
import type { Span } from '../../../model/positions';
import { applyTextEdits } from './adapt-test-file';

/** The top-level statements that hold such tests. */
export async function findInSourceTests(file: string, text: string): Promise<{ span: Span; text: string }[]> {
  const marker = findLanguageDefinition(file)?.testFiles.inSourceMarker;
  if (!marker || !text.includes(marker)) return [];
  return withSyntaxTree(file, text, (root) =>
    getNamedChildren(root)
      .filter((node) => node.type === 'if_statement' && node.text.includes(marker))
      .map((node) => ({ span: getNodeSpan(node), text: node.text })),
  );
}

/** Gives `text` the tests of `donor` in place of its own. */
export async function replaceInSourceTests(file: string, text: string, donor: string): Promise<string> {
  const [own, donated] = [await findInSourceTests(file, text), await findInSourceTests(file, donor)];
  if (donated.length === 0) return text;
  const code = applyTextEdits(
    text,
    own.map(({ span }) => ({ span, text: '' })),
  );
  return [code, ...donated.map((block) => block.text)].join('\n');
}
