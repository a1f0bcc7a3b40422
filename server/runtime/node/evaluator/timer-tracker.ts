// Detects timers that the project's own code leaves running in an evaluated call.
// Those of Node, of the test runner and of packages do not count, and neither does one that is unref'd.
import { AsyncLocalStorage, createHook } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';

/** Enough to get past the frames of Node, and of a test environment that wraps `setTimeout`. */
const STACK_DEPTH = 14;
const MAX_AWAITED_DELAY_MS = 1000;
const TIMER_FUNCTION = /\bset(Timeout|Interval)$/;
const FOREIGN_FILE = /^node:|[\\/]node_modules[\\/]/;

/** Node has no public way to ask whether a timer is still to fire, or when. */
type Timer = NodeJS.Timeout & { _destroyed: boolean; _idleTimeout: number };

function captureStack(): NodeJS.CallSite[] {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- It is only put back.
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, {
    stackTraceLimit: STACK_DEPTH,
    prepareStackTrace: (_: Error, frames: unknown) => frames,
  });
  const frames = new Error().stack as unknown as NodeJS.CallSite[];
  Object.assign(Error, { stackTraceLimit, prepareStackTrace });
  return frames;
}

function isSetByProject(stack: NodeJS.CallSite[]): boolean {
  const isForeign = (frame: NodeJS.CallSite): boolean => FOREIGN_FILE.test(frame.getFileName() ?? '');
  const index = stack.findLastIndex(
    (frame) => isForeign(frame) && TIMER_FUNCTION.test(frame.getFunctionName() ?? ''),
  );
  const caller = stack[index + 1];
  return index >= 0 && caller !== undefined && !isForeign(caller);
}

export class TimerTracker {
  private readonly timersOfCall = new AsyncLocalStorage<Map<Timer, NodeJS.CallSite[]>>();
  private readonly awaitedStacks = new Set<string>();

  constructor() {
    const init = (_id: number, type: string, _trigger: number, resource: object): void => {
      if (type === 'Timeout') this.timersOfCall.getStore()?.set(resource as Timer, captureStack());
    };
    createHook({ init }).enable();
  }

  async watch<T>(work: () => Promise<T>): Promise<{ result: T; leavesTimer: boolean }> {
    const timers = new Map<Timer, NodeJS.CallSite[]>();
    const result = await this.timersOfCall.run(timers, work);
    const pending = [...timers].filter(([timer]) => !timer._destroyed);
    const leavesTimer = pending.some(([timer, stack]) => timer.hasRef() && isSetByProject(stack));
    if (!leavesTimer) await this.awaitShortTimers(pending);
    return { result, leavesTimer };
  }

  /**
   * A package's timer may run the project's code, as a debounced function does. That must happen while its side effects
   * are still held against this call. Waiting is slow, so it is done once for each place that sets a timer.
   */
  private async awaitShortTimers(pending: [Timer, NodeJS.CallSite[]][]): Promise<void> {
    const delays = pending.flatMap(([{ _idleTimeout: delay }, stack]) => {
      const place = stack.map((frame) => [frame.getFileName(), frame.getLineNumber()]).join();
      if (delay > MAX_AWAITED_DELAY_MS || this.awaitedStacks.has(place)) return [];
      this.awaitedStacks.add(place);
      return delay;
    });
    if (delays.length > 0) await sleep(Math.max(...delays) + 1);
  }
}
