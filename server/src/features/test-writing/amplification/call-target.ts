// Makes a variant call the code under test: with the user's input, or with what the test has in its scope.
import type {
  NewStep,
  StepWriter,
} from '../../../languages/shared/test-writing/amplification/amplification-support';
import { mentionsName } from '../../../languages/shared/test-writing/amplification/seed-syntax';
import { listBoundNames } from '../../../languages/shared/test-writing/amplification/test-variant';
import type { FunctionParameter, TestSubject } from '../../../languages/shared/test-writing/test-subject';
import type { TrialRecord } from '../../../model/runtime/trial-protocol';
import { flattenValue, type NameValue, type Value } from '../../../model/runtime/value';
import { toWholeWordPattern } from '../../../model/strings';
import type { Candidate } from './choose-seeds';
import { appendSteps, getLastName, type Variation } from './edit-steps';

export interface CallTarget {
  subject: TestSubject;
  /** Undefined if the module does not offer the subject. */
  reference: NameValue | undefined;
  /** Values of the right type for a parameter, unless the tests give it an object. */
  listExamples: (parameter: FunctionParameter) => Value[];
}

const MAX_ARGUMENT_LISTS = 4;
/** No literal can stand for one. */
const FRAMEWORK_OBJECT = /^(request|req|res)$/;

export const normalizeName = (name: string): string => name.replace(/[^a-z]/gi, '').toLowerCase();

/** The variant without its last step, if that only calls something and the test could do without it. */
function listStarts(parent: Candidate): Candidate[] {
  const last = parent.steps.at(-1);
  const isResult = last !== undefined && /^(result|actual)/.test(listBoundNames(last)[0] ?? '');
  return isResult ? [{ ...parent, steps: parent.steps.slice(0, -1) }, parent] : [parent];
}

function findInScope(
  name: string,
  type: string | undefined,
  { objects, observations }: TrialRecord,
  start: Candidate,
): string | undefined {
  const isOfType = (className: string): boolean =>
    normalizeName(className) === normalizeName(name) || mentionsName(type ?? '', className);
  const matching = [
    ...[...objects, ...observations].filter(
      ({ expression }) =>
        /^(self\.)?[\w$]+$/.test(expression) &&
        normalizeName(getLastName(expression)) === normalizeName(name),
    ),
    ...objects.filter(({ classNames }) =>
      classNames.some((className) => !/^object$/i.test(className) && isOfType(className)),
    ),
  ];
  const isDropped = (expression: string): boolean =>
    /^(result|actual)\b/.test(expression) &&
    !start.steps.some((step) => listBoundNames(step).some((bound) => mentionsName(expression, bound)));
  return matching.map(({ expression }) => expression).find((expression) => !isDropped(expression));
}

/** The libraries' names that the examples use. */
export function listExampleNames({ subject, listExamples }: CallTarget): NameValue[] {
  return subject.parameters
    .flatMap(listExamples)
    .flatMap(flattenValue)
    .filter((value) => value.kind === 'name');
}

/** The nth list has the nth example of each parameter. None if there is no value for a required one. */
function writeArgumentLists(
  parameters: FunctionParameter[],
  start: Candidate,
  record: TrialRecord,
  { listExamples }: CallTarget,
  writer: StepWriter,
): { args: string[]; needs: NameValue[] }[] {
  const required = parameters.filter(({ optional, kind }) => !optional && kind !== 'rest');
  return Array.from({ length: MAX_ARGUMENT_LISTS }).flatMap((_, index) => {
    const needs: NameValue[] = [];
    const args = required.map((parameter) => {
      const inScope = findInScope(parameter.name, parameter.type, record, start);
      const example =
        (inScope ?? FRAMEWORK_OBJECT.test(parameter.name))
          ? undefined
          : listExamples(parameter)
              .slice(0, index + 1)
              .at(-1);
      if (example) needs.push(...flattenValue(example).filter((value) => value.kind === 'name'));
      const code = example ? writer.writeValue(example) : inScope;
      return code && (parameter.isKeywordOnly ? `${parameter.name}=${code}` : code);
    });
    return args.every((code) => code !== undefined) ? [{ args, needs }] : [];
  });
}

/** For a function that the subject returns in an object, as a hook does. */
export function listInnerFunctionCalls(
  parent: Candidate,
  record: TrialRecord,
  { target, guide }: { target: CallTarget; guide: { isAsync: boolean } },
  writer: StepWriter,
): Variation[] {
  const { inner, innerParameters = [] } = target.subject;
  return record.objects.flatMap(({ expression, functions = [] }) => {
    if (!inner || !functions.includes(inner)) return [];
    const [first] = writeArgumentLists(innerParameters, parent, record, target, writer);
    if (!first) return [];
    const code = writer.writeCall(`${expression}.${inner}`, first.args, false);
    const step = writer.callInHook?.(code, guide.isAsync) ?? { kind: 'expression', code };
    return { candidate: appendSteps(parent, [step], `after ${inner}`), cost: 0 };
  });
}

/** For code that no test calls yet, beside code that one does. */
export function listTargetCalls(
  parent: Candidate,
  record: TrialRecord,
  target: CallTarget,
  writer: StepWriter,
): Variation[] {
  const { subject, reference } = target;
  const { name = '', member, use, parameters, constructorParameters, async = false, isRendered } = subject;
  if (isRendered || use === 'assign' || !reference) return [];

  return listStarts(parent).flatMap((start, index): Variation[] => {
    const needsInstance = member !== undefined && constructorParameters !== undefined;
    const owner = needsInstance ? findInScope(name, name, record, start) : writer.writeReference(reference);
    if (!owner || (constructorParameters && !member)) return [];
    const callee = member ? `${owner}.${member}` : owner;
    return writeArgumentLists(parameters, start, record, target, writer).map(({ args, needs }, rank) => {
      const step: NewStep = {
        kind: 'expression',
        code: use === 'read' ? callee : writer.writeCall(callee, args, async),
        needs: needsInstance ? needs : [reference, ...needs],
        binding: use === 'read' ? 'value' : undefined,
      };
      const candidate = { ...appendSteps(start, [step]), base: parent.base ?? parent };
      return { candidate, cost: (index + rank) / 2 };
    });
  });
}

/** `input` is a list of arguments in brackets, or a whole expression. */
export function applyUserInput(
  parent: Candidate,
  input: string,
  { subject, reference }: CallTarget,
  writer: StepWriter,
): Candidate[] {
  const name = subject.member ?? subject.name ?? '';
  const callPattern = new RegExp(`^(.*${toWholeWordPattern(name)})\\(`, 's');
  const usual = parent.steps.map(({ code }) => callPattern.exec(code)?.[1]).findLast(Boolean);
  const byReference =
    reference && !subject.constructorParameters
      ? [writer.writeReference(reference), subject.member].filter(Boolean).join('.')
      : undefined;
  const callee = input.startsWith('(') ? (usual ?? byReference) : '';
  if (callee === undefined) return [];
  const code = callee + input;
  const needs = reference && mentionsName(code, reference.name) ? [reference] : [];
  const fixtures = writer.findFixtures?.(code) ?? [];
  return listStarts(parent).map((start) => ({
    ...appendSteps(start, [...fixtures, { kind: 'expression', code, needs }]),
    base: parent,
  }));
}
