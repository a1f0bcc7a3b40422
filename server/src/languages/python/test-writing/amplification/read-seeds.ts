// Reads a Python file's tests as seeds: their steps, and what each of their assertions checks.
import type { Node } from 'web-tree-sitter';
import {
  isForEachLoop,
  readLoopTable,
  type TableRow,
  type TestTable,
} from '../../../shared/analysis/test-table';
import { getArgumentNodes, getNameChain } from '../../../shared/syntax/call-parts';
import { findDescendants, getAncestors, getField, getNamedChildren } from '../../../shared/syntax/nodes';
import type { TestFileSyntax } from '../../../shared/test-writing/amplification/amplification-support';
import {
  findCheckedExpressions,
  findRowSpan,
  getCode,
  getIndentation,
  getSpanOnOwnLines,
  reindent,
  sampleRows,
} from '../../../shared/test-writing/amplification/seed-syntax';
import type {
  SeedRow,
  SeedStatement,
  SeedTest,
  TestStep,
} from '../../../shared/test-writing/amplification/test-variant';
import { findTests } from '../../analysis/declared-tests';

const UNUSABLE_DECORATOR = /\b(xfail|expectedFailure|skip|given|parameterized)\b/;
const PARAMETERIZED = /^@.*\bparametrize\(/m;
/** A new row would lack its id. */
const LISTED_IDS = /\bids\s*=\s*([[(]|[A-Z_]+\b)/;
const ASSERTING_BLOCK = /^(assert\w+|raises|warns|deprecated_call|subTest|django_assert\w+)$/;

/** A helper of the test file counts if its name says that it checks. */
function isAssertionCall(node: Node | undefined): boolean {
  const name = node?.type === 'call' ? (getNameChain(node).at(-1) ?? '') : '';
  const isHelper =
    /^_?(check|verify|expect)_/.test(name) && node?.tree.rootNode.text.includes(`def ${name}(`);
  return isHelper === true || /^_?(assert|fail$)/.test(name);
}

function findSubjects(assertion: Node): Node[] {
  const [first] = getNamedChildren(assertion);
  if (!first) return [];
  if (assertion.type === 'assert_statement') {
    const isTypeCheck = /^(isinstance|hasattr)\(/.test(first.text);
    return isTypeCheck ? getArgumentNodes(first).slice(0, 1) : findCheckedExpressions(first);
  }
  const args = getArgumentNodes(first).filter(({ type }) => type !== 'keyword_argument');
  const name = getNameChain(first).at(-1) ?? '';
  // The calls of a mock are observed anyway.
  if (/^assert_(called|not_called|any_call|has_calls|awaited)|Raises/.test(name)) return [];
  const ordered = /^assert(Not)?In$/.test(name) ? args.slice(1) : args;
  return ordered.map(findCheckedExpressions).find(({ length }) => length > 0) ?? [];
}

function toStep(statement: Node, indentation: string, text: string): TestStep {
  const [only, other] = statement.type === 'expression_statement' ? getNamedChildren(statement) : [];
  const [left, right] =
    only?.type === 'assignment' && !getField(only, 'type')
      ? [getField(only, 'left'), getField(only, 'right')]
      : [];
  const moved = (node: Node): string => reindent(getCode(node), getIndentation(statement, text), indentation);
  if (left && right && /^[\w, ]+$/.test(left.text) && right.type !== 'assignment') {
    return { kind: 'expression', binding: left.text, code: moved(right), indentation };
  }
  const isExpression = only && !other && !only.type.endsWith('assignment');
  return { kind: isExpression ? 'expression' : 'statement', code: moved(statement), indentation };
}

function bindRow(row: TableRow, indentation: string, text: string): SeedStatement[] {
  return [...row].map(([binding, { start, end }]) => ({
    role: 'action',
    step: { kind: 'expression', binding, code: text.slice(start, end).replaceAll('\r\n', '\n'), indentation },
  }));
}

/** A loop over a table is read as its first row. A `with` block is read as its header and its statements, or as its statements alone if it is an assertion. */
function readBlock(block: Node | undefined, indentation: string, text: string): SeedStatement[] {
  return getNamedChildren(block).flatMap((statement): SeedStatement[] => {
    const [first] = getNamedChildren(statement);
    if (
      statement.type === 'pass_statement' ||
      (statement.type === 'expression_statement' && first?.type === 'string')
    )
      return [];
    if (
      statement.type === 'assert_statement' ||
      (statement.type === 'expression_statement' && isAssertionCall(first))
    ) {
      const isRepeated = getAncestors(statement).some(
        ({ type, text: code }) =>
          type === 'for_statement' || (type === 'decorated_definition' && PARAMETERIZED.test(code)),
      );
      const span = isRepeated ? undefined : getSpanOnOwnLines(statement, text);
      return [
        {
          role: 'assertion',
          subjects: findSubjects(statement).map(getCode),
          code: getCode(statement),
          indentation,
          span,
        },
      ];
    }
    const body = statement.type === 'with_statement' ? getField(statement, 'body') : undefined;
    if (body && first && body.startPosition.row > statement.startPosition.row) {
      const isAssertion = findDescendants(first, ['call']).some((call) =>
        ASSERTING_BLOCK.test(getNameChain(call).at(-1) ?? ''),
      );
      if (isAssertion)
        return [...readBlock(body, indentation, text), { role: 'assertion', subjects: [], indentation }];
      const code = `${getCode(statement).slice(0, first.startIndex - statement.startIndex)}${getCode(first)}:`;
      const deeper = indentation + getIndentation(body, text).slice(getIndentation(statement, text).length);
      return [
        { role: 'action', step: { kind: 'block', code, indentation } },
        ...readBlock(body, deeper, text),
      ];
    }
    const asserts =
      !statement.type.endsWith('_definition') &&
      (findDescendants(statement, ['assert_statement']).length > 0 ||
        findDescendants(statement, ['call']).some(isAssertionCall));
    const [row] = asserts && isForEachLoop(statement) ? sampleRows(readLoopTable(statement)) : [];
    if (row)
      return [
        ...bindRow(row, indentation, text),
        ...readBlock(getField(statement, 'body'), indentation, text),
      ];
    return [
      asserts
        ? { role: 'assertion', subjects: [], indentation }
        : { role: 'action', step: toStep(statement, indentation, text) },
    ];
  });
}

function toSeedRow(
  table: TestTable | undefined,
  cells: TableRow | undefined,
  statements: SeedStatement[],
): SeedRow | undefined {
  const span = cells && findRowSpan(table, cells);
  return span && { span, cells, statements };
}

export function readSeeds({ root, text }: TestFileSyntax): SeedTest[] {
  return findTests(root).flatMap((test) => {
    const declaration = root.namedDescendantForIndex(test.span.start, test.span.end) ?? root;
    const definition = getField(declaration, 'definition') ?? declaration;
    const decorators =
      declaration === definition ? [] : getNamedChildren(declaration).slice(0, -1).map(getCode);
    const body = getField(definition, 'body');
    if (
      !body ||
      body.startPosition.row === definition.startPosition.row ||
      decorators.some((code) => UNUSABLE_DECORATOR.test(code))
    )
      return [];

    const [indentation, bodyIndentation] = [getIndentation(declaration, text), getIndentation(body, text)];
    const statements = readBlock(body, bodyIndentation, text);
    const returnType = getField(definition, 'return_type');
    const isParameterized = (code: string): boolean => PARAMETERIZED.test(code);
    const loop = getNamedChildren(body).findLast(isForEachLoop);
    const loopTable = loop && readLoopTable(loop);
    // The rows of a class's `parametrize` apply to a copy too.
    const rows = decorators.some(isParameterized)
      ? sampleRows(test.table).map((row) => ({
          names: [...row.keys()],
          statements: bindRow(row, bodyIndentation, text),
          place: decorators.some((code) => LISTED_IDS.test(code))
            ? undefined
            : toSeedRow(test.table, row, statements),
        }))
      : [{ names: [], statements: [], place: toSeedRow(loopTable, loopTable?.rows[0], statements) }];
    return rows.map((row) => ({
      name: test.name,
      span: test.span,
      indentation,
      bodyIndentation,
      prefix: decorators
        .filter((code) => !isParameterized(code))
        .map((code) => `${code}\n${indentation}`)
        .join(''),
      parameters: getNamedChildren(getField(definition, 'parameters'))
        .map(getCode)
        .filter((parameter) => !row.names.includes(parameter.replace(/\W.*/s, ''))),
      suffix: returnType ? ` -> ${returnType.text}` : '',
      isAsync: definition.firstChild?.type === 'async',
      statements: [...row.statements, ...statements],
      row: row.place,
      outerNames: [],
    }));
  });
}
