// Reads a JavaScript file's tests as seeds: their steps, and what each of their assertions checks.
import type { Node } from 'web-tree-sitter';
import type { DeclaredTest } from '../../../shared/analysis/declared-test';
import { isForEachLoop, readLoopTable } from '../../../shared/analysis/test-table';
import { getArgumentNodes, getNameChain } from '../../../shared/syntax/call-parts';
import {
  findDescendants,
  getAncestors,
  getField,
  getNamedChildren,
  getNodeSpan,
} from '../../../shared/syntax/nodes';
import type { TestFileSyntax } from '../../../shared/test-writing/amplification/amplification-support';
import {
  findCheckedExpressions,
  getCode,
  getIndentation,
  getSpanOnOwnLines,
} from '../../../shared/test-writing/amplification/seed-syntax';
import type {
  SeedStatement,
  SeedTest,
  TestStep,
} from '../../../shared/test-writing/amplification/test-variant';
import { findTests } from '../../analysis/declared-tests';
import { FUNCTION_TYPES } from '../../syntax/function-nodes';
import { readImportStatements } from '../import-statements';
import { listStatements, listTestRows, type RowValues } from './table-rows';

export const SUBTEST_CALLEE = 't.test';
const ASSERTION = /^(t\.)?(expect|assert)\b/;
/** A query that throws unless it finds its element. */
const CHECKING_QUERY = /^(get|find)(All)?By|^waitFor/;

const unwrapAwait = (node: Node | undefined): Node | undefined =>
  node?.type === 'await_expression' ? getNamedChildren(node)[0] : node;
const isAssertion = (node: Node | undefined): boolean => ASSERTION.test(getNameChain(node).join('.'));

/** The calls in a chain such as `a().b().c()`, last first. */
function listChainedCalls(node: Node | undefined): Node[] {
  if (node?.type === 'member_expression') return listChainedCalls(getField(node, 'object'));
  return node?.type === 'call_expression' ? [node, ...listChainedCalls(getField(node, 'function'))] : [];
}

function findSubjects(assertion: Node): string[] {
  const args = getArgumentNodes(listChainedCalls(unwrapAwait(assertion)).at(-1) ?? assertion);
  const [first] = args;
  const prefix = getNameChain(assertion).some((name) => /^(rejects|resolves)$/.test(name)) ? 'await ' : '';
  if (!first || !FUNCTION_TYPES.has(first.type)) {
    return (args.map(findCheckedExpressions).find(({ length }) => length > 0) ?? []).map(
      (node) => prefix + getCode(node),
    );
  }
  const body = getField(first, 'body');
  const [only, other] =
    body?.type === 'statement_block' ? getNamedChildren(body).flatMap(getNamedChildren) : [body];
  return only && !other ? [prefix + getCode(only)] : [];
}

/** Takes the `.expect(…)` calls off the end of a supertest request. */
function stripRequestAssertions(expression: Node): string {
  const request = listChainedCalls(unwrapAwait(expression)).find(
    (call) => getNameChain(call).at(-1) !== 'expect',
  );
  return request && request.endIndex < expression.endIndex
    ? `await ${getCode(request)}`
    : getCode(expression);
}

function toStep(statement: Node, indentation: string): TestStep {
  const [first, other] = getNamedChildren(statement);
  const value = getField(first, 'value');
  if (first && value && !other && statement.firstChild?.type === 'const') {
    const binding = first.text.slice(0, value.startIndex - first.startIndex).replace(/\s*=\s*$/, '');
    return { kind: 'expression', binding, code: stripRequestAssertions(value), indentation };
  }
  if (first && statement.type === 'return_statement') {
    return {
      kind: 'expression',
      code: stripRequestAssertions(first).replace(/^(await )?/, 'await '),
      indentation,
    };
  }
  return first && statement.type === 'expression_statement'
    ? { kind: 'expression', code: stripRequestAssertions(first), indentation }
    : { kind: 'statement', code: getCode(statement), indentation };
}

