// Runs a few tests on one version of the project after another: in a live session where possible, else by the command.
import { createHash } from 'node:crypto';
import type { ProjectTree } from '../../model/change';
import type { Probe, Suite, TestRun } from '../../model/run';
import type { FileWrite } from '../../model/runtime/run-protocol';
import { listTestFiles, type TestId } from '../../model/test';
import { findRunner, getToolchain, TOOLCHAINS } from '../runners/registry';
import type { Scenario } from '../scenario';
import type { TestExecutor } from '../test-executor';
import { RunnerSession } from './runner-session';

/** One version of the project, and how to run it. The executor is always of the same isolated copy. */
export interface ProjectVersion {
  executor: TestExecutor;
  tree: ProjectTree;
  probes: Probe[];
  /** Given for a version that nobody wrote. Like a mutant, it may make only these writes outside the copy. */
  allowedWrites?: FileWrite[];
}

/** What loading a test file is taken to cost until that has been measured. */
export const DEFAULT_LOAD_MS = 200;

const START_TIMEOUT_MS = 60_000;
const MAX_BYTES = 3 * 1024 ** 3;
/** A process that loads the project again and again never frees all of it. */
const MAX_REQUESTS = 40;
/** A request that is no longer wanted gets this long to end by itself, which is quicker than a new start. */
const CANCEL_GRACE_MS = 2500;

/** A digest of all that a runner reads only as it starts. */
function computeStartupKey({ tree, executor, allowedWrites = [] }: ProjectVersion): string {
  const inputs = TOOLCHAINS.flatMap((toolchain) =>
    toolchain.describeStartup(tree, executor.settings.sourceFiles),
  );
  return createHash('sha1')
    .update(JSON.stringify([allowedWrites, inputs.sort()]))
    .digest('hex');
}

export class SelectionRunner {
  loadMs = DEFAULT_LOAD_MS;
  /** The suite's runner, if it has only one. */
  private readonly runner: ReturnType<typeof findRunner>;
  private session: RunnerSession | undefined;
  private loadedVersion: ProjectVersion | undefined;
  private startupKey = '';
  /** The key with which a session did not work. */
  private failedKey: string | undefined;
  /** The tests keep something open, such as a port, that another run of them would need. */
  private holdsSharedResource = false;

  constructor(
    private readonly suite: Suite,
    /** All its tests are trials. */
    private readonly runsTrials = false,
  ) {
    const [name, otherName] = new Set(suite.projects.map(({ runner }) => runner));
    this.runner = otherName ? undefined : findRunner(name);
  }

  async run(
    version: ProjectVersion,
    tests: TestId[],
    timeoutMs: number,
    signal: AbortSignal,
  ): Promise<TestRun> {
    const { executor, tree, probes, allowedWrites } = version;
    const inSession = await this.runInSession(version, tests, timeoutMs, signal);
    if (inSession) return inSession;
    const selection = { files: listTestFiles(tests), tests, probes };
    const scenario: Scenario = allowedWrites
      ? { kind: 'mutant', ...selection, allowedWrites }
      : { kind: 'selection', ...selection };
    return executor.run(this.suite, tree, scenario, { signal, timeoutMs: timeoutMs + START_TIMEOUT_MS });
  }

  /** Undefined if the runner cannot be kept alive. */
  async runInSession(
    version: ProjectVersion,
    tests: TestId[],
    timeoutMs: number,
    signal: AbortSignal,
  ): Promise<TestRun | undefined> {
    const session = await this.openSession(version, tests, signal);
    signal.throwIfAborted();
    return session && this.request(session, tests, version.allowedWrites, timeoutMs, signal);
  }

  /** Starts a session and has it compile `files`, so that the next run finds it ready. */
  async warmUp(version: ProjectVersion, files: string[], signal: AbortSignal): Promise<void> {
    if (this.requestsInProcess >= MAX_REQUESTS) await this.stop();
    if (this.session?.isAlive || files.length === 0 || this.holdsSharedResource) return;
    const noTests = files.map((file) => ({ file, name: '\0' }));
    const session = await this.openSession(version, noTests, signal);
    if (session && !signal.aborted) await this.request(session, noTests, undefined, START_TIMEOUT_MS, signal);
  }

