// Searches for inputs that meet a set of goals, as a coverage-guided fuzzer does: it keeps each input that behaves in
// a new way, and tries variations of the inputs that it kept.
import type { TestInput } from '../../../languages/shared/test-writing/test-input';
import { toEqualityKey } from '../../../model/runtime/value';
import { selectGreedyCover } from '../../function-analysis/set-cover';
import { describeCallProblem, type InputTester, type SearchGoal, type TestedInput } from './input-tester';
import type { SearchBudget } from './search-request';
import { compareInputCost, computeInputCost } from './values/input-cost';
import { InputVariations, interleave, shrinkInput } from './values/input-variations';
import type { SeedPool } from './values/seed-pool';
import { extractComparisonHints } from './values/value-variations';

interface CorpusEntry {
  tested: TestedInput;
  /** The variations that have not been tried yet. They are generated when the entry is first varied. */
  pendingVariations?: TestInput[];
  timesVaried: number;
}

const FIRST_BATCH_SIZE = 40;
const MAX_BATCH_SIZE = 320;
const INPUTS_VARIED_PER_ROUND = 8;
const MAX_SHRINK_ROUNDS = 8;
const MAX_SHRINK_CANDIDATES = 60;
/** For a mutant that only crashes, the search looks this many more rounds for an input that fails an assertion. */
const EXTRA_ROUNDS_AFTER_CRASH = 2;
const CRASH_PENALTY = 1000;
const RAISED_ERROR_PENALTY = 2;

function isBetterInput(goal: SearchGoal, candidate: TestedInput, best: TestedInput | undefined): boolean {
  const computeCost = ({ input, metGoals, pinnableOutcome }: TestedInput): number =>
    computeInputCost(input) +
    (metGoals.get(goal)?.by === 'crash' ? CRASH_PENALTY : 0) +
    (pinnableOutcome?.kind === 'raised' ? RAISED_ERROR_PENALTY : 0);
  return candidate.metGoals.has(goal) && (!best || computeCost(candidate) < computeCost(best));
}

/** Sums up the form of a call, the probes that it hit, how each comparison came out, and how the call ended. */
function computeBehaviorSignature({ input, observation }: TestedInput): string {
  const { hits, notes: operands, ending: outcome } = observation;
  const comparisons = operands.map(([id, right], index) => {
    const [previousId, left] = operands[index - 1] ?? [];
    if (previousId !== id - 1 || !left) return '';
    if (left.kind === 'number' && right.kind === 'number') {
      return `${id}${Math.sign(left.value - right.value)}`;
    }
    return `${id}${String(toEqualityKey(left) === toEqualityKey(right))}`;
  });
  const form = [input.args.length, input.steps.length, input.args.some(({ isForeign }) => isForeign)];
  return [
    input.callable.id,
    outcome.kind,
    ...form,
    ...hits.toSorted(),
    ...[...new Set(comparisons)].sort(),
  ].join();
}

/** Prefers an input that came near to one of `goals`, can be pinned, is simple, and has been varied little. */
function scoreForVariation({ tested, timesVaried }: CorpusEntry, goals: SearchGoal[]): number {
  // Probes are numbered in source order, so the last hit before a goal's probe shows how near the input came.
  const computeNearness = ({ probe }: SearchGoal): number =>
    Math.max(0, ...tested.observation.hits.filter((hit) => hit <= probe).map((hit) => hit / probe));
  const nearness = Math.max(...goals.map(computeNearness));
  return (
    nearness + (tested.pinnableOutcome ? 0.5 : 0) - computeInputCost(tested.input) / 100 - timesVaried / 10
  );
}

export class GuidedFuzzer {
  /** The best input for each goal that has been met. */
  readonly bestInputs = new Map<SearchGoal, TestedInput>();
  /** The goals whose probe some pinnable input has hit. */
  readonly reachedGoals = new Set<SearchGoal>();
  /** The goals that were met by an input whose result varies, each with a sentence that says so. */
  readonly dropReasons = new Map<SearchGoal, string>();
  hasTimedOut = false;
  private firstTested: TestedInput | undefined;
  private hasPinnableOutcome = false;
  private readonly seenInputKeys = new Set<string>();
  private readonly seenSignatures = new Set<string>();
  private readonly exemptFromShrinking = new Set<TestedInput>();
  private readonly roundsSinceMet = new Map<SearchGoal, number>();

