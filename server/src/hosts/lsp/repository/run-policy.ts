// Decides, after a check for changes, whether a verification starts and which change it verifies.
import { isCodeKind } from '../../../model/change';
import type { ChangeCheckTrigger } from '../change-tracking/change-check-queue';
import type { FreshnessTracker, RepositoryFingerprint } from '../change-tracking/freshness-tracker';
import type { VerifyOnSave } from '../protocol';
import type { EditorResult } from './editor-result';

export interface RunPolicyState {
  verifyOnSave: VerifyOnSave;
  /** The tracker of the last run that started. Undefined before the first run and after an error. */
  latestFreshness: FreshnessTracker | undefined;
  result: EditorResult | undefined;
  isRunning: boolean;
  /** The last attempt to verify ended with an error. */
  hasError: boolean;
}

/** Following the index ends with a commit or a saved edit. Following a branch ends with a switch to another. */
export function shouldReturnToWorkingTree(
  { mode, change }: RepositoryFingerprint,
  trigger: ChangeCheckTrigger,
  latestFreshness: FreshnessTracker | undefined,
): boolean {
  if (!latestFreshness || trigger === 'command' || mode.kind === 'working-tree') return false;
  const verified = latestFreshness.fingerprint;
  if (verified.mode !== mode) return false;
  if (mode.kind === 'base') return verified.change.branch !== change.branch;
  const hasSavedEdit = trigger === 'save' && latestFreshness.workingTreeChangeReason !== undefined;
  return verified.change.base !== change.base || hasSavedEdit;
}

export function shouldStartRun(
  { change }: RepositoryFingerprint,
  trigger: ChangeCheckTrigger,
  { verifyOnSave, latestFreshness, result, isRunning, hasError }: RunPolicyState,
): boolean {
  if (trigger === 'command') return true;
  // A setting or a merge conflict may have been fixed, even though the change is the same.
  if (trigger === 'quiet-period' && hasError && !latestFreshness) return true;
  if (trigger === 'file-write' || trigger === 'restore' || verifyOnSave === 'never') return false;
  if (!latestFreshness)
    return change.files.some(({ kind }) => trigger === 'save' || kind === 'neutral' || isCodeKind(kind));
  if (trigger === 'quiet-period') {
    const differences = [latestFreshness.difference, latestFreshness.changeDuringRun];
    return differences.some((difference) => difference && !difference.isDataOnly);
  }
  // A runner that could not start may have been fixed outside the repository, so a save tries again.
  const hasFinalResult =
    result?.freshness === latestFreshness &&
    result.stage === 'complete' &&
    result.verification.report.reasonCode !== 'no-runner';
  return !latestFreshness.isFresh || !(isRunning || hasFinalResult);
}
