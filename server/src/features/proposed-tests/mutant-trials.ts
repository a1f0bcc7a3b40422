// Tries the proposed tests on mutants. The original and the mutant always stand in the same text, with one of them
// switched on, so a test can tell them apart only by what they do.
import { findToolchain } from '../../execution/runners/registry';
import { querySyntax } from '../../languages/registry';
import { applyMutation } from '../../languages/test-proof/proof-syntax';
import { findProofSyntax } from '../../languages/test-proof/registry';
import type { ProjectTree } from '../../model/change';
import type { Mutant, MutantKill } from '../../model/mutant';
import { testKey, withoutTests } from '../../model/run';
import { listTestFiles, type TestId } from '../../model/test';
import { withFileText } from '../../workspace/files/edit-tree';
import type { LocatedMutant } from '../mutation/mutant-site';
import { MutantTester } from '../mutation/mutant-tester';
import { placeSwitches, WarmWorker } from '../mutation/warm-worker';
import { ProposalRejection } from './proof-result';
import { createUnreliableRejection, type ProposalRunner } from './proposal-runner';

export type MutantTrial =
  | { kind: 'caught'; test: TestId }
  /** `crashed`: a test failed through an error or a timeout, and no assertion did. */
  | { kind: 'survived' | 'crashed' | 'undecided' };

const ALONE = 'alone';

function judgeKills(kills: MutantKill[], tests: TestId[]): MutantTrial {
  const keys = new Set(tests.map(testKey));
  const own = kills.filter(({ test }) => keys.has(testKey(test)) || test.name === '');
  const byAssertion = own.find(({ test, by }) => by === 'assertion' && test.name !== '');
  if (byAssertion) return { kind: 'caught', test: byAssertion.test };
  return { kind: own.length > 0 || kills.length === 0 ? 'crashed' : 'survived' };
}

export class MutantTrials {
  /** How many mutants needed a new start of the command. */
  coldTrialCount = 0;
  private readonly trials = new Map<string, MutantTrial>();

  private constructor(
    private readonly runner: ProposalRunner,
    /** Undefined if the test runner cannot be kept alive. */
    private readonly warm: MutantTester | undefined,
  ) {}

  /** `runsAtImport` is true if one of the mutants does. */
  static async start(
    runner: ProposalRunner,
    mutants: LocatedMutant[],
    runsAtImport: boolean,
  ): Promise<MutantTrials> {
    const { executor, tree, baseline, tests } = runner;
    const session = baseline.runner?.session;
    if (!session) return new MutantTrials(runner, undefined);
    const switches = await placeSwitches(
      mutants.filter(({ file }) => findToolchain(file)?.language === baseline.runner?.language),
      tree,
    );
    const reloads = runsAtImport && session.forks;
    const worker = new WarmWorker(executor, {
      tree,
      baseline,
      switches,
      files: listTestFiles(tests),
      reloads,
    });
    return new MutantTrials(runner, new MutantTester(worker, baseline));
  }

  /** The last test goes first, since a runner that is kept alive may keep what a test leaves for the later ones. */
  async checkEachPassesAlone(tests: TestId[]): Promise<void> {
    const { runner, warm } = this;
    for (const test of tests.toReversed()) {
      const limits = { timeoutMs: runner.baseline.limits.timeoutMs, maxHits: Number.MAX_SAFE_INTEGER };
      const { kind } = (await warm?.worker.attempt([], [test], limits))?.outcome ?? {};
      if (kind === 'failed') throw createUnreliableRejection(test, ALONE);
      if (kind === 'passed') continue;
      await this.stop();
      const run = await runner.runGuarded([test]);
      runner.checkPassesAgain(run, ALONE, [test]);
      const canPickTests = withoutTests(run.results, [test]).every(({ outcome }) => outcome === 'skipped');
      if (!canPickTests) return;
    }
  }

  async test(mutant: LocatedMutant, tests: TestId[]): Promise<MutantTrial> {
    const key = [mutant.id, ...tests.map(testKey)].join('\n');
    const trial =
      this.trials.get(key) ?? (await this.testWarm(mutant, tests)) ?? (await this.testCold(mutant, tests));
    this.trials.set(key, trial);
    return trial;
  }

  async stop(): Promise<void> {
    await this.warm?.worker.stop();
  }

  private async testWarm(mutant: LocatedMutant, tests: TestId[]): Promise<MutantTrial | undefined> {
    const outcome = await this.warm?.test(mutant, tests);
    if (!outcome) return undefined;
    if (outcome.status === 'killed') return judgeKills(outcome.kills ?? [], tests);
    return { kind: outcome.status === 'survived' ? 'survived' : 'crashed' };
  }

  private async testCold(mutant: Mutant, tests: TestId[]): Promise<MutantTrial> {
    const { runner } = this;
    this.coldTrialCount++;
    // A run resets the copy in which the live runner works.
    await this.stop();
    const attempt = async (isMutantOn: boolean, picked: TestId[]): Promise<MutantTrial> => {
      const run = await runner.runGuarded(picked, await this.writeBothVersions(mutant, isMutantOn));
      const outcome = runner.baseline.classify(run, picked);
      if (outcome.kind === 'failed') return judgeKills(outcome.kills ?? [], picked);
      if (outcome.kind === 'inconclusive') return { kind: 'undecided' };
      return { kind: outcome.kind === 'passed' ? 'survived' : 'crashed' };
    };
    const first = await attempt(true, tests);
    if (first.kind !== 'caught') return first;
    if ((await attempt(true, [first.test])).kind !== 'caught') return { kind: 'undecided' };
    const control = await attempt(false, [first.test]);
    if (control.kind !== 'caught') return control.kind === 'survived' ? first : { kind: 'undecided' };
    throw new ProposalRejection(
      'reads-source',
      `${first.test.name} also fails when only the text of ${mutant.file} changes, and not what it does. Call the code, and assert on what it does.`,
    );
  }

  private async writeBothVersions(mutant: Mutant, isMutantOn: boolean): Promise<ProjectTree> {
    const { tree } = this.runner;
    const { file } = mutant;
    const text = tree.readText(file) ?? '';
    const syntax = findProofSyntax(file);
    if (!syntax) return isMutantOn ? withFileText(tree, file, applyMutation(text, mutant)) : tree;
    const written = await querySyntax(file, text, (_language, root) =>
      syntax.writeBothVersions(root, text, mutant, isMutantOn),
    );
    return withFileText(tree, file, findToolchain(file)?.disableTypeChecks?.(file, written) ?? written);
  }
}
