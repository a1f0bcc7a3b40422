// Holds what the trials of each variant showed, and decides which goals a variant meets and by which assertions.
import {
  type Assertion,
  listBoundNames,
} from '../../../languages/shared/test-writing/amplification/test-variant';
import { groupBy } from '../../../model/group-by';
import type { Route, TrialRecord } from '../../../model/runtime/trial-protocol';
import { toEqualityKey, type Value } from '../../../model/runtime/value';
import {
  AssertionChooser,
  type AssertionContext,
  containsText,
  findVaryingExpressions,
  isErrorPageText,
  toContentKey,
} from './choose-assertions';
import type { Candidate } from './choose-seeds';
import type { MutantTarget, AmplificationGoal } from './plan-amplification';

/** How a test of a variant closes a goal. */
export interface Evidence {
  by: 'assertion' | 'crash';
  assertions: Assertion[];
  /** For uncovered code: no assertion fails on a mutant of it. */
  isIndirect?: boolean;
  /** Nor does the test crash on one. */
  missesFaults?: boolean;
  /** Only the error's message differs, so the test must assert the message. */
  byMessage?: boolean;
}

interface TrialContext extends Omit<AssertionContext, 'varying' | 'isRepeated' | 'findConstant'> {
  /** The probes of imports and exports. They are hit when a test file loads the module, before any trial. */
  importProbes: number[];
}

const SERVER_ERROR = 500;
const MAX_ASSERTIONS_PER_GOAL = 2;

const isAbsence = (assertion: Assertion): boolean => 'isNegated' in assertion && assertion.isNegated;

export class TrialResults {
  routes: Route[] = [];
  private readonly plain = new Map<Candidate, [TrialRecord, ...TrialRecord[]]>();
  /** Undefined for a trial that was run and did not end. */
  private readonly mutated = new Map<Candidate, Map<MutantTarget, TrialRecord | undefined>>();
  private readonly varying = new Set<string>();
  /** The equality key of each object that a test file declares. Undefined once two trials have shown two values. */
  private readonly constants = new Map<string, string | undefined>();
  /** Comparing two pages is slow. A result holds until its variant runs again, or more is found to vary. */
  private readonly differences = new Map<Candidate, Map<TrialRecord, Assertion | undefined>>();

  constructor(private readonly context: TrialContext) {}

  /** The variants that have run without a mutant. */
  get candidates(): Candidate[] {
    return [...this.plain.keys()];
  }

  add(candidate: Candidate, mutant: MutantTarget | undefined, record: TrialRecord | undefined): void {
    if (record) this.updateConstants(candidate, record);
    if (mutant) {
      this.mutated.set(
        candidate,
        (this.mutated.get(candidate) ?? new Map<MutantTarget, undefined>()).set(mutant, record),
      );
    } else if (record) {
      const earlier = this.plain.get(candidate);
      const varyingCount = this.varying.size;
      for (const expression of earlier ? findVaryingExpressions(earlier[0], record) : [])
        this.varying.add(expression);
      if (this.varying.size > varyingCount) this.differences.clear();
      this.differences.delete(candidate);
      this.plain.set(candidate, [record, ...(earlier ?? [])]);
    }
  }

  private updateConstants({ seed }: Candidate, { observations }: TrialRecord): void {
    for (const each of observations) {
      if (each.type !== 'value' || !seed.outerNames.includes(each.expression)) continue;
      const key = toEqualityKey(each.value);
      if (!this.constants.has(each.expression)) this.constants.set(each.expression, key);
      if (![key, undefined].includes(this.constants.get(each.expression))) {
        this.constants.set(each.expression, undefined);
        this.differences.clear();
      }
    }
  }

  private findConstant({ seed, steps }: Candidate, value: Value): string | undefined {
    if (value.kind !== 'map' || value.entries.length === 0) return undefined;
    const key = toEqualityKey(value);
    const hidden = steps.flatMap(listBoundNames);
    return seed.outerNames.find((name) => this.constants.get(name) === key && !hidden.includes(name));
  }

  getRecord(candidate: Candidate | undefined): TrialRecord | undefined {
    return candidate && this.plain.get(candidate)?.[0];
  }

  countRuns(candidate: Candidate): number {
    return this.plain.get(candidate)?.length ?? 0;
  }

  hasTried(candidate: Candidate, mutant: MutantTarget): boolean {
    return this.mutated.get(candidate)?.has(mutant) ?? false;
  }

  listTriedMutants(candidate: Candidate): MutantTarget[] {
    return [...(this.mutated.get(candidate)?.keys() ?? [])];
  }

  reaches(candidate: Candidate | undefined, probe: number): boolean {
    const importsModule = candidate?.seed.isGenerated === true && this.context.importProbes.includes(probe);
    const record = this.getRecord(candidate);
    return record !== undefined && (importsModule || record.hits.includes(probe));
  }

  /** Whether a person would want a test of what the variant does. A crash on a strange input is nothing to keep. */
  isUsable(candidate: Candidate): boolean {
    const record = this.getRecord(candidate);
    if (!record || record.refused) return false;
    const { error, observations } = record;
    if (error)
      return (
        error.isMeant &&
        (!candidate.seed.isGenerated || this.isOwnMessage(error.message)) &&
        candidate.steps[error.step]?.kind === 'expression' &&
        error.step === candidate.steps.length - 1
      );
    const texts = observations.flatMap((each) => (each.type === 'shown' ? each.texts : []));
    if (candidate.seed.isGenerated && texts.some((text) => isErrorPageText(text, this.context))) return false;
    return !observations.some(
      (each) =>
        each.type === 'value' &&
        each.isStatusCode &&
        each.value.kind === 'number' &&
        each.value.value === SERVER_ERROR,
    );
  }

