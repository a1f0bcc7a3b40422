// The checks of `verdict doctor`: whether git, the settings, the runners and the suites are fit for a verification.
import { detectLanguage } from '../../languages/detect-language';
import type { ClassifiedFile } from '../../model/change';
import { InputError } from '../../model/errors';
import { type DoctorCheck, SET_TEST_COMMAND_FIX } from '../../model/setup-problem';
import { listFailures, isGreen, type Suite, type TestRun } from '../../model/run';
import { testLabel } from '../../model/test';
import { pluralize, formatList } from '../../model/strings';
import type { TaskContext, VerifyRequest } from '../../model/verification';
import { requireGitRepository } from '../../workspace/change/read-change';
import { hasTestName, isAuxiliaryPath } from '../../workspace/files/path-patterns';
import { InterpreterFinder } from '../../execution/runners/python/interpreter';
import { describeFilesWithoutSuite, detectSuites } from '../../execution/runners/detect-suites';
import { TestExecutor } from '../../execution/test-executor';
import { readProjectSnapshot, IsolatedCopy } from '../../execution/isolation/isolated-copy';
import { createNarrowedSuiteProblem } from './setup-fixes';
import { detectStartProblem, createTimeoutProblem, wasStopped } from './suite/suite-problems';
import { type VerificationContext, describeSuite } from './verification-context';
import { checkRunnerObserved } from './suite/check-runner-observed';
import { checkTestScope } from './suite/check-scope';
import { readVerificationInput, type VerificationInput } from './verification-input';
import type { SuiteOutcome } from './suite/run-suite';
import { explainDiskErrors } from './disk-errors';
import type { TestScope } from '../../model/results/report';

const NO_MEASURABLE_PROCESS_MESSAGE =
  'starts no Python or Node process that can be measured. Give a command that starts the tests on this machine.';

const createPassedCheck = (name: string, text: string): DoctorCheck => ({ name, passed: true, text });

/** Pretends that every test file changed, or all code if there are no tests, so that every suite is detected. */
function simulateProjectWideChange({ change: { candidate } }: VerificationInput): ClassifiedFile[] {
  const code = candidate.paths.filter((file) => detectLanguage(file) && !isAuxiliaryPath(file));
  const tests = code.filter(hasTestName);
  const after = { kind: 'opaque' } as const;
  return (tests.length > 0 ? tests : code).map((path) => ({
    path,
    basePath: path,
    before: undefined,
    after,
    kind: 'test',
  }));
}

function checkSuiteRun(suite: Suite, run: TestRun): DoctorCheck {
  const summary = `${describeSuite(suite)} ran ${pluralize(run.results.length, 'test')} in ${(run.durationMs / 1000).toFixed(1)} s.`;
  if (!isGreen(run)) {
    const failed = listFailures(run).map(testLabel);
    const text = `${summary} It is red${failed.length > 0 ? `: ${formatList(failed)}` : ''}. SAFE needs a green suite.`;
    return { name: 'suite', passed: false, text };
  }
  if (run.started.size === 0) {
    const text = `${describeSuite(suite)} ${NO_MEASURABLE_PROCESS_MESSAGE}`;
    return { name: 'suite', passed: false, text, fix: SET_TEST_COMMAND_FIX };
  }
  return createPassedCheck('suite', summary);
}

function createScopeCheck({ scope, signals }: TestScope, declarable: string[]): DoctorCheck {
  if (scope === 'narrowed') {
    return { name: 'scope', passed: false, ...createNarrowedSuiteProblem(signals, declarable) };
  }
  return createPassedCheck('scope', scope === 'full' ? 'No test is left out.' : `${signals.join('; ')}.`);
}

/** Runs the suites, since only a run shows which tests they leave out. */
async function checkSuites(
  suites: Suite[],
  testFiles: string[],
  context: VerificationContext,
): Promise<DoctorCheck[]> {
  const { executor, change, progress } = context;
  const checks: DoctorCheck[] = [];
  const outcomes: SuiteOutcome[] = [];
  for (const suite of suites) {
    progress(`Running ${describeSuite(suite)}`);
    const run = await executor.run(suite, change.candidate);
    const runProblem = wasStopped(run)
      ? createTimeoutProblem(suite, context)
      : detectStartProblem(suite, run, context);
    const problem = (await checkRunnerObserved(suite, run, runProblem, context)) ?? runProblem;
    if (problem) {
      checks.push({ name: 'suite', passed: false, text: problem.text, fix: problem.fix });
    } else {
      checks.push(checkSuiteRun(suite, run));
      outcomes.push({ suite, run, failed: [], flaky: [] });
    }
  }
  if (outcomes.length === 0 || outcomes.length < suites.length) return checks;
  const { scope, declarable } = await checkTestScope(outcomes, testFiles, context);
  return [...checks, createScopeCheck(scope, declarable)];
}

export async function runDoctor(request: VerifyRequest, task: TaskContext): Promise<DoctorCheck[]> {
  const { signal, onProgress: progress = () => undefined, onLog: log = () => undefined } = task;
  const checks: DoctorCheck[] = [];
  // An input error is reported as a failed check with this name.
  let currentStep = 'git';
  try {
    const git = await requireGitRepository(request.folder, signal);
    checks.push(createPassedCheck('git', `${(await git.readText(['--version'])) ?? 'git'}, at ${git.root}.`));

    currentStep = 'settings';
    const input = await readVerificationInput(request, signal);
    const { change, config } = input;
    const interpreters = new InterpreterFinder(git.root, config, signal);
    const files = simulateProjectWideChange(input);
    const { suites, problems, filesWithoutSuite, testFiles } = await detectSuites(
      change,
      files,
      config,
      interpreters,
    );
    if (filesWithoutSuite.length > 0) problems.push(describeFilesWithoutSuite(filesWithoutSuite));
    checks.push(...problems.map((problem) => ({ name: 'runner', passed: false, ...problem })));
    for (const suite of suites) {
      const python = suite.python && (await interpreters.findInterpreter(suite.folder));
      const interpreter = python ? `, with Python ${python.version} at ${python.executable}` : '';
      checks.push(createPassedCheck('runner', `${describeSuite(suite)}${interpreter}.`));
    }

    currentStep = 'cache';
    const settings = { timeoutMs: config.timeout * 1000, withheld: [], sourceFiles: [], log };
    const suiteChecks = readProjectSnapshot(git.root, git, signal).then((snapshot) =>
      IsolatedCopy.borrow(snapshot, signal, (copy) =>
        checkSuites(suites, testFiles, {
          change,
          config,
          progress,
          executor: new TestExecutor(copy, settings),
        }),
      ),
    );
    checks.push(...(await explainDiskErrors(suiteChecks, signal)));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    checks.push({ name: currentStep, passed: false, text: error.message, fix: error.fix });
  }
  return checks;
}
