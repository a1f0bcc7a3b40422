// Searches among the variants of existing tests for those that close gaps. It works in rounds, since each start of the
// test command is slow: a round runs the likeliest edits of the variants that came nearest in the round before.
import type { StepWriter } from '../../../languages/shared/test-writing/amplification/amplification-support';
import { COSTS } from '../../../languages/shared/test-writing/amplification/step-edit';
import { interleave } from '../input-search/values/input-variations';
import { listInnerFunctionCalls, listTargetCalls } from './call-target';
import { chooseParents, computeCandidateCost, listRegionHits, PARENTS_PER_GOAL } from './choose-parents';
import { type Candidate, getCandidateKey, type SeedFile } from './choose-seeds';
import type { AmplificationPlan, MutantTarget, AmplificationGoal } from './plan-amplification';
import { listRouteRequests } from './request-route';
import type { TrialResults } from './trial-results';
import type { PlannedTrial, TrialRunner } from './trial-runner';
import { CandidateVariations, listOptionalSteps, type Variation } from './vary-candidate';

export interface AmplificationBudget {
  rounds: number;
  /** What the trials of one round should take. */
  roundMs: number;
  /** Shortening the tests that were found is worth a round of its own. Otherwise it only joins one. */
  shrinks: boolean;
}

interface SearchTrial extends PlannedTrial {
  mutant?: MutantTarget;
}

const MIN_TRIALS = 30;
const MAX_TRIALS = 300;
/** The search goes on for so many more rounds while each reaches new code. */
const MAX_EXTRA_ROUNDS = 2;
const MAX_RETESTS = 8;
const MAX_SHRINKS = 4;
const MAX_INNER_MUTANTS = 6;
const MAX_WRITTEN_MUTANTS = 4;

const withMutant = (candidate: Candidate, mutant: MutantTarget): SearchTrial => ({
  candidate,
  mutant,
  mutantSwitch: mutant.mutantSwitch,
});

export class VariantSearch {
  private readonly known = new Map<string, Candidate>();

  constructor(
    private readonly plan: AmplificationPlan,
    private readonly writers: Map<SeedFile, StepWriter>,
    private readonly runner: TrialRunner,
    private readonly results: TrialResults,
  ) {}

  /** `starts` run first, and twice, which shows what differs from run to run. */
  async run(
    starts: Candidate[],
    expectedTrialMs: number,
    { rounds, roundMs, shrinks }: AmplificationBudget,
    onRound: (round: number) => void,
  ): Promise<void> {
    for (const candidate of starts) this.known.set(getCandidateKey(candidate), candidate);
    let lastRound = rounds;
    for (let round = 1; round <= lastRound + 1; round++) {
      const limit = Math.min(
        Math.max(roundMs / (this.runner.trialMs ?? expectedTrialMs), MIN_TRIALS),
        MAX_TRIALS,
      );
      const required: SearchTrial[] =
        round === 1
          ? [...starts, ...starts.slice(0, PARENTS_PER_GOAL)].map((candidate) => ({ candidate }))
          : this.planInnerMutants();
      const open = round > lastRound ? [] : this.plan.goals.filter((goal) => !this.isMet(goal));
      const lists = await Promise.all(
        open.map((goal) => this.planTrials(goal, round === 1 ? starts.slice(0, 2) : undefined)),
      );
      const trials = this.takeNewTrials(required, interleave(lists), limit);
      if (trials.length > 0 || shrinks) trials.push(...this.takeNewTrials([], this.planShrinking(), limit));
      if (trials.length === 0) break;
      onRound(round);
      const reachedBefore = this.countReachedProbes();
      const records = await this.runner.run(trials, roundMs);
      for (const trial of trials) {
        const record = records.get(trial);
        // A trial that missed its mutant can differ only by chance.
        const isValid = trial.mutantSwitch === undefined || record?.hits.includes(trial.mutantSwitch);
        this.results.add(trial.candidate, trial.mutant, isValid ? record : undefined);
      }
      if (records.size === 0) return;
      const isAdvancing = round === lastRound && this.countReachedProbes() > reachedBefore;
      if (isAdvancing && lastRound < rounds + MAX_EXTRA_ROUNDS) lastRound++;
    }
    await this.tryWrittenMutants(roundMs);
  }

