// Finds tests for gaps by copying the existing tests that are nearest to them, and varying the copies.
import path from 'node:path/posix';
import type { StepWriter } from '../../../languages/shared/test-writing/amplification/amplification-support';
import { findProofSyntax } from '../../../languages/test-proof/registry';
import type { ProjectTree } from '../../../model/change';
import { InputError } from '../../../model/errors';
import { groupBy } from '../../../model/group-by';
import type { LineIndex } from '../../../model/positions';
import type { NoTestReason } from '../../../model/results/function-results';
import { toSingleLine } from '../../../model/strings';
import { findTestsReaching } from '../../function-analysis/call-trace';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import type { ProjectSession } from '../../function-analysis/project-session';
import { selectGreedyCover } from '../../function-analysis/set-cover';
import type { TestGap } from '../../function-analysis/test-gap';
import { analyzeGap, describeWayToGap } from '../gap-context';
import { createMachineTextMatcher } from '../input-search/find-inputs';
import type { InputSearchRequest } from '../input-search/search-request';
import type { CandidateTest } from '../test-prover';
import { type PlannedRow, planTableRow, toTableRowTest } from './add-table-row';
import { applyUserInput, listExampleNames } from './call-target';
import { computeCandidateCost, listRegionHits } from './choose-parents';
import { type Candidate, type SeedFile, withSyntax } from './choose-seeds';
import { chooseSeedFiles, listStartingTests, type SeedSearch } from './starting-tests';
import { moveToOwnFile } from './move-test';
import { type AmplificationPlan, planAmplification, type AmplificationGoal } from './plan-amplification';
import { TrialResults } from './trial-results';
import { TrialRunner } from './trial-runner';
import { type AmplificationBudget, VariantSearch } from './variant-search';
import { canExtendSeed, toCandidateTest, toExtendedTest } from './write-variant';

export interface AmplificationRequest extends InputSearchRequest, SeedSearch {
  amplificationBudget: AmplificationBudget;
  /** The project, with any tests that were written before. */
  tree: ProjectTree;
  /** A test that lacks only an assertion or a row of its table gets it, in place of a copy. */
  extendsTests: boolean;
}

const MAX_BASES_FOR_INPUT = 4;
const MIN_BASES = 14;
const MAX_BASES = 80;
const DEFAULT_TRIAL_MS = 40;
const OBSERVATION_MS = 5;
const MAX_ERROR_LENGTH = 160;
/** Two runs that agree say little about such code, unless its tests control the clock or the dice. */
const VARYING_CODE =
  /\brandom\b|\.(hour|minute|weekday|isoweekday|today|year|getHours|getMinutes|getDay|getDate|getMonth|getFullYear)\b/;
