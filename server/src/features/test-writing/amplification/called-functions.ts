// Looks beyond the code under test, into the functions that it calls on the way to a gap: at the attributes that decide
// their results, the fields of forms, and the names under which a test can patch them.
import type { ConditionHint } from '../../../languages/shared/test-writing/amplification/condition-hints';
import { createExampleText } from '../../../languages/shared/test-writing/example-text';
import type { TestSubject } from '../../../languages/shared/test-writing/test-subject';
import { type NameValue, numberValue, textValue, type Value } from '../../../model/runtime/value';
import { toWholeWordPattern } from '../../../model/strings';
import type { InputSearchRequest } from '../input-search/search-request';
import { sortByFolderSimilarity } from '../test-file/test-placement';

type CalledCode = Pick<InputSearchRequest, 'source' | 'trace' | 'testFile'>;

const MAX_FUNCTIONS_PER_NAME = 3;
const FORMS_FILE = /(^|\/)(forms|serializers)(\/\w+)?\.py$/;
const REQUIRED_FIELD = /^ {4}(\w+) = [\w.]*Field\((?!.*required=False)/gm;
const PARAMETER_ATTRIBUTE = /^\s+\w*(?:param|kwarg)\w* = ["'](\w+)["']/gm;
const ATTRIBUTE_VALUES: Value[] = [
  ...[0, 1, 1000].map(numberValue),
  { kind: 'boolean', value: true },
  { kind: 'boolean', value: false },
];

/** For a condition on a method or a property, the attributes that those read. */
export function listAttributeHints(hints: ConditionHint[], { trace, testFile }: CalledCode): ConditionHint[] {
  return hints.flatMap(({ key, owner, distance }) => {
    const methods = trace.callables.filter(({ subject }) => owner !== undefined && subject?.member === key);
    const code = methods
      .slice(0, MAX_FUNCTIONS_PER_NAME)
      .map(({ file, span }) => testFile.project.readText(file)?.slice(span.start, span.end))
      .join('\n');
    const names = [...code.matchAll(/\b(?:self|this)\.(\w+)\b(?!\()/g)].map(([, name = '']) => name);
    return [...new Set(names)].map((name) => ({
      key: name,
      values: ATTRIBUTE_VALUES,
      distance: distance + 0.5,
    }));
  });
}

/** The text of a Python class, up to the next statement of its module. */
const findClassText = (text: string, name: string): string | undefined =>
  new RegExp(`^class ${name}\\b.*\\n(?:(?:[ \\t].*)?\\r?\\n)*`, 'm').exec(text)?.[0];

const toEntryHint = (key: string, text: string): ConditionHint => ({
  key,
  isEntry: true,
  values: [textValue(text)],
  distance: 0.5,
});

/** The fields of the last form or serializer that `code` makes, and the query parameters that its class names. */
export function listRequestHints(
  code: string,
  subject: TestSubject,
  { source, testFile: { project } }: CalledCode,
): ConditionHint[] {
  const form = code.match(/\b\w+(Form|Serializer)(?=\()/g)?.at(-1);
  const files = form ? [source.file, ...project.paths.filter((file) => FORMS_FILE.test(file))] : [];
  const definition = sortByFolderSimilarity(files, source.file)
    .map((file) => findClassText(project.readText(file) ?? '', form ?? ''))
    .find(Boolean);
  const declared = [...(definition ?? '').matchAll(REQUIRED_FIELD)].map(([, name = '']) => name);
  const listed = /^\s+fields = [[(]([^\])]*)/m.exec(definition ?? '')?.[1]?.match(/\w+/g) ?? [];
  const ownClass = subject.member ? findClassText(source.lines.text, subject.name ?? '') : undefined;
  return [
    ...[...new Set([...declared, ...listed])].map((key) => ({
      ...toEntryHint(key, createExampleText(key)),
      isFormField: true,
    })),
    ...[...(ownClass ?? '').matchAll(PARAMETER_ATTRIBUTE)].map(([, key = '']) => toEntryHint(key, '2')),
  ];
}

/** `callee` is the chain of names by which the source calls the function. Undefined for a built-in or an unknown method. */
export function findPatchTarget(
  callee: string[],
  subject: TestSubject,
  { source, trace }: CalledCode,
): NameValue | undefined {
  const [first = '', second, third] = callee;
  const inSource = (...names: (string | undefined)[]): NameValue => ({
    kind: 'name',
    name: names.join('.'),
    file: source.file,
  });
  if (first === 'self' && second && !third) return inSource(subject.name, second);
  const declaration = new RegExp(
    `^((from \\S+ )?import (\\([^)]*|.*)|(async )?def |class )${toWholeWordPattern(first)}`,
    'm',
  );
  if (/^\w+$/.test(first) && callee.length <= 2 && declaration.test(source.lines.text))
    return inSource(...callee);
  const method = second && trace.callables.find((each) => each.subject?.member === callee.at(-1));
  return method && method.subject
    ? { kind: 'name', name: `${method.subject.name ?? ''}.${method.subject.member ?? ''}`, file: method.file }
    : undefined;
}
