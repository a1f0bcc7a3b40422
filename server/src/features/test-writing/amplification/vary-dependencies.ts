// Lists the variants that replace something which the code depends on: a mock's result, a global, a setting or a call.
import type { StepWriter } from '../../../languages/shared/test-writing/amplification/amplification-support';
import { reindent } from '../../../languages/shared/test-writing/amplification/seed-syntax';
import {
  COSTS,
  describeValue,
  type VariationGuide,
} from '../../../languages/shared/test-writing/amplification/step-edit';
import type { Value } from '../../../model/runtime/value';
import type { Candidate } from './choose-seeds';
import { getLastName, type Variation, withSteps } from './edit-steps';
import type { GapGuide } from './plan-amplification';

interface VariationContext {
  parent: Candidate;
  guide: GapGuide & VariationGuide;
  writer: StepWriter;
}

const PATCH_COST = 6;

/** A setting whose name suggests text, such as `API_KEY`, is given only text or None. */
function filterSettingValues(name: string, values: Value[]): Value[] {
  const isText = /(KEY|TOKEN|SECRET|URL|ID|NAME|HOST|PATH|EMAIL|ROOT)$/.test(name);
  return isText ? values.filter(({ kind }) => kind === 'text' || kind === 'code') : values;
}

/** A variant may have crashed on a mock that returns nothing, or on a missing global. The new step needs no words in the test's name. */
export function setUpMocks({ parent, guide, writer }: VariationContext, error: string): Variation[] {
  const { steps, seed, edits } = parent;
  const results = writer.copyMockResults?.([...(seed.setup ?? []), ...steps], guide.code) ?? [];
  return [writer.stubMissingApi?.(error) ?? [], results].flat().map((step) => ({
    candidate: {
      ...withSteps(parent, [{ ...step, indentation: seed.bodyIndentation }, ...steps]),
      edits,
    },
    cost: 0,
  }));
}

export function overrideSettings({ parent, guide, writer }: VariationContext): Variation[] {
  return guide.hints
    .filter(({ owner }) => owner === 'settings')
    .flatMap(({ key, values, distance }) =>
      filterSettingValues(key, values)
        .slice(0, 4)
        .flatMap((value, index) => {
          const step = writer.overrideSetting?.(key, value);
          const steps = step && [{ ...step, indentation: '' }, ...parent.steps];
          return steps
            ? {
                candidate: withSteps(parent, steps, describeValue(key, value, guide)),
                cost: distance + index / 4,
              }
            : [];
        }),
    );
}

/** Patches a call during the last step. It costs more than any edit that makes the real call give that result. */
export function patchCalls({ parent, guide, writer }: VariationContext): Variation[] {
  const last = parent.steps.at(-1);
  if (!last || !/^(expression|block)$/.test(last.kind)) return [];
  const { indentation, bodyIndentation } = parent.seed;
  const unit = bodyIndentation.slice(indentation.length);
  const inner = { ...last, indentation: last.indentation + unit, code: reindent(last.code, '', unit) };
  return guide.patches.flatMap(({ target, outcomes, distance }) =>
    outcomes.flatMap((outcome, index) => {
      const step = writer.patchCall?.(target, outcome);
      if (!step || parent.steps.some(({ code }) => code === step.code)) return [];
      const effect = 'error' in outcome ? 'fails' : `returns ${writer.writeValue(outcome.value)}`;
      const steps = parent.steps.toSpliced(-1, 1, { ...step, indentation: last.indentation }, inner);
      const patched = withSteps(parent, steps, `when ${getLastName(target.name)} ${effect}`);
      const candidate = { ...patched, editCost: parent.editCost + PATCH_COST };
      return {
        candidate:
          last.kind === 'block' ? { ...candidate, indentation: parent.indentation + unit } : candidate,
        cost: distance + COSTS.generic + index / 4,
      };
    }),
  );
}
