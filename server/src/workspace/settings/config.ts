// Combines command-line options, editor settings and verdict.json into the settings of one verification.
import os from 'node:os';
import path from 'node:path/posix';
import type { Change, ProjectTree } from '../../model/change';
import { InputError } from '../../model/errors';
import { listFolderAndParents } from '../../model/project-files';
import type { VerifyRequest } from '../../model/verification';
import type { StoredConfig } from './config-schema';
import { rebaseGlob } from './globs';

const CONFIG_FILE = 'verdict.json';

export interface ProjectConfig {
  /** The folder of the verdict.json that applies, or would. */
  folder: string;
  testCommand: string | undefined;
  /** Where `testCommand` runs, relative to the root. */
  commandFolder: string;
  python: string | undefined;
  /** The environment that is selected in the editor. */
  editorPython: string | undefined;
  /** A global interpreter that is selected in the editor. The project's own environment takes precedence. */
  editorSystemPython: string | undefined;
  /** In seconds. */
  timeout: number;
  jobs: number;
  flakyRuns: number;
  ignore: string[];
  requireProof: string[];
  notInSuite: string[];
  /** The ids of tests, with their paths from the root. */
  knownFailures: string[];
  passEnv: string[];
  skipCalls: string[];
  maxMutants: number;
  mutationMethod: 'fast' | 'plain';
  maxVariants: number;
  witnessMethod: 'fast' | 'plain';
  /** Tells the user of an edit to verdict.json that has no effect until it is committed. */
  pendingEditNote: string | undefined;
}

/** Allows one job for each core, and at most one for each gigabyte of memory. */
function getDefaultJobCount(): number {
  return Math.max(1, Math.min(os.availableParallelism(), Math.floor(os.totalmem() / 1024 ** 3)));
}

/** Paths and globs in the file are relative to `folder`. In the result they are relative to the root. */
async function readConfigFile(tree: ProjectTree, folder: string): Promise<StoredConfig> {
  const file = path.join(folder, CONFIG_FILE);
  if (!tree.exists(file)) return {};
  const text = tree.readText(file);
  if (text === undefined) throw new InputError(`${file} is not a text file.`);
  // Most projects have no such file, and need not wait for its parser to load.
  const config = (await import('./config-schema')).parseConfig(file, text);
  if (folder === '.') return config;

  const { python, ignore, requireProof, notInSuite, knownFailures } = config;
  const isRelativePath = python !== undefined && /^[^/].*\/|^\./.test(python);
  return {
    ...config,
    python: isRelativePath ? path.join(folder, python) : python,
    ignore: ignore?.map((glob) => rebaseGlob(glob, folder)),
    requireProof: requireProof?.map((glob) => rebaseGlob(glob, folder)),
    notInSuite: notInSuite?.map((glob) => rebaseGlob(glob, folder)),
    knownFailures: knownFailures?.map((id) => `${folder}/${id}`),
  };
}

function describePendingEdit(effective: StoredConfig, edited: StoredConfig): string | undefined {
  const keys = Object.keys({ ...effective, ...edited }) as (keyof StoredConfig)[];
  const pending = keys.filter((key) => JSON.stringify(effective[key]) !== JSON.stringify(edited[key]));
  if (pending.length === 0) return undefined;
  const names = pending.map((key) => `\`${key}\``).join(', ');
  return `The edit to ${names} in ${CONFIG_FILE} is waiting for a commit. It does not apply yet, so that a change cannot loosen its own checks.`;
}

/**
 * A change must not be able to loosen its own verification. So the lists of files and tests always come from the base,
 * and for a patch or a branch all of verdict.json does.
 */
export async function readConfig(
  { base, candidate }: Change,
  { overrides, mode }: Pick<VerifyRequest, 'overrides' | 'mode'>,
  folder: string,
): Promise<ProjectConfig> {
  const isLocalEdit = mode.kind === 'working-tree' || mode.kind === 'staged';
  const hasConfig = (parent: string): boolean =>
    [base, candidate].some((tree) => tree.exists(path.join(parent, CONFIG_FILE)));
  const configFolder = listFolderAndParents(folder).find(hasConfig) ?? '.';
  const committed = await readConfigFile(base, configFolder).catch((error: unknown): StoredConfig => {
    // A broken file must not stop the local edit that fixes it.
    if (isLocalEdit) return {};
    throw error;
  });
  const edited = await readConfigFile(candidate, configFolder);
  const { ignore, requireProof, notInSuite, knownFailures } = committed;
  const stored: StoredConfig = isLocalEdit
    ? { ...edited, ignore, requireProof, notInSuite, knownFailures }
    : committed;

  return {
    folder: configFolder,
    testCommand: overrides.testCommand ?? stored.testCommand,
    commandFolder: overrides.testCommand ? folder : configFolder,
    python: overrides.python ?? stored.python,
    editorPython: overrides.editorPython,
    editorSystemPython: overrides.editorSystemPython,
    timeout: overrides.timeout ?? stored.timeout ?? 600,
    jobs: overrides.jobs ?? stored.jobs ?? getDefaultJobCount(),
    flakyRuns: stored.flakyRuns ?? 3,
    ignore: stored.ignore ?? [],
    requireProof: stored.requireProof ?? [],
    notInSuite: stored.notInSuite ?? [],
    knownFailures: [...(stored.knownFailures ?? []), ...(overrides.knownFailures ?? [])],
    passEnv: stored.passEnv ?? [],
    skipCalls: stored.mutation?.skipCalls ?? [],
    maxMutants: stored.mutation?.maxMutants ?? 300,
    mutationMethod: stored.mutation?.method ?? 'fast',
    maxVariants: stored.witness?.maxVariants ?? 100,
    witnessMethod: stored.witness?.method ?? 'fast',
    pendingEditNote: describePendingEdit(stored, edited),
  };
}
