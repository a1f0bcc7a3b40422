// Every use of vitest's private parts, each with the reason. The toolchain matrix checks them against each version.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { VitestFile, VitestTask } from './results';

export interface RunningTask {
  type: string;
  name: string;
  suite?: RunningTask;
  filepath?: string;
  mode?: string;
  fails?: boolean;
  result?: { state: string };
}

interface VitestWorkerState {
  current?: RunningTask;
  filepath?: string;
  mockMap?: Map<unknown, unknown>;
  moduleCache?: Map<string, unknown>;
  evaluatedModules?: { idToModuleMap: Map<string, { promise?: unknown; meta?: unknown }> };
}

/** A probe must know the running test at once. A reporter is told of it later, and in another process. */
export function findVitestWorker(realm: object): VitestWorkerState | undefined {
  return (realm as { __vitest_worker__?: VitestWorkerState }).__vitest_worker__;
}

const watchedWorkers = new WeakSet<VitestWorkerState>();

/** Calls `listener` as each test or suite begins or ends. A `beforeEach` of ours would run after the project's. */
export function onCurrentTask(
  realm: object,
  listener: (task: RunningTask | undefined, filepath: string | undefined) => void,
): void {
  const worker = findVitestWorker(realm);
  if (!worker || watchedWorkers.has(worker)) return;
  watchedWorkers.add(worker);
  let { current } = worker;
  Object.defineProperty(worker, 'current', {
    enumerable: true,
    configurable: true,
    get: () => current,
    set: (task: RunningTask | undefined) => {
      current = task;
      listener(task, worker.filepath);
    },
  });
}

/** `vi.resetModules` keeps mocks, and `vi.unmock` needs the path of each. */
export function forgetMocks(): void {
  const { mockMap, moduleCache } = findVitestWorker(globalThis) ?? {};
  (globalThis as { __vitest_mocker__?: { reset?(): void } }).__vitest_mocker__?.reset?.();
  mockMap?.clear();
  for (const id of moduleCache?.keys() ?? []) if (id.startsWith('mock:')) moduleCache?.delete(id);
}

/** From version 4 a worker keeps the code of a module that was reset, and never asks whether it has changed. */
export function forgetCompiledCode(): void {
  for (const module of findVitestWorker(globalThis)?.evaluatedModules?.idToModuleMap.values() ?? [])
    if (!module.promise) module.meta = undefined;
}

export interface VitestRunner {
  config: { bail?: number };
  onBeforeCollect?(paths: string[]): unknown;
  onAfterRunTask?(task: VitestTask): unknown;
  onCollected?: (files: VitestFile[]) => void;
}

export interface Vitest {
  Base: new (config: unknown) => VitestRunner;
  vi: Partial<Record<string, () => void>>;
  runFile(filepath: string, runner: VitestRunner): Promise<unknown>;
}

function readMajorVersion(vitestRequire: NodeJS.Require): number {
  return parseInt((vitestRequire('./package.json') as { version: string }).version);
}

/**
 * Loads the vitest that `mainScript` belongs to. Its public way to run a file again starts a new worker, which is
 * most of what a mutant would cost. If this fails, mutants are run by starting the command anew.
 */
export async function loadVitest(mainScript: string): Promise<Vitest> {
  const require = createRequire(mainScript);
  const load = (name: string) =>
    import(pathToFileURL(require.resolve(name)).href) as Promise<Record<string, unknown>>;
  const major = readMajorVersion(require);
  const main = await load('./dist/index.js');
  const { startTests } = (await load(major < 5 ? '@vitest/runner' : './dist/browser.js')) as {
    startTests: (files: unknown[], runner: VitestRunner) => Promise<unknown>;
  };
  const runFile: Vitest['runFile'] = (filepath, runner) => {
    Object.assign(findVitestWorker(globalThis) ?? {}, { filepath });
    return startTests([major < 3 ? filepath : { filepath }], runner);
  };
  const Base = main.TestRunner ?? (await load('./dist/runners.js')).VitestTestRunner;
  return { Base, vi: main.vi, runFile } as Vitest;
}

/** Before version 4.1 no option keeps vitest from writing a missing snapshot, and `CI=1` would change the tests. */
export function forbidSnapshotWrites(config: object): void {
  (config as { snapshotOptions: { updateSnapshot: string } }).snapshotOptions.updateSnapshot = 'none';
}

/** The tasks from which vitest prints its summary. They check what it told our reporter. */
export function readOwnFiles(vitest: object): VitestFile[] {
  return (vitest as { state: { getFiles(): VitestFile[] } }).state.getFiles();
}

