// Pins the behaviors of a function that no test pins, with as few new tests as possible. The tests become pending edits.
import { InputError } from '../../model/errors';
import type { ConvergeResult, NoTestReason, UnresolvedGap } from '../../model/results/function-results';
import { readStoredInputs, type StoredInput, writeStoredInput } from '../../workspace/store/input-store';
import { findTestsReaching } from '../function-analysis/call-trace';
import type { FunctionMeasurement } from '../function-analysis/measure-function';
import type { PendingEdits } from '../function-analysis/pending-edits';
import {
  countBehaviors,
  measurePinStatuses,
  type PinStatus,
  toBehavior,
} from '../function-analysis/pin-status';
import type { CoverageSite } from '../function-analysis/probed-region';
import type { ProjectSession } from '../function-analysis/project-session';
import type { CommandTarget } from '../function-analysis/resolve-target';
import type { TestGap } from '../function-analysis/test-gap';
import type { LocatedMutant } from '../mutation/mutant-site';
import { createSurvivorFinding } from '../verify/mutants/mutant-findings';
import type { AmplificationBudget } from './amplification/variant-search';
import { findEntryPoint } from './input-search/entry-points';
import type { InputSearchRequest, SearchBudget } from './input-search/search-request';
import { validateInputSyntax } from './input-search/user-input';
import {
  choosePinnedTestFile,
  chooseTestFile,
  createTestFileContext,
  type TestPlacementQuery,
} from './test-file/test-placement';
import { writeProvenTests, type WrittenTests } from './write-proven-tests';

const FULL_SEARCH_BUDGET: SearchBudget = { calls: 24_000, ms: 60_000 };
const FAST_SEARCH_BUDGET: SearchBudget = { calls: 2000, ms: 4000 };
const FULL_AMPLIFICATION_BUDGET: AmplificationBudget = { rounds: 5, roundMs: 6000, shrinks: true };
const FAST_AMPLIFICATION_BUDGET: AmplificationBudget = { rounds: 2, roundMs: 2000, shrinks: false };
const FAST_SEARCH_INCONCLUSIVE: NoTestReason = {
  status: 'unproven',
  reason: 'A fast search found no input on which the mutant differs from the original.',
};

export interface PinningOptions {
  /** The user's inputs, as typed. */
  inputs: string[];
  fast?: boolean;
}

export interface PinningResult extends Pick<ConvergeResult, 'tests' | 'residuals' | 'refuted' | 'limits'> {
  /** The status of each mutant once the new tests are added. */
  pinStatuses: PinStatus[];
  /** The user's inputs, if the search tried them. */
  inputs: StoredInput[];
}

export async function validateUserInputs(
  { inputs }: PinningOptions,
  targets: CommandTarget[],
): Promise<void> {
  if (inputs.length > 0 && targets.length > 1) {
    throw new InputError('An --input is for one function. Name only that function.');
  }
  for (const input of inputs) await validateInputSyntax(targets[0]?.file ?? '', input);
}

/** An input is stored under the function that a test would call, which may be a caller of the target. */
async function toStoredInputs(
  { region, target, trace }: FunctionMeasurement,
  inputs: string[],
): Promise<StoredInput[]> {
  const [site] = region.sites;
  const entryPoint = site && (await findEntryPoint(site.gap, { source: target, trace }));
  if (!entryPoint && inputs.length > 0) {
    throw new InputError(
      `No test can call ${target.label}, so it takes no input. Export it, or name a function that uses it.`,
    );
  }
  return inputs.map((input) => ({
    file: target.file,
    function: entryPoint?.name ?? '',
    input: input.trim(),
  }));
}

async function writePinningTests(
  search: Pick<InputSearchRequest, 'gaps' | 'userInputs' | 'budget'>,
  amplificationBudget: AmplificationBudget,
  { target, suite, trace, callables }: FunctionMeasurement,
  edits: PendingEdits,
  session: ProjectSession,
): Promise<WrittenTests> {
  if (search.gaps.length === 0) return { texts: new Map(), tests: [], unresolved: new Map() };
  const query: TestPlacementQuery = {
    sourceFile: target.file,
    subjectName: target.name?.split('.')[0],
    coveringTests: findTestsReaching(callables, trace),
    folder: suite.folder,
    runner: trace.runner ?? suite.projects[0]?.runner,
    project: session.tree,
  };
  const usualPlacement = chooseTestFile(query);
  const testFile = createTestFileContext(
    usualPlacement,
    session.tree.readText(usualPlacement.file) ?? '',
    query,
  );
  const written = await writeProvenTests(
    {
      search: { ...search, source: target, suite, trace, testFile },
      amplificationBudget,
      tree: edits.tree,
      query,
      placement: choosePinnedTestFile(usualPlacement, target.file),
      fallbackPlacement: usualPlacement,
      readText: (file) => Promise.resolve(edits.readText(file)),
      inWholeSuite: true,
      // The tests that these commands write can be selected as a group.
      extendsTests: false,
    },
    session,
  );
  for (const [file, text] of written.texts) edits.setText(file, text);
  return written;
}

