// Listens to the public events of mocha's runner. mocha takes one reporter, so ours would replace the project's.
import type { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import { FOCUS_CAUSE } from '../../../../src/model/runtime/run-protocol';
import type { TestId } from '../../../../src/model/test';
import { describeSelection, rewriteArguments } from '../arguments';
import type { Launcher } from '../launcher';
import type { HitRecorder } from '../../probes/hit-recorder';
import { leftoverWork } from '../../probes/leftover-work';
import { toFailure, NESTED_VARIABLE, type RunContext } from '../../run-context';

interface MochaRunnable {
  file?: string;
  duration?: number;
  state?: string;
  /** A test that is declared as skipped has none. */
  fn?: unknown;
  parent?: MochaSuite;
  titlePath(): string[];
  fullTitle(): string;
  currentRetry(): number;
}

interface MochaSuite {
  file?: string;
  suites: MochaSuite[];
  tests: MochaRunnable[];
  bail(bail: boolean): void;
}

interface MochaRunner extends EventEmitter {
  suite: MochaSuite;
  stats?: { passes: number; failures: number };
  /** Private. Only these tell which tests a pattern chose, and that a pass was no more than a dry run. */
  _grep: RegExp;
  _invert?: boolean;
  _opts?: { dryRun?: boolean };
  run: (this: MochaRunner, ...options: unknown[]) => unknown;
}

const FILTERS = ['-g', '-f', 'grep', 'fgrep', 'ignore', 'exclude'];

const flattenSuites = (suite: MochaSuite): MochaSuite[] => [suite, ...suite.suites.flatMap(flattenSuites)];

function watchMocha(folder: string, run: RunContext, hits: HitRecorder): void {
  const { prototype } = (createRequire(__filename)(folder) as { Runner: { prototype: MochaRunner } }).Runner;
  run.emit({
    event: 'session',
    runner: 'mocha',
    selection: describeSelection(process.argv.slice(2), FILTERS),
  });
  const original = prototype.run;
  let running = false;
  // A test may run mocha itself, and that inner run is not reported.
  prototype.run = function (...options) {
    if (!running) {
      running = true;
      process.env[NESTED_VARIABLE] = '1';
      this.once('end', () => (running = false));
      listen(this, run, hits);
    }
    return original.apply(this, options);
  };
}

function listen(runner: MochaRunner, run: RunContext, hits: HitRecorder): void {
  const identify = (test: MochaRunnable): TestId => {
    const file = test.file ?? test.parent?.file;
    return { file: file ? run.projectPath(file) : '', name: test.titlePath().join(' > ') };
  };
  const suites = flattenSuites(runner.suite);
  for (const suite of suites) {
    if (run.plan.testsOnly) suite.bail(run.plan.bail);
    if (run.plan.pick) suite.tests = suite.tests.filter((test) => run.isSelected(identify(test)));
    for (const { file } of [suite, ...suite.tests])
      if (file) run.emit({ event: 'collected', file: run.projectPath(file) });
  }
  const tests = suites.flatMap((suite) => suite.tests);
  // By now `.only` has taken the other tests out of their suites.
  runner.once('start', () => {
    const focused = new Set(flattenSuites(runner.suite).flatMap((suite) => suite.tests));
    const matches = (test: MochaRunnable): boolean =>
      test.fullTitle().search(runner._grep) < 0 === Boolean(runner._invert);
    const chosen = new Set(tests.filter((test) => focused.has(test) && matches(test)));
    const cause = (test: MochaRunnable): string =>
      focused.has(test) ? `the pattern \`${runner._grep.source}\`` : FOCUS_CAUSE;
    const others = tests.filter((test) => !chosen.has(test));
    run.emit({ event: 'planned', tests: [...chosen].map(identify) });
    run.emit({
      event: 'left-out',
      tests: others.map((test) => ({ ...identify(test), markers: [], by: cause(test) })),
    });
  });

  // A dry run reports every test as passed.
  if (runner._opts?.dryRun) return;
  const reportTotals = (): void => {
    process.off('exit', reportTotals);
    const { stats } = runner;
    if (stats) run.emit({ event: 'totals', runner: 'mocha', passed: stats.passes, failed: stats.failures });
  };
  runner.once('end', reportTotals);
  // An `after` hook may call `process.exit`, and then the run never ends.
  process.on('exit', reportTotals);
  runner.on('test', (test: MochaRunnable) => {
    hits.owner = identify(test);
    const hasPassed = (): boolean => test.state === 'passed';
    leftoverWork.noteRunnerStep({ identify: () => identify(test), mayFail: false, hasPassed });
  });
  runner.on('test end', () => {
    hits.owner = undefined;
    leftoverWork.noteRunnerStep();
  });
  // A hook of the test that is running is no step of its own.
  runner.on('hook', () => hits.owner ?? leftoverWork.noteRunnerStep());
  runner.on('pending', (test: MochaRunnable) =>
    run.emit({ event: 'result', ...identify(test), outcome: 'skipped', skippedItself: Boolean(test.fn) }),
  );
  runner.on('pass', (test: MochaRunnable) => {
    const details = { retried: test.currentRetry() > 0, durationMs: test.duration };
    run.emit({ event: 'result', ...identify(test), outcome: 'passed', ...details });
  });
  runner.on('fail', (test: MochaRunnable, error: unknown) => {
    const id = identify(test);
    run.emit({ event: 'result', ...id, outcome: 'failed', failure: toFailure(error, id.file) });
  });
}

export const mochaLauncher: Launcher = {
  runner: 'mocha',
  // The workers of `--parallel` match too, and each reports its own tests.
  matches: ({ name }) => name === 'mocha',
  launch(run, hits, { folder }) {
    const words = rewriteArguments(process.argv.slice(2), { remove: ['watch', '-w'], add: [] });
    process.argv.splice(2, Infinity, ...words);
    if (!run.plan.unobserved) watchMocha(folder, run, hits);
  },
};
