// Proves new tests in the isolated copy. A test is kept only if it passes, has no type error, breaks no other test, and
// reaches the code or kills the mutant that it was written for.
import { selectFiles } from '../../execution/scenario';
import { createSeedVariables } from '../../execution/test-environment';
import type { ProjectTree } from '../../model/change';
import type { MutantKill } from '../../model/mutant';
import { listFailures, matchesDeclaredTest, type Suite, type TestRun, withoutTests } from '../../model/run';
import type { FileWrite, TestResult } from '../../model/runtime/run-protocol';
import { toSingleLine } from '../../model/strings';
import { testLabel } from '../../model/test';
import { withFileText } from '../../workspace/files/edit-tree';
import { formatCode } from '../function-analysis/format-code';
import type { ProbedRegion } from '../function-analysis/probed-region';
import type { ProjectSession } from '../function-analysis/project-session';
import type { TestGap } from '../function-analysis/test-gap';
import { ProbeEvidence } from '../verify/coverage/probe-evidence';
import { findTypeErrors } from './check-types';
import { type ClosedGap, confirmKills } from './confirm-kills';
import { listInheritingFiles } from './test-file/dependent-tests';

/** A test that a search has found, and that is not proven yet. */
export interface CandidateTest {
  file: string;
  gaps: TestGap[];
  /** Its result may depend on the order of a set, which in Python differs from process to process. */
  mayDependOnSetOrder?: boolean;
  /** It runs its code, but fails on no mutant of it that was tried. */
  missesFaults?: boolean;
  /** For a new row: the test whose table gets it. The runner makes up the name of the row's result. */
  tableTest?: string;
  /** Adds it to its file's text. `name` is without its class or groups. */
  addTo(text: string): Promise<{ text: string; name: string }>;
}

type NamedTest = CandidateTest & { name: string };

export interface TestProofRequest {
  suite: Suite;
  region: ProbedRegion;
  /** The project, with any tests that were proven before. */
  tree: ProjectTree;
  /** The test file, and what it holds now. */
  file: string;
  text: string;
  /** For a file that is to be created: the one whose style it follows. */
  exampleFile: string | undefined;
  tests: CandidateTest[];
  /** The tests must pass in a run of the whole suite, and not only of their own file. */
  inWholeSuite: boolean;
  /** What the suite writes outside the isolated copy. A mutant may write that much and no more. */
  allowedWrites: FileWrite[];
}

export interface ProvenTest extends Pick<CandidateTest, 'missesFaults'> {
  name: string;
  /** The gaps that the test closes, with how it fails on each mutant. */
  gaps: Map<TestGap, MutantKill['by']>;
}

export interface TestProofResult {
  /** The test file with the proven tests. */
  text: string;
  tests: ProvenTest[];
  /** For each gap whose test could not be proven, the cause. */
  failureReasons: Map<TestGap, string>;
  /** The suite does not run the test file. */
  isUncollected?: boolean;
}

/** A gap, and the test that should close it. */
interface GapClaim {
  test: NamedTest;
  gap: TestGap;
}

/** Each round drops the tests that could not be proven, and tries the rest again. */
const MAX_ROUNDS = 4;
/** One seed is too few: two items of a set keep their order by chance in every second run. */
const HASH_SEED_COUNT = 8;
const MAX_FAILURE_LENGTH = 200;

/** pytest prints the test's source first, and marks the lines of the error with an E. */
const summarizeFailure = ({ failure }: TestResult): string =>
  toSingleLine(
    failure?.output.match(/(?<=^E ).*/gm)?.join('\n') ?? failure?.output ?? '',
    MAX_FAILURE_LENGTH,
  );

/** A result's name may start with the test's class or groups. */
const isResultOf = ({ name }: NamedTest, result: TestResult): boolean =>
  [`::${name}`, ` > ${name}`].some((suffix) => ` > ${result.name}`.endsWith(suffix));

const hasPassedOrFailed = ({ outcome }: TestResult): boolean => outcome === 'passed' || outcome === 'failed';

class TestProver {
  private readonly failureReasons = new Map<TestGap, string>();
  private newTests: NamedTest[] = [];
  private baselineRun: TestRun | undefined;
  /** The files in which the new tests run, unless the whole suite does. */
  private readonly files: string[];

  constructor(
    private readonly request: TestProofRequest,
    private readonly session: ProjectSession,
  ) {
    const { file, text, tree, inWholeSuite } = request;
    this.files = inWholeSuite ? [file] : [file, ...listInheritingFiles(file, text, tree)];
  }

