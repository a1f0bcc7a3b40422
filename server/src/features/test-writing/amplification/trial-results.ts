// Holds what the trials of each variant showed, and decides which goals a variant meets and by which assertions.
import type { Assertion } from '../../../languages/shared/test-writing/amplification/test-variant';
import type { Route, TrialRecord } from '../../../model/runtime/trial-protocol';
import { toEqualityKey } from '../../../model/runtime/value';
import {
  AssertionChooser,
  type AssertionContext,
  containsText,
  findVaryingExpressions,
} from './choose-assertions';
import type { Candidate } from './choose-seeds';
import type { MutantTarget, AmplificationGoal } from './plan-amplification';

/** How a test of a variant closes a goal. */
export interface Evidence {
  by: 'assertion' | 'crash';
  assertions: Assertion[];
  /** Only the error's message differs, so the test must assert the message. */
  byMessage?: boolean;
}

const SERVER_ERROR = 500;
const MAX_ASSERTIONS_PER_GOAL = 3;

export class TrialResults {
  routes: Route[] = [];
  private readonly plain = new Map<Candidate, [TrialRecord, ...TrialRecord[]]>();
  /** Undefined for a trial that was run and did not end. */
  private readonly mutated = new Map<Candidate, Map<MutantTarget, TrialRecord | undefined>>();
  private readonly varying = new Set<string>();

  constructor(private readonly context: Omit<AssertionContext, 'varying' | 'isRepeated'>) {}

  /** The variants that have run without a mutant. */
  get candidates(): Candidate[] {
    return [...this.plain.keys()];
  }

  add(candidate: Candidate, mutant: MutantTarget | undefined, record: TrialRecord | undefined): void {
    if (record?.routes?.length) this.routes = record.routes;
    if (mutant) {
      this.mutated.set(
        candidate,
        (this.mutated.get(candidate) ?? new Map<MutantTarget, undefined>()).set(mutant, record),
      );
    } else if (record) {
      const earlier = this.plain.get(candidate);
      if (earlier)
        for (const expression of findVaryingExpressions(earlier[0], record)) this.varying.add(expression);
      this.plain.set(candidate, [record, ...(earlier ?? [])]);
    }
  }

  getRecord(candidate: Candidate | undefined): TrialRecord | undefined {
    return candidate && this.plain.get(candidate)?.[0];
  }

  hasTried(candidate: Candidate, mutant: MutantTarget): boolean {
    return this.mutated.get(candidate)?.has(mutant) ?? false;
  }

  listTriedMutants(candidate: Candidate): MutantTarget[] {
    return [...(this.mutated.get(candidate)?.keys() ?? [])];
  }

  reaches(candidate: Candidate | undefined, probe: number): boolean {
    return this.getRecord(candidate)?.hits.includes(probe) ?? false;
  }

  /** Whether a person would want a test of what the variant does. A crash on a strange input is nothing to keep. */
  isUsable(candidate: Candidate): boolean {
    const record = this.getRecord(candidate);
    if (!record || record.refused) return false;
    const { error, observations } = record;
    if (error)
      return (
        error.isMeant &&
        candidate.steps[error.step]?.kind === 'expression' &&
        error.step === candidate.steps.length - 1
      );
    return !observations.some(
      (each) =>
        each.type === 'value' &&
        each.isStatusCode &&
        each.value.kind === 'number' &&
        each.value.value === SERVER_ERROR,
    );
  }

  findMainAssertion(candidate: Candidate): Assertion | undefined {
    return this.createChooser(candidate)?.chooseMainAssertion();
  }

  /** What the variant's edits changed in something that its seed asserts on. */
  findEffectOfEdits(candidate: Candidate): Assertion | undefined {
    const base = this.getRecord(candidate.base);
    const effect = base && this.createChooser(candidate)?.findDifference(base);
    const observation = this.getRecord(candidate)?.observations.find(
      ({ expression }) => expression === effect?.expression,
    );
    const isAbsence = effect && 'isNegated' in effect && effect.isNegated;
    return observation &&
      !isAbsence &&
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
    const kills = this.listTriedMutants(candidate).flatMap(
      (mutant) => this.findKill(candidate, mutant)?.assertions ?? [],
    );
    const assertions =
      kills.length > 0
        ? kills
        : [
            this.findEffectOfEdits(candidate) ??
              this.findMainAssertion(candidate) ??
              this.findAnyAssertion(candidate) ??
              [],
          ].flat();
    return assertions.length > 0
      ? { by: 'assertion', assertions: assertions.slice(0, MAX_ASSERTIONS_PER_GOAL) }
      : undefined;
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
    const assertion = other.error
      ? this.findMainAssertion(candidate)
      : this.createChooser(candidate)?.findDifference(other);
    return assertion && { by: other.error ? 'crash' : 'assertion', assertions: [assertion] };
  }

  private findAnyAssertion(candidate: Candidate): Assertion | undefined {
    const [chooser, base] = [this.createChooser(candidate), this.getRecord(candidate.base)];
    if (base) return chooser?.findDifference(base);
    return candidate.seed.isGenerated ? chooser?.chooseShownText() : undefined;
  }

  private isRepeated(expression: string, text: string): boolean {
    return (
      [...this.plain.values()].flat().filter((record) => containsText(record, expression, text)).length > 1
    );
  }

  private createChooser(candidate: Candidate): AssertionChooser | undefined {
    const records = this.plain.get(candidate);
    return (
      records &&
      new AssertionChooser(records, {
        ...this.context,
        varying: this.varying,
        isRepeated: (expression, text) => this.isRepeated(expression, text),
      })
    );
  }
}
