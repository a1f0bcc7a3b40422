// Searches among the variants of existing tests for those that close gaps. It works in rounds: each runs the likeliest
// edits of the variants that came nearest in the round before.
import type { StepWriter } from '../../../languages/shared/test-writing/amplification/amplification-support';
import { COSTS } from '../../../languages/shared/test-writing/amplification/step-edit';
import { groupBy } from '../../../model/group-by';
import { interleave } from '../input-search/values/input-variations';
import { listInnerFunctionCalls, listTargetCalls } from './call-target';
import { chooseParents, computeCandidateCost, listRegionHits, PARENTS_PER_GOAL } from './choose-parents';
import { type Candidate, getCandidateKey, type SeedFile } from './choose-seeds';
import type { Variation } from './edit-steps';
import type { AmplificationPlan, MutantTarget, AmplificationGoal } from './plan-amplification';
import { listRouteRequests } from './request-route';
import { listMutantsToNotice, listWithOtherSeeds, planShortening } from './refine-variants';
import type { TrialResults } from './trial-results';
import { type PlannedTrial, type TrialRunner, withMutant } from './trial-runner';
import { CandidateVariations } from './vary-candidate';

export interface AmplificationBudget {
  /** Where the runner stays alive, there are twice as many of half the length, so that the search can end sooner. */
  rounds: number;
  /** What the trials of one round should take. */
  roundMs: number;
  /** Shortening the tests that were found is worth a start of the test command. */
  shrinks: boolean;
}

const MIN_TRIALS = 24;
const MAX_TRIALS = 300;
/** The search goes on for so many more rounds while each reaches new code. */
const MAX_EXTRA_ROUNDS = 2;
/** After the search, these only improve what it has found. */
const MAX_REFINING_ROUNDS = 4;
/** How long the search looks for a better test than one whose assertions notice no mutant of the code. */
const ROUNDS_AFTER_INDIRECT = 2;
const MAX_RETESTS = 8;
const MAX_PATHS_PER_ROUND = 2;
const MAX_WRITTEN_MUTANTS = 4;

