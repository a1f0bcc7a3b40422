// Turns Ctrl+C and other termination signals into an AbortSignal.
import fs from 'node:fs';
import os from 'node:os';
import { Worker } from 'node:worker_threads';
import { resolveDistPath } from '../../dist-path';
import type { Change } from '../../model/change';
import type { TaskContext } from '../../model/verification';
import type { InterruptThreadData } from './interrupt-thread';

export class InterruptedError extends Error {
  /** The code that a shell reports for a program that this signal ended. */
  readonly exitCode: number;

  constructor(signal: NodeJS.Signals) {
    super('Interrupted.');
    this.exitCode = 128 + os.constants.signals[signal];
  }
}

/** How long a command has to end by itself after Ctrl+C. */
const GRACE_MS = 500;

/** Analyzing a smaller change blocks the event loop only briefly. */
const LARGE_CHANGE_BYTES = 100_000;
const LONG_RUN_MS = 1000;

/** The exit handlers release the locks, and the watchdog ends the test commands. */
function exitNow(): never {
  const { message, exitCode } = new InterruptedError('SIGINT');
  try {
    fs.writeSync(2, `${process.stderr.isTTY ? '\n' : ''}verdict: ${message}\n`);
    // Node would add "Waiting for the debugger to disconnect".
    fs.closeSync(2);
  } catch {
    // Nothing reads standard error.
  }
  process.exit(exitCode);
}

function startInterruptThread(onSigint: () => void): Worker {
  Object.assign(globalThis, { verdictExitNow: exitNow });
  const workerData: InterruptThreadData = { graceMs: GRACE_MS, exitExpression: 'verdictExitNow()' };
  const thread = new Worker(resolveDistPath('server/interrupt-thread.cjs'), { workerData, execArgv: [] });
  // Without the thread, Ctrl+C still works, only later.
  thread.on('message', onSigint).on('error', () => undefined);
  thread.unref();
  return thread;
}

/** Aborting, instead of exiting at once, lets a command end its tests and release its isolated copy. */
export function createInterruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => controller.abort(new InterruptedError(signal)));
  }
  return controller.signal;
}

function countBytes({ files }: Change): number {
  const entries = files.flatMap(({ before, after }) => [before, after]);
  return entries.reduce((sum, entry) => sum + (entry?.kind === 'file' ? entry.bytes.length : 0), 0);
}

/**
 * Makes Ctrl+C end the process soon, even while it is busy. This is only for work that writes none of the user's files.
 * It takes a thread, which a short run of a small change does not start.
 */
export function withInterruptDeadline(context: TaskContext): TaskContext {
  let thread: Worker | undefined;
  const start = (): void => {
    thread ??= startInterruptThread(() => process.emit('SIGINT'));
  };
  setTimeout(start, LONG_RUN_MS).unref();
  return {
    ...context,
    onChangeRead(change) {
      if (countBytes(change) > LARGE_CHANGE_BYTES) start();
    },
  };
}
