// Confirms that each new test fails on the mutant that it was written for.
import type { ProjectTree } from '../../model/change';
import type { MutantKill } from '../../model/mutant';
import type { SurvivingMutant } from '../../model/results/finding';
import { listFailures, type Suite, testKey, type TestRun } from '../../model/run';
import type { FileWrite } from '../../model/runtime/run-protocol';
import type { TestId } from '../../model/test';
import { Baseline } from '../../execution/baseline';
import type { ProjectSession } from '../function-analysis/project-session';
import type { TestGap } from '../function-analysis/test-gap';
import { applyMutants } from '../mutation/cold-worker';
import { testMutants } from '../mutation/test-mutants';

export type ClosedGap = [TestGap, MutantKill['by']];

interface ExpectedKill {
  gap: SurvivingMutant;
  /** One of them must fail. */
  tests: TestId[];
}

/** The run in which the new tests passed, and what it was made of. */
interface PassingRun {
  suite: Suite;
  tree: ProjectTree;
  run: TestRun;
  files: string[];
  inWholeSuite: boolean;
  allowedWrites: FileWrite[];
}

const includesTest = (tests: TestId[], test: TestId): boolean => tests.map(testKey).includes(testKey(test));

/** The run differs from the passing one by the mutant alone, so it needs no control run. */
async function confirmInOneRun(
  { gap, tests }: ExpectedKill,
  { suite, tree, run, files, allowedWrites }: PassingRun,
  { executor }: ProjectSession,
): Promise<ClosedGap[]> {
  const scenario = { kind: 'mutant' as const, files, allowedWrites };
  const { limits } = new Baseline({ suite, run });
  const mutated = await executor
    .findingAllKills()
    .run(suite, applyMutants(tree, [gap.mutant]), scenario, limits);
  const failure = listFailures(mutated).find((result) => includesTest(tests, result))?.failure;
  return failure && mutated.refusedWrites.length === 0 ? [[gap, failure.by]] : [];
}

async function confirmByMutationRun(
  expected: ExpectedKill[],
  { suite, tree, run, inWholeSuite }: PassingRun,
  { executor, config, progress }: ProjectSession,
): Promise<ClosedGap[]> {
  // Each mutant gets a made-up probe that only its own tests hit, so no other test is run against it.
  const mutants = expected.map(({ gap }, probe) => ({
    ...gap.mutant,
    site: { probe, isExact: true, names: [] },
  }));
  const hits = new Map(expected.map(({ tests }, probe) => [probe, new Set(tests)]));
  const greenRun = { ...run, results: run.results.filter(({ outcome }) => outcome !== 'failed') };
  const kills = new Map<string, MutantKill[]>();
  await testMutants(
    {
      tree,
      progress,
      mutants,
      jobs: config.jobs,
      plain: false,
      baselines: [{ suite, run: greenRun, probed: { ...greenRun, hits }, isPartial: !inWholeSuite }],
      onTested: (mutant) => kills.set(mutant.id, mutant.status === 'killed' ? (mutant.kills ?? []) : []),
    },
    executor.findingAllKills(),
  );
  return expected.flatMap(({ gap, tests }): ClosedGap[] => {
    const kill = kills.get(gap.mutant.id)?.find((each) => includesTest(tests, each.test));
    return kill ? [[gap, kill.by]] : [];
  });
}

export function confirmKills(
  expected: ExpectedKill[],
  passing: PassingRun,
  session: ProjectSession,
): Promise<ClosedGap[]> {
  const [only, other] = expected;
  return only && !other && !passing.inWholeSuite
    ? confirmInOneRun(only, passing, session)
    : confirmByMutationRun(expected, passing, session);
}
