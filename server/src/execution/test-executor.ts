// Runs a suite on one version of the project, in an isolated copy, and reads what the runtime reported.
import fs from 'node:fs';
import path from 'node:path';
import type { ProjectTree } from '../model/change';
import type { Suite, TestRun } from '../model/run';
import { takeLastLines } from '../model/strings';
import type { TestId } from '../model/test';
import { findDiscrepancy } from './discrepancy';
import { withExpectedFailures } from './expected-failures';
import { IsolatedCopy } from './isolation/isolated-copy';
import { type CommandExit, runCommand } from './process/run-command';
import type { Environment } from './process/run-program';
import { addLinkTargets } from './link-targets';
import { mergeRetries, readObservations } from './read-events';
import { listIgnoredPrefixes } from './reuse/outside-inputs';
import type { FinishedRun } from './reuse/run-inputs';
import type { RunReuse } from './reuse/run-reuse';
import { createRunPlan } from './run-plan';
import { TOOLCHAINS } from './runners/registry';
import { isReusableScenario, listProbes, type Scenario } from './scenario';
import { createTestEnvironment } from './test-environment';
import { insertTextProbes, listInMemoryFiles } from './text-probes';

export interface ExecutorSettings {
  timeoutMs: number;
  /** The environment variables that the tests do not get. */
  withheld: string[];
  /** The source files under test. They must be loaded from the isolated copy and from nowhere else. */
  sourceFiles: string[];
  log: (text: string) => void;
  /** A mutant's run goes on after a failure, to find every test that kills it. */
  findsAllKills?: boolean;
  /** These fail without the change too. Their failures are reported as expected. */
  expectedFailures?: TestId[];
  /** The run also reports which installed packages it loads. */
  recordsPackages?: boolean;
  /** Without it, every run starts the command. */
  reuse?: RunReuse;
  /** Every run and every request to a session reports its inputs to this. */
  onInputs?: (suite: Suite, finished: FinishedRun) => void;
  /** Called once a whole suite has started, for work that can be done while it runs. */
  whileRunning?: (ended: AbortSignal) => void;
}

/** How the command's process is run, whatever the scenario. */
export interface ProcessOptions {
  timeoutMs?: number;
  maxBytes?: number;
  env?: Environment;
  /** Ends this run alone. Its promise then rejects. */
  signal?: AbortSignal;
}

/** A suite's command that is ready to start, in a fresh copy. */
export interface PreparedRun {
  /** Where the runtime finds its plan and writes its events. */
  runFolder: string;
  /** The probes that were left out because they would have broken their file. */
  unplaced: number[];
  /** Undoes what the tests wrote. */
  reset(): Promise<void>;
  start(options: ProcessOptions): Promise<CommandExit>;
  /** Reads the events so far, as those of a run that ended with `exit`. */
  read(exit: CommandExit): TestRun;
}

const LOGGED_LINES = 200;
const LOGGED_LINES_OF_MUTANT = 3;

export class TestExecutor {
  constructor(
    private readonly copy: IsolatedCopy,
    readonly settings: ExecutorSettings,
  ) {}

  get signal(): AbortSignal {
    return this.copy.signal;
  }

  /** Lends a second executor, which can run at the same time as this one. */
  withSecondCopy<T>(use: (executor: TestExecutor) => Promise<T>): Promise<T> {
    const { snapshot, signal } = this.copy;
    return IsolatedCopy.borrow(snapshot, signal, (copy) => use(new TestExecutor(copy, this.settings)));
  }

  /** An executor for the same copy whose mutant runs do not stop at the first failure. */
  findingAllKills(): TestExecutor {
    return new TestExecutor(this.copy, { ...this.settings, findsAllKills: true });
  }

  /** A mutant's run must then go on after a failure, which may be one of these. */
  expectingFailures(expectedFailures: TestId[]): TestExecutor {
    if (expectedFailures.length === 0) return this;
    return new TestExecutor(this.copy, { ...this.settings, expectedFailures, findsAllKills: true });
  }

  reportingInputs(onInputs: ExecutorSettings['onInputs']): TestExecutor {
    return new TestExecutor(this.copy, { ...this.settings, onInputs });
  }

  /** The path of a file in the cache that outlives this verification. */
  cachePath(name: string): string {
    return this.copy.cachePath(name);
  }

  /** Every run starts from a fresh copy. */
  async run(
    suite: Suite,
    tree: ProjectTree,
    scenario: Scenario = { kind: 'suite' },
    options: ProcessOptions = {},
  ): Promise<TestRun> {
    const timeoutMs = Math.min(options.timeoutMs ?? Infinity, this.settings.timeoutMs);
    const { reuse, expectedFailures = [] } = this.settings;
    if (!reuse || options.env || !isReusableScenario(scenario)) {
      const prepared = await this.prepare(suite, tree, scenario);
      return prepared.read(await prepared.start({ ...options, timeoutMs }));
    }
    const run = await reuse.run({ suite, tree, scenario }, async (skip, onCopied) => {
      const prepared = await this.prepareCommand(suite, tree, scenario, skip);
      onCopied();
      const finish = this.beginRecording(prepared);
      return finish(prepared.read(await prepared.start({ ...options, timeoutMs })));
    });
    return withExpectedFailures(run, expectedFailures);
  }