  private countReachedProbes(): number {
    const { results, plan } = this;
    return plan.region.probes.filter(({ id }) => results.candidates.some((each) => results.reaches(each, id)))
      .length;
  }

  /** A mutant that no switch turns on is tried afterwards, so reaching it is all that the rounds can do. */
  private isMet(goal: AmplificationGoal): boolean {
    const { results } = this;
    if (goal.mutant && this.mustBeWritten(goal.mutant)) return this.listReaching(goal).length > 0;
    return results.candidates.some((candidate) => results.findEvidence(candidate, goal) !== undefined);
  }

  private mustBeWritten({ mutantSwitch, probe }: MutantTarget): boolean {
    return mutantSwitch === undefined || this.runsAtImport(probe);
  }

  private runsAtImport(probe: number): boolean {
    const { results, plan } = this;
    const isOutsideFunctions = plan.goals.some((goal) => goal.probe === probe && !goal.enclosingFunction);
    return (
      isOutsideFunctions &&
      results.candidates.length > 0 &&
      !results.candidates.some((candidate) => results.reaches(candidate, probe))
    );
  }

  private listReaching({ probe }: AmplificationGoal): Candidate[] {
    const { results } = this;
    const isReachedByAll = this.runsAtImport(probe);
    return results.candidates
      .filter(
        (candidate) => results.isUsable(candidate) && (isReachedByAll || results.reaches(candidate, probe)),
      )
      .sort((a, b) => computeCandidateCost(a) - computeCandidateCost(b));
  }

  /** Each group of trials is about one variant, and is taken whole. */
  private takeNewTrials(required: SearchTrial[], groups: SearchTrial[][], limit: number): SearchTrial[] {
    const trials = [...required];
    for (const group of groups) {
      if (trials.length >= limit) break;
      for (const trial of group) {
        const key = getCandidateKey(trial.candidate);
        const candidate = this.known.get(key) ?? trial.candidate;
        const { mutant } = trial;
        const isDone = mutant
          ? this.results.hasTried(candidate, mutant) ||
            trials.some((other) => other.candidate === candidate && other.mutant === mutant)
          : this.known.has(key);
        this.known.set(key, candidate);
        if (!isDone) trials.push({ ...trial, candidate });
      }
    }
    return trials;
  }

  /** In the first round nothing is known yet, so `firstParents` are taken to reach the goal. */
  private async planTrials(
    goal: AmplificationGoal,
    firstParents: Candidate[] | undefined,
  ): Promise<SearchTrial[][]> {
    const { results } = this;
    const mutant = goal.mutant?.mutantSwitch === undefined ? undefined : goal.mutant;
    const untried = (firstParents ?? this.listReaching(goal)).filter(
      (candidate) => mutant && !results.hasTried(candidate, mutant),
    );
    const retests = untried
      .slice(0, MAX_RETESTS)
      .map((candidate) => (mutant ? [withMutant(candidate, mutant)] : []));

    const variations: (Variation & { isReaching: boolean })[] = [];
    for (const [rank, parent] of (firstParents ?? chooseParents(goal, this.plan, results)).entries()) {
      const [record, writer] = [results.getRecord(parent), this.writers.get(parent.file)];
      if (!writer) continue;
      const isEntered = goal.path.some((probe) => results.reaches(parent, probe));
      const isInFunction = listRegionHits(parent, this.plan, results).length > 0;
      const calls = record
        ? [
            ...listInnerFunctionCalls(parent, record, goal.target, writer),
            ...(isEntered && rank > 0 ? [] : listTargetCalls(parent, record, goal.target, writer)).map(
              ({ candidate, cost }) => ({ candidate, cost: cost + (isEntered ? COSTS.generic : 0) }),
            ),
            ...(isInFunction ? [] : await listRouteRequests(parent, record, results.routes, goal, writer)),
          ]
        : [];
      const edits = await new CandidateVariations(parent, goal.guide, writer).list(record);
      const isReaching = firstParents !== undefined || results.reaches(parent, goal.probe);
      variations.push(
        ...[...calls, ...edits].map(({ candidate, cost }) => ({
          candidate: { ...candidate, editCost: candidate.editCost + Math.max(cost, 0) },
          cost: cost + rank / 2,
          isReaching,
        })),
      );
    }
    const edited = variations
      .sort((a, b) => a.cost - b.cost)
      .map(({ candidate, isReaching }) => [
        { candidate },
        ...(mutant && isReaching ? [withMutant(candidate, mutant)] : []),
      ]);
    return [...retests, ...edited];
  }

