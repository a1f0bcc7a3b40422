// Tells the runs whose hits can count as coverage from those of mutants, sessions and trial calls.
import type { RunPlan } from '../../../src/model/runtime/run-protocol';

export function measuresCoverage({ warm, evaluator, writeGuard, unobserved }: RunPlan): boolean {
  return !warm && !evaluator && !writeGuard && !unobserved;
}
