// Renders a new test for pytest or unittest in the project's style, and chooses its place in the file.
import type { Node } from 'web-tree-sitter';
import { type TestDraft, SKELETON_TODO, type RenderedTest } from '../../shared/test-writing/test-draft';
import {
  detectIndentUnit,
  indentLines,
  type TextInsertion,
  insertLinesAfter,
} from '../../shared/test-writing/text-insertion';
import { makeUniqueName, usesName } from '../../shared/test-writing/unique-names';
import { getAncestors, getField, getNamedChildren } from '../../shared/syntax/nodes';
import { detectQuote } from './dialect';
import { renderPinnedBody } from './pinned-body';
import { renderSkeletonBody } from './skeleton-body';
import { PythonTestImports } from './test-imports';

/** With its indentation, `def` and `(self):`, it fits a line of 88. */
const MAX_NAME_LENGTH = 73;
const OPERATOR_WORDS: Partial<Record<string, string>> = {
  '==': 'equals',
  '!=': 'is not',
  '<=': 'at most',
  '>=': 'at least',
  '<': 'below',
  '>': 'above',
  '+': 'plus',
  '-': 'minus',
  '*': 'times',
  '/': 'over',
  '%': 'modulo',
};

export function renderTest(root: Node, text: string, draft: TestDraft): RenderedTest {
  const example = draft.exampleTest?.text ?? '';
  const indentUnit = detectIndentUnit(example, '    ');
  const quote = detectQuote(example);
  const { template } = draft;
  const templateNode = template && root.namedDescendantForIndex(template.span.start, template.span.end);
  const templateClass = getAncestors(templateNode ?? root).find(({ type }) => type === 'class_definition');
  const usesUnittest =
    draft.runner === 'unittest' || (/^class .*TestCase\b/m.test(example) && !/\bpytest\b/.test(example));
  const inClass = usesUnittest && (!template || templateClass !== undefined);
  const imports = new PythonTestImports(root, text, draft);
  const importFramework = (): string => imports.importLibrary(inClass ? 'unittest' : 'pytest');
  const context = { imports, indentUnit, quote, inClass };

  const title = draft.pin ? `pinned ${draft.title}` : draft.title;
  const name = makeUniqueName(toTestFunctionName(title), (candidate) => usesName(root, candidate), '_');
  const reason = quote + SKELETON_TODO + quote;
  const skipCall = inClass ? `skip(${reason})` : `mark.skip(reason=${reason})`;
  const skip = draft.pin ? [] : [`@${importFramework()}.${skipCall}`];
  const body = draft.pin ? renderPinnedBody(draft.pin, context) : renderSkeletonBody(draft, context);
  const parameters = template?.parameters.join(', ') ?? (inClass ? 'self' : '');
  const test = [
    ...skip,
    ...(template?.decorators ?? []),
    `${template?.isAsync ? 'async ' : ''}def ${name}(${parameters}):`,
    ...indentLines(
      [...draft.comments.map((line) => `# ${line}`), ...imports.inlineImports, ...body],
      indentUnit,
    ),
  ];
  if (!inClass && !templateClass) {
    return { name, imports: imports.buildInsertions(), test: insertAtFileEnd(root, text, test) };
  }

  const testCases = getNamedChildren(root).filter((statement) =>
    getField(statement, 'superclasses')?.text.includes('TestCase'),
  );
  const testClass =
    templateClass ??
    testCases.findLast((testCase) => usesName(testCase, draft.subject.name ?? name)) ??
    testCases.at(-1);
  const member = getNamedChildren(getField(testClass, 'body'))[0];
  if (testClass && member && member.startPosition.row > testClass.startPosition.row) {
    const indentation = text.slice(member.startIndex - member.startPosition.column, member.startIndex);
    return {
      name,
      imports: imports.buildInsertions(),
      test: insertLinesAfter(text, testClass.endIndex - 1, indentLines(test, indentation), 1),
    };
  }
  const words = splitTitleIntoWords(draft.subject.name ?? 'module').map(
    (word) => word.charAt(0).toUpperCase() + word.slice(1),
  );
  const className = makeUniqueName(`Test${words.join('')}`, (candidate) => usesName(root, candidate));
  const header = `class ${className}(${importFramework()}.TestCase):`;
  return {
    name,
    imports: imports.buildInsertions(),
    test: insertAtFileEnd(root, text, [header, ...indentLines(test, indentUnit)]),
  };
}

function splitTitleIntoWords(title: string): string[] {
  const withOperatorWords = title
    .replace(/"[^"]*"/g, (quoted) => quoted.replace(/[^\p{L}\p{N}]+/gu, ' '))
    .replace(/[=!<>]=|[<>]|(?<= )([+*/%-](?= )|-(?=\d))/g, (symbol) => ` ${OPERATOR_WORDS[symbol] ?? ''} `);
  return (
    withOperatorWords
      .normalize('NFD')
      .replace(/\p{M}/gu, '')
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  );
}

/** A long name loses whole clauses, since a part of a condition would be untrue. */
export function toTestFunctionName(title: string): string {
  const name = ['test', ...splitTitleIntoWords(title)].join('_');
  if (name.length <= MAX_NAME_LENGTH) return name;
  const start = `${name.slice(0, MAX_NAME_LENGTH)}${/^[^_]*_?/.exec(name.slice(MAX_NAME_LENGTH))?.[0] ?? ''}`;
  return /^(.*)_(and|for|with|without|when|unless)_/.exec(start)?.[1] ?? start.replace(/_[^_]*_?$/, '');
}

/** Inserts above a final `if __name__ == "__main__":`, which runs only the tests defined before it. */
function insertAtFileEnd(root: Node, text: string, lines: string[]): TextInsertion {
  const statements = getNamedChildren(root);
  const hasMainGuard = getField(statements.at(-1), 'condition')?.text.startsWith('__name__');
  const end = (hasMainGuard ? statements.at(-2)?.endIndex : undefined) ?? text.trimEnd().length;
  return insertLinesAfter(text, end - 1, lines, 2);
}
