// Traces a suite: one run that records, for every function, which tests reach it and which arguments they pass.
import { getTestWriting } from './get-test-writing';
import { findRunner } from '../../execution/runners/registry';
import { createHash } from 'node:crypto';
import path from 'node:path';
import { CacheFile } from '../../execution/cache-file';
import { TestIndex } from '../../execution/test-index';
import { tryStat } from '../../workspace/files/disk-paths';
import { querySyntax } from '../../languages/registry';
import type { TracedFunction } from '../../languages/shared/test-writing/test-input';
import { detectLanguage } from '../../languages/detect-language';
import type { ProjectTree } from '../../model/change';
import { type Probe, type TestRun, type Suite, testKey, uniqueTests } from '../../model/run';
import type { RunnerName, TestId } from '../../model/test';
import { isAuxiliaryPath, looksLikeTest } from '../../workspace/files/path-patterns';
import { describeSuite } from '../verify/verification-context';
import type { ProjectSession } from './project-session';

const DEFAULT_TRACE_SECONDS = 120;
const ASSUMED_RUN_MS = 15_000;
const MAX_TRACED_FILES = 400;
const MAX_FILES_WITHOUT_RUN = 40;
const MAX_TRACED_FILE_LENGTH = 300_000;
const UNTRACED_FILE_PATTERN =
  /\.(d|min|config)\.\w+$|(^|\/)(setup|noxfile|manage)\.py$|(^|\/)(\.|(dist|scripts|migrations)\/)/;

/** Each test is one object throughout `hits` and `calls`, so tests can be compared by identity. */
interface StoredTrace {
  cacheKey: string;
  /** The source files whose functions were traced. */
  files: string[];
  /** The test files that were run, if not all were. */
  testFiles?: string[];
  /** Set if the run was stopped after this many seconds. */
  stoppedAfterSeconds?: number;
  runner?: RunnerName;
  callables: TracedFunction[];
  /** The text of the project's type definitions, by name. */
  types: Record<string, string>;
  /** The tests that entered each function, by the function's id. `undefined` is code outside any test file. */
  hits: Map<number, Set<TestId | undefined>>;
  /** The recorded calls, sorted by test. */
  calls: TestRun['calls'];
  /** What the tests wrote outside the isolated copy. */
  writes: TestRun['observedWrites'];
  durationMs: number;
  medianTestMs: number;
}

export interface CallTrace extends StoredTrace {
  /** Its probe ids are the ids of `callables`. */
  testIndex: TestIndex;
}

/** The required files, then the other source files of their language, nearest first. */
function selectFilesToTrace(requiredFiles: string[], { paths }: ProjectTree): string[] {
  const [first = ''] = requiredFiles;
  const countSharedFolders = (file: string): number =>
    file.split('/').findIndex((part, index) => part !== first.split('/')[index]);
  const others = paths
    .filter(
      (file) =>
        detectLanguage(file) === detectLanguage(first) &&
        !looksLikeTest(file) &&
        !isAuxiliaryPath(file) &&
        !UNTRACED_FILE_PATTERN.test(file),
    )
    .sort((a, b) => countSharedFolders(b) - countSharedFolders(a) || a.localeCompare(b));
  return [...new Set([...requiredFiles, ...others])].slice(0, MAX_TRACED_FILES);
}

function computeTraceCacheKey(suite: Suite, tree: ProjectTree): string {
  const digest = createHash('sha1').update(JSON.stringify(suite));
  for (const file of tree.paths.filter((name) => !name.startsWith('.verdict/')).sort()) {
    const entry = tree.overlay.get(file);
    const stats = tryStat(path.join(tree.root, file));
    digest.update(`\0${file}\0`);
    digest.update(entry?.kind === 'file' ? entry.bytes : `${stats?.size ?? 0} ${stats?.ctimeMs ?? 0}`);
  }
  return digest.digest('hex');
}

async function planTraceProbes(
  files: string[],
  requiredFiles: string[],
  tree: ProjectTree,
): Promise<Pick<StoredTrace, 'callables' | 'types'> & { probes: Probe[] }> {
  const callables: TracedFunction[] = [];
  const probes: Probe[] = [];
  let types: StoredTrace['types'] = {};
  for (const file of files) {
    const text = tree.readText(file);
    if (text === undefined || (text.length > MAX_TRACED_FILE_LENGTH && !requiredFiles.includes(file))) {
      continue;
    }
    const testWriting = getTestWriting(file);
    await querySyntax(file, text, (_language, root) => {
      // If two files define a type with the same name, the nearer file wins.
      types = { ...Object.fromEntries(testWriting.findTypeDefinitions?.(root) ?? []), ...types };
      for (const { placement, ...callable } of testWriting.findTraceableFunctions(root)) {
        const id = callables.length + 1;
        callables.push({ ...callable, id, file });
        probes.push({ id, file, placement });
      }
    });
  }
  return { callables, types, probes };
}

