// Generates the edits that add or leave out an entry, an item, an argument or a prop.
import type { Node } from 'web-tree-sitter';
import { isNullishValue, textValue, type Value } from '../../../../model/runtime/value';
import { getNameChain, getStringContent } from '../../syntax/call-parts';
import { findDescendants, getField, getNamedChildren, getNodeSpan, isField } from '../../syntax/nodes';
import { UNKNOWN_TEXT } from '../example-text';
import type { ConditionHint } from './condition-hints';
import {
  appendItem,
  COSTS,
  describeValue,
  findValueName,
  listFittingValues,
  type StepEdit,
  type VariationGuide,
} from './step-edit';

const PYTHON_KEYWORD = /^(None|True|False|from|import|class|in|is|as|global)$/;

function removeItem(item: Node, siblings: Node[]): Pick<StepEdit, 'span' | 'replacement'> {
  const index = siblings.indexOf(item);
  const [previous, next] = [siblings[index - 1], siblings[index + 1]];
  const end = next?.startIndex ?? (previous ? item.endIndex : (item.parent?.endIndex ?? 0) - 1);
  return { span: { start: next || !previous ? item.startIndex : previous.endIndex, end }, replacement: '' };
}

/** Leaves out each entry of each Python dictionary. An object in TypeScript needs those of its type. */
export function listEntryRemovals(root: Node): Pick<StepEdit, 'span' | 'replacement'>[] {
  return findDescendants(root, ['dictionary'])
    .map(getNamedChildren)
    .flatMap((entries) => (entries.length > 1 ? entries.map((entry) => removeItem(entry, entries)) : []));
}

/** The first values of each hint whose key is not among `present`. */
function* listNewEntries(
  guide: VariationGuide,
  present: (string | undefined)[],
): Generator<[ConditionHint, Value, Pick<StepEdit, 'cost' | 'label'>]> {
  for (const hint of guide.hints.filter(({ key }) => !present.includes(key))) {
    const parameter = guide.target.parameters.find(({ name }) => name === hint.key);
    if ((hint.isLocal === true || hint.callee) && !parameter) continue;
    const declared = parameter?.default;
    const values = declared
      ? listFittingValues(hint, declared)
      : hint.values.filter((value) => !isNullishValue(value));
    // What is read by its name, as a field of a form is, is most often text.
    const isText = ({ kind }: Value): number => Number(hint.isEntry !== true || kind === 'text');
    for (const [index, value] of values
      .toSorted((a, b) => isText(b) - isText(a))
      .slice(0, 5)
      .entries()) {
      yield [
        hint,
        value,
        {
          cost: hint.distance + COSTS.added + index / 4 + 1 - isText(value),
          label: describeValue(hint.key, value, guide),
        },
      ];
    }
  }
}

const writeKey = (key: string, guide: VariationGuide, isBare: boolean): string =>
  isBare && /^[a-z_$][\w$]*$/i.test(key) ? key : guide.writeValue(textValue(key));

