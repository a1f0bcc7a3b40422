// Writes an example of the input that the user is asked for, in the form that the nearest test uses.
import type { FunctionParameter, TestSubject } from '../../languages/shared/test-writing/test-subject';
import type { TestTemplate } from '../../languages/shared/test-writing/test-template';
import { toSingleLine } from '../../model/strings';
import { getTestWriting } from '../function-analysis/get-test-writing';

/**
 * `("ann", 20)` for a function, and `service.place("ann", 20)` for a method. A parameter for which the test has no
 * value is shown by its name. Undefined if the subject takes no input.
 */
export function formatInputExample(
  sourceFile: string,
  subject: TestSubject,
  template: TestTemplate | undefined,
): string | undefined {
  const { name, member, parameters, constructorParameters } = subject;
  if (name === undefined || subject.use !== 'call') return undefined;
  // The test's own variables are not in scope for an input.
  const inline = (code: string): string => toSingleLine(template?.variables.get(code) ?? code);
  const formatArguments = (all: FunctionParameter[]): string => {
    const given = all.filter((item) => template?.values.has(item.name) === true || !item.optional);
    const args = given.map((parameter, index) => {
      const value = inline(template?.values.get(parameter.name) ?? parameter.name);
      const needsKeyword =
        parameter.kind === 'keyword' && (parameter.isKeywordOnly === true || all[index] !== parameter);
      return needsKeyword ? `${parameter.name}=${value}` : value;
    });
    return `(${args.join(', ')})`;
  };
  if (!member) return formatArguments(constructorParameters ?? parameters);
  if (!constructorParameters) return `${name}.${member}${formatArguments(parameters)}`;
  const keyword = getTestWriting(sourceFile).values.constructsWithNew ? 'new ' : '';
  const receiver = template?.receiver ?? `${keyword}${name}${formatArguments(constructorParameters)}`;
  return `${inline(receiver)}.${member}${formatArguments(parameters)}`;
}
