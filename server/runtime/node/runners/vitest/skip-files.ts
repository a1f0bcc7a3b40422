// Leaves out the test files whose results are reused, and reports whether the configuration allows that.
import path from 'node:path';
import { mayStartBundler } from '../../inputs/global-setup';
import type { RunContext } from '../../run-context';

export interface FileSelectionSettings {
  root: string;
  dir?: string;
  exclude: string[];
  isolate?: boolean;
  poolOptions?: Partial<Record<string, { isolate?: boolean; singleFork?: boolean; singleThread?: boolean }>>;
  globalSetup?: string[];
  shard?: unknown;
  coverage?: { enabled?: boolean };
  typecheck?: { enabled?: boolean };
}

export function hasWorkerForEachFile({ isolate, poolOptions = {} }: FileSelectionSettings): boolean {
  const sharesWorkers = Object.values(poolOptions).some(
    (pool) => pool?.isolate === false || pool?.singleFork || pool?.singleThread,
  );
  return isolate !== false && !sharesWorkers;
}

/** A coverage threshold, a shard and the type checker all depend on the other files. */
function treatsFilesAlone(config: FileSelectionSettings): boolean {
  const { shard, coverage, typecheck, globalSetup = [] } = config;
  if (globalSetup.some(mayStartBundler)) return false;
  return hasWorkerForEachFile(config) && !shard && !coverage?.enabled && !typecheck?.enabled;
}

/** A file that its pattern fails to match simply runs. */
export function skipReusedFiles(run: RunContext, files: string[], configs: FileSelectionSettings[]): void {
  run.emit({ event: 'input', kind: 'runner', skipsFiles: configs.every(treatsFilesAlone) });
  for (const config of configs) {
    const folder = path.resolve(config.root, config.dir ?? '');
    const patterns = files
      .map((file) => path.relative(folder, path.join(run.plan.copy, file)).replaceAll(path.sep, '/'))
      .map((file) => file.replace(/[()[\]{}*?!+@|]/g, '\\$&'));
    config.exclude = [...config.exclude, ...patterns];
  }
}
