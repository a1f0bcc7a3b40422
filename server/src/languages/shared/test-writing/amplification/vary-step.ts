// Generates the edits of one step of a test: other literals, and entries, arguments and props added or left out.
// It reads both the Python and the JavaScript grammar.
import type { Node } from 'web-tree-sitter';
import { numberValue, textValue, type Value } from '../../../../model/runtime/value';
import { getArgumentNodes, getNameChain, getStringContent } from '../../syntax/call-parts';
import { findDescendants, getAncestors, getField, getNodeSpan, isField } from '../../syntax/nodes';
import { includeMinusSign } from '../../syntax/signed-literal';
import { UNKNOWN_TEXT } from '../example-text';
import { parseValue } from '../parse-value';
import { isNamedConstant } from './condition-hints';
import {
  COSTS,
  describeValue,
  findValueName,
  listFittingValues,
  type StepEdit,
  type VariationGuide,
} from './step-edit';
import { varyList, varyProps, varyReference } from './vary-entries';
import { HTTP_METHODS } from './vary-request';

const METHOD_NAMES = [...HTTP_METHODS, 'options'].map((method) => method.toUpperCase());
const LITERAL_TYPES = ['string', 'integer', 'float', 'number', 'true', 'false', 'none', 'null'];
/** An edit here could reach outside the test, or only breaks it. */
const FIXED_TEXT = /:\/\/|^(select|insert|create|update|delete|drop) |^~|\\/i;
const FIXED_CALLEE =
  /^((get|query|find)(All)?(By\w+)?|querySelector(All)?|patch|object|spyOn|mock|require|import|setattr|rm\w*|unlink\w*|remove|reverse)$/;

function isFixed(node: Node, { target }: VariationGuide): boolean {
  const call = getAncestors(node).find(({ type }) => type.startsWith('call'));
  const [callee = '', owner = ''] = getNameChain(call).reverse();
  const isOfRequest = /^(get|patch)$/.test(callee) && /client|request|app|api/i.test(owner);
  const isOfTarget = callee === target.name && /^(get|query|find)/.test(callee);
  const isKey = isField(node, 'key') || /subscript/.test(node.parent?.type ?? '');
  return (
    isKey ||
    FIXED_TEXT.test(getStringContent(node) ?? '') ||
    (FIXED_CALLEE.test(callee) && !isOfRequest && !isOfTarget)
  );
}

function listGenericValues(old: Value): Value[] {
  if (old.kind === 'boolean') return [{ ...old, value: !old.value }];
  if (old.kind === 'number')
    return [0, old.value + 1, old.value - 1, -1, old.value * 10, 1000].map(numberValue);
  if (old.kind !== 'text') return [];
  const unknown = UNKNOWN_TEXT + (/@[\w.-]+$/.exec(old.value)?.[0] ?? '');
  return [unknown, '', ` ${old.value} `, old.value.toUpperCase()].map(textValue);
}

function varyLiteral(node: Node, bindingName: string | undefined, guide: VariationGuide): StepEdit[] {
  const old = parseValue(node);
  const name =
    findValueName(node, guide) ??
    (node.parent?.type === 'parenthesized_expression' ? bindingName : undefined);
  if (old.kind === 'text' && METHOD_NAMES.includes(old.value)) {
    const cost = guide.hints.find(({ key }) => key === 'method')?.distance ?? COSTS.generic;
    return METHOD_NAMES.filter((method) => method !== old.value).map((method) => ({
      span: getNodeSpan(node),
      replacement: guide.writeValue(textValue(method)),
      cost,
      label: `on ${method}`,
    }));
  }
  const constants =
    old.kind === 'number'
      ? guide.numbers.flatMap((number) => [number, number + 1].map(numberValue))
      : guide.texts.map(textValue);
  const options: [Value, number][] = [
    ...guide.hints.flatMap((hint) =>
      listFittingValues(hint, old)
        .filter((value) => hint.key === name || value.kind !== 'code')
        .map((value): [Value, number] => [
          value,
          hint.distance + (hint.key === name ? 0 : COSTS.unnamedHint),
        ]),
    ),
    ...listGenericValues(old).map((value, index): [Value, number] => [
      value,
      COSTS.generic + index / 2 - Number(guide.hints.some(({ key }) => key === name)) * 2,
    ]),
    ...constants
      .filter(({ kind }) => kind === old.kind)
      .map((value): [Value, number] => [value, COSTS.sourceConstant]),
  ];
  const isAttributeText = node.parent?.type === 'jsx_attribute';
  return options
    .filter(
      ([value]) => value.kind !== 'text' || !(FIXED_TEXT.test(value.value) || value.value.startsWith('/')),
    )
    .map(([value, cost]) => {
      const code = guide.writeValue(value);
      const replacement = isAttributeText
        ? value.kind === 'text'
          ? JSON.stringify(value.value)
          : `{${code}}`
        : code;
      return { span: getNodeSpan(node), replacement, cost, label: describeValue(name, value, guide, old) };
    });
}

/** Puts the constants that the conditions name in the place of another of the same class. */
function varyNamedConstant(node: Node, guide: VariationGuide): StepEdit[] {
  const owner = node.text.replace(/\w+$/, '');
  const name = findValueName(node, guide);
  return guide.hints.flatMap(({ values, distance }) =>
    values.flatMap((value) =>
      value.kind === 'code' && value.text.startsWith(owner) && value.text !== node.text
        ? {
            span: getNodeSpan(node),
            replacement: value.text,
            cost: distance,
            label: describeValue(name ?? '', value, guide),
          }
        : [],
    ),
  );
}

/** `bindingName` is the variable that the step's value is assigned to. */
export function varyStep(root: Node, bindingName: string | undefined, guide: VariationGuide): StepEdit[] {
  const find = (types: string[]): Node[] =>
    findDescendants(root, types).filter((node) => node.isNamed && !isFixed(node, guide));
  const isWhole = (node: Node): boolean =>
    node.type !== 'string' || (getStringContent(node) !== undefined && parseValue(node).kind === 'text');
  const isRoute = (node: Node): boolean => getStringContent(node)?.startsWith('/') === true;
  const lists = findDescendants(root, ['call', 'call_expression', 'new_expression']).flatMap(
    (call) => getField(call, 'arguments') ?? [],
  );
  return [
    ...find(LITERAL_TYPES)
      .filter((node) => isWhole(node) && !isRoute(node))
      .flatMap((node) => varyLiteral(includeMinusSign(node), bindingName, guide)),
    ...[
      ...find(['dictionary', 'object', 'list', 'array']),
      ...lists.filter((list) => !getArgumentNodes(list.parent ?? list).some((node) => isFixed(node, guide))),
    ].flatMap((list) => varyList(list, guide)),
    ...find(['jsx_self_closing_element', 'jsx_opening_element'])
      .filter((element) => /^[A-Z]/.test(getField(element, 'name')?.text ?? ''))
      .flatMap((element) => varyProps(element, guide)),
    ...find(['attribute', 'member_expression'])
      .filter(isNamedConstant)
      .flatMap((node) => varyNamedConstant(node, guide)),
    ...find(['identifier', 'member_expression', 'shorthand_property_identifier']).flatMap((node) =>
      varyReference(node, guide),
    ),
  ];
}
