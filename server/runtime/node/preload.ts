// The entry of the Node runtime. NODE_OPTIONS loads it into every Node process of a run, so it sees
// the runner's real arguments, whatever script started it.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { isMainThread } from 'node:worker_threads';
import type { InputPlan } from '../../src/model/runtime/input-protocol';
import { CallRecorder } from './probes/call-recorder';
import { FileWriteGuard } from './guards/file-write-guard';
import { SideEffectGuard } from './guards/side-effect-guard';
import { recordFileAccess } from './file-recorder';
import { InputRecorder } from './inputs/input-recorder';
import { watchInputs } from './inputs/watch-inputs';
import { watchTestFileRead, watchVitestModules } from './inputs/watch-test-modules';
import { HitRecorder } from './probes/hit-recorder';
import { serveJest, watchRequire, watchVitestLoads } from './probes/in-memory-probes';
import { annotateResults } from './runners/jest/internals';
import { skipTypes, trackCompiledFile } from './runners/jest/package-hooks';
import { skipJestTests } from './runners/jest/skip-tests';
import { serveCallEvaluator } from './evaluator/call-evaluator';
import { launchRunner } from './runners/launch';
import { findMainScript, type MainScript } from './main-script';
import { NESTED_VARIABLE, RunContext } from './run-context';
import { RUNTIME, type Runtime } from './runtime';
import { SwitchState } from './probes/switch-state';
import { TrialRecorder } from './trials/trial-recorder';

/** Packages that check code and run no test. */
const LINTERS = new Set(
  'eslint prettier xo standard semistandard ts-standard jshint tslint @biomejs/biome oxlint tsd knip size-limit'.split(
    ' ',
  ),
);
const PACKAGE_MANAGERS = new Set(['npm', 'pnpm', 'yarn', '@yarnpkg/cli-dist', 'corepack']);
/** The packages whose processes run jest's tests. */
const JEST_PACKAGE = /^(jest(-cli|-worker)?|react-scripts)$/;

function watchRunner(run: RunContext, hits: HitRecorder, main: MainScript): void {
  const checksTypes = main.name === 'typescript' && process.argv.includes('--noEmit');
  if (run.plan.testsOnly && (LINTERS.has(main.name) || checksTypes)) process.exit(0);
  if (!PACKAGE_MANAGERS.has(main.name))
    run.emit({ event: 'started', language: 'javascript', version: process.versions.node });
  launchRunner(run, hits, main);
}

/** Probes in memory reach only the code that the suite's own vitest or jest compiles. Any other process is reported. */
function watchInMemory(run: RunContext, { name, script }: MainScript): void {
  const isJest = JEST_PACKAGE.test(name);
  const isTool =
    PACKAGE_MANAGERS.has(name) ||
    LINTERS.has(name) ||
    /^(vitest|tinypool|typescript|cross-env|esbuild)$/.test(name);
  const isNested = /^(vitest\.mjs|bin\/jest\.js)$/.test(script) && NESTED_VARIABLE in process.env;
  if (isNested || !(isJest || isTool)) run.emit({ event: 'unprobed-load' });
  if (isJest) serveJest(run);
  watchVitestLoads(run);
  watchRequire(run);
}

function recordInputs(run: RunContext, plan: InputPlan, { name }: MainScript): void {
  const isNodeTestFile = isMainThread && 'NODE_TEST_CONTEXT' in process.env && !process.env[NESTED_VARIABLE];
  const isLinter = LINTERS.has(name) || name === 'typescript';
  const recorder = new InputRecorder(run, plan, isLinter, isNodeTestFile ? process.argv[1] : undefined);
  const { base, name: stem } = path.parse(process.argv[1] ?? '');
  recorder.report({ kind: 'process', names: name ? [name, base, stem] : [base] });
  recorder.recordPath(process.execPath, 'read');
  watchInputs(recorder, PACKAGE_MANAGERS.has(name));
  if (JEST_PACKAGE.test(name)) trackCompiledFile();
  if (JEST_PACKAGE.test(name) || isNodeTestFile) watchTestFileRead(run, recorder);
  else watchVitestModules(run, recorder);
  syncBuiltinESMExports();
}

function installRuntime(run: RunContext, main: MainScript): { runtime: Runtime; hits: HitRecorder } {
  const { warm, evaluator, traces, writeGuard } = run.plan;
  const hits = new HitRecorder(run);
  const hasSwitches = evaluator !== undefined || (warm !== undefined && !warm.live);
  const switches = hasSwitches ? new SwitchState(warm ? run.readRequest().on : []) : undefined;
  const trials = run.plan.trials ? new TrialRecorder(run, hits) : undefined;
  const recorder = trials ?? switches ?? (traces ? new CallRecorder(run, hits) : hits);
  const sideEffectGuard = evaluator && new SideEffectGuard(run.plan.copy);
  // No mutant runs in a package manager, which keeps logs in the user's home and deletes the old ones.
  const fileWriteGuard =
    writeGuard && !PACKAGE_MANAGERS.has(main.name)
      ? new FileWriteGuard(run, writeGuard, () => trials?.isInBody ?? false)
      : undefined;
  const runtime: Runtime = {
    createProbeFunction: (realm) => recorder.createProbeFunction(realm),
    switches: () => switches,
    beginRequest(request) {
      // The events file of the start-up has been removed.
      run.close();
      fileWriteGuard?.begin(request);
    },
    endRequest: () => run.close(),
    beginTrial: (id, mutantSwitch) => trials?.begin(id, mutantSwitch),
    serveCallEvaluator: (host) => serveCallEvaluator(run, host, switches, sideEffectGuard),
  };
  Object.defineProperty(process, RUNTIME, { value: runtime, configurable: true });
  return { runtime, hits };
}

/** Called by a probe in a process that was started without our NODE_OPTIONS. */
export function attach(folder: string): Runtime {
  return installRuntime(new RunContext(folder), findMainScript()).runtime;
}

const folder = process.env.VERDICT_RUN;
// A process that outlived its run has nobody to report to.
if (folder && fs.existsSync(path.join(folder, 'plan.json'))) {
  const run = new RunContext(folder);
  const main = findMainScript();
  const { hits } = installRuntime(run, main);
  if (!run.plan.testsOnly && !run.plan.unobserved && !PACKAGE_MANAGERS.has(main.name))
    recordFileAccess(run, hits);
  if (run.plan.inputs) recordInputs(run, run.plan.inputs, main);
  if (run.plan.inMemory) watchInMemory(run, main);
  if (JEST_PACKAGE.test(main.name) && !run.plan.unobserved) annotateResults();
  if (run.plan.omit) skipJestTests(run, run.plan.omit);
  if (run.plan.skipTypes) skipTypes();
  if (isMainThread && !process.env[NESTED_VARIABLE] && !process.env.VERDICT_TEST)
    watchRunner(run, hits, main);
}
