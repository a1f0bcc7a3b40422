// Turns a test that runs for each row of a table into the statements that it would have for one row.
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../../model/positions';
import { escapeRegExp } from '../../../../model/strings';
import {
  isForEachLoop,
  readLoopTable,
  type TableRow,
  type TestTable,
} from '../../../shared/analysis/test-table';
import { getStringContent } from '../../../shared/syntax/call-parts';
import { getField, getNamedChildren, getNodeSpan } from '../../../shared/syntax/nodes';
import { findRowSpan, getCode, sampleRows } from '../../../shared/test-writing/amplification/seed-syntax';
import type { SeedRow } from '../../../shared/test-writing/amplification/test-variant';

export const listStatements = (body: Node | undefined): Node[] =>
  body?.type === 'statement_block' ? getNamedChildren(body) : body ? [body] : [];

export class RowValues {
  /** The variables that a copy declares, with their values. */
  readonly bindings: [name: string, code: string][] = [];
  /** The objects that are only read by their properties. A copy has the values in their place. */
  private readonly objects = new Map<string, Map<string, Node>>();

  constructor(
    private readonly row: TableRow,
    private readonly span: Span | undefined,
    body: Node,
  ) {
    for (const [name, { start, end }] of row) {
      const value = body.tree.rootNode.namedDescendantForIndex(start, end);
      const entries = getNamedChildren(value).filter(({ type }) => type !== 'comment');
      const isUsedWhole = new RegExp(`(?<![\\w$.])${escapeRegExp(name)}(?![\\w$.])`).test(body.text);
      if (value?.type === 'object' && !isUsedWhole && entries.every(({ type }) => type === 'pair')) {
        const properties = entries.map((pair): [string, Node] => [
          getField(pair, 'key')?.text ?? '',
          getField(pair, 'value') ?? pair,
        ]);
        this.objects.set(name, new Map(properties));
      } else if (value) this.bindings.push([name, getCode(value)]);
    }
  }

  /** Undefined if the row is not written in one place. */
  locate(): Omit<SeedRow, 'statements'> | undefined {
    const { row, span, objects } = this;
    const cells = [...row].flatMap(([name, cell]): [string, Span][] => {
      const properties = objects.get(name);
      return properties
        ? [...properties].map(([key, value]) => [`${name}.${key}`, getNodeSpan(value)])
        : [[name, cell]];
    });
    const [variable] = row.size === 1 ? objects.keys() : [];
    return span && { span, cells: new Map(cells), variable };
  }

  substitute(code: string): string {
    if (this.objects.size === 0) return code;
    return code
      .replace(
        /\$\{([\w$]+)\.([\w$]+)\}/g,
        (match, name: string, key: string) =>
          getStringContent(this.objects.get(name)?.get(key))?.replaceAll('`', '\\`') ?? match,
      )
      .replace(/(?<![\w$.])([\w$]+)\.([\w$]+)/g, (match, name: string, key: string) =>
        this.objects.has(name) ? (this.objects.get(name)?.get(key)?.text ?? 'undefined') : match,
      )
      .replaceAll(', undefined)', ')');
  }

  /** An `if` on whether the row has a property is replaced by the branch that it takes. */
  flatten(statement: Node): Node[] {
    const [, name = '', key = ''] =
      /^\(([\w$]+)\.([\w$]+)\)$/.exec(getField(statement, 'condition')?.text ?? '') ?? [];
    const properties = statement.type === 'if_statement' ? this.objects.get(name) : undefined;
    if (!properties) return [statement];
    const isTrue = !/^(false|null|undefined|0|''|"")$/.test(properties.get(key)?.text ?? 'undefined');
    const branch = isTrue
      ? getField(statement, 'consequence')
      : getNamedChildren(getField(statement, 'alternative'))[0];
    return listStatements(branch).flatMap((inner) => this.flatten(inner));
  }
}

/** Each row of a test, with the test's statements for it. The last loop in a test without a table gives it one. */
export function listTestRows(
  table: TestTable | undefined,
  body: Node,
): { row: RowValues; statements: Node[] }[] {
  const statements = listStatements(body);
  const loop =
    table?.rows.length === 1
      ? statements.findLast((each) => isForEachLoop(each) && /\b(expect|assert)\b/.test(each.text))
      : undefined;
  const [loopTable, loopBody] = [loop && readLoopTable(loop), getField(loop, 'body')];
  const unrolled = loop && loopTable && loopBody ? statements.slice(0, statements.indexOf(loop)) : undefined;
  const rowTable = unrolled ? loopTable : table;
  return sampleRows(rowTable).map((values) => {
    const row = new RowValues(values, findRowSpan(rowTable, values), unrolled && loopBody ? loopBody : body);
    const repeated = (unrolled ? listStatements(loopBody) : statements).flatMap((statement) =>
      row.flatten(statement),
    );
    return { row, statements: [...(unrolled ?? []), ...repeated] };
  });
}
