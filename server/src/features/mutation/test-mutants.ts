// Schedules mutants: each is tested in every suite that may run it, by the fastest strategy that can decide it.
import { Baseline, type BaselineRuns } from '../../execution/baseline';
import type { TestExecutor } from '../../execution/test-executor';
import { detectLanguage } from '../../languages/detect-language';
import type { ProjectTree } from '../../model/change';
import type { MutantOutcome, TestedMutant } from '../../model/mutant';
import type { ConcurrentRun } from './concurrent-run';
import { KillerCache } from './killer-cache';
import { type MutantListener, MutantPool } from './mutant-pool';
import { MutantReuse } from './mutant-reuse';
import type { LocatedMutant } from './mutant-site';
import { chooseStrategies, createPlainStrategy, type StrategyContext } from './strategies';
import { TestPrioritizer } from './test-prioritizer';

export interface MutationJob {
  tree: ProjectTree;
  baselines: BaselineRuns[];
  mutants: LocatedMutant[];
  jobs: number;
  /** Use the plain strategy alone, and nothing from earlier verifications. */
  plain: boolean;
  concurrentRun?: ConcurrentRun;
  /** For a job that must not replace what is remembered about the ordinary mutants. */
  cacheName?: string;
  progress: (message: string) => void;
  /** Called again when a later run changes the outcome. */
  onTested: (mutant: TestedMutant) => void;
}

/** A suite runs a mutant if it was seen to. Where that could have been missed, any suite of its language may. */
function mayRunMutant(
  { suite, probed, testIndex }: Baseline,
  { file, site }: LocatedMutant,
  isPlain: boolean,
): boolean {
  if (testIndex.isReached(site.probe)) return true;
  const language = suite.projects.find((project) => project.language === detectLanguage(file))?.language;
  if (!language) return false;
  return isPlain || !site.isExact || !probed?.started.has(language) || probed.unobserved.has(language);
}

async function testInSuite(
  mutants: LocatedMutant[],
  context: StrategyContext,
  job: MutationJob,
  executor: TestExecutor,
  listener: MutantListener,
): Promise<void> {
  let pending = mutants;
  for (const strategy of job.plain ? [createPlainStrategy(context)] : chooseStrategies(context)) {
    const accepted = pending.filter((mutant) => strategy.accepts(mutant));
    if (accepted.length === 0) continue;
    const started = performance.now();
    const undecided = await new MutantPool(strategy, context, listener).run(accepted, executor, job.jobs);
    const durationMs = Math.round(performance.now() - started);
    const decided = accepted.length - undecided.length;
    executor.settings.log(
      `The ${strategy.name} method settled ${decided} of ${accepted.length} mutants in ${durationMs} ms.`,
    );
    pending = pending.filter((mutant) => !accepted.includes(mutant) || undecided.includes(mutant));
  }
  for (const mutant of pending) listener.onOutcome(mutant, { status: 'error' });
}

export async function testMutants(job: MutationJob, executor: TestExecutor): Promise<void> {
  const { tree, baselines, mutants, progress, concurrentRun } = job;
  if (mutants.length === 0) return;
  const reuse = job.plain ? undefined : await MutantReuse.open(tree, baselines, executor);
  const reused = (await reuse?.findOutcomes(mutants)) ?? new Map<LocatedMutant, MutantOutcome>();
  const cache = new KillerCache(executor.cachePath(job.cacheName ?? 'mutants'));
  const prioritizer = new TestPrioritizer(cache.killers);
  const tested = new Map<LocatedMutant, MutantOutcome>();
  const inconclusive = new Map<LocatedMutant, MutantOutcome>();
  const started = new Set<LocatedMutant>();

  const onOutcome = (mutant: LocatedMutant, outcome: MutantOutcome): void => {
    // Surviving one suite does not make up for being undecided in another.
    if (outcome.status === 'error' || outcome.status === 'timeout') inconclusive.set(mutant, outcome);
    const combined = outcome.status === 'survived' ? (inconclusive.get(mutant) ?? outcome) : outcome;
    if (outcome.status === 'survived' && tested.get(mutant)?.status === combined.status) return;
    tested.set(mutant, combined);
    job.onTested({ ...mutant, ...combined });
  };
  const onStart = (mutant: LocatedMutant): void => {
    if (started.has(mutant)) return;
    started.add(mutant);
    progress(`Mutant ${started.size} of ${mutants.length}`);
  };
  const listener = { onStart, onOutcome, onStep: progress };

  for (const [mutant, outcome] of reused) {
    started.add(mutant);
    onOutcome(mutant, outcome);
  }
  if (reused.size === mutants.length) return;

  const recording = executor.reportingInputs(reuse?.addInputs.bind(reuse));
  try {
    for (const runs of baselines) {
      const baseline = new Baseline(runs);
      const alive = mutants.filter(
        (mutant) => !reused.has(mutant) && tested.get(mutant)?.status !== 'killed',
      );
      const inSuite = alive.filter((mutant) => mayRunMutant(baseline, mutant, job.plain));
      await testInSuite(inSuite, { tree, baseline, prioritizer, concurrentRun }, job, recording, listener);
    }
    reuse?.save(new Map([...tested].filter(([mutant]) => !reused.has(mutant))));
  } finally {
    if (!job.plain) cache.save(tested);
  }
}
