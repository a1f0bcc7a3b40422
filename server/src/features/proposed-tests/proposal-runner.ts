// Runs the proposed tests without the rest of the suite, and rejects them unless they pass every time.
import { Baseline } from '../../execution/baseline';
import { createSeedVariables } from '../../execution/test-environment';
import type { TestExecutor } from '../../execution/test-executor';
import type { ProjectTree } from '../../model/change';
import {
  listFailures,
  type Probe,
  type Suite,
  type TestRun,
  uniqueTests,
  withoutTests,
} from '../../model/run';
import type { TestResult } from '../../model/runtime/run-protocol';
import { listTestFiles, type TestId, testLabel } from '../../model/test';
import { describeSuite } from '../verify/verification-context';
import { keepTests } from './keep-tests';
import { ProposalRejection, quoteOutput } from './proof-result';
import { findProposedTest, type Proposal } from './read-proposal';

const toTestId = ({ file, name }: TestId): TestId => ({ file, name });

/** A test that is skipped, expected to fail or retried proves nothing. */
const isCleanPass = ({ outcome, retried }: TestResult): boolean => outcome === 'passed' && !retried;

export class ProposalRunner {
  private constructor(
    readonly executor: TestExecutor,
    readonly tree: ProjectTree,
    /** The first run, which is of the edited files. */
    readonly baseline: Baseline,
    /** The proposed tests, under the names that the runner gives them. */
    readonly tests: TestId[],
  ) {}

  /** Runs the edited files in the first of `suites` that has their tests. */
  static async start(proposal: Proposal, suites: Suite[], executor: TestExecutor): Promise<ProposalRunner> {
    let output = '';
    for (const suite of suites) {
      const baseline = await runEditedFiles(proposal, suite, executor);
      const results = baseline.run.results.filter((result) => findProposedTest(proposal, result));
      checkFirstResults(proposal, baseline.run, results);
      const tests = uniqueTests(results).map(toTestId);
      if (tests.length > 0) return new ProposalRunner(executor, proposal.change.candidate, baseline, tests);
      output = baseline.run.output;
    }
    throw new ProposalRejection(
      'not-run',
      `${suites.map(describeSuite).join(' and ')} did not run the new test. Name the test and its file like the project's other tests.`,
      quoteOutput(output),
    );
  }

  /** Runs `tests` on `tree`, and refuses writes outside the isolated copy. A runner may run more of their files. */
  runGuarded(tests: TestId[], tree = this.tree, seed?: number): Promise<TestRun> {
    const { suite, allowedWrites, limits } = this.baseline;
    const scenario = { kind: 'mutant', files: listTestFiles(tests), tests, allowedWrites } as const;
    const options = seed === undefined ? limits : { env: createSeedVariables(seed) };
    return this.executor.run(suite, tree, scenario, options);
  }

  async runWithProbes(probes: Probe[]): Promise<TestRun> {
    const { tests, tree, baseline } = this;
    const scenario = { kind: 'selection', files: listTestFiles(tests), tests, probes } as const;
    const run = await this.executor.run(baseline.suite, tree, scenario, { env: createSeedVariables(2) });
    this.checkPassesAgain(
      run,
      'with probes in the source, without the other tests and with another hash seed',
    );
    return run;
  }

  /** The first two seeds are those of the first run and of the run with probes. */
  async repeatUpToSeed(lastSeed: number): Promise<void> {
    for (let seed = 3; seed <= lastSeed; seed++) {
      this.checkPassesAgain(await this.runGuarded(this.tests, this.tree, seed), `with the hash seed ${seed}`);
    }
  }

  checkPassesAgain(run: TestRun, circumstance: string, tests = this.tests): void {
    const notPassed = run.results.filter((result) => !isCleanPass(result));
    const passed = withoutTests(run.results, notPassed);
    const [test] = withoutTests(tests, passed);
    if (!test) return;
    const [failure] = keepTests(notPassed, [test]);
    throw createUnreliableRejection(test, circumstance, failure?.failure?.output ?? run.output);
  }
}

export function createUnreliableRejection(
  test: TestId,
  circumstance: string,
  output = '',
): ProposalRejection {
  return new ProposalRejection(
    'unreliable',
    `${testLabel(test)} passed at first, and not ${circumstance}. It must not depend on other tests, on chance, on the order of a set or on the source's text.`,
    quoteOutput(output),
  );
}

/** The new tests may write outside the isolated copy only what the suite writes without them. */
async function runEditedFiles(proposal: Proposal, suite: Suite, executor: TestExecutor): Promise<Baseline> {
  const { base, candidate } = proposal.change;
  const files = proposal.files.map(({ path }) => path);
  const tests = files.map((file) => ({ file, name: '' }));
  const runFiles = (allowedWrites: TestRun['observedWrites']): Promise<TestRun> =>
    executor.run(
      suite,
      candidate,
      { kind: 'mutant', files, tests, allowedWrites },
      { env: createSeedVariables(1) },
    );
  let run = await runFiles([]);
  let usualWrites: TestRun['observedWrites'] = [];
  if (run.refusedWrites.length > 0) {
    usualWrites = (await executor.run(suite, base, { kind: 'mutant' })).observedWrites;
    if (usualWrites.length > 0) run = await runFiles(usualWrites);
  }
  const [write] = run.refusedWrites;
  if (write) {
    throw new ProposalRejection(
      'writes-outside',
      `The test tried to ${write.operation} ${write.file}, outside the isolated copy, which was refused. Use a temporary folder.`,
    );
  }
  const baseline = new Baseline({ suite, run });
  baseline.allowWrites(usualWrites);
  return baseline;
}

function checkFirstResults(proposal: Proposal, run: TestRun, results: TestResult[]): void {
  const isUnloadedFile = ({ file, name }: TestId): boolean =>
    name === '' && proposal.files.some(({ path }) => path === file);
  const failed = listFailures(run).find((result) => results.includes(result) || isUnloadedFile(result));
  if (failed) {
    const reason = `${testLabel(failed)} fails on the code as it is. If the test is right, the change has a bug: tell the user.`;
    throw new ProposalRejection('test-failed', reason, quoteOutput(failed.failure?.output));
  }
  if (run.exitCode === undefined) {
    throw new ProposalRejection(
      'test-failed',
      'The test ran out of time or memory.',
      quoteOutput(run.output),
    );
  }
  if (results.length === 0) return;
  const passed = new Set(results.filter(isCleanPass).map((result) => findProposedTest(proposal, result)));
  const [notPassed] = [
    ...results.filter((result) => !isCleanPass(result)),
    ...proposal.files.flatMap(({ path, proposed }) =>
      proposed.filter((test) => !passed.has(test)).map(({ name }) => ({ file: path, name })),
    ),
  ];
  if (notPassed) {
    throw new ProposalRejection(
      'not-run',
      `${testLabel(notPassed)} did not run and pass at its first try. A skip, a retry or an expected failure is no evidence, and all new tests must be in one suite.`,
    );
  }
}
