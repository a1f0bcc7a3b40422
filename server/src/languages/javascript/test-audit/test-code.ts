// Reads a JavaScript file of tests or helpers for the test audit: its tests, definitions, signals and mocks.
import type { Node } from 'web-tree-sitter';
import { type Span } from '../../../model/positions';
import { indexBySpan } from '../../../model/span-index';
import {
  getAncestors,
  findDescendants,
  getField,
  getNamedChildren,
  getNodeSpan,
} from '../../shared/syntax/nodes';
import type {
  TestSupportDefinition,
  TestSignal,
  ParsedTestCase,
  TestCodeAnalysis,
} from '../../shared/test-audit/test-code';
import { findNameOccurrences } from '../../shared/test-audit/common-signals';
import { getArgumentNodes, getNameChain } from '../../shared/syntax/call-parts';
import { FUNCTION_TYPES } from '../syntax/function-nodes';
import { findImportedNames } from '../analysis/imported-names';
import { findMocks } from './mocks';
import { findCallbackSignals, findTestSignals } from './test-signals';
import { findTests } from '../analysis/declared-tests';

const TEST_OR_SUITE_FUNCTION = /^[fx]?(it|test|specify|describe|context|suite)$/;
const NON_TEST_METHOD = /^(describe|suite|before|after|set|mock|slow|info|config)/;
const HOOK_NAME = /^(before|after)(Each|All)?$|^(setup|teardown)$/;
const SKIP_STATEMENT = /^(return )?(this|t|ctx|context)\.(skip|todo)\((['"`]|\))/;

function isSkippedCall(call: Node): boolean {
  const [first = '', ...rest] = getNameChain(call);
  const options = getArgumentNodes(call).filter(({ type }) => type === 'object');
  return (
    TEST_OR_SUITE_FUNCTION.test(first) &&
    (first.startsWith('x') ||
      rest.some((name) => /^(skip|todo|fails|failing|fixme)$/.test(name)) ||
      options.some(({ text }) => /\b(skip|todo)\s*:\s*(true|['"`])/.test(text)))
  );
}

/** The part of a loop, a `forEach` or a `describe.each` that holds the values to iterate over. */
function findIterationSpans(outer: Node): Span[] {
  if (/^for(_in)?_statement$/.test(outer.type)) {
    return [{ start: outer.startIndex, end: (getField(outer, 'body') ?? outer).startIndex }];
  }
  const callee = outer.type === 'call_expression' ? getField(outer, 'function') : undefined;
  return callee && callee.type !== 'identifier' ? [getNodeSpan(callee)] : [];
}

function readTestCase(name: string, call: Node): ParsedTestCase {
  const ancestors = getAncestors(call);
  const [title, ...rest] = getArgumentNodes(call);
  const callback = rest.find(({ type }) => FUNCTION_TYPES.has(type));
  const statements = getNamedChildren(getField(callback, 'body'));
  const isTable = getField(call, 'function')?.type === 'call_expression';
  return {
    name,
    span: getNodeSpan(call),
    head: { start: (isTable && title ? title : call).startIndex, end: (title ?? call).endIndex },
    isSkipped:
      rest.length === 0 ||
      [call, ...ancestors].some((node) => node.type === 'call_expression' && isSkippedCall(node)) ||
      statements.some(({ text }) => SKIP_STATEMENT.test(text)),
    context: ancestors.flatMap(findIterationSpans),
  };
}

function readDefinitions(node: Node): TestSupportDefinition[] {
  const span = getNodeSpan(node);
  if (node.type === 'call_expression') {
    const name = getNameChain(getField(node, 'function')).at(-1) ?? '';
    if (!HOOK_NAME.test(name)) return [];
    const scope = getNodeSpan(node.parent?.parent ?? node);
    return [{ name, span, kind: /^(before|setup)/.test(name) ? 'setup' : 'teardown', scope }];
  }
  if (node.type === 'export_statement') {
    return /^export\s+default\b/.test(node.text) ? [{ name: 'default', span, kind: 'function' }] : [];
  }
  const target = getField(node, 'name') ?? getField(node, 'left') ?? getField(node, 'key');
  const value = getField(node, 'value') ?? getField(node, 'right');
  const kind = value && !FUNCTION_TYPES.has(value.type) ? 'value' : 'function';
  if (node.type === 'pair' && kind === 'value') return [];
  if (target?.type.endsWith('_pattern')) {
    return getNamedChildren(target).map((part) => ({
      name: (getField(part, 'value') ?? part).text,
      span,
      kind,
    }));
  }
  const name = target?.type === 'member_expression' ? getField(target, 'property')?.text : target?.text;
  return name ? [{ name: name === 'exports' ? 'default' : name, span, kind }] : [];
}

const DEFINITION_TYPES = [
  'function_declaration',
  'generator_function_declaration',
  'method_definition',
  'pair',
  'variable_declarator',
  'assignment_expression',
  'export_statement',
  'call_expression',
];

/** A call like `test(input, expected)` is to one of the project's helpers, and declares no test. */
function hasOnlyLiteralsAfterTitle(call: Node): boolean {
  return getArgumentNodes(call)
    .slice(1)
    .every(({ type }) => /string|number|array|true|false/.test(type));
}

export function analyzeTestCode(root: Node): TestCodeAnalysis {
  const testNamesBySpan = new Map(
    findTests(root).map(({ name, span }) => [`${span.start} ${span.end}`, name]),
  );
  const tests: ParsedTestCase[] = [];
  const callbackSignals: TestSignal[] = [];
  for (const call of findDescendants(root, ['call_expression'])) {
    const name = testNamesBySpan.get(`${call.startIndex} ${call.endIndex}`);
    if (name === undefined || NON_TEST_METHOD.test(getNameChain(call)[1] ?? '')) continue;
    const test = readTestCase(name, call);
    if (test.isSkipped || !hasOnlyLiteralsAfterTitle(call)) tests.push(test);
    callbackSignals.push(...findCallbackSignals(call));
  }
  const isOutsideTests = (node: Node): boolean =>
    indexBySpan(tests).findContaining(getNodeSpan(node)).length === 0;
  return {
    tests,
    definitions: findDescendants(root, DEFINITION_TYPES).filter(isOutsideTests).flatMap(readDefinitions),
    names: findNameOccurrences(root, ['identifier', 'property_identifier', 'shorthand_property_identifier']),
    signals: [...findTestSignals(root), ...callbackSignals],
    mocks: findMocks(root),
    importedNames: findImportedNames(root),
  };
}
