// Runs trials: varied copies of a test, which report what they reach and what they could assert.
import childProcess, { ChildProcess } from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import { LOOP_GUARD } from '../../../src/model/runtime/run-protocol';
import { TRIAL_NAME, type TrialRecord } from '../../../src/model/runtime/trial-protocol';
import { describeError } from '../evaluator/thrown-errors';
import { runBefore } from '../guards/side-effects';
import type { HitRecorder } from '../probes/hit-recorder';
import type { RunContext } from '../run-context';
import { Observer, type TrialScope } from './observer';

const MAX_HITS = 200_000;
const LOCAL_HOST = /^(localhost|127\.[\d.]+|::1?|0\.0\.0\.0)$/;

/** What the code of a trial calls. */
export class Trial {
  step = 0;
  state: 'set-up' | 'body' | 'ended' = 'set-up';
  refused: string | undefined;
  private readonly hits = new Set<number>();
  private countedHits = 0;

  constructor(
    readonly id: number,
    private readonly mutantSwitch: number,
    private readonly run: RunContext,
  ) {}

  /** Returns whether `probe` is the switch that is on. */
  hit(probe: number): boolean {
    this.hits.add(probe);
    if (probe !== this.mutantSwitch && probe !== LOOP_GUARD) return false;
    this.countedHits++;
    if (this.countedHits > MAX_HITS) throw new RangeError('Maximum call stack or loop count exceeded.');
    return probe !== LOOP_GUARD;
  }

  /** All but the bodies of responses is read at once, as the written test will read it. */
  async observe(scope: TrialScope): Promise<void> {
    // Reading runs code that the written test may not run.
    const hits = [...this.hits];
    const observer = new Observer(scope);
    await observer.observeTest();
    const { observations, objects, controls } = observer;
    this.end({ hits, observations: [...observations.values()], objects, controls });
  }

  fail(error: unknown): void {
    const failure = { step: this.step, ...describeError(error) };
    this.end({ hits: [...this.hits], error: failure, observations: [], objects: [], controls: [] });
  }

  private end(record: Omit<TrialRecord, 'id'>): void {
    this.state = 'ended';
    this.run.emit({ event: 'trial', id: this.id, refused: this.refused, ...record });
  }
}

export class TrialRecorder {
  private trial: Trial | undefined;

  /** Must run before any module can keep a reference to a function of `child_process`. */
  constructor(
    private readonly run: RunContext,
    private readonly hits: HitRecorder,
  ) {
    // A trial may take a path on which nothing is mocked.
    runBefore(net.Socket.prototype, 'connect', (...args) => {
      const [options, hostArgument] = args.flat();
      const { host = hostArgument } = Object(options) as { host?: unknown };
      if (typeof host === 'string' && !LOCAL_HOST.test(host)) this.refuse('use the network');
    });
    const startsProcess = (): void => this.refuse('start a process');
    runBefore(ChildProcess.prototype, 'spawn', startsProcess);
    for (const name of ['spawnSync', 'execSync', 'execFileSync'])
      runBefore(childProcess, name, startsProcess);
    syncBuiltinESMExports();
  }

  get isInBody(): boolean {
    return this.trial?.state === 'body';
  }

  begin(id: number, mutantSwitch: number): Trial {
    // One trial's rejected promise must not end the others.
    process.removeAllListeners('unhandledRejection').on('unhandledRejection', () => undefined);
    const trial = this.enter(id, mutantSwitch);
    trial.state = 'body';
    return trial;
  }

  createProbeFunction(): (probe: number) => boolean {
    return (probe) => this.findTrial()?.hit(probe) ?? false;
  }

  private enter(id: number, mutantSwitch: number): Trial {
    if (this.trial?.id !== id) this.trial = new Trial(id, mutantSwitch, this.run);
    return this.trial;
  }

  /** Before its body begins, a trial is known by the name of the running test. */
  private findTrial(): Trial | undefined {
    if (this.trial?.state === 'body') return this.trial;
    const [, id, mutantSwitch] = TRIAL_NAME.exec(this.hits.findCurrentOwner()?.name ?? '') ?? [];
    const trial = id === undefined ? undefined : this.enter(Number(id), Number(mutantSwitch));
    return trial?.state === 'ended' ? undefined : trial;
  }

  private refuse(operation: string): void {
    if (this.trial?.state !== 'body') return;
    this.trial.refused = operation;
    throw new Error(`A test that Verdict is trying may not ${operation}.`);
  }
}
