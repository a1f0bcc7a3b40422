// Renders a new test for vitest, jest, mocha or node:test in the project's style, and chooses its place in
// the file.
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../model/positions';
import type { RunnerName } from '../../../model/test';
import {
  type ImportContext,
  type TestDraft,
  SKELETON_TODO,
  type RenderedTest,
  type TestFileContext,
} from '../../shared/test-writing/test-draft';
import { reindent } from '../../shared/test-writing/amplification/seed-syntax';
import {
  detectIndentUnit,
  indentLines,
  insertLinesAfter,
  type TextInsertion,
} from '../../shared/test-writing/text-insertion';
import { makeUniqueName } from '../../shared/test-writing/unique-names';
import { getAncestors, getField, getNamedChildren } from '../../shared/syntax/nodes';
import { isTypeScript } from '../definition';
import { NODE_ASSERT_STYLE, type AssertionStyle, CHAI_STYLE, JEST_STYLE } from './assertion-styles';
import { renderJavaScriptString } from './dialect';
import { renderPinnedBody } from './pinned-body';
import { renderSkeletonBody } from './skeleton-body';
import { type JavaScriptCodeStyle, JavaScriptTestImports } from './test-imports';

const RUNNER_PACKAGES: Partial<Record<RunnerName, string>> = {
  vitest: 'vitest',
  jest: '@jest/globals',
  mocha: 'mocha',
  'node:test': 'node:test',
};

