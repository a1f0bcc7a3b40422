// Decides whether a verification may reuse earlier results, reports what it reused, and drops results that proved false.
import type { ProjectSnapshot } from '../../execution/isolation/isolated-copy';
import { ReuseStore } from '../../execution/reuse/reuse-store';
import type { RunReuse } from '../../execution/reuse/run-reuse';
import type { Finding } from '../../model/results/finding';
import type { ReuseReport } from '../../model/results/report';
import type { VerifyRequest } from '../../model/verification';
import type { SuiteOutcome } from './suite/run-suite';

export function isReuseAllowed({ reuse = false, flakyCheck }: VerifyRequest): boolean {
  const isCi = !/^(false|0|)$/i.test(process.env.CI ?? '');
  return reuse && !flakyCheck && !isCi;
}

/** Undefined if nothing was reused. */
export function summarizeReuse(
  outcomes: SuiteOutcome[],
  reuse: RunReuse | undefined,
): ReuseReport | undefined {
  const { runs = 0, mutants = 0 } = reuse?.counts ?? {};
  if (runs + mutants === 0) return undefined;
  const reused = outcomes.flatMap(({ run }) => run.reused ?? []);
  return {
    testFiles: reused.reduce((sum, { files }) => sum + files, 0),
    totalTestFiles: outcomes.reduce((sum, { run }) => sum + run.collected.size, 0),
    furtherRuns: runs - reused.length,
    mutants,
  };
}

/** A stored pass must not hide a test that was since seen to fail on the same inputs. */
export function dropDoubtfulResults(
  findings: Finding[],
  { cache, root }: ProjectSnapshot,
  wasReuseAllowed: boolean,
): void {
  const isDoubt = ({ code }: Finding): boolean =>
    code === 'flaky-test' || (code === 'test-failed' && !wasReuseAllowed);
  if (findings.some(isDoubt)) new ReuseStore(cache, root).clear();
}