function summarizeTracedRun(
  run: TestRun,
): Pick<StoredTrace, 'hits' | 'calls' | 'writes' | 'durationMs' | 'medianTestMs'> {
  const durations = run.results.flatMap(({ durationMs }) => durationMs ?? []).sort((a, b) => a - b);
  const owners = [...run.hits.values()].flatMap((tests) => [...tests]).filter((test) => test !== undefined);
  // A result has a test's name as it is reported, which a hit may not have.
  const results = new Map(run.results.map((result) => [testKey(result), result]));
  // Runners order test files by their last durations, but the input search must be repeatable.
  const tests = uniqueTests(owners)
    .map((owner): TestId => {
      const { file, name } = results.get(testKey(owner)) ?? owner;
      return { file, name };
    })
    .sort((a, b) => testKey(a).localeCompare(testKey(b)));
  const ranks = new Map(tests.map((test, index) => [testKey(test), index]));
  const getRank = (test: TestId | undefined): number => (test && ranks.get(testKey(test))) ?? -1;
  const toSharedObject = (test: TestId | undefined): TestId | undefined => tests[getRank(test)];
  return {
    writes: run.observedWrites,
    durationMs: run.durationMs,
    medianTestMs: durations[Math.floor(durations.length / 2)] ?? 0,
    hits: new Map([...run.hits].map(([id, hitOwners]) => [id, new Set([...hitOwners].map(toSharedObject))])),
    calls: run.calls
      .toSorted((a, b) => getRank(a.test) - getRank(b.test))
      .map((call) => ({ ...call, test: toSharedObject(call.test) })),
  };
}

export const withTestIndex = (trace: StoredTrace): CallTrace => ({
  ...trace,
  testIndex: new TestIndex([], trace.hits),
});

/** The functions and types of `file` and of the files nearest to it, with no test run. */
export async function createEmptyTrace(file: string, { tree }: ProjectSession): Promise<CallTrace> {
  const files = selectFilesToTrace([file], tree).slice(0, MAX_FILES_WITHOUT_RUN);
  const { callables, types } = await planTraceProbes(files, [file], tree);
  const observed = { hits: new Map(), calls: [], writes: [], durationMs: ASSUMED_RUN_MS, medianTestMs: 0 };
  return withTestIndex({ cacheKey: '', files, callables, types, ...observed });
}

/** A trace is reused until any file changes. With `testFiles`, a trace of only those test files is enough. */
export async function loadOrRecordTrace(
  file: string,
  suite: Suite,
  session: ProjectSession,
  testFiles?: string[],
): Promise<CallTrace> {
  const { tree, executor, progress, traceBudget = DEFAULT_TRACE_SECONDS } = session;
  const language = detectLanguage(file);
  const cacheKey = computeTraceCacheKey(suite, tree);
  const cacheName = createHash('sha1')
    .update(`${suite.folder} ${language ?? ''}`)
    .digest('hex')
    .slice(0, 8);
  const fullCache = new CacheFile<StoredTrace>(executor.cachePath(`trace-${cacheName}`));
  const partialCache = new CacheFile<StoredTrace>(executor.cachePath(`trace-${cacheName}-part`));
  for (const cache of [fullCache, partialCache]) {
    const cached = cache.read();
    if (cached?.cacheKey !== cacheKey || !cached.files.includes(file)) continue;
    const ranLongEnough = (cached.stoppedAfterSeconds ?? Infinity) >= (traceBudget || Infinity);
    const ranEnoughFiles = !cached.testFiles || testFiles?.every((test) => cached.testFiles?.includes(test));
    if (ranLongEnough && ranEnoughFiles) return withTestIndex(cached);
  }

  progress(`Finding the tests that call the code, with ${describeSuite(suite)}`);
  const requiredFiles = [file, ...session.files.filter((other) => detectLanguage(other) === language)];
  const files = selectFilesToTrace(requiredFiles, tree);
  const { probes, callables, types } = await planTraceProbes(files, requiredFiles, tree);
  const timeoutMs = traceBudget ? traceBudget * 1000 : undefined;
  const run = await executor.run(suite, tree, { kind: 'trace', probes, files: testFiles }, { timeoutMs });
  const trace: StoredTrace = {
    cacheKey,
    files,
    testFiles,
    stoppedAfterSeconds: run.exitCode === undefined ? traceBudget || session.config.timeout : undefined,
    runner: [...run.runners].find((runner) => findRunner(runner)?.language === language),
    callables,
    types,
    ...summarizeTracedRun(run),
  };
  // A run without tests is not cached, since the cause may be a package that the user is about to install.
  if (run.results.length > 0 || trace.stoppedAfterSeconds) {
    (testFiles ? partialCache : fullCache).write(trace);
  }
  return withTestIndex(trace);
}

/** The tests that entered any of `callables`. A test without a name stands for its file's code outside any test. */
export function findTestsReaching(callables: TracedFunction[], { testIndex }: CallTrace): TestId[] {
  return uniqueTests(callables.flatMap(({ id }) => testIndex.listHitOwners(id)));
}
