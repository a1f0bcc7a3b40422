// Scores how far an input is from one that a person would write in a test. A lower cost is better.
import { isExampleText } from '../../../../languages/shared/test-writing/example-text';
import type { FunctionInvocation, TestInput } from '../../../../languages/shared/test-writing/test-input';
import { listChildValues, type Value } from '../../../../model/runtime/value';

/** Up to this length, a shorter string is no easier to read. */
const SHORT_STRING_LENGTH = 6;
const WRONG_TYPE_PENALTY = 60;

function computeShallowCost(value: Value): number {
  switch (value.kind) {
    case 'number':
      // 0 and 1 cost extra, because many wrong formulas give the right result for them.
      return String(value.value).length + Number(value.value === 0 || value.value === 1) / 2;
    case 'text':
      if (isExampleText(value.value)) return (SHORT_STRING_LENGTH - 1) / 3;
      return (
        Math.max(value.value.length, SHORT_STRING_LENGTH) / 3 +
        Number(value.value === '') / 2 +
        Number(/\p{C}/u.test(value.value))
      );
    case 'code':
      return 1 + value.text.length / 4;
    case 'boolean':
      // A boolean costs more than a small number, since Python accepts it where a person would write a number.
      return 2.6;
    default:
      return 2;
  }
}

export function computeValueCost(value: Value): number {
  return listChildValues(value).reduce(
    (sum, part) => sum + computeValueCost(part),
    computeShallowCost(value),
  );
}

function computeCallCost({ args }: FunctionInvocation): number {
  return args.reduce(
    (sum, { name, value, isForeign }) =>
      sum + computeValueCost(value) + (name ? 2 : 0) + (isForeign ? WRONG_TYPE_PENALTY : 0),
    4,
  );
}

export function computeInputCost(input: TestInput): number {
  const isPrivate = /(^|\.)_[^_]/.test(input.callable.name);
  return (
    [input, ...input.steps].reduce(
      (sum, call) => sum + computeCallCost(call),
      input.receiver ? computeValueCost(input.receiver) : 0,
    ) + (isPrivate ? 10 : 0)
  );
}

export function compareInputCost(a: TestInput, b: TestInput): number {
  return computeInputCost(a) - computeInputCost(b);
}
