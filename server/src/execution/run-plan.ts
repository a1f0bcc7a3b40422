// Turns a scenario into the plan that the runtime inside the tests reads from plan.json.
import type { RunPlan } from '../model/runtime/run-protocol';
import { planHookedFiles } from './runners/python/plan-probes';
import { TOOLCHAINS } from './runners/registry';
import type { PlanContext } from './runners/toolchain';
import { listProbes, type Scenario } from './scenario';
import { listTemporaryFolders } from './test-environment';
import { isTextProbe } from './text-probes';

function planScenario(scenario: Scenario): Partial<RunPlan> {
  switch (scenario.kind) {
    case 'suite':
      return {};
    case 'unobserved':
      return { unobserved: true };
    case 'selection':
      return {
        only: scenario.files,
        pick: scenario.tests,
        omit: scenario.omit,
        runsAllSteps: scenario.runsAllSteps,
      };
    case 'mutant':
      return { only: scenario.files, pick: scenario.tests, runsAllSteps: scenario.runsAllSteps };
    case 'trace':
      return { only: scenario.files, traces: true, writeGuard: { temporary: listTemporaryFolders() } };
    case 'trials': {
      const { files, allowedWrites } = scenario;
      return { only: files, trials: true, writeGuard: { temporary: listTemporaryFolders(), allowedWrites } };
    }
    case 'evaluator':
      return { only: scenario.files, evaluator: { address: scenario.address } };
    case 'session': {
      const { files, address, reloads, live, trials } = scenario;
      return { only: files, warm: { address, reloads, live }, ...(trials && { trials, bail: false }) };
    }
  }
}

/** With `findsAllKills`, a mutant's run goes on after the first failure. */
export function createRunPlan(
  scenario: Scenario,
  context: Omit<PlanContext, 'probes' | 'needsNoTypes'>,
  findsAllKills: boolean,
): RunPlan {
  const { kind } = scenario;
  const probes = listProbes(scenario);
  const sessionMutant = scenario.kind === 'session' ? scenario.mutant : undefined;
  const mutant = scenario.kind === 'mutant' ? scenario : sessionMutant;
  const areProbesInMemory = scenario.kind === 'suite' && scenario.probesInMemory === true;
  const hasWrittenProbes = !areProbesInMemory && probes.some(isTextProbe);
  const needsNoTypes = hasWrittenProbes || ['mutant', 'trials', 'evaluator', 'session'].includes(kind);

  const plan: RunPlan = {
    root: context.tree.root,
    copy: context.copyFolder,
    bail: mutant !== undefined && !findsAllKills,
    // A linter would object to written probes.
    testsOnly: hasWrittenProbes || (kind !== 'suite' && kind !== 'unobserved'),
    writeGuard: mutant && { temporary: listTemporaryFolders(), allowedWrites: mutant.allowedWrites },
    hooked: planHookedFiles(context.tree, probes),
    ...planScenario(scenario),
  };
  for (const toolchain of TOOLCHAINS)
    Object.assign(plan, toolchain.plan({ ...context, probes, needsNoTypes }));
  return plan;
}
