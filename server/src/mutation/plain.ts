// The plain method: write one mutant into a shadow, and run the suite. It works with any command.
import { withoutTypeChecks } from '../languages/javascript/instrument';
import type { Tree } from '../model/change';
import type { Mutant, MutantOutcome, TestedMutant } from '../model/mutant';
import { failuresOf, isGreen, type Run, type Suite, testKey } from '../model/run';
import type { Harness } from '../runners/harness';
import { rewritten } from '../runners/probing';

/** A suite, and its green run without a mutant. */
export interface Baseline {
  suite: Suite;
  run: Run;
}

export interface Job {
  tree: Tree;
  baselines: Baseline[];
  mutants: Mutant[];
  workers: number;
  onTested: (mutant: TestedMutant) => void;
}

const limitFor = ({ durationMs }: Run): number => durationMs * 3 + 3000;

function judge(run: Run, baseline: Run): MutantOutcome {
  const failures = failuresOf(run);
  const failed = failures.find(({ failure }) => failure?.by === 'assertion') ?? failures[0];
  if (failed)
    return {
      status: 'killed',
      killedBy: failed.failure?.by ?? 'crash',
      killer: { file: failed.file, name: failed.name },
    };
  if (run.exitCode === undefined) return { status: 'timeout' };
  if (baseline.frameworks.size === 0)
    return run.exitCode === 0 ? { status: 'survived' } : { status: 'killed', killedBy: 'crash' };

  // The exit code alone is no kill: a coverage threshold changes it too.
  const finished = new Set(run.results.map(testKey));
  const ranAll =
    run.results.length >= baseline.results.length ||
    baseline.results.every((result) => finished.has(testKey(result)));
  if (ranAll || (isGreen(run) && finished.size > 0)) return { status: 'survived' };
  return run.frameworks.size > 0 && run.exitCode !== 0
    ? { status: 'killed', killedBy: 'crash' }
    : { status: 'error' };
}

async function test(mutant: Mutant, { tree, baselines }: Job, harness: Harness): Promise<MutantOutcome> {
  const text = tree.text(mutant.file) ?? '';
  const edited = text.slice(0, mutant.span.start) + mutant.replacement + text.slice(mutant.span.end);
  const mutated = tree.with([rewritten(tree, mutant.file, withoutTypeChecks(mutant.file, edited))]);
  let outcome: MutantOutcome = { status: 'survived' };
  for (const { suite, run } of baselines) {
    const result = judge(await harness.run(suite, mutated, { mutant: true, timeoutMs: limitFor(run) }), run);
    if (result.status === 'killed') return result;
    if (result.status !== 'survived') outcome = result;
  }
  return outcome;
}

async function withWorkers<T>(
  harnesses: [Harness, ...Harness[]],
  wanted: number,
  use: (harnesses: Harness[]) => Promise<T>,
): Promise<T> {
  return harnesses.length >= wanted
    ? use(harnesses)
    : harnesses[0].twin((twin) => withWorkers([...harnesses, twin], wanted, use));
}

/** No shadow may be given back while a worker still runs in it. */
async function inEach<T>(harnesses: Harness[], work: (harness: Harness) => Promise<T>): Promise<T[]> {
  const running = harnesses.map(work);
  await Promise.allSettled(running);
  return Promise.all(running);
}

export async function testMutants(job: Job, first: Harness): Promise<void> {
  const queue = [...job.mutants];
  await withWorkers([first], Math.min(job.workers, queue.length), async (harnesses) => {
    // A suite that cannot run twice at once, for a fixed port say, would fail and be scored as a kill.
    const canShare = async (harness: Harness): Promise<boolean> => {
      for (const { suite } of job.baselines) if (!isGreen(await harness.run(suite, job.tree))) return false;
      return true;
    };
    const together = harnesses.length > 1 && (await inEach(harnesses, canShare)).every(Boolean);
    await inEach(together ? harnesses : [first], async (harness) => {
      for (let mutant; (mutant = queue.shift());)
        job.onTested({ ...mutant, ...(await test(mutant, job, harness)) });
    });
  });
}