function readStatement(statement: Node, indentation: string): SeedStatement {
  const expression = /^(expression|return)_statement$/.test(statement.type)
    ? getNamedChildren(statement)[0]
    : undefined;
  if (expression && isAssertion(expression))
    return { role: 'assertion', subjects: findSubjects(expression), code: getCode(expression), indentation };
  const step = toStep(statement, indentation);
  const isCheck =
    CHECKING_QUERY.test(getNameChain(expression).at(-1) ?? '') ||
    findDescendants(statement, ['call_expression']).some(isAssertion);
  if (!isCheck || step.binding) return { role: 'action', step };
  return {
    role: 'assertion',
    subjects: [],
    indentation,
    wait: expression?.type === 'await_expression' ? step : undefined,
  };
}

/** An import that is only used as a type must not be named in code. */
function listOuterNames(test: Node): string[] {
  const used = new Set(
    findDescendants(test.tree.rootNode, ['identifier'])
      .filter((name) => !getAncestors(name).some(({ type }) => type === 'import_statement'))
      .map(({ text }) => text),
  );
  const statements = getAncestors(test)
    .filter(({ type }) => /^(statement_block|program)$/.test(type))
    .flatMap(getNamedChildren);
  const variables = statements
    .filter(({ type }) => /^(lexical|variable)_declaration$/.test(type))
    .flatMap(getNamedChildren)
    .flatMap((declarator) =>
      findDescendants(getField(declarator, 'name') ?? declarator, [
        'identifier',
        'shorthand_property_identifier_pattern',
      ]),
    )
    .map(({ text }) => text);
  const imported = statements
    .filter(({ type }) => type === 'import_statement')
    .flatMap(readImportStatements)
    .filter(
      ({ specifier }) =>
        !/^(node:|vitest|@jest|@testing-library|@vue\/test-utils|react$|vue$)/.test(specifier),
    )
    .flatMap(({ names }) => [...names.values()]);
  return [...new Set([...variables, ...imported.filter((name) => used.has(name))])];
}

/** The expression statements of the `beforeEach` hooks that run before `test`. */
export function findSetupStatements(test: Node): Node[] {
  return getAncestors(test)
    .flatMap(getNamedChildren)
    .flatMap((statement) => (statement.text.startsWith('beforeEach(') ? getNamedChildren(statement) : []))
    .flatMap((hook) => getNamedChildren(getField(getArgumentNodes(hook)[0], 'body')))
    .filter(({ type }) => type === 'expression_statement');
}

/** The test's statement, or the loop that consists of it. */
function findDeclaringStatement(call: Node): { statement: Node | undefined; isInLoop: boolean } {
  const [statement, outer] = getAncestors(call).filter(({ type }) => type.endsWith('_statement'));
  const isLoop =
    outer && (isForEachLoop(outer) || getNameChain(getNamedChildren(outer)[0]).at(-1) === 'forEach');
  const isAlone =
    statement?.parent?.id === outer?.id || listStatements(statement?.parent ?? undefined).length === 1;
  return isLoop && isAlone ? { statement: outer, isInLoop: true } : { statement, isInLoop: false };
}

/** The body of an arrow function may be an expression. */
function readBodyPart(node: Node, indentation: string, text: string): SeedStatement {
  const part: SeedStatement = /(statement|declaration)$/.test(node.type)
    ? readStatement(node, indentation)
    : isAssertion(node)
      ? { role: 'assertion', subjects: findSubjects(node), code: getCode(node), indentation }
      : { role: 'action', step: { kind: 'expression', code: stripRequestAssertions(node), indentation } };
  const hasMultilineString = findDescendants(node, ['template_string']).some((each) =>
    each.text.includes('\n'),
  );
  if (part.role === 'assertion' || hasMultilineString) return part;
  const code = part.step.code.replaceAll(`\n${getIndentation(node, text)}`, `\n${indentation}`);
  return { ...part, step: { ...part.step, code } };
}

