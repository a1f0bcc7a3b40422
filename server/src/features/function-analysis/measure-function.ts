// Measures which statements and branches of one function the existing tests reach, and lists the function's mutants.
import { advice } from '../../model/advice';
import { selectFiles } from '../../execution/scenario';
import type { TracedFunction } from '../../languages/shared/test-writing/test-input';
import { classifyRun, type Suite, type TestRun } from '../../model/run';
import { pluralize } from '../../model/strings';
import { listTestFiles } from '../../model/test';
import type { LocatedMutant } from '../mutation/mutant-site';
import { ProbeEvidence } from '../verify/coverage/probe-evidence';
import { type CallTrace, findTestsReaching, loadOrRecordTrace } from './call-trace';
import { type CoverageSite, ProbedRegion } from './probed-region';
import type { ProjectSession } from './project-session';
import type { CommandTarget } from './resolve-target';
import { createSuiteError, SuiteError } from './suite-error';

export interface FunctionMeasurement {
  target: CommandTarget;
  suite: Suite;
  trace: CallTrace;
  region: ProbedRegion;
  /** The function, and the functions nested in it. */
  callables: TracedFunction[];
  /** A run, with probes, of the test files that reach the function. Undefined if there are none. */
  run: TestRun | undefined;
  unreached: CoverageSite[];
  mutants: LocatedMutant[];
  /** Messages that say why the measurement may be incomplete. */
  limits: string[];
}

async function runExpectingGreen(
  suite: Suite,
  region: ProbedRegion,
  testFiles: string[] | 'all',
  session: ProjectSession,
): Promise<TestRun> {
  const run = await session.executor.run(suite, session.tree, selectFiles(testFiles, region.probes));
  const status = classifyRun(run);
  const isPartial = testFiles !== 'all';
  const mayMissCoverageThreshold = isPartial && status === 'command-failed' && run.results.length > 0;
  if (status === 'passed' || mayMissCoverageThreshold) return { ...run, exitCode: 0 };
  // The selected tests may depend on the rest of the suite.
  if (isPartial && run.exitCode !== undefined) return runExpectingGreen(suite, region, 'all', session);
  throw createSuiteError(suite, run);
}

/** Undefined if no test reaches the function. */
function selectTestFiles(callables: TracedFunction[], trace: CallTrace): string[] | 'all' | undefined {
  const { testIndex } = trace;
  // The trace cannot name the tests of a lambda, which has no probe, or of code that runs outside every test file.
  const areTestsUnknown =
    callables.length === 0 ||
    [...trace.hits.keys()].every((id) => testIndex.listHitOwners(id).length === 0) ||
    callables.some(({ id }) => testIndex.isStatic(id));
  if (areTestsUnknown && !trace.stoppedAfterSeconds) return 'all';
  const files = listTestFiles(findTestsReaching(callables, trace));
  return files.length > 0 ? files : undefined;
}

function findUnreachedSites({ sites }: ProbedRegion, run: TestRun, { label }: CommandTarget): CoverageSite[] {
  const evidence = new ProbeEvidence([{ probed: run, plain: undefined }]);
  return sites.filter(({ probe }) => {
    const coverage = evidence.read(probe);
    if (coverage.status === 'unknown') {
      throw new SuiteError(`${label} could not be measured: ${coverage.cause}.`);
    }
    return coverage.status === 'uncovered';
  });
}

function describeLimits({ stoppedAfterSeconds }: CallTrace, { label }: CommandTarget): string[] {
  if (!stoppedAfterSeconds) return [];
  return [
    `The trace was cut short after ${pluralize(stoppedAfterSeconds, 'second')}, so other tests may check more of ${label}. That is a limit of measurement, not a finding.${advice.liftTraceLimit}`,
  ];
}

/** Throws a `SuiteError` if the tests that reach the function do not pass. */
export async function measureFunction(
  target: CommandTarget,
  session: ProjectSession,
): Promise<FunctionMeasurement> {
  const suite = await session.findSuite(target.file);
  const trace = await loadOrRecordTrace(target.file, suite, session);
  const spans = target.definitions.map(({ span }) => span);
  const region = new ProbedRegion(target, spans);
  const callables = trace.callables.filter(
    ({ file, span }) => file === target.file && region.containsSpan(span),
  );

  session.progress(`Running the tests that reach ${target.label}`);
  const testFiles = selectTestFiles(callables, trace);
  const run = testFiles && (await runExpectingGreen(suite, region, testFiles, session));
  return {
    target,
    suite,
    trace,
    region,
    callables,
    run,
    unreached: run ? findUnreachedSites(region, run, target) : [...region.sites],
    mutants: await region.listMutants(session.config.skipCalls),
    limits: describeLimits(trace, target),
  };
}
