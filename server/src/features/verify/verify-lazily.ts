// Verifies a change, and loads the pipeline only if something differs. A hook often runs the command on a clean tree.
import { CHECK_NOT_RUN } from '../../model/results/report';
import { NO_AUDIT } from '../../model/results/test-audit';
import type { LocalVerification, TaskContext, VerifyRequest } from '../../model/verification';
import { readVerificationInput, type VerificationInput } from './verification-input';
import { finishVerification } from './verification-result';
import type { VerificationSnapshot } from './verification-snapshot';

/** What the pipeline finds if no file changed. */
function createEmptySnapshot({ change, config }: VerificationInput): VerificationSnapshot {
  const passed = { passed: true, durationMs: 0 };
  return {
    facts: {
      anyChange: false,
      findings: [],
      suiteFaults: [],
      weakened: [],
      noTestRan: false,
      statements: { total: 0, covered: 0 },
      notCheckedCount: 0,
      unmeasured: [],
      nothingToAttest: undefined,
      scope: { scope: 'unknown', source: 'none', signals: [] },
      pending: undefined,
    },
    files: [],
    fixable: [],
    configFolder: config.folder,
    gates: { syntax: passed, imports: passed, tests: CHECK_NOT_RUN },
    suites: [],
    notes: [],
    evidence: [],
    mutation: undefined,
    previousSurvivors: [],
    witness: undefined,
    audit: NO_AUDIT,
    project: change.candidate,
    inert: true,
  };
}

/** Gives the same result as `verify`. */
export async function verifyLazily(request: VerifyRequest, task: TaskContext): Promise<LocalVerification> {
  const input = await readVerificationInput(request, task.signal);
  const { files, hasNoCommit } = input.change;
  const isPlain = !request.mutate && !request.witness && !request.includesDiffs && !hasNoCommit;
  if (files.length === 0 && isPlain) return finishVerification(createEmptySnapshot(input));
  return (await import('./verify')).verifyInput(input, task);
}
