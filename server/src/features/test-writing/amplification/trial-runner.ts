// Runs batches of trials, in a runner that stays alive where that saves time, and keeps their records.
import { SelectionRunner } from '../../../execution/sessions/selection-runner';
import { findDescendants } from '../../../languages/shared/syntax/nodes';
import type { TrialDraft } from '../../../languages/shared/test-writing/amplification/amplification-support';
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

export interface PlannedTrial {
  candidate: Candidate;
  /** The id of the switch that is on. */
  mutantSwitch?: number;
}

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
    this.selectionRunner = new SelectionRunner(setup.suite);
  }

  stop(): Promise<void> {
    return this.selectionRunner.stop();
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
    const drafts = trials.map((trial) => ({
      trial,
      id: this.nextId++,
      mutantSwitch: trial.mutantSwitch,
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
    const run = await this.runFiles(tree, files, writtenMutant ? [] : probes, timeoutMs, drafts[0]?.id ?? 0);

    const durations = run.results
      .flatMap(({ name, durationMs }) => (TRIAL_NAME.test(name) ? (durationMs ?? []) : []))
      .sort((a, b) => a - b);
    // A test's own duration leaves out its fixtures.
    const meanMs = (run.durationMs - usualRunMs) / (run.trials.length || 1);
    this.trialMs = Math.max(durations[Math.floor(durations.length / 2)] ?? this.trialMs ?? 1, meanMs);
    this.failure =
      run.trials.length === 0
        ? (run.results.find(({ failure }) => failure)?.failure?.output ?? run.output)
        : undefined;
    const records = new Map(run.trials.map((record) => [record.id, record]));
    return new Map(
      drafts.flatMap(({ trial, id }) => {
        const record = records.get(id);
        return record ? [[trial, record] as const] : [];
      }),
    );
  }

  /** A runner that forks imports the project anew for each request, which saves little. */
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
    const version = { executor, tree, probes, allowedWrites, trials: true };
    const tests = files.map((file) => ({ file, name: '' }));
    const run = selectionRunner.forks
      ? undefined
      : await selectionRunner.runInSession(version, tests, timeoutMs, executor.signal);
    // A session runs the trials of its first request again if the command builds the tests.
    if (run?.trials.some(({ id }) => id >= firstId)) return run;
    await selectionRunner.disableSession();
    return executor.run(suite, tree, { kind: 'trials', files, probes, allowedWrites }, { timeoutMs });
  }
}