  async prepare(suite: Suite, tree: ProjectTree, scenario: Scenario): Promise<PreparedRun> {
    const { expectedFailures = [], onInputs } = this.settings;
    const prepared = await this.prepareCommand(suite, tree, scenario, onInputs && []);
    const finish = this.beginRecording(prepared);
    const read: PreparedRun['read'] = (exit) => {
      const run = prepared.read(exit);
      onInputs?.(suite, finish(run));
      return withExpectedFailures(run, expectedFailures);
    };
    return { ...prepared, read };
  }

  /** plan.json is the last file that is written before a run, so its time is the run's start on that disk's clock. */
  private beginRecording({ runFolder }: PreparedRun): (run: TestRun) => FinishedRun {
    const startedAt = fs.statSync(path.join(runFolder, 'plan.json')).ctimeMs;
    return (run) => ({ run, copyFolder: this.copy.folder, startedAt });
  }

  /** With `skip`, the run reports its inputs, and leaves out those test files. */
  private async prepareCommand(
    suite: Suite,
    tree: ProjectTree,
    scenario: Scenario,
    skip: string[] | undefined,
  ): Promise<PreparedRun> {
    const { copy, settings } = this;
    const runFolder = copy.createScratchFolder('run');
    const probed = await insertTextProbes(tree, listProbes(scenario), runFolder);
    const isInMemory = scenario.kind === 'suite' && scenario.probesInMemory;
    let onDisk = isInMemory ? tree : probed.tree;
    for (const toolchain of TOOLCHAINS) onDisk = toolchain.relocate?.(onDisk, suite, copy.folder) ?? onDisk;
    const reset = (): Promise<void> => copy.reset(onDisk.overlay, settings.log);
    await reset();

    const context = { suite, tree, copyFolder: copy.folder, sourceFiles: settings.sourceFiles };
    const plan = createRunPlan(scenario, context, settings.findsAllKills ?? false);
    plan.recordsPackages = settings.recordsPackages;
    plan.inputs = skip && { skip, ignoredPrefixes: listIgnoredPrefixes(path.dirname(runFolder), plan) };
    if (isInMemory) plan.inMemory = listInMemoryFiles(tree, probed.tree);
    fs.writeFileSync(path.join(runFolder, 'plan.json'), JSON.stringify(plan));

    const read = (exit: CommandExit): TestRun => {
      copy.assertFreeSpace();
      const observations = readObservations(runFolder);
      const { results, unplaced } = observations;
      const deferredExitCode = exit.exitCode === 0 ? observations.deferredExitCode : undefined;
      const exitCode = deferredExitCode ?? exit.exitCode;
      // Messages should point at the user's files, not at a copy that the next run rewrites.
      for (const { failure } of results) if (failure) failure.output = copy.makePathsRelative(failure.output);
      for (const id of probed.unplaced) unplaced.add(id);
      for (const toolchain of TOOLCHAINS) toolchain.dropUnreliableHits?.(observations, tree);
      // A session never retries, so there a pass and a failure under one name are two tests.
      const mayHaveRetried = exitCode === 0 && scenario.kind !== 'session';
      return {
        ...observations,
        ...exit,
        exitCode,
        deferredExitCode,
        fileAccesses: addLinkTargets(observations.fileAccesses, copy.folder),
        results: mayHaveRetried ? mergeRetries(results) : results,
        discrepancy: findDiscrepancy(observations, exitCode),
      };
    };
    const start: PreparedRun['start'] = (options) => this.startCommand(suite, scenario, runFolder, options);
    return { runFolder, unplaced: probed.unplaced, reset, start, read };
  }

  private async startCommand(
    suite: Suite,
    { kind }: Scenario,
    runFolder: string,
    { timeoutMs = Infinity, maxBytes, env, signal }: ProcessOptions,
  ): Promise<CommandExit> {
    const { copy, settings } = this;
    const cwd = path.join(copy.folder, suite.folder);
    fs.mkdirSync(cwd, { recursive: true });
    settings.log(`$ ${suite.command}`);
    const running = runCommand(copy.redirectPaths(suite.command), {
      cwd,
      signal: signal ? AbortSignal.any([copy.signal, signal]) : copy.signal,
      timeoutMs,
      maxBytes,
      env: { ...createTestEnvironment(suite, copy, runFolder, settings.withheld), ...env },
    });
    const ended = new AbortController();
    if (kind === 'suite') settings.whileRunning?.(ended.signal);
    const exit = await running.finally(() => ended.abort());
    const output = copy.makePathsRelative(exit.output);
    const status = exit.exitCode === undefined ? 'out of time or memory' : `exit ${exit.exitCode}`;
    const loggedLines = kind === 'mutant' ? LOGGED_LINES_OF_MUTANT : LOGGED_LINES;
    settings.log(`${takeLastLines(output, loggedLines)}\n(${status} after ${exit.durationMs} ms)`);
    return { ...exit, output };
  }
}
