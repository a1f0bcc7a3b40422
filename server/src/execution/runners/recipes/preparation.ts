// Chooses the steps before the tests that run, and describes those without which a test may fail.
import { toSingleLine } from '../../../model/strings';
import type { LeftOutStep, StepEffect } from '../runner-spec';
import { isLoadStep } from './env-file';
import { isRemoval } from './file-steps';
import type { RecipeStep, Variables } from './recipe';
import { describeStep } from './shell-steps';
import type { ClassifiedStep } from './step-roles';

const MAY_MAKE_FILES = /\b(install|sync|build\w*|develop|manage\.py|django|p?npm|yarn|node|cat|tee|git)\b/;
const UNKNOWN_EFFECT: StepEffect = { kind: 'unknown', names: [] };

export const isTest = ({ role }: ClassifiedStep): boolean => role === 'test';
export const quoteStep = (step: RecipeStep): string =>
  isLoadStep(step)
    ? `the variables of ${describeStep({ ...step, words: step.words.slice(1, 2) })}`
    : `\`${toSingleLine(describeStep(step), 60)}\``;

/** The tests, with the steps that prepare them. What only a left-out step would make again is not removed. */
export function selectSteps(all: ClassifiedStep[]): ClassifiedStep[] {
  const steps = all.slice(0, all.findLastIndex(isTest) + 1);
  const lastBuild = steps.findLastIndex(
    ({ role, words }) => role === 'unknown' || (role === 'unneeded' && MAY_MAKE_FILES.test(words.join(' '))),
  );
  return steps.filter(
    (step, index) => isTest(step) || (step.role === 'preparation' && (!isRemoval(step) || index > lastBuild)),
  );
}

/** `selected` are those of `all` that run. */
export function listLeftOutSteps(all: ClassifiedStep[], selected: ClassifiedStep[]): LeftOutStep[] {
  // If no test is understood, the last unknown step stands for it.
  const end = all.findLastIndex((step) => (selected.length > 0 ? isTest(step) : step.role === 'unknown'));
  const steps = all.slice(0, Math.max(end, 0)).flatMap((step): LeftOutStep[] => {
    const loaded: StepEffect | undefined = step.loads && {
      kind: 'variables',
      names: Object.keys(step.loads),
    };
    const effect = step.provides ?? loaded ?? (step.role === 'unneeded' ? undefined : UNKNOWN_EFFECT);
    const isRun = selected.includes(step);
    if (!effect || (isRun && !effect.confinedCommand)) return [];
    return [
      { ...effect, text: quoteStep(step), confinedCommand: isRun ? effect.confinedCommand : undefined },
    ];
  });
  const variables = new Set(selected.filter(isTest).flatMap(({ unknownVariables = [] }) => unknownVariables));
  return [
    ...steps,
    ...[...variables].map((name): LeftOutStep => ({
      kind: 'variables',
      names: [name],
      text: `the variable ${name}`,
    })),
  ];
}

export function collectLoadedVariables(steps: ClassifiedStep[]): Variables | undefined {
  const entries = steps.flatMap(({ loads = {} }) => Object.entries(loads));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** One list for each test, with the steps that prepare it. */
export function splitByTest(steps: ClassifiedStep[]): ClassifiedStep[][] {
  return steps.flatMap((step, index) =>
    isTest(step) ? [[...steps.slice(0, index).filter((other) => !isTest(other)), step]] : [],
  );
}
