// Reads a JavaScript file's tests as seeds: their steps, and what each of their assertions checks.
import type { Node } from 'web-tree-sitter';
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
  listRowBindings,
} from '../../../shared/test-writing/amplification/seed-syntax';
import type {
  SeedStatement,
  SeedTest,
  TestStep,
} from '../../../shared/test-writing/amplification/test-variant';
import { findTests } from '../../analysis/declared-tests';
import { FUNCTION_TYPES } from '../../syntax/function-nodes';
import { readImportStatements } from '../import-statements';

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
    return { role: 'assertion', subjects: findSubjects(expression), indentation };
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

function readSetupSteps(test: Node, indentation: string): TestStep[] {
  return getAncestors(test)
    .flatMap(getNamedChildren)
    .flatMap((statement) => (statement.text.startsWith('beforeEach(') ? getNamedChildren(statement) : []))
    .flatMap((hook) => getNamedChildren(getField(getArgumentNodes(hook)[0], 'body')))
    .filter(({ type }) => type === 'expression_statement')
    .map((statement) => toStep(statement, indentation));
}

export function readSeeds({ root, text }: TestFileSyntax): SeedTest[] {
  return findTests(root).flatMap((test) => {
    const call = root.namedDescendantForIndex(test.span.start, test.span.end) ?? root;
    const statement = getAncestors(call).find(({ type }) => type.endsWith('_statement'));
    const [, callback, timeout] = getArgumentNodes(call);
    const body = getField(callback, 'body');
    const [callee = '', ...modifiers] = getNameChain(call);
    const parameters = [
      getField(callback, 'parameter') ?? [],
      getNamedChildren(getField(callback, 'parameters')),
    ]
      .flat()
      .map(getCode);
    const isEach = modifiers.join() === 'each';
    const isPlain = modifiers.length === 0 && test.table?.rows.length === 1 && !parameters.includes('done');
    if (!statement || !callback || !body || !(isPlain || isEach) || /\bthis\b/.test(body.text)) return [];

    const indentation = getIndentation(statement, text);
    const own = body.type === 'statement_block' ? getNamedChildren(body) : [];
    const inner =
      own[0] && own[0].startPosition.row > statement.startPosition.row
        ? getIndentation(own[0], text)
        : `${indentation}  `;
    const statements: SeedStatement[] =
      body.type === 'statement_block'
        ? own.map((each) => readStatement(each, inner))
        : [
            isAssertion(body)
              ? { role: 'assertion', subjects: findSubjects(body), indentation: inner }
              : {
                  role: 'action',
                  step: { kind: 'expression', code: stripRequestAssertions(body), indentation: inner },
                },
          ];
    return listRowBindings(test, text, inner).map((row) => ({
      name: test.name,
      span: getNodeSpan(statement),
      indentation,
      bodyIndentation: inner,
      prefix: `${call.parent?.type === 'await_expression' ? 'await ' : ''}${callee}`,
      parameters: isEach ? [] : parameters,
      suffix: timeout ? `, ${timeout.text}` : '',
      isAsync: callback.firstChild?.type === 'async',
      statements: [...row.statements, ...statements],
      setup: readSetupSteps(call, inner),
      outerNames: listOuterNames(call),
    }));
  });
}
