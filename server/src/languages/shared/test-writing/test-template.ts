// Finds the tests of a file that come nearest to a function, and what a skeleton for that function can take from each.
import type { Node } from 'web-tree-sitter';
import { containsSpan, type Span } from '../../../model/positions';
import { getArgumentNodes } from '../syntax/call-parts';
import { findDescendants, getField } from '../syntax/nodes';
import type { TestCodeAnalysis } from '../test-audit/test-code';
import {
  CALL_TYPES,
  copyLines,
  findExpectedValues,
  listNames,
  readAssignment,
  readTestFunction,
  type TestFunction,
} from './test-function';
import type { FunctionParameter, TestSubject } from './test-subject';
import { usesName } from './unique-names';

export interface TestTemplate extends Pick<TestFunction, 'span' | 'decorators' | 'isAsync'> {
  parameters: string[];
  /** The lines that the skeleton starts with. */
  lines: string[];
  /** `lines` are the whole test, so no call and no assertion need be added. */
  isComplete: boolean;
  /** The code for the object that has the subject's method. */
  receiver?: string;
  /** The code for a parameter of the subject or of its constructor, by name. */
  values: Map<string, string>;
  /** The names that `lines` and `parameters` use. */
  names: string[];
  /** The value of each variable that the test assigns before its call. */
  variables: Map<string, string>;
}

export interface TemplateQuery {
  subject: TestSubject;
  /** The other public functions, methods and constructors of the subject's file. */
  neighbors: TestSubject[];
  /** The skeleton is to expect an error. */
  throws: boolean;
  /** A web framework calls the subject, so a test reaches it through a client. */
  isRequestHandler: boolean;
  /** Whether the test of that name was seen to run the subject. */
  runsSubject: (testName: string) => boolean;
}

/** A call, in a test, of the subject or of one of its neighbors. */
interface KnownCall {
  node: Node;
  callee: TestSubject;
  /** The index of the statement that contains it. */
  index: number;
}

