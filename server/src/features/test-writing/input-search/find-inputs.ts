// Runs the input search for the gaps of one source file. Each gap gets a test case, or the reason why it has none.
import os from 'node:os';
import path from 'node:path';
import type { NoTestReason } from '../../../model/results/function-results';
import { getTestWriting } from '../../function-analysis/get-test-writing';
import type { ProbedRegion } from '../../function-analysis/probed-region';
import type { ProjectSession } from '../../function-analysis/project-session';
import type { TestGap } from '../../function-analysis/test-gap';
import { AssertionOracle } from './assertion-oracle';
import { CallEvaluator, CallEvaluatorError } from './call-evaluator';
import { InputSearch } from './input-search';
import { InputTester } from './input-tester';
import { type FunctionGaps, planInputSearch } from './search-plan';
import type { FoundTestCase, InputSearchRequest } from './search-request';

export interface InputSearchResult {
  region: ProbedRegion;
  testCases: FoundTestCase[];
  unresolved: Map<TestGap, NoTestReason>;
}

const MEMORY_ADDRESS_PATTERN = /\bat 0x[\da-f]{6}/i;
/** The reason for a gap that the plan could not turn into a goal. */
const NO_GOAL_REASON: NoTestReason = {
  status: 'declined',
  reason: 'It cannot be tried without compiling the file again.',
};

const NO_TESTS_IN_PACKAGE = ' Its package has no tests yet: check that the test command would run one there.';

/** Recognizes text that would be different on another machine or in another run. */
export function createMachineTextMatcher({ executor, tree }: ProjectSession): (text: string) => boolean {
  const folders = [path.dirname(executor.cachePath('')), tree.root, path.join(os.tmpdir(), 'pytest-of-')];
  return (text) => folders.some((folder) => text.includes(folder)) || MEMORY_ADDRESS_PATTERN.test(text);
}

export async function findInputs(
  request: InputSearchRequest,
  session: ProjectSession,
): Promise<InputSearchResult> {
  const { source, suite, testFile, gaps } = request;
  const { executor, tree, progress } = session;
  const { region, functions, switches, operandSwitches } = await planInputSearch(request);
  const oracle = new AssertionOracle(
    getTestWriting(source.file).errorsAssertedBy,
    createMachineTextMatcher(session),
  );
  const testCases: FoundTestCase[] = [];
  const unresolved = new Map(gaps.map((gap) => [gap, NO_GOAL_REASON]));

  const decline = (declined: FunctionGaps[], reason: string): void => {
    for (const gap of declined.flatMap(({ goals }) => [...goals.values()])) {
      unresolved.set(gap, { status: 'declined', reason });
    }
  };
  const searchFunction = async (functionGaps: FunctionGaps, inputTester: InputTester): Promise<void> => {
    const { enclosingFunction, goals } = functionGaps;
    progress(enclosingFunction ? `Looking for inputs of ${enclosingFunction.name}` : 'Looking for inputs');
    const search = new InputSearch(functionGaps, request, inputTester);
    testCases.push(...(await search.run()));
    for (const [goal, gap] of goals) {
      const reason = await search.explainUnmetGoal(goal, gap);
      if (reason) unresolved.set(gap, reason);
      else unresolved.delete(gap);
    }
  };

  // If a function ends the evaluator's process, only that function is declined, and a new process serves the rest.
  const waiting = functions.filter(({ goals }) => goals.size > 0);
  const options = { executor, suite, tree, testFile, probes: [...region.probes, ...switches] };
  while (waiting.length > 0) {
    let current: FunctionGaps | undefined;
    await CallEvaluator.open(options, async (evaluator) => {
      const inputTester = new InputTester(evaluator, oracle, operandSwitches);
      const importProblem = await inputTester.importFile(source.file);
      if (importProblem) decline(waiting.splice(0), `${source.file} ${importProblem.replace(/\.$/, '')}.`);
      for (current = waiting.shift(); current; current = waiting.shift()) {
        await searchFunction(current, inputTester);
      }
    }).catch((error: unknown) => {
      if (!(error instanceof CallEvaluatorError)) throw error;
      const remedy = current || testFile.exampleTest ? '' : NO_TESTS_IN_PACKAGE;
      const reason = `No input could be tried, because ${error.message}.${remedy}`;
      decline(current ? [current] : waiting.splice(0), reason);
    });
  }
  return { region, testCases, unresolved };
}
