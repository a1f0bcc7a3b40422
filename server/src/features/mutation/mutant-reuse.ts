// Stores the outcomes of mutants, and finds those that still hold. All do while the suites' inputs are unchanged.
// The kills also do when tests have only been added.
import type { BaselineRuns } from '../../execution/baseline';
import { InputChanges } from '../../execution/reuse/input-changes';
import { digestValue } from '../../execution/reuse/reuse-store';
import {
  addUsedInputs,
  type FinishedRun,
  type InputSet,
  listInputSets,
  type RunInputs,
} from '../../execution/reuse/run-inputs';
import type { RunReuse } from '../../execution/reuse/run-reuse';
import type { RunDependencies } from '../../execution/reuse/stored-run';
import type { TestExecutor } from '../../execution/test-executor';
import type { ProjectTree } from '../../model/change';
import type { Mutant, MutantOutcome } from '../../model/mutant';
import { type Suite, testKey, type TestRun } from '../../model/run';
import { hasTestName } from '../../workspace/files/path-patterns';
import { onlyAddsTests } from './added-tests';

interface StoredMutants {
  /** Of each suite's run without a mutant, and of its runs with one. */
  dependencies: RunDependencies[];
  testTexts: Map<string, string>;
  /** By `toMutantKey`. */
  outcomes: Map<string, { outcome: MutantOutcome; coveringTests: string[] }>;
}

interface MeasuredSuite extends RunDependencies {
  suite: Suite;
  run: TestRun;
}

const toMutantKey = ({ id, file, span, replacement }: Mutant): string =>
  digestValue([id, file, span, replacement]);

/** An error or a time limit may be the machine's doing. An endless loop is found by counting. */
function isRepeatable(outcome: MutantOutcome): boolean {
  if (outcome.status === 'timeout') return outcome.isEndlessLoop === true;
  return outcome.status === 'killed' || (outcome.status === 'survived' && !outcome.flakyTests?.length);
}

/** A kill depends on the test that made it, and any other outcome on all tests. */
function listInputs(inputs: RunInputs, outcome: MutantOutcome): InputSet[] {
  const file = outcome.status === 'killed' ? outcome.killer?.file : undefined;
  const own = file ? inputs.byTestFile.get(file) : undefined;
  return own ? [inputs.shared, own] : listInputSets(inputs);
}

export class MutantReuse {
  private readonly passingTests: Set<string>;

  private constructor(
    private readonly reuse: RunReuse,
    private readonly key: string,
    private readonly tree: ProjectTree,
    private readonly suites: MeasuredSuite[],
  ) {
    const results = suites.flatMap(({ run }) => run.results);
    this.passingTests = new Set(results.filter(({ outcome }) => outcome === 'passed').map(testKey));
  }

  /** Undefined if reuse is off, or if the inputs of some suite are unknown. */
  static async open(
    tree: ProjectTree,
    baselines: BaselineRuns[],
    { settings }: TestExecutor,
  ): Promise<MutantReuse | undefined> {
    const { reuse, findsAllKills = false, expectedFailures = [] } = settings;
    if (!reuse) return undefined;
    const suites = [];
    for (const { suite, run } of baselines) {
      const dependencies = await reuse.findDependencies(suite, tree);
      if (!dependencies) return undefined;
      suites.push({ ...dependencies, suite, run });
    }
    const environments = suites.map(({ environment }) => environment);
    const key = digestValue(['mutants', environments, findsAllKills, expectedFailures.map(testKey).sort()]);
    return new MutantReuse(reuse, key, tree, suites);
  }

