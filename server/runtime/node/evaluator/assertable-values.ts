// Collects the values that a test could assert about an object, keyed by the expression that reads each value.
import { types } from 'node:util';
import { VARIABLE_PLACEHOLDER } from '../../../src/model/runtime/call-protocol';
import type { Value } from '../../../src/model/runtime/value';
import { getClassName, isPlainObject, serializeValue } from './serialize-value';

const MAX_VALUES = 40;
const MAX_DEPTH = 2;
const MAX_ARRAY_ITEMS = 3;
const IDENTIFIER = /^[a-z$][\w$]*$/i;

type ValuePart = [path: string, read: () => unknown];

/** The object's own properties and the getters of its class. */
export function listPublicProperties(value: object): string[] {
  const inherited = isPlainObject(value) ? {} : ((Object.getPrototypeOf(value) as object | null) ?? {});
  const getters = Object.entries(Object.getOwnPropertyDescriptors(inherited)).filter(
    ([, descriptor]) => 'get' in descriptor,
  );
  return [...Object.keys(value), ...getters.map(([name]) => name)].filter((name) => !name.startsWith('_'));
}

function listArrayParts(path: string, array: unknown[]): ValuePart[] {
  const items = array
    .slice(0, MAX_ARRAY_ITEMS)
    .map((item, index): ValuePart => [`${path}[${index}]`, () => item]);
  const length = path === VARIABLE_PLACEHOLDER ? `${path}?.length` : `${path}.length`;
  return [[length, () => array.length], ...items];
}

function listObjectParts(path: string, value: object): ValuePart[] {
  // An object without a prototype equals no literal, but a copy of the object does.
  const lacksPrototype = !isPlainObject(value) && ['Object', ''].includes(getClassName(value));
  if (lacksPrototype && serializeValue({ ...value }).kind !== 'unknown') {
    return [[`{ ...${path} }`, () => ({ ...value })]];
  }

  const parts: ValuePart[] = [];
  if (path === VARIABLE_PLACEHOLDER) parts.push([`${path}?.constructor.name`, () => value.constructor.name]);
  // A symbol cannot be serialized, so the default text of an object is left out.
  // eslint-disable-next-line @typescript-eslint/no-base-to-string -- the default text is filtered out here
  parts.push([`String(${path})`, () => (String(value).startsWith('[object ') ? Symbol() : String(value))]);
  if (types.isMap(value) || types.isSet(value)) parts.push([`${path}.size`, () => value.size]);
  for (const name of listPublicProperties(value)) {
    const accessor = IDENTIFIER.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
    parts.push([path + accessor, (): unknown => Reflect.get(value, name)]);
  }
  return parts;
}

/** What can be read from a value that cannot be written as one literal. */
function listParts(path: string, value: unknown): ValuePart[] {
  if (typeof value === 'string') return [[`${path}.length`, () => value.length]];
  if (Array.isArray(value)) return listArrayParts(path, value);
  if (typeof value === 'object' && value !== null) return listObjectParts(path, value);
  return path === VARIABLE_PLACEHOLDER ? [[`typeof ${path}`, () => typeof value]] : [];
}

export function collectAssertableValues(value: unknown): Record<string, Value> {
  const found = new Map<string, Value>();
  const pending: [ValuePart, depth: number][] = [[[VARIABLE_PLACEHOLDER, () => value], 0]];
  for (const [[path, read], depth] of pending) {
    if (found.size >= MAX_VALUES) break;
    try {
      const part = read();
      const literal = serializeValue(part);
      if (literal.kind !== 'unknown') {
        found.set(path, literal);
      } else if (depth <= MAX_DEPTH) {
        for (const inner of listParts(path, part)) pending.push([inner, depth + 1]);
      }
    } catch {
      // A getter is the project's code, and may throw.
    }
  }
  return Object.fromEntries(found);
}
