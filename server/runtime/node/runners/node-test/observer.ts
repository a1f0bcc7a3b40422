// Listens to node:test inside the process that runs the tests.
import path from 'node:path';
import type { TestResult } from '../../../../src/model/runtime/run-protocol';
import type { TestId } from '../../../../src/model/test';
import { describeSelection } from '../arguments';
import { beginStep } from '../command-step';
import type { HitRecorder } from '../../probes/hit-recorder';
import { leftoverWork, type WatchedTest } from '../../probes/leftover-work';
import {
  findRoot,
  forbidSnapshotWrites,
  hasClass,
  hasLoadedTestRunner,
  type NodeTest,
  readTotals,
  watchTests,
} from './internals';
import { toFailure, NESTED_VARIABLE, type RunContext } from '../../run-context';

const FILTER_OPTION =
  /--(experimental-)?test-(name-pattern|skip-pattern|tag-filter|only|shard|rerun-failures)(?:[= ](?!-)\S+)?/g;

/** The other options of Node 20 to 26 whose effect on the run we know. */
const HARMLESS_OPTION =
  /^--(experimental-)?test-(concurrency|coverage.*|forbid-only|force-exit|global-setup|isolation|module-mocks|random-seed|randomize|reporter.*|snapshots|timeout|update-snapshots)$/;

const NEEDS_ALL_FILES = /-test-(coverage|shard)/;

/** How Node 20 marks the tests that a filter leaves out. */
const FILTER_SKIP = /^(test name does not match pattern|'only' option not set)$/;

const listTitles = (test: NodeTest): string[] => (test.parent ? [...listTitles(test.parent), test.name] : []);

/** A subtest's `skip` option is computed while its parent runs, so it counts as a skip at run time. */
const isSubtest = ({ parent }: NodeTest): boolean => parent?.parent != null && hasClass(parent, 'Test');

function mayFail(test: NodeTest | null): boolean {
  return test !== null && (test.isTodo || Boolean(test.expectFailure) || mayFail(test.parent));
}

function toOutcome(test: NodeTest): TestResult['outcome'] | undefined {
  if (test.skipped) return 'skipped';
  if (mayFail(test)) return 'expected-failure';
  if (test.error) return 'failed';
  return test.passed ? 'passed' : undefined;
}

class NodeTestObserver {
  private readonly options = `${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS ?? ''}`;
  private readonly filters = (this.options.match(FILTER_OPTION) ?? []).map((flag) => `\`${flag}\``);
  private root: NodeTest | undefined;
  private uncaught: unknown;
  private sawFailure = false;
  /** The tests that were not declared as skipped or to do. */
  private readonly startedTests = new WeakSet<NodeTest>();

  /** `file` is undefined in `node --test` itself, which runs each file in a child, or all of them in one process. */
  constructor(
    private readonly run: RunContext,
    private readonly file: string | undefined,
  ) {}

  /** Says that this process is a runner. */
  reportSession(paths: string[]): void {
    const options = this.options.replace(FILTER_OPTION, '').match(/--(experimental-)?test-[\w-]+/g) ?? [];
    beginStep(this.run);
    this.run.emit({
      event: 'launched',
      runner: 'node:test',
      label: `node:test on Node ${process.version}`,
    });
    this.run.emit({
      event: 'session',
      runner: 'node:test',
      selection: [...this.filters, ...describeSelection(paths, [])],
      unknownOptions: options.filter((option) => !HARMLESS_OPTION.test(option)),
    });
  }

  watch(hits: HitRecorder, isChild: boolean): void {
    watchTests({
      onCreate: (test) => {
        if (this.root) return;
        this.root = findRoot(test);
        forbidSnapshotWrites(this.root);
        if (this.file !== undefined && !isChild) this.reportSession([]);
      },
      onEnter: (test) => {
        const isTest = test.parent !== null && hasClass(test, 'Test');
        if (!isTest && !hasClass(test, 'Suite')) return;
        process.env[NESTED_VARIABLE] = '1';
        if (!test.skipped && !mayFail(test)) this.startedTests.add(test);
        hits.owner = isTest ? this.identify(test) : undefined;
        leftoverWork.noteRunnerStep(isTest ? this.describe(test) : undefined);
      },
    });
    process.on('uncaughtExceptionMonitor', (error) => (this.uncaught = error));
    process.on('exit', (code) => {
      if (this.root || isChild) this.reportProcess(code);
    });
  }

