// Answers the runs of one verification from stored results where their inputs are unchanged, and stores the new ones.
import type { ProjectTree } from '../../model/change';
import type { Probe, Suite, TestRun } from '../../model/run';
import { pluralize } from '../../model/strings';
import type { ProjectSnapshot } from '../isolation/isolated-copy';
import type { ReusableScenario } from '../scenario';
import { isTextProbe } from '../text-probes';
import { findReusableRun, type ReusableRun } from './find-reusable-run';
import type { ProjectState } from './input-changes';
import { digestValue, ResultStore } from './result-store';
import { describeRunEnvironment, type RunEnvironment } from './run-environment';
import {
  createWrittenInputCheck,
  type FinishedRun,
  listInputSets,
  mergeInputSets,
  type RunInputs,
  sortRunInputs,
} from './run-inputs';
import {
  addSkippedFiles,
  isSteadyPass,
  restoreRun,
  type RunDependencies,
  type StoredRun,
  toProbeKey,
} from './stored-run';
import { TreeDigester, type TreeDigests } from './tree-digester';

export interface ReuseSettings {
  timeoutMs: number;
  withheld: string[];
  sourceFiles: string[];
  recordsPackages?: boolean;
  log: (text: string) => void;
}

export interface RunSubject {
  suite: Suite;
  tree: ProjectTree;
  scenario: ReusableScenario;
}

/** Runs the suite without the test files in `skip`, and calls `onCopied` once the isolated copy is up to date. */
export type RecordingRunner = (skip: string[], onCopied: () => void) => Promise<FinishedRun>;

interface RunWithInputs {
  run: TestRun;
  inputs: RunInputs;
  /** The probes that each of its test files carried. */
  probes: Probe[];
}

function getOrCreate<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as Value;
}

const listStoredProbes = ({ probeIds }: StoredRun, probes: Probe[]): Probe[] =>
  probes.filter((probe) => probeIds.has(toProbeKey(probe)));

export class RunReuse {
  readonly store: ResultStore;
  /** How many runs were reused, wholly or in part, and how many mutants. */
  readonly counts = { runs: 0, mutants: 0 };
  private readonly digester: TreeDigester;
  private readonly environments = new Map<Suite, Promise<RunEnvironment>>();
  private readonly trees = new Map<ProjectTree, Promise<TreeDigests>>();
  /** The versions of the project on which a suite has failed. Any further run there asks whether it does so again. */
  private readonly failedVersions = new Set<string>();
  private readonly dependencies = new Map<string, RunDependencies>();

  constructor(
    private readonly snapshot: ProjectSnapshot,
    private readonly settings: ReuseSettings,
    private readonly signal: AbortSignal,
  ) {
    this.store = new ResultStore(snapshot.cache, snapshot.root);
    this.digester = new TreeDigester(snapshot, this.store, signal);
  }

  /** Whether `run` would start no process. */
  async hasWholeResult(subject: RunSubject): Promise<boolean> {
    return (await this.lookUp(subject)).found?.kind === 'whole';
  }

  /** What the whole suite depended on when it ran on `tree` in this verification, and under which environment. */
  async findDependencies(
    suite: Suite,
    tree: ProjectTree,
  ): Promise<(RunDependencies & { environment: string }) | undefined> {
    const { environment, version } = await this.describe(suite, tree);
    const dependencies = this.dependencies.get(version);
    return dependencies && { ...dependencies, environment };
  }

  async run(subject: RunSubject, start: RecordingRunner): Promise<TestRun> {
    const { suite, scenario } = subject;
    const { key, version, state, found } = await this.lookUp(subject);
    const probes = scenario.probes ?? [];
    const remember = (inputs: RunInputs): void => {
      if (scenario.kind === 'suite' && !this.dependencies.has(version))
        this.dependencies.set(version, { state, inputs });
    };
    if (found?.kind === 'whole') {
      const { stored } = found;
      remember(stored.inputs);
      const lacksProbes = listStoredProbes(stored, probes).length < probes.length;
      return this.markReused(suite, restoreRun(stored, probes), {
        files: stored.run.collected.size,
        isWhole: true,
        lacksProbes,
      });
    }

    const copy = { isAsDigested: true };
    const record = (skip: string[]): Promise<FinishedRun> =>
      start(skip, () => (copy.isAsDigested &&= this.digester.isDiskUnchanged()));
    const partial = found && (await this.runRest(suite, found, probes, record));
    const { run, inputs, ...recorded } =
      (copy.isAsDigested && partial) || (await this.runAll(suite, probes, record));
    const isRepeat = this.failedVersions.has(version);
    if (!isSteadyPass(run)) this.failedVersions.add(version);
    if (isRepeat || !copy.isAsDigested) return run;

    remember(inputs);
    const unobservable = listInputSets(inputs).find((each) => each.unobservable)?.unobservable;
    if (unobservable)
      this.settings.log(`This run cannot be reused as a whole, since it used ${unobservable}.`);
    if ((isSteadyPass(run) && !unobservable) || inputs.skippable.size > 0) {
      const probeIds = new Map(recorded.probes.map((probe) => [toProbeKey(probe), probe.id]));
      const { sourceFiles } = this.settings;
      const stored: StoredRun = {
        state,
        inputs,
        run: { ...run, inputs: [], reused: undefined },
        probeIds,
        sourceFiles,
      };
      this.store.write(key, digestValue([version, [...probeIds.keys()]]), stored);
    }
    return run;
  }

