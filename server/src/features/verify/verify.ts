// The verification pipeline: analyze the change, check its syntax and imports, then run the tests in an isolated copy.
// Each step records what it finds in a `VerificationState`, from which the verdict is decided at the end.
import type { TaskContext, VerifyRequest, LocalVerification } from '../../model/verification';
import { formatList } from '../../model/strings';
import { InterpreterFinder } from '../../execution/runners/python/interpreter';
import type { ClassifiedFile } from '../../model/change';
import { mayBreakSuite } from '../../workspace/files/neutral-files';
import { restoreBaseCommands, withoutSameCommands } from '../../execution/runners/base-commands';
import { detectSuites, type SuiteDetection } from '../../execution/runners/detect-suites';
import { listCredentialVariables } from '../../execution/test-environment';
import { RunReuse } from '../../execution/reuse/run-reuse';
import { TestExecutor } from '../../execution/test-executor';
import {
  readProjectSnapshot,
  IsolatedCopy,
  type ProjectSnapshot,
} from '../../execution/isolation/isolated-copy';
import type { VerificationSnapshot } from './verification-snapshot';
import { finishVerification } from './verification-result';
import { auditChangedTests } from './audit-step';
import { CoverageSites } from './coverage/coverage-sites';
import { analyzeChangedFiles } from './analyze-files';
import { watchMigrations } from './migrations/migration-coverage';
import { watchTemplates } from './templates/find-templates';
import { readActiveFlags } from './mutants/apply-flags';
import { findAddedImports, findGitIgnoredImports } from './static-checks/check-imports';
import { needsTestRun, VerificationState } from './verification-state';
import type { VerifyHooks, PipelineRun } from './pipeline-run';
import { createAnalysisPrefetcher } from './prefetch-analyses';
import { dropDoubtfulResults, isReuseAllowed } from './reuse-policy';
import { runTestSteps } from './run-test-steps';
import { readVerificationInput, type VerificationInput } from './verification-input';
import { StaticChecks } from './static-checks/run-static-checks';
import { reclassifyRecipeFiles } from './suite/recipe-files';
import { WitnessStep } from './witness-step';
import { createFileDiffs } from './file-diffs';
import { explainDiskErrors } from './disk-errors';
import { findToolchain } from '../../execution/runners/registry';
import { createInterpreterLookup } from '../../execution/runners/python/interpreter-lookup';

const NO_COMMIT_NOTE =
  'There is no commit yet, so the whole project counts as the change. After the first commit, only your edits do.';

export async function verify(request: VerifyRequest, task: TaskContext): Promise<LocalVerification> {
  return verifyInput(await readVerificationInput(request, task.signal), task);
}

export async function verifyInput(input: VerificationInput, task: TaskContext): Promise<LocalVerification> {
  const result = finishVerification(await runPipeline(input, task));
  return input.request.includesDiffs ? { ...result, diffs: createFileDiffs(input.files) } : result;
}

export function runPipeline(
  input: VerificationInput,
  task: TaskContext,
  hooks?: VerifyHooks,
): Promise<VerificationSnapshot> {
  return explainDiskErrors(runPipelineSteps(input, task, hooks), task.signal);
}

async function runPipelineSteps(
  input: VerificationInput,
  task: TaskContext,
  hooks: VerifyHooks | undefined,
): Promise<VerificationSnapshot> {
  const { request, location, change, config, files } = input;
  const { signal } = task;
  task.onChangeRead?.(change);
  const flags = request.mutate ? readActiveFlags(change, request.mode.kind) : undefined;
  const interpreters = new InterpreterFinder(location.root, config, signal);
  const findInterpreter = createInterpreterLookup(interpreters, change.candidate);
  const interpreted = files.filter(
    ({ kind, path }) => kind !== 'neutral' && findToolchain(path)?.usesInterpreter,
  );
  interpreters.expectSyntaxQuery(interpreted);
  if (interpreted[0]) void startEarly(findInterpreter(interpreted[0].path));
  const pendingProject = needsTestRun(files)
    ? startEarly(readProjectSnapshot(location.root, location.git, signal))
    : undefined;

  // Find the changed statements, and decide where the probes go.
  const { analyzed, unmeasured } = await analyzeChangedFiles(change, files, signal);
  const addedImports = await findAddedImports(analyzed, change);
  unmeasured.push(...findGitIgnoredImports(change, addedImports, analyzed));
  const state = new VerificationState(change, files, analyzed, unmeasured, flags, config.folder);
  // Only a result that has no run to go by needs the audit without one.
  if (hooks) state.audit = await auditChangedTests(change, files, analyzed);
  const sites = new CoverageSites(state.sources, change.candidate);
  watchTemplates(files, change.candidate, sites.probes);
  watchMigrations(state.sources, sites.probes);
  state.coverage = sites.measure(undefined);
  if (change.hasNoCommit) state.notes.push(NO_COMMIT_NOTE);
  if (config.pendingEditNote) state.notes.push(config.pendingEditNote);
  const witness = request.witness ? await WitnessStep.plan(change, state, sites, findInterpreter) : undefined;

  // Check what needs no test run.
  const staticChecks = new StaticChecks(input, state);
  const pendingChecks = staticChecks.run(addedImports, findInterpreter);
  const pendingSuites = pendingProject && startEarly(findSuites(input, interpreters));
  const passesStaticChecks = await pendingChecks;

  // Run the tests, and the checks that build on them.
  if (passesStaticChecks && pendingProject && pendingSuites) {
    const [snapshot, detection] = await Promise.all([pendingProject, pendingSuites]);
    reclassifyRecipeFiles(state, detection, input);
    await testInIsolatedCopy({ state, sites, detection, request, witness, hooks }, snapshot, input, task);
    staticChecks.settleDeferredFindings();
  }
  state.audit ??= await auditChangedTests(change, files, analyzed);
  state.witness ??= witness?.skippedResult;
  return state.snapshot();
}

