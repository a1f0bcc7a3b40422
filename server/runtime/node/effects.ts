// Hears of whatever a process is about to do outside itself.
import childProcess, { ChildProcess } from 'node:child_process';
import dgram from 'node:dgram';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

/** `deed` goes on from "to". Only what is done to a file has one, and its path is absolute. */
export type Listener = (deed: string, file?: string) => void;

const DELETERS = /^(rm|rmdir|unlink)(Sync)?$/;
const WRITERS =
  /^(append|write)File|^(mkdir|mkdtemp|truncate|l?(chmod|chown|utimes))(Sync)?$|^createWriteStream$/;
const MOVERS = /^(copyFile|cp|rename|link|symlink)(Sync)?$/;

export function before(owner: object, name: string, listener: (...args: unknown[]) => void): void {
  const original = Reflect.get(owner, name) as ((...args: unknown[]) => unknown) | undefined;
  if (!original) return;
  const watched = function (this: unknown, ...args: unknown[]): unknown {
    listener(...args);
    return original.apply(this, args);
  };
  Reflect.set(owner, name, Object.defineProperties(watched, Object.getOwnPropertyDescriptors(original)));
}

function flagIn(options: unknown): unknown {
  const { flag, flags } = Object(options) as { flag?: unknown; flags?: unknown };
  return flag ?? flags ?? 'r';
}

export function watchEffects(listener: Listener): void {
  const to = (deed: string) => (file: unknown) => {
    if (typeof file === 'number') return;
    listener(deed, /^file:/.test(String(file)) ? fileURLToPath(String(file)) : path.resolve(String(file)));
  };
  const write = to('write a file');
  const reads = (flags: unknown): boolean => flags === 'r' || flags === 0 || typeof flags === 'function';
  for (const api of [fs, fs.promises]) {
    for (const name of Object.keys(api)) {
      if (MOVERS.test(name)) before(api, name, (_from, target) => write(target));
      else if (DELETERS.test(name)) before(api, name, to('delete a file'));
      else if (WRITERS.test(name)) before(api, name, write);
      else if (/^(readFile|createReadStream)/.test(name))
        before(api, name, (file, options) => reads(flagIn(options)) || write(file));
      else if (/^open(Sync)?$/.test(name))
        before(api, name, (file, flags = 'r') => reads(flags) || write(file));
    }
  }
  const opensSocket = (): void => listener('open a socket');
  before(net.Server.prototype, 'listen', opensSocket);
  before(net.Socket.prototype, 'connect', opensSocket);
  before(dgram.Socket.prototype, 'bind', opensSocket);
  const startsProcess = (): void => listener('start a process');
  before(ChildProcess.prototype, 'spawn', startsProcess);
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) before(childProcess, name, startsProcess);
  // What a native addon does cannot be seen.
  before(process, 'dlopen', () => listener('load native code'));
  syncBuiltinESMExports();
}
