// Judges tests that someone else proposes, in an isolated copy. The cheapest checks come first, and the first that
// fails gives the reason for the rejection.
import { IsolatedCopy, readProjectSnapshot } from '../../execution/isolation/isolated-copy';
import { detectSuites } from '../../execution/runners/detect-suites';
import { InterpreterFinder } from '../../execution/runners/python/interpreter';
import { listCredentialVariables } from '../../execution/test-environment';
import { TestExecutor } from '../../execution/test-executor';
import { detectLanguage } from '../../languages/detect-language';
import { findProofSyntax } from '../../languages/test-proof/registry';
import type { Change } from '../../model/change';
import { groupBy } from '../../model/group-by';
import { isExcludedFromCoverage } from '../../model/results/finding';
import type { Suite } from '../../model/run';
import type { FileEvidence, TaskContext, VerificationResult } from '../../model/verification';
import type { ProjectLocation } from '../../workspace/change/read-change';
import type { ProjectConfig } from '../../workspace/settings/config';
import { isTestGap, type TestGap } from '../function-analysis/test-gap';
import { explainDiskErrors } from '../verify/disk-errors';
import { checkWholeSuite, placeCoveredProbes } from './check-suite';
import { FindingCloser } from './close-findings';
import { ProposalRejection, type ProposalVerdict } from './proof-result';
import { ProposalRunner } from './proposal-runner';
import { findProposedTest, type Proposal, readProposal } from './read-proposal';
import { checkSourceInspection, checkSourceReads, mayReadFiles } from './source-reads';

const SEED_COUNT = 3;
/** Two items of a set keep their order by chance in every second run. */
const SEED_COUNT_WITH_SETS = 8;

/** What a verification of the project without the proposal found. */
export interface OpenFindings {
  findings: TestGap[];
  changed: FileEvidence[];
}

export interface ProofRequest {
  location: ProjectLocation;
  config: ProjectConfig;
  /** Each may throw a `ProposalRejection`. */
  readEdits(): Change;
  /** Called only if the edits themselves are acceptable. */
  loadFindings(): Promise<OpenFindings>;
}

/** In code, only a migration's finding has a hint of its own, and no probe shows that it is closed. */
export function listProvableFindings({ findings }: VerificationResult): TestGap[] {
  const isMigration = (gap: TestGap): boolean =>
    gap.code === 'uncovered-statement' && gap.hint !== undefined && detectLanguage(gap.file) !== undefined;
  return findings.filter(isTestGap).filter((gap) => !isExcludedFromCoverage(gap) && !isMigration(gap));
}

function countSeeds({ files }: Proposal, changed: FileEvidence[]): number {
  const changedFunctions = changed.flatMap(({ file, text, functions }) => {
    const lines = text.split('\n');
    return functions.map(({ range }) => ({
      path: file,
      addedText: lines.slice(range.start.line - 1, range.end.line).join('\n'),
    }));
  });
  const usesSets = [...files, ...changedFunctions].some(({ path, addedText }) =>
    findProofSyntax(path)?.usesHashOrder?.test(addedText),
  );
  return usesSets ? SEED_COUNT_WITH_SETS : SEED_COUNT;
}

interface ProofContext extends OpenFindings {
  proposal: Proposal;
  suites: Suite[];
  config: ProjectConfig;
  executor: TestExecutor;
  progress: (message: string) => void;
}

async function checkSuites(context: ProofContext, runner: ProposalRunner): Promise<void> {
  const { proposal, suites, findings, changed, executor, progress } = context;
  progress('Running the whole suite with the new test, and without it');
  const probes = await placeCoveredProbes(changed, proposal.change.base);
  const filesWithFindings = findings.map(({ file }) => file);
  for (const suite of suites) {
    const run = await checkWholeSuite(proposal, suite, probes, executor);
    checkSourceReads(proposal, run, filesWithFindings);
    if (suite === runner.baseline.suite) runner.checkPassesAgain(run, 'in the whole suite');
  }
}

async function runProof(context: ProofContext): Promise<ProposalVerdict> {
  const { proposal, suites, findings, changed, config, executor, progress } = context;
  progress('Running the new test');
  const runner = await ProposalRunner.start(proposal, suites, executor.findingAllKills());
  // Only a run of the whole suite reports which files are read, and such a read is the clearer reason to give.
  const checksSuitesFirst = mayReadFiles(proposal);
  if (checksSuitesFirst) await checkSuites(context, runner);

  progress('Measuring what the new test reaches');
  const closer = new FindingCloser(findings, runner, config.skipCalls);
  await closer.measureReach();
  const byDeclaration = groupBy(runner.tests, (test) => findProposedTest(proposal, test));
  const { closed, details } = await closer.close(
    [...byDeclaration.values()].map(([first]) => first),
    progress,
  );

  progress('Repeating the new test');
  await runner.repeatUpToSeed(countSeeds(proposal, changed));
  if (!checksSuitesFirst) await checkSuites(context, runner);
  return { status: 'PROVEN', closed, details };
}

async function judgeProposal(request: ProofRequest, task: TaskContext): Promise<ProposalVerdict> {
  const { location, config } = request;
  const { signal, onProgress: progress = () => undefined, onLog: log = () => undefined } = task;
  const proposal = await readProposal(request.readEdits(), config, signal);
  const { findings, changed } = await request.loadFindings();
  checkSourceInspection(proposal, changed);

  const interpreters = new InterpreterFinder(location.root, config, signal);
  const { suites, problems } = await detectSuites(
    proposal.change,
    proposal.changedFiles,
    config,
    interpreters,
  );
  if (suites.length === 0) {
    throw new ProposalRejection('not-run', problems[0]?.text ?? 'No suite runs the edited files.');
  }
  const settings = {
    timeoutMs: config.timeout * 1000,
    // A proposal may come from anyone, so its tests do not see the user's credentials.
    withheld: listCredentialVariables(config.passEnv),
    sourceFiles: changed.map(({ file }) => file),
    log,
  };
  const snapshot = await readProjectSnapshot(location.root, location.git, signal);
  return IsolatedCopy.borrow(snapshot, signal, (copy) => {
    const executor = new TestExecutor(copy, settings);
    return runProof({ proposal, suites, findings, changed, config, executor, progress });
  });
}

/** Writes nothing to the project. */
export async function proveProposal(request: ProofRequest, task: TaskContext): Promise<ProposalVerdict> {
  try {
    return await explainDiskErrors(judgeProposal(request, task), task.signal);
  } catch (error) {
    if (!(error instanceof ProposalRejection)) throw error;
    return { status: 'REJECTED', code: error.code, reason: error.message, details: error.details };
  }
}
