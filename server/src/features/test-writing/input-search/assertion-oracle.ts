// Decides what a test of one call should assert, and whether those assertions would fail on a mutant.
// A fact is one value that a test can assert: a part of the result, or of a variable that the call changed.
import type { TestExpectation, AssertedValue } from '../../../languages/shared/test-writing/test-input';
import type { TestWritingSupport } from '../../../languages/shared/test-writing/test-writing-support';
import {
  type CallOutcome,
  type ObservedValues,
  VARIABLE_PLACEHOLDER,
} from '../../../model/runtime/call-protocol';
import {
  flattenValue,
  toEqualityKey,
  isNullishValue,
  numberValue,
  type Value,
} from '../../../model/runtime/value';

export type PinnableOutcome = Extract<CallOutcome, { kind: 'returned' | 'raised' }>;
type ReturnedOutcome = Extract<CallOutcome, { kind: 'returned' }>;
type RaisedOutcome = Extract<CallOutcome, { kind: 'raised' }>;

/** How a test would fail on a mutant. */
export interface MutantDifference {
  by: 'assertion' | 'crash';
  /** The value that the test must assert. */
  fact?: AssertedValue;
  /** Only the error's message differs, so the test must assert the message. */
  byMessage?: boolean;
}

const MAX_ASSERTED_FACTS = 3;
const LARGE_VALUE_SIZE = 16;

export function isPinnable(outcome: CallOutcome): outcome is PinnableOutcome {
  if (outcome.kind === 'raised') return outcome.isMeant && !(outcome.awaited && outcome.iterated);
  return outcome.kind === 'returned';
}

function flattenFacts(observed: ObservedValues): AssertedValue[] {
  return Object.entries(observed).flatMap(([root, valuesByPath]) =>
    Object.entries(valuesByPath).map(([path, value]) => ({ root, path, value })),
  );
}

const isLargeValue = (value: Value): boolean => flattenValue(value).length > LARGE_VALUE_SIZE;