/** A longer copy, as of a test that loops over a table, would hide the few lines to fill in. */
const MAX_COPIED_LINES = 40;
const CLIENT_USE = /client\b|\brequest\(|\.inject\(/i;

const listParameters = ({ constructorParameters = [], parameters }: TestSubject): FunctionParameter[] => [
  ...constructorParameters,
  ...parameters,
];

const getCalleeNode = (call: Node): Node | undefined =>
  getField(call, 'function') ?? getField(call, 'constructor');

function findKnownCalls({ statements }: TestFunction, callees: TestSubject[]): KnownCall[] {
  return statements.flatMap((statement, index) =>
    findDescendants(statement, CALL_TYPES).flatMap((node) => {
      const name = getCalleeNode(node)?.lastNamedChild ?? getCalleeNode(node);
      const hasReceiver = getField(getCalleeNode(node), 'object') !== undefined;
      const callee = callees.find(({ member, name: own }) =>
        member ? hasReceiver && member === name?.text : own === name?.text,
      );
      return callee ? { node, callee, index } : [];
    }),
  );
}

/** The call's arguments for those of its parameters that the subject has too, with the same name and type. */
function readSharedArguments({ node, callee }: KnownCall, subject: TestSubject): [string, string][] {
  const parameters = (callee.member ? undefined : callee.constructorParameters) ?? callee.parameters;
  return getArgumentNodes(node).flatMap((argument, index): [string, string][] => {
    const keyword = argument.type === 'keyword_argument' ? getField(argument, 'name')?.text : undefined;
    const parameter = keyword ? parameters.find(({ name }) => name === keyword) : parameters[index];
    const isShared = listParameters(subject).some(
      ({ name, type, kind }) => name === parameter?.name && type === parameter.type && kind !== 'rest',
    );
    if (!parameter || !isShared || /splat|spread/.test(argument.type)) return [];
    const value = (keyword ? getField(argument, 'value') : undefined) ?? argument;
    return [[parameter.name, copyLines(value, []).join('\n')]];
  });
}

/** The fixtures and the shared variables that are named like a parameter of the subject. */
function findNamesakes(test: TestFunction, { definitions }: TestCodeAnalysis, subject: TestSubject) {
  const root = test.node.tree.rootNode;
  const own = test.parameters.flatMap(listNames);
  const findCode = (name: string): string | undefined => {
    if (own.includes(name)) return name;
    for (const { span } of definitions.filter((item) => item.name === name)) {
      const node = root.namedDescendantForIndex(span.start, span.end);
      if (node?.type !== 'assignment' && node?.type !== 'variable_declarator') continue;
      const isAttribute = /^(self|cls)\./.test(node.text);
      let scope = node.parent?.parent;
      while (isAttribute && scope && scope.type !== 'class_definition') scope = scope.parent;
      if (!scope || !containsSpan({ start: scope.startIndex, end: scope.endIndex }, test.span)) continue;
      return isAttribute || scope.parent?.type === 'class_definition' ? `self.${name}` : name;
    }
    return undefined;
  };
  return listParameters(subject).flatMap(({ name }): [string, string][] => {
    const code = findCode(name);
    return code ? [[name, code]] : [];
  });
}

/** Leaves out the assertions, and the variables that neither `usedCode` nor a later statement needs. */
function selectSetup(test: TestFunction, statements: Node[], usedCode: string[]) {
  const needed = new Set(usedCode.flatMap((code) => code.match(/[\p{L}\p{N}_$]+/gu) ?? []));
  const setup: Node[] = [];
  for (const statement of statements.toReversed()) {
    const target = readAssignment(statement)?.target;
    if (target ? !listNames(target).some((name) => needed.has(name)) : test.has('assertion', statement)) {
      continue;
    }
    setup.unshift(statement);
    for (const name of listNames(statement)) needed.add(name);
  }
  return { setup, needed };
}

function createTemplate(
  test: TestFunction,
  analysis: TestCodeAnalysis,
  query: TemplateQuery,
): { template: TestTemplate; score: number } {
  const { subject, neighbors } = query;
  const calls = findKnownCalls(test, [subject, ...neighbors]);
  const ownCall = calls.find(({ callee }) => callee === subject);
  const methodCall =
    ownCall ?? calls.find(({ callee }) => callee.name === subject.name && callee.member !== undefined);
  const call = methodCall ?? calls[0];
  const hasInstance = subject.member && subject.constructorParameters && call?.callee.constructorParameters;
  const receiverNode = hasInstance && methodCall && getField(getCalleeNode(methodCall.node), 'object');
  const receiver = receiverNode ? copyLines(receiverNode, []).join('\n') : undefined;
  const values = new Map([
    ...findNamesakes(test, analysis, subject),
    ...(call ? readSharedArguments(call, subject) : []),
  ]);
  const earlier = test.statements.slice(0, call?.index ?? 0);

  const hasAny = (kind: 'assertion' | 'error'): boolean =>
    test.statements.some((statement) => test.has(kind, statement));
  const isNamed = test.statements.some((statement) =>
    usesName(statement, subject.member ?? subject.name ?? '\0', /identifier$/),
  );
  const runsSubject = query.runsSubject(test.name);
  const usesClient = query.isRequestHandler && !call && CLIENT_USE.test(test.node.text);
  // A direct call is written anew if an error is expected of it, here or in the skeleton.
  const isComplete = ownCall
    ? hasAny('assertion') && !hasAny('error') && !query.throws
    : test.statements.length > 0 && (isNamed || runsSubject || usesClient);
  const { setup, needed } = selectSetup(test, earlier, [receiver ?? '', ...values.values()]);
  const statements = isComplete ? test.statements : setup;

  // A Python test that shares no call with the skeleton lends it only its marks and the fixtures that it needs.
  const keepsFixtures = isComplete || (call !== undefined && test.node.type !== 'call_expression');
  const parameters = test.parameters.filter(
    (parameter) => keepsFixtures || listNames(parameter).some((name) => name === 'self' || needed.has(name)),
  );
  const template: TestTemplate = {
    span: test.span,
    decorators: test.decorators.filter((line) => keepsFixtures || /^@[\w.]*mark\.\w+$/.test(line)),
    parameters: parameters.map(({ text }) => text),
    isAsync: test.isAsync,
    lines: statements.flatMap((item) => copyLines(item, isComplete ? findExpectedValues(item) : [])),
    isComplete,
    receiver,
    values,
    names: [...needed, ...[...parameters, ...statements].flatMap(listNames)],
    variables: new Map(
      earlier.flatMap((statement): [string, string][] => {
        const { target, value } = readAssignment(statement) ?? {};
        return target && value ? [[target.text, value.text]] : [];
      }),
    ),
  };
  const signs = [
    ownCall !== undefined || isNamed,
    runsSubject,
    receiver !== undefined || usesClient,
    values.size > 0,
    call !== undefined,
    test.isAsync && subject.async === true,
  ];
  // Each sign outweighs all that follow it.
  return { template, score: signs.reduce((sum, sign) => 2 * sum + Number(sign), 0) };
}

/** The nearest comes first, and of equally near ones the shortest. A test that has nothing to lend is left out. */
export function findTestTemplates(
  root: Node,
  analysis: TestCodeAnalysis,
  query: TemplateQuery,
): TestTemplate[] {
  const measure = ({ start, end }: Span): number => end - start;
  return analysis.tests
    .filter(({ isSkipped }) => !isSkipped)
    .flatMap((test) => readTestFunction(root, test, analysis.signals) ?? [])
    .map((test) => createTemplate(test, analysis, query))
    .filter(({ score, template }) => score > 0 && template.lines.length <= MAX_COPIED_LINES)
    .sort((a, b) => b.score - a.score || measure(a.template.span) - measure(b.template.span))
    .map(({ template }) => template);
}
