// Child processes: short questions to a program, and whole test commands.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { asset } from '../assets';
import { lastLines } from '../model/words';
import { endProcesses, MARKER } from './ending';
import { memoryOf } from './memory';
import { AS_NODE, watch } from './watch';

export type Environment = Record<string, string | undefined>;

interface Options {
  cwd: string;
  signal: AbortSignal;
  env?: Environment;
}

export interface Answer {
  /** Undefined when the program could not be started. */
  exitCode: number | undefined;
  stdout: Buffer;
  stderr: string;
}

export async function query(
  program: string,
  args: string[],
  { cwd, signal, env, input }: Options & { input?: string },
): Promise<Answer> {
  signal.throwIfAborted();
  const options = { cwd, env, input: input ?? '', cancelSignal: signal, maxBuffer: 2 ** 31 };
  const { exitCode, stdout, stderr } = await execa(program, args, {
    ...options,
    encoding: 'buffer',
    reject: false,
    stripFinalNewline: false,
  });
  signal.throwIfAborted();
  const bytes = (output: Uint8Array | undefined): Buffer => Buffer.from(output ?? []);
  return { exitCode, stdout: bytes(stdout), stderr: bytes(stderr).toString().trim() };
}

/** Gives a script of the Node runtime a question in JSON. Undefined if it has no answer. */
export async function askScript<Reply>(
  name: string,
  question: object,
  options: Options,
): Promise<Reply | undefined> {
  const given = { ...options, env: AS_NODE, input: JSON.stringify(question) };
  const { exitCode, stdout } = await query(process.execPath, [asset(`runtime/node/${name}.cjs`)], given);
  // The project's tools may print too.
  return exitCode === 0 ? (JSON.parse(lastLines(stdout.toString(), 1)) as Reply) : undefined;
}

export interface Exit {
  /** Undefined when it ran out of time or memory. */
  exitCode: number | undefined;
  output: string;
  durationMs: number;
  peakBytes: number;
}

const KEPT_OUTPUT = 64 * 1024;
const GRACE_MS = 1000;
const KILLED = 137;
const MEMORY_CHECK_MS = 250;

/** Runs a shell command. However that ends, and even if this process is killed, all that it started ends too. */
export async function runCommand(
  command: string,
  { cwd, signal, env, timeoutMs, maxBytes = Infinity }: Options & { timeoutMs: number; maxBytes?: number },
): Promise<Exit> {
  signal.throwIfAborted();
  const started = performance.now();
  const marker = randomUUID();
  const child = execa(command, {
    reject: false,
    buffer: false,
    cleanup: false,
    windowsHide: true,
    shell: true,
    cwd,
    stdin: 'ignore',
    extendEnv: false,
    env: { ...env, [MARKER]: marker },
    // On Windows a detached child gets a console of its own, and its tree is ended without a group.
    detached: process.platform !== 'win32',
  });
  const { pid } = child;
  if (pid === undefined)
    return { exitCode: 127, output: (await child).shortMessage ?? '', durationMs: 0, peakBytes: 0 };
  const unwatch = watch(pid, marker);

  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (chunk: string) => (output = output.slice(-KEPT_OUTPUT) + chunk));
  }

  const finished = new AbortController();
  const until = (ms: number, stop = finished.signal) =>
    sleep(ms, undefined, { signal: stop }).catch(() => undefined);
  const exited = once(child, 'exit').then(([code]) => (code as number | null) ?? KILLED);
  const exhausted = new AbortController();
  let peakBytes = 0;
  const gauge = setInterval(() => {
    peakBytes = Math.max(peakBytes, memoryOf(pid));
    if (peakBytes > maxBytes) exhausted.abort();
  }, MEMORY_CHECK_MS);
  const exitCode = await Promise.race([
    exited,
    until(Math.min(timeoutMs, 2 ** 31 - 1), AbortSignal.any([signal, finished.signal, exhausted.signal])),
  ]);
  clearInterval(gauge);
  const durationMs = Math.round(performance.now() - started);
  if (exitCode === undefined) {
    endProcesses(pid, marker, 'SIGTERM');
    await Promise.race([exited, until(GRACE_MS)]);
  }
  endProcesses(pid, marker, 'SIGKILL');
  // A daemon that got away may hold the pipes open for ever.
  await Promise.race([child, until(GRACE_MS)]);
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  finished.abort();
  unwatch();

  signal.throwIfAborted();
  return { exitCode, output: stripVTControlCharacters(output.slice(-KEPT_OUTPUT)), durationMs, peakBytes };
}