/** Text such as `/editundefined` comes from an input that lacks something, and nobody would want it pinned. */
const showsMissingInput = ({ value }: AssertedValue): boolean =>
  value.kind === 'text' &&
  /\Sundefined|undefined\S|\[object Object\]/.test(value.value.replace(/["'.,:]/g, ' '));

function listEntries(collection: Value): [key: Value, value: Value][] {
  if (collection.kind === 'list' || collection.kind === 'tuple') {
    return collection.items.map((item, index) => [numberValue(index), item]);
  }
  return collection.kind === 'map' ? collection.entries : [];
}

/** Narrows a fact about a large collection to the first entry that is different in `mutantValue`. */
function narrowToDifferingEntry(fact: AssertedValue, mutantValue: Value): AssertedValue {
  if (!isLargeValue(fact.value)) return fact;
  const mutantEntries = new Map(listEntries(mutantValue).map(([key, value]) => [toEqualityKey(key), value]));
  for (const [key, value] of listEntries(fact.value)) {
    if (key.kind !== 'text' && key.kind !== 'number') continue;
    const mutantEntry = mutantEntries.get(toEqualityKey(key));
    if (mutantEntry && toEqualityKey(mutantEntry) !== toEqualityKey(value)) {
      const path = `${fact.path}[${JSON.stringify(key.value)}]`;
      return narrowToDifferingEntry({ ...fact, path, value }, mutantEntry);
    }
  }
  return fact;
}

export class AssertionOracle {
  constructor(
    private readonly errorsAssertedBy: TestWritingSupport['errorsAssertedBy'],
    /** Recognizes text that would be different on another machine or in another run. */
    private readonly isEnvironmentDependent: (text: string) => boolean,
  ) {}

  /** The expectation includes what `differences` need. Undefined if nothing about the outcome can be asserted. */
  buildExpectation(outcome: PinnableOutcome, differences: MutantDifference[]): TestExpectation | undefined {
    if (outcome.kind === 'raised') {
      const { type, message } = outcome;
      const checksMessage =
        this.errorsAssertedBy === 'message' || differences.some(({ byMessage }) => byMessage);
      if (checksMessage && this.isEnvironmentDependent(message)) return undefined;
      return { kind: 'raises', type, message, checksMessage };
    }
    if (flattenFacts(outcome.facts).some(showsMissingInput)) return undefined;
    const requiredFacts = differences.flatMap(({ fact }) => fact ?? []);
    const optionalFacts = flattenFacts(outcome.facts).filter(
      (fact) => this.isReproducible(fact) && !(requiredFacts.length > 0 && isLargeValue(fact.value)),
    );
    const allOfResult = optionalFacts.filter(({ root }) => root === 'result');
    // The name of a class is asserted only where a mutant changes it, or if there is nothing else.
    const result = allOfResult.filter(({ path }) => allOfResult.length === 1 || !path.startsWith('type('));
    const changes = optionalFacts.filter(({ root }) => root !== 'result');
    // A null result is asserted only if there is nothing else.
    const nonNullResult = result.filter(({ value }) => !isNullishValue(value));
    const assertedResult = nonNullResult.length > 0 || changes.length > 0 ? nonNullResult : result;
    // The required facts come first, because reading the others might crash on the mutant.
    const ordered = [
      ...requiredFacts,
      ...assertedResult.slice(0, MAX_ASSERTED_FACTS),
      ...changes.slice(0, MAX_ASSERTED_FACTS),
    ];
    const facts = [...new Map(ordered.map((fact) => [fact.root + fact.path, fact])).values()];
    return facts.length > 0 ? { kind: 'facts', facts } : undefined;
  }

  /** Undefined if a test of `original` would pass on the mutant, or if the mutant's call was aborted. */
  findDifference(original: PinnableOutcome, mutant: CallOutcome): MutantDifference | undefined {
    if (mutant.kind !== 'returned' && mutant.kind !== 'raised') return undefined;
    if (original.kind === 'raised') {
      return mutant.kind === 'returned' ? { by: 'assertion' } : this.compareErrors(original, mutant);
    }
    if (mutant.kind === 'raised') return { by: 'crash' };
    if (original.awaited !== mutant.awaited || original.iterated !== mutant.iterated) return { by: 'crash' };
    return this.compareFacts(original, mutant);
  }

  private compareErrors(original: RaisedOutcome, mutant: RaisedOutcome): MutantDifference | undefined {
    if (this.errorsAssertedBy === 'message') {
      return mutant.message.includes(original.message) ? undefined : { by: 'assertion' };
    }
    if (toEqualityKey(original.type) !== toEqualityKey(mutant.type)) return { by: 'crash' };
    return original.message === mutant.message ? undefined : { by: 'assertion', byMessage: true };
  }

  private compareFacts(original: ReturnedOutcome, mutant: ReturnedOutcome): MutantDifference | undefined {
    // Where only the mutant changes a value, a test can assert that the value stays as it was.
    const changedOnlyByMutant = flattenFacts(mutant.before).filter(
      ({ root, path }) => !original.before[root]?.[path],
    );
    const candidates = [...flattenFacts(original.facts), ...changedOnlyByMutant];
    const outermostResult = candidates.find(({ root }) => root === 'result');
    for (const fact of candidates.filter((candidate) => this.isReproducible(candidate))) {
      const { root, path } = fact;
      const unchangedValue = mutant.before[root]?.[path] ? undefined : original.before[root]?.[path];
      const mutantValue = mutant.facts[root]?.[path] ?? unchangedValue;
      if (!mutantValue) {
        // Reading a value that the mutant lacks would crash, unless that is the variable itself or its type.
        if (path === VARIABLE_PLACEHOLDER || fact === outermostResult) return { by: 'assertion', fact };
      } else if (toEqualityKey(mutantValue) !== toEqualityKey(fact.value)) {
        return { by: 'assertion', fact: narrowToDifferingEntry(fact, mutantValue) };
      }
    }
    return undefined;
  }

  private isReproducible({ value }: AssertedValue): boolean {
    return !flattenValue(value).some(
      (part) => part.kind === 'text' && this.isEnvironmentDependent(part.value),
    );
  }
}
