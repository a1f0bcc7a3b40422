// Answers the runs of one verification from stored results where their inputs are unchanged, and stores the new ones.
import type { ProjectTree } from '../../model/change';
import { memoizeByObject } from '../../model/memoize';
import type { Suite, TestRun } from '../../model/run';
import { pluralize } from '../../model/strings';
import type { ProjectSnapshot } from '../isolation/isolated-copy';
import type { ReusableScenario } from '../scenario';
import { isTextProbe } from '../text-probes';
import { explainMiss, findReusableRun, type ReusableRun } from './find-reusable-run';
import type { ProjectState } from './input-changes';
import { completeStoredRun, type RecordedRun, recordWholeRun } from './record-run';
import { digestValue, ReuseStore } from './reuse-store';
import { describeRunEnvironment } from './run-environment';
import { type FinishedRun, listInputSets } from './run-inputs';
import { isSteadyPass, type RunDependencies, type StoredRun, toProbeKey } from './stored-run';
import { TreeDigester } from './tree-digester';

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

/** One version of the project, as one suite finds it. */
interface SuiteVersion {
  environment: string;
  state: ProjectState;
  /** The id of the tree, followed by `environment`. */
  id: string;
}

export class RunReuse {
  readonly store: ReuseStore;
  /** How many runs were reused, wholly or in part, and how many mutants. */
  readonly counts = { runs: 0, mutants: 0 };
  private readonly digester: TreeDigester;
  private readonly describeEnvironment = memoizeByObject((suite: Suite) =>
    describeRunEnvironment(suite, this.snapshot, this.settings.withheld, this.signal),
  );
  private readonly digestTree = memoizeByObject(async (tree: ProjectTree) => {
    const files = await this.digester.digestTree(tree.overlay);
    return { files, id: digestValue([...files]) };
  });
  /** A caller repeats a request, or runs a version that failed, to see whether results vary. So neither is reused. */
  private readonly requests = new Set<string>();
  private readonly failedVersions = new Set<string>();
  /** Only a real run of the base can show that the change is at fault. */
  private readonly failedSuites = new Set<Suite>();
  private readonly dependencies = new Map<string, RunDependencies>();

  constructor(
    private readonly snapshot: ProjectSnapshot,
    private readonly settings: ReuseSettings,
    private readonly signal: AbortSignal,
  ) {
    this.store = new ReuseStore(snapshot.cache, snapshot.root);
    this.digester = new TreeDigester(snapshot, this.store, signal);
  }

  /** Whether `run` would start no process on a tree that has been verified before. It is quick for any other tree. */
  async hasWholeResult(subject: RunSubject): Promise<boolean> {
    if (!this.store.hasNameStartingWith((await this.digestTree(subject.tree)).id)) return false;
    return (
      this.findStored(subject, await this.describeVersion(subject.suite, subject.tree))?.kind === 'whole'
    );
  }

  /** What the whole suite depended on when it ran on `tree` in this verification, and under which environment. */
  async findDependencies(
    suite: Suite,
    tree: ProjectTree,
  ): Promise<(RunDependencies & { environment: string }) | undefined> {
    const { id, environment } = await this.describeVersion(suite, tree);
    const dependencies = this.dependencies.get(id);
    return dependencies && { ...dependencies, environment };
  }

  async run(subject: RunSubject, start: RecordingRunner): Promise<TestRun> {
    const { suite, tree, scenario } = subject;
    const probes = scenario.probes ?? [];
    const version = await this.describeVersion(suite, tree);
    const key = this.toKey(scenario, version);
    const name = version.id + digestValue([key, probes.map(toProbeKey)]);
    const isSuite = scenario.kind === 'suite';
    const isRepeat =
      this.requests.has(name) ||
      this.failedVersions.has(version.id) ||
      (isSuite && this.failedSuites.has(suite));
    this.requests.add(name);

    const copy = { isAsDigested: true };
    const record = (skip: string[]): Promise<FinishedRun> =>
      start(skip, () => (copy.isAsDigested &&= this.digester.isDiskUnchanged()));
    const found = isRepeat ? undefined : this.findStored(subject, version);
    if (isSuite && !isRepeat && !found) {
      const [newest] = this.store.read<StoredRun>(key);
      this.settings.log(`Nothing is reused, since ${explainMiss(newest, { state: version.state, tree })}.`);
    }
    let recorded = found && (await completeStoredRun(suite, found, probes, record));
    if (!recorded || !copy.isAsDigested) recorded = await recordWholeRun(suite, probes, record);

    const { run, inputs } = recorded;
    if (!isSteadyPass(run)) {
      this.failedVersions.add(version.id);
      if (isSuite) this.failedSuites.add(suite);
    }
    if (isRepeat || !copy.isAsDigested) return run;
    if (isSuite && !this.dependencies.has(version.id))
      this.dependencies.set(version.id, { state: version.state, inputs });
    if (run.reused) {
      this.counts.runs++;
      this.settings.log(
        `Reused the results of ${pluralize(run.reused.files, 'test file')} for \`${suite.command}\`.`,
      );
    }
    if (!run.reused?.isWhole) this.save(key, name, recorded, version.state);
    return run;
  }

  private async describeVersion(suite: Suite, tree: ProjectTree): Promise<SuiteVersion> {
    const [{ digest, callerVariables }, { files, id }] = await Promise.all([
      this.describeEnvironment(suite),
      this.digestTree(tree),
    ]);
    return { environment: digest, state: { files, callerVariables }, id: id + digest };
  }

  /** Runs under one key differ only in the project's files and in their probes. */
  private toKey(scenario: ReusableScenario, { environment }: SuiteVersion): string {
    const { probes = [], probesInMemory, ...purpose } = { probesInMemory: false, ...scenario };
    // Probes that are written into the files switch off linters and type checks.
    const writesProbes = !probesInMemory && probes.some(isTextProbe);
    return digestValue([environment, purpose, writesProbes, this.settings.recordsPackages]);
  }

  private findStored({ tree, scenario }: RunSubject, version: SuiteVersion): ReusableRun | undefined {
    const { sourceFiles, timeoutMs } = this.settings;
    const query = {
      tree,
      state: version.state,
      probes: scenario.probes ?? [],
      sourceFiles,
      timeoutMs,
      isForTestsOnly: scenario.kind !== 'suite',
    };
    return findReusableRun(this.store.read<StoredRun>(this.toKey(scenario, version)), query);
  }

  private save(key: string, name: string, { run, inputs, probes }: RecordedRun, state: ProjectState): void {
    const { sourceFiles, log } = this.settings;
    const unobservable = listInputSets(inputs).find((each) => each.unobservable)?.unobservable;
    if (unobservable) log(`This run cannot be reused as a whole, since it used ${unobservable}.`);
    if (!isSteadyPass(run) || (unobservable && inputs.skippable.size === 0)) return;
    const probeIds = new Map(probes.map((probe) => [toProbeKey(probe), probe.id]));
    const stored: StoredRun = {
      state,
      inputs,
      run: { ...run, inputs: [], reused: undefined },
      probeIds,
      sourceFiles,
    };
    this.store.write(key, name, stored);
  }
}
