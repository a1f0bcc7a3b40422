// Listens to node:test inside the process that runs a file. A reporter could not tell which test is running.
import { AsyncResource } from 'node:async_hooks';
import path from 'node:path';
import type { TestResult } from '../../src/model/events';
import type { Hits } from './hits';
import { failureFrom, NESTED, type Run, selection } from './run';

/** Node's own record of a test or a suite, which it runs as an async resource. */
interface Test {
  name: string;
  parent: Test | null;
  subtests: Test[];
  passed: boolean;
  skipped: boolean;
  isTodo: boolean;
  filtered?: boolean;
  expectFailure?: unknown;
  message?: string;
  /** In nanoseconds. */
  startTime?: bigint | null;
  endTime?: bigint | null;
  error?: { cause?: unknown; failureType?: string } | null;
}

const FILTERS = /--test-(name-pattern|skip-pattern|only|shard)(?:[= ](?!-)\S+)?/g;

const titlesOf = (test: Test): string[] => (test.parent ? [...titlesOf(test.parent), test.name] : []);
const rootOf = (test: Test): Test => (test.parent ? rootOf(test.parent) : test);

export function watchNodeTest(run: Run, hits: Hits): void {
  const main = process.argv[1];
  const isChild = process.env.NODE_TEST_CONTEXT !== undefined;
  const flags = `${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS ?? ''}`.match(FILTERS) ?? [];
  const filters = flags.map((flag) => `\`${flag}\``);
  if (process.execArgv.includes('--test') && !isChild) {
    run.emit({
      event: 'session',
      framework: 'node:test',
      selection: [...filters, ...selection(process.argv.slice(1), /^$/)],
    });
    return;
  }
  if (!main) return;
  const file = run.projectPath(main);
  // The other files would only keep a lab waiting. A build step may have moved and renamed its own.
  const stem = (each: string): string => path.parse(each).name;
  if (isChild && run.plan.lab && !run.plan.only?.map(stem).includes(stem(file))) process.exit(0);
  if (isChild && !run.picks({ file, name: '' })) process.exit(0);
  let root: Test | undefined;
  let uncaught: unknown;

  // eslint-disable-next-line @typescript-eslint/unbound-method -- it is applied to its own receiver below
  const original = AsyncResource.prototype.runInAsyncScope;
  AsyncResource.prototype.runInAsyncScope = function (
    this: AsyncResource,
    ...call: Parameters<typeof original>
  ) {
    if (/^(Test|Suite)$/.test(this.constructor.name) && 'subtests' in this) {
      const test = this as unknown as Test;
      root ??= rootOf(test);
      process.env[NESTED] = '1';
      hits.owner =
        this.constructor.name === 'Test' && test.parent
          ? { file, name: titlesOf(test).join(' > ') }
          : undefined;
    }
    return original.apply(this, call);
  } as typeof original;

  process.on('uncaughtExceptionMonitor', (error) => (uncaught = error));
  process.on('exit', (code) => {
    if (!root && !isChild) return;
    run.emit({ event: 'session', framework: 'node:test', selection: filters });
    run.emit({ event: 'collected', file });
    const results = root?.subtests.flatMap((test) => report(test, file, filters, run)) ?? [];
    if (code !== 0 && !results.includes('failed')) {
      const failure = failureFrom(uncaught ?? `The process exited with ${code}.`, file);
      run.emit({ event: 'result', file, name: '', outcome: 'failed', failure });
    }
  });
}

function report(test: Test, file: string, filters: string[], run: Run): TestResult['outcome'][] {
  const id = { file, name: titlesOf(test).join(' > ') };
  if (test.filtered || (test.skipped && filters.length > 0 && /pattern|'only'/.test(test.message ?? ''))) {
    run.emit({ event: 'left-out', tests: [{ ...id, markers: [], by: filters.join(' or ') }] });
    return [];
  }
  const inner = test.subtests.flatMap((subtest) => report(subtest, file, filters, run));
  const outcome = outcomeOf(test);
  const failedWithin = test.error?.failureType === 'subtestsFailed';
  if (failedWithin || (test.constructor.name === 'Suite' && outcome === 'passed')) return inner;
  if (!outcome) run.emit({ event: 'planned', tests: [id] });
  else {
    const failure = outcome === 'failed' ? failureFrom(test.error?.cause ?? test.error, file) : undefined;
    const durationMs =
      test.startTime && test.endTime ? Number(test.endTime - test.startTime) / 1e6 : undefined;
    run.emit({ event: 'result', ...id, outcome, failure, durationMs });
  }
  return outcome ? [...inner, outcome] : inner;
}

function outcomeOf(test: Test): TestResult['outcome'] | undefined {
  if (test.skipped) return 'skipped';
  const mayFail = (each: Test | null): boolean =>
    each !== null && (each.isTodo || Boolean(each.expectFailure) || mayFail(each.parent));
  if (mayFail(test)) return 'expected-failure';
  if (test.error) return 'failed';
  return test.passed ? 'passed' : undefined;
}
