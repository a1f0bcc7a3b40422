// Reads and edits the code of tests in the ways that the Python and the JavaScript grammar have in common.
import MagicString from 'magic-string';
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../../model/positions';
import { toWholeWordPattern } from '../../../../model/strings';
import type { DeclaredTest } from '../../analysis/declared-test';
import { getField, getNamedChildren, unwrapParentheses } from '../../syntax/nodes';
import { parseLiteralValue } from '../parse-value';
import type { TextInsertion } from '../text-insertion';
import type { SeedStatement, TestVariant } from './test-variant';

const MAX_ROWS = 3;
const COMPARISON_OR_LOGIC = /^(comparison_operator|boolean_operator|binary_expression)$/;

/** The white space at the start of the line on which `node` starts. */
export function getIndentation({ startIndex, startPosition }: Node, text: string): string {
  return /^[ \t]*/.exec(text.slice(startIndex - startPosition.column, startIndex))?.[0] ?? '';
}

export const getCode = (node: Node): string => node.text.replaceAll('\r\n', '\n');

/** Moves the lines after the first, unless a string spans them, whose value would change. */
export function reindent(code: string, from: string, to: string): string {
  return /"""|'''|`/.test(code) ? code : code.replaceAll(`\n${from}`, `\n${to}`);
}

export function mentionsName(code: string, name: string): boolean {
  return new RegExp(`(?<![^.]\\.)${toWholeWordPattern(name)}`).test(code);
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

/** For each of a test's first rows, the statements that give the variables their values. */
export function listRowBindings(
  { table }: DeclaredTest,
  text: string,
  indentation: string,
): { names: string[]; statements: SeedStatement[] }[] {
  return (table?.rows ?? []).slice(0, MAX_ROWS).map((row) => ({
    names: [...row.keys()],
    statements: [...row].map(([binding, { start, end }]) => ({
      role: 'action',
      step: {
        kind: 'expression',
        binding,
        code: text.slice(start, end).replaceAll('\r\n', '\n'),
        indentation,
      },
    })),
  }));
}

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
