// Reads the values that a table or a loop gives to a test, in any language.
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../model/positions';
import { getArgumentNodes, getStringContent } from '../syntax/call-parts';
import { findDescendants, getAncestors, getField, getNamedChildren, getNodeSpan } from '../syntax/nodes';

/** The expression that each variable stands for. */
export type TableRow = Map<string, Span>;

export interface TestTable {
  /** In the order in which they run. */
  rows: TableRow[];
  /** The rows are written out in place, so no other code can change their number. */
  isFixed: boolean;
  /** Where each row is written. Undefined if the rows combine several tables, or other code reads them too. */
  rowSpans?: Span[];
}

const MAX_ROWS = 2000;
const LIST_TYPE = /^(list|tuple|array)$/;
const LIST_PATTERN_TYPE = /^(pattern_list|(tuple|list|array)_pattern)$/;
const WRAPPER_EXPRESSION = /^(parenthesized|as|satisfies)_expression$/;

function unwrap(node: Node | undefined): Node | undefined {
  return node && WRAPPER_EXPRESSION.test(node.type) ? unwrap(getNamedChildren(node)[0]) : node;
}

export function findAssignments(name: string, scope: Node): Node[] {
  return findDescendants(scope, [
    'assignment',
    'augmented_assignment',
    'variable_declarator',
    'assignment_expression',
    'augmented_assignment_expression',
  ]).filter((node) => (getField(node, 'left') ?? getField(node, 'name'))?.text === name);
}

/** The value of a variable that is assigned once within `scope`. */
export function findOnlyValue(name: string, scope: Node): Node | undefined {
  const assignments = findAssignments(name, scope);
  const [only] = assignments;
  return assignments.length === 1 ? (getField(only, 'right') ?? getField(only, 'value')) : undefined;
}

/** The items of a list, or the positional arguments of a call that wraps a row, such as `pytest.param`. */
export function readRowItems(row: Node): Node[] {
  const node = unwrap(row);
  if (node && LIST_TYPE.test(node.type)) return getNamedChildren(node);
  return node?.type === 'call'
    ? getArgumentNodes(node).filter(({ type }) => type !== 'keyword_argument')
    : [];
}

/** Pairs each of `patterns` with the value at its index. */
export function bindPatterns(patterns: Node[], values: Node[]): TableRow {
  return new Map(
    patterns.flatMap((pattern, index) => {
      const value = values[index];
      return value ? [...bindPattern(getField(pattern, 'pattern') ?? pattern, value)] : [];
    }),
  );
}

function bindPattern(pattern: Node, value: Node): TableRow {
  if (LIST_PATTERN_TYPE.test(pattern.type))
    return bindPatterns(getNamedChildren(pattern), readRowItems(value));
  if (pattern.type !== 'object_pattern') return new Map([[pattern.text, getNodeSpan(value)]]);
  return new Map(
    getNamedChildren(unwrap(value)).flatMap((pair) => {
      const key = getField(pair, 'key');
      const item = getField(pair, 'value');
      return key && item ? [[getStringContent(key) ?? key.text, getNodeSpan(item)] as const] : [];
    }),
  );
}

/** The value of the variable in the nearest scope that assigns it. */
function findVariableValue(variable: Node): Node | undefined {
  const scopes = getAncestors(variable).filter(({ type, parent }) => !parent || type.endsWith('block'));
  for (const scope of scopes) {
    const value = findOnlyValue(variable.text, scope);
    if (value) return value;
  }
  return undefined;
}

/** The value that an object literal gives to `key`. */
export function readProperty(object: Node, key: string): Node | undefined {
  const hasKey = (pair: Node): boolean =>
    (getStringContent(getField(pair, 'key')) ?? getField(pair, 'key')?.text) === key;
  return getField(getNamedChildren(unwrap(object)).find(hasKey), 'value');
}

/** Whether the variable that is given `value` is exported, or is read more than once. */
function hasOtherReaders(name: string, value: Node): boolean {
  const outer = getAncestors(value).find(
    ({ type, parent }) => !parent || /block$|^export_statement$/.test(type),
  );
  const mentions = outer && findDescendants(outer, ['identifier', 'shorthand_property_identifier']);
  return (
    outer?.type === 'export_statement' || (mentions ?? []).filter(({ text }) => text === name).length > 2
  );
}

/** Reads a list that is written in place, or that a variable of the file holds. */
export function readTable(list: Node | undefined, bindRow: (row: Node) => TableRow): TestTable | undefined {
  const written = unwrap(list);
  const isNamed = written?.type === 'identifier';
  const literal = isNamed ? unwrap(findVariableValue(written)) : written;
  if (!literal || !LIST_TYPE.test(literal.type)) return undefined;
  const items = getNamedChildren(literal);
  if (items.some(({ type }) => type === 'list_splat' || type === 'spread_element')) return undefined;
  const rowSpans = isNamed && hasOtherReaders(written.text, literal) ? undefined : items.map(getNodeSpan);
  return { rows: items.map(bindRow), isFixed: !isNamed, rowSpans };
}

export const isForEachLoop = ({ type }: Node): boolean =>
  type === 'for_statement' || type === 'for_in_statement';

export function readLoopTable(loop: Node): TestTable | undefined {
  const target = getField(loop, 'left');
  return target && readTable(getField(loop, 'right'), (row) => bindPatterns([target], [row]));
}

/** Every combination of the rows. The first table varies slowest. */
export function combineTables(tables: (TestTable | undefined)[]): TestTable | undefined {
  let combined: TestTable = { rows: [new Map<string, Span>()], isFixed: true };
  for (const table of tables) {
    if (!table || combined.rows.length * table.rows.length > MAX_ROWS) return undefined;
    combined = {
      rows: combined.rows.flatMap((outer) => table.rows.map((inner) => new Map([...outer, ...inner]))),
      isFixed: combined.isFixed && table.isFixed,
    };
  }
  const [only, other] = tables.filter((table) => table?.rows.some(({ size }) => size > 0));
  return only?.rows.length === combined.rows.length && !other
    ? { ...combined, rowSpans: only.rowSpans }
    : combined;
}
