// Recognizes the code that the compilers of Vue and Svelte look for by its syntax, and that nothing may be wrapped around.
import type { Node } from 'web-tree-sitter';
import { getArgumentNodes } from '../../shared/syntax/call-parts';
import { getField } from '../../shared/syntax/nodes';
import { unwrapTypeAssertions } from './normalize-syntax';

const RUNE = /^\$(state(\.raw)?|derived(\.by)?|bindable|props(\.id)?|effect(\.pre)?|inspect(\.trace)?)$/;
const VUE_MACRO = /^(define(Props|Emits|Model|Options|Slots|Expose)|withDefaults)$/;

function findCallee(node: Node, names: RegExp): string | undefined {
  const callee = getField(unwrapTypeAssertions(node), 'function');
  return callee && /^(identifier|member_expression)$/.test(callee.type) && names.test(callee.text)
    ? callee.text
    : undefined;
}

/** The name of the Svelte rune that `node` calls. */
export const findRune = (node: Node): string | undefined => findCallee(node, RUNE);

export const findVueMacro = (node: Node): string | undefined => findCallee(node, VUE_MACRO);

/** The value that a call of `$state`, `$derived` or `$bindable` is given. */
export function findRuneValue(node: Node): Node | undefined {
  const holdsValue = /^\$(state|derived|bindable)/.test(findRune(node) ?? '');
  return holdsValue ? getArgumentNodes(unwrapTypeAssertions(node))[0] : undefined;
}

/** The expression around which a probe of `value` goes. Undefined for a rune without a value. */
export const findProbedValue = (value: Node): Node | undefined =>
  findRune(value) ? findRuneValue(value) : value;

/** Whether the statement has Svelte's label `$:`. */
export const isReactiveStatement = ({ parent }: Node): boolean =>
  parent?.type === 'labeled_statement' && getField(parent, 'label')?.text === '$';
