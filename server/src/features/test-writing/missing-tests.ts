// Implements the editor's quick fix for findings: a proven test for each, where one can be found. It returns the new
// text of each test file, and leaves the editing to the editor.
import { structuredPatch } from 'diff';
import { InputError } from '../../model/errors';
import { flagMatchesMutant } from '../../model/flag';
import { LineIndex } from '../../model/positions';
import type { NoTestReason } from '../../model/results/function-results';
import { flattenStatements } from '../../model/statement';
import type { ConfigOverrides, TaskContext, VerifiedProject } from '../../model/verification';
import { locateProject } from '../../workspace/change/read-change';
import { withFileText } from '../../workspace/files/edit-tree';
import { readFlags } from '../../workspace/store/flag-store';
import { readStoredInputs, writeStoredInput } from '../../workspace/store/input-store';
import { type OutlinedSource, ProbedRegion } from '../function-analysis/probed-region';
import { type ProjectSession, withProjectSession } from '../function-analysis/project-session';
import type { TestGap } from '../function-analysis/test-gap';
import { outlineText } from '../verify/analyze-files';
import { spanRunsOnlyIfTaken } from '../verify/coverage/coverage-sites';
import { createSurvivorFinding } from '../verify/mutants/mutant-findings';
import type { AmplificationBudget } from './amplification/variant-search';
import { findGapsClosedByNewTests } from './closed-gaps';
import { analyzeGap } from './gap-context';
import { findEntryPoint, type TracedSource } from './input-search/entry-points';
import type { SearchBudget, UserInput } from './input-search/search-request';
import { validateInputSyntax } from './input-search/user-input';
import { SkeletonEdits, type TestFileEdit } from './skeleton/skeleton-edits';
import { type OpenBufferReader, readCurrentText } from './test-file/current-text';
import { createPlacementQuery } from './test-file/placement-query';
import { chooseTestFile, createTestFileContext } from './test-file/test-placement';
import { traceNearestTests } from './trace-nearest-tests';
import { explainDroppedTest, writeProvenTests } from './write-proven-tests';

/** With a slower suite, the proof runs only the files that a new test is part of. */
const QUICK_SUITE_MS = 2500;
const QUICK_FIX_SEARCH_BUDGET: SearchBudget = { calls: 5000, ms: 6000 };
const QUICK_FIX_AMPLIFICATION_BUDGET: AmplificationBudget = { rounds: 3, roundMs: 2500, shrinks: false };

export interface MissingTestsRequest {
  verification: VerifiedProject;
  gaps: TestGap[];
  /** An input that the user typed for the first gap. It is stored for later searches. */
  input?: string;
  /** Also pins the mutants in uncovered code, which would otherwise be the next findings. */
  includeUncoveredMutants?: boolean;
  /** Adds a skeleton for what gets no proven test. */
  addsSkeleton?: boolean;
  overrides: ConfigOverrides;
  openText: OpenBufferReader;
}

export interface MissingTestsResult {
  files: Map<string, TestFileEdit>;
  /** The gaps that got no proven test. */
  unresolved: Map<TestGap, NoTestReason>;
  /** The names of the tests that run their code, but would not notice a fault in it. */
  testsMissingFaults: string[];
}

export interface MissingTestsOutcome extends MissingTestsResult {
  /** The gaps that need no test, because one that was added since the verification closes them. */
  alreadyClosed: TestGap[];
  skeletonsAdded: number;
  /** One unresolved gap for each path that has no skeleton. */
  withoutSkeleton: TestGap[];
}

async function listMutantsInUncoveredCode(
  gaps: TestGap[],
  source: OutlinedSource,
  { config, tree }: ProjectSession,
): Promise<TestGap[]> {
  // The finding for a branch of an `if` or a loop marks its condition, which is covered.
  const conditions = flattenStatements(source.statements)
    .flatMap(({ branches }) => branches)
    .filter((branch) => !spanRunsOnlyIfTaken(branch));
  const spans = gaps
    .filter(({ code }) => code !== 'surviving-mutant')
    .map(({ range }) => ({
      start: source.lines.toOffset(range.start),
      end: source.lines.toOffset(range.end),
    }))
    .filter(({ start, end }) => !conditions.some(({ span }) => span.start === start && span.end === end));
  const flags = readFlags(tree);
  const reportedIds = new Set(gaps.flatMap((gap) => (gap.code === 'surviving-mutant' ? gap.mutant.id : [])));
  const mutants = await new ProbedRegion(source, spans).listMutants(config.skipCalls);
  return mutants
    .filter((mutant) => !reportedIds.has(mutant.id) && !flagMatchesMutant(flags.get(mutant.id), mutant))
    .map(createSurvivorFinding);
}

async function toUserInputs(
  input: string | undefined,
  gap: TestGap,
  traced: TracedSource,
): Promise<UserInput[]> {
  if (input === undefined) return [];
  const entryPoint = await findEntryPoint(gap, traced);
  if (!entryPoint) throw new InputError('No test can call that code directly, so it takes no input.');
  return [{ file: gap.file, function: entryPoint.name, input: input.trim(), isNew: true }];
}

/** The line of a new test's name. What was added to an existing test is the last addition, below any imports. */
function locateNewTest(name: string, before: string, after: string): number {
  const ownName = name.split(/::| > /).at(-1) ?? '';
  if (after.includes(ownName) && !before.includes(ownName))
    return new LineIndex(after).toPosition(after.lastIndexOf(ownName)).line;
  return structuredPatch('', '', before, after, '', '', { context: 0 }).hunks.at(-1)?.newStart ?? 1;
}

