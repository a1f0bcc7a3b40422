// Tells whether the code that is running now was left behind by a test that did not pass: a timer, a callback, a promise.
//
// Node numbers timers and other asynchronous resources in the order of their creation, so those of one test are a range
// of ids. Nothing is wrapped, and no async hook slows the promises of a process until it has a test that does not pass.
import { AsyncResource, createHook, executionAsyncResource } from 'node:async_hooks';
import { isPromise } from 'node:util/types';
import { LEFTOVER_SERVER } from '../../../src/model/runtime/leftover-owner';
import type { HitOwner } from '../../../src/model/runtime/run-protocol';

// Taken now, before a test can fake it.
const { queueMicrotask } = globalThis;
const emitter: NodeJS.EventEmitter = process;

/** Tells a worker thread or a child process that an expected failure started it. */
const OWNER_VARIABLE = 'VERDICT_EXPECTED_FAILURE';

export interface WatchedTest {
  identify: () => HitOwner;
  /** It is declared as an expected failure. */
  mayFail: boolean;
  /** Undefined while it has no outcome. */
  hasPassed: () => boolean | undefined;
  /** Its function is called before the next microtask. */
  startsAtOnce?: boolean;
}

/** The resources with ids between `start` and `end` were created while `test` ran. */
interface IdRange {
  test: WatchedTest;
  start: number;
  end: number;
  /** The process's listeners for its end, as the test began. */
  exitListeners: unknown[];
}

/** What a callback shares with all the work that it goes on to start. */
interface Origin {
  /** Undefined for a timer that is older than the running test, whose further work is not that test's. */
  owner?: HitOwner;
  /** The runner itself went on in this work, so it is nobody's. */
  isRevoked?: boolean;
}

const nextAsyncId = (): number => new AsyncResource('verdict', { requireManualDestroy: true }).asyncId();

const EXIT_EVENTS = ['beforeExit', 'exit'] as const;

const listExitListeners = (): unknown[] => EXIT_EVENTS.flatMap((event) => emitter.listeners(event));

const isTimeout = (resource: object): boolean => '_onTimeout' in resource;

/** A socket, a port or a watcher calls back whenever anyone sends it something. */
const isHandle = (resource: object): boolean => 'hasRef' in resource && !('_destroyed' in resource);

const toServerOwner = ({ file }: HitOwner): HitOwner => ({ file, name: LEFTOVER_SERVER });

function readInheritedOwner(): HitOwner | undefined {
  const file = process.env[OWNER_VARIABLE];
  return file === undefined ? undefined : toServerOwner({ file, name: '' });
}

const listHookSymbols = (promise: object): symbol[] =>
  Object.getOwnPropertySymbols(promise).filter((symbol) => symbol.description?.endsWith('async_id_symbol'));

/** An async hook adds symbols to each promise, which `toEqual` and `util.inspect` would see. */
function hideSymbols(promise: object): void {
  for (const symbol of listHookSymbols(promise))
    Reflect.defineProperty(promise, symbol, { enumerable: false });
}

/** Such a promise gets its id only when it is used, and its symbols were never hidden. */
const isOlderThanHook = (promise: object): boolean =>
  listHookSymbols(promise).some((symbol) => Reflect.getOwnPropertyDescriptor(promise, symbol)?.enumerable);

class LeftoverWork {
  /** Set while work runs that a test which did not pass has left behind. Each probe reads it. */
  owner = readInheritedOwner();
  isEnabled = false;
  private isHooked = false;
  private running: IdRange | undefined;
  private awaitingOutcome: IdRange[] = [];
  /** In the order of their ids. */
  private readonly notPassed: IdRange[] = [];
  private readonly origins = new WeakMap<object, Origin>();
  private origin: Origin | undefined;
  /** Of the last callback that was not a promise's. A promise that is older than the hook takes it over. */
  private callbackOrigin: Origin | undefined;
  /** For each callback that has begun and not ended, the origin that follows it. */
  private readonly originsAfter: (Origin | undefined)[] = [];

