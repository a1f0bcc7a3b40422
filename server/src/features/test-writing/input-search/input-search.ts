// Searches for inputs that close the gaps of one function, and explains each gap that stays open.
import type { PublicFunction, TestInput } from '../../../languages/shared/test-writing/test-input';
import { InputError } from '../../../model/errors';
import type { NoTestReason } from '../../../model/results/function-results';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import type { TestGap } from '../../function-analysis/test-gap';
import { analyzeGap, describeWayToGap } from '../gap-context';
import { collectCallerSeeds, findEntryPoint } from './entry-points';
import { GuidedFuzzer } from './guided-fuzzer';
import type { InputTester, SearchGoal, TestedInput } from './input-tester';
import type { FunctionGaps } from './search-plan';
import type { FoundTestCase, InputSearchRequest } from './search-request';
import { formatParameterList, parseUserInput } from './user-input';
import { compareInputCost } from './values/input-cost';
import { interleave } from './values/input-variations';
import { SeedPool } from './values/seed-pool';

const MAX_SEEDS = 360;

const withoutFullStop = (text: string): string => text.replace(/\.$/, '');

export class InputSearch {
  private readonly seedPool: SeedPool;
  private readonly fuzzer: GuidedFuzzer;
  private entryPoint: PublicFunction | undefined;

  constructor(
    private readonly functionGaps: FunctionGaps,
    private readonly request: InputSearchRequest,
    private readonly inputTester: InputTester,
  ) {
    this.seedPool = new SeedPool(
      getTestWriting(request.source.file).values,
      request.trace,
      functionGaps.inputHints,
    );
    this.fuzzer = new GuidedFuzzer(inputTester, this.seedPool, [...functionGaps.goals.keys()]);
  }

  /** Calls the function's entry point first, and then its callers. A module-level constant is finally read directly. */
  async run(): Promise<FoundTestCase[]> {
    const { request, inputTester, seedPool, fuzzer } = this;
    const { goals, enclosingFunction, span, inputHints } = this.functionGaps;
    const [firstGap] = goals.values();
    if (!firstGap) return [];
    const halfBudget = { calls: request.budget.calls / 2, ms: request.budget.ms / 2 };
    const entryPoint = await findEntryPoint(firstGap, request);
    this.entryPoint = entryPoint;
    if (entryPoint) {
      const recorded = seedPool.listRecordedCalls(entryPoint).sort(compareInputCost);
      const userInputs = await this.loadUserInputs(entryPoint);
      const seeds = interleave([
        recorded,
        seedPool.needsExistingTest(entryPoint) ? [] : seedPool.generateCalls(entryPoint),
      ]).slice(0, MAX_SEEDS);
      await fuzzer.explore(userInputs, seeds, halfBudget);
    }
    const hasSideEffects = entryPoint && inputTester.hasSideEffects(entryPoint);
    if (fuzzer.openGoals.length > 0 && !hasSideEffects) {
      await fuzzer.explore([], collectCallerSeeds(enclosingFunction, request, seedPool), halfBudget);
    }
    const { subject } = await analyzeGap(firstGap, request.source.lines.text);
    if (
      subject.name &&
      !subject.isRendered &&
      (!enclosingFunction || (!entryPoint && subject.use === 'read'))
    ) {
      // An object may compute its properties, as a proxy does, from the names that its code mentions.
      const members = enclosingFunction ? inputHints.texts.filter((text) => /^[a-z]\w*$/i.test(text)) : [];
      const readings = [subject.member, ...members].map((member) =>
        seedPool.createInput(
          {
            id: 0,
            file: request.source.file,
            name: subject.name ?? '',
            span,
            subject: { ...subject, name: subject.name ?? '', member },
          },
          [],
        ),
      );
      await fuzzer.explore([], readings, halfBudget);
    }
    await fuzzer.shrink();
    return (await fuzzer.selectCoveringInputs()).flatMap((tested) => this.toTestCase(tested) ?? []);
  }

  /** Undefined for a goal that was met. */
  async explainUnmetGoal(goal: SearchGoal, gap: TestGap): Promise<NoTestReason | undefined> {
    const { fuzzer, entryPoint } = this;
    if (fuzzer.bestInputs.has(goal)) return undefined;
    const declineReason = entryPoint && this.inputTester.declineReasons.get(entryPoint);
    const reason = declineReason ? `${entryPoint.name} ${declineReason}.` : fuzzer.dropReasons.get(goal);
    if (reason) return { status: 'declined', reason };
    if (gap.code !== 'surviving-mutant' || !fuzzer.reachedGoals.has(goal)) {
      return { status: 'needs-input', reason: await this.formatInputQuestion(gap) };
    }
    const { hint } = gap.mutant;
    if (fuzzer.hasTimedOut) return { status: 'needs-input', reason: `The search ran out of time. ${hint}` };
    return {
      status: 'candidate-equivalent',
      reason: `No input was found on which the mutant differs from the original. ${hint}`,
    };
  }

  private async loadUserInputs(entryPoint: PublicFunction): Promise<TestInput[]> {
    const { userInputs, source } = this.request;
    const inputs: TestInput[] = [];
    for (const { file, function: name, input: text, isNew } of userInputs) {
      if (file !== entryPoint.file || name !== entryPoint.name) continue;
      const input = await parseUserInput(text, entryPoint, source.lines.text, this.seedPool);
      const problem = await this.inputTester.findCallProblem(input);
      // A stored input that fails is skipped, since the function may have changed after it was stored.
      if (problem && isNew) {
        throw new InputError(
          `With the input ${text}, the call of ${name} ${withoutFullStop(problem)}. The input is not kept.`,
        );
      }
      if (!problem) inputs.push(input);
    }
    return inputs;
  }

  private toTestCase({ input, pinnableOutcome, metGoals }: TestedInput): FoundTestCase | undefined {
    if (!pinnableOutcome) return undefined;
    const expectation = this.inputTester.oracle.buildExpectation(pinnableOutcome, [...metGoals.values()]);
    if (!expectation) return undefined;
    const gaps: FoundTestCase['gaps'] = new Map();
    for (const [goal, gap] of this.functionGaps.goals) {
      const difference = metGoals.get(goal);
      if (difference) gaps.set(gap, difference);
    }
    const { awaited, iterated } = pinnableOutcome;
    return {
      pin: { input, awaited, iterated, expectation },
      gaps,
      usesSets: this.inputTester.inputsUsingSets.has(input),
    };
  }

  /** Asks the user for an input that the search did not find. */
  private async formatInputQuestion(gap: TestGap): Promise<string> {
    const { entryPoint } = this;
    const { firstCallProblem } = this.fuzzer;
    const context = await analyzeGap(gap, this.request.source.lines.text);
    const wanted = entryPoint
      ? `input ${entryPoint.name}${formatParameterList(entryPoint)}`
      : 'use of the module';
    const attempts = firstCallProblem
      ? ` With the inputs that were tried, it ${withoutFullStop(firstCallProblem)}.`
      : '';
    return `What ${wanted} would reach ${describeWayToGap(gap, context)}?${attempts}`;
  }
}
