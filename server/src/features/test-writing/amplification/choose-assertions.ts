// Compares the records of trials, and chooses the assertions that hold in one and fail in another.
import { mentionsName } from '../../../languages/shared/test-writing/amplification/seed-syntax';
import type { Assertion } from '../../../languages/shared/test-writing/amplification/test-variant';
import type { Observation, TrialRecord } from '../../../model/runtime/trial-protocol';
import {
  codeValue,
  flattenValue,
  isNullishValue,
  textValue,
  toEqualityKey,
  type Value,
  type ValueArgument,
} from '../../../model/runtime/value';
import { isGeneratedText, MAX_TEXT_LENGTH, splitIntoFragments, trimCommonLines } from './text-fragments';

const MAX_VALUE_PARTS = 14;
const LONG_WORD_IN_STRING = /(?<=['"])[\w+/=-]{20,80}(?=['"])/g;
const GENERATED_NAME = /(\bid|_id|Id|\bpk|\buuid|\bport|token|password)['"\]]*$/;
const DATA_DICTIONARY = /\.(kwargs|json(\(\))?)$/;
const MIN_TIMESTAMP = 1e9;

export const toContentKey = (observation: Observation | undefined): string =>
  observation?.type === 'text'
    ? observation.text
    : JSON.stringify({ ...observation, rank: 0, prepare: 0, afterAssignment: 0, path: 0 });

const toReading = ({ expression, prepare, needs }: Observation) => ({ expression, prepare, needs });

/** What a run shows in which the thing was not observed: a mock that nothing used, or an event that was not emitted. */
function toAbsence(observation: Observation): Observation[] {
  if (observation.type === 'calls') return [{ ...observation, calls: [] }];
  return /emitted\([^)]*\)$/.test(observation.expression)
    ? [{ ...observation, type: 'value', value: codeValue('undefined') }]
    : [];
}

export function containsText({ observations }: TrialRecord, expression: string, text: string): boolean {
  return observations.some(
    (each) => each.expression === expression && each.type === 'text' && each.text.includes(text),
  );
}

export interface AssertionContext {
  /** The expressions that were seen to differ between runs of one test. */
  varying: Set<string>;
  /** Whether several runs showed `text` in the expression, so that it is no chance value. */
  isRepeated: (expression: string, text: string) => boolean;
  /** Recognizes text that names this machine's folders. */
  isOfThisRun: (text: string) => boolean;
  /** The name of a constant of the test file that has this value. */
  findConstant: (value: Value) => string | undefined;
  /** The code around the gaps. Text that stands in it is what a test should be about. */
  nearbyCode: string;
  /** How many lines from a gap the text stands in the source. Infinite if it is not there. */
  countLinesToGap: (text: string) => number;
}

/** The text of an error page, which the code under test has not written. */
export const isErrorPageText = (text: string, context: Pick<AssertionContext, 'countLinesToGap'>): boolean =>
  /Error\b|went wrong/.test(text) && !Number.isFinite(context.countLinesToGap(text));

/** Chooses assertions for one variant. */
export class AssertionChooser {
  private readonly observations: Observation[];
  /** The long strings of the code, which may look like tokens and are fixed all the same. */
  private readonly ownTexts: string[];

  /** `records` are of the variant without a mutant. */
  constructor(
    private readonly records: [TrialRecord, ...TrialRecord[]],
    private readonly context: AssertionContext,
  ) {
    this.observations = records[0].observations.toSorted((a, b) => a.rank - b.rank);
    this.ownTexts = context.nearbyCode.match(LONG_WORD_IN_STRING) ?? [];
  }

  /** The status of a response, or else what the copied test asserts on, which says what the test is about. */
  chooseMainAssertion(): Assertion | undefined {
    const statuses = this.observations.filter((each) => each.type === 'value' && each.isStatusCode);
    const results = this.observations.filter(
      ({ expression, rank }) => rank === 0 || /^(result|actual|value)\b/.test(expression),
    );
    return [...statuses.slice(-1), ...results]
      .map((each) => this.assertEquality(each))
      .find((assertion) => assertion && !isNullishValue(assertion.value));
  }

  /** Undefined if the value cannot be asserted. */
  findValue(expression: string): Value | undefined {
    const observation = this.observations.find((each) => each.expression === expression);
    return observation && this.assertEquality(observation)?.value;
  }

  /** For a first test of a component, in which nothing can be compared. */
  chooseShownText(): Assertion | undefined {
    return this.observations
      .filter(({ type }) => type === 'shown' || type === 'text')
      .map((each) => this.tellApart(each, each.type === 'text' ? { ...each, text: '' } : undefined))
      .find(Boolean);
  }

  /** The most natural assertion that holds for the variant, and not in `other`. */
  findDifference(other: TrialRecord): Assertion | undefined {
    const others = new Map(other.observations.map((observation) => [observation.expression, observation]));
    const known = new Set(this.observations.map(({ expression }) => expression));
    const absent = other.observations.filter(({ expression }) => !known.has(expression)).flatMap(toAbsence);
    for (const observation of [...this.observations, ...absent].sort((a, b) => a.rank - b.rank)) {
      const theirs = others.get(observation.expression);
      const assertion =
        toContentKey(observation) === toContentKey(theirs) ? undefined : this.tellApart(observation, theirs);
      if (assertion) return assertion;
    }
    return undefined;
  }

  private tellApart(observation: Observation, other: Observation | undefined): Assertion | undefined {
    if (observation.type === 'calls')
      return this.compareCalls(observation, other?.type === 'calls' ? other.calls : []);
    if (observation.type === 'shown') {
      const otherTexts = other?.type === 'shown' ? other.texts : [];
      const isUnique = (text: string): boolean =>
        observation.texts.indexOf(text) === observation.texts.lastIndexOf(text);
      const fragment = this.findFragment(
        observation.texts.filter(isUnique),
        otherTexts,
        (text) => !otherTexts.includes(text),
        (text) => !observation.texts.includes(text),
      );
      return fragment && { ...toReading(observation), kind: 'shows', ...fragment };
    }
    // Reading a part that the other run lacks would crash, which an assertion on the whole or on its keys does not.
    const [, dictionary, key] = (!other && /^(.*)\[['"]([\w-]+)['"]\]$/.exec(observation.expression)) || [];
    if (dictionary && this.context.varying.has(dictionary) && !DATA_DICTIONARY.test(dictionary))
      return undefined;
    const entry =
      dictionary && DATA_DICTIONARY.test(dictionary) ? this.assertEquality(observation) : undefined;
    if (entry && !isNullishValue(entry.value))
      return { ...entry, expression: entry.expression.replace(/\[([^[]*)\]$/, '.get($1)') };
    if (dictionary && key)
      return {
        ...toReading(observation),
        expression: dictionary,
        kind: 'contains',
        text: key,
        isNegated: false,
      };
    if (!other && observation.rank > 1 && !/\?\.\w+$/.test(observation.expression)) return undefined;
    const hasSameValue =
      observation.type === 'value' &&
      other?.type === 'value' &&
      toEqualityKey(observation.value) === toEqualityKey(other.value);
    if (hasSameValue) return undefined;
    const isPage = observation.type === 'text' && observation.response !== undefined;
    const equality = isPage ? undefined : this.assertEquality(observation);
    if (equality ?? (observation.type !== 'text' || other?.type !== 'text')) return equality;
    const { text, response, expression } = observation;
    const { varying, isRepeated } = this.context;
    if (GENERATED_NAME.test(expression)) return undefined;
    const isSteady = (part: string): boolean => !varying.has(expression) || isRepeated(expression, part);
    const [ours, theirs] = trimCommonLines(text, other.text);
    const fragment = this.findFragment(
      [...splitIntoFragments(ours), ...this.ownTexts.filter((own) => ours.includes(own))],
      splitIntoFragments(theirs),
      (part) =>
        !other.text.includes(part) &&
        this.records.every((record) => containsText(record, expression, part)) &&
        isSteady(part),
      // That a chance value is absent would hold in every run, and check nothing.
      (part) => !text.includes(part) && isSteady(part),
    );
    return fragment && { ...toReading(observation), kind: 'contains', response, ...fragment };
  }

  /** Prefers text that is there to text that is not, the text nearest to the gap to any other, and words to markup. */
  private findFragment(
    ours: string[],
    theirs: string[],
    isOnlyOurs: (text: string) => boolean,
    isOnlyTheirs: (text: string) => boolean,
  ): { text: string; isNegated: boolean } | undefined {
    const rate = (text: string): number =>
      Number(/[<>=]|&#?\w+;/.test(text)) +
      Number(text.length < 3) -
      Number(this.context.nearbyCode.includes(text)) / 2 -
      1 / (3 + this.context.countLinesToGap(text));
    const choose = (fragments: string[], accepts: (text: string) => boolean): string | undefined =>
      fragments
        .filter(
          (text) =>
            this.ownTexts.includes(text) || (text.length <= MAX_TEXT_LENGTH && this.isReproducibleText(text)),
        )
        .map((text) => ({ text, rating: rate(text) }))
        .sort((a, b) => a.rating - b.rating)
        .find(({ text }) => accepts(text))?.text;
    const present = choose(ours, isOnlyOurs);
    const hasCrashed = theirs.some((each) => isErrorPageText(each, this.context));
    const text = present ?? (hasCrashed ? undefined : choose(theirs, isOnlyTheirs));
    return text === undefined ? undefined : { text, isNegated: present === undefined };
  }

  private compareCalls(
    observation: Observation & { type: 'calls' },
    otherCalls: ValueArgument[][],
  ): Assertion | undefined {
    const { calls } = observation;
    const last = calls.at(-1);
    const lastArguments = last?.every(({ value }) => this.isReproducible(value)) ? last : undefined;
    const isLikeLast = (call: ValueArgument[] | undefined): boolean =>
      JSON.stringify(call) === JSON.stringify(last);
    const differsInArguments = lastArguments && !isLikeLast(otherCalls.at(-1));
    return calls.length !== otherCalls.length || differsInArguments
      ? {
          ...toReading(observation),
          kind: 'called',
          count: calls.length,
          lastArguments,
          ...(otherCalls.some(isLikeLast) && { needsCount: true }),
        }
      : undefined;
  }

  private assertEquality(observation: Observation): (Assertion & { kind: 'equals' }) | undefined {
    const { expression } = observation;
    const value =
      observation.type === 'text'
        ? textValue(observation.text)
        : observation.type === 'value'
          ? this.nameConstants(observation.value, expression)
          : undefined;
    // What is absent in every run is steady too.
    const contents = this.records.map(({ observations }) =>
      toContentKey(observations.find((each) => each.expression === expression)),
    );
    const isSteady = new Set(contents).size === 1;
    if (
      !value ||
      !isSteady ||
      this.context.varying.has(expression) ||
      GENERATED_NAME.test(expression) ||
      !this.isReproducible(value)
    )
      return undefined;
    return { ...toReading(observation), kind: 'equals', value };
  }

  /** `[post1]` says more than the entries of that object, and is how the file's own tests put it. */
  private nameConstants(value: Value, expression: string): Value {
    const name = this.context.findConstant(value);
    if (name && !mentionsName(expression, name)) return codeValue(name);
    if (value.kind === 'map')
      return {
        ...value,
        entries: value.entries.map(([key, item]) => [key, this.nameConstants(item, expression)]),
      };
    return 'items' in value
      ? { ...value, items: value.items.map((item) => this.nameConstants(item, expression)) }
      : value;
  }

  private isReproducible(value: Value): boolean {
    const parts = flattenValue(value);
    return (
      parts.length <= MAX_VALUE_PARTS &&
      parts.every((part) => {
        if (part.kind === 'text')
          return part.value.length <= MAX_TEXT_LENGTH && this.isReproducibleText(part.value);
        if (part.kind === 'number') return Math.abs(part.value) < MIN_TIMESTAMP;
        return (
          part.kind !== 'unknown' &&
          !(part.kind === 'call' && /date|time|uuid/i.test(JSON.stringify(part.callee)))
        );
      })
    );
  }

  private isReproducibleText(text: string): boolean {
    return !isGeneratedText(text) && !this.context.isOfThisRun(text);
  }
}

/** The expressions whose values differ between two runs of one test. */
export function findVaryingExpressions(first: TrialRecord, second: TrialRecord): string[] {
  const contents = new Map(
    second.observations.map((observation) => [observation.expression, toContentKey(observation)]),
  );
  return first.observations
    .filter((each) => contents.get(each.expression) !== toContentKey(each))
    .map(({ expression }) => expression);
}