  async findOutcomes<Found extends Mutant>(mutants: Found[]): Promise<Map<Found, MutantOutcome>> {
    const found = new Map<Found, MutantOutcome>();
    for (const stored of this.reuse.store.read<StoredMutants>(this.key)) {
      const known = mutants.flatMap((mutant) => {
        const entry = found.has(mutant) ? undefined : stored.outcomes.get(toMutantKey(mutant));
        // A new test may keep the old ones from reaching the code, by a stub that it leaves behind or by `.only`.
        const covering = new Set(mutant.tests.map(testKey));
        const isReached = entry?.coveringTests.every((key) => covering.has(key));
        return entry && isReached && this.doesKillerPass(entry.outcome)
          ? { mutant, outcome: entry.outcome }
          : [];
      });
      const stillHolds = known.length > 0 ? await this.createOutcomeCheck(stored) : undefined;
      for (const { mutant, outcome } of known) if (stillHolds?.(outcome)) found.set(mutant, outcome);
      if (found.size === mutants.length) break;
    }
    this.reuse.counts.mutants += found.size;
    return found;
  }

  addInputs(suite: Suite, finished: FinishedRun): void {
    for (const each of this.suites)
      if (each.suite === suite) each.inputs = addUsedInputs(each.inputs, finished);
  }

  /** For the mutants that have just run. Only for a job that ran to its end, since a later run may revoke an outcome. */
  save(outcomes: Map<Mutant, MutantOutcome>): void {
    const repeatable = [...outcomes].filter(([, outcome]) => isRepeatable(outcome));
    const stored: StoredMutants = {
      dependencies: this.suites.map(({ state, inputs }) => ({ state, inputs })),
      testTexts: new Map(this.listTestFiles().map((file) => [file, this.tree.readText(file) ?? ''])),
      outcomes: new Map(
        repeatable.map(([mutant, outcome]) => [
          toMutantKey(mutant),
          { outcome, coveringTests: mutant.tests.map(testKey) },
        ]),
      ),
    };
    const name = digestValue([
      this.suites.map(({ state }) => [...state.files]),
      [...outcomes.keys()].map(toMutantKey),
    ]);
    this.reuse.store.write(this.key, name, stored);
  }

  private doesKillerPass(outcome: MutantOutcome): boolean {
    const killer = outcome.status === 'killed' ? outcome.killer : undefined;
    return !killer?.name || this.passingTests.has(testKey(killer));
  }

  private listTestFiles(): string[] {
    return this.suites.flatMap(({ run }) => [...run.collected]);
  }

  private async createOutcomeCheck(
    stored: StoredMutants,
  ): Promise<((outcome: MutantOutcome) => boolean) | undefined> {
    const checks: ((outcome: MutantOutcome) => boolean)[] = [];
    for (const [index, { state, run }] of this.suites.entries()) {
      const before = stored.dependencies[index];
      if (!before) return undefined;
      const added = await this.listTestAdditions(new InputChanges(before.state, state, this.tree), stored);
      const changes = new InputChanges(before.state, state, this.tree, added);
      if (!changes.isHarmlessIfUnused(run.started)) return undefined;
      const affected = new Set(listInputSets(before.inputs).filter((inputs) => changes.affects(inputs)));
      checks.push(
        (outcome) =>
          (added.length === 0 || outcome.status === 'killed') &&
          !listInputs(before.inputs, outcome).some((inputs) => affected.has(inputs)),
      );
    }
    return (outcome) => checks.every((check) => check(outcome));
  }

  /** The new test files with their folders, and the test files that have only gained tests. */
  private async listTestAdditions(changes: InputChanges, { testTexts }: StoredMutants): Promise<string[]> {
    const testFiles = new Set(this.listTestFiles());
    const changed = changes.paths.filter((file) => testFiles.has(file) && hasTestName(file));
    const additions: string[] = [];
    for (const file of changed) {
      const before = testTexts.get(file);
      const isAddition = changes.isEdited(file)
        ? before !== undefined && (await onlyAddsTests(file, before, this.tree.readText(file) ?? ''))
        : true;
      if (isAddition) additions.push(file);
    }
    const holdsAddition = (folder: string): boolean =>
      additions.some((file) => file.startsWith(`${folder}/`));
    return [...additions, ...changes.paths.filter(holdsAddition)];
  }
}
