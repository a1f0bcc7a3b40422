// Describes an error that the code under test threw, so that a written test can expect it.
import { codeValue, type Value } from '../../../src/model/runtime/value';

/** Messages of errors that V8 or Node throws when an operation fails, as opposed to a `throw` in the project. */
const BUILT_IN_ERROR =
  /Cannot (read|set|convert|destructure|use|access|mix|create|assign)|is not (a function|iterable|a constructor|defined|async)|call stack|Invalid (array|string|time|count|regular|code|URL)|must be of type|called on|URI malformed|in JSON|JSON input|valid JSON|empty array with no/;

/** What these throw shows that the test does not render the code as it needs. */
const FRAMEWORK_FRAME = /node_modules.(@testing-library|@vue|(svelte|vue|react|next|pinia)[\w-]*)[\\/]/;

export const errorMessage = (error: unknown): string =>
  String((Object(error) as { message?: unknown }).message ?? error);

export function describeError(error: unknown): { type: Value; message: string; isMeant: boolean } {
  const message = errorMessage(error);
  const { name, stack } = Object(error) as { name?: unknown; stack?: unknown };
  const isOfSetUp =
    /Assertion|TestingLibrary/.test(String(name)) ||
    FRAMEWORK_FRAME.test(/^ +at .*/m.exec(String(stack))?.[0] ?? '');
  const isMeant = typeof error === 'object' && !BUILT_IN_ERROR.test(message) && !isOfSetUp;
  return { type: codeValue(String(name)), message, isMeant };
}
