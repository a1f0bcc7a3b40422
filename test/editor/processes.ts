import { execFileSync } from 'node:child_process';

/** The living processes, by id. One that has ended and waits to be reaped is not among them. */
export function processes(): Map<number, { parent: number; command: string }> {
  const rows = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' });
  return new Map(
    [...rows.matchAll(/^ *(\d+) +(\d+) +[^Z\s]\S* +(.*)$/gm)].map(([, pid, parent, command = '']) => [
      Number(pid),
      { parent: Number(parent), command },
    ]),
  );
}

/** The nearest process above `pid` whose command matches, with all that it has started. */
export function familyOf(pid: number, head: RegExp): number[] {
  const all = processes();
  const own = all.get(pid);
  if (!own) throw new Error(`No process above matches ${head}.`);
  if (!head.test(own.command)) return familyOf(own.parent, head);
  const family = [pid];
  for (const member of family) for (const [id, { parent }] of all) if (parent === member) family.push(id);
  return family;
}