/** Adds the proven tests for the gaps of one source file to `result`. */
async function addProvenTests(
  file: string,
  request: MissingTestsRequest,
  session: ProjectSession,
  result: MissingTestsResult,
): Promise<void> {
  const { verification, openText } = request;
  const gaps = request.gaps.filter((gap) => gap.file === file);
  const [firstGap] = gaps;
  if (!firstGap) return;
  const { lines, outline } = await outlineText(file, session.tree.readText(file) ?? '', session.tree);
  const source = { file, lines, statements: outline.statements };
  const query = createPlacementQuery(firstGap, await analyzeGap(firstGap, lines.text), verification);
  if (!query) return;

  const placement = chooseTestFile(query);
  const originals = new Map<string, string | undefined>();
  const readText = async (testFile: string): Promise<string> => {
    const earlierEdit = result.files.get(testFile);
    const before = earlierEdit
      ? earlierEdit.before
      : await readCurrentText(verification.root, testFile, openText);
    if (before === null) throw new InputError(`${testFile} cannot be read as text.`);
    originals.set(testFile, before);
    return earlierEdit?.after ?? before ?? '';
  };
  const text = await readText(placement.file);

  const suite = await session.findSuite(file);
  const evidence = verification.files.find((each) => each.file === file);
  const trace = await traceNearestTests(
    { gap: firstGap, source, evidence, placement, coveringTests: query.coveringTests },
    suite,
    session,
  );
  const newInputs = await toUserInputs(request.input, firstGap, { source, trace });
  const mutantGaps = request.includeUncoveredMutants
    ? await listMutantsInUncoveredCode(gaps, source, session)
    : [];
  const written = await writeProvenTests(
    {
      search: {
        source,
        gaps: [...gaps, ...mutantGaps],
        suite,
        trace,
        testFile: createTestFileContext(placement, text, query),
        userInputs: [...newInputs, ...readStoredInputs(session.tree)],
        budget: QUICK_FIX_SEARCH_BUDGET,
      },
      amplificationBudget: QUICK_FIX_AMPLIFICATION_BUDGET,
      tree: [...result.files].reduce(
        (tree, [name, { after }]) => withFileText(tree, name, after),
        session.tree,
      ),
      query,
      placement,
      readText,
      inWholeSuite: verification.suites.every(({ durationMs }) => durationMs < QUICK_SUITE_MS),
      extendsTests: true,
    },
    session,
  );
  for (const input of newInputs) writeStoredInput(verification.root, input);

  for (const gap of gaps) {
    if (written.tests.some((test) => test.gaps.has(gap))) continue;
    const { status, reason } = written.unresolved.get(gap) ?? explainDroppedTest('it could not be proven');
    result.unresolved.set(gap, { status, reason });
  }
  result.testsMissingFaults.push(
    ...written.tests.flatMap(({ name, missesFaults }) => (missesFaults ? name : [])),
  );
  for (const [testFile, after] of written.texts) {
    const added = written.tests.filter((test) => test.file === testFile).map(({ name }) => name);
    const names = [...(result.files.get(testFile)?.names ?? []), ...added];
    const before = originals.get(testFile);
    const line = locateNewTest(names[0] ?? '', before ?? '', after);
    result.files.set(testFile, { before, after, names, at: { line, column: 0 } });
  }
}

/** A mutant that may be equivalent needs a skeleton only if the user asked for its test alone. */
async function settleSkeletons(
  { verification, openText, addsSkeleton }: MissingTestsRequest,
  proven: TestGap[],
  { files, unresolved }: MissingTestsResult,
): Promise<Pick<MissingTestsOutcome, 'skeletonsAdded' | 'withoutSkeleton'>> {
  const skeletons = new SkeletonEdits(verification, openText, files);
  await skeletons.remove(proven);
  const skeletonsAdded = addsSkeleton ? await skeletons.add([...unresolved.keys()]) : 0;
  const worthTesting = [...unresolved].flatMap(([gap, { status }]) =>
    status === 'candidate-equivalent' ? [] : gap,
  );
  return { skeletonsAdded, withoutSkeleton: await skeletons.selectGapsWithoutSkeleton(worthTesting) };
}

export async function writeMissingTests(
  request: MissingTestsRequest,
  task: TaskContext,
): Promise<MissingTestsOutcome> {
  const { verification, gaps, overrides, input } = request;
  const files = [...new Set(gaps.map(({ file }) => file))];
  if (input !== undefined) await validateInputSyntax(files[0] ?? '', input);
  const tree = verification.project;
  const changed = verification.files.find(
    ({ file, text }) => files.includes(file) && tree.readText(file) !== text,
  );
  if (changed) throw new InputError(`${changed.file} has changed since it was verified. Verify again first.`);

  const location = await locateProject(verification.root, false, task.signal);
  return withProjectSession({ location, tree, files, overrides }, task, async (session) => {
    const result: MissingTestsResult = { files: new Map(), unresolved: new Map(), testsMissingFaults: [] };
    const alreadyClosed: TestGap[] = [];
    for (const file of files) {
      const inFile = gaps.filter((gap) => gap.file === file);
      alreadyClosed.push(...(await findGapsClosedByNewTests(file, inFile, request, session)));
    }
    const open = gaps.filter((gap) => !alreadyClosed.includes(gap));
    for (const file of files) await addProvenTests(file, { ...request, gaps: open }, session, result);
    const proven = open.filter((gap) => !result.unresolved.has(gap));
    return { ...result, alreadyClosed, ...(await settleSkeletons(request, proven, result)) };
  });
}
