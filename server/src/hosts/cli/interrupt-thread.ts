// A thread that ends the process after Ctrl+C, if the main thread does not. A signal's listener runs only when the
// event loop is free, and parsing a long file blocks it for seconds.
import { Session } from 'node:inspector';
import { runInThisContext } from 'node:vm';
import { parentPort, workerData } from 'node:worker_threads';

export interface InterruptThreadData {
  graceMs: number;
  /** Code that ends the process when the main thread evaluates it. */
  exitExpression: string;
}

/** A thread gets no signal events, but `breakOnSigint` works in any thread. Meanwhile no listener gets the signal. */
function waitForSigint(): void {
  try {
    runInThisContext('Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)', { breakOnSigint: true });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_INTERRUPTED') throw error;
  }
}

const { graceMs, exitExpression } = workerData as InterruptThreadData;
waitForSigint();
parentPort?.postMessage('SIGINT');
setTimeout(() => {
  // Only the main thread can exit with a code, and only the inspector can interrupt it. This session opens no port.
  const session = new Session();
  session.connectToMainThread();
  session.post('Runtime.evaluate', { expression: exitExpression });
  // The session would end with the thread.
  setInterval(() => undefined, graceMs);
}, graceMs);
