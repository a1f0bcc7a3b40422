// Summarizes a test's body in any language: its statements, and the calls that it makes with each row of its table.
import type { Node } from 'web-tree-sitter';
import { containsSpan, type Span } from '../../../model/positions';
import { getArgumentNodes, getNameChain, getStringContent } from '../syntax/call-parts';
import { findDescendants, getAncestors, getField, getNodeSpan, unwrapParentheses } from '../syntax/nodes';
import type { DeclaredTest } from './declared-test';
import {
  combineTables,
  findOnlyValue,
  isForEachLoop,
  readLoopTable,
  readProperty,
  type TableRow,
} from './test-table';

export interface TestCall {
  /** The last name of the callee, so that `calc.add` and `add` are the same. */
  callee: string;
  /** Without formatting, and with the values of the table and of local variables in place of their names. */
  arguments: string;
  /** The first name of the callee, if an argument is the result of a call, as in `check(add(1, 2), 3)`. */
  wrapper?: string;
}

const ASSERTION_CALLEE = /^(expect|assert)|^pytest\.|^(self|t)\.(assert|subTest$)/;
const TYPE_ASSERTION = /^(as|satisfies|non_null)_expression$/;
const MAX_INLINING_DEPTH = 4;

/** The calls other than assertions, each with the names in its callee. */
function findCalls(node: Node): { call: Node; chain: string[] }[] {
  return findDescendants(node, ['call', 'call_expression'])
    .map((call) => ({ call, chain: getNameChain(getField(call, 'function')) }))
    .filter(({ chain }) => !ASSERTION_CALLEE.test(chain.join('.')));
}

export function summarizeTestBody(
  statements: Node[],
): Pick<DeclaredTest, 'normalizedSyntax' | 'calls' | 'statements'> {
  return {
    normalizedSyntax: statements.map(({ text }) => text.replace(/\s/g, '')).join(' '),
    calls: statements.flatMap(findCalls).map(({ call }) => call.text.replace(/\s/g, '')),
    statements: statements.map(getNodeSpan),
  };
}

const findNode = (root: Node, { start, end }: Span): Node => root.namedDescendantForIndex(start, end) ?? root;

function renderValue(node: Node, row: TableRow, test: Node, depth = 0): string {
  if (node.isExtra || node.type === ',') return '';
  const inner = unwrapParentheses(node);
  const typed = TYPE_ASSERTION.test(inner.type) && inner.firstNamedChild;
  if (typed) return renderValue(typed, row, test, depth);
  const rowObject =
    node.type === 'member_expression' ? row.get(getField(node, 'object')?.text ?? '') : undefined;
  const property =
    rowObject &&
    readProperty(findNode(node.tree.rootNode, rowObject), getField(node, 'property')?.text ?? '');
  if (property && depth < MAX_INLINING_DEPTH) return renderValue(property, row, test, depth + 1);
  const content = getStringContent(node);
  if (content !== undefined && !content.includes('{')) return JSON.stringify(content);
  if (node.childCount > 0 && content === undefined) {
    const parts = node.children.map((child) => (child ? renderValue(child, row, test, depth) : ''));
    return parts.filter(Boolean).join(' ');
  }
  const isLabel = ['name', 'attribute'].some((field) => getField(node.parent, field)?.id === node.id);
  if (node.type !== 'identifier' || isLabel || depth >= MAX_INLINING_DEPTH) return node.text;
  const span = row.get(node.text);
  const value = span ? findNode(node.tree.rootNode, span) : findOnlyValue(node.text, test);
  return value ? renderValue(value, row, test, depth + 1) : node.text;
}

/** The rows of the loops around `call` inside the test. */
function listLoopRows(call: Node, test: DeclaredTest): TableRow[] {
  const loops = getAncestors(call).filter(
    (outer) => isForEachLoop(outer) && containsSpan(test.span, getNodeSpan(outer)),
  );
  return combineTables(loops.map(readLoopTable))?.rows ?? [new Map<string, Span>()];
}

/** The names that the file only ever calls, and so neither imports nor defines: `len`, `String`. */
function findBuiltInCallees(root: Node, names: string[]): Set<string> {
  if (findDescendants(root, ['wildcard_import']).length > 0) return new Set();
  const builtIn = new Set(names);
  for (const node of findDescendants(root, ['identifier', 'shorthand_property_identifier_pattern'])) {
    const { text } = node;
    if (builtIn.has(text) && getField(node.parent, 'function')?.id !== node.id) builtIn.delete(text);
  }
  return builtIn;
}

/** For each row of the test's table, the calls that it makes, other than assertions and built-in functions. */
export function listTestCalls(root: Node, test: DeclaredTest): TestCall[][] {
  const node = findNode(root, test.span);
  const calls = findCalls(node).filter(({ call }) =>
    test.statements.some((span) => containsSpan(span, getNodeSpan(call))),
  );
  const bareNames = calls.flatMap(({ chain }) => (chain.length === 1 ? chain : []));
  const builtIn = findBuiltInCallees(root, bareNames);
  const ownCalls = calls.filter(({ chain }) => !builtIn.has(chain.join('.')));

  return (test.table?.rows ?? [new Map<string, Span>()]).map((tableRow) =>
    ownCalls.flatMap(({ call, chain }) =>
      listLoopRows(call, test).map((loopRow) => {
        const row = new Map([...tableRow, ...loopRow]);
        const values = getArgumentNodes(call);
        return {
          callee: chain.at(-1) ?? '',
          wrapper: values.some((value) => findCalls(value).length > 0) ? chain[0] : undefined,
          arguments: values.map((value) => renderValue(value, row, node)).join(', '),
        };
      }),
    ),
  );
}
