// What is stored of a run, and how its results are put into a later one.
import { isGreen, type Probe, type TestRun } from '../../model/run';
import type { TestId } from '../../model/test';
import type { ProjectState } from './input-changes';
import type { RunInputs } from './run-inputs';

/** What a run depended on. */
export interface RunDependencies {
  state: ProjectState;
  inputs: RunInputs;
}

export interface StoredRun extends RunDependencies {
  run: TestRun;
  /** The id that each probe had, by `toProbeKey`. Ids differ between verifications. */
  probeIds: Map<string, number>;
  /** The changed files, of which Python reports any other copy that it loads. */
  sourceFiles: string[];
}

export const toProbeKey = ({ file, placement }: Probe): string => JSON.stringify([file, placement]);

/** Nothing else is stored: in a red run, a file whose tests passed may be what fails the command. */
export function isSteadyPass(run: TestRun): boolean {
  return isGreen(run) && !run.discrepancy && !run.results.some(({ retried }) => retried);
}

/** The stored run as if it had carried `probes`. */
export function restoreRun({ run, probeIds }: StoredRun, probes: Probe[]): TestRun {
  const restored = { ...run, hits: new Map() as TestRun['hits'], unplaced: new Set<number>() };
  for (const probe of probes) {
    const id = probeIds.get(toProbeKey(probe)) ?? NaN;
    const owners = run.hits.get(id);
    if (owners) restored.hits.set(probe.id, owners);
    if (run.unplaced.has(id)) restored.unplaced.add(probe.id);
  }
  return restored;
}

/** Adds what `files` did in an earlier run to a run that left them out. `usedFiles` are those that they read. */
export function addSkippedFiles(
  run: TestRun,
  earlier: TestRun,
  files: Set<string>,
  usedFiles: Set<string>,
): TestRun {
  const isSkipped = (test: TestId | undefined): boolean => test !== undefined && files.has(test.file);
  const results = earlier.results.filter(isSkipped);
  const hits = new Map(run.hits);
  for (const [id, owners] of earlier.hits) {
    const skipped = [...owners].filter(isSkipped);
    if (skipped.length > 0) hits.set(id, new Set([...(hits.get(id) ?? []), ...skipped]));
  }
  // vitest's main process loads the modules, for no test in particular.
  const accesses = [
    ...run.fileAccesses,
    ...earlier.fileAccesses.filter(({ test, file }) => (test ? isSkipped(test) : usedFiles.has(file))),
  ];
  const passedCount = results.filter(({ outcome }) => outcome === 'passed').length;
  return {
    ...run,
    collected: new Set([...run.collected, ...files]),
    planned: [...run.planned, ...earlier.planned.filter(isSkipped)],
    leftOut: [...run.leftOut, ...earlier.leftOut.filter(isSkipped)],
    results: [...run.results, ...results],
    totals: new Map(
      [...run.totals].map(([name, each]) => [name, { ...each, passed: each.passed + passedCount }]),
    ),
    hits,
    plainLoads: [...run.plainLoads, ...earlier.plainLoads.filter(({ file }) => usedFiles.has(file))],
    fileAccesses: [...new Map(accesses.map((access) => [JSON.stringify(access), access])).values()],
    servedInMemory: new Set([
      ...run.servedInMemory,
      ...[...earlier.servedInMemory].filter((file) => usedFiles.has(file)),
    ]),
    // The limits of mutants are set from these, and a mutant may need the whole suite.
    durationMs: Math.max(run.durationMs, earlier.durationMs),
    peakBytes: Math.max(run.peakBytes, earlier.peakBytes),
  };
}
