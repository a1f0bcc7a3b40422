// Wraps Node's built-in modules, to tell the recorder of each file, program and connection that this process uses.
import childProcess, { ChildProcess } from 'node:child_process';
import dgram from 'node:dgram';
import dns from 'node:dns';
import fs from 'node:fs';
import net from 'node:net';
import type { PathUse } from '../../../src/model/runtime/input-protocol';
import { isWriteOnly } from '../file-recorder';
import { runBefore, watchFiles } from '../guards/side-effects';
import { findRunningJestFile } from '../runners/jest/internals';
import { type InputRecorder, isStartedByCrawler } from './input-recorder';

const FS_USES: Record<Exclude<PathUse, 'written'>, string[]> = {
  read: ['open', 'openAsBlob', 'readFile', 'createReadStream', 'copyFile'],
  listed: ['readdir', 'opendir'],
  checked: ['access', 'exists', 'stat', 'lstat', 'realpath', 'readlink'],
};

/** The native parts of compilers and resolvers. They use the files that they are given, and the project's settings. */
const COMPILER_ADDON =
  /[\\/]node_modules[\\/](@(rollup|rolldown|swc|oxc-[\w-]+|unrs|tailwindcss|parcel|next)[\\/]|lightningcss|fsevents)/;

const RUNTIME_VARIABLES = ['VERDICT_RUN', 'NODE_OPTIONS', 'PYTHONPATH'];

function watchPaths(recorder: InputRecorder): void {
  watchFiles((operation, file) => {
    // Appending to a file, or changing its attributes, does not settle what a later read finds.
    if (/^(overwrite|replace|copy into)$/.test(operation)) recorder.recordPath(file, 'written');
  });
  // Wrapped last and so called first: a file that is opened for both is an input.
  for (const api of [fs, fs.promises]) {
    const watch = (name: string, listener: (...args: unknown[]) => void): void => {
      for (const variant of [name, `${name}Sync`]) runBefore(api, variant, listener);
    };
    for (const [use, names] of Object.entries(FS_USES) as [PathUse, string[]][]) {
      for (const name of names) {
        watch(name, (file, options) => {
          if (name !== 'open' || !isWriteOnly(options)) recorder.recordPath(file, use);
          if (use === 'listed' && Reflect.get(Object(options) as object, 'recursive')) reportFolderWalk();
        });
      }
    }
    for (const name of ['cp', 'glob']) watch(name, reportFolderWalk);
  }

  // Node reads these files without calling `fs`.
  runBefore(process, 'loadEnvFile', (file = '.env') => recorder.recordPath(file, 'read'));
  for (const [, file] of process.execArgv.join('\0').matchAll(/--env-file[\w-]*[=\0]([^\0]+)/g))
    recorder.recordPath(file, 'read');

  /** Node enters the subfolders without calling `fs`. */
  function reportFolderWalk(): void {
    recorder.report({ kind: 'unobservable', what: 'a whole folder tree' });
  }
}

function watchPrograms(recorder: InputRecorder): void {
  const expected = RUNTIME_VARIABLES.map((name) => [name, process.env[name] ?? ''] as const);
  const report = (file: string, args: string[], read: (name: string) => string | undefined): void => {
    if (/^(find|watchman)$/.test(file) && isStartedByCrawler()) return;
    recorder.hasStartedWorker ||= file === process.execPath;
    const keepsRuntime = expected.every(([name, value]) => (read(name) ?? '').includes(value));
    recorder.report({ kind: 'program', file, args, keepsRuntime });
  };
  runBefore(ChildProcess.prototype, 'spawn', (options) => {
    const {
      file,
      args = [],
      envPairs = [],
    } = options as { file: string } & Partial<Record<'args' | 'envPairs', string[]>>;
    report(file, args.slice(1), (name) => envPairs.find((pair) => pair.startsWith(`${name}=`)));
  });
  for (const name of ['spawnSync', 'execFileSync', 'execSync']) {
    runBefore(childProcess, name, (file, second, third) => {
      const args = Array.isArray(second) ? second.map(String) : [];
      const options = Object(Array.isArray(second) ? third : (second ?? third)) as childProcess.SpawnOptions;
      const read = (variable: string): string | undefined => (options.env ?? process.env)[variable];
      if (name === 'execSync' || options.shell) report('sh', ['-c', [String(file), ...args].join(' ')], read);
      else report(String(file), args, read);
    });
  }
  // A thread reports for no test file in particular.
  process.on('worker', () => {
    recorder.hasStartedWorker = true;
    recorder.report({ kind: 'isolation', isIsolated: false });
  });
  runBefore(process, 'dlopen', (_module, file) => {
    const { affectsNoTest, testFile } = recorder.findUser();
    // A test that calls a compiler may have it read any of the project's files. And jest loads an addon once for all
    // the test files of a process.
    if (!COMPILER_ADDON.test(String(file)))
      recorder.report({ kind: 'unobservable', what: 'a native addon' }, { affectsNoTest });
    else if (testFile && findRunningJestFile()) recorder.report({ kind: 'runner', skipsFiles: false });
    else recorder.report({ kind: 'isolation', isIsolated: false });
  });
}

function watchNetwork(recorder: InputRecorder): void {
  const report = (): void => recorder.report({ kind: 'unobservable', what: 'the network' });
  runBefore(net.Socket.prototype, 'connect', (...args) => {
    // Two local sockets are ignored: that of tsx, and the one by which a session connects to Verdict.
    const { path } = Object(args.flat()[0]) as { path?: unknown };
    if (typeof path !== 'string' || !recorder.isIgnored(path)) report();
  });
  for (const name of ['send', 'connect']) runBefore(dgram.Socket.prototype, name, report);
  for (const api of [dns, dns.promises]) {
    for (const name of Object.keys(api).filter((key) => /^(lookup|resolve|reverse)/.test(key))) {
      runBefore(api, name, (host) => {
        if (host !== 'localhost' && !net.isIP(String(host))) report();
      });
    }
  }
}

/** Must run before any module can keep a reference to one of the wrapped functions. */
export function watchInputs(recorder: InputRecorder, isPackageManager: boolean): void {
  watchPrograms(recorder);
  // A package manager reads its own logs, and asks for updates. Only the scripts that it runs matter.
  if (!isPackageManager) {
    watchPaths(recorder);
    watchNetwork(recorder);
  }
}