export class VariantSearch {
  private readonly known = new Map<string, Candidate>();
  /** For each goal, the rounds that have begun since it was first closed. */
  private readonly roundsSinceClosed = new Map<AmplificationGoal, number>();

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
    budget: AmplificationBudget,
    onRound: (round: number) => void,
  ): Promise<void> {
    for (const candidate of starts) this.known.set(getCandidateKey(candidate), candidate);
    let [editRounds, extraRounds, refiningRounds] = [0, 0, 0];
    for (let round = 1; refiningRounds < MAX_REFINING_ROUNDS; round++) {
      const isAlive = this.runner.mayStayAlive;
      const share = isAlive ? 1 / 2 : 1;
      const roundMs = share * budget.roundMs;
      const limit = Math.min(
        Math.max(roundMs / (this.runner.trialMs ?? expectedTrialMs), MIN_TRIALS),
        MAX_TRIALS,
      );
      const open = editRounds < budget.rounds + extraRounds ? this.listOpenGoals() : [];
      const required =
        round === 1
          ? [...starts, ...starts.slice(0, PARENTS_PER_GOAL)].map((candidate) => ({ candidate }))
          : [...this.planUncoveredMutants(), ...this.planRepeats()];
      const retests = await Promise.all(
        open.map(async (goal) =>
          goal.mutant ? this.planRetests(goal, round === 1 ? starts : undefined) : this.planOtherSeeds(goal),
        ),
      );
      let trials = this.takeNewTrials(required, interleave(retests), required.length + limit);
      // A further round costs a live runner little, so it first finds out whether edits are needed at all.
      if (!isAlive || trials.length === 0 || this.plan.goals.length > 1) {
        const edits = await Promise.all(
          open.map((goal) => this.planEdits(goal, round === 1 ? starts.slice(0, 2) : undefined)),
        );
        trials = this.takeNewTrials(trials, interleave(edits), limit);
        editRounds += share;
      }
      if (trials.length > 0 || isAlive || budget.shrinks)
        trials.push(...this.takeNewTrials([], await this.planShortening(), limit));
      if (trials.length === 0) break;
      if (open.length === 0) refiningRounds += isAlive ? 1 : MAX_REFINING_ROUNDS;
      onRound(round);
      const reachedBefore = this.countReachedProbes();
      if (!(await this.runTrials(trials, roundMs))) return;
      if (editRounds >= budget.rounds + extraRounds && this.countReachedProbes() > reachedBefore)
        extraRounds = Math.min(extraRounds + 1, MAX_EXTRA_ROUNDS);
    }
    await this.tryWrittenMutants(budget.roundMs);
  }

  /** Returns whether any ran. */
  private async runTrials(trials: PlannedTrial[], roundMs: number): Promise<boolean> {
    const records = await this.runner.run(trials, roundMs);
    for (const trial of trials) {
      const [record, mutantSwitch] = [records.get(trial), trial.mutant?.mutantSwitch];
      if (record?.routes?.length) this.results.routes = record.routes;
      // A trial that missed its mutant can differ only by chance.
      const isValid = mutantSwitch === undefined || record?.hits.includes(mutantSwitch);
      this.results.add(trial.candidate, trial.mutant, isValid ? record : undefined);
    }
    return records.size > 0;
  }

  private countReachedProbes(): number {
    const { results, plan } = this;
    return plan.region.probes.filter(({ id }) => results.candidates.some((each) => results.reaches(each, id)))
      .length;
  }

  /** A mutant that no switch turns on is tried afterwards, so reaching it is all that the rounds can do. */
  private listOpenGoals(): AmplificationGoal[] {
    return this.plan.goals.filter((goal) => {
      if (goal.mutant && this.mustBeWritten(goal.mutant)) return this.listReaching(goal).length === 0;
      const best = this.findBest(goal);
      if (!best) return true;
      const rounds = this.roundsSinceClosed.get(goal) ?? 0;
      this.roundsSinceClosed.set(goal, rounds + 1);
      const isIndirect = this.results.findEvidence(best, goal)?.isIndirect === true;
      return isIndirect && goal.ownMutants.length > 0 && rounds <= ROUNDS_AFTER_INDIRECT;
    });
  }

  /** The simplest variant that closes the goal, by a direct assertion if any does. */
  private findBest(goal: AmplificationGoal): Candidate | undefined {
    const { results } = this;
    const reaching = this.listReaching(goal);
    const isDirect = (candidate: Candidate): boolean => {
      const evidence =
        results.listTriedMutants(candidate).length > 0 && results.findEvidence(candidate, goal);
      return Boolean(evidence && !evidence.isIndirect);
    };
    return reaching.find(isDirect) ?? reaching.find((candidate) => results.findEvidence(candidate, goal));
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
      .sort((a, b) => computeCandidateCost(a, results) - computeCandidateCost(b, results));
  }

  /** Each group of trials is about one variant, and is taken whole. */
  private takeNewTrials(required: PlannedTrial[], groups: PlannedTrial[][], limit: number): PlannedTrial[] {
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

  /** Tries the goal's mutant on the variants that reach it. In the first round, all `starts` are assumed to reach it. */
  private planRetests(goal: AmplificationGoal, starts: Candidate[] | undefined): PlannedTrial[][] {
    const { mutant } = goal;
    if (mutant?.mutantSwitch === undefined) return [];
    return (starts ?? this.listReaching(goal))
      .filter((candidate) => !this.results.hasTried(candidate, mutant))
      .slice(0, MAX_RETESTS)
      .map((candidate) => [withMutant(candidate, mutant)]);
  }

  /** A variant may differ from its mutant only by a random id, which a second run without the mutant shows. */
  private planRepeats(): PlannedTrial[] {
    const best = this.plan.goals.flatMap((goal) => (goal.mutant ? (this.findBest(goal) ?? []) : []));
    return [...new Set(best)]
      .filter((candidate) => this.results.countRuns(candidate) === 1)
      .map((candidate) => ({ candidate }));
  }

  /** For uncovered code that a variant reaches without asserting on it. */
  private async planOtherSeeds(goal: AmplificationGoal): Promise<PlannedTrial[][]> {
    const best = this.findBest(goal);
    if (!best) return [];
    const mutants = listMutantsToNotice(best, goal, this.plan, this.results).filter((each) =>
      goal.ownMutants.includes(each),
    );
    return (await listWithOtherSeeds(best)).map((candidate) => [
      { candidate },
      ...mutants.map((mutant) => withMutant(candidate, mutant)),
    ]);
  }

  /** In the first round nothing is known yet, so `firstParents` are taken to reach the goal. */
  private async planEdits(
    goal: AmplificationGoal,
    firstParents: Candidate[] | undefined,
  ): Promise<PlannedTrial[][]> {
    const { results } = this;
    const mutant = goal.mutant?.mutantSwitch === undefined ? undefined : goal.mutant;
    const variations: (Variation & { isReaching: boolean })[] = [];
    for (const [rank, parent] of (firstParents ?? chooseParents(goal, this.plan, results)).entries()) {
      const [record, writer] = [results.getRecord(parent), this.writers.get(parent.file)];
      if (!writer) continue;
      const isEntered = goal.path.some((probe) => results.reaches(parent, probe));
      // With goals in several functions, the region holds the others too.
      const isInFunction = goal.enclosingFunction?.subject?.isRegistered
        ? isEntered
        : listRegionHits(parent, this.plan, results).length > 0;
      const calls = record
        ? [
            ...listInnerFunctionCalls(parent, record, goal, writer),
            ...(isEntered && rank > 0 ? [] : listTargetCalls(parent, record, goal.target, writer)).map(
              ({ candidate, cost }) => ({ candidate, cost: cost + (isEntered ? COSTS.generic : 0) }),
            ),
            ...(isInFunction ? [] : await listRouteRequests(parent, record, results.routes, goal, writer)),
          ]
        : [];
      // For a test that does not enter the function, a new call is more likely to help than an edit.
      const editPenalty = calls.length > 0 && !isInFunction ? COSTS.unnamedHint : 0;
      const edits = (await new CandidateVariations(parent, goal.guide, writer).list(record)).map(
        ({ candidate, cost }) => ({ candidate, cost: cost + editPenalty }),
      );
      const isReaching = firstParents !== undefined || results.reaches(parent, goal.probe);
      variations.push(
        ...[...calls, ...edits].map(({ candidate, cost }) => ({
          candidate: { ...candidate, editCost: candidate.editCost + Math.max(cost, 0) },
          cost: cost + rank / 2,
          isReaching,
        })),
      );
    }
    return variations
      .sort((a, b) => a.cost - b.cost)
      .map(({ candidate, isReaching }) => [
        { candidate },
        ...(mutant && isReaching ? [withMutant(candidate, mutant)] : []),
      ]);
  }

  private async planShortening(): Promise<PlannedTrial[][]> {
    const best = new Set(this.plan.goals.flatMap((goal) => this.findBest(goal) ?? []));
    const checked = [...best].filter((candidate) => this.results.listTriedMutants(candidate).length > 0);
    return (await Promise.all(checked.map((candidate) => planShortening(candidate, this.results)))).flat();
  }

  /**
   * Tries the mutants of uncovered code on the simplest variants that reach it by different paths, until one notices
   * them. Each also runs again without a mutant, which shows what differs from run to run.
   */
  private planUncoveredMutants(): PlannedTrial[] {
    const { results, plan } = this;
    return plan.goals.flatMap((goal) => {
      if (goal.mutant) return [];
      const best = this.findBest(goal);
      if (best && !results.findEvidence(best, goal)?.isIndirect) return [];
      const byPath = groupBy(this.listReaching(goal), (candidate) =>
        listRegionHits(candidate, plan, results).sort().join(),
      );
      return [...byPath.values()]
        .map(([candidate]) => ({
          candidate,
          mutants: listMutantsToNotice(candidate, goal, plan, results).filter(
            (mutant) => !results.hasTried(candidate, mutant),
          ),
        }))
        .filter(({ mutants }) => mutants.length > 0)
        .slice(0, MAX_PATHS_PER_ROUND)
        .flatMap(({ candidate, mutants }) => [
          { candidate },
          ...mutants.map((mutant) => withMutant(candidate, mutant)),
        ]);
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
