// Looks beyond the code under test, into the functions that it calls on the way to a gap: at the attributes that decide
// their results, and at the names under which a test can patch them.
import type { ConditionHint } from '../../../languages/shared/test-writing/amplification/condition-hints';
import type { TestSubject } from '../../../languages/shared/test-writing/test-subject';
import { type NameValue, numberValue, type Value } from '../../../model/runtime/value';
import { toWholeWordPattern } from '../../../model/strings';
import type { InputSearchRequest } from '../input-search/search-request';

type CalledCode = Pick<InputSearchRequest, 'source' | 'trace' | 'testFile'>;

const MAX_FUNCTIONS_PER_NAME = 3;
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
