// Builds the states that `verdict/status` reports for a repository.
import { InputError, errorMessage } from '../../../model/errors';
import { filterFindings, isExcludedFromCoverage } from '../../../model/results/finding';
import { couldNotRunTests } from '../../../report/summary';
import { GUTTER_MARK_BY_CODE } from '../providers/gutter-marks';
import { describeReason } from '../providers/report-document';
import type { RepositoryState } from '../protocol';
import type { EditorResult } from './editor-result';

export function createErrorState(error: unknown): RepositoryState {
  const reason = errorMessage(error);
  const fix = error instanceof InputError ? error.fix : undefined;
  return { state: 'error', reason, ...(fix && { obstacle: { text: reason, fix } }) };
}

/** `partialResult` must come from the run that is in progress. */
export function createRunningState(step: string, partialResult: EditorResult | undefined): RepositoryState {
  if (!partialResult) return { state: 'running', reason: step };
  const findings = partialResult.verification.findings.filter(
    (finding) => GUTTER_MARK_BY_CODE[finding.code] && !isExcludedFromCoverage(finding),
  );
  const failures = filterFindings(findings, 'test-failed').length;
  const provisional = partialResult.stage === 'provisional';
  return { state: 'running', reason: step, soFar: { provisional, failures, findings: findings.length } };
}

export function createFinishedState(
  result: EditorResult | undefined,
  staleReason: string | undefined,
): RepositoryState {
  if (staleReason) return { state: 'stale', reason: staleReason };
  if (result?.stage !== 'complete') return { state: 'idle', reason: 'The last verification was cancelled.' };
  const { report, obstacle } = result.verification;
  const { mode, change } = result.freshness.fingerprint;
  return {
    state: 'done',
    verdict: report.verdict,
    reason: describeReason(result),
    reasonCode: report.reasonCode,
    staged: mode.kind === 'staged',
    ...(mode.kind === 'base' && { base: mode.ref }),
    ...(obstacle && { obstacle }),
    ...(couldNotRunTests(report) && { couldNotRunTests: true }),
    ...(!change.base && { hasNoCommit: true }),
  };
}