  constructor(
    private readonly inputTester: InputTester,
    private readonly seedPool: SeedPool,
    private readonly goals: SearchGoal[],
  ) {}

  get openGoals(): SearchGoal[] {
    return this.goals.filter((goal) => {
      const difference = this.bestInputs.get(goal)?.metGoals.get(goal);
      if (!difference) return true;
      return difference.by === 'crash' && (this.roundsSinceMet.get(goal) ?? 0) <= EXTRA_ROUNDS_AFTER_CRASH;
    });
  }

  /** If no call could be pinned, what went wrong with the first. Completes a sentence that starts with "it". */
  get firstCallProblem(): string | undefined {
    if (this.hasPinnableOutcome || !this.firstTested) return undefined;
    return (
      describeCallProblem(this.firstTested.observation.ending) ?? 'gives nothing that a test could assert'
    );
  }

  /** `userInputs` are tried first, and are never shrunk. */
  async explore(userInputs: TestInput[], seeds: TestInput[], budget: SearchBudget): Promise<void> {
    const callLimit = this.inputTester.callCount + budget.calls;
    const deadline = performance.now() + budget.ms;
    const corpus: CorpusEntry[] = [];
    // Inputs that did nothing new get a smaller share of each batch: a second variation may succeed where one did not.
    const secondaryCorpus: CorpusEntry[] = [];
    const runRound = async (inputs: TestInput[]): Promise<TestedInput[]> => {
      const results = await this.testAndKeepBest(inputs, this.openGoals);
      const useful = results.filter((tested) => this.inputTester.hasHitsBeyondImport(tested));
      for (const tested of useful.sort((a, b) => compareInputCost(a.input, b.input))) {
        const signature = computeBehaviorSignature(tested);
        (this.seenSignatures.has(signature) ? secondaryCorpus : corpus).push({ tested, timesVaried: 0 });
        this.seenSignatures.add(signature);
      }
      for (const goal of this.bestInputs.keys()) {
        this.roundsSinceMet.set(goal, (this.roundsSinceMet.get(goal) ?? 0) + 1);
      }
      return results;
    };

    const userResults = await runRound(this.takeUnseenInputs(userInputs, Infinity));
    for (const tested of userResults) this.exemptFromShrinking.add(tested);
    const pendingSeeds = [...seeds];
    let size = FIRST_BATCH_SIZE;
    while (this.openGoals.length > 0 && this.inputTester.callCount < callLimit) {
      this.hasTimedOut ||= performance.now() > deadline;
      const batch = [
        ...this.takeUnseenInputs(pendingSeeds, size),
        ...this.takeVariations(corpus, size),
        ...this.takeVariations(secondaryCorpus, size / 4),
      ];
      if (batch.length === 0 || performance.now() > deadline) break;
      await runRound(batch);
      size = Math.min(2 * size, MAX_BATCH_SIZE);
    }
  }

  /** Replaces each best input by simpler ones, for as long as they still meet its goals. */
  async shrink(): Promise<void> {
    for (let round = 0; round < MAX_SHRINK_ROUNDS; round++) {
      for (const tested of new Set(this.bestInputs.values())) {
        if (this.exemptFromShrinking.has(tested)) continue;
        this.exemptFromShrinking.add(tested);
        const goals = this.goals.filter((goal) => this.bestInputs.get(goal) === tested);
        const simpler = shrinkInput(tested.input, this.seedPool)
          .filter((input) => computeInputCost(input) < computeInputCost(tested.input))
          .sort(compareInputCost);
        await this.testAndKeepBest(simpler.slice(0, MAX_SHRINK_CANDIDATES), goals);
      }
    }
  }