const CONTROLS_VARIATION =
  /freez|time_machine|FakeTimers|setSystemTime|seed\(|(patch|spyOn|setattr)\(.*(random|now|date|time)/i;

const IMPORT_OR_EXPORT = /^(import |export (\{|default [\w$]+;?\s*(\n|$)))/;

function explainFailedTrials(error: string, tried: Candidate[]): NoTestReason {
  const remedy = tried.every(({ seed }) => seed.isGenerated)
    ? ' No test uses this code yet. Once one does, the quick fix starts from it.'
    : '';
  const cause = toSingleLine(error, MAX_ERROR_LENGTH).replace(/\.$/, '');
  return { status: 'declined', reason: `Every test that was tried failed: ${cause}.${remedy}` };
}

function countLinesToGap(text: string, lines: LineIndex, gaps: TestGap[]): number {
  const distances = gaps.flatMap(({ range: { start } }) => {
    const offset = lines.toOffset(start);
    return [lines.text.lastIndexOf(text, offset), lines.text.indexOf(text, offset)]
      .filter((found) => found >= 0)
      .map((found) => Math.abs(lines.toPosition(found).line - start.line));
  });
  return Math.min(...distances);
}

/** An assertion reads best below the other checks of the call that it is about, and before any further call. */
function keepBestPlaceInEachSeed(candidates: Candidate[]): Candidate[] {
  const countCalls = ({ steps }: Candidate): number => steps.filter(({ code }) => /\([^)]/.test(code)).length;
  return [...groupBy(candidates, ({ seed }) => seed).values()].flatMap((own) =>
    own.toSorted((a, b) => countCalls(a) - countCalls(b) || b.actionCount - a.actionCount).slice(0, 1),
  );
}

/** The variants that a search found. */
export class AmplifiedTests {
  private readonly offered = new Set<Candidate>();
  /** Only the first call extends a seed or its table, or creates a file. If that fails, a copy beside the seed may still work. */
  private isFirstCall = true;

  constructor(
    readonly plan: AmplificationPlan,
    private readonly results: TrialResults,
    private readonly request: AmplificationRequest,
    private readonly writers: Map<SeedFile, StepWriter>,
  ) {}

  /** The fewest tests that close `gaps`. A variant is offered once, so that a second call gives the next best. */
  async takeTests(gaps: TestGap[]): Promise<CandidateTest[]> {
    const { results, plan } = this;
    const goals = plan.goals.filter(({ gap }) => gaps.includes(gap));
    const candidates = results.candidates.filter((candidate) => !this.offered.has(candidate));
    const listKillers = (goal: AmplificationGoal): Candidate[] => {
      const isByAssertion = (candidate: Candidate): boolean =>
        results.findEvidence(candidate, goal)?.by === 'assertion';
      const isDirect = (candidate: Candidate): boolean =>
        isByAssertion(candidate) && !results.findEvidence(candidate, goal)?.isIndirect;
      const checked = candidates.filter((candidate) => results.listTriedMutants(candidate).length > 0);
      const preferences = [
        () =>
          keepBestPlaceInEachSeed(
            checked.filter((candidate) => isDirect(candidate) && this.mayExtend(candidate, [goal])),
          ),
        () => checked.filter((candidate) => isDirect(candidate) && this.planRow(candidate, [goal])),
        () => checked.filter(isDirect),
        () => checked.filter(isByAssertion),
        () => candidates.filter((candidate) => results.findEvidence(candidate, goal)),
      ];
      return preferences.reduce<Candidate[]>((found, list) => (found.length > 0 ? found : list()), []);
    };
    const killers = new Map(goals.map((goal) => [goal, listKillers(goal)]));
    // Each function gets its own tests, since one test that calls two functions is harder to read.
    const covers = [...groupBy(goals, ({ enclosingFunction }) => enclosingFunction).values()].flatMap((own) =>
      selectGreedyCover(
        candidates,
        (candidate) => own.filter((goal) => killers.get(goal)?.includes(candidate)),
        (candidate) => computeCandidateCost(candidate, results),
      ),
    );
    const cover = [...groupBy(covers, ({ candidate }) => candidate)].map(([candidate, parts]) => ({
      candidate,
      added: parts.flatMap(({ added }) => [...added]),
    }));
    const mayMove = cover.length === 1 && this.isFirstCall;
    const tests = await Promise.all(
      cover.map(async ({ candidate, added }) => {
        const row = this.planRow(candidate, added);
        if (row) return toTableRowTest(candidate, row, added, results, plan.region);
        const isExtension = this.mayExtend(candidate, added);
        const test = isExtension
          ? toExtendedTest(candidate, added, results)
          : await toCandidateTest(candidate, added, results, plan.region);
        const isSeedOfOtherCode =
          !isExtension && listRegionHits(candidate.base ?? candidate, plan, results).length === 0;
        const isView = added.some(({ enclosingFunction }) => enclosingFunction?.subject?.isRegistered);
        const moved =
          mayMove && isSeedOfOtherCode
            ? await moveToOwnFile(test, candidate, path.dirname(this.request.testFile.file), isView)
            : test;
        if (moved === test && !isExtension) this.offered.add(candidate);
        return moved;
      }),
    );
    this.isFirstCall = false;
    return tests.map((test) => ({ ...test, mayDependOnSetOrder: this.usesSets }));
  }

  private get mayEditSeeds(): boolean {
    return this.request.extendsTests && this.isFirstCall;
  }

  private mayExtend(candidate: Candidate, goals: AmplificationGoal[]): boolean {
    return this.mayEditSeeds && canExtendSeed(candidate, goals, this.results);
  }

  private planRow(candidate: Candidate, goals: AmplificationGoal[]): PlannedRow | undefined {
    const writer = this.mayEditSeeds ? this.writers.get(candidate.file) : undefined;
    return writer && planTableRow(candidate, goals, this.results, writer);
  }

  /** The trials share one process, and so one order of each set. */
  private get usesSets(): boolean {
    const { source, spans } = this.plan.region;
    const pattern = findProofSyntax(source.file)?.usesHashOrder;
    return spans.some(({ start, end }) => pattern?.test(source.lines.text.slice(start, end)));
  }

  async explainOpenGap(gap: TestGap): Promise<NoTestReason> {
    const { results, plan } = this;
    const goal = plan.goals.find((each) => each.gap === gap);
    const reaching = results.candidates.filter((candidate) => goal && results.reaches(candidate, goal.probe));
    const refused = reaching.map((candidate) => results.getRecord(candidate)?.refused);
    if (refused[0] && refused.every(Boolean))
      return { status: 'declined', reason: `A test that reaches this code tries to ${refused[0]}.` };
    const errors = results.candidates.map((candidate) => results.getRecord(candidate)?.error);
    if (errors[0] && errors.every((error) => error && !error.isMeant))
      return explainFailedTrials(errors[0].message, results.candidates);
    const tried = `${results.candidates.length} variations of the nearest tests were tried`;
    const way = describeWayToGap(gap, await analyzeGap(gap, plan.region.source.lines.text));
    if (reaching[0] && !reaching.some((candidate) => results.isUsable(candidate))) {
      const problem = results.getRecord(reaching[0])?.error?.message ?? 'the result is an error page';
      const reason = `${tried}. Each that reaches ${way} crashes, which may be a bug: ${toSingleLine(problem, MAX_ERROR_LENGTH)}`;
      return { status: 'needs-input', reason };
    }
    if (gap.code === 'surviving-mutant' && reaching.length > 0) {
      return { status: 'needs-input', reason: `${tried}, and none noticed this edit. ${gap.mutant.hint}` };
    }
    return {
      status: 'needs-input',
      reason:
        reaching.length > 0
          ? `${tried}. Those that reach ${way} give nothing to assert.`
          : `${tried}. What input would reach ${way}?`,
    };
  }
}

/** Throws unless some test could make the call. */
function checkUserInput(input: string, candidates: Candidate[], results: TrialResults): void {
  if (candidates.some((candidate) => results.isUsable(candidate))) return;
  const record = candidates.map((candidate) => results.getRecord(candidate)).find(Boolean);
  const problem = record?.refused
    ? `tries to ${record.refused}`
    : `fails with: ${toSingleLine(record?.error?.message ?? 'no test has what it names', MAX_ERROR_LENGTH)}`;
  throw new InputError(
    `With the input ${input}, the test ${problem.replace(/\.$/, '')}. The input is not kept.`,
  );
}

/** Undefined if there is no test to start from. Returns the reason if none of the copies ran. */
export async function amplifyTests(
  request: AmplificationRequest,
  session: ProjectSession,
): Promise<AmplifiedTests | NoTestReason | undefined> {
  const { trace, source, suite, tree, amplificationBudget } = request;
  const fullPlan = await planAmplification(request, session.config.skipCalls);
  const functions = fullPlan.goals.flatMap(({ enclosingFunction }) => enclosingFunction ?? []);
  const mutantTests = request.gaps.flatMap((gap) =>
    gap.code === 'surviving-mutant' ? gap.mutant.tests : [],
  );
  const direct = [...mutantTests, ...findTestsReaching(functions, trace)];
  const reaching =
    direct.length > 0
      ? direct
      : findTestsReaching(
          trace.callables.filter(({ file }) => file === source.file),
          trace,
        );
  const [firstGoal] = fullPlan.goals;
  if (!firstGoal) return undefined;
  const files = await chooseSeedFiles(request, firstGoal, reaching);

  const mayVary = ({ enclosingFunction: own, guide }: AmplificationGoal): boolean =>
    VARYING_CODE.test(own ? source.lines.text.slice(own.span.start, own.span.end) : guide.code) &&
    !files.some(({ text }) => CONTROLS_VARIATION.test(text));
  const plan = { ...fullPlan, goals: fullPlan.goals.filter((goal) => !mayVary(goal)) };
  const trialMs = trace.medianTestMs ? trace.medianTestMs + OBSERVATION_MS : DEFAULT_TRIAL_MS;
  const count = Math.min(Math.max(amplificationBudget.roundMs / 3 / trialMs, MIN_BASES), MAX_BASES);
  const bases = await listStartingTests(request, plan.goals, files, { reaching, count });
  if (bases.length === 0) return undefined;

  const references = plan.goals.flatMap(({ target }) =>
    [target.reference ?? [], listExampleNames(target)].flat(),
  );
  const writers = new Map<SeedFile, StepWriter>();
  for (const file of new Set(bases.map((base) => base.file))) {
    writers.set(
      file,
      await withSyntax(file, (syntax) =>
        getTestWriting(source.file).amplification.createStepWriter(syntax, references),
      ),
    );
  }
  const inputs = request.userInputs.flatMap(({ file, function: name, input, isNew }) => {
    const goal = plan.goals.find(
      ({ target }) =>
        file === source.file && name.endsWith(target.subject.member ?? target.subject.name ?? ''),
    );
    const candidates = bases.slice(0, MAX_BASES_FOR_INPUT).flatMap((base) => {
      const writer = writers.get(base.file);
      return goal && writer ? applyUserInput(base, input, goal.target, writer) : [];
    });
    return goal ? { input, isNew, candidates } : [];
  });

  const results = new TrialResults({
    isOfThisRun: createMachineTextMatcher(session),
    nearbyCode: plan.goals.map(({ guide }) => guide.code).join('\n'),
    countLinesToGap: (text) => countLinesToGap(text, source.lines, request.gaps),
    importProbes: plan.goals.flatMap(({ gap, probe }) =>
      IMPORT_OR_EXPORT.test(source.lines.text.slice(source.lines.toOffset(gap.range.start))) ? probe : [],
    ),
  });
  const runner = new TrialRunner(
    { suite, tree, probes: plan.probes, allowedWrites: trace.writes, usualRunMs: trace.durationMs },
    session,
  );
  const starts = [...inputs.flatMap(({ candidates }) => candidates), ...bases];
  await new VariantSearch(plan, writers, runner, results)
    .run(starts, trialMs, amplificationBudget, (round) =>
      session.progress(
        round === 1
          ? 'Trying variations of the nearest tests'
          : `Trying variations of the nearest tests, round ${round}`,
      ),
    )
    .finally(() => runner.stop());
  if (results.candidates.length === 0) {
    const output = runner.failure ?? '';
    session.executor.settings.log(`No copy of a test ran.\n${output}`);
    return explainFailedTrials(/\b\w*Error\b.*/.exec(output)?.[0] ?? 'see the log', starts);
  }
  for (const { input, isNew, candidates } of inputs) if (isNew) checkUserInput(input, candidates, results);
  return new AmplifiedTests(plan, results, request, writers);
}
