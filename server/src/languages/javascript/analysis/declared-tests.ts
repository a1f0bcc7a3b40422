// Finds the tests that a JavaScript file declares with `it`, `test` and their variants.
import type { Node } from 'web-tree-sitter';
import type { DeclaredTest } from '../../shared/analysis/declared-test';
import {
  getAncestors,
  findDescendants,
  getField,
  getNamedChildren,
  getNodeSpan,
} from '../../shared/syntax/nodes';
import { getArgumentNodes, getNameChain } from '../../shared/syntax/call-parts';
import { summarizeTestBody } from '../../shared/analysis/test-body-summary';
import {
  bindPatterns,
  combineTables,
  isForEachLoop,
  readLoopTable,
  readRowItems,
  readTable,
  type TestTable,
} from '../../shared/analysis/test-table';
import { FUNCTION_TYPES } from '../syntax/function-nodes';

const TEST_CALLEE = /^[fx]?(it|test|specify)(\.(?!extend|scoped|step|use|before|after)\w+|$)/;
const SUITE_CALLEE = /^[fx]?(describe|context|suite)(\.\w+|$)/;
const FOCUSED_CALLEE = /^(f(it|describe)\b|(it|test|specify|describe|context|suite)(\.\w+)*\.only\b)/;
/** A set-up file may add others, which run their callback any number of times. */
const RUNNER_MEMBER = /^(each|for|only|skip|todo|(skip|run)If|concurrent|sequential|shuffle|fails|failing)$/;
const ONLY_OPTION = /^['"]?only\b(?!['"]?\s*:\s*false$)/;

const getCalleeText = (call: Node): string => getField(call, 'function')?.text ?? '';
const isTestOrSuiteCall = (call: Node): boolean =>
  TEST_CALLEE.test(getCalleeText(call)) || SUITE_CALLEE.test(getCalleeText(call));

/**
 * A title that is not a string is given as `${code}`.
 * Undefined for a call that declares nothing, such as the `it.each(table)` of `it.each(table)(title, body)`.
 */
function getTestTitle(call: Node): string | undefined {
  if (call.type !== 'call_expression' || getField(call.parent, 'function')?.id === call.id) return undefined;
  const [title] = getArgumentNodes(call);
  if (!title) return undefined;
  return title.type.endsWith('string')
    ? title.text.slice(1, -1).replace(/\\(.)/g, '$1')
    : `\${${title.text}}`;
}

const findCallback = (call: Node): Node | undefined =>
  getArgumentNodes(call).find(({ type }) => FUNCTION_TYPES.has(type));

/** The rows with which `call` runs its callback: those of `each`, `for` or `forEach`, or else one empty row. */
function readCallbackTable(call: Node): TestTable | undefined {
  const callee = getField(call, 'function');
  const callback = findCallback(call);
  const single = getField(callback, 'parameter');
  const parameters = single ? [single] : getNamedChildren(getField(callback, 'parameters'));
  const method = getNameChain(callee).at(-1);
  if (method === 'forEach') {
    return readTable(getField(callee, 'object'), (row) => bindPatterns(parameters, [row]));
  }
  const members = getNameChain(callee).slice(1);
  if (!isTestOrSuiteCall(call) || !members.every((name) => RUNNER_MEMBER.test(name))) return undefined;
  if (!callee || (method !== 'each' && method !== 'for')) return combineTables([]);
  return readTable(getArgumentNodes(callee)[0], (row) =>
    bindPatterns(parameters, method === 'each' && row.type === 'array' ? readRowItems(row) : [row]),
  );
}

function readTestTable(test: Node): TestTable | undefined {
  const outerTables = getAncestors(test).flatMap((outer) => {
    if (isForEachLoop(outer)) return [readLoopTable(outer)];
    if (/^(while|do)_statement$/.test(outer.type)) return [undefined];
    if (!FUNCTION_TYPES.has(outer.type)) return [];
    const call = outer.parent?.type === 'arguments' ? outer.parent.parent : undefined;
    return [call ? readCallbackTable(call) : undefined];
  });
  return combineTables([...outerTables.reverse(), readCallbackTable(test)]);
}

function listBodyStatements(test: Node): Node[] {
  const body = getField(findCallback(test), 'body');
  if (!body) return getArgumentNodes(test).slice(1);
  return body.type === 'statement_block' ? getNamedChildren(body) : [body];
}

export function findTests(root: Node): DeclaredTest[] {
  return findDescendants(root, ['call_expression']).flatMap((call) => {
    if (!TEST_CALLEE.test(getCalleeText(call)) || getTestTitle(call) === undefined) return [];
    const suites = getAncestors(call).filter(
      (outer) => getTestTitle(outer) !== undefined && isTestOrSuiteCall(outer),
    );
    return {
      name: [...suites.reverse(), call].map(getTestTitle).join(' > '),
      span: getNodeSpan(call),
      table: readTestTable(call),
      ...summarizeTestBody(listBodyStatements(call)),
    };
  });
}

function hasOnlyOption(call: Node): boolean {
  if (!isTestOrSuiteCall(call)) return false;
  const options = getArgumentNodes(call).filter(({ type }) => type === 'object');
  return options.flatMap(getNamedChildren).some(({ text }) => ONLY_OPTION.test(text));
}

/** The line of the first test or suite that is focused, as with `.only`, `fit` or `{ only: true }`. */
export function findFocusedTestLine(root: Node): number | undefined {
  const focused = findDescendants(root, ['call_expression']).find(
    (call) => FOCUSED_CALLEE.test(getCalleeText(call)) || hasOnlyOption(call),
  );
  return focused && focused.startPosition.row + 1;
}
