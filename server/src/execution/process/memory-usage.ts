// How much memory a command holds, on Linux and macOS.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';

const PAGE_BYTES = 4096;

const statBuffer = Buffer.alloc(2048);

/** `readFileSync` would allocate 64 KB for each process, since these files do not state their size. */
function readStat(pid: string): string {
  const descriptor = fs.openSync(`/proc/${pid}/stat`, 'r');
  try {
    return statBuffer.toString('latin1', 0, fs.readSync(descriptor, statBuffer));
  } finally {
    fs.closeSync(descriptor);
  }
}

function readProcMemory(group: number): number {
  let pages = 0;
  for (const pid of fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    try {
      const stat = readStat(pid);
      // The fields after the program's name, which may hold anything.
      const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
      if (Number(fields[2]) === group) pages += Number(fields[21]);
    } catch {
      // It has ended.
    }
  }
  return pages * PAGE_BYTES;
}

function readPsMemory(group: number): number {
  const { error, stdout } = spawnSync('ps', ['-o', 'rss=', '-g', String(group)], { encoding: 'utf8' });
  return error ? 0 : stdout.split('\n').reduce((sum, kilobytes) => sum + Number(kilobytes) * 1024, 0);
}

/** The resident bytes of a process group. */
export function measureGroupMemory(group: number): number {
  return process.platform === 'linux' ? readProcMemory(group) : readPsMemory(group);
}
