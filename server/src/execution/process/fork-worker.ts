import { type ChildProcess, fork } from 'node:child_process';
import { resolveDistPath } from '../../dist-path';

/** With this argument, the worker words its advice for VS Code. */
export const EDITOR_ADVICE_ARGUMENT = '--editor-advice';

/** Starts the process that runs the language server's verifications. It exits when its IPC channel closes. */
export function forkWorker(args: string[] = []): ChildProcess {
  return fork(resolveDistPath('server/worker.cjs'), args, {
    serialization: 'advanced',
    // Standard output carries the protocol.
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    // It waits far more than it works, so a small heap matters more than a quick one.
    execArgv: ['--max-semi-space-size=2', '--optimize-for-size'],
  });
}
