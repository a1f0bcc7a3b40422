// Runs the verifications of one repository, at most one at a time, in response to commands and file events.
// run-policy.ts decides whether a run starts, and RepositoryView shows its results.
import type { StoredFlag } from '../../../features/flags/flag-mutant';
import { detectLanguage } from '../../../languages/detect-language';
import { InputError, errorMessage } from '../../../model/errors';
import { listParentFolders } from '../../../model/project-files';
import type { VerifyRequest } from '../../../model/verification';
import { applyFlagEdit } from '../../../features/verify/verification-snapshot';
import type { VerifyOnSave } from '../protocol';
import type { ServerDependencies } from '../server-dependencies';
import {
  FreshnessTracker,
  type LiveMode,
  type RepositoryFingerprint,
} from '../change-tracking/freshness-tracker';
import { type ChangeCheckTrigger, ChangeCheckQueue } from '../change-tracking/change-check-queue';
import { RepositoryView } from './repository-view';
import { shouldReturnToWorkingTree, shouldStartRun } from './run-policy';
import type { EditorResult } from './editor-result';
import { ResultStore } from './result-store';
import { VerificationRun } from './verification-run';
import { DEFAULT_EDITOR_SETTINGS, createVerifyRequest } from '../editor/editor-settings';
import { formatHeadline } from '../providers/report-document';
import { showStatusMessage } from './status-message';
import { createErrorState } from './repository-state';
import { RepositoryWatcher } from '../change-tracking/repository-watcher';

const WORKING_TREE: LiveMode = { kind: 'working-tree' };

/** `edited` and `opened-or-closed` are about a buffer. `saved` is a write by the editor, and `written` is any write. */
export type FileEventKind = 'edited' | 'opened-or-closed' | 'saved' | 'written';

export class RepositoryController {
  readonly view: RepositoryView;
  readonly watcher: RepositoryWatcher;
  private readonly store: ResultStore;
  private settings = DEFAULT_EDITOR_SETTINGS;
  private mode = WORKING_TREE;
  private wantsWitness = false;
  /** For `afterFirstRun`: a run was asked for or started, or the result of an earlier one was restored. */
  private hasHadFirstRun = false;
  /** The file or folder in the repository whose editor settings apply. */
  private scopeUri: string;
  private run: VerificationRun | undefined;
  /** The tracker of the last run that started, even if it was cancelled. An error clears it. */
  private latestFreshness: FreshnessTracker | undefined;
  private readonly changeChecks = new ChangeCheckQueue((trigger, signal) =>
    this.checkForChanges(trigger, signal),
  );

  constructor(
    readonly root: string,
    gitFolder: string,
    private readonly dependencies: ServerDependencies,
  ) {
    this.scopeUri = dependencies.workspace.toUri(root);
    this.store = new ResultStore(root, dependencies.worker);
    this.view = new RepositoryView(root, dependencies, () => ({
      settings: this.settings,
      run: this.run,
      isStarting: this.changeChecks.isUserRequested,
    }));
    this.watcher = new RepositoryWatcher(dependencies, root, gitFolder, {
      onGitChange: (file) => this.handleGitChange(file),
      onFileChange: (file) => this.handleFileEvent(file, 'written'),
    });
  }

  get result(): EditorResult | undefined {
    return this.view.result;
  }

  /** Starts a run in place of any older one, whether or not anything has changed. */
  verify(mode: LiveMode, scopeUri: string): void {
    this.stop();
    this.hasHadFirstRun = true;
    this.mode = mode;
    this.scopeUri = scopeUri;
    void this.changeChecks.checkNow('command');
    this.view.publish();
  }

  /** Shows the result of an earlier server, if it still holds. */
  restore(): Promise<void> {
    return this.changeChecks.checkNow('restore');
  }

  /** Verifies the same change as before and checks its hunks. Later runs do not check them. */
  checkHunks(scopeUri: string): void {
    this.verify(this.mode, scopeUri);
    this.wantsWitness = true;
  }

  /** Starts a run if one is due. `handleFileEvent` has already made the result stale. */
  checkAfterSave(file: string, uri: string): void {
    const { relevant } = this.view;
    if (!relevant.isCompared(file) && !relevant.affectsVerdict(file)) return;
    // After the first run the scope is kept: another folder's settings would make the same change look new.
    if (!this.latestFreshness) this.scopeUri = uri;
    void this.changeChecks.checkNow('save');
  }

  handleSettingsChange(): void {
    if (this.latestFreshness) this.markPending('The settings may have changed.');
    if (this.latestFreshness || this.view.errorState) this.changeChecks.checkDebounced();
  }