  /** The error of another module most often says that a generated test lacks a provider. */
  private isOwnMessage(message: string): boolean {
    const words = message.split(' ');
    const pairs = words.length > 1 ? words.slice(1).map((word, index) => `${words[index]} ${word}`) : words;
    return pairs.some((pair) => Number.isFinite(this.context.countLinesToGap(pair)));
  }

  findMainAssertion(candidate: Candidate): Assertion | undefined {
    return this.createChooser(candidate)?.chooseMainAssertion();
  }

  findValue(candidate: Candidate, expression: string): Value | undefined {
    return this.createChooser(candidate)?.findValue(expression);
  }

  haveSameValue(first: Candidate, second: Candidate, expression: string): boolean {
    const [ours, theirs] = [first, second].map((candidate) =>
      this.getRecord(candidate)?.observations.find((each) => each.expression === expression),
    );
    return ours !== undefined && toContentKey(ours) === toContentKey(theirs);
  }

  /** What the variant's edits changed in something that its seed asserts on. */
  findEffectOfEdits(candidate: Candidate): Assertion | undefined {
    const base = this.getRecord(candidate.base);
    const effect = base && this.findDifference(candidate, base);
    const observation = this.getRecord(candidate)?.observations.find(
      ({ expression }) => expression === effect?.expression,
    );
    return effect &&
      observation &&
      !isAbsence(effect) &&
      (observation.rank === 0 || ('isStatusCode' in observation && observation.isStatusCode))
      ? effect
      : undefined;
  }

  /** Undefined if a test of the variant would not close the goal. */
  findEvidence(candidate: Candidate, goal: AmplificationGoal): Evidence | undefined {
    if (!this.isUsable(candidate)) return undefined;
    if (goal.mutant) return this.findKill(candidate, goal.mutant);
    if (!this.reaches(candidate, goal.probe)) return undefined;
    if (this.getRecord(candidate)?.error) return { by: 'assertion', assertions: [] };
    const own = this.listNoticingAssertions(candidate, goal.ownMutants);
    if (own.length > 0) return { by: 'assertion', assertions: own };
    const others = this.listNoticingAssertions(candidate, this.listTriedMutants(candidate));
    const fallback = (): Assertion | undefined =>
      this.findEffectOfEdits(candidate) ??
      this.findMainAssertion(candidate) ??
      (candidate.seed.isGenerated ? this.createChooser(candidate)?.chooseShownText() : undefined);
    const assertions = others.length > 0 ? others : [fallback() ?? []].flat();
    const missesFaults = !goal.ownMutants.some((mutant) => this.findKill(candidate, mutant));
    return assertions.length > 0
      ? { by: 'assertion', assertions, isIndirect: true, missesFaults }
      : undefined;
  }

  /** One assertion for each expression. Negated ones are used only if there is no other. */
  private listNoticingAssertions(candidate: Candidate, mutants: MutantTarget[]): Assertion[] {
    const all = mutants.flatMap((mutant) => {
      const kill = this.findKill(candidate, mutant);
      return kill?.by === 'assertion' ? kill.assertions : [];
    });
    const present = all.filter((assertion) => !isAbsence(assertion));
    return [...groupBy(present.length > 0 ? present : all, ({ expression }) => expression).values()]
      .map(([first]) => first)
      .slice(0, MAX_ASSERTIONS_PER_GOAL);
  }

  findKill(candidate: Candidate, mutant: MutantTarget): Evidence | undefined {
    const [original, other] = [this.getRecord(candidate), this.mutated.get(candidate)?.get(mutant)];
    if (!original || !other || other.refused) return undefined;
    if (original.error) {
      if (!other.error) return { by: 'assertion', assertions: [] };
      if (toEqualityKey(original.error.type) !== toEqualityKey(other.error.type))
        return { by: 'crash', assertions: [] };
      return other.error.message.includes(original.error.message)
        ? undefined
        : { by: 'assertion', assertions: [], byMessage: true };
    }
    const assertion = other.error ? this.findMainAssertion(candidate) : this.findDifference(candidate, other);
    return assertion && { by: other.error ? 'crash' : 'assertion', assertions: [assertion] };
  }

  private findDifference(candidate: Candidate, other: TrialRecord): Assertion | undefined {
    const known = this.differences.get(candidate) ?? new Map<TrialRecord, Assertion | undefined>();
    this.differences.set(candidate, known);
    if (!known.has(other)) known.set(other, this.createChooser(candidate)?.findDifference(other));
    return known.get(other);
  }

  private isRepeated(expression: string, text: string): boolean {
    let count = 0;
    return [...this.plain.values()]
      .flat()
      .some((record) => containsText(record, expression, text) && ++count > 1);
  }

  private createChooser(candidate: Candidate): AssertionChooser | undefined {
    const records = this.plain.get(candidate);
    return (
      records &&
      new AssertionChooser(records, {
        ...this.context,
        varying: this.varying,
        findConstant: (value) => this.findConstant(candidate, value),
        isRepeated: (expression, text) => this.isRepeated(expression, text),
      })
    );
  }
}
