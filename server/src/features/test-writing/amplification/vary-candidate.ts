// Lists the variants that differ from a given one by one edit, with how likely each is to matter.
import { querySyntax } from '../../../languages/registry';
import type {
  NewStep,
  StepWriter,
} from '../../../languages/shared/test-writing/amplification/amplification-support';
import type { ConditionHint } from '../../../languages/shared/test-writing/amplification/condition-hints';
import { mentionsName } from '../../../languages/shared/test-writing/amplification/seed-syntax';
import {
  listBoundNames,
  type TestStep,
} from '../../../languages/shared/test-writing/amplification/test-variant';
import { varyRequests } from '../../../languages/shared/test-writing/amplification/vary-request';
import {
  COSTS,
  describeValue,
  listFittingValues,
  type VariationGuide,
} from '../../../languages/shared/test-writing/amplification/step-edit';
import { varyStep } from '../../../languages/shared/test-writing/amplification/vary-step';
import { groupBy } from '../../../model/group-by';
import type { Control, Observation, TrialRecord } from '../../../model/runtime/trial-protocol';
import { textValue, type Value } from '../../../model/runtime/value';
import type { Candidate } from './choose-seeds';
import {
  appendSteps,
  applyStepEdit,
  getLastName,
  listOptionalSteps,
  toParsableCode,
  type Variation,
  withSteps,
} from './edit-steps';
import type { GapGuide } from './plan-amplification';
import { overrideSettings, patchCalls, setUpMocks } from './vary-dependencies';

const MAX_FIELDS = 6;
const MAX_VALUES_IN_SCOPE = 3;

/** Each option costs `step` more than the one before, so that one place with many options leaves trials for the others. */
function raiseRepeatedCosts<T extends { cost: number }>(options: T[], step: number): T[] {
  return options
    .toSorted((a, b) => a.cost - b.cost)
    .map((option, index) => ({ ...option, cost: option.cost + index * step }));
}

/** An entry of a request often has to name something that exists, such as a user's address. */
function withValuesInScope(hint: ConditionHint, observations: Observation[]): ConditionHint {
  const texts = observations.flatMap((each) =>
    hint.isEntry &&
    each.type === 'text' &&
    each.prepare &&
    each.text !== '' &&
    getLastName(each.expression) === hint.key
      ? each.text
      : [],
  );
  return {
    ...hint,
    values: [...hint.values, ...[...new Set(texts)].slice(0, MAX_VALUES_IN_SCOPE).map(textValue)],
  };
}

/** Each key with its first plain value. */
function listFields(observations: Observation[]): [string, Value][] {
  const entries = observations
    .flatMap((each) => (each.type === 'value' && each.value.kind === 'map' ? each.value.entries : []))
    .flatMap(([key, value]): [string, Value][] =>
      key.kind === 'text' && 'value' in value ? [[key.value, value]] : [],
    );
  return [...groupBy(entries, ([key]) => key).values()].map(([first]) => first).slice(0, MAX_FIELDS);
}

/** Varies one candidate, for one gap. */
export class CandidateVariations {
  private readonly guide: GapGuide & VariationGuide;

  constructor(
    private readonly parent: Candidate,
    guide: GapGuide,
    private readonly writer: StepWriter,
  ) {
    this.guide = {
      ...guide,
      texts: [...guide.texts, ...(writer.routerPaths ?? [])],
      writeValue: (value) => writer.writeValue(value),
    };
  }

  /** `record` is of a run of the parent, and tells what is in its scope. */
  async list(record: TrialRecord | undefined): Promise<Variation[]> {
    const { observations = [], controls = [] } = record ?? {};
    const context = { parent: this.parent, guide: this.guide, writer: this.writer };
    return [
      ...(await this.editSteps(observations)),
      ...this.dropAndRepeatSteps(),
      ...overrideSettings(context),
      ...(record ? patchCalls(context) : []),
      ...(record?.error ? setUpMocks(context, record.error.message) : []),
      ...raiseRepeatedCosts(
        observations.flatMap((observation) => this.varyState(observation)),
        COSTS.repeated / 3,
      ),
      ...this.operateControls(controls),
    ];
  }

  /** An edit may name a constant of a class that the test's file has not imported. */
  private withConstantImports<T extends NewStep>(step: T): T {
    const owners = this.guide.hints
      .flatMap(({ values }) => values)
      .flatMap((value) =>
        value.kind === 'code' && step.code.includes(value.text) ? (/^\w+(?=\.)/.exec(value.text) ?? []) : [],
      );
    const needs = [...new Set(owners)].flatMap((owner) => this.writer.listImports(owner));
    return needs.length > 0 ? { ...step, needs: [...(step.needs ?? []), ...needs] } : step;
  }

  private operateControls(controls: Control[]): Variation[] {
    const { parent, guide, writer } = this;
    const wait = guide.isAsync && controls.length > 0 ? [writer.waitForPromises?.() ?? []].flat() : [];
    const append = (steps: NewStep[], label: string, cost: number): Variation[] =>
      steps.length > 0 ? [{ candidate: appendSteps(parent, [...steps, ...wait], label), cost }] : [];
    const single = controls.flatMap((control) => {
      const mentioned = [control.event, control.label].filter((word) =>
        guide.code.toLowerCase().includes(word.toLowerCase()),
      );
      return writer
        .operate(control, guide.texts)
        .flatMap(({ step, label }, index) =>
          append([step], label, COSTS.unnamedHint - mentioned.length + index),
        );
    });
    return [
      ...single,
      ...append(writer.submitForm?.(controls) ?? [], 'when its form is filled in and submitted', COSTS.added),
      ...wait.map((step) => ({ candidate: appendSteps(parent, [step], 'once it has loaded'), cost: 1 })),
    ];
  }

