// A vitest runner that keeps its worker, and loads and runs test files in it again for each trial.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { Run } from './run';
import { runtime } from './runtime';
import { type RunFile, serveTrials } from './trials';
import { invalidator } from './vite-edits';
import { type File, reportFile, type Task } from './vitest-results';

interface Runner {
  config: { bail?: number };
  onBeforeCollect?(paths: string[]): unknown;
  onAfterRunTask?(task: Task): unknown;
  onCollected?: (files: File[]) => void;
}

interface Vitest {
  Base: new (config: unknown) => Runner;
  startTests: (files: unknown[], runner: Runner) => Promise<File[]>;
  vi: Record<(typeof RESETS)[number], () => void>;
  major: number;
}

interface WorkerGlobals {
  __vitest_worker__: {
    filepath: string;
    mockMap?: Map<unknown, unknown>;
    moduleCache?: Map<string, unknown>;
    evaluatedModules?: { idToModuleMap: Map<string, { promise?: unknown; meta?: unknown }> };
  };
  __vitest_mocker__?: { reset?(): void };
  document?: { body: { innerHTML: string } };
}

const RESETS = [
  'useRealTimers',
  'restoreAllMocks',
  'unstubAllEnvs',
  'unstubAllGlobals',
  'resetConfig',
  'resetModules',
] as const;
const ENVIRONMENT = /@(vitest|jest)-environment.*/g;

const { readFileSync } = fs;
const { setImmediate } = globalThis;

/** The project's own vitest, whose parts have moved from version to version. */
async function loadVitest(run: Run): Promise<Vitest> {
  const require = createRequire(readFileSync(path.join(run.folder, 'vitest'), 'utf8'));
  const load = (file: string) => import(pathToFileURL(file).href) as Promise<Record<string, unknown>>;
  const { version } = require('./package.json') as { version: string };
  const major = parseInt(version);
  const main = await load(require.resolve('./dist/index.js'));
  const { startTests } = await load(require.resolve(major < 5 ? '@vitest/runner' : './dist/browser.js'));
  const Base = main.TestRunner ?? (await load(require.resolve('./dist/runners.js'))).VitestTestRunner;
  return { Base, startTests, vi: main.vi, major } as Vitest;
}

/** Skips each test that `isWanted` refuses, and each suite that is left with none. Says whether any is left. */
function keepOnly(
  task: Task,
  isWanted: (name: string, test: Task) => boolean,
  titles: string[] = [],
): boolean {
  const isKept = task.tasks
    ? task.tasks.filter((inner) => keepOnly(inner, isWanted, [...titles, inner.name])).length > 0
    : isWanted(titles.join(' > '), task);
  if (!isKept && !task.result && titles.length > 0) task.mode = 'skip';
  return isKept;
}

/** Gives a function that undoes what a test file leaves behind, as far as a worker that lives on allows. */
function tidier({ vi }: Vitest): () => void {
  const worker = globalThis as unknown as WorkerGlobals;
  const [variables, folder] = [{ ...process.env }, process.cwd()];
  return () => {
    for (const reset of RESETS) vi[reset]();
    const { mockMap, moduleCache } = worker.__vitest_worker__;
    worker.__vitest_mocker__?.reset?.();
    mockMap?.clear();
    for (const id of moduleCache?.keys() ?? []) if (id.startsWith('mock:')) moduleCache?.delete(id);
    for (const name of Object.keys(process.env))
      if (!(name in variables)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, variables);
    if (process.cwd() !== folder) process.chdir(folder);
    if (worker.document) worker.document.body.innerHTML = '';
  };
}

/** From version 4 a worker keeps the code of a module that was reset, and never asks whether it has changed. */
function forgetCode(): void {
  const { evaluatedModules } = (globalThis as unknown as WorkerGlobals).__vitest_worker__;
  for (const module of evaluatedModules?.idToModuleMap.values() ?? [])
    if (!module.promise) module.meta = undefined;
}

async function serve(runner: Runner, home: string, vitest: Vitest, run: Run): Promise<void> {
  const environmentOf = (file: string): string => String(readFileSync(file, 'utf8').match(ENVIRONMENT));
  const tidy = tidier(vitest);
  // An error that nobody caught may stem from an earlier trial.
  for (const event of ['uncaughtException', 'unhandledRejection'])
    process.on(event, () => run.emit({ event: 'blind', language: 'javascript', cause: event }));
  // vitest's own process need not hear of any of this.
  Object.assign(runner, { onTaskUpdate: undefined, onCollectStart: undefined });
  runner.config.bail = 0;
  const afterTest = runner.onAfterRunTask?.bind(runner);

  const runFile: RunFile = async (file, names) => {
    if (environmentOf(file) !== environmentOf(home)) return false;
    const wanted = names && new Set(names);
    let collected: File[] = [];
    runner.onCollected = (files) => {
      collected = files;
      for (const each of files) keepOnly(each, (name) => wanted?.has(name) ?? true);
    };
    runner.onAfterRunTask = (test) => {
      runtime().switches()?.endTest();
      if (test.result?.state === 'fail' && run.plan.bail)
        for (const each of collected) keepOnly(each, () => false);
      return afterTest?.(test);
    };
    const filepath = file.replaceAll(path.sep, '/');
    (globalThis as unknown as WorkerGlobals).__vitest_worker__.filepath = filepath;
    await vitest.startTests([vitest.major < 3 ? filepath : { filepath }], runner);
    tidy();
    if (run.plan.warm?.live) forgetCode();
    await new Promise((resolve) => setImmediate(resolve));
    for (const each of collected) reportFile(run, each, () => 'the trial');
    return collected.every((each) => each.result?.state !== 'fail');
  };
  await serveTrials(run, runFile, {
    tell: run.plan.warm?.live ? invalidator(run.plan.warm.address) : undefined,
  });
}

export async function runnerClass(): Promise<Vitest['Base']> {
  const run = new Run();
  const vitest = await loadVitest(run);
  return class extends vitest.Base {
    private isServing = false;

    override async onBeforeCollect([home = '']: string[]): Promise<void> {
      if (this.isServing) return;
      this.isServing = true;
      await serve(this, home, vitest, run);
    }
  };
}