  /** For each step of the runner, with `test` if the step is the start of a test. It ends the test before. */
  noteRunnerStep(test?: WatchedTest): void {
    if (!this.isEnabled) return;
    if (this.running) {
      this.awaitingOutcome.push({ ...this.running, end: nextAsyncId() });
      this.watchExitListeners(this.running);
    }
    if (this.running?.test.mayFail) Reflect.deleteProperty(process.env, OWNER_VARIABLE);
    this.running = undefined;
    this.collectOutcomes();
    if (this.origin) this.origin.isRevoked = true;
    if (this.isHooked) this.enter(undefined);
    if (test) this.begin(test);
  }

  private begin(test: WatchedTest): void {
    const range = { test, start: Infinity, end: Infinity, exitListeners: listExitListeners() };
    this.running = range;
    if (test.mayFail) {
      this.hook();
      process.env[OWNER_VARIABLE] = test.identify().file;
    }
    const open = (): void => {
      range.start = nextAsyncId();
    };
    // The promises with which the runner is about to wait for the test are not the test's.
    if (test.startsAtOnce) open();
    else queueMicrotask(open);
  }

  /** If a test that did not pass added a listener for the end of the process, all that runs then counts as its work. */
  private watchExitListeners({ test, exitListeners }: IdRange): void {
    if (listExitListeners().every((listener) => exitListeners.includes(listener))) return;
    for (const event of EXIT_EVENTS) {
      emitter.prependListener(event, () => {
        if (test.mayFail || !test.hasPassed()) this.owner = test.identify();
      });
    }
  }

  private collectOutcomes(): void {
    this.awaitingOutcome = this.awaitingOutcome.filter((range) => {
      const hasPassed = range.test.mayFail ? false : range.test.hasPassed();
      if (hasPassed === false && range.start < range.end) {
        this.notPassed.push(range);
        this.notPassed.sort((a, b) => a.start - b.start);
        this.hook();
      }
      return hasPassed === undefined;
    });
  }

  private hook(): void {
    if (this.isHooked) return;
    this.isHooked = true;
    createHook({
      init: (_id, type, _trigger, resource) => {
        if (type === 'PROMISE') hideSymbols(resource);
        if (this.origin) this.origins.set(resource, this.origin);
        // A timer that is refreshed is initialised again.
        else if (type === 'Timeout') this.origins.delete(resource);
      },
      before: (id) => this.beginCallback(id, executionAsyncResource()),
      after: () => this.enter(this.originsAfter.pop()),
    }).enable();
  }

  private beginCallback(id: number, resource: object): void {
    // Such a scope is entered by a plain call, so it does its caller's work.
    if (resource instanceof AsyncResource) {
      this.originsAfter.push(this.origin);
      return;
    }
    const origin = this.findOrigin(id, resource);
    const isOutermost = this.originsAfter.length === 0;
    if (!isPromise(resource)) {
      if (isOutermost) this.callbackOrigin = origin;
      if (origin?.owner && isHandle(resource)) origin.owner = toServerOwner(origin.owner);
    } else if (origin?.owner && !this.callbackOrigin?.owner) {
      // Other code has settled what it was waiting for, as when a later test gives a worker loop its next job.
      origin.owner = toServerOwner(origin.owner);
    }
    this.originsAfter.push(isOutermost ? this.callbackOrigin : this.origin);
    this.enter(origin);
  }

  private findOrigin(id: number, resource: object): Origin | undefined {
    const inherited = this.origins.get(resource);
    if (inherited && !inherited.isRevoked) return inherited;
    const range = this.findRange(id);
    if (range) return { owner: range.test.identify() };
    if (this.callbackOrigin && isPromise(resource) && isOlderThanHook(resource)) return this.callbackOrigin;
    return this.running && id < this.running.start && isTimeout(resource) ? {} : undefined;
  }

  private findRange(id: number): IdRange | undefined {
    for (let index = this.notPassed.length - 1; index >= 0; index--) {
      const range = this.notPassed[index];
      if (range && range.start < id) return id < range.end ? range : undefined;
    }
    return undefined;
  }

  private enter(origin: Origin | undefined): void {
    this.origin = origin?.isRevoked ? undefined : origin;
    this.owner = this.origin?.owner;
  }
}

/** One for the process, as async ids are. */
export const leftoverWork = new LeftoverWork();
