// Defines a language-neutral form of the values that a test can contain. The runtimes build them from observed values.

export interface ValueArgument {
  /** Set for a keyword argument. */
  name?: string;
  value: Value;
}

/** Something that must be imported: a function, a class, a member of an enum. */
export interface NameValue {
  kind: 'name';
  /** May be a dotted name. */
  name: string;
  /** The project's file that defines the name. */
  file?: string;
  /** Python: the module that defines the name, if no file is known. */
  module?: string;
  /** JavaScript: the exported name, `default`, or `module.exports` for the module itself. */
  exported?: string;
}

export interface CallValue {
  kind: 'call';
  callee: NameValue | CodeValue;
  args: ValueArgument[];
  isNew?: boolean;
  /** The id of the project's constructor that takes these arguments. */
  signature?: number;
}

/** Source code that is used verbatim: `None`, `undefined`, a regular expression, what a user typed. */
export interface CodeValue {
  kind: 'code';
  text: string;
}

export type Value =
  | { kind: 'boolean'; value: boolean }
  | { kind: 'number'; value: number; isFloat?: boolean }
  | { kind: 'text'; value: string; isBytes?: boolean }
  | { kind: 'list' | 'tuple' | 'set'; items: Value[] }
  /** `castTo` is for an object that has only some properties of its TypeScript type. */
  | { kind: 'map'; entries: [key: Value, value: Value][]; castTo?: string }
  | CodeValue
  | NameValue
  | CallValue
  | { kind: 'unknown' };

export const codeValue = (text: string): CodeValue => ({ kind: 'code', text });
export const textValue = (value: string): Value => ({ kind: 'text', value });
export const numberValue = (value: number): Value => ({
  kind: 'number',
  value,
  isFloat: !Number.isInteger(value),
});

export function isNullishValue(value: Value): boolean {
  return value.kind === 'code' && /^(None|null|undefined)$/.test(value.text);
}

export function listChildValues(value: Value): Value[] {
  if (value.kind === 'map') return value.entries.flat();
  if (value.kind === 'call') return [value.callee, ...value.args.map((argument) => argument.value)];
  return 'items' in value ? value.items : [];
}

/** The value and all that it holds, outermost first. */
export function flattenValue(value: Value): Value[] {
  return [value, ...listChildValues(value).flatMap(flattenValue)];
}

/** Two values have the same key if an equality assertion treats them as equal. */
export function toEqualityKey(value: Value): string {
  switch (value.kind) {
    case 'boolean':
    case 'number':
      return String(value.value);
    case 'set':
      return `{${value.items.map(toEqualityKey).sort().join()}}`;
    case 'map': {
      const present = value.entries.filter(([, item]) => item.kind !== 'code' || item.text !== 'undefined');
      const keys = present.map((entry) => entry.map(toEqualityKey).join(':'));
      return `{:${keys.sort().join()}}`;
    }
    case 'list':
    case 'tuple':
    case 'call':
      return `${value.kind}(${listChildValues(value).map(toEqualityKey).join()})`;
    default:
      return JSON.stringify(value);
  }
}
