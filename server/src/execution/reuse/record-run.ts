// Gets a run with its inputs: by starting the suite, or from a stored run and the test files that it lacks.
import type { Probe, Suite, TestRun } from '../../model/run';
import type { ReusableRun } from './find-reusable-run';
import {
  createWrittenInputCheck,
  type FinishedRun,
  mergeInputSets,
  type RunInputs,
  sortRunInputs,
} from './run-inputs';
import { addSkippedFiles, restoreRun, toProbeKey } from './stored-run';

export interface RecordedRun {
  run: TestRun;
  inputs: RunInputs;
  /** The probes that all of its test files carried. */
  probes: Probe[];
}

/** Runs the suite without the test files in `skip`. */
type StartRun = (skip: string[]) => Promise<FinishedRun>;

export async function recordWholeRun(suite: Suite, probes: Probe[], start: StartRun): Promise<RecordedRun> {
  const finished = await start([]);
  return { run: finished.run, inputs: sortRunInputs(suite, finished), probes };
}

/** Undefined if the run of the other files shows that the skipped ones might not pass again. */
export async function completeStoredRun(
  suite: Suite,
  reusable: ReusableRun,
  probes: Probe[],
  start: StartRun,
): Promise<RecordedRun | undefined> {
  const { stored } = reusable;
  const earlier = restoreRun(stored, probes);
  const isStored = (probe: Probe): boolean => stored.probeIds.has(toProbeKey(probe));
  if (reusable.kind === 'whole') {
    const reused = { files: earlier.collected.size, isWhole: true, lacksProbes: !probes.every(isStored) };
    return { run: { ...earlier, reused }, inputs: stored.inputs, probes: probes.filter(isStored) };
  }

  const finished = await start(reusable.files);
  const { run } = finished;
  const inputs = sortRunInputs(suite, finished);
  const skipped = new Set(reusable.files.filter((file) => !run.collected.has(file)));
  // An earlier step of the command may have failed, or the runner may have ignored the list.
  if (run.runners.size === 0 || run.exitCode === undefined || skipped.size === 0)
    return { run, inputs, probes };
  const skippedInputs = [...stored.inputs.byTestFile].filter(([file]) => skipped.has(file));
  const hasWrittenInput = createWrittenInputCheck(finished);
  if (inputs.shared.unobservable || skippedInputs.some(([, own]) => hasWrittenInput(own))) return undefined;

  const usedFiles = new Set(skippedInputs.flatMap(([, own]) => [...own.read]));
  const carried = probes.filter((probe) => isStored(probe) || !usedFiles.has(probe.file));
  const reused = { files: skipped.size, isWhole: false, lacksProbes: carried.length < probes.length };
  return {
    run: { ...addSkippedFiles(run, earlier, skipped, usedFiles), reused },
    inputs: {
      shared: mergeInputSets(inputs.shared, stored.inputs.shared),
      setUp: mergeInputSets(inputs.setUp, stored.inputs.setUp),
      tools: inputs.tools,
      byTestFile: new Map([...inputs.byTestFile, ...skippedInputs]),
      skippable: new Set([...inputs.skippable, ...skipped]),
    },
    probes: carried,
  };
}
