// Defines an edit of one step of a test, and what guides the choice of edits.
import type { Node } from 'web-tree-sitter';
import type { Span } from '../../../../model/positions';
import { isNullishValue, textValue, toEqualityKey, type Value } from '../../../../model/runtime/value';
import { getNameChain, getStringContent } from '../../syntax/call-parts';
import { getField, getNamedChildren } from '../../syntax/nodes';
import { isExampleText, UNKNOWN_TEXT } from '../example-text';
import type { InputHints } from '../input-hints';
import type { FunctionParameter } from '../test-subject';
import type { ConditionHint } from './condition-hints';

/** What the code under test says about the inputs that matter. */
export interface VariationGuide extends Pick<InputHints, 'numbers' | 'texts'> {
  hints: ConditionHint[];
  /** The name by which a test calls the code, and what it takes. */
  target: { name: string; parameters: FunctionParameter[] };
  writeValue: (value: Value) => string;
  /** The entries of the data that the test has in its scope. */
  fields?: [key: string, value: Value][];
}

export interface StepEdit {
  span: Span;
  replacement: string;
  /** Lower for an edit that is more likely to matter. The hint nearest to the gap, for this very value, gives 0. */
  cost: number;
  /** What the test then has, for its name: `with count 100`. */
  label?: string;
}

export const COSTS = { unnamedHint: 2, added: 0.5, generic: 3, sourceConstant: 4, repeated: 0.15 };
const MAX_LENGTH = 300;

export function describeValue(
  key: string | undefined,
  value: Value,
  guide: VariationGuide,
  old?: Value,
): string | undefined {
  if (key === undefined) return undefined;
  const name = key.replace(/^HTTP_(X_)?(.*)/, '$2 header');
  if (value.kind === 'boolean') return `${value.value ? 'with' : 'without'} ${name}`;
  if (value.kind === 'text' && isExampleText(value.value) && !/^\d+$/.test(value.value))
    return `with ${old?.kind === 'text' && old.value !== '' ? 'another ' : ''}${name}`;
  if (value.kind === 'text' && value.value.startsWith(UNKNOWN_TEXT)) return `with unknown ${name}`;
  const constant = value.kind === 'code' ? /\.(\w+)$/.exec(value.text)?.[1] : undefined;
  if (constant) return `with ${constant.toLowerCase().startsWith(name) ? '' : `${name} `}${constant}`;
  const isEmpty = value.kind === 'text' ? value.value === '' : 'items' in value && value.items.length === 0;
  return isEmpty
    ? `with empty ${name}`
    : `with ${name} ${guide.writeValue(value).replace(/["']/g, '').slice(0, 30)}`;
}

/** The name of the parameter, key, prop or variable that `node` is the value of. */
export function findValueName(node: Node, { target }: VariationGuide): string | undefined {
  const parent = node.parent?.type === 'jsx_expression' ? node.parent.parent : node.parent;
  if (parent?.type === 'jsx_attribute') return parent.firstChild?.text;
  const key = getField(parent, 'key') ?? getField(parent, 'name') ?? getField(parent, 'left');
  if (key && key.id !== node.id) return getStringContent(key) ?? /[\w$]+$/.exec(key.text)?.[0];
  const call = parent?.parent ?? undefined;
  if (!parent?.type.startsWith('argument')) return undefined;
  const index = getNamedChildren(parent).findIndex(({ id }) => id === node.id);
  const [callee, owner] = getNameChain(call).reverse();
  if (callee?.startsWith('mockRe')) return owner;
  return callee === target.name ? target.parameters[index]?.name : undefined;
}

/** The hint's values that can stand where `old` does. */
export function listFittingValues({ values, lengths = [] }: ConditionHint, old: Value): Value[] {
  const resized = lengths
    .filter((length) => length <= MAX_LENGTH)
    .map((length) => textValue('a'.repeat(length)));
  // A form or a query holds its numbers as strings.
  const asText = values.flatMap((value) =>
    value.kind === 'number' && old.kind === 'text' && /^\d+$/.test(old.value)
      ? textValue(String(value.value))
      : [],
  );
  return [...values, ...resized, ...asText].filter(
    (value) =>
      toEqualityKey(value) !== toEqualityKey(old) &&
      (value.kind === old.kind || value.kind === 'code' || isNullishValue(old)),
  );
}

/** The edit that adds `item` to the end of a bracketed list, on its own line if the last item has one. */
export function appendItem(list: Node, item: string): Pick<StepEdit, 'span' | 'replacement'> {
  const last = getNamedChildren(list).at(-1);
  const offset = last?.endIndex ?? list.startIndex + 1;
  const padded = list.type === 'object' ? ` ${item} ` : item;
  const lineStart = last && /\n[ \t]*$/.exec(list.text.slice(0, last.startIndex - list.startIndex))?.[0];
  return { span: { start: offset, end: offset }, replacement: last ? `,${lineStart ?? ' '}${item}` : padded };
}