  handleFileEvent(file: string, kind: FileEventKind): void {
    const { relevant } = this.view;
    const isCompared = relevant.isCompared(file);
    // Builds write git-ignored files all the time, so such a write counts only if the tests used the file.
    const counts =
      isCompared || (kind === 'written' ? relevant.usedFiles.has(file) : relevant.affectsVerdict(file));
    if (!counts) return;
    if (kind !== 'opened-or-closed') {
      for (const freshness of this.freshnessTrackers) freshness.markTouched(file);
    }
    if (kind === 'saved' || kind === 'written') {
      if (isCompared) this.handleWrite(file, kind === 'saved');
      else this.handleGitIgnoredWrite(file);
      this.changeChecks.checkDebounced();
    }
    if (this.latestFreshness) this.view.publishAfterEdit(file);
  }

  /** Updates the verdict with a flag that was just written or removed, without a new run. */
  applyFlag(flag: StoredFlag, isRemoved: boolean): void {
    for (const freshness of this.freshnessTrackers) freshness.acceptOwnFlag(flag.id);
    for (const file of [flag.storedIn, ...listParentFolders(flag.storedIn)])
      this.view.pending.recordWrite(file);
    this.run?.flagEdits.push({ flag, isRemoved });
    this.view.result = this.result?.withSnapshot(applyFlagEdit(this.result.snapshot, { flag, isRemoved }));
    this.storeResult();
    this.view.publish();
  }

  cancel(): void {
    const wasBusy = this.run !== undefined || this.changeChecks.isUserRequested;
    this.stop();
    // Stopping drops the scheduled checks, but files that were written must still make the result stale.
    if (this.result) void this.changeChecks.checkNow('file-write');
    if (wasBusy) this.view.publish();
  }

  close(): void {
    this.stop();
    this.watcher.close();
    this.view.result = undefined;
    this.view.errorState = undefined;
    this.view.publish();
  }

  private get verifyOnSave(): VerifyOnSave {
    const { verifyOnSave } = this.settings;
    return verifyOnSave === 'afterFirstRun' && !this.hasHadFirstRun ? 'never' : verifyOnSave;
  }

  /** The result on show may come from an older run than the latest, so there can be two trackers. */
  private get freshnessTrackers(): Set<FreshnessTracker> {
    return new Set([this.result?.freshness, this.latestFreshness].filter((tracker) => tracker !== undefined));
  }

  private handleWrite(file: string, isSave: boolean): void {
    const { relevant, pending } = this.view;
    pending.addFile(file);
    if (isSave) for (const freshness of this.freshnessTrackers) freshness.markWritten(file);
    if (this.run && relevant.affectsVerdict(file)) this.run.context.freshness.markWrittenDuringRun(file);
  }

  /** No comparison sees such a file, so the write itself counts. */
  private handleGitIgnoredWrite(file: string): void {
    const { relevant, pending } = this.view;
    if (!pending.recordWrite(file)) return;
    const isUsedCode = relevant.usedFiles.has(file) && detectLanguage(file) !== undefined;
    for (const freshness of this.freshnessTrackers) freshness.markChanged(file, !isUsedCode);
  }

  private handleGitChange(file: string): void {
    if (!this.latestFreshness) return;
    // `git status` rewrites the index too, so that counts at once only if the index is what was verified.
    const isRoutine = file.endsWith('.lock') || (file === 'index' && this.mode.kind !== 'staged');
    if (!isRoutine) this.markPending('A git command may have changed what was verified.');
    this.changeChecks.checkDebounced();
  }

  private markPending(reason: string): void {
    this.view.pending.addReason(reason);
    this.view.publishSoon();
  }

  private stop(): void {
    this.changeChecks.cancel();
    this.run?.abort();
    this.run = undefined;
    this.wantsWitness = false;
  }

  private createRequest(mode: LiveMode): VerifyRequest {
    return { ...createVerifyRequest(this.root, mode, this.settings), witness: this.wantsWitness };
  }

  private async checkForChanges(trigger: ChangeCheckTrigger, signal: AbortSignal): Promise<void> {
    const endComparison = this.view.pending.beginComparison();
    try {
      if (trigger === 'restore' && !this.latestFreshness) await this.restoreStoredResult(signal);
      this.settings = await this.dependencies.editor.getSettings(this.scopeUri);
      let fingerprint = await this.readAndCompareFingerprint(signal);
      if (shouldReturnToWorkingTree(fingerprint, trigger, this.latestFreshness)) {
        this.mode = WORKING_TREE;
        fingerprint = await this.readAndCompareFingerprint(signal);
      }
      const needsRun = shouldStartRun(fingerprint, trigger, {
        verifyOnSave: this.verifyOnSave,
        latestFreshness: this.latestFreshness,
        result: this.result,
        isRunning: this.run !== undefined,
        hasError: this.view.errorState !== undefined,
      });
      if (needsRun) this.startRun(fingerprint, trigger);
      else this.view.updateChangedFiles(fingerprint.change);
    } catch (error) {
      if (signal.aborted) return;
      const isUserRequested = trigger === 'command';
      const expectsRun = isUserRequested || (trigger === 'save' && this.verifyOnSave !== 'never');
      if (expectsRun) this.handleError(error, isUserRequested);
      for (const freshness of this.freshnessTrackers) {
        freshness.difference = { reason: errorMessage(error), isDataOnly: false };
      }
    }
    endComparison();
    this.storeResult();
    if (this.latestFreshness) this.view.publish();
  }

