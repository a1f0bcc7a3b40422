// Describes one call of a function under test, and what a pinned test asserts about that call.
import type { ValueArgument, NameValue, Value } from '../../../model/runtime/value';
import type { FunctionParameter, TestSubject } from './test-subject';
import type { NamedFunction } from '../syntax/named-functions';

export interface TracedFunction extends NamedFunction {
  /** The id of the probe that records the function's calls. */
  id: number;
  file: string;
  subject: TestSubject | undefined;
}

/** A function that a test can use directly. */
export type PublicFunction = TracedFunction & { subject: TestSubject };

export interface InputArgument extends ValueArgument {
  /** The argument does not have the type that the function declares. */
  isForeign?: boolean;
}

export interface FunctionInvocation {
  callable: PublicFunction;
  args: InputArgument[];
}

export interface TestInput extends FunctionInvocation {
  /** The object or class on which the method is called. */
  receiver?: Value;
  /** Earlier calls on the receiver. */
  steps: FunctionInvocation[];
}

/** `root` is `result`, `warning`, `receiver`, or `a0` and so on for the arguments. */
export interface AssertedValue {
  root: string;
  /** An expression that reads the value, with `VARIABLE_PLACEHOLDER` for the root's variable. */
  path: string;
  value: Value;
}

export type TestExpectation =
  | { kind: 'raises'; type: Value; message: string; checksMessage: boolean }
  | { kind: 'facts'; facts: AssertedValue[] };

export interface PinnedBehavior {
  input: TestInput;
  awaited: boolean;
  iterated: boolean;
  expectation: TestExpectation;
}

export const isPublicFunction = (callable: TracedFunction): callable is PublicFunction =>
  callable.subject?.name !== undefined;

export const isConstructor = ({ name }: TracedFunction): boolean =>
  /\.(constructor|__(init|new|post_init)__)$/.test(name);

export function getCallParameters({ subject }: PublicFunction): FunctionParameter[] {
  return (subject.member ? undefined : subject.constructorParameters) ?? subject.parameters;
}

export function findParameterForArgument(
  args: ValueArgument[],
  index: number,
  parameters: FunctionParameter[],
): FunctionParameter | undefined {
  const name = args[index]?.name;
  if (name) return parameters.find((parameter) => parameter.name === name);
  const rest = parameters.findIndex(({ kind }) => kind === 'rest');
  return parameters[rest < 0 ? index : Math.min(index, rest)];
}

/** Refers to the function, or to the class or object that contains it. */
export function getTopLevelReference({ file, subject: { name = '', exported } }: PublicFunction): NameValue {
  return { kind: 'name', name, file, exported };
}