export function renderTest(root: Node, text: string, draft: TestDraft): RenderedTest {
  const example = draft.exampleTest?.text ?? draft.project.readText(draft.sourceFile) ?? '';
  const style = detectCodeStyle(draft);
  const indentUnit = detectIndentUnit(example, '  ');
  const imports = new JavaScriptTestImports(root, text, draft, style);
  const { testFunction, assertions } = importTestApi(draft, imports);

  const context = { imports, style, indentUnit, assertions, isTyped: isTypeScript(draft.file) };
  const body = draft.pin ? renderPinnedBody(draft.pin, context) : renderSkeletonBody(draft, context);
  const code = [...imports.inlineImports, ...body];

  const name = makeUniqueName(
    draft.pin ? `${draft.title} (pinned)` : draft.title,
    (candidate) => text.includes(style.quote(candidate)),
    ' ',
  );
  const { template } = draft;
  const isAsync = template?.isAsync === true || code.some((line) => /^[^'"]*\bawait /.test(line));
  const comments = [...(draft.pin ? [] : [`${SKELETON_TODO}, then remove \`.skip\`.`]), ...draft.comments];
  const test = [
    `${testFunction}${draft.pin ? '' : '.skip'}(${style.quote(name)}, ${isAsync ? 'async ' : ''}(${template?.parameters.join(', ') ?? ''}) => {`,
    ...indentLines([...comments.map((line) => `// ${line}`), ...code], indentUnit),
    `})${style.semicolon}`,
  ];
  const group = template
    ? findEnclosingBlock(root, template.span)
    : findDescribeBlock(root, [draft.subject.member, draft.subject.name]);
  const last = group && findLastStatementAboveEnd(group);
  const importInsertions = imports.buildInsertions();
  return {
    name,
    imports: importInsertions,
    test: last
      ? insertLinesAfter(text, last.endIndex, indentLines(test, readIndentation(text, last)), 1)
      : insertLinesAfter(
          text,
          text.trimEnd().length,
          test,
          text.trim() === '' && importInsertions.length === 0 ? 0 : 1,
        ),
  };
}

/** Follows the example test, and the source in what that does not show. */
export function detectCodeStyle({
  file,
  exampleTest,
  sourceFile,
  project,
}: ImportContext): JavaScriptCodeStyle {
  const source = project.readText(sourceFile) ?? '';
  const example = exampleTest?.text ?? source;
  const preferredQuote = /(?:\bfrom |\b(?:require|describe|test|it)\()(['"])/.exec(example)?.[1] ?? "'";
  const hasModuleSyntax = /^(import|export|<script|<template)\b[^(]/m.test(
    example.includes('require(') ? example : `${example}\n${source}`,
  );
  return {
    quote: (text) => renderJavaScriptString(text, preferredQuote),
    semicolon: example === '' || /;\r?$/m.test(example) ? ';' : '',
    isEsm: isTypeScript(file) || file.endsWith('.mjs') || (hasModuleSyntax && !file.endsWith('.cjs')),
  };
}

/** Chooses `test` or `it` and the assertion style, and imports them if the project's tests do. */
export function importTestApi(
  { exampleTest, runner: knownRunner }: TestFileContext,
  imports: JavaScriptTestImports,
  withDescribe = false,
): { testFunction: string; assertions: AssertionStyle } {
  const example = exampleTest?.text ?? '';
  const exampleCalls = (name: string): boolean => new RegExp(`^\\s*(await )?${name}[.(]`, 'm').test(example);
  const imported = Object.values(RUNNER_PACKAGES).find(
    (name) => example.includes(`'${name}'`) || example.includes(`"${name}"`),
  );
  const styleRunner = exampleCalls('expect') ? 'jest' : 'mocha';
  const runner = knownRunner ?? (imported === 'node:test' || !exampleTest ? 'node:test' : styleRunner);
  const testFunction = exampleCalls('it') || (runner === 'mocha' && !exampleCalls('test')) ? 'it' : 'test';
  let assertions = NODE_ASSERT_STYLE;
  if (runner === 'vitest' || runner === 'jest') assertions = JEST_STYLE;
  else if (exampleCalls('expect') && /\)\s*\.to\./.test(example)) assertions = CHAI_STYLE;

  const hasGlobals = runner === 'vitest' ? exampleCalls(testFunction) : runner !== 'node:test';
  const from = imported ?? (hasGlobals ? undefined : RUNNER_PACKAGES[runner]);
  if (from) imports.importLibrary(testFunction, from);
  if (from && withDescribe) imports.importLibrary('describe', from);
  if (from && assertions === JEST_STYLE) imports.importLibrary('expect', from);
  if (assertions !== JEST_STYLE) {
    imports.importLibrary(assertions.name, assertions === CHAI_STYLE ? 'chai' : 'node:assert');
  }
  return { testFunction, assertions };
}

function findEnclosingBlock(root: Node, { start, end }: Span): Node | undefined {
  return getAncestors(root.namedDescendantForIndex(start, end) ?? root).find(
    ({ type }) => type === 'statement_block',
  );
}

/** Puts a test's lines at the end of the `describe` block with this title, or else into a new one. */
export function insertIntoDescribe(
  root: Node,
  text: string,
  title: string,
  lines: string[],
  { quote, semicolon, indentUnit }: JavaScriptCodeStyle & { indentUnit: string },
): TextInsertion {
  const indented = lines.map((line) => indentUnit + reindent(line, '', indentUnit));
  const block = findDescribeBlock(root, [title]);
  const last = block && findLastStatementAboveEnd(block);
  if (last) return insertLinesAfter(text, last.endIndex, indented, 1);
  const group = [`describe(${quote(title)}, () => {`, ...indented, `})${semicolon}`];
  return insertLinesAfter(text, text.trimEnd().length, group, 1);
}

/** The body of the top-level `describe` that has one of these titles. */
function findDescribeBlock(root: Node, titles: (string | undefined)[]): Node | undefined {
  for (const statement of getNamedChildren(root)) {
    const [call] = getNamedChildren(statement);
    const [title, callback] = getNamedChildren(getField(call, 'arguments'));
    const body = getField(callback, 'body');
    const isNamed = title !== undefined && titles.includes(title.text.slice(1, -1));
    if (getField(call, 'function')?.text === 'describe' && isNamed && body?.type === 'statement_block') {
      return body;
    }
  }
  return undefined;
}

/** Undefined if no line can be added between the block's last statement and its end. */
function findLastStatementAboveEnd(block: Node): Node | undefined {
  const last = block.lastNamedChild;
  return last && last.endPosition.row < block.endPosition.row ? last : undefined;
}

function readIndentation(text: string, { startIndex, startPosition }: Node): string {
  return /^[ \t]*/.exec(text.slice(startIndex - startPosition.column, startIndex))?.[0] ?? '';
}