  /** A step of the set-up is repeated once, with the edit, at the start of the test. */
  private async editSteps(observations: Observation[]): Promise<Variation[]> {
    const { parent } = this;
    const hints = this.guide.hints.map((hint) => withValuesInScope(hint, observations));
    const guide = { ...this.guide, hints, fields: listFields(observations) };
    const { steps, seed } = parent;
    const variations: Variation[] = [];
    const getCallee = ({ code }: TestStep): string => code.replace(/\(.*/s, '');
    const setup = (seed.setup ?? []).filter((step) => !steps.map(getCallee).includes(getCallee(step)));
    for (const [index, step] of [...steps, ...setup].entries()) {
      if (step.kind === 'fixture') continue;
      const edits = await querySyntax(parent.file.context.file, toParsableCode(step), (_language, root) => [
        ...varyStep(root, step.binding, guide),
        ...varyRequests(root, guide),
      ]);
      const isOwn = index < steps.length;
      const byPlace = groupBy(edits, ({ span }) => `${span.start}-${span.end}`);
      for (const { cost, label, ...edit } of [...byPlace.values()].flatMap((own) =>
        raiseRepeatedCosts(own, COSTS.repeated),
      )) {
        const edited = this.withConstantImports(applyStepEdit(step, edit));
        variations.push({
          candidate: withSteps(parent, isOwn ? steps.with(index, edited) : [edited, ...steps], label),
          cost: cost + (isOwn ? 0 : COSTS.added),
        });
      }
    }
    return variations;
  }

  private dropAndRepeatSteps(): Variation[] {
    const { parent } = this;
    const { steps } = parent;
    const dropped = listOptionalSteps(parent).map((index) => {
      const callee = /^(?:await )?([\w$.]+)/.exec(steps[index]?.code ?? '')?.[1];
      return {
        candidate: withSteps(parent, steps.toSpliced(index, 1), callee && `without ${getLastName(callee)}`),
        cost: COSTS.generic,
      };
    });
    const last = steps.at(-1);
    if (last?.kind !== 'expression' || /\b(render|mount)/i.test(last.code)) return dropped;
    const repeated = withSteps(
      parent,
      steps.toSpliced(-1, 0, { ...last, binding: undefined }),
      'the second time',
    );
    return [...dropped, { candidate: repeated, cost: COSTS.generic }];
  }

  /** Changes an attribute or a mock before the step that uses it. */
  private varyState(observation: Observation): Variation[] {
    const { guide, writer } = this;
    const { expression, afterAssignment } = observation;
    const name = getLastName(expression);
    const hints = guide.hints.filter(({ key }) => key === name);
    const prepare = (steps: NewStep[], cost: number, label: string | undefined): Variation[] => {
      const candidate = this.insertBeforeUse(expression, steps, label);
      return candidate ? [{ candidate, cost }] : [];
    };
    if (observation.type === 'calls' && observation.calls.length > 0) {
      const errors = guide.handledErrors.length > 0 && guide.code.includes(name) ? guide.handledErrors : [];
      const failing =
        guide.handledErrors.length > 0 ? writer.makeMockFail(observation, guide.handledErrors) : [];
      return [
        ...failing.flatMap((step) => prepare([step], errors.length > 0 ? 0 : 1, `when ${name} fails`)),
        ...hints.flatMap(({ values, distance }) =>
          values
            .slice(0, 5)
            .flatMap((value, index) =>
              writer
                .makeMockReturn(observation, value)
                .flatMap((step) =>
                  prepare([step], distance + index / 4, `when ${name} returns ${writer.writeValue(value)}`),
                ),
            ),
        ),
      ];
    }
    if (!afterAssignment) return [];
    const isParameter = guide.target.parameters.some((parameter) => parameter.name === name);
    const old: Value =
      observation.type === 'text'
        ? textValue(observation.text)
        : observation.type === 'value'
          ? observation.value
          : { kind: 'code', text: 'null' };
    const ofAttributes = hints.filter(({ owner, isEntry }) => !isParameter || (owner ?? isEntry));
    return ofAttributes.flatMap((hint) =>
      listFittingValues(hint, old)
        .slice(0, 4)
        .flatMap((value, index) => {
          const steps = [`${expression} = ${writer.writeValue(value)}`, ...afterAssignment].map((code) =>
            this.withConstantImports<NewStep>({ kind: 'expression', code }),
          );
          const isOfOwner = hint.owner !== undefined && expression.includes(`${hint.owner}.`);
          return prepare(
            steps,
            hint.distance + index / 4 + (isOfOwner ? 0 : hint.isEntry ? COSTS.generic : 1),
            describeValue(name, value, guide),
          );
        }),
    );
  }

  /** Undefined if the last step is what gives the expression a value. */
  private insertBeforeUse(
    expression: string,
    added: NewStep[],
    label: string | undefined,
  ): Candidate | undefined {
    const { parent } = this;
    const definedAt = parent.steps.findLastIndex((step) =>
      listBoundNames(step).some((name) => mentionsName(expression, name)),
    );
    const firstRender = parent.steps.findIndex(
      ({ code }, index) => index > definedAt && /\b(render|mount|setup)\w*\(/i.test(code),
    );
    const index = firstRender < 0 ? parent.steps.length - 1 : firstRender;
    const indentation = parent.steps[index]?.indentation;
    if (indentation === undefined || definedAt >= index) return undefined;
    return withSteps(
      parent,
      parent.steps.toSpliced(index, 0, ...added.map((step) => ({ ...step, indentation }))),
      label,
    );
  }
}
