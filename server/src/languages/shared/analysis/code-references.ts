// Lists the places at which test code uses a name, in any language, with what it passes if it calls the name.
import type { Node } from 'web-tree-sitter';
import { containsSpan, type Span } from '../../../model/positions';
import { SpanIndex } from '../../../model/span-index';
import { getArgumentNodes, getStringContent } from '../syntax/call-parts';
import {
  findDescendants,
  getAncestors,
  getField,
  getNamedChildren,
  getNodeSpan,
  isField,
} from '../syntax/nodes';

export interface CallArguments {
  positionalCount: number;
  /** Keyword arguments, and the keys of an object that is passed. */
  keywords: string[];
  /** The strings that are passed, alone or in a list. */
  strings: string[];
}

export interface CodeReference {
  name: string;
  span: Span;
  /** `a`, `b`, `c` for the `c` of `a.b.c`. Empty for a member of any other expression, such as a call's result. */
  path: string[];
  /** `patched` is a name in a string, as in `patch("calc.add")` or `spyOn(calc, "add")`. */
  kind: 'variable' | 'member' | 'patched' | 'dotted-string';
  /** The whole chain of members and calls that the name is part of. */
  chain: Span;
  /** The chain's value is not used. */
  isStatement: boolean;
  call?: CallArguments;
}

const MEMBER_TYPES = ['attribute', 'member_expression'];
const CALL_TYPES = ['call', 'call_expression', 'new_expression'];
const FUNCTION_TYPES = [
  'function_definition',
  'lambda',
  'function_declaration',
  'method_definition',
  'function_expression',
  'function',
  'arrow_function',
];
const IMPORT_TYPES = ['import_statement', 'import_from_statement'];
const DOTTED_NAME = /^\w+(\.\w+)+$/;

const getMemberName = (node: Node): Node | undefined =>
  getField(node, 'attribute') ?? getField(node, 'property');
const isCallee = (node: Node): boolean => isField(node, 'function') || isField(node, 'constructor');

function readPath(node: Node | undefined): string[] {
  if (node?.type === 'identifier') return [node.text];
  const owner = node && MEMBER_TYPES.includes(node.type) ? readPath(getField(node, 'object')) : [];
  return node && owner.length > 0 ? [...owner, getMemberName(node)?.text ?? ''] : [];
}

/** The arguments with which `node` is called, at once or through `functools.partial`. */
function findArguments(node: Node): Node[] | undefined {
  if (node.parent && isCallee(node)) return getArgumentNodes(node.parent);
  const call = node.parent?.parent;
  if (call?.type !== 'call' || readPath(getField(call, 'function')).at(-1) !== 'partial') return undefined;
  const [first, ...rest] = getArgumentNodes(call);
  return first?.id === node.id ? rest : undefined;
}

function readArguments(values: Node[]): CallArguments {
  const named = values.flatMap((value) =>
    value.type === 'object' ? getNamedChildren(value) : value.type === 'keyword_argument' ? [value] : [],
  );
  return {
    positionalCount: values.filter(({ type }) => !/keyword_argument|splat|spread/.test(type)).length,
    keywords: named.map((node) => (getField(node, 'name') ?? getField(node, 'key') ?? node).text),
    strings: values
      .flatMap((value) => (/^(list|array)$/.test(value.type) ? getNamedChildren(value) : [value]))
      .flatMap((value) => getStringContent(value) ?? []),
  };
}

function describeUse(node: Node): Pick<CodeReference, 'chain' | 'isStatement' | 'call'> {
  const values = findArguments(node);
  let chain = node;
  while (chain.parent && (isField(chain, 'object') || isCallee(chain))) chain = chain.parent;
  return {
    chain: getNodeSpan(chain),
    isStatement: chain.parent?.type === 'expression_statement',
    call: values && readArguments(values),
  };
}

function readPatchedNames(call: Node): CodeReference[] {
  const [first, second] = getArgumentNodes(call);
  const dotted = getStringContent(first) ?? '';
  const owner = readPath(first);
  const member = getStringContent(second);
  const isDotted = DOTTED_NAME.test(dotted);
  const path = isDotted ? dotted.split('.') : owner.length > 0 && member ? [...owner, member] : [];
  const node = isDotted ? first : second;
  if (!node || path.length === 0) return [];
  const kind = isDotted ? 'dotted-string' : 'patched';
  return [
    { ...describeUse(call), call: undefined, name: path.at(-1) ?? '', span: getNodeSpan(node), path, kind },
  ];
}

export function findCodeReferences(root: Node): CodeReference[] {
  const imports = findDescendants(root, IMPORT_TYPES).map(getNodeSpan);
  const variables = findDescendants(root, ['identifier', 'shorthand_property_identifier']).filter(
    (node) =>
      !imports.some((span) => containsSpan(span, getNodeSpan(node))) &&
      !isField(node, 'attribute') &&
      (!isField(node, 'name') || node.parent?.type.startsWith('jsx_')),
  );
  return [
    ...variables.map((node): CodeReference => {
      const { text } = node;
      return { name: text, span: getNodeSpan(node), path: [text], kind: 'variable', ...describeUse(node) };
    }),
    ...findDescendants(root, MEMBER_TYPES).map((node): CodeReference => {
      const name = getMemberName(node) ?? node;
      return {
        name: name.text,
        span: getNodeSpan(name),
        path: readPath(node),
        kind: 'member',
        ...describeUse(node),
      };
    }),
    ...findDescendants(root, CALL_TYPES).flatMap(readPatchedNames),
  ];
}

/** The bodies that do not run while the file loads. A function that holds one of `tests` does run, as `describe` does. */
export function listDeferredSpans(root: Node, tests: Span[]): Span[] {
  const testIndex = new SpanIndex(tests, (span) => span);
  return findDescendants(root, FUNCTION_TYPES)
    .flatMap((node) => getField(node, 'body') ?? [])
    .map(getNodeSpan)
    .filter((body) => testIndex.findInside(body).length === 0);
}

/** The assignments to a member or an item, each with the variable that it starts from. */
export function findMemberWrites(root: Node): { variable: string; span: Span }[] {
  const types = [
    'assignment',
    'augmented_assignment',
    'assignment_expression',
    'augmented_assignment_expression',
  ];
  return findDescendants(root, types).flatMap((assignment) => {
    const target = getField(assignment, 'left');
    if (!target || !/attribute|member|subscript/.test(target.type)) return [];
    return {
      variable: findDescendants(target, ['identifier'])[0]?.text ?? '',
      span: getNodeSpan(assignment),
    };
  });
}

/** The statements that only make a call, and the loops. Those that run at load may create tests. */
export function findCallStatementsAndLoops(root: Node): { callee: string[]; span: Span }[] {
  const calls = findDescendants(root, CALL_TYPES).filter(
    (call) =>
      getAncestors(call).find(({ type }) => type !== 'await_expression')?.type === 'expression_statement',
  );
  const loops = findDescendants(root, ['for_statement', 'for_in_statement', 'while_statement']);
  return [...calls, ...loops].map((node) => ({
    callee: readPath(getField(node, 'function')),
    span: getNodeSpan(node),
  }));
}
