// Turns test gaps into proven tests. There are two ways to find a test: varying the tests that exist, and calling the
// function directly. What the first leaves open, the second is given.
import type { ProjectTree } from '../../model/change';
import { InputError } from '../../model/errors';
import { groupBy } from '../../model/group-by';
import type { NoTestReason } from '../../model/results/function-results';
import { withFileText } from '../../workspace/files/edit-tree';
import { getTestWriting } from '../function-analysis/get-test-writing';
import type { ProbedRegion } from '../function-analysis/probed-region';
import type { ProjectSession } from '../function-analysis/project-session';
import type { TestGap } from '../function-analysis/test-gap';
import { amplifyTests } from './amplification/amplify-tests';
import type { AmplificationBudget } from './amplification/variant-search';
import { type Approach, chooseApproach } from './choose-approach';
import { findInputs, type InputSearchResult } from './input-search/find-inputs';
import type { FoundTestCase, InputSearchRequest } from './input-search/search-request';
import { SeedPool } from './input-search/values/seed-pool';
import { toCallTest } from './input-search/write-call-test';
import {
  createTestFileContext,
  type TestPlacement,
  type TestPlacementQuery,
} from './test-file/test-placement';
import { type CandidateTest, type ProvenTest, proveTests } from './test-prover';

export interface TestWritingRequest {
  search: InputSearchRequest;
  amplificationBudget: AmplificationBudget;
  /** The project, with any tests that were written before. */
  tree: ProjectTree;
  query: TestPlacementQuery;
  /** Where a test that makes one call goes. A variant of a test goes below that test. */
  placement: TestPlacement;
  /** Used if the suite does not run `placement`, as when its command lists the test files. */
  fallbackPlacement?: TestPlacement;
  /** Returns what a test file holds now. */
  readText: (file: string) => Promise<string>;
  /** The tests must pass in a run of the whole suite, and not only of their own file. */
  inWholeSuite: boolean;
  /** A test that lacks only an assertion or a row of its table gets it, in place of a copy. */
  extendsTests: boolean;
}

export interface WrittenTests {
  /** The whole text of each test file that has new tests. */
  texts: Map<string, string>;
  tests: (ProvenTest & { file: string })[];
  unresolved: Map<TestGap, NoTestReason>;
}

/** A variant that fails its proof makes way for the next best. */
const MAX_VARIANT_PROOFS = 2;
const NO_RENDERING_TEST: NoTestReason = {
  status: 'declined',
  reason:
    'No test renders this code, and the project has no Testing Library or Vue Test Utils to render it with.',
};

const NO_EFFECT_TEST: NoTestReason = {
  status: 'declined',
  reason:
    'No variation of the tests shows what this setting does, and a test that restates it would check nothing.',
};

export function explainDroppedTest(cause: string): NoTestReason {
  return { status: 'unproven', reason: `A test was written and dropped: ${cause}.` };
}

/** Such a test is the last resort, since it shows nothing of what the constant does. */
const restatesConstant = ({ pin }: FoundTestCase): boolean =>
  pin.input.callable.subject.use === 'read' && !pin.input.receiver;

class TestWriter {
  readonly written: WrittenTests = { texts: new Map(), tests: [], unresolved: new Map() };

  constructor(
    private readonly request: TestWritingRequest,
    private readonly session: ProjectSession,
  ) {}

  async write(): Promise<void> {
    const { search } = this.request;
    const seedPool = new SeedPool(getTestWriting(search.source.file).values, search.trace);
    const approaches = await Promise.all(search.gaps.map((gap) => chooseApproach(gap, search, seedPool)));
    const select = (...wanted: Approach[]): TestGap[] =>
      search.gaps.filter((_, index) => wanted.some((approach) => approach === approaches[index]));
    for (const gap of select('render')) this.written.unresolved.set(gap, NO_RENDERING_TEST);
    for (const gap of select('show effect')) this.written.unresolved.set(gap, NO_EFFECT_TEST);

    const hasVaried = await this.varyTests(select('render', 'show effect', 'vary'), search.userInputs);
    // An input that names a fixture means nothing outside its test.
    const userInputs = hasVaried ? [] : search.userInputs;
    const found = await this.findCalls(this.keepOpen(select('call', 'vary')), userInputs);
    const calls = found instanceof InputError ? undefined : found;
    await this.proveCalls(calls, (testCase) => !restatesConstant(testCase));
    const worthVarying = this.keepOpen(select('call')).filter(
      (gap) => this.written.unresolved.get(gap)?.status !== 'candidate-equivalent',
    );
    if (!(await this.varyTests(worthVarying, userInputs)) && found instanceof InputError) throw found;
    await this.proveCalls(
      calls,
      (testCase) => restatesConstant(testCase) && this.keepOpen([...testCase.gaps.keys()]).length > 0,
    );
  }