  /** Chooses few inputs that together meet all the goals that were met. Each goal is assigned to one of them. */
  async selectCoveringInputs(): Promise<TestedInput[]> {
    const goals = [...this.bestInputs.keys()];
    const best = [...this.bestInputs.values()];
    const inputs = [...new Set(best)].map(({ input }) => input);
    // So far an input was tested only against the goals that were open at the time, and it may meet others.
    const retested = goals.length > 1 ? await this.inputTester.testInputs(inputs, goals) : [];
    const hasSameOutcome = ({ input, pinnableOutcome }: TestedInput): boolean =>
      best.some(
        (earlier) =>
          earlier.input === input &&
          JSON.stringify(earlier.pinnableOutcome) === JSON.stringify(pinnableOutcome),
      );
    // A crash does not count for a goal whose best input fails an assertion.
    const listGoals = ({ metGoals }: TestedInput): SearchGoal[] =>
      goals.filter((goal) => {
        const by = metGoals.get(goal)?.by;
        return (
          by === 'assertion' || (by !== undefined && by === this.bestInputs.get(goal)?.metGoals.get(goal)?.by)
        );
      });
    const candidates = [...retested.filter(hasSameOutcome), ...best];
    const cover = selectGreedyCover(candidates, listGoals, ({ input }) => computeInputCost(input));
    return cover.map(({ candidate, added }) => ({
      ...candidate,
      metGoals: new Map([...candidate.metGoals].filter(([goal]) => added.has(goal))),
    }));
  }

  private async testAndKeepBest(inputs: TestInput[], goals: SearchGoal[]): Promise<TestedInput[]> {
    const results = await this.inputTester.testInputs(
      inputs.filter((input) => this.seedPool.hasRightTypes(input)),
      goals,
    );
    const improvements = new Map<SearchGoal, TestedInput>();
    for (const tested of results) {
      for (const goal of goals) {
        if (tested.pinnableOutcome && tested.observation.hits.includes(goal.probe)) {
          this.reachedGoals.add(goal);
        }
        const best = improvements.get(goal) ?? this.bestInputs.get(goal);
        if (isBetterInput(goal, tested, best)) improvements.set(goal, tested);
      }
    }
    const nondeterministic = await this.inputTester.findNondeterministic([...new Set(improvements.values())]);
    for (const [goal, tested] of improvements) {
      const reason = nondeterministic.get(tested);
      if (reason) this.dropReasons.set(goal, `${tested.input.callable.name} ${reason}.`);
      else this.bestInputs.set(goal, tested);
    }
    this.firstTested ??= results[0];
    this.hasPinnableOutcome ||= results.some(({ pinnableOutcome }) => pinnableOutcome);
    // A function that attempted a side effect gets no test, not even for an input on which it had none.
    for (const [goal, { input }] of this.bestInputs) {
      if (this.inputTester.hasSideEffects(input.callable)) this.bestInputs.delete(goal);
    }
    return results;
  }

  /** Removes inputs from the front of `queue` until it has found `count` that were not tried before. */
  private takeUnseenInputs(queue: TestInput[], count: number): TestInput[] {
    const taken: TestInput[] = [];
    while (taken.length < count) {
      const input = queue.shift();
      if (!input) break;
      if (this.inputTester.declineReasons.has(input.callable)) continue;
      const key = this.inputTester.evaluator.computeInputKey(input);
      if (!this.seenInputKeys.has(key)) taken.push(input);
      this.seenInputKeys.add(key);
    }
    return taken;
  }

  /** Takes about `count` untried variations of the most promising entries. */
  private takeVariations(corpus: CorpusEntry[], count: number): TestInput[] {
    const { openGoals } = this;
    const chosen = corpus
      .filter(({ pendingVariations }) => pendingVariations?.length !== 0)
      .map((entry) => ({ entry, score: scoreForVariation(entry, openGoals) }))
      .sort((a, b) => b.score - a.score)
      .slice(0, INPUTS_VARIED_PER_ROUND);
    const variationsByEntry = chosen.map(({ entry }) => {
      const { input, observation } = entry.tested;
      entry.timesVaried++;
      entry.pendingVariations ??= new InputVariations(
        this.seedPool,
        extractComparisonHints(observation),
      ).generate(input);
      return this.takeUnseenInputs(entry.pendingVariations, Math.ceil(count / chosen.length));
    });
    const inputs = interleave(variationsByEntry);
    return inputs.length === 0 && chosen.length > 0 ? this.takeVariations(corpus, count) : inputs;
  }
}
