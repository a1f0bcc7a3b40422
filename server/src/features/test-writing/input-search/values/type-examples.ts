// Generates example values for a Python or TypeScript type annotation, the simplest first.
import { createExampleText } from '../../../../languages/shared/test-writing/example-text';
import { unescapeString } from '../../../../languages/shared/test-writing/parse-value';
import type { ValueConventions } from '../../../../languages/shared/test-writing/test-writing-support';
import {
  codeValue,
  type CallValue,
  numberValue,
  textValue,
  toEqualityKey,
  type Value,
} from '../../../../model/runtime/value';
import {
  type ObjectTypeField,
  parseNamedType,
  parseObjectTypeFields,
  splitAtTopLevel,
} from './type-annotations';

export interface ProjectTypes {
  conventions: ValueConventions;
  /** Instances of one of the project's classes. */
  listInstances(name: string): Value[];
  /** The text of one of the project's interfaces or type aliases. */
  findTypeDefinition(name: string): string | undefined;
}

const MAX_DEPTH = 4;
/** Marks the arguments of `Literal[…]`, where a string is always a value and never a type. */
const LITERAL_DEPTH = -1;
const FUNCTION_TYPE_PATTERN = /^\(.*\)\s*=>|^(\w+\.)?Callable\b|^Function$/s;
const PREDICATE_TYPE_PATTERN = /=>\s*boolean$|,\s*bool\]$/;
const LIST_TYPE_PATTERN = /^(list|sequence|mutablesequence|iterable|collection|array|readonlyarray)$/i;
const DICTIONARY_TYPE_PATTERN = /^(dict|mapping|mutablemapping|record|partial)$/i;
const BOOLEANS: Value[] = [false, true].map((value) => ({ kind: 'boolean', value }));
const INTEGERS = [3, 1, 0, -2, 10].map(numberValue);
const STRINGS = ['abc', '', 'Two words'].map(textValue);

/** Calls `name` from `module`, or without a module, constructs the global class `name`. */
const createCallValue = (module: string, name: string, ...args: Value[]): CallValue => ({
  kind: 'call',
  callee: module ? { kind: 'name', module, name } : codeValue(name),
  args: args.map((value) => ({ value })),
  isNew: !module,
});

const DATETIME = createCallValue('datetime', 'datetime', ...[2020, 2, 3, 4, 5].map(numberValue));
const UTC: Value = { kind: 'name', module: 'datetime', name: 'timezone.utc' };

const SIMPLE_TYPE_EXAMPLES: [RegExp, Value[]][] = [
  [/^(int|Integral|SupportsIndex)$/, INTEGERS],
  [/^(float|number|Number|Real|SupportsFloat)$/, [...INTEGERS, numberValue(2.5)]],
  [/^(str|string|AnyStr|Text|ReactNode)$/, STRINGS],
  [/^(bool|boolean)$/, BOOLEANS],
  [/^bytes$/, ['abc', ''].map((value) => ({ kind: 'text', value, isBytes: true }))],
  [/^bigint$/, ['3n', '0n'].map(codeValue)],
  [/^Decimal$/, ['2.50', '0'].map((digits) => createCallValue('decimal', 'Decimal', textValue(digits)))],
  [/^date$/, [createCallValue('datetime', 'date', ...[2020, 2, 3].map(numberValue))]],
  [/^datetime$/, [DATETIME, { ...DATETIME, args: [...DATETIME.args, { name: 'tzinfo', value: UTC }] }]],
  [/^timedelta$/, [3, 0].map((days) => createCallValue('datetime', 'timedelta', numberValue(days)))],
  [/^Date$/, [createCallValue('', 'Date', textValue('2020-02-03T04:05:06.000Z'))]],
  [/^RegExp$/, [codeValue('/a/')]],
];

/** The values to try for a parameter without a type. */
export function listUntypedExamples({ nullishValues }: ValueConventions): Value[] {
  return [
    numberValue(3),
    ...STRINGS.slice(0, 1),
    { kind: 'list', items: [1, 2].map(numberValue) },
    ...BOOLEANS,
    { kind: 'map', entries: [] },
    numberValue(2.5),
    ...nullishValues,
  ];
}

/** `argumentExamples` has the examples of each type argument. Undefined if `name` is not a collection type. */
function generateCollectionExamples(
  name: string,
  argumentExamples: Value[][],
  conventions: ValueConventions,
): Value[] | undefined {
  const untyped = listUntypedExamples(conventions);
  const [itemExamples = untyped, valueExamples = untyped] = argumentExamples;
  const hasArguments = argumentExamples.length > 0;
  const items = [...new Map(itemExamples.map((item) => [toEqualityKey(item), item])).values()].slice(0, 2);
  if (LIST_TYPE_PATTERN.test(name)) {
    return [
      { kind: 'list', items },
      { kind: 'list', items: [] },
    ];
  }
  if (/^tuple$/i.test(name)) {
    const positions = argumentExamples.flatMap((examples) => examples[0] ?? items[0] ?? []);
    return [{ kind: 'tuple', items: hasArguments ? positions : items }];
  }
  if (/^(abstract|readonly|frozen)?set$/i.test(name)) return [conventions.createSet(items)];

  const key = hasArguments ? items[0] : textValue('a');
  const [value] = valueExamples;
  if (/^(readonly)?map$/i.test(name)) {
    const entry: Value = { kind: 'list', items: [key, value].filter((part) => part !== undefined) };
    return [createCallValue('', 'Map', { kind: 'list', items: [entry] })];
  }
  if (!DICTIONARY_TYPE_PATTERN.test(name)) return undefined;
  const empty: Value = { kind: 'map', entries: [] };
  // A single type argument, as in `Partial<T>`, is not the type of the keys.
  return key && value && argumentExamples.length !== 1
    ? [{ kind: 'map', entries: [[key, value]] }, empty]
    : [empty];
}