  /** Ends the session if it would be in the way of another run of the tests. */
  async releaseSharedResources(): Promise<void> {
    if (this.holdsSharedResource) await this.stop();
  }

  /** For a session that does not run the files as they are, as when the command builds them first. */
  async disableSession(): Promise<void> {
    this.failedKey = this.startupKey;
    await this.stop();
  }

  async stop(): Promise<void> {
    const { session } = this;
    this.session = undefined;
    this.loadedVersion = undefined;
    await session?.stop().catch(() => undefined);
  }

  /** Lets the runner remove what it has set up, such as a database, and then stops it. */
  async close(): Promise<void> {
    await this.session?.disconnect();
    await this.stop();
  }

  get forks(): boolean {
    return !this.usesTrialServer && (this.runner?.session?.forks ?? false);
  }

  /** If so, a session keeps the source that it started with. */
  get usesTrialServer(): boolean {
    return this.runsTrials && this.runner?.hasTrialServer === true;
  }

  /** False once a session has failed. */
  get mayStayAlive(): boolean {
    return (this.usesTrialServer || this.runner?.session !== undefined) && this.failedKey !== this.startupKey;
  }

  /** A fork's memory is freed when it ends. */
  private get requestsInProcess(): number {
    return this.forks ? 0 : (this.session?.requestCount ?? 0);
  }

  private async openSession(
    version: ProjectVersion,
    tests: TestId[],
    signal: AbortSignal,
  ): Promise<RunnerSession | undefined> {
    if (version === this.loadedVersion && this.session?.isAlive) return this.session;
    const key = computeStartupKey(version);
    if (!this.runner || !(this.runner.session ?? this.usesTrialServer) || key === this.failedKey)
      return undefined;
    const isReusable =
      key === this.startupKey && this.session?.isAlive && this.requestsInProcess <= 2 * MAX_REQUESTS;
    if (!isReusable) await this.stop();
    signal.throwIfAborted();
    this.startupKey = key;

    const { executor, tree, probes, allowedWrites } = version;
    this.session ??= await RunnerSession.start(executor, this.suite, tree, {
      live: true,
      trials: this.runsTrials,
      probes: this.runsTrials ? probes : undefined,
      reloads: this.forks,
      files: listTestFiles(tests),
      mutant: allowedWrites && { allowedWrites },
      timeoutMs: START_TIMEOUT_MS,
      maxBytes: MAX_BYTES,
      env: getToolchain(this.runner.language).liveSessionVariables,
    });
    const { startup } = this.session;
    if (!startup) {
      await this.disableSession();
      return undefined;
    }
    this.noteSharedResources(startup);
    await this.session.update(executor, tree, probes);
    this.loadedVersion = version;
    return this.session;
  }

  /** What a fork has opened is closed when it ends. */
  private noteSharedResources({ usedSharedResource }: TestRun): void {
    this.holdsSharedResource ||= usedSharedResource && !this.forks;
  }

  private async request(
    session: RunnerSession,
    tests: TestId[],
    allowedWrites: FileWrite[] | undefined,
    timeoutMs: number,
    signal: AbortSignal,
  ): Promise<TestRun> {
    let graceTimer: NodeJS.Timeout | undefined;
    const stopSoon = (): void => {
      graceTimer = setTimeout(() => void this.stop(), CANCEL_GRACE_MS);
    };
    signal.addEventListener('abort', stopSoon);
    try {
      const run = await session.run({ on: [], tests, maxHits: 0, allowedWrites }, timeoutMs);
      const testsMs = run.results.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0);
      if (testsMs > 0) this.loadMs = Math.max(run.durationMs - testsMs, 0) / listTestFiles(tests).length;
      this.noteSharedResources(run);
      // The runner reported these as it started.
      const { started = [], runners = [] } = session.startup ?? {};
      return { ...run, started: new Set([...started, ...run.started]), runners: new Set(runners) };
    } finally {
      signal.removeEventListener('abort', stopSoon);
      clearTimeout(graceTimer);
    }
  }
}
