// Generates mutants in the changed statements that tests ran, and tests them.
import { detectLanguage } from '../../../languages/detect-language';
import type { Mutant, TestedMutant } from '../../../model/mutant';
import type { ConcurrentRun } from '../../mutation/concurrent-run';
import { interleaveByStatement, generateMutants } from '../../mutation/generate-mutants';
import { testMutants } from '../../mutation/test-mutants';
import { locateMutant, type LocatedMutant } from '../../mutation/mutant-site';
import { recordMutantStatistics } from '../../mutation/mutant-statistics';
import type { VerificationContext } from '../verification-context';
import type { CoveredStatement } from '../coverage/coverage-sites';
import { type SuiteOutcome, canJudgeMutants } from '../suite/run-suite';
import { createAddedArgumentCheck } from './added-arguments';
import { type MutationState, sortMutantsBySourceOrder } from './mutation-state';

/** The mutants of each covered statement. */
export async function planStatementMutants(
  covered: CoveredStatement[],
  skipCalls: string[],
): Promise<LocatedMutant[][]> {
  const groups: LocatedMutant[][] = [];
  for (const file of new Set(covered.map((target) => target.file))) {
    // Templates are not mutated.
    if (!detectLanguage(file.path)) continue;
    const targets = covered.filter((target) => target.file === file);
    const { lines, outline } = file.candidate;
    const mutantsByTarget = await generateMutants(
      {
        path: file.path,
        lines,
        statements: outline.statements,
        targets,
        dropsArgument: await createAddedArgumentCheck(file),
      },
      skipCalls,
    );
    // Adding a row to a table should not require tests for all its other rows.
    const isRelevant = ({ isEntry, range }: Mutant): boolean =>
      !isEntry ||
      file.hunks.some(({ line, added }) => line <= range.end.line && range.start.line < line + added);
    for (const [index, target] of targets.entries()) {
      const mutants = (mutantsByTarget[index] ?? []).filter(isRelevant);
      groups.push(mutants.map((mutant) => locateMutant(mutant, target, outline.statements)));
    }
  }
  return groups;
}

/** `groups` holds the mutants of each statement and data file. `onUpdate` is called before the first mutant and after each. */
export async function runMutationStep(
  groups: LocatedMutant[][],
  outcomes: SuiteOutcome[],
  context: VerificationContext,
  onUpdate: (state: MutationState) => void,
  concurrentRun?: ConcurrentRun,
): Promise<void> {
  const { change, config, executor, progress, shard } = context;
  const all = interleaveByStatement(groups);
  const limit = outcomes.every(canJudgeMutants) ? config.maxMutants : 0;
  const mutants = all.filter((_, index) => !shard || index % shard.count === shard.index - 1).slice(0, limit);

  const tested = new Map<string, TestedMutant>();
  const update = (): void => {
    const notRun = all.map(({ id }) => id).filter((id) => !tested.has(id));
    onUpdate({ tested: sortMutantsBySourceOrder([...tested.values()]), notRun });
  };
  update();
  await testMutants(
    {
      tree: change.candidate,
      baselines: outcomes,
      mutants,
      jobs: config.jobs,
      plain: config.mutationMethod === 'plain',
      concurrentRun,
      progress,
      onTested: (mutant) => {
        tested.set(mutant.id, mutant);
        update();
      },
    },
    executor,
  );
  recordMutantStatistics(executor, [...tested.values()]);
}
