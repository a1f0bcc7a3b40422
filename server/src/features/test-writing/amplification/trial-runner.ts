// Runs a batch of trials in one start of the project's test command, and keeps their records.
import type { ProjectTree } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import type { Mutant } from '../../../model/mutant';
import type { Probe, Suite } from '../../../model/run';
import type { FileWrite } from '../../../model/runtime/run-protocol';
import { TRIAL_NAME, type TrialRecord } from '../../../model/runtime/trial-protocol';
import { withFileText } from '../../../workspace/files/edit-tree';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import type { ProjectSession } from '../../function-analysis/project-session';
import { applyMutants } from '../../mutation/cold-worker';
import { type Candidate, withSyntax } from './choose-seeds';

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

export class TrialRunner {
  /** The median time of a trial, once one has run. */
  trialMs: number | undefined;
  /** Why the latest run had no trial at all. */
  failure: string | undefined;
  private nextId = 1;

  constructor(
    private readonly setup: TrialSetup,
    private readonly session: ProjectSession,
  ) {}

  /**
   * A trial that did not end has no record. A `writtenMutant` is one that no switch can turn on: it is written into its
   * file, which then has no probes.
   */
  async run(
    trials: PlannedTrial[],
    expectedMs: number,
    writtenMutant?: Mutant,
  ): Promise<Map<PlannedTrial, TrialRecord>> {
    const { suite, probes, allowedWrites, usualRunMs } = this.setup;
    const drafts = trials.map((trial) => ({
      trial,
      id: this.nextId++,
      mutantSwitch: trial.mutantSwitch,
      variant: trial.candidate,
    }));
    const byFile = groupBy(drafts, ({ variant }) => variant.file);
    let tree = writtenMutant ? applyMutants(this.setup.tree, [writtenMutant]) : this.setup.tree;
    for (const [file, own] of byFile) {
      const { amplification } = getTestWriting(file.context.file);
      tree = withFileText(
        tree,
        file.context.file,
        await withSyntax(file, (syntax) => amplification.renderTrials(syntax, own)),
      );
    }

    const files = [...byFile.keys()].map(({ context }) => context.file);
    const scenario = { kind: 'trials', files, probes: writtenMutant ? [] : probes, allowedWrites } as const;
    const timeoutMs = Math.max(MIN_TIMEOUT_MS, TIME_FACTOR * (usualRunMs + expectedMs));
    const run = await this.session.executor.run(suite, tree, scenario, { timeoutMs });

    const durations = run.results
      .flatMap(({ name, durationMs }) => (TRIAL_NAME.test(name) ? (durationMs ?? []) : []))
      .sort((a, b) => a - b);
    this.trialMs = durations[Math.floor(durations.length / 2)] ?? this.trialMs;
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
}