  async prove(): Promise<TestProofResult> {
    const { request, session, failureReasons } = this;
    const { suite, file } = request;
    const nothingProven: TestProofResult = { text: request.text, tests: [], failureReasons };
    let candidates = request.tests;
    for (let round = 0; round < MAX_ROUNDS && candidates.length > 0; round++) {
      const { text, newTests } = await this.addTests(candidates);
      this.newTests = newTests;
      const tree = withFileText(request.tree, file, text);
      session.progress('Proving the new tests');
      const [run, typeErrors] = await Promise.all([
        this.runTests(tree),
        round === 0 ? findTypeErrors({ file, text }, newTests, request, session) : new Map<string, string>(),
      ]);
      if (typeErrors.size > 0) {
        for (const test of newTests.filter(({ name }) => typeErrors.has(name))) {
          this.recordFailure(
            [test],
            `it has a type error (${toSingleLine(typeErrors.get(test.name) ?? '', MAX_FAILURE_LENGTH)})`,
          );
        }
        candidates = newTests.filter(({ name }) => !typeErrors.has(name));
        continue;
      }
      const failing = await this.findFailingTests(newTests, tree, run);

      const [brokenTest] = await this.findBrokenExistingTests(newTests, run);
      if (brokenTest) {
        const breaking = await this.findTestsBreaking(brokenTest, newTests);
        this.recordFailure(
          breaking,
          `${testLabel(brokenTest)} failed with it (${summarizeFailure(brokenTest)})`,
        );
        candidates = newTests.filter((test) => !breaking.includes(test));
        continue;
      }
      if (newTests.every((test) => this.findResults(test, run).length === 0)) {
        const error = run.exitCode === 0 ? undefined : /^\w*Error: .*/m.exec(run.output)?.[0];
        const outcome = error ? `crashed (${toSingleLine(error, MAX_FAILURE_LENGTH)})` : 'did not run it';
        this.recordFailure(newTests, `\`${suite.command}\` ${outcome}`);
        return { ...nothingProven, isUncollected: true };
      }
      if (failing.length > 0) {
        for (const test of failing) this.recordFailure([test], this.explainFailure(test, run));
        candidates = newTests.filter((test) => !failing.includes(test));
        continue;
      }

      const tests = await this.confirmGapsClosed(newTests, tree, run);
      if (tests.every(({ gaps }) => gaps.size > 0)) {
        for (const gap of tests.flatMap(({ gaps }) => [...gaps.keys()])) failureReasons.delete(gap);
        return { text, tests, failureReasons };
      }
      candidates = newTests.filter((_, index) => tests[index]?.gaps.size);
    }
    return nothingProven;
  }

  private async addTests(candidates: CandidateTest[]): Promise<{ text: string; newTests: NamedTest[] }> {
    const { file, region, text: original } = this.request;
    const newTests: NamedTest[] = [];
    let text = original;
    for (const candidate of candidates) {
      const added = await candidate.addTo(text);
      newTests.push({ ...candidate, name: added.name });
      text = added.text;
    }
    const model = original
      ? { file, text: original }
      : { file: region.source.file, text: region.source.lines.text };
    return { text: await formatCode({ file, text }, model, this.session), newTests };
  }

  /** The new tests that do not pass in `run`, or in a run with another hash seed, which reorders sets. */
  private async findFailingTests(
    newTests: NamedTest[],
    tree: ProjectTree,
    run: TestRun,
  ): Promise<NamedTest[]> {
    const { suite, file } = this.request;
    const filterPassing = (tests: NamedTest[], testRun: TestRun): NamedTest[] =>
      tests.filter((test) => this.passes(test, testRun));
    let passing = filterPassing(newTests, run);
    for (let seed = 1; seed <= HASH_SEED_COUNT && passing.some((test) => test.mayDependOnSetOrder); seed++) {
      const options = { env: createSeedVariables(seed) };
      const seededRun = await this.session.executor.run(suite, tree, selectFiles([file]), options);
      passing = filterPassing(passing, seededRun);
    }
    return newTests.filter((test) => !passing.includes(test));
  }

  private explainFailure(test: NamedTest, run: TestRun): string {
    const result = this.findResults(test, run).find(({ failure }) => failure);
    return result ? `it failed (${summarizeFailure(result)})` : 'its result varies with the order of a set';
  }

  private runTests(tree: ProjectTree): Promise<TestRun> {
    const { suite, inWholeSuite, region, tests } = this.request;
    const claimsCoverage = tests.some(({ gaps }) => gaps.some(({ code }) => code !== 'surviving-mutant'));
    const probes = claimsCoverage ? region.probes : undefined;
    return this.session.executor.run(suite, tree, selectFiles(inWholeSuite ? 'all' : this.files, probes));
  }