  private async describe(
    suite: Suite,
    tree: ProjectTree,
  ): Promise<{ environment: string; version: string; state: ProjectState }> {
    const { snapshot, settings, signal } = this;
    const [{ digest, callerVariables }, files] = await Promise.all([
      getOrCreate(this.environments, suite, () =>
        describeRunEnvironment(suite, snapshot, settings.withheld, signal),
      ),
      getOrCreate(this.trees, tree, () => this.digester.digestTree(tree.overlay)),
    ]);
    return {
      environment: digest,
      version: digestValue([digest, [...files]]),
      state: { files, callerVariables },
    };
  }

  private async lookUp({
    suite,
    tree,
    scenario,
  }: RunSubject): Promise<{ key: string; version: string; state: ProjectState; found?: ReusableRun }> {
    const { environment, version, state } = await this.describe(suite, tree);
    const { sourceFiles, timeoutMs, recordsPackages } = this.settings;
    const { probes = [], ...purpose } = { probesInMemory: false, ...scenario };
    // Probes that are written into the files switch off linters and type checks.
    const writesProbes = !purpose.probesInMemory && probes.some(isTextProbe);
    const key = digestValue([
      environment,
      { ...purpose, probesInMemory: undefined },
      writesProbes,
      recordsPackages,
    ]);
    if (this.failedVersions.has(version)) return { key, version, state };
    const query = { tree, state, probes, sourceFiles, timeoutMs };
    return { key, version, state, found: findReusableRun(this.store.read<StoredRun>(key), query) };
  }

  private async runAll(
    suite: Suite,
    probes: Probe[],
    record: (skip: string[]) => Promise<FinishedRun>,
  ): Promise<RunWithInputs> {
    const finished = await record([]);
    return { run: finished.run, inputs: sortRunInputs(suite, finished), probes };
  }

  /** Undefined if this run shows that the skipped files might not pass again. */
  private async runRest(
    suite: Suite,
    { stored, files }: ReusableRun & { kind: 'test-files' },
    probes: Probe[],
    record: (skip: string[]) => Promise<FinishedRun>,
  ): Promise<RunWithInputs | undefined> {
    const finished = await record(files);
    const inputs = sortRunInputs(suite, finished);
    const { run } = finished;
    // An earlier step of the command failed, or the run was stopped.
    if (run.runners.size === 0 || run.exitCode === undefined) return { run, inputs, probes };
    const skipped = new Set(files.filter((file) => !run.collected.has(file)));
    const earlier = [...stored.inputs.byTestFile].filter(([file]) => skipped.has(file));
    const hasWrittenInput = createWrittenInputCheck(finished);
    if (inputs.shared.unobservable || earlier.some(([, own]) => hasWrittenInput(own))) return undefined;

    const usedFiles = new Set(earlier.flatMap(([, own]) => [...own.read]));
    const storedProbes = new Set(listStoredProbes(stored, probes));
    const carried = probes.filter((probe) => storedProbes.has(probe) || !usedFiles.has(probe.file));
    const merged = addSkippedFiles(run, restoreRun(stored, probes), skipped, usedFiles);
    return {
      run: this.markReused(suite, merged, {
        files: skipped.size,
        isWhole: false,
        lacksProbes: carried.length < probes.length,
      }),
      inputs: {
        shared: mergeInputSets(inputs.shared, stored.inputs.shared),
        tools: inputs.tools,
        byTestFile: new Map([...inputs.byTestFile, ...earlier]),
        skippable: new Set([...inputs.skippable, ...skipped]),
      },
      probes: carried,
    };
  }

  private markReused(suite: Suite, run: TestRun, reused: NonNullable<TestRun['reused']>): TestRun {
    if (reused.files === 0 && !reused.isWhole) return run;
    this.counts.runs++;
    this.settings.log(
      `Reused the results of ${pluralize(reused.files, 'test file')} for \`${suite.command}\`.`,
    );
    return { ...run, reused };
  }
}