/** Where any string is allowed, puts one that fits `name` first. */
export function withExampleForName(name: string, examples: Value[]): Value[] {
  const [anyString] = STRINGS;
  return examples.flatMap((example) =>
    example === anyString && name.length > 2 ? [textValue(createExampleText(name)), example] : example,
  );
}

/** The required fields alone, then with each optional field in turn, then all fields. An empty object comes last. */
function generateObjectExamples(fields: ObjectTypeField[], generate: (type: string) => Value[]): Value[] {
  const createObject = (included: ObjectTypeField[]): Value => ({
    kind: 'map',
    entries: included.flatMap(({ name, type }): [Value, Value][] => {
      const [value] = withExampleForName(name, generate(type));
      return value ? [[textValue(name), value]] : [];
    }),
  });
  const required = fields.filter(({ isOptional }) => !isOptional);
  const optional = fields.filter(({ isOptional }) => isOptional);
  return [required, ...optional.map((field) => [...required, field]), fields]
    .sort((a, b) => Number(a.length === 0) - Number(b.length === 0))
    .map(createObject);
}

function generateUnionMemberExamples(type: string, types: ProjectTypes, depth: number): Value[] {
  const { conventions } = types;
  const generateNested = (nested: string): Value[] =>
    depth < MAX_DEPTH ? generateTypeExamples(nested, types, depth + 1) : [];
  const quoted = /^(["'])(.*)\1$/s.exec(type)?.[2];
  if (quoted !== undefined) {
    const isReference = conventions.quotedType === 'forward-reference' && depth !== LITERAL_DEPTH;
    return isReference ? generateTypeExamples(quoted, types, depth) : [textValue(unescapeString(quoted))];
  }
  if (/^-?\d/.test(type)) return [numberValue(Number(type))];
  if (/^(None|null|undefined)$/.test(type)) return [codeValue(type)];
  if (/^(true|false)$/i.test(type)) return [{ kind: 'boolean', value: /^t/i.test(type) }];
  if (FUNCTION_TYPE_PATTERN.test(type))
    return PREDICATE_TYPE_PATTERN.test(type) ? conventions.predicates : [conventions.identityFunction];
  if (type.endsWith('[]')) {
    const itemType = type.slice(0, -2).replace(/^readonly |^\(|\)$/g, '');
    return generateCollectionExamples('list', [generateNested(itemType)], conventions) ?? [];
  }
  if (type.startsWith('[')) {
    const itemTypes = splitAtTopLevel(type.slice(1, -1), ',');
    return [{ kind: 'list', items: itemTypes.flatMap((itemType) => generateNested(itemType)[0] ?? []) }];
  }
  if (type.startsWith('{')) return generateObjectExamples(parseObjectTypeFields(type), generateNested);
  const definition = types.findTypeDefinition(type);
  if (definition) return generateNested(definition);

  const { name, typeArguments } = parseNamedType(type);
  const generateUnion = (members: string[]): Value[] => generateTypeExamples(members.join('|'), types, depth);
  if (name === 'Literal') {
    return typeArguments.flatMap((literal) => generateUnionMemberExamples(literal, types, LITERAL_DEPTH));
  }
  if (name === 'Optional') return generateUnion([...typeArguments, 'None']);
  if (name === 'Annotated') return generateUnion(typeArguments.slice(0, 1));
  if (name === 'Union' || name === 'Readonly') return generateUnion(typeArguments);
  if (/^(any|Any|unknown|object)$/.test(name)) return listUntypedExamples(conventions);
  return (
    SIMPLE_TYPE_EXAMPLES.find(([pattern]) => pattern.test(name))?.[1] ??
    generateCollectionExamples(name, typeArguments.map(generateNested), conventions) ??
    types.listInstances(name)
  );
}

/** Empty for a type that is not understood. */
export function generateTypeExamples(type: string, types: ProjectTypes, depth = 0): Value[] {
  const byMember = splitAtTopLevel(type, '|').map((member) =>
    generateUnionMemberExamples(member, types, depth),
  );
  // The first example of each member of a union comes before the second example of any.
  return [
    ...byMember.flatMap((examples) => examples.slice(0, 1)),
    ...byMember.flatMap((examples) => examples.slice(1)),
  ];
}
