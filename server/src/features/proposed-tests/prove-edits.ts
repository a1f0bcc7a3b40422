// Judges whole-file edits against the change on disk, which it verifies first unless a verification of it is at hand.
import { isDeepStrictEqual } from 'node:util';
import type { Change } from '../../model/change';
import { InputError } from '../../model/errors';
import type { LocalVerification, TaskContext, VerifyRequest, WholeFileEdit } from '../../model/verification';
import { readChangeFromPatch } from '../../workspace/change/from-patch';
import { type ChangeFingerprint, fingerprintChange } from '../live/change-fingerprint';
import { readVerificationInput, type VerificationInput } from '../verify/verification-input';
import { finishVerification } from '../verify/verification-result';
import { runPipeline } from '../verify/verify';
import { ProposalRejection, type ProposalVerdict } from './proof-result';
import { listProvableFindings, type OpenFindings, proveProposal } from './prove-proposal';

/** Keeps the last verification of a change on disk, so that each new proposal does not repeat it. */
export class VerificationMemory {
  private last: { fingerprint: ChangeFingerprint; verification: LocalVerification } | undefined;

  /** Always runs the tests. */
  async verify(input: VerificationInput, task: TaskContext): Promise<LocalVerification> {
    this.last = undefined;
    const fingerprint = await fingerprintChange(input);
    const verification = finishVerification(await runPipeline(input, task));
    // A suite may have been red for a cause outside the project's files.
    if (verification.report.gates.tests.passed) this.last = { fingerprint, verification };
    return verification;
  }

  async recallOrVerify(input: VerificationInput, task: TaskContext): Promise<LocalVerification> {
    const { last } = this;
    const isCurrent = last && isDeepStrictEqual(last.fingerprint, await fingerprintChange(input));
    return isCurrent ? last.verification : this.verify(input, task);
  }
}

function readOpenFindings(verification: LocalVerification): OpenFindings {
  const { verdict, reason, reasonCode, gates } = verification.report;
  const findings = listProvableFindings(verification);
  const hasRedSuite = verdict === 'UNSAFE' || (!gates.tests.passed && verification.suites.length > 0);
  if (hasRedSuite || reasonCode === 'no-runner') {
    throw new ProposalRejection('suite-not-green', `The suite must be green without the edits. ${reason}`);
  }
  if (findings.length === 0) {
    throw new ProposalRejection(
      'nothing-to-close',
      `The change has no finding that a test could close. ${reason}`,
    );
  }
  return { findings, changed: verification.files };
}

function applyEdits({ change, location }: VerificationInput, edits: WholeFileEdit[]): Change {
  try {
    return readChangeFromPatch(change.candidate, location.folder, 'The edit', edits);
  } catch (error) {
    throw error instanceof InputError ? new ProposalRejection('not-a-test', error.message) : error;
  }
}

export async function proveEdits(
  request: Pick<VerifyRequest, 'folder' | 'mode' | 'overrides'>,
  edits: WholeFileEdit[],
  memory: VerificationMemory,
  task: TaskContext,
): Promise<ProposalVerdict> {
  const input = await readVerificationInput({ ...request, mutate: true, flakyCheck: false }, task.signal);
  return proveProposal(
    {
      location: input.location,
      config: input.config,
      readEdits: () => applyEdits(input, edits),
      loadFindings: async () => readOpenFindings(await memory.recallOrVerify(input, task)),
    },
    task,
  );
}