  /** Tries the best variant for each goal without the steps that it took over from its seed and may not need. */
  private planShrinking(): SearchTrial[][] {
    const { results, plan } = this;
    const best = new Set(
      plan.goals.flatMap(
        (goal) => this.listReaching(goal).find((candidate) => results.findEvidence(candidate, goal)) ?? [],
      ),
    );
    return [...best].flatMap((parent) => {
      const mutants = results.listTriedMutants(parent).filter((mutant) => results.findKill(parent, mutant));
      const inherited = listOptionalSteps(parent).filter(
        (index) => parent.base?.steps.some((step) => step === parent.steps[index]) ?? true,
      );
      const omissions = [inherited, ...inherited.map((index) => [index])]
        .filter(({ length }) => length > 0)
        .slice(0, MAX_SHRINKS);
      return omissions.map((omitted) => {
        const candidate = {
          ...parent,
          base: parent.base ?? parent,
          steps: parent.steps.filter((_, index) => !omitted.includes(index)),
        };
        return [{ candidate }, ...mutants.map((mutant) => withMutant(candidate, mutant))];
      });
    });
  }

  /** Where a variant reaches uncovered code to no obvious effect, the mutants of that code show what to assert. */
  private planInnerMutants(): SearchTrial[] {
    const { results, plan } = this;
    return plan.goals.flatMap((goal) => {
      const [candidate] = goal.mutant ? [] : this.listReaching(goal);
      if (!candidate || results.getRecord(candidate)?.error || results.findEffectOfEdits(candidate))
        return [];
      const isNewlyReached = ({ probe }: MutantTarget): boolean =>
        results.reaches(candidate, probe) && !results.reaches(candidate.base, probe);
      const mutants = plan.otherMutants
        .filter(
          (mutant) =>
            mutant.mutantSwitch !== undefined &&
            (isNewlyReached(mutant) || goal.path.slice(0, 2).includes(mutant.probe)),
        )
        .sort(
          (a, b) =>
            Math.abs(a.mutant.range.start.line - goal.gap.range.start.line) -
            Math.abs(b.mutant.range.start.line - goal.gap.range.start.line),
        )
        .slice(0, MAX_INNER_MUTANTS)
        .filter((mutant) => !results.hasTried(candidate, mutant));
      return mutants.length > 0
        ? [{ candidate }, ...mutants.map((mutant) => withMutant(candidate, mutant))]
        : [];
    });
  }

  private async tryWrittenMutants(roundMs: number): Promise<void> {
    const goals = this.plan.goals.filter(({ mutant }) => mutant && this.mustBeWritten(mutant));
    for (const goal of goals.slice(0, MAX_WRITTEN_MUTANTS)) {
      const trials = this.listReaching(goal)
        .slice(0, MIN_TRIALS)
        .map((candidate) => ({ candidate }));
      if (trials.length === 0) continue;
      const records = await this.runner.run(trials, roundMs, goal.mutant?.mutant);
      for (const trial of trials) this.results.add(trial.candidate, goal.mutant, records.get(trial));
    }
  }
}
