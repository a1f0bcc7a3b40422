// Runs a short-lived program, such as git, and collects its output.
import { execa } from 'execa';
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

export async function runProgram(
  program: string,
  args: string[],
  { cwd, signal, env, input }: SpawnSettings & { input?: string },
): Promise<ProgramOutput> {
  signal.throwIfAborted();
  const options = { cwd, env, input: input ?? '', cancelSignal: signal, maxBuffer: 2 ** 31 };
  const { exitCode, stdout, stderr } = await execa(program, args, {
    ...options,
    encoding: 'buffer',
    reject: false,
    stripFinalNewline: false,
  });
  signal.throwIfAborted();
  const toBuffer = (output: Uint8Array | undefined): Buffer => Buffer.from(output ?? []);
  // On Windows execa hands a program that it cannot find to cmd.exe, which starts and then fails.
  const isMissing =
    process.platform === 'win32' && exitCode !== 0 && !canFindProgram(program, cwd, process.env.PATH);
  return {
    exitCode: isMissing ? undefined : exitCode,
    stdout: toBuffer(stdout),
    stderr: toBuffer(stderr).toString().trim(),
  };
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