/** For a set-up file. Calls `listener` with the test file that is about to be collected. */
export function onFileCollecting(listener: (file: VitestFile) => void): void {
  const current = findVitestWorker(globalThis)?.current;
  if (current?.filepath) {
    listener(current as unknown as VitestFile);
    return;
  }
  // Version 1 shows the file only to a suite as it is collected.
  type Collector = { collect: (file: VitestFile) => unknown };
  const api = (globalThis as { __vitest_index__?: { describe(name: string): Collector } }).__vitest_index__;
  if (!api) return;
  const suite = api.describe('');
  suite.collect = (file) => {
    listener(file);
    // A real suite without tests would fail the file. vitest ignores this object, because it has no `type`.
    return { tasks: [] };
  };
}

/** Calls `listener` with the top-level tasks of `file` while each still has the mode that it was declared with. */
export function onTasksCollected({ tasks = [] }: VitestFile, listener: (tasks: VitestTask[]) => void): void {
  listener(tasks);
  const push = (...added: VitestTask[]): number => {
    listener(added);
    return Array.prototype.push.apply(tasks, added);
  };
  Object.defineProperty(tasks, 'push', { value: push, configurable: true });
}

type VitestModule = Partial<Record<string, unknown>>;

/** Resolves modules as vitest does. Only its main process has vitest's script in `argv`. */
const createVitestRequire = (): NodeJS.Require => createRequire(fs.realpathSync(process.argv[1] ?? ''));

interface ViteConfig {
  configFile?: string;
  root: string;
  mode: string;
  inlineConfig: { configLoader?: string };
  test?: { reporters?: unknown };
}

/** Runs the configuration file again, with the Vite that vitest uses. */
async function reloadConfigFile(config: ViteConfig): Promise<Pick<ViteConfig, 'test'> | undefined> {
  const { configFile, root, mode, inlineConfig } = config;
  if (!configFile) return undefined;
  const viteManifest = pathToFileURL(createVitestRequire().resolve('vite/package.json'));
  const { loadConfigFromFile } = (await import(new URL('dist/node/index.js', viteManifest).href)) as {
    loadConfigFromFile: (...args: unknown[]) => Promise<{ config: Pick<ViteConfig, 'test'> } | null>;
  };
  const env = { command: 'serve', mode };
  const loaded = await loadConfigFromFile(
    env,
    configFile,
    root,
    'silent',
    undefined,
    inlineConfig.configLoader,
  );
  return loaded?.config;
}

/**
 * The `reporters` of the configuration file. vitest's resolved configuration has those of the command line instead.
 * Before version 5, Vite's configuration still has the file's. From version 5 the file must be loaded again.
 */
export async function readConfiguredReporters(vitest: object): Promise<unknown> {
  const { vite, server } = vitest as Partial<Record<'vite' | 'server', { config: ViteConfig }>>;
  const config = (vite ?? server)?.config;
  if (!config) return undefined;
  const fileConfig = readMajorVersion(createVitestRequire()) < 5 ? config : await reloadConfigFile(config);
  return fileConfig?.test?.reporters;
}

/** The file of a module, from the options with which vitest passes its code to `vm`. */
export function readModulePath(options: unknown): string | undefined {
  const { filename } = Object(options) as { filename?: unknown };
  const file = typeof filename === 'string' ? filename.replace(/^mock:|\?.*/g, '') : '';
  return path.isAbsolute(file) ? file : undefined;
}

/** No reporter's hook comes between the last test and the coverage report. False if `listener` could not be attached. */
export function beforeCoverageReport(vitest: object, listener: () => void): boolean {
  type Generate = (...args: unknown[]) => unknown;
  const { coverageProvider } = vitest as { coverageProvider?: { generateCoverage?: Generate } | null };
  const generate = coverageProvider?.generateCoverage?.bind(coverageProvider);
  if (!coverageProvider || !generate) return false;
  coverageProvider.generateCoverage = (...args) => {
    listener();
    return generate(...args);
  };
  return true;
}

/** By name. The table moved to another entry point in version 5. */
export async function loadBuiltInReporters(): Promise<VitestModule> {
  const require = createVitestRequire();
  const entry = readMajorVersion(require) < 5 ? 'reporters' : 'node';
  const { ReportersMap } = (await import(
    pathToFileURL(require.resolve(`./dist/${entry}.js`)).href
  )) as VitestModule;
  return ReportersMap as VitestModule;
}

/** Compiles a module as vitest does a reporter. `import` is public from version 3. */
export function importThroughVitest(vitest: object, id: string): Promise<VitestModule> {
  type Load = (id: string) => Promise<VitestModule>;
  const instance = vitest as { import?: Load; runner: { executeId: Load } };
  return instance.import?.(id) ?? instance.runner.executeId(id);
}

/** There is no public way to add a reporter once the configuration has been resolved. */
export async function addReporter(
  vitest: object,
  reporter: { onInit?(vitest: object): unknown },
): Promise<void> {
  (vitest as { reporters: object[] }).reporters.push(reporter);
  await reporter.onInit?.(vitest);
}
