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

// Saved before a test can fake them.
const { setInterval, clearInterval, setImmediate } = globalThis;

const MAX_HITS = 200_000;
/** Waiting is counted in ticks, so that the time in which a first render compiles its modules counts as one. */
const TICK_MS = 100;
const MAX_TICKS = 15;
const IDLE_MS = 500;
const LOCAL_HOST = /^(localhost|127\.[\d.]+|::1?|0\.0\.0\.0)$/;

type WarningConsole = Record<'warn' | 'error', (...args: unknown[]) => void>;

/** Returns a function that stops watching, and tells whether a warning was printed. A test's own spy is left in place. */
function watchWarnings(console: WarningConsole): () => boolean {
  let hasWarned = false;
  const restorers = (['warn', 'error'] as const).map((name) => {
    const original = console[name];
    const watcher = new Proxy(original, {
      apply(target, receiver, args) {
        hasWarned = true;
        Reflect.apply(target, receiver, args);
      },
    });
    console[name] = watcher;
    return () => console[name] === watcher && (console[name] = original);
  });
  return () => {
    for (const restore of restorers) restore();
    return hasWarned;
  };
}

/** What the code of a trial calls. */
export class Trial {
  step = 0;
  state: 'set-up' | 'body' | 'ended' = 'set-up';
  refused: string | undefined;
  private readonly hits = new Set<number>();
  private countedHits = 0;
  private observed: Pick<TrialRecord, 'hits' | 'observations' | 'objects' | 'controls'> | undefined;

  constructor(
    readonly id: number,
    private readonly mutantSwitch: number,
    private readonly run: RunContext,
    private readonly onAbandoned: () => void,
  ) {}

  /** Returns whether `probe` is the switch that is on. */
  hit(probe: number): boolean {
    this.hits.add(probe);
    if (probe !== this.mutantSwitch && probe !== LOOP_GUARD) return false;
    this.countedHits++;
    if (this.countedHits > MAX_HITS) throw new RangeError('Maximum call stack or loop count exceeded.');
    return probe !== LOOP_GUARD;
  }

  /** Never rejects. It gives up on `body` sooner than the runner would, which lets the trials after it run. */
  async execute(console: WarningConsole, body: (trial: Trial) => Promise<void>): Promise<void> {
    const stopWatching = watchWarnings(console);
    let timer: NodeJS.Timeout | undefined;
    let ticks = 0;
    const interrupted = new Promise<unknown>((resolve) => {
      timer = setInterval(() => ++ticks > MAX_TICKS && resolve(new Error('It does not end.')), TICK_MS);
      // Such a rejection would fail the written test. Here it must not end the other trials.
      process.removeAllListeners('unhandledRejection').on('unhandledRejection', resolve);
    });
    const error = await Promise.race([
      // Unhandled rejections are reported once the promises that are ready have run.
      body(this).then(
        () => new Promise<undefined>((resolve) => setImmediate(resolve, undefined)),
        describeError,
      ),
      interrupted.then((reason) => ({ ...describeError(reason), isMeant: false })),
    ]);
    clearInterval(timer);
    const warns = stopWatching();
    if (ticks > MAX_TICKS) this.onAbandoned();
    this.state = 'ended';
    const nothing = { hits: [...this.hits], observations: [], objects: [], controls: [] };
    const record = error ? { ...nothing, error: { step: this.step, ...error } } : (this.observed ?? nothing);
    this.run.emit({ event: 'trial', id: this.id, refused: this.refused, warns, ...record });
  }

  /** All but the bodies of responses is read at once, as the written test will read it. */
  async observe(scope: TrialScope): Promise<void> {
    // Reading runs code that the written test may not run.
    const hits = [...this.hits];
    const observer = new Observer(scope);
    await observer.observeTest();
    const { observations, objects, controls } = observer;
    this.observed = { hits, observations: [...observations.values()], objects, controls };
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
    const trial = this.enter(id, mutantSwitch);
    trial.state = 'body';
    return trial;
  }

  createProbeFunction(): (probe: number) => boolean {
    return (probe) => this.findTrial()?.hit(probe) ?? false;
  }

  private enter(id: number, mutantSwitch: number): Trial {
    if (this.trial?.id !== id) this.trial = new Trial(id, mutantSwitch, this.run, () => this.exitOnceIdle());
    return this.trial;
  }

  /** What an abandoned trial waits for, such as a response, would keep the process from ending. */
  private exitOnceIdle(): void {
    if (this.run.plan.warm) return;
    let previous: Trial | undefined;
    setInterval(() => {
      if (this.trial === previous && previous?.state === 'ended') process.exit();
      previous = this.trial;
    }, IDLE_MS).unref();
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