  private storeResult(): void {
    const { result } = this;
    if (!this.run && result && result.freshness === this.latestFreshness)
      this.store.write(result, this.scopeUri);
  }

  private async restoreStoredResult(signal: AbortSignal): Promise<void> {
    const stored = await this.store.read(this.view, signal);
    if (!stored) return;
    const { freshness } = stored.result;
    const { mode, change } = freshness.fingerprint;
    this.settings = await this.dependencies.editor.getSettings(stored.scopeUri);
    freshness.compare(await this.readFingerprint(mode, signal), false);
    if (!freshness.isFresh) return;
    this.hasHadFirstRun = true;
    this.mode = mode;
    this.scopeUri = stored.scopeUri;
    this.latestFreshness = freshness;
    this.view.setResult(stored.result, change.ignore);
  }

  private async readFingerprint(mode: LiveMode, signal: AbortSignal): Promise<RepositoryFingerprint> {
    const read = (source: LiveMode) =>
      this.dependencies.worker.runJob('fingerprint', this.createRequest(source), { signal });
    const workingTree = mode.kind === 'staged' ? await read(WORKING_TREE) : undefined;
    // The worker keeps what it read last for the run that may follow, so the change itself is read last.
    const change = await read(mode);
    signal.throwIfAborted();
    return { mode, change, workingTree };
  }

  private async readAndCompareFingerprint(signal: AbortSignal): Promise<RepositoryFingerprint> {
    const fingerprint = await this.readFingerprint(this.mode, signal);
    for (const freshness of this.freshnessTrackers) {
      freshness.compare(fingerprint, freshness === this.run?.context.freshness);
    }
    return fingerprint;
  }

  private startRun(fingerprint: RepositoryFingerprint, trigger: ChangeCheckTrigger): void {
    const isUserRequested = trigger === 'command' || (this.run?.isUserRequested ?? false);
    this.run?.abort();
    const freshness = new FreshnessTracker(this.root, fingerprint);
    const run = new VerificationRun(this.view.createRunContext(freshness), isUserRequested);
    // This run may find what the last one did not, and then be cancelled.
    this.store.clear();
    this.hasHadFirstRun = true;
    this.run = run;
    this.latestFreshness = freshness;
    this.view.errorState = undefined;
    this.executeRun(run).catch((error: unknown) => {
      if (this.run === run) this.handleError(error, isUserRequested);
    });
    this.wantsWitness = false;
  }

  /** A newer run can replace this one at any `await`, and this one must then change nothing. */
  private async executeRun(run: VerificationRun): Promise<void> {
    const { mode, change } = run.context.freshness.fingerprint;
    const result = await run.execute(this.dependencies, this.createRequest(mode), {
      onCancel: () => {
        if (this.run === run) this.cancel();
      },
      onProgress: (partialResult) => {
        if (this.run !== run) return;
        if (partialResult) this.view.setResult(partialResult, change.ignore);
        this.view.publish();
      },
    });
    if (this.run !== run) return;
    this.view.setResult(result, change.ignore);
    // File watchers report late, and a result for old text must never be called current.
    await this.changeChecks.checkNow('file-write');
    if (this.run !== run) return;
    this.run = undefined;
    this.storeResult();
    this.dependencies.editor.log(formatHeadline(result));
    if (!run.context.freshness.isFresh) this.changeChecks.checkDebounced();
    const status = this.view.publish();
    if (run.isUserRequested) showStatusMessage(this.dependencies, status);
  }

  private handleError(error: unknown, isUserRequested: boolean): void {
    this.stop();
    this.latestFreshness = undefined;
    this.view.result = undefined;
    this.view.errorState = createErrorState(error);
    const isDefect = error instanceof Error && !(error instanceof InputError);
    this.dependencies.editor.log((isDefect ? error.stack : undefined) ?? errorMessage(error));
    const status = this.view.publish();
    if (isUserRequested) showStatusMessage(this.dependencies, status);
  }
}