  private describe(test: NodeTest): WatchedTest {
    return {
      identify: () => this.identify(test),
      mayFail: mayFail(test),
      hasPassed: () => (test.endTime ? toOutcome(test) === 'passed' : undefined),
      startsAtOnce: true,
    };
  }

  private identify(test: NodeTest): TestId {
    const file = this.file ?? this.run.projectPath(test.entryFile ?? test.loc?.file ?? '');
    const name = listTitles(test).join(' > ');
    // In one process, a file that fails to load or has no tests gets a test that is named after it.
    return { file, name: this.file === undefined && this.run.projectPath(name) === file ? '' : name };
  }

  private reportProcess(exitCode: number): void {
    const { run, root, file } = this;
    const tests = root?.subtests ?? [];
    // The children that run the files report their own tests.
    if (tests.some((test) => hasClass(test, 'FileTest'))) {
      run.emit({ event: 'totals', runner: 'node:test', passed: 0, failed: 0 });
      return;
    }
    const files = file === undefined ? tests.map((test) => this.identify(test).file) : [file];
    for (const each of new Set(files)) run.emit({ event: 'collected', file: each });
    for (const test of tests) this.reportTest(test);

    const totals = root && readTotals(root);
    const hasCrashed = exitCode !== 0 && !this.sawFailure && file !== undefined;
    if (hasCrashed) {
      const failure = toFailure(this.uncaught ?? `The process exited with ${exitCode}.`, file);
      run.emit({ event: 'result', file, name: '', outcome: 'failed', failure });
    }
    if (totals) run.emit({ event: 'totals', runner: 'node:test', ...totals });
    // A plain script of assertions is one test, which passes if the script ends well.
    if (exitCode === 0 && file !== undefined && !hasLoadedTestRunner()) {
      run.emit({ event: 'result', file, name: '', outcome: 'passed' });
      run.emit({ event: 'totals', runner: 'node:test', passed: 1, failed: 0 });
    }
  }

  private reportTest(test: NodeTest): void {
    const { run } = this;
    const id = this.identify(test);
    if (
      test.filtered ||
      test.passedAttempt !== undefined ||
      (test.skipped && FILTER_SKIP.test(test.message ?? ''))
    ) {
      const by = this.filters.join(' or ') || '`only` or a filter of node:test';
      run.emit({ event: 'left-out', tests: [{ ...id, markers: test.tags ?? [], by }] });
      return;
    }
    for (const subtest of test.subtests) this.reportTest(subtest);
    const outcome = toOutcome(test);
    if (test.error?.failureType === 'subtestsFailed' || (hasClass(test, 'Suite') && outcome === 'passed'))
      return;
    if (!outcome) {
      run.emit({ event: 'planned', tests: [id] });
      return;
    }
    this.sawFailure ||= outcome === 'failed';
    const failure = outcome === 'failed' ? toFailure(test.error?.cause ?? test.error, id.file) : undefined;
    const durationMs =
      test.startTime && test.endTime ? Number(test.endTime - test.startTime) / 1e6 : undefined;
    const skippedItself = (test.skipped || test.isTodo) && (this.startedTests.has(test) || isSubtest(test));
    run.emit({ event: 'result', ...id, outcome, failure, durationMs, skippedItself });
  }
}

/** A child of `node --test` whose file is not wanted. A build step may have moved and renamed the call evaluator's file. */
function isUnwanted(run: RunContext, file: string): boolean {
  const stem = (each: string): string => path.parse(each).name;
  const keepsEvaluatorWaiting =
    run.plan.evaluator !== undefined && !run.plan.only?.map(stem).includes(stem(file));
  const isReused = run.plan.inputs?.skip.includes(file) ?? false;
  return keepsEvaluatorWaiting || isReused || !run.isSelected({ file, name: '' });
}

/** For any process that is no other runner's: a script may load node:test at any time. */
export function watchNodeTest(run: RunContext, hits: HitRecorder): void {
  const isChild = process.env.NODE_TEST_CONTEXT !== undefined;
  const isRunner = process.execArgv.includes('--test') && !isChild;
  const main = process.argv[1];
  const file = isRunner || !main ? undefined : run.projectPath(main);
  if (!isRunner && file === undefined) return;
  if (isChild && file !== undefined && isUnwanted(run, file)) process.exit(0);

  const observer = new NodeTestObserver(run, file);
  if (isRunner) observer.reportSession(process.argv.slice(1));
  if (isRunner && run.plan.inputs) {
    const options = `${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS ?? ''}`;
    run.emit({ event: 'input', kind: 'runner', skipsFiles: !NEEDS_ALL_FILES.test(options) });
  }
  observer.watch(hits, isChild);
}
