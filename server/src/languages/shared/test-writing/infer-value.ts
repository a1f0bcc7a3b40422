// Infers from JavaScript code a value that has the properties which the code reads from a variable.
import type { Node } from 'web-tree-sitter';
import { numberValue, textValue, type Value } from '../../../model/runtime/value';
import { getNameChain } from '../syntax/call-parts';
import { findDescendants, getField, getNamedChildren } from '../syntax/nodes';
import { createExampleText, findExampleText } from './example-text';

const LIST_MEMBER = /^(map|filter|forEach|reduce|some|every|find|length)$/;
const NUMBER_NAME = /(^|[a-z])(count|total|price|amount|quantity|index|page|size|id)$/i;
const MAX_DEPTH = 3;

function guessByName(variable: string[], isRecordLikely: boolean): Value {
  const name = variable.at(-1) ?? '';
  if (NUMBER_NAME.test(name)) return numberValue(3);
  const text = findExampleText(variable.join('.'));
  if (text !== undefined || !isRecordLikely) return textValue(text ?? createExampleText(name));
  const record: Value = { kind: 'map', entries: [[textValue('id'), numberValue(1)]] };
  return /[^su]s$/.test(name) ? { kind: 'list', items: [record] } : record;
}

/** `variable` is a chain of names, such as `user`, `address`. With `isRecordLikely`, what is only passed on is an object. */
export function inferValue(scope: Node, variable: string[], isRecordLikely = false): Value {
  const members = findDescendants(scope, ['member_expression'])
    .filter(
      (member) =>
        variable.length <= MAX_DEPTH && getNameChain(member).slice(0, -1).join() === variable.join(),
    )
    .map((member) => ({
      key: getField(member, 'property')?.text ?? '',
      isCalled: getField(member.parent, 'function')?.id === member.id,
    }));
  const isText = members.some(
    ({ key, isCalled }) => isCalled && key in String.prototype && !(key in Array.prototype),
  );
  if (!isText && members.some(({ key }) => LIST_MEMBER.test(key))) return { kind: 'list', items: [] };
  const keys = new Set(members.flatMap(({ key, isCalled }) => (isCalled || isText ? [] : key)));
  if (keys.size === 0) return guessByName(variable, isRecordLikely && !isText);
  return {
    kind: 'map',
    entries: [...keys].map((key) => [textValue(key), inferValue(scope, [...variable, key], isRecordLikely)]),
  };
}

/** A pattern such as `{ data }` names the properties itself. */
export function inferBoundValue(scope: Node, pattern: Node | undefined): Value {
  if (pattern?.type === 'identifier') return inferValue(scope, [pattern.text], true);
  const names = getNamedChildren(pattern).map(
    (entry) => (getField(entry, 'key') ?? getField(entry, 'left') ?? entry).text,
  );
  return { kind: 'map', entries: names.map((name) => [textValue(name), inferValue(scope, [name], true)]) };
}

/** For each parameter of `definition` that is used as an object, or parsed as JSON. Such an object has only a part of its type. */
export function inferParameterValues(definition: Node): [name: string, value: Value][] {
  return getNamedChildren(getField(definition, 'parameters')).flatMap((parameter): [string, Value][] => {
    const pattern = getField(parameter, 'pattern') ?? parameter;
    const value = pattern.type === 'identifier' ? inferValue(definition, [pattern.text]) : undefined;
    if (definition.text.includes(`JSON.parse(${pattern.text})`))
      return [[pattern.text, textValue(createExampleText('json'))]];
    if (value?.kind !== 'map') return [];
    const type = getField(parameter, 'type')?.lastNamedChild;
    const isDeclaredHere = new RegExp(
      `\\b(import\\b[^;(]*|interface |type )\\b${type?.type === 'type_identifier' ? type.text : ''}\\b`,
    );
    const isGlobal = type?.type === 'type_identifier' && !isDeclaredHere.test(definition.tree.rootNode.text);
    return [[pattern.text, { ...value, castTo: isGlobal ? type.text : type ? 'never' : undefined }]];
  });
}
