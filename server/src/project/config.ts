// Flags, editor settings and verdict.json -> the settings of one verification.
import picomatch from 'picomatch';
import type { Change, Tree } from '../model/change';
import { InputError } from '../model/errors';
import type { Request } from '../model/verification';
import type { StoredConfig } from './config-schema';

export const CONFIG_FILE = 'verdict.json';

export interface Config {
  testCommand: string | undefined;
  /** Where `testCommand` runs, relative to the root. */
  commandFolder: string;
  python: string | undefined;
  editorPython: string | undefined;
  timeout: number;
  jobs: number;
  flakyRuns: number;
  ignore: string[];
  notInSuite: string[];
  passEnv: string[];
  skipCalls: string[];
  maxMutants: number;
  /** An edit to verdict.json that has no effect yet. */
  waiting: string | undefined;
}

async function stored(tree: Tree): Promise<StoredConfig> {
  if (!tree.has(CONFIG_FILE)) return {};
  const source = tree.text(CONFIG_FILE);
  if (source === undefined) throw new InputError(`${CONFIG_FILE} is not a text file.`);
  // Most projects have no such file, and need not wait for its parser to load.
  return (await import('./config-schema')).parseConfig(CONFIG_FILE, source);
}

/** A change cannot rewrite its own rules: they are read from the base. */
export async function readConfig(
  { base, candidate }: Change,
  request: Request,
  folder: string,
): Promise<Config> {
  const { overrides, mode } = request;
  const isOwn = mode.kind === 'working-tree' || mode.kind === 'staged';
  // A broken file must not stop the change that mends it.
  const committed = await (isOwn ? stored(base).catch((): StoredConfig => ({})) : stored(base));
  const edited = await stored(candidate);
  const file: StoredConfig = isOwn
    ? { ...edited, ignore: committed.ignore, notInSuite: committed.notInSuite }
    : committed;
  const keys = Object.keys({ ...file, ...edited }) as (keyof StoredConfig)[];
  const waiting = keys.filter((key) => JSON.stringify(file[key]) !== JSON.stringify(edited[key]));

  return {
    testCommand: overrides.testCommand ?? file.testCommand,
    commandFolder: overrides.testCommand ? folder : '.',
    python: overrides.python ?? file.python,
    editorPython: request.editorPython,
    timeout: overrides.timeout ?? file.timeout ?? 600,
    jobs: overrides.jobs ?? file.jobs ?? 1,
    flakyRuns: file.flakyRuns ?? 3,
    ignore: file.ignore ?? [],
    notInSuite: file.notInSuite ?? [],
    passEnv: file.passEnv ?? [],
    skipCalls: file.mutation?.skipCalls ?? [],
    maxMutants: file.mutation?.maxMutants ?? 100,
    waiting:
      waiting.length > 0
        ? `The edit to ${waiting.map((key) => `\`${key}\``).join(', ')} in ${CONFIG_FILE} is waiting for a commit: a change cannot rewrite its own rules.`
        : undefined,
  };
}

/** As in .gitignore, a folder stands for all that it holds, and a bare name matches at any depth. */
export function globMatcher(globs: string[]): (file: string) => boolean {
  const expand = (glob: string): string[] => {
    const trimmed = glob.replace(/\\(?=[\w*])/g, '/').replace(/\/$/, '');
    const anchored = trimmed.includes('/') ? trimmed.replace(/^\.?\//, '') : `**/${trimmed}`;
    return [anchored, `${anchored}/**`];
  };
  const wanted = globs.filter((glob) => !glob.startsWith('!')).flatMap(expand);
  const ignore = globs.filter((glob) => glob.startsWith('!')).flatMap((glob) => expand(glob.slice(1)));
  const matches = picomatch(wanted, { dot: true, ignore });
  return (file) => matches(file);
}