/** Whether a gap lies inside a site that is still unreached. Reporting the gap would only repeat that site's question. */
function isInsideUnreachedSite(
  gap: TestGap,
  mutant: LocatedMutant | undefined,
  stillUnreached: CoverageSite[],
): boolean {
  if (mutant) return stillUnreached.some(({ probe }) => probe.id === mutant.site.probe);
  const parent = stillUnreached.find((site) => site.gap === gap)?.parent;
  return parent !== undefined && stillUnreached.includes(parent);
}

export async function pinFunction(
  measurement: FunctionMeasurement,
  options: PinningOptions,
  edits: PendingEdits,
  session: ProjectSession,
): Promise<PinningResult> {
  const inputs = await toStoredInputs(measurement, options.inputs);
  const userInputs = [
    ...inputs.map((input) => ({ ...input, isNew: true })),
    ...readStoredInputs(session.tree),
  ];
  const statuses = await measurePinStatuses(measurement, session);
  const mutantsByGap = new Map<TestGap, LocatedMutant>();
  for (const [mutant, status] of statuses) {
    if (status !== 'pinned' && status !== 'crashOnly') {
      mutantsByGap.set(createSurvivorFinding(mutant), mutant);
    }
  }
  const gaps = [...measurement.unreached.map(({ gap }) => gap), ...mutantsByGap.keys()];
  const budget = options.fast ? FAST_SEARCH_BUDGET : FULL_SEARCH_BUDGET;
  const { tests, unresolved } = await writePinningTests(
    { gaps, userInputs, budget },
    options.fast ? FAST_AMPLIFICATION_BUDGET : FULL_AMPLIFICATION_BUDGET,
    measurement,
    edits,
    session,
  );

  // A new test that kills a mutant disproves the flag that calls the mutant equivalent.
  const refuted: PinningResult['refuted'] = [];
  for (const [gap, killedBy] of tests.flatMap((test) => [...test.gaps])) {
    const mutant = mutantsByGap.get(gap);
    if (!mutant) continue;
    if (statuses.get(mutant) === 'equivalent') refuted.push(toBehavior(mutant));
    statuses.set(mutant, killedBy === 'assertion' ? 'pinned' : 'crashOnly');
  }

  const stillUnreached = measurement.unreached.filter(({ gap }) => unresolved.has(gap));
  const residuals = [...unresolved].flatMap(([gap, reason]): UnresolvedGap[] => {
    const mutant = mutantsByGap.get(gap);
    const isFlagged = mutant && statuses.get(mutant) === 'equivalent';
    if (isFlagged || isInsideUnreachedSite(gap, mutant, stillUnreached)) return [];
    const isInconclusive = options.fast && reason.status === 'candidate-equivalent';
    const place = { file: gap.file, line: gap.range.start.line, ...(mutant && toBehavior(mutant)) };
    return [{ ...place, ...(isInconclusive ? FAST_SEARCH_INCONCLUSIVE : reason) }];
  });
  return {
    tests: tests.map(({ file, name }) => ({ file, name })),
    residuals,
    refuted,
    limits: measurement.limits,
    pinStatuses: [...statuses.values()],
    inputs: gaps.length > 0 ? inputs : [],
  };
}

export function saveUserInputs(results: PinningResult[], { tree }: ProjectSession): void {
  for (const input of results.flatMap(({ inputs }) => inputs)) writeStoredInput(tree.root, input);
}

/** Whether every mutant is pinned, can only crash, or may be equivalent to the original. */
export function isMutationComplete({ limits, residuals }: PinningResult): boolean {
  return limits.length === 0 && residuals.every(({ status }) => status === 'candidate-equivalent');
}

/** Merges the results of all of a command's targets. */
export function summarizePinning(
  results: PinningResult[],
): Pick<ConvergeResult, 'behaviors' | 'tests' | 'residuals' | 'refuted' | 'limits'> {
  return {
    behaviors: countBehaviors(results.flatMap(({ pinStatuses }) => pinStatuses)),
    tests: results.flatMap(({ tests }) => tests),
    residuals: results.flatMap(({ residuals }) => residuals),
    refuted: results.flatMap(({ refuted }) => refuted),
    limits: results.flatMap(({ limits }) => limits),
  };
}