function substituteRow(part: SeedStatement, row: RowValues): SeedStatement {
  return part.role === 'action'
    ? { ...part, step: { ...part.step, code: row.substitute(part.step.code) } }
    : { ...part, subjects: part.subjects.map((code) => row.substitute(code)) };
}

/** The subtests of node:test stand for their test, which may hold a server open for them. */
function listCopyableTests(root: Node): (Pick<DeclaredTest, 'name' | 'table'> & { call: Node })[] {
  return findTests(root).flatMap(({ name, span, table }) => {
    const call = root.namedDescendantForIndex(span.start, span.end) ?? root;
    const subtests = findDescendants(call, ['call_expression']).filter(
      (each) => getField(each, 'function')?.text === SUBTEST_CALLEE,
    );
    if (subtests.length === 0) return { name, table, call };
    return subtests.map((subtest) => {
      const loop = getAncestors(subtest).find(isForEachLoop);
      const title = getArgumentNodes(subtest)[0]?.text.replace(/^['"`]|['"`]$/g, '') ?? '';
      return { name: `${name} > ${title}`, table: loop ? readLoopTable(loop) : table, call: subtest };
    });
  });
}

export function readSeeds({ root, text }: TestFileSyntax): SeedTest[] {
  return listCopyableTests(root).flatMap(({ call, ...test }) => {
    const { statement, isInLoop } = findDeclaringStatement(call);
    const [, callback, timeout] = getArgumentNodes(call);
    const body = getField(callback, 'body');
    const isSubtest = getField(call, 'function')?.text === SUBTEST_CALLEE;
    const [callee = '', ...modifiers] = isSubtest ? [SUBTEST_CALLEE] : getNameChain(call);
    const parameters = [
      getField(callback, 'parameter') ?? [],
      getNamedChildren(getField(callback, 'parameters')),
    ]
      .flat()
      .map(getCode);
    const isEach = modifiers.join() === 'each';
    const isPlain =
      modifiers.length === 0 && (isInLoop || test.table?.rows.length === 1) && !parameters.includes('done');
    if (!statement || !callback || !body || !(isPlain || isEach) || /\bthis\b/.test(body.text)) return [];

    const indentation = getIndentation(statement, text);
    const [first] = listStatements(body);
    const hasOwnLine = !isInLoop && first && first.startPosition.row > statement.startPosition.row;
    const inner = hasOwnLine ? getIndentation(first, text) : `${indentation}  `;
    const readPart = (node: Node): SeedStatement => {
      const part = readBodyPart(node, inner, text);
      const runsOnce =
        isPlain && !isInLoop && node.parent?.id === body.id && node.type === 'expression_statement';
      return part.role === 'assertion' && runsOnce ? { ...part, span: getSpanOnOwnLines(node, text) } : part;
    };
    return listTestRows(test.table, body).map(({ row, statements }) => {
      const parts = statements.filter(({ type }) => type !== 'comment').map(readPart);
      const place = row.locate();
      return {
        name: test.name,
        span: getNodeSpan(statement),
        indentation,
        bodyIndentation: inner,
        prefix: `${call.parent?.type === 'await_expression' ? 'await ' : ''}${callee}`,
        parameters: isEach ? [] : parameters,
        suffix: timeout ? `, ${timeout.text}` : '',
        isAsync: callback.firstChild?.type === 'async',
        statements: [
          ...row.bindings.map(([binding, code]): SeedStatement => ({
            role: 'action',
            step: { kind: 'expression', binding, code, indentation: inner },
          })),
          ...parts.map((part) => substituteRow(part, row)),
        ],
        row: place && { ...place, statements: parts },
        setup: findSetupStatements(call).map((each) => toStep(each, inner)),
        outerNames: listOuterNames(call),
      };
    });
  });
}
