// Reads how a test file renders components and hooks, and which props it gives them, for a first test of another one.
import type { Node } from 'web-tree-sitter';
import { getArgumentNodes, getNameChain } from '../../../shared/syntax/call-parts';
import { findDescendants, getField, getNamedChildren } from '../../../shared/syntax/nodes';
import type { TestFileSyntax } from '../../../shared/test-writing/amplification/amplification-support';
import type { RenderCall, TestExamples } from '../../../shared/test-writing/amplification/seed-generator';
import { CodeCopier, copyCode } from './code-copier';
import { findSetupStatements } from './read-seeds';

const RENDERING_FUNCTION = /^(render|mount|shallowMount)/;
const ELEMENT_TYPES = ['jsx_element', 'jsx_self_closing_element'];
const PLACEHOLDER = '\0';
const MAX_VALUE_LENGTH = 200;

const getKey = (entry: Node): string => (getField(entry, 'key') ?? entry.firstChild ?? entry).text;

/** The statements of `beforeEach` that prepare what the call uses, such as the router's place. */
function includePreparation(call: Node, copier: CodeCopier): void {
  for (const [expression] of findSetupStatements(call).map(getNamedChildren)) {
    if (expression && copier.has(getNameChain(expression)[0] ?? '') && copier.include(expression))
      copier.setup.push({ kind: 'expression', code: copyCode(expression) });
  }
}

/** The component under test: the first one with no element inside it. The elements around it are providers. */
function findRenderedElement(argument: Node): Node | undefined {
  return findDescendants(argument, ELEMENT_TYPES).find((element) => {
    const name = getField(getField(element, 'open_tag') ?? element, 'name')?.text ?? '';
    const hasChildElement = getNamedChildren(element).some(({ type }) => ELEMENT_TYPES.includes(type));
    return /^[A-Z]/.test(name) && !hasChildElement;
  });
}

function readRenderCall(call: Node, copier: CodeCopier): RenderCall | undefined {
  const [callee, [first, second]] = [getField(call, 'function'), getArgumentNodes(call)];
  if (callee?.type !== 'identifier' || !RENDERING_FUNCTION.test(callee.text) || !first) return undefined;
  const start = call.parent?.type === 'await_expression' ? 'await ' : '';
  const isComponent = first.type === 'identifier';
  const isHook = callee.text.includes('Hook');
  const subject = isHook ? first : findRenderedElement(first);
  const options = second?.type === 'object' ? getNamedChildren(second) : [];
  const kept = options.filter((option) => !/^(props|propsData|slots)$/.test(getKey(option)));
  const isCopied = subject
    ? copier.include(call, subject)
    : isComponent && [callee, ...kept].every((part) => copier.include(part));
  if (!isCopied) return undefined;
  includePreparation(call, copier);

  const { setup, needs } = copier;
  if (!subject) {
    const binding = callee.text.startsWith('render') ? '{ container }' : 'wrapper';
    const before = `${start}${callee.text}(`;
    return { kind: 'component', before, after: ')', options: kept.map(copyCode), binding, setup, needs };
  }
  const offset = subject.startIndex - call.startIndex;
  const code = call.text.slice(0, offset) + PLACEHOLDER + call.text.slice(offset + subject.text.length);
  const [before = '', after = ''] = copyCode({ text: code }).split(PLACEHOLDER);
  const binding = isHook ? '{ result }' : '{ container }';
  return {
    kind: isHook ? 'hook' : 'element',
    before: start + before,
    after,
    options: [],
    binding,
    setup,
    needs,
  };
}

function findPropValue(prop: Node): Node | undefined {
  if (prop.type === 'shorthand_property_identifier') return prop;
  const value = getField(prop, 'value') ?? getNamedChildren(prop)[1];
  return value?.type === 'jsx_expression' ? getNamedChildren(value)[0] : value;
}

export function readExamples({ root, context }: TestFileSyntax, testFile: string): TestExamples {
  const createCopier = (): CodeCopier => new CodeCopier(context.file, testFile);
  const values: TestExamples['values'] = new Map();
  for (const prop of findDescendants(root, ['jsx_attribute', 'pair', 'shorthand_property_identifier'])) {
    const [value, copier] = [findPropValue(prop), createCopier()];
    if (!value || value.text.length > MAX_VALUE_LENGTH || values.has(getKey(prop)) || !copier.include(value))
      continue;
    values.set(getKey(prop), { code: copyCode(value), setup: copier.setup, needs: copier.needs });
  }
  const calls = findDescendants(root, ['call_expression']);
  return { renderCalls: calls.flatMap((call) => readRenderCall(call, createCopier()) ?? []), values };
}
