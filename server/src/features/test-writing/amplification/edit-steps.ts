// The operations on a variant's steps that every kind of edit is built from.
import type { NewStep } from '../../../languages/shared/test-writing/amplification/amplification-support';
import { mentionsName } from '../../../languages/shared/test-writing/amplification/seed-syntax';
import type { StepEdit } from '../../../languages/shared/test-writing/amplification/step-edit';
import {
  listBoundNames,
  type TestStep,
} from '../../../languages/shared/test-writing/amplification/test-variant';
import { bindResult, type Candidate } from './choose-seeds';

export interface Variation {
  candidate: Candidate;
  cost: number;
}

/** Without such a step, a test could reach the real thing. */
const ISOLATING_STEP = /mock|patch|spy|stub|fake|nock|responses|intercept|server|freez|chdir|te?mp/i;

/** What makes a step parse alone. Brackets keep an object from being read as a block, and a header needs a body. */
const CODE_AROUND_STEP: Partial<Record<TestStep['kind'], [string, string]>> = {
  expression: ['(', ')'],
  block: ['', ' pass'],
};

export function toParsableCode({ kind, code }: TestStep): string {
  return (CODE_AROUND_STEP[kind] ?? ['', '']).join(code);
}

export function applyStepEdit(
  step: TestStep,
  { span, replacement }: Pick<StepEdit, 'span' | 'replacement'>,
): TestStep {
  const [before, after] = CODE_AROUND_STEP[step.kind] ?? ['', ''];
  const code = toParsableCode(step);
  const whole = code.slice(0, span.start) + replacement + code.slice(span.end);
  return { ...step, code: whole.slice(before.length, -after.length || undefined) };
}

export const getLastName = (expression: string): string => /([\w$]+)['"\])]*$/.exec(expression)?.[1] ?? '';

export function withSteps(parent: Candidate, steps: TestStep[], label?: string): Candidate {
  return { ...parent, steps, base: parent.base ?? parent, labels: [...parent.labels, label] };
}

export function appendSteps(parent: Candidate, steps: NewStep[], label?: string): Candidate {
  const added = steps.map((step) => ({ ...step, indentation: parent.indentation }));
  return withSteps(parent, bindResult([...parent.steps, ...added], parent.seed), label);
}

/** The positions of the steps before the last that a test could do without. */
export function listOptionalSteps({ steps }: Candidate): number[] {
  return steps.slice(0, -1).flatMap((step, index) => {
    const isUsed = listBoundNames(step).some((name) =>
      steps.slice(index + 1).some(({ code }) => mentionsName(code, name)),
    );
    return isUsed || !/^(expression|statement)$/.test(step.kind) || ISOLATING_STEP.test(step.code)
      ? []
      : index;
  });
}
