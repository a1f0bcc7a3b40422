// Keeps a test runner alive, so that each run of a few tests is one request and not a new start of the command.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProjectTree } from '../../model/change';
import type { Probe, Suite, TestRun } from '../../model/run';
import type { RunRequest } from '../../model/runtime/run-protocol';
import { type CommandExit, MAX_TIMER_MS } from '../process/run-command';
import { SocketChannel } from '../process/socket-channel';
import { listEventFiles } from '../read-events';
import type { SessionScenario } from '../scenario';
import type { PreparedRun, ProcessOptions, TestExecutor } from '../test-executor';

export interface SessionOptions
  extends Omit<SessionScenario, 'kind' | 'address'>, Pick<ProcessOptions, 'maxBytes' | 'env'> {
  /** How long the runner may take to start. */
  timeoutMs: number;
}

/** The exit code of a request during which the runner ended. */
const RUNNER_DIED = 1;
/** How long to wait for the exit of a runner that has closed its connection. */
const EXIT_WAIT_MS = 1500;
const CLEAN_UP_WAIT_MS = 10_000;

export class RunnerSession {
  /** What happened before the first request. Undefined if the runner never became ready. */
  startup: TestRun | undefined;
  requestCount = 0;
  private readonly stopping = new AbortController();
  private readonly exited: Promise<CommandExit | undefined>;
  private hasExited = false;
  private onExit: (() => void) | undefined;

  private constructor(
    private readonly suite: Suite,
    private readonly scenario: SessionScenario,
    private prepared: PreparedRun,
    private readonly channel: SocketChannel,
    options: ProcessOptions,
  ) {
    this.writeRequest({ on: [], tests: [], maxHits: 0, allowedWrites: scenario.mutant?.allowedWrites });
    const { signal } = this.stopping;
    this.exited = prepared.start({ ...options, signal }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
      return undefined;
    });
    // An error reaches whoever waits for a request or for `stop`.
    const noteExit = (): void => {
      this.hasExited = true;
      this.onExit?.();
    };
    this.exited.then(noteExit, noteExit);
  }

  static async start(
    executor: TestExecutor,
    suite: Suite,
    tree: ProjectTree,
    { timeoutMs, maxBytes, env, ...rest }: SessionOptions,
  ): Promise<RunnerSession> {
    const channel = await SocketChannel.open();
    try {
      const scenario: SessionScenario = { ...rest, kind: 'session', address: channel.address };
      const prepared = await executor.prepare(suite, tree, scenario);
      const session = new RunnerSession(suite, scenario, prepared, channel, { maxBytes, env });
      const connected = channel.connected.then(() => 0);
      const startup = await session.waitForReply(connected, timeoutMs);
      if (session.isAlive) session.startup = startup;
      return session;
    } catch (error) {
      channel.close();
      throw error;
    }
  }

  get isAlive(): boolean {
    return !this.stopping.signal.aborted;
  }

  /** Gives a live session another version of the project. `executor` must be of the same isolated copy. */
  async update(executor: TestExecutor, tree: ProjectTree, probes: Probe[]): Promise<void> {
    this.prepared = await executor.prepare(this.suite, tree, { ...this.scenario, probes });
  }

  /** Each request starts from a fresh copy. One that runs out of time or memory ends the session. */
  async run(request: RunRequest, timeoutMs: number): Promise<TestRun> {
    this.requestCount++;
    await this.prepared.reset();
    for (const file of listEventFiles(this.prepared.runFolder)) fs.rmSync(file, { force: true });
    this.writeRequest(request);
    const reply = this.channel.request().then((line) => (line ? Number(line) : undefined));
    return this.waitForReply(reply, timeoutMs);
  }

  /** A runner ends by itself when its connection closes. This waits a while for that. */
  async disconnect(): Promise<void> {
    this.channel.close();
    await Promise.race([
      this.exited.catch(() => undefined),
      sleep(CLEAN_UP_WAIT_MS, undefined, { ref: false }),
    ]);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.exited.finally(() => this.channel.close());
  }

  private writeRequest(request: RunRequest): void {
    fs.writeFileSync(path.join(this.prepared.runFolder, 'request.json'), JSON.stringify(request));
  }

  /** Racing `exited` itself would keep each request in memory, with its whole verification, until the runner ends. */
  private async waitForExit(): Promise<CommandExit | undefined> {
    if (!this.hasExited) await new Promise<void>((resolve) => (this.onExit = resolve));
    return this.exited;
  }

  /** `reply` resolves to an exit code, or to undefined if the runner closes the connection. */
  private async waitForReply(reply: Promise<number | undefined>, timeoutMs: number): Promise<TestRun> {
    const started = performance.now();
    const timers = new AbortController();
    const wait = (ms: number) => sleep(Math.min(ms, MAX_TIMER_MS), undefined, { signal: timers.signal });
    const replied = reply.then(async (exitCode) => {
      if (exitCode !== undefined) return { exitCode, isOver: false };
      // The exit is about to follow, and tells a crash from a lack of memory.
      await wait(EXIT_WAIT_MS);
      return { exitCode: RUNNER_DIED, isOver: true };
    });
    const exited = this.waitForExit().then((exit) => ({
      exitCode: exit?.exitCode === undefined ? undefined : RUNNER_DIED,
      isOver: true,
    }));
    const timedOut = wait(timeoutMs).then(() => ({ exitCode: undefined, isOver: true }));

    const { exitCode, isOver } = await Promise.race([replied, exited, timedOut]).finally(() =>
      timers.abort(),
    );
    const durationMs = performance.now() - started;
    if (isOver) await this.stop();
    return this.prepared.read({ exitCode, output: '', durationMs, peakBytes: 0 });
  }
}
