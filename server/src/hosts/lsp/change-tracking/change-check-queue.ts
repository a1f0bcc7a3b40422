// Schedules the checks that compare a repository's files with what was last verified.
// One check runs at a time, and all requests that arrive meanwhile are merged into one more.

/**
 * Why a check runs, lowest priority first: a file was written, no file has been written for a while, the editor
 * wants the last result back, the user saved, or the user ran a command.
 */
const TRIGGERS_BY_PRIORITY = ['file-write', 'quiet-period', 'restore', 'save', 'command'] as const;
export type ChangeCheckTrigger = (typeof TRIGGERS_BY_PRIORITY)[number];

/** A checkout or a formatter writes many files, one after the other. */
const WRITE_DEBOUNCE_MS = 150;
/** A coding agent edits one file at a time, and most states between its edits are not worth a run. */
const QUIET_PERIOD_MS = 1200;

const pickHigherPriority = (a: ChangeCheckTrigger | undefined, b: ChangeCheckTrigger): ChangeCheckTrigger =>
  a && TRIGGERS_BY_PRIORITY.indexOf(a) > TRIGGERS_BY_PRIORITY.indexOf(b) ? a : b;

export class ChangeCheckQueue {
  private pendingTrigger: ChangeCheckTrigger | undefined;
  private current: { trigger: ChangeCheckTrigger; controller: AbortController } | undefined;
  private queue = Promise.resolve();
  private timers: NodeJS.Timeout[] = [];

  /** `check` must not reject. */
  constructor(private readonly check: (trigger: ChangeCheckTrigger, signal: AbortSignal) => Promise<void>) {}

  get isUserRequested(): boolean {
    return this.pendingTrigger === 'command' || this.current?.trigger === 'command';
  }

  /** Settles when a check that began after this call has ended. */
  checkNow(trigger: ChangeCheckTrigger): Promise<void> {
    const isQueued = this.pendingTrigger !== undefined;
    this.pendingTrigger = pickHigherPriority(this.pendingTrigger, trigger);
    if (!isQueued) this.queue = this.queue.then(() => this.runPendingCheck());
    return this.queue;
  }

  /** Checks shortly after the last call, and again after the quiet period. Used for writes by other programs. */
  checkDebounced(): void {
    this.stopTimers();
    this.timers = [
      setTimeout(() => void this.checkNow('file-write'), WRITE_DEBOUNCE_MS),
      setTimeout(() => void this.checkNow('quiet-period'), QUIET_PERIOD_MS),
    ];
  }

  /** Aborts the running check and drops the scheduled ones. */
  cancel(): void {
    this.stopTimers();
    this.current?.controller.abort();
    this.pendingTrigger = undefined;
    this.current = undefined;
  }

  private stopTimers(): void {
    for (const timer of this.timers) clearTimeout(timer);
  }

  private async runPendingCheck(): Promise<void> {
    const trigger = this.pendingTrigger;
    if (!trigger) return;
    const controller = new AbortController();
    this.pendingTrigger = undefined;
    this.current = { trigger, controller };
    await this.check(trigger, controller.signal);
    this.current = undefined;
  }
}
