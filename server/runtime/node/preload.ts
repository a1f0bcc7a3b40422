// Loaded into every Node process of a run. It sees the runner's real arguments, whatever script started it.
import fs from 'node:fs';
import path from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { Calls } from './calls';
import { Fence } from './fence';
import { Guard } from './guard';
import { Hits } from './hits';
import { serveJest, watchRequire } from './in-memory';
import { skipTypes } from './jest-compiler';
import { serveLab } from './lab';
import { watchMocha } from './mocha';
import { watchNodeTest } from './node-test';
import { NESTED, Run } from './run';
import { RUNTIME, type Runtime } from './runtime';
import { Switches } from './switches';

const CHECKERS = new Set([
  'eslint',
  'prettier',
  'xo',
  'standard',
  'semistandard',
  'ts-standard',
  'jshint',
  'tslint',
  '@biomejs/biome',
  'oxlint',
  'tsd',
  'knip',
  'size-limit',
]);
const LAUNCHERS = new Set(['npm', 'pnpm', 'yarn', 'corepack']);

/** The package that holds the main script, and the script's path within it. */
function mainScript(): { name: string; folder: string; script: string } | undefined {
  const main = process.argv[1];
  const real = main && fs.existsSync(main) ? fs.realpathSync(main).replaceAll('\\', '/') : '';
  const [, folder, name, script] = /^(.*\/node_modules\/((?:@[^/]+\/)?[^/]+))\/(.*)$/.exec(real) ?? [];
  return folder && name && script ? { name, folder, script } : undefined;
}

/** Arguments that would wait for edits, or accept whatever a snapshot now says, are dropped. */
function addArguments(added: string[]): void {
  const unwanted = /^(-u|--update|--updateSnapshot|--update-snapshot|--watch|--watchAll|--run|--ci)(=.*)?$/;
  process.env[NESTED] = JSON.stringify(process.argv.slice(2));
  const given = process.argv.slice(2).filter((word) => !unwanted.test(word));
  const end = given.includes('--') ? given.indexOf('--') : given.length;
  process.argv.splice(2, Infinity, ...given.slice(0, end), ...added, ...given.slice(end));
}

function watchRunner(run: Run, hits: Hits): void {
  const { name = '', folder = '', script = '' } = mainScript() ?? {};
  const words = process.argv.slice(2);
  const reporter = (file: string): string => path.join(__dirname, file);
  const { warm } = run.plan;
  const bail = run.plan.bail && !warm && !words.some((word) => word.startsWith('--bail')) ? ['--bail=1'] : [];

  // Both runners take a path as a filter, jest as a regular expression.
  const only = run.plan.only?.map((file) => path.basename(file).replace(/.*[^\w.-]/, '')) ?? [];

  const checksTypes = name === 'typescript' && words.includes('--noEmit');
  if (run.plan.testsOnly && (CHECKERS.has(name) || checksTypes)) process.exit(0);
  if (!LAUNCHERS.has(name)) run.emit({ event: 'started', language: 'javascript' });

  if (name === 'vitest' && script === 'vitest.mjs' && !/^(list|bench|init)$/.test(words[0] ?? '')) {
    if (words[0] === 'watch' || words[0] === 'dev') process.argv[2] = 'run';
    // One worker serves all the files.
    addArguments([
      '--run',
      ...(warm ? only.slice(0, 1) : only),
      '--reporter=default',
      `--reporter=${reporter('vitest.mjs')}`,
      ...bail,
    ]);
  } else if (
    /^(jest|jest-cli)\/bin\/jest\.js$|^react-scripts\/scripts\/test\.js$/.test(`${name}/${script}`)
  ) {
    const quiet = ['--ci', '--watchAll=false', '--testLocationInResults', '--watchman=false'];
    const serving = warm ? [`--runner=${reporter('jest-trials.cjs')}`] : [];
    addArguments([
      ...quiet,
      ...serving,
      ...(run.plan.testsOnly ? ['--coverage=false'] : []),
      ...(warm?.live ? [] : only),
      '--reporters=default',
      `--reporters=${reporter('jest.cjs')}`,
      ...bail,
    ]);
  } else if (name === 'mocha') watchMocha(folder, run, hits);
  else watchNodeTest(run, hits);
}

/** Probes in memory reach only the code that the suite's own vitest or jest compiles. */
function watchInMemory(run: Run): void {
  const { name = '', script = '' } = mainScript() ?? {};
  const isJest = /^(jest(-cli|-worker)?|react-scripts)$/.test(name);
  const isTool =
    LAUNCHERS.has(name) ||
    CHECKERS.has(name) ||
    /^(vitest|tinypool|typescript|cross-env|esbuild)$/.test(name);
  const isNested = /^(vitest\.mjs|bin\/jest\.js)$/.test(script) && NESTED in process.env;
  if (isNested || !(isJest || isTool)) run.emit({ event: 'stranger' });
  if (isJest) serveJest(run);
  watchRequire(run);
}

function start(run: Run): { runtime: Runtime; hits: Hits } {
  const hits = new Hits(run);
  const { warm, lab, traces } = run.plan;
  const switches = (warm && !warm.live) || lab ? new Switches(warm ? run.trial().on : []) : undefined;
  const reporting = switches ?? (traces ? new Calls(run, hits) : hits);
  const guard = lab && new Guard(run.plan.shadow);
  // No mutant runs in a package manager, which keeps logs in the user's home and deletes the old ones.
  const fence =
    run.plan.fence && !LAUNCHERS.has(mainScript()?.name ?? '') ? new Fence(run, run.plan.fence) : undefined;
  const runtime: Runtime = {
    reporter: (realm) => reporting.reporter(realm),
    switches: () => switches,
    beginTrial: (trial) => fence?.begin(trial),
    endTrial: () => run.close(),
    lab: (host) => serveLab(run, host, switches, guard),
  };
  Object.defineProperty(process, RUNTIME, { value: runtime, configurable: true });
  return { runtime, hits };
}

/** For probes in a process that was started with an environment of its own. */
export function attach(folder: string): Runtime {
  return start(new Run(folder)).runtime;
}

const folder = process.env.VERDICT_RUN;
// A process that outlived its run has nobody to report to.
if (folder && fs.existsSync(path.join(folder, 'plan.json'))) {
  const run = new Run(folder);
  const { hits } = start(run);
  if (run.plan.inMemory) watchInMemory(run);
  if (run.plan.typeless) skipTypes();
  if (isMainThread && !process.env[NESTED] && !process.env.VERDICT_TEST) watchRunner(run, hits);
}
