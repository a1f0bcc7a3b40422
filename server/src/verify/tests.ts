// The tests gate for one suite. A green candidate costs one run; only a red one is compared with the base.
import type { TestResult } from '../model/events';
import { failuresOf, isGreen, type Probe, type Run, type Suite, testKey, uniqueTests } from '../model/run';
import { testLabel } from '../model/test';
import type { Facts } from '../model/verdict';
import { count, lastLines, listOf } from '../model/words';
import { isWritten } from '../runners/probing';
import { type Context, nameOf } from './context';

export interface SuiteOutcome {
  suite: Suite;
  /** A run of the untouched candidate. */
  run: Run;
  /** The run that carried the probes, unless the suite broke off. */
  probed?: Run;
  fault?: Facts['suiteFaults'][number];
  /** The failures that the change caused. */
  failed: TestResult[];
  flaky: TestResult[];
}

const NOT_FOUND = [126, 127, 9009];

const labels = (tests: TestResult[]): string => listOf(tests.map(testLabel), 1);
const without = (tests: TestResult[], others: TestResult[]): TestResult[] => {
  const keys = new Set(others.map(testKey));
  return tests.filter((test) => !keys.has(testKey(test)));
};

/** What failed in a red run: its tests, or else the command as a whole. */
export function culpritsOf(suite: Suite, run: Run): TestResult[] {
  const failures = failuresOf(run);
  const failure = { output: lastLines(run.output, 30), by: 'crash' } as const;
  return failures.length > 0 || isGreen(run)
    ? failures
    : [{ file: '', name: nameOf(suite), outcome: 'failed', failure }];
}

export async function runSuite(suite: Suite, probes: Probe[], context: Context): Promise<SuiteOutcome> {
  const { harness, change, progress } = context;
  // Python's probes leave the files as they are, so one run is both gate and evidence.
  const unwritten = probes.filter((probe) => !isWritten(probe));
  progress(`Running ${nameOf(suite)}`);
  const first = await harness.run(suite, change.candidate, { probes: unwritten });
  const outcome = isGreen(first)
    ? { suite, run: first, probed: first, failed: [], flaky: [] }
    : await explain(suite, first, unwritten, context);
  const retried = outcome.run.results.filter((result) => result.retried);

  if (outcome.probed && probes.some(isWritten)) {
    progress('Measuring the changed statements');
    outcome.probed = await harness.run(suite, change.candidate, { probes });
  }
  return { ...outcome, flaky: uniqueTests([...outcome.flaky, ...retried]) };
}