/** The suite of a project whose settings or assets changed runs too, but such a project need not have one. */
async function findSuites(
  { change, files, config }: VerificationInput,
  interpreters: InterpreterFinder,
): Promise<SuiteDetection> {
  const withSettings = files.map((file): ClassifiedFile =>
    mayBreakSuite(file) ? { ...file, kind: 'manifest' } : file,
  );
  const detection = await detectSuites(change, withSettings, config, interpreters);
  const mayLackSuiteForSettings = detection.problems.length > 0 && files.some(mayBreakSuite);
  const tested = mayLackSuiteForSettings ? files : withSettings;
  const own = mayLackSuiteForSettings ? await detectSuites(change, files, config, interpreters) : detection;

  const candidate = config.testCommand ? undefined : restoreBaseCommands(change);
  if (!candidate) return own;
  const { suites } = await detectSuites({ ...change, candidate }, tested, config, interpreters);
  const baseSuites = withoutSameCommands(suites, own.suites).filter(({ isOptional }) => !isOptional);
  return { ...own, baseSuites };
}

/** For a slow step that is awaited later, or never. Its error is thrown only where it is awaited. */
function startEarly<T>(step: Promise<T>): Promise<T> {
  step.catch(() => undefined);
  return step;
}

async function testInIsolatedCopy(
  pipeline: PipelineRun,
  snapshot: ProjectSnapshot,
  { request, change, config, files }: VerificationInput,
  { signal, onProgress: progress = () => undefined, onLog: log = () => undefined }: TaskContext,
): Promise<void> {
  // A patch may come from anyone, so its tests do not see the user's credentials.
  const withheld = request.mode.kind === 'patch' ? listCredentialVariables(config.passEnv) : [];
  pipeline.state.notes.push(...describeOmittedInputs(withheld, snapshot.listing.skipped));
  const sourceFiles = files
    .filter(({ kind }) => kind === 'source')
    .flatMap(({ path, basePath }) => [path, basePath]);
  const recordsPackages = files.some(({ kind }) => kind === 'manifest');
  const settings = { timeoutMs: config.timeout * 1000, withheld, sourceFiles, recordsPackages, log };

  const reuse = isReuseAllowed(request) ? new RunReuse(snapshot, settings, signal) : undefined;

  await pipeline.hooks?.beforeFullSuite(pipeline, { snapshot, settings, reuse });
  await IsolatedCopy.borrow(snapshot, signal, (copy) => {
    const whileRunning = createAnalysisPrefetcher(pipeline, change);
    const executor = new TestExecutor(copy, { ...settings, reuse, whileRunning });
    return runTestSteps(pipeline, { change, config, executor, progress, shard: request.shard });
  });
  dropDoubtfulResults(pipeline.state.findings, snapshot, reuse !== undefined);
}

function describeOmittedInputs(variables: string[], files: string[]): string[] {
  const notes = [
    variables.length > 0 &&
      `The patch ran without ${formatList(variables, 20)}. List a variable in \`passEnv\` in verdict.json to pass it on.`,
    files.length > 0 && `Too large or unreadable, and so not in the isolated copy: ${formatList(files)}.`,
  ];
  return notes.filter((note) => note !== false);
}