/** Leaves out each entry, item or argument, and adds the entries and named arguments that the conditions ask about. */
export function varyList(list: Node, guide: VariationGuide): StepEdit[] {
  const items = getNamedChildren(list);
  const names = items.map((item) => {
    const key =
      getField(item, 'key') ?? (item.type === 'keyword_argument' ? getField(item, 'name') : undefined);
    return getStringContent(key) ?? key?.text ?? (item.type.startsWith('shorthand') ? item.text : undefined);
  });
  // The options of a request or of a renderer are not the code's input.
  if (list.type === 'object' && names.some((name) => /^(method|global|props)$/.test(name ?? '')))
    return addProps(list, names, guide);
  const isArguments = list.type.startsWith('argument');
  const callee = getNameChain(list.parent ?? undefined).at(-1) ?? '';
  const isOfTarget = isArguments && callee === guide.target.name;
  const edits = items.flatMap((item, index): StepEdit[] => {
    const parameter = isOfTarget && index === items.length - 1 ? guide.target.parameters[index] : undefined;
    const name = names[index] ?? (parameter?.optional ? parameter.name : undefined);
    if (isArguments && name === undefined) return [];
    const cost = guide.hints.find(({ key }) => key === name)?.distance ?? COSTS.generic + 1;
    return [{ ...removeItem(item, items), cost, label: name && `without ${name}` }];
  });
  if (/^(list|array)$/.test(list.type)) return [...edits, ...resizeList(list, items, guide)];

  edits.push(...renameFirstKey(list, names[0], guide), ...fillInForm(list, names, guide));

  const next = isOfTarget && !names.some(Boolean) ? guide.target.parameters[items.length] : undefined;
  for (const [{ key, isEntry }, value, rating] of listNewEntries(guide, names)) {
    const code = guide.writeValue(value);
    const add = (item: string, penalty = 0): number =>
      edits.push({ ...appendItem(list, item), ...rating, cost: rating.cost + penalty });
    const isParameter = guide.target.parameters.some(
      ({ name }, index) => name === key && index >= items.length - names.filter(Boolean).length,
    );
    if (list.type === 'object') add(`${writeKey(key, guide, true)}: ${code}`);
    else if (list.type === 'dictionary') add(`${writeKey(key, guide, false)}: ${code}`, isEntry ? 0 : 2);
    else if (
      list.type === 'argument_list' &&
      !isEntry &&
      !PYTHON_KEYWORD.test(key) &&
      (isOfTarget ? isParameter : /^([A-Z]|create|make|build)/.test(callee))
    )
      add(`${key}=${code}`, Number(!isOfTarget));
    else if (list.type === 'arguments' && next?.name === key) add(code);
    // A helper such as `setup()`, or a function such as `render(Component)`, may take an object of props.
    else if (
      list.type === 'arguments' &&
      (next ?? (items.length === 0 && /^(setup|render|mount|create|make|build)/.test(callee)))
    )
      add(`{ ${writeKey(key, guide, true)}: ${code} }`, 1);
    else if (
      list.type === 'arguments' &&
      items.length === 1 &&
      items[0]?.type === 'identifier' &&
      /^(render|mount|shallowMount)$/.test(callee)
    )
      add(`{ props: { ${key}: ${code} } }`);
  }
  return edits;
}

function addProps(options: Node, names: (string | undefined)[], guide: VariationGuide): StepEdit[] {
  const isOfTarget = options.parent?.firstNamedChild?.text === guide.target.name;
  if (!isOfTarget || names.includes('props')) return [];
  return [...listNewEntries(guide, [])].map(([{ key }, value, rating]) => ({
    ...appendItem(options, `props: { ${writeKey(key, guide, true)}: ${guide.writeValue(value)} }`),
    ...rating,
    cost: rating.cost + 1,
  }));
}

function fillInForm(list: Node, names: (string | undefined)[], guide: VariationGuide): StepEdit[] {
  const entries = guide.hints.flatMap(({ key, isFormField, values: [value] }) =>
    isFormField && value && !names.includes(key)
      ? `${writeKey(key, guide, false)}: ${guide.writeValue(value)}`
      : [],
  );
  return list.type === 'dictionary' && entries.length > 1
    ? [{ ...appendItem(list, entries.join(', ')), cost: 0, label: 'with a valid form' }]
    : [];
}