  /** For a row: the results of its table's test, or if the runner names those otherwise, of all older tests in the file. */
  private findResults(test: NamedTest, { results }: TestRun): TestResult[] {
    const { file } = this.request;
    const inFile = results.filter((result) => result.file === file);
    const name = test.tableTest;
    if (name === undefined) return inFile.filter((result) => isResultOf(test, result)).slice(0, 1);
    const decided = inFile.filter(hasPassedOrFailed);
    const ofTable = decided.filter((result) => matchesDeclaredTest(result, { file, name }));
    return ofTable.length > 0
      ? ofTable
      : decided.filter((result) => !this.newTests.some((other) => isResultOf(other, result)));
  }

  private passes(test: NamedTest, run: TestRun): boolean {
    const results = this.findResults(test, run);
    return results.length > 0 && results.every(({ outcome }) => outcome === 'passed');
  }

  /** The other tests that fail in `run` but not without the new tests. */
  private async findBrokenExistingTests(newTests: NamedTest[], run: TestRun): Promise<TestResult[]> {
    const newResults = newTests.flatMap((test) => this.findResults(test, run));
    const otherFailures = withoutTests(listFailures(run), newResults);
    if (otherFailures.length === 0) return [];
    this.baselineRun ??= await this.runTests(this.request.tree);
    return withoutTests(otherFailures, listFailures(this.baselineRun));
  }

  /** The new tests that each make `broken` fail by themselves, or else all of them. */
  private async findTestsBreaking(broken: TestResult, newTests: NamedTest[]): Promise<NamedTest[]> {
    const { suite, tree, file, text } = this.request;
    const breaking: NamedTest[] = [];
    for (const test of newTests.length > 1 ? newTests : []) {
      const withTest = withFileText(tree, file, (await test.addTo(text)).text);
      const run = await this.session.executor.run(suite, withTest, selectFiles([file, broken.file]));
      if (withoutTests([broken], listFailures(run)).length === 0) breaking.push(test);
    }
    return breaking.length > 0 ? breaking : newTests;
  }

  private recordFailure(tests: CandidateTest[], cause: string): void {
    for (const gap of tests.flatMap(({ gaps }) => gaps)) this.failureReasons.set(gap, cause);
  }

  private async confirmGapsClosed(
    newTests: NamedTest[],
    tree: ProjectTree,
    run: TestRun,
  ): Promise<ProvenTest[]> {
    const claims = newTests.flatMap((test) => test.gaps.map((gap) => ({ test, gap })));
    const coverageClaims = claims.filter(({ gap }) => gap.code !== 'surviving-mutant');
    const covered = this.confirmCoverage(coverageClaims, run);
    const killed = await this.confirmKills(claims, tree, run);
    const closed = new Map([...covered, ...killed]);
    for (const { gap } of claims) {
      if (closed.has(gap)) continue;
      const cause =
        gap.code === 'surviving-mutant'
          ? 'it did not fail on the mutant'
          : "it did not reach the code among the file's other tests";
      this.failureReasons.set(gap, cause);
    }
    return newTests.map(({ name, gaps, missesFaults }) => ({
      name,
      missesFaults,
      gaps: new Map([...closed].filter(([gap]) => gaps.includes(gap))),
    }));
  }

  private confirmCoverage(claims: GapClaim[], probed: TestRun): ClosedGap[] {
    const { region } = this.request;
    const evidence = new ProbeEvidence([{ probed, plain: undefined }]);
    return claims.flatMap(({ test, gap }): ClosedGap[] => {
      const probe = region.probes.find(({ id }) => id === region.findProbeId(gap));
      const isCovered = probe && evidence.read(probe).status === 'covered';
      return isCovered && this.passes(test, probed) ? [[gap, 'assertion']] : [];
    });
  }

  private async confirmKills(claims: GapClaim[], tree: ProjectTree, run: TestRun): Promise<ClosedGap[]> {
    const kills = claims.flatMap(({ test, gap }) => {
      const tests = this.findResults(test, run).map(({ file, name }) => ({ file, name }));
      return gap.code === 'surviving-mutant' && tests.length > 0 ? { gap, tests } : [];
    });
    const { suite, allowedWrites, inWholeSuite } = this.request;
    return confirmKills(
      kills,
      { suite, tree, run, files: this.files, allowedWrites, inWholeSuite },
      this.session,
    );
  }
}

export function proveTests(request: TestProofRequest, session: ProjectSession): Promise<TestProofResult> {
  return new TestProver(request, session).prove();
}
