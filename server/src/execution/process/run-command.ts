// Runs a test command in a shell, with limits on time and memory, and ends every process that it started.
import { randomUUID } from 'node:crypto';
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { InputError, errorMessage } from '../../model/errors';
import { normalizeExitCode, waitForInput } from './windows/cmd';
import { restoreDyldVariables } from './dyld';
import { MARKER_VARIABLE } from './kill-processes';
import { NO_PROCESSES, type ProcessTree, trackProcessGroup } from './process-tree';
import { PROGRAM_NOT_FOUND } from './find-program';
import type { Environment, SpawnSettings } from './run-program';
import { WindowsJob } from './windows/job-object';

const IS_WINDOWS = process.platform === 'win32';

export interface CommandExit {
  /** Undefined when it ran out of time or memory. */
  exitCode: number | undefined;
  output: string;
  durationMs: number;
  peakBytes: number;
}

/** A timer with a longer delay fires at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

const MAX_OUTPUT_CHARS = 64 * 1024;
const GRACE_MS = 1000;
const KILLED_EXIT_CODE = 137;
const MEMORY_CHECK_MS = 250;

/** Puts a waiting cmd.exe in a job, and then lets it go on, so that nothing starts outside the job. */
function startInJob(shell: Pick<ChildProcess, 'stdin' | 'kill'>, pid: number): ProcessTree {
  try {
    const job = new WindowsJob(pid);
    shell.stdin?.end('1\r\n');
    return job;
  } catch (error) {
    // cmd.exe exits at once on a syntax error, and has then started nothing.
    if (!shell.kill()) return NO_PROCESSES;
    throw new InputError(
      `The tests were not started, because Verdict could not make the job object that ends them (${errorMessage(error)}). It needs 64-bit Node.js, and permission to load its native module.`,
    );
  }
}

/** Gives the error if the shell cannot be started. Node throws some such errors, and emits the others. */
function startShell(script: string, cwd: string, env: Environment): ChildProcess | Promise<unknown> {
  try {
    const child = spawn(script, {
      windowsHide: true,
      // Node would take the shell from ComSpec, which may name another.
      shell: IS_WINDOWS ? path.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'cmd.exe') : true,
      cwd,
      stdio: [IS_WINDOWS ? 'pipe' : 'ignore', 'pipe', 'pipe'],
      env,
      // On Windows a detached child gets a console of its own, and a job takes the place of the group.
      detached: !IS_WINDOWS,
    });
    const failure = new Promise((resolve) => child.on('error', resolve));
    child.stdin?.on('error', () => undefined);
    return child.pid === undefined ? failure : child;
  } catch (error) {
    return Promise.resolve(error);
  }
}

/** The command's descendants are ended in every case, even if this process is killed. */
export async function runCommand(
  command: string,
  {
    cwd,
    signal,
    env = {},
    timeoutMs,
    maxBytes = Infinity,
  }: SpawnSettings & { timeoutMs: number; maxBytes?: number },
): Promise<CommandExit> {
  signal.throwIfAborted();
  const started = performance.now();
  const marker = randomUUID();
  const script = IS_WINDOWS ? waitForInput(command) : restoreDyldVariables(env) + command;
  const child = startShell(script, cwd, { ...env, [MARKER_VARIABLE]: marker });
  if (child instanceof Promise || child.pid === undefined) {
    return { exitCode: PROGRAM_NOT_FOUND, output: errorMessage(await child), durationMs: 0, peakBytes: 0 };
  }
  const { pid } = child;
  const closed = new Promise((resolve) => child.on('close', resolve));
  const processes = IS_WINDOWS ? startInJob(child, pid) : trackProcessGroup(pid, marker);

  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream
      ?.setEncoding('utf8')
      .on('data', (chunk: string) => (output = output.slice(-MAX_OUTPUT_CHARS) + chunk));
  }

  const finished = new AbortController();
  const wait = (ms: number, stop = finished.signal) =>
    sleep(ms, undefined, { signal: stop }).catch(() => undefined);
  const exited = once(child, 'exit').then(([code]) => (code as number | null) ?? KILLED_EXIT_CODE);
  const outOfMemory = new AbortController();
  let peakBytes = 0;
  const memoryCheck = setInterval(() => {
    peakBytes = Math.max(peakBytes, processes.residentBytes());
    if (peakBytes > maxBytes) outOfMemory.abort();
  }, MEMORY_CHECK_MS);
  const exitCode = await Promise.race([
    exited,
    wait(Math.min(timeoutMs, MAX_TIMER_MS), AbortSignal.any([signal, finished.signal, outOfMemory.signal])),
  ]);
  clearInterval(memoryCheck);
  const durationMs = Math.round(performance.now() - started);
  if (exitCode === undefined) {
    processes.kill('SIGTERM');
    await Promise.race([exited, wait(GRACE_MS)]);
  }
  processes.kill('SIGKILL');
  // A daemon that escaped may hold the pipes open for ever.
  await Promise.race([closed, wait(GRACE_MS)]);
  for (const stream of [child.stdout, child.stderr]) stream?.destroy();
  finished.abort();
  await processes.release();

  signal.throwIfAborted();
  return {
    exitCode: IS_WINDOWS
      ? normalizeExitCode({ command, cwd, searchPath: env.PATH, exitCode, output })
      : exitCode,
    output: stripVTControlCharacters(output.slice(-MAX_OUTPUT_CHARS)),
    durationMs,
    peakBytes,
  };
}
