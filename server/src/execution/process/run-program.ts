// Runs a short-lived program, such as git, and collects its output.
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { spawn } from 'cross-spawn';
import { resolveDistPath } from '../../dist-path';
import { takeLastLines } from '../../model/strings';
import { canFindProgram } from './windows/cmd';

/** Makes `process.execPath` act as plain Node, even when it is an editor. Reading certificates would triple its start-up. */
export const PLAIN_NODE_ENVIRONMENT = {
  ELECTRON_RUN_AS_NODE: '1',
  NODE_OPTIONS: '',
  NODE_EXTRA_CA_CERTS: '',
};

export type Environment = Record<string, string | undefined>;

export interface SpawnSettings {
  cwd: string;
  signal: AbortSignal;
  env?: Environment;
}

export interface ProgramOutput {
  /** Undefined when the program could not be started. */
  exitCode: number | undefined;
  stdout: Buffer;
  stderr: string;
}

/** A program that ignores the request to end is killed after this long. */
const KILL_DELAY_MS = 5000;

const runningPrograms = new Set<ChildProcessWithoutNullStreams>();
process.on('exit', () => runningPrograms.forEach((child) => child.kill()));

function collectOutput(child: ChildProcessWithoutNullStreams, signal: AbortSignal): Promise<ProgramOutput> {
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  let killTimer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    child.kill();
    killTimer = setTimeout(() => child.kill('SIGKILL'), KILL_DELAY_MS).unref();
  };
  return new Promise((resolve) => {
    const finish = (exitCode: number | undefined): void => {
      runningPrograms.delete(child);
      signal.removeEventListener('abort', stop);
      clearTimeout(killTimer);
      resolve({ exitCode, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString().trim() });
    };
    child.on('error', () => finish(undefined)).on('close', (code) => finish(code ?? undefined));
    if (child.pid === undefined) return;
    child.stdout.on('data', (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
    runningPrograms.add(child);
    signal.addEventListener('abort', stop);
  });
}

export async function runProgram(
  program: string,
  args: string[],
  { cwd, signal, env, input }: SpawnSettings & { input?: string },
): Promise<ProgramOutput> {
  signal.throwIfAborted();
  let child: ChildProcessWithoutNullStreams;
  try {
    // cross-spawn also starts batch files on Windows, such as the shims of a version manager.
    child = spawn(program, args, { cwd, env: { ...process.env, ...env }, windowsHide: true });
  } catch {
    // Node throws some of the errors of a start, such as ENOTDIR, and emits the others.
    return { exitCode: undefined, stdout: Buffer.alloc(0), stderr: '' };
  }
  // The program may end without reading its input.
  if (child.pid !== undefined) child.stdin.on('error', () => undefined).end(input);
  const output = await collectOutput(child, signal);
  signal.throwIfAborted();
  // On Windows a program that cannot be found is handed to cmd.exe, which starts and then fails.
  const isMissing =
    process.platform === 'win32' && output.exitCode !== 0 && !canFindProgram(program, cwd, process.env.PATH);
  return isMissing ? { ...output, exitCode: undefined } : output;
}

/** Runs a script of the Node runtime with JSON as its input and output. Undefined if it fails. */
export async function runRuntimeScript<Reply>(
  name: string,
  request: object,
  options: SpawnSettings,
): Promise<Reply | undefined> {
  const settings = { ...options, env: PLAIN_NODE_ENVIRONMENT, input: JSON.stringify(request) };
  const { exitCode, stdout } = await runProgram(
    process.execPath,
    [resolveDistPath(`runtime/node/${name}.cjs`)],
    settings,
  );
  // The project's tools may print too.
  return exitCode === 0 ? (JSON.parse(takeLastLines(stdout.toString(), 1)) as Reply) : undefined;
}
