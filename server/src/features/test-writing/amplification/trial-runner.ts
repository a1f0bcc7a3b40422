// Runs batches of trials, in a runner that stays alive where that saves time, and keeps their records.
import { SelectionRunner } from '../../../execution/sessions/selection-runner';
import { findDescendants } from '../../../languages/shared/syntax/nodes';
import type { TrialDraft } from '../../../languages/shared/test-writing/amplification/amplification-support';
import { sendsChange } from '../../../languages/shared/test-writing/amplification/test-variant';
import type { ProjectTree } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import type { Mutant } from '../../../model/mutant';
import type { Probe, Suite, TestRun } from '../../../model/run';
import type { FileWrite } from '../../../model/runtime/run-protocol';
import { TRIAL_NAME, type TrialRecord } from '../../../model/runtime/trial-protocol';
import { withFileText } from '../../../workspace/files/edit-tree';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import type { ProjectSession } from '../../function-analysis/project-session';
import { applyMutants } from '../../mutation/cold-worker';
import { type Candidate, type SeedFile, withSyntax } from './choose-seeds';
import type { MutantTarget } from './plan-amplification';

export interface PlannedTrial {
  candidate: Candidate;
  /** The mutant whose switch is on. */
  mutant?: MutantTarget;
}

export const withMutant = (candidate: Candidate, mutant: MutantTarget): PlannedTrial => ({
  candidate,
  mutant,
});

export interface TrialSetup {
  suite: Suite;
  tree: ProjectTree;
  probes: Probe[];
  /** What the suite writes outside the isolated copy. A trial may write that much and no more. */
  allowedWrites: FileWrite[];
  /** What a run of the nearest tests took. */
  usualRunMs: number;
}

const MIN_TIMEOUT_MS = 20_000;
const TIME_FACTOR = 4;
const OVERRUN_FACTOR = 2;
/** What a runner that is alive takes to load a test file. */
const LOAD_MS = 700;

const describeFailure = ({ results, output }: TestRun): string =>
  results.find(({ failure }) => failure)?.failure?.output ?? output;

/** Leaves out the trials that do not parse, since one of them would keep all others from running. */
async function renderValidTrials(file: SeedFile, trials: TrialDraft[], limitMs: number): Promise<string> {
  const { amplification } = getTestWriting(file.context.file);
  const render = (drafts: TrialDraft[]): Promise<string> =>
    withSyntax(file, (syntax) => amplification.renderTrials(syntax, drafts, limitMs));
  const text = await render(trials);
  const errorOffsets = await withSyntax({ ...file, text }, ({ root }) =>
    root.hasError ? findDescendants(root, ['ERROR']).map(({ startIndex }) => startIndex) : [],
  );
  const invalidIds = errorOffsets.map((offset) =>
    Number(TRIAL_NAME.exec(text.slice(0, offset).match(new RegExp(TRIAL_NAME, 'g'))?.at(-1) ?? '')?.[1]),
  );
  return invalidIds.length > 0 ? render(trials.filter(({ id }) => !invalidIds.includes(id))) : text;
}

export class TrialRunner {
  /** The median time of a trial, once one has run. */
  trialMs: number | undefined;
  /** Why the latest run had no trial at all. */
  failure: string | undefined;
  private nextId = 1;
  private readonly selectionRunner: SelectionRunner;

  constructor(
    private readonly setup: TrialSetup,
    private readonly session: ProjectSession,
  ) {
    this.selectionRunner = new SelectionRunner(setup.suite, true);
  }

  stop(): Promise<void> {
    const { selectionRunner } = this;
    return selectionRunner.usesTrialServer ? selectionRunner.close() : selectionRunner.stop();
  }

  /** A run then costs little more than its trials. */
  get mayStayAlive(): boolean {
    return this.selectionRunner.mayStayAlive;
  }

  /**
   * A trial that did not end has no record. A `writtenMutant` is one that no switch can turn on: it is written into its
   * file, which then has no probes.
   */
  async run(
    trials: PlannedTrial[],
    expectedMs: number,
    writtenMutant?: Mutant,
  ): Promise<Map<PlannedTrial, TrialRecord>> {
    const { probes, usualRunMs } = this.setup;
    // A server in the test file may keep what a request has changed.
    const ordered = trials.toSorted(
      (a, b) => Number(sendsChange(a.candidate)) - Number(sendsChange(b.candidate)),
    );
    const drafts = ordered.map((trial) => ({
      trial,
      id: this.nextId++,
      mutantSwitch: trial.mutant?.mutantSwitch,
      variant: trial.candidate,
    }));
    const byFile = groupBy(drafts, ({ variant }) => variant.file);
    let tree = writtenMutant ? applyMutants(this.setup.tree, [writtenMutant]) : this.setup.tree;
    for (const [file, own] of byFile)
      tree = withFileText(
        tree,
        file.context.file,
        await renderValidTrials(file, own, OVERRUN_FACTOR * expectedMs),
      );

    const files = [...byFile.keys()].map(({ context }) => context.file);
    const timeoutMs = Math.max(MIN_TIMEOUT_MS, TIME_FACTOR * (usualRunMs + expectedMs));
    if (writtenMutant && this.selectionRunner.usesTrialServer) await this.disableSession();
    const run = await this.runFiles(tree, files, writtenMutant ? [] : probes, timeoutMs, drafts[0]?.id ?? 0);

    const durations = run.results
      .flatMap(({ name, durationMs }) => (TRIAL_NAME.test(name) ? (durationMs ?? []) : []))
      .sort((a, b) => a - b);
    // A test's own duration leaves out its fixtures.
    const meanMs = (run.durationMs - (this.mayStayAlive ? LOAD_MS : usualRunMs)) / (run.trials.length || 1);
    this.trialMs = Math.max(durations[Math.floor(durations.length / 2)] ?? this.trialMs ?? 1, meanMs);
    this.failure = run.trials.length === 0 ? describeFailure(run) : undefined;
    const records = new Map(run.trials.map((record) => [record.id, record]));
    return new Map(
      drafts.flatMap(({ trial, id }) => {
        const record = records.get(id);
        return record ? [[trial, record] as const] : [];
      }),
    );
  }

  private async disableSession(): Promise<void> {
    await this.stop();
    await this.selectionRunner.disableSession();
  }

  private async runFiles(
    tree: ProjectTree,
    files: string[],
    probes: Probe[],
    timeoutMs: number,
    firstId: number,
  ): Promise<TestRun> {
    const { selectionRunner } = this;
    const { executor } = this.session;
    const { suite, allowedWrites } = this.setup;
    const version = { executor, tree, probes, allowedWrites };
    const tests = files.map((file) => ({ file, name: '' }));
    const run = this.mayStayAlive
      ? await selectionRunner.runInSession(version, tests, timeoutMs, executor.signal)
      : undefined;
    // A session runs the trials of its first request again if the command builds the tests.
    if (run?.trials.some(({ id }) => id >= firstId)) return run;
    if (run) executor.settings.log(`The live runner ran no trial.\n${describeFailure(run)}`);
    await this.disableSession();
    return executor.run(suite, tree, { kind: 'trials', files, probes, allowedWrites }, { timeoutMs });
  }
}