/** A key may name a field, as in a filter, and may end in an operator: `price_lt`, `price__lt`. */
function renameFirstKey(list: Node, name: string | undefined, guide: VariationGuide): StepEdit[] {
  const key = /^(object|dictionary)$/.test(list.type)
    ? getField(getNamedChildren(list)[0], 'key')
    : undefined;
  if (!key || name === undefined || guide.hints.some((hint) => hint.key === name)) return [];
  const operator = /(?<=[a-z])__?[a-z]{2,3}$/.exec(name)?.[0] ?? '';
  const readsKey = guide.hints.find((hint) => /^(key|field|column)$/.test(hint.key));
  const cost = Math.min(readsKey?.distance ?? Infinity, COSTS.unnamedHint);
  const rename = (field: string): string => writeKey(field + operator, guide, list.type === 'object');
  const entry = key.parent ?? key;
  // A query holds its numbers as strings.
  const isText = /['"]|String\b|\bstr\(/.test(getField(entry, 'value')?.text ?? '');
  return [
    { span: getNodeSpan(key), replacement: rename(UNKNOWN_TEXT), cost, label: 'with an unknown key' },
    ...(guide.fields ?? []).map(([field, value]) => ({
      span: getNodeSpan(entry),
      replacement: `${rename(field)}: ${guide.writeValue(isText && 'value' in value ? textValue(String(value.value)) : value)}`,
      cost: cost + Number(field === 'id') / 2,
      label: `with ${field}${operator}`,
    })),
  ];
}

function resizeList(list: Node, items: Node[], guide: VariationGuide): StepEdit[] {
  const name = findValueName(list, guide);
  const hinted = guide.hints.filter(({ key, lengths }) => key === name || lengths);
  const lengths = new Set([0, ...hinted.flatMap(({ lengths: wanted = [] }) => wanted), items.length + 1]);
  return [...lengths]
    .filter((length) => length <= 12 && items.length > 0 && Number.isInteger(length))
    .map((length) => ({
      span: getNodeSpan(list),
      replacement: `[${Array.from({ length }, (_, index) => items[index % items.length]?.text).join(', ')}]`,
      cost: (hinted[0]?.distance ?? COSTS.generic) + length / 20,
      label: name && (length === 0 ? `with empty ${name}` : `with ${length} ${name}`),
    }));
}

export function varyProps(element: Node, guide: VariationGuide): StepEdit[] {
  const attributes = getNamedChildren(element).filter(({ type }) => type === 'jsx_attribute');
  const names = attributes.map(({ firstChild }) => firstChild?.text);
  const end = getNamedChildren(element).at(-1)?.endIndex ?? 0;
  const penalty = getField(element, 'name')?.text === guide.target.name ? 0 : 2;
  const removed = attributes.map((attribute, index) => ({
    span: { start: attribute.previousSibling?.endIndex ?? attribute.startIndex, end: attribute.endIndex },
    replacement: '',
    cost: (guide.hints.find(({ key }) => key === names[index])?.distance ?? COSTS.generic + 1) + 0.5,
    label: `without ${names[index] ?? ''}`,
  }));
  const added = [...listNewEntries(guide, names)].map(([{ key }, value, rating]) => {
    const code = value.kind === 'text' ? `=${JSON.stringify(value.value)}` : `={${guide.writeValue(value)}}`;
    return {
      span: { start: end, end },
      replacement: ` ${key}${code.replace('={true}', '')}`,
      ...rating,
      cost: rating.cost + penalty,
    };
  });
  return [...removed, ...added];
}

/** An object that is defined elsewhere, such as `fixtures.article`, is copied with one entry changed. */
export function varyReference(node: Node, guide: VariationGuide): StepEdit[] {
  const isShorthand = node.type === 'shorthand_property_identifier';
  const isValue =
    isShorthand || isField(node, 'value') || /^(arguments|jsx_expression)$/.test(node.parent?.type ?? '');
  if (!isValue || node.tree.rootNode.type !== 'program') return [];
  const names = [findValueName(node, guide), getNameChain(node).at(-1), node.text];
  const prefix = isShorthand ? `${node.text}: ` : '';
  return [...listNewEntries(guide, [])].flatMap(([{ key, owner }, value, rating]) => {
    const code = guide.writeValue(value);
    if (owner && names.includes(owner))
      return {
        span: getNodeSpan(node),
        replacement: `${prefix}{ ...${node.text}, ${writeKey(key, guide, true)}: ${code} }`,
        ...rating,
      };
    return names.includes(key)
      ? { span: getNodeSpan(node), replacement: prefix + code, ...rating, cost: rating.cost + 1 }
      : [];
  });
}
