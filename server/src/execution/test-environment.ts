// Builds the environment variables with which a test command runs.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Suite } from '../model/run';
import type { IsolatedCopy } from './isolation/isolated-copy';
import type { Environment } from './process/run-program';
import { createTaskRunnerVariables, TASK_RUNNER_VARIABLE } from './runners/javascript/task-runners';
import { TOOLCHAINS } from './runners/registry';

export { listCredentialVariables } from './credentials';

/** These would lead a test back to the user's tree, or to the program that started Verdict. */
const DROPPED_VARIABLES = [
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|NAMESPACE|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|QUARANTINE_PATH)$/,
  /^(OLDPWD|VERDICT_(TEST|NESTED))$/,
  TASK_RUNNER_VARIABLE,
  ...TOOLCHAINS.map(({ droppedVariables }) => droppedVariables),
];

/** The folders in which a mutant may write. Python's multiprocessing keeps its files in /dev/shm. */
export function listTemporaryFolders(): string[] {
  return [os.tmpdir(), '/dev/shm']
    .filter((folder) => fs.existsSync(folder))
    .map((folder) => fs.realpathSync.native(folder));
}

/** The variables that make hash order, and whatever else is seeded, differ from run to run. */
export function createSeedVariables(seed: number): Environment {
  return Object.fromEntries(
    TOOLCHAINS.flatMap(({ seedVariable }) => (seedVariable ? [[seedVariable, String(seed)]] : [])),
  );
}

/** Without PATH. Windows spells it `Path`, and with two spellings the choice between them would be left to chance. */
export function listInheritedVariables(suite: Suite, withheld: string[]): Environment {
  const isKept = (name: string): boolean =>
    name.toUpperCase() !== 'PATH' &&
    !withheld.includes(name) &&
    !DROPPED_VARIABLES.some((pattern) => pattern.test(name));
  const inherited = Object.entries({ ...process.env, ...suite.variables });
  return Object.fromEntries(inherited.filter(([name]) => isKept(name)));
}

export function createTestEnvironment(
  suite: Suite,
  copy: IsolatedCopy,
  runFolder: string,
  withheld: string[],
): Environment {
  const variables = listInheritedVariables(suite, withheld);
  // An activated environment, or the npm script that started Verdict, puts the user's own packages on PATH.
  let searchPath = process.env.PATH?.split(path.delimiter).map((folder) => copy.redirectFolder(folder)) ?? [];

  // Every toolchain is set up, since a test may start a program in another language.
  // Each puts its folders first on PATH, so the one that is listed first goes last.
  for (const toolchain of TOOLCHAINS.toReversed()) {
    const activation = toolchain.activate({ suite, copy, searchPath, inherited: variables });
    searchPath = activation.searchPath;
    Object.assign(variables, activation.variables);
  }
  return {
    ...variables,
    ...createTaskRunnerVariables(copy.createScratchFolder('tasks')),
    PATH: searchPath.join(path.delimiter),
    PWD: path.join(copy.folder, suite.folder),
    VERDICT_RUN: runFolder,
    GIT_CEILING_DIRECTORIES: path.dirname(copy.folder),
  };
}
