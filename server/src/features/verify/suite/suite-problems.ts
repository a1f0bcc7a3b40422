// Decides whether the change, the base or the set-up is why a suite is red, and words that as a `SuiteProblem`.
import { advice } from '../../../model/advice';
import type { Change } from '../../../model/change';
import { groupBy } from '../../../model/group-by';
import type { TestResult } from '../../../model/runtime/run-protocol';
import { SET_TEST_COMMAND_FIX, createAdditionFix, createSettingFix } from '../../../model/setup-problem';
import { listFailures, isGreen, type TestRun, type Suite, testKey, classifyRun } from '../../../model/run';
import { testLabel } from '../../../model/test';
import type { SuiteProblem } from '../../../model/verdict';
import { pluralize, takeLastLines, formatList } from '../../../model/strings';
import { PROGRAM_NOT_FOUND } from '../../../execution/process/find-program';
import { type VerificationContext, describeSuite } from '../verification-context';
import { findCommandErrorLine, findTestErrorLine } from '../../../execution/runners/error-lines';
import { findOtherCause } from './failure-causes';
import { matchesKnownFailure } from './known-failures';
import { explainByLeftOutStep } from './left-out-steps';

/** How vitest, jest, mocha, node:test and pytest-timeout name the limit that a test exceeded. */
const TEST_TIME_LIMIT = /\b(?:timed out (?:in|after)|timeout of|Timeout \(?>) ?([\d.]+) ?(ms|s)\b/i;
const SLOW_TEST_SHARE = 0.2;

/** What sh exits with when a program cannot be run or found. */
const CANNOT_EXECUTE_EXIT_CODES: unknown[] = [126, PROGRAM_NOT_FOUND];

const formatTestLabels = (tests: TestResult[]): string => formatList(tests.map(testLabel), 1);
const formatTimeLimit = ({ executor }: VerificationContext): string =>
  `${executor.settings.timeoutMs / 1000} s`;

/** Whether the run hit its limit of time or memory. Unlike `classifyRun`, this holds even if a test failed first. */
export const wasStopped = (run: TestRun): boolean => run.exitCode === undefined;

/** The failing tests of a run. If it is red without any, one result stands for the whole command. */
export function listTestOrCommandFailures(suite: Suite, run: TestRun): TestResult[] {
  const status = classifyRun(run);
  if (status === 'passed' || status === 'tests-failed') return listFailures(run);
  const failure = { output: takeLastLines(run.output, 30), by: 'crash' } as const;
  return [{ file: '', name: describeSuite(suite), outcome: 'failed', failure }];
}

function isNewFailure(test: TestResult, baseRun: TestRun, change: Change): boolean {
  if (isGreen(baseRun)) return true;
  const changedFile = change.files.find(({ path }) => path === test.file);
  const file = changedFile?.basePath ?? test.file;
  const fileResults = baseRun.results.filter((result) => result.file === file);
  const testResults = fileResults.filter((result) => testKey(result) === testKey({ ...test, file }));
  if (testResults.length > 0) return testResults.every(({ outcome }) => outcome !== 'failed');

  // The base has no result for the test. The failure is new if its file is new, or if the file loaded on the base
  // and has either changed or stopped loading.
  if (changedFile && !changedFile.before) return true;
  const loadedOnBase =
    fileResults.length > 0 && !fileResults.some(({ name, outcome }) => !name && outcome === 'failed');
  return file !== '' && loadedOnBase && (changedFile !== undefined || !test.name);
}

export function createTimeoutProblem(suite: Suite, context: VerificationContext): SuiteProblem {
  const remedy = `Allow more with ${advice.setting('timeout')}.`;
  const text = `${describeSuite(suite)} did not finish in ${formatTimeLimit(context)}. ${remedy}`;
  return { code: 'timeout', text, fix: createSettingFix('verdict.timeout', 'Allow More Time') };
}

export function detectStartProblem(
  suite: Suite,
  run: TestRun,
  { change }: VerificationContext,
): SuiteProblem | undefined {
  const expectsResults = run.runners.size > 0 || suite.projects.some(({ runner }) => runner);
  const didNotStart =
    CANNOT_EXECUTE_EXIT_CODES.includes(run.exitCode) || (expectsResults && run.results.length === 0);
  if (isGreen(run) || !didNotStart) return undefined;
  // The shell's own "not found" would say the same again.
  if (suite.suspectedProblem && run.exitCode === PROGRAM_NOT_FOUND)
    return { code: 'no-runner', ...suite.suspectedProblem };
  const { text: remedy, fix } = suite.suspectedProblem ?? {
    text: `Install the project's dependencies, or give the command with ${advice.setting('testCommand')}.`,
    fix: SET_TEST_COMMAND_FIX,
  };
  const cause = !suite.suspectedProblem && explainByLeftOutStep(run.output, suite, run, change);
  return {
    code: 'no-runner',
    text: `${describeSuite(suite)} cannot start: ${findCommandErrorLine(run.output)}. ${cause ? `It ran ${cause}` : remedy}`,
    fix,
  };
}

/** `symptom` is a clause that follows the runner's name and a colon. */
export function createUnobservedRunnerProblem({ launched }: TestRun, symptom: string): SuiteProblem {
  const runners = formatList([...launched.values()]);
  const remedy =
    'This is not a finding about your change. Update Verdict, or use a version that its manual lists under Toolchains.';
  return { code: 'coverage-unknown', text: `Verdict could not observe ${runners}: ${symptom}. ${remedy}` };
}

export function createStaleBuildProblem(suite: Suite, builtFile: string): SuiteProblem {
  const text = `${describeSuite(suite)} fails, but it loads ${builtFile}, a build that it does not make anew from the changed files. Give a command that builds first, with ${advice.setting('testCommand')}.`;
  return { code: 'coverage-unknown', text, isRed: true, fix: SET_TEST_COMMAND_FIX };
}

export function createHangProblem(
  suite: Suite,
  baseRun: TestRun,
  context: VerificationContext,
): SuiteProblem {
  const baseTime = `${(baseRun.durationMs / 1000).toFixed(1)} s`;
  const text = `${describeSuite(suite)} passes in ${baseTime} without the change, and does not finish in ${formatTimeLimit(context)} with it.`;
  return { code: 'tests-failed', text };
}

/** A test that is near its runner's time limit without the change too can pass it on a busy machine alone. */
export function explainSlowTest(test: TestResult, { results }: Pick<TestRun, 'results'>): string | undefined {
  const [, amount, unit] = TEST_TIME_LIMIT.exec(test.failure?.output ?? '') ?? [];
  const limitMs = Number(amount) * (unit === 'ms' ? 1 : 1000);
  const baseMs = results.find((result) => testKey(result) === testKey(test))?.durationMs ?? 0;
  return baseMs >= limitMs * SLOW_TEST_SHARE
    ? `by exceeding a time limit of ${limitMs / 1000} s, and takes ${(baseMs / 1000).toFixed(1)} s without the change too. Raise that limit, or verify again when the machine is less busy.`
    : undefined;
}

/** Compares failures with the base. `repeated` failed in `run` and in the run before it, and `run` was not stopped. */
export function attributeFailures(
  suite: Suite,
  repeated: TestResult[],
  run: TestRun,
  baseRun: TestRun,
  context: VerificationContext,
): { problem: SuiteProblem; failed: TestResult[] } {
  const explainByStep = ({ failure }: TestResult): string | undefined =>
    explainByLeftOutStep(failure?.output ?? '', suite, run, context.change);
  const newFailures = repeated.filter((test) => isNewFailure(test, baseRun, context.change));
  const byOtherCause = groupBy(
    newFailures,
    (test) => explainSlowTest(test, baseRun) ?? explainByStep(test) ?? findOtherCause(test, run, context),
  );
  const failed = byOtherCause.get(undefined) ?? [];
  if (failed.length > 0) return { problem: createNewFailureProblem(suite, failed, run), failed };
  if (newFailures.length > 0) {
    const reasons = [...byOtherCause].map(
      ([cause, tests]) =>
        `${formatTestLabels(tests)} ${tests.length === 1 ? 'fails' : 'fail'} ${cause ?? ''}`,
    );
    return { problem: { code: 'coverage-unknown', text: reasons.join(' '), isRed: true }, failed };
  }
  if (wasStopped(baseRun)) return { problem: createTimeoutProblem(suite, context), failed };
  return {
    problem:
      detectStartProblem(suite, run, context) ?? createRedBaselineProblem(suite, repeated, run, context),
    failed,
  };
}

function describeExit({ exitCode, output }: TestRun): string {
  return `exits with ${exitCode ?? ''} (${findCommandErrorLine(output)})`;
}

function createNewFailureProblem(suite: Suite, failed: TestResult[], run: TestRun): SuiteProblem {
  const text =
    classifyRun(run) === 'tests-failed'
      ? `${pluralize(failed.length, 'test fails', 'tests fail')} with this change: ${formatTestLabels(failed)}.`
      : `${describeSuite(suite)} passes without the change, and ${describeExit(run)} with it.`;
  return { code: 'tests-failed', text };
}

/** `failures` fail without the change too. Undefined if `knownFailures` declares them all. */
export function findUndeclaredFailures(
  suite: Suite,
  failures: TestResult[],
  run: TestRun,
  context: VerificationContext,
): SuiteProblem | undefined {
  const { knownFailures } = context.config;
  const undeclared = failures.filter((test) => !knownFailures.some((id) => matchesKnownFailure(test, id)));
  if (undeclared.length === 0) return undefined;
  const { code, text } = createRedBaselineProblem(suite, undeclared, run, context);
  return {
    code,
    text: `${text} If it cannot pass on this machine, list what fails in \`knownFailures\`.`,
    fix: createAdditionFix('knownFailures', undeclared.map(testLabel)),
  };
}

function createRedBaselineProblem(
  suite: Suite,
  repeated: TestResult[],
  run: TestRun,
  { change }: VerificationContext,
): SuiteProblem {
  const hasFailingTests = classifyRun(run) === 'tests-failed';
  const verb = repeated.length === 1 ? 'fails' : 'fail';
  const symptom = hasFailingTests
    ? `${formatTestLabels(repeated)} ${verb}`
    : `${describeSuite(suite)} ${describeExit(run)}`;
  const error = hasFailingTests ? findTestErrorLine(repeated[0]?.failure?.output ?? '') : '';
  const output = repeated.map(({ failure }) => failure?.output ?? '').join('\n');
  const cause = explainByLeftOutStep(output, suite, run, change);
  const remedy = cause ? `The tests ran ${cause}` : 'Make the suite green first.';
  const text = `${symptom} in the isolated copy, with and without the change${error && ` (${error})`}. ${remedy}`;
  return { code: 'baseline-red', text };
}
