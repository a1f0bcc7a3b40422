// Notices when tests use something that a second run of them could be using too.
import childProcess, { ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const WRITERS =
  /^(append|write|copy)File|^(cp|mkdir|rename|rm|rmdir|unlink|link|symlink|truncate)(Sync)?$|^createWriteStream$/;

function before(owner: object, name: string, listener: (...args: unknown[]) => void): void {
  const original = Reflect.get(owner, name) as (...args: unknown[]) => unknown;
  const watched = function (this: unknown, ...args: unknown[]): unknown {
    listener(...args);
    return original.apply(this, args);
  };
  Reflect.set(owner, name, Object.defineProperties(watched, Object.getOwnPropertyDescriptors(original)));
}

/** Files in `ownFolders` are nobody else's. */
export function watchContact(ownFolders: string[], onContact: () => void): void {
  const write = (file: unknown): void => {
    if (typeof file === 'number') return;
    const absolute = file instanceof URL ? fileURLToPath(file) : path.resolve(String(file));
    if (!ownFolders.some((folder) => (absolute + path.sep).startsWith(folder + path.sep))) onContact();
  };
  for (const api of [fs, fs.promises]) {
    for (const name of Object.keys(api)) {
      if (/^(copyFile|cp|rename|link|symlink)/.test(name)) before(api, name, (_from, to) => write(to));
      else if (WRITERS.test(name)) before(api, name, write);
      else if (/^open(Sync)?$/.test(name))
        before(api, name, (file, flags = 'r') => flags === 'r' || typeof flags === 'function' || write(file));
    }
  }
  before(net.Server.prototype, 'listen', onContact);
  before(net.Socket.prototype, 'connect', onContact);
  before(ChildProcess.prototype, 'spawn', onContact);
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) before(childProcess, name, onContact);
  // What a native addon does cannot be seen.
  before(process, 'dlopen', onContact);
  syncBuiltinESMExports();
}
