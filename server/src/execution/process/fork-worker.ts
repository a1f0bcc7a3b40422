import { type ChildProcess, fork } from 'node:child_process';
import { resolveDistPath } from '../../dist-path';

/** With this argument, the worker words its advice for VS Code. */
export const EDITOR_ADVICE_ARGUMENT = '--editor-advice';

/** They make glibc give freed memory back. The values are spelled so that they can be told from a user's own. */
const MALLOC_SETTINGS = { MALLOC_ARENA_MAX: '0x1', MALLOC_MMAP_THRESHOLD_: '0x020000' };

/** The worker calls this when it starts, so that the tests do not inherit the settings. */
export function dropMallocSettings(): void {
  for (const [name, value] of Object.entries(MALLOC_SETTINGS)) {
    if (process.env[name] === value) Reflect.deleteProperty(process.env, name);
  }
}

/** Starts the process that runs the language server's verifications. It exits when its IPC channel closes. */
export function forkWorker(args: string[] = []): ChildProcess {
  return fork(resolveDistPath('server/worker.cjs'), args, {
    serialization: 'advanced',
    env: { ...MALLOC_SETTINGS, ...process.env },
    // Standard output carries the protocol.
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    // It waits far more than it works, so a small heap matters more than a quick one. Each thread of V8's
    // pool would keep the memory that it has used.
    execArgv: ['--max-semi-space-size=2', '--optimize-for-size', '--v8-pool-size=1', '--expose-gc'],
  });
}
