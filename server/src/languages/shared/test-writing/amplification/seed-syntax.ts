// Reads and edits the code of tests in the ways that the Python and the JavaScript grammar have in common.
import MagicString from 'magic-string';
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../../model/positions';
import { toWholeWordPattern } from '../../../../model/strings';
import type { TableRow, TestTable } from '../../analysis/test-table';
import { getField, getNamedChildren, getNodeSpan, unwrapParentheses } from '../../syntax/nodes';
import { parseLiteralValue } from '../parse-value';
import type { TextInsertion } from '../text-insertion';
import type { TestVariant } from './test-variant';

const FIRST_ROWS = 2;
const MAX_LATER_ROWS = 40;
const COMPARISON_OR_LOGIC = /^(comparison_operator|boolean_operator|binary_expression)$/;

/** The white space at the start of the line on which `node` starts. */
export function getIndentation({ startIndex, startPosition }: Node, text: string): string {
  return /^[ \t]*/.exec(text.slice(startIndex - startPosition.column, startIndex))?.[0] ?? '';
}

/** Undefined if other code shares its first or last line. */
export function getSpanOnOwnLines(node: Node, text: string): Span | undefined {
  const startsLine = getIndentation(node, text).length === node.startPosition.column;
  const endsLine = /[ \t]*(#|\/\/|\r?\n|$)/y;
  endsLine.lastIndex = node.endIndex;
  return startsLine && endsLine.test(text) ? getNodeSpan(node) : undefined;
}

export const getCode = (node: Node): string => node.text.replaceAll('\r\n', '\n');

/** Moves the lines after the first, unless a string spans them, whose value would change. */
export function reindent(code: string, from: string, to: string): string {
  return /"""|'''|`/.test(code) ? code : code.replaceAll(`\n${from}`, `\n${to}`);
}

export function mentionsName(code: string, name: string): boolean {
  return new RegExp(`(?<![^.]\\.)${toWholeWordPattern(name)}`).test(code);
}

/** The name of a keyword argument does not read the variable of that name. */
export function readsVariable(code: string, name: string): boolean {
  return mentionsName(code.replace(/(?<=[(,]\s*)\w+=(?![=>])/g, ''), name);
}

/** The expressions that an asserted condition checks: `total` in `total == 3`, and `page` in `"Hi" in page`. */
export function findCheckedExpressions(condition: Node | undefined): Node[] {
  const node = condition && unwrapParentheses(condition);
  if (!node || parseLiteralValue(node)) return [];
  if (node.type === 'not_operator' || node.firstChild?.type === '!')
    return findCheckedExpressions(getField(node, 'argument'));
  const operator = node.child(1)?.type ?? '';
  if (!COMPARISON_OR_LOGIC.test(node.type) || /^[-+*/%]$/.test(operator)) return [node];
  const operands = getNamedChildren(node).map(findCheckedExpressions);
  if (/^(and|or|&&|\|\|)$/.test(operator)) return operands.flat();
  const ordered =
    node.type === 'comparison_operator' && /^(not|in)/.test(operator) ? operands.toReversed() : operands;
  return ordered.find(({ length }) => length > 0) ?? [];
}

/** The first rows, and some that are spread over the rest. */
export function sampleRows(table: TestTable | undefined): TestTable['rows'] {
  const { rows = [] } = table ?? {};
  const stride = Math.ceil(rows.length / MAX_LATER_ROWS);
  return rows.filter((_, index) => index < FIRST_ROWS || index % stride === 0);
}

export const findRowSpan = (table: TestTable | undefined, row: TableRow): Span | undefined =>
  table?.rowSpans?.[table.rows.indexOf(row)];

/** The steps that stand in the test's body. A block whose steps are all gone is left out. */
export function listBodySteps({ steps, indentation }: TestVariant): TestVariant['steps'] {
  return steps
    .filter(({ kind }) => kind !== 'decorator' && kind !== 'fixture')
    .reduceRight<TestVariant['steps']>((below, step) => {
      const isEmpty =
        step.kind === 'block' && (below[0]?.indentation ?? indentation).length <= step.indentation.length;
      return isEmpty ? below : [step, ...below];
    }, []);
}

/** An empty span stands for the end of the text. */
export function replaceSpans(
  text: string,
  replacements: [Span, string][],
  insertions: TextInsertion[],
): string {
  const edited = new MagicString(text);
  for (const [{ start, end }, replacement] of replacements) {
    if (start < end) edited.update(start, end, replacement);
    else edited.append(`\n${replacement}`);
  }
  for (const insertion of insertions) edited.appendLeft(insertion.offset, insertion.text);
  return edited.toString();
}
