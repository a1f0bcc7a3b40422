// Lists the values in the dictionaries, lists and call arguments of a statement, in any language.
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../model/positions';
import { getNameChain } from '../syntax/call-parts';
import { getField, getNamedChildren, getNodeSpan } from '../syntax/nodes';
import type { TableValue } from './removal-support';

export interface TableSyntax {
  /** The node types of literal tables. */
  tableTypes: string[];
  normalize(node: Node): string;
  /** Removes brackets and type assertions. */
  unwrap(node: Node): Node;
  /** Splits an item of a table or an argument. A keyless item is its own value. */
  splitEntry(entry: Node): { key?: Node; value?: Node };
  /** The target and value of an assignment to a member or an item, which adds an entry to a table. */
  splitItemAssignment(node: Node): { key?: Node; value?: Node } | undefined;
  describeCode(value: Node): TableValue['code'];
}

const BODY_TYPES = new Set([
  'block',
  'statement_block',
  'class_body',
  'type',
  'type_annotation',
  'decorator',
]);

const LITERAL_TABLE = '[]';

function findTablePath(path: string[]): string[] {
  const literal = path.indexOf(LITERAL_TABLE);
  return path.slice(0, (literal >= 0 ? literal : path.findLastIndex((key) => key.endsWith('()'))) + 1);
}

export function listTableValues(root: Node, spans: Span[], syntax: TableSyntax): TableValue[] {
  const values: TableValue[] = [];
  const overlaps = (node: Node): boolean =>
    spans.some(({ start, end }) => node.startIndex < end && start < node.endIndex);

  /** An entry without a key, such as `path('refund/', view)` or `['refund', view]`, goes by its first string. */
  const findLabel = (entries: Node[]): string[] => {
    const first = entries.map((entry) => syntax.splitEntry(entry).value)[0];
    return first?.type === 'string' ? [syntax.normalize(first)] : [];
  };

  const visitValue = ({ key, value }: { key?: Node; value?: Node }, outerPath: string[]): void => {
    if (!value) return;
    const path = key ? [...outerPath, syntax.normalize(key).replaceAll('"', '')] : outerPath;
    const node = syntax.unwrap(value);
    const code = syntax.describeCode(node);
    if (!syntax.tableTypes.includes(node.type)) {
      values.push({
        span: getNodeSpan(node),
        normalizedSyntax: syntax.normalize(node),
        path,
        table: findTablePath(path),
        code,
      });
    }
    if (code?.kind !== 'function') visit(node, path);
  };

  const visit = (node: Node, path: string[]): void => {
    if (!overlaps(node) || BODY_TYPES.has(node.type)) return;
    const assignment = syntax.splitItemAssignment(node);
    if (assignment) return visitValue(assignment, [...path, '=']);
    const isTable = syntax.tableTypes.includes(node.type);
    const argumentList = getField(node, 'arguments');
    if (!isTable && !argumentList?.type.startsWith('argument')) {
      for (const child of getNamedChildren(node)) visit(child, path);
      return;
    }
    const callee = getField(node, 'function') ?? getField(node, 'constructor');
    if (callee) visit(callee, path);
    const entries = getNamedChildren(isTable ? node : argumentList);
    const innerPath = [
      ...path,
      isTable ? LITERAL_TABLE : `${getNameChain(callee).at(-1) ?? ''}()`,
      ...findLabel(entries),
    ];
    for (const entry of entries) visitValue(syntax.splitEntry(entry), innerPath);
  };

  // Starting at the root would stop at the first body around the statement.
  const start = root.descendantForIndex(spans[0]?.start ?? 0, spans.at(-1)?.end ?? 0) ?? root;
  if (BODY_TYPES.has(start.type)) {
    for (const child of getNamedChildren(start)) visit(child, []);
  } else visit(start, []);
  return values;
}