/** Finds out whose fault a red run is: the change's, the base's, the probes' or chance's. */
async function explain(suite: Suite, first: Run, probes: Probe[], context: Context): Promise<SuiteOutcome> {
  const { harness, change, progress } = context;
  const again = (options = {}): Promise<Run> => {
    progress('Running the tests again on a fresh copy');
    return harness.run(suite, change.candidate, options);
  };
  const onBase = (): Promise<Run> => {
    progress('Running the tests without the change');
    return harness.run(suite, change.base);
  };
  const ended = (run: Run, code: NonNullable<SuiteOutcome['fault']>['code'], text: string): SuiteOutcome => ({
    suite,
    run,
    fault: { code, text },
    failed: [],
    flaky: [],
  });
  const seconds = `${harness.settings.timeoutMs / 1000} s`;
  const timeout = (run: Run) =>
    ended(
      run,
      'timeout',
      `${nameOf(suite)} did not finish in ${seconds}. Allow more with --timeout, or \`timeout\` in verdict.json.`,
    );

  if (first.exitCode === undefined) {
    const base = await onBase();
    // A suite that was already near the limit has not been shown to hang.
    if (!isGreen(base) || base.durationMs * 2 > harness.settings.timeoutMs) return timeout(first);
    const second = await again();
    if (isGreen(second))
      return {
        suite,
        run: second,
        probed: first,
        failed: [],
        flaky: probes.length > 0 ? [] : culpritsOf(suite, first),
      };
    const took = `${(base.durationMs / 1000).toFixed(1)} s`;
    return {
      ...ended(
        second,
        'tests-failed',
        `${nameOf(suite)} passes in ${took} without the change, and does not finish in ${seconds} with it.`,
      ),
      failed: culpritsOf(suite, second),
    };
  }

  const second = await again();
  if (second.exitCode === undefined) return timeout(second);
  const [before, now] = [culpritsOf(suite, first), culpritsOf(suite, second)];
  if (isGreen(second)) {
    const probed = probes.length > 0 ? await again({ probes }) : second;
    const isProbesFault = without(before, culpritsOf(suite, probed)).length === 0;
    return { suite, run: second, probed, failed: [], flaky: isProbesFault ? [] : before };
  }
  // A parameter's id may be new in every run.
  const table = (test: TestResult): TestResult => ({ ...test, name: test.name.replace(/\[.*/s, '') });
  const repeated = without(now, without(now, before));
  const steady =
    repeated.length > 0
      ? repeated
      : now.filter((test) => without([table(test)], before.map(table)).length === 0);
  if (steady.length === 0)
    return { suite, run: second, probed: first, failed: [], flaky: [...before, ...now] };
  // What failed only with probes may be their doing.
  const flaky = without([...now, ...(probes.length > 0 || repeated.length === 0 ? [] : before)], steady);

  const base = await onBase();
  const failed = steady.filter((test) => isCausedByChange(test, base, context));
  if (failed.length > 0)
    return { ...ended(second, 'tests-failed', describeFailures(suite, second, failed)), failed, flaky };
  if (base.exitCode === undefined) return timeout(base);
  const neverStarted =
    NOT_FOUND.includes(second.exitCode) ||
    (second.results.length === 0 &&
      suite.projects.some(({ framework }) => framework) &&
      second.hits.size + first.hits.size === 0);
  if (neverStarted) {
    const remedy =
      "Install the project's dependencies, or give the command with --test-cmd or `testCommand` in verdict.json.";
    return ended(second, 'no-runner', `${nameOf(suite)} cannot start: ${complaintOf(second)} ${remedy}`);
  }
  const what =
    failuresOf(second).length > 0
      ? `${labels(steady)} ${steady.length === 1 ? 'fails' : 'fail'}`
      : `${nameOf(suite)} exits with ${second.exitCode} (${complaintOf(second)})`;
  return {
    ...ended(
      second,
      'baseline-red',
      `${what} in the isolated copy, with and without the change. Make the suite green first.`,
    ),
    probed: first,
    flaky,
  };
}

function complaintOf({ output }: Run): string {
  const lines = output
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !/^npm (ERR!|error)/.test(line));
  const line =
    lines.findLast((each) => /error|not found|no module|no such/i.test(each) && !each.startsWith('at ')) ??
    lines.at(-1) ??
    'it printed nothing';
  return `${line.slice(0, 300).replace(/\.$/, '')}.`;
}

function isCausedByChange(test: TestResult, base: Run, { change }: Context): boolean {
  if (isGreen(base)) return true;
  const changed = change.files.find(({ path }) => path === test.file);
  const file = changed?.basePath ?? test.file;
  const earlier = base.results.filter((result) => result.file === file);
  const same = earlier.filter((result) => testKey(result) === testKey({ ...test, file }));
  if (same.length > 0) return same.every(({ outcome }) => outcome !== 'failed');
  // The base has no word on it. A new file's test is new; an old file's is if that file loaded and ran.
  if (changed && !changed.before) return true;
  const ranWhole = earlier.length > 0 && !earlier.some(({ name, outcome }) => !name && outcome === 'failed');
  return file !== '' && ranWhole && (changed !== undefined || !test.name);
}

function describeFailures(suite: Suite, run: Run, failed: TestResult[]): string {
  if (failuresOf(run).length === 0)
    return `${nameOf(suite)} passes without the change, and exits with ${run.exitCode ?? ''} with it: ${complaintOf(run)}`;
  return `${count(failed.length, 'test fails', 'tests fail')} with this change: ${labels(failed)}.`;
}

/** Reruns a green suite. A rerun that runs out of time says nothing. */
export async function findFlaky(
  suite: Suite,
  { harness, change, config, progress }: Context,
): Promise<TestResult[]> {
  for (let round = 1; round <= config.flakyRuns; round++) {
    progress(`Checking for flaky tests, run ${round} of ${config.flakyRuns}`);
    const run = await harness.run(suite, change.candidate, { env: { PYTHONHASHSEED: String(round) } });
    const varied =
      run.exitCode === undefined
        ? []
        : [...culpritsOf(suite, run), ...run.results.filter((result) => result.retried)];
    if (varied.length > 0) return varied;
  }
  return [];
}