  private keepOpen(gaps: TestGap[]): TestGap[] {
    return gaps.filter((gap) => !this.written.tests.some((test) => test.gaps.has(gap)));
  }

  private get tree(): ProjectTree {
    return [...this.written.texts].reduce(
      (tree, [file, text]) => withFileText(tree, file, text),
      this.request.tree,
    );
  }

  private async readText(file: string): Promise<string> {
    return this.written.texts.get(file) ?? this.request.readText(file);
  }

  /** The first reason stays, since it is of the search that suits the gap. */
  private explain(gap: TestGap, reason: NoTestReason): void {
    const known = this.written.unresolved.get(gap);
    if (!known || known === NO_RENDERING_TEST || (known === NO_EFFECT_TEST && reason.status === 'unproven'))
      this.written.unresolved.set(gap, reason);
  }

  /** Returns whether there was a test to vary. */
  private async varyTests(gaps: TestGap[], userInputs: InputSearchRequest['userInputs']): Promise<boolean> {
    if (gaps.length === 0) return false;
    const { search, amplificationBudget, query, extendsTests } = this.request;
    const readText = (file: string): Promise<string> => this.readText(file);
    const request = {
      ...search,
      gaps,
      userInputs,
      amplificationBudget,
      extendsTests,
      tree: this.tree,
      nearbyTests: query.coveringTests,
      readText,
    };
    const found = await amplifyTests(request, this.session);
    if (!found) return false;
    if ('reason' in found) {
      for (const gap of gaps) this.explain(gap, found);
      return false;
    }
    for (let attempt = 0; attempt < MAX_VARIANT_PROOFS; attempt++) {
      const tests = await found.takeTests(this.keepOpen(gaps));
      for (const [file, own] of groupBy(tests, (test) => test.file))
        await this.prove({ file, exampleFile: this.request.placement.exampleFile }, own, found.plan.region);
    }
    for (const gap of this.keepOpen(gaps)) this.explain(gap, await found.explainOpenGap(gap));
    return true;
  }

  /** Returns the error if the user's input cannot be called. */
  private async findCalls(
    gaps: TestGap[],
    userInputs: InputSearchRequest['userInputs'],
  ): Promise<InputSearchResult | InputError | undefined> {
    if (gaps.length === 0) return undefined;
    try {
      const found = await findInputs({ ...this.request.search, gaps, userInputs }, this.session);
      for (const [gap, reason] of found.unresolved) this.explain(gap, reason);
      return found;
    } catch (error) {
      if (error instanceof InputError) return error;
      throw error;
    }
  }

  private async proveCalls(
    found: InputSearchResult | undefined,
    accepts: (testCase: FoundTestCase) => boolean,
  ): Promise<void> {
    if (!found) return;
    const { region } = found;
    const testCases = found.testCases.filter(accepts);
    const { search, placement, fallbackPlacement, query } = this.request;
    const proveIn = async (place: TestPlacement): Promise<boolean> => {
      const testFile = createTestFileContext(place, await this.readText(place.file), query);
      const tests = await Promise.all(
        testCases.map((testCase) => toCallTest(testCase, search.source, testFile)),
      );
      return this.prove(place, tests, region, place === placement && fallbackPlacement !== undefined);
    };
    if (!(await proveIn(placement)) && fallbackPlacement) await proveIn(fallbackPlacement);
  }

  /** Returns whether the suite runs the file. */
  private async prove(
    { file, exampleFile }: TestPlacement,
    tests: CandidateTest[],
    region: ProbedRegion,
    hasFallback = false,
  ): Promise<boolean> {
    const { search, inWholeSuite } = this.request;
    const text = await this.readText(file);
    const request = {
      suite: search.suite,
      region,
      tree: this.tree,
      file,
      text,
      exampleFile: text ? undefined : exampleFile,
      tests,
      inWholeSuite,
      allowedWrites: search.trace.writes,
    };
    const proof = await proveTests(request, this.session);
    if (proof.isUncollected && hasFallback) return false;
    for (const [gap, cause] of proof.failureReasons) this.explain(gap, explainDroppedTest(cause));
    for (const test of proof.tests) {
      this.written.texts.set(file, proof.text);
      this.written.tests.push({ ...test, file });
      for (const gap of test.gaps.keys()) this.written.unresolved.delete(gap);
    }
    return true;
  }
}

/** Edits no file. The caller decides what to do with the returned texts. Throws if a new input of the user's is refused. */
export async function writeProvenTests(
  request: TestWritingRequest,
  session: ProjectSession,
): Promise<WrittenTests> {
  const writer = new TestWriter(request, session);
  await writer.write();
  return writer.written;
}
