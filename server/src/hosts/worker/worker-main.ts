// The entry point of the worker process, which runs jobs for the language server.
// Parsing and copying block the event loop, so they cannot be done in the process that answers hovers.
import { createBirpc } from 'birpc';
import { dropMallocSettings, EDITOR_ADVICE_ARGUMENT } from '../../execution/process/fork-worker';
import { Throttle } from '../../features/live/throttle';
import {
  closeAllSessions,
  type JobName,
  type JobObserver,
  type VerificationUpdate,
  WORKER_JOBS,
} from '../../features/live/worker-jobs';
import {
  type JobOutcome,
  NO_TIMEOUT,
  serializeError,
  type WorkerEvents,
  type WorkerFunctions,
} from '../../features/live/worker-rpc';
import { releaseSyntaxTrees } from '../../languages/shared/syntax/parser';
import { suspendWasmTierUp } from '../../languages/shared/syntax/wasm-tiering';
import { useEditorAdvice } from '../../model/advice';

/** Hundreds of mutants can finish in a second, and each update makes the editor redraw. */
const UPDATE_INTERVAL_MS = 200;
const SHUTDOWN_TIMEOUT_MS = 5000;
const RELEASE_DELAY_MS = 3000;

const runningJobs = new Map<number, { controller: AbortController; outcome: Promise<JobOutcome> }>();

/** V8 collects garbage as it allocates, which an idle process does not. */
const releaseTimer = setTimeout(() => {
  if (runningJobs.size > 0) return;
  releaseSyntaxTrees();
  globalThis.gc?.();
}, RELEASE_DELAY_MS).unref();

const workerFunctions: WorkerFunctions = {
  runJob(id, name, input) {
    const controller = new AbortController();
    const outcome = executeJob(id, name, input, controller.signal).finally(() => {
      runningJobs.delete(id);
      releaseTimer.refresh();
    });
    runningJobs.set(id, { controller, outcome });
    return outcome;
  },
  abortJob: (id) => runningJobs.get(id)?.controller.abort(),
};

const server = createBirpc<WorkerEvents, WorkerFunctions>(workerFunctions, {
  post(message) {
    // Sending fails only when the server has gone, which ends this process too.
    if (process.connected) process.send?.(message, undefined, undefined, () => undefined);
  },
  on: (receive) => void process.on('message', receive),
  eventNames: ['onProgress', 'onLog'],
  timeout: NO_TIMEOUT,
  // A result that cannot be serialized then fails its job, and does not end the process.
  onGeneralError: () => true,
});

async function executeJob(
  id: number,
  name: JobName,
  input: unknown,
  signal: AbortSignal,
): Promise<JobOutcome> {
  let unsent: { step?: string; createUpdate?: () => VerificationUpdate } = {};
  const throttle = new Throttle(UPDATE_INTERVAL_MS, () => {
    void server.onProgress(id, { step: unsent.step, update: unsent.createUpdate?.() });
    unsent = {};
  });
  const observer: JobObserver = {
    signal,
    onLog: (text) => void server.onLog(id, text),
    onProgress(step) {
      unsent.step = step;
      throttle.request();
    },
    onUpdate(createUpdate, isUrgent) {
      unsent.createUpdate = createUpdate;
      if (isUrgent) throttle.reset();
      throttle.request();
    },
  };
  try {
    return { result: await WORKER_JOBS[name](input as never, observer) };
  } catch (error) {
    return { error: serializeError(error) };
  } finally {
    throttle.reset();
  }
}

async function shutDown(): Promise<never> {
  // If the jobs do not end in time, the watchdog process ends what is left of their test commands.
  setTimeout(() => process.exit(1), SHUTDOWN_TIMEOUT_MS);
  const jobs = [...runningJobs.values()];
  for (const { controller } of jobs) controller.abort();
  await Promise.allSettled([...jobs.map(({ outcome }) => outcome), closeAllSessions()]);
  process.exit(0);
}

dropMallocSettings();
// The optimising compiler would take about 5 MB for good.
suspendWasmTierUp();
if (process.argv.includes(EDITOR_ADVICE_ARGUMENT)) useEditorAdvice();
for (const event of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.once(event, () => void shutDown());
