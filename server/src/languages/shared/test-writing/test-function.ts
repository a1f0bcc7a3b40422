// Reads the parts of a test's function that a skeleton can reuse. It reads both the Python and the JavaScript grammar.
import type { Node } from 'web-tree-sitter';
import { containsSpan } from '../../../model/positions';
import { getArgumentNodes, getNameChain } from '../syntax/call-parts';
import { findDescendants, getField, getNamedChildren, getNodeSpan } from '../syntax/nodes';
import type { ParsedTestCase, TestSignal } from '../test-audit/test-code';

/** Stands in a copied assertion for the value that the user must fill in. */
export const EXPECTED_VALUE = '\0';

const NAME_TYPES = ['identifier', 'shorthand_property_identifier', 'shorthand_property_identifier_pattern'];
export const CALL_TYPES = ['call', 'call_expression', 'new_expression'];

export interface TestFunction extends Pick<ParsedTestCase, 'name' | 'span'> {
  node: Node;
  decorators: string[];
  parameters: Node[];
  isAsync: boolean;
  /** Empty for a test that runs with a table of values, since its statements make no sense without the table. */
  statements: Node[];
  /** Whether a statement asserts anything, or expects an error. */
  has(kind: 'assertion' | 'error', statement: Node): boolean;
}

export const listNames = (node: Node): string[] => findDescendants(node, NAME_TYPES).map(({ text }) => text);

/** What an assignment or a declaration binds, and to what. */
export function readAssignment(statement: Node): { target: Node; value: Node | undefined } | undefined {
  const [first] = getNamedChildren(statement);
  if (first?.type !== 'assignment' && first?.type !== 'variable_declarator') return undefined;
  const target = getField(first, 'left') ?? getField(first, 'name');
  const value = getField(first, 'right') ?? getField(first, 'value');
  return target && /identifier|pattern/.test(target.type) ? { target, value } : undefined;
}

export function readTestFunction(
  root: Node,
  { name, span }: ParsedTestCase,
  signals: TestSignal[],
): TestFunction | undefined {
  const node = root.namedDescendantForIndex(span.start, span.end) ?? root;
  const definition = [node, getField(node, 'definition'), ...getArgumentNodes(node)].find((candidate) =>
    getField(candidate, 'body'),
  );
  const body = getField(definition, 'body');
  if (!definition || !body) return undefined;

  const decorators = getNamedChildren(node).filter(({ type }) => type === 'decorator');
  const tables = decorators
    .flatMap(getNamedChildren)
    .filter((call) => getNameChain(call).at(-1) === 'parametrize');
  const columns = tables.flatMap((call) => getArgumentNodes(call)[0]?.text.match(/\w+/g) ?? []);
  const isEach = getField(node, 'function')?.type === 'call_expression';
  const single = getField(definition, 'parameter');
  const parameters = single ? [single] : getNamedChildren(getField(definition, 'parameters'));
  const statements = body.type.endsWith('block') ? getNamedChildren(body) : [body];
  const ownSignals = signals.filter((signal) => containsSpan(span, signal.span));
  return {
    name,
    span,
    node,
    decorators: decorators
      .filter((decorator) => !tables.some(({ parent }) => parent?.id === decorator.id))
      .flatMap((decorator) => copyLines(decorator, [])),
    parameters: isEach ? [] : parameters.filter((item) => !columns.includes(listNames(item)[0] ?? '')),
    isAsync: definition.firstChild?.type === 'async',
    statements:
      isEach || tables.length > 0 ? [] : statements.filter((item) => item.firstChild?.type !== 'string'),
    has: (kind, statement) =>
      ownSignals.some((signal) => signal.kind === kind && containsSpan(getNodeSpan(statement), signal.span)),
  };
}

function findExpectedValue(check: Node): Node | undefined {
  if (check.type === 'assert_statement') {
    const [comparison] = getNamedChildren(check);
    return comparison?.child(1)?.type === '==' ? getNamedChildren(comparison)[1] : undefined;
  }
  const names = getNameChain(check);
  const last = names.at(-1) ?? '';
  const args = getArgumentNodes(check);
  // `expect.assertions(1)` and `expect.closeTo(1)` are no matchers of an `expect(…)` call.
  if (getField(getField(check, 'function'), 'object')?.text === 'expect') return undefined;
  if (names.length > 1 && names.includes('expect')) return args.length === 1 ? args[0] : undefined;
  return names.some((name) => name.startsWith('assert')) && /equal|contains/i.test(last)
    ? args[1]
    : undefined;
}

/** A value with a name in it is left out, since without it a variable or an import might be unused. */
export function findExpectedValues(statement: Node): Node[] {
  return findDescendants(statement, ['assert_statement', ...CALL_TYPES])
    .flatMap((check) => findExpectedValue(check) ?? [])
    .filter((value) => listNames(value).length === 0);
}

/** The lines of `node` without their common indentation, and with `EXPECTED_VALUE` in place of each of `blanks`. */
export function copyLines(node: Node, blanks: Node[]): string[] {
  const text = blanks
    .toSorted((a, b) => b.startIndex - a.startIndex)
    .reduce(
      (edited, { startIndex, endIndex }) =>
        edited.slice(0, startIndex - node.startIndex) +
        EXPECTED_VALUE +
        edited.slice(endIndex - node.startIndex),
      node.text,
    );
  const indentation = new RegExp(`^[ \\t]{0,${node.startPosition.column}}`);
  return text.split(/\r?\n/).map((line) => line.replace(indentation, ''));
}
