// The operations on a variant's steps that every kind of edit is built from.
import { querySyntax } from '../../../languages/registry';
import {
  findDescendants,
  getField,
  getNamedChildren,
  getNodeSpan,
} from '../../../languages/shared/syntax/nodes';
import type { NewStep } from '../../../languages/shared/test-writing/amplification/amplification-support';
import { mentionsName } from '../../../languages/shared/test-writing/amplification/seed-syntax';
import type { StepEdit } from '../../../languages/shared/test-writing/amplification/step-edit';
import {
  listBoundNames,
  type TestStep,
} from '../../../languages/shared/test-writing/amplification/test-variant';
import { detectIndentUnit } from '../../../languages/shared/test-writing/text-insertion';
import { bindResult, type Candidate, type SeedFile } from './choose-seeds';

export interface Variation {
  candidate: Candidate;
  cost: number;
}

const MAX_LINE_LENGTH = 100;
/** Without such a step, a test could reach the real thing. */
const ISOLATING_STEP =
  /mock|patch|spy|stub|globalThis|fake|nock|responses|intercept|server|freez|chdir|te?mp/i;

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
  const removed = parent.steps.filter((step) => !steps.includes(step));
  const added = steps.filter((step) => !parent.steps.includes(step));
  return {
    ...parent,
    steps,
    base: parent.base ?? parent,
    edits: [...parent.edits, { removed, added, label }],
  };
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

/** Puts each argument of a long call on a line of its own, for a project that has no formatter to do so. */
export async function wrapLongCall(step: TestStep, { context, text }: SeedFile): Promise<TestStep> {
  const { kind, binding = '', code, indentation } = step;
  const isLong = `${indentation}${binding} = ${code}`.length > MAX_LINE_LENGTH;
  if (kind !== 'expression' || !isLong || code.includes('\n') || text.includes(code)) return step;
  const edit = await querySyntax(context.file, toParsableCode(step), (_language, root) => {
    const list = getField(findDescendants(root, ['call', 'call_expression'])[0], 'arguments');
    const items = getNamedChildren(list).map(
      (item) => `${indentation}${detectIndentUnit(context.exampleTest?.text ?? text, '    ')}${item.text},\n`,
    );
    return list && items.length > 1
      ? { span: getNodeSpan(list), replacement: `(\n${items.join('')}${indentation})` }
      : undefined;
  });
  return edit ? applyStepEdit(step, edit) : step;
}
