// Holds what the editor shows for one repository, the newest result or an error, and publishes it with a status.
import { isDeepStrictEqual } from 'node:util';
import type { ChangeFingerprint } from '../../../features/live/change-fingerprint';
import { PendingChanges } from '../change-tracking/pending-changes';
import { RelevantFiles } from '../change-tracking/relevant-files';
import { UnsavedFiles } from '../change-tracking/unsaved-files';
import type { EditorSettings } from '../editor/editor-settings';
import type { RepositoryState, RepositoryStatus } from '../protocol';
import type { DisplayOptions } from '../providers/diagnostics';
import { SkeletonCache } from '../providers/skeleton-cache';
import type { ServerDependencies } from '../server-dependencies';
import type { FreshnessTracker } from '../change-tracking/freshness-tracker';
import type { EditorResult, EditorRunContext } from './editor-result';
import { createFinishedState, createRunningState } from './repository-state';
import { ResultPublisher } from './result-publisher';
import type { VerificationRun } from './verification-run';

/** Long enough to gather a burst of keystrokes, and too short to notice. */
const REFRESH_DELAY_MS = 40;

/** What the view needs to know of the repository's controller. */
interface RepositoryActivity {
  settings: EditorSettings;
  run: VerificationRun | undefined;
  /** A command has asked for a run that has not started yet. */
  isStarting: boolean;
}

export class RepositoryView {
  result: EditorResult | undefined;
  errorState: RepositoryState | undefined;
  readonly skeletons: SkeletonCache;
  readonly relevant: RelevantFiles;
  readonly unsaved: UnsavedFiles;
  readonly pending: PendingChanges;
  private readonly publisher: ResultPublisher;
  /** The files of the result that were edited since it was last published. */
  private readonly editedUris = new Set<string>();
  private refreshTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly root: string,
    private readonly dependencies: ServerDependencies,
    private readonly getActivity: () => RepositoryActivity,
  ) {
    this.skeletons = new SkeletonCache(dependencies);
    this.relevant = new RelevantFiles(root);
    this.unsaved = new UnsavedFiles(root, dependencies.workspace, this.relevant);
    this.pending = new PendingChanges(root, (file) => this.relevant.affectsVerdict(file));
    this.publisher = new ResultPublisher(dependencies.editor);
  }

  createRunContext(freshness: FreshnessTracker): EditorRunContext {
    const { unsaved, pending } = this;
    return { workspace: this.dependencies.workspace, unsaved, pending, freshness, lineMaps: new Map() };
  }

  setResult(result: EditorResult, ignoreGlobs: string[]): void {
    this.relevant.setProject(result.verification.project, ignoreGlobs);
    if (result.stage === 'complete') this.relevant.usedFiles = result.freshness.usedFiles;
    this.result = result;
    this.skeletons.prefetch(result);
  }

  /** Neutral files join and leave a change without a new run, so a fresh result's list of files is updated. */
  updateChangedFiles(change: ChangeFingerprint): void {
    const { result } = this;
    if (!result?.freshness.isFresh) return;
    const files = change.files.map(({ path, kind }) => ({ path, kind }));
    if (!isDeepStrictEqual(files, result.snapshot.files)) {
      this.result = result.withSnapshot({ ...result.snapshot, files });
    }
  }

  getDisplayOptions(staleReason = this.result?.getStaleReason()): DisplayOptions {
    const { severity, codeLens } = this.getActivity().settings;
    return { stale: staleReason !== undefined, severity, codeLens };
  }

  publishAfterEdit(file: string): void {
    if (this.result?.files.includes(file)) this.editedUris.add(this.result.toUri(file));
    this.publishSoon();
  }

  publishSoon(): void {
    this.refreshTimer ??= setTimeout(() => this.publish(), REFRESH_DELAY_MS);
  }

  publish(): RepositoryStatus {
    clearTimeout(this.refreshTimer);
    this.refreshTimer = undefined;
    const unsaved = this.unsaved.list();
    const staleReason = this.result?.getStaleReason(unsaved);
    const status = { root: this.root, ...this.getState(staleReason), ...(unsaved.length > 0 && { unsaved }) };
    this.publisher.publish(status, this.result, this.getDisplayOptions(staleReason), this.editedUris);
    this.editedUris.clear();
    return status;
  }

  private getState(staleReason: string | undefined): RepositoryState {
    const { run, isStarting } = this.getActivity();
    if (!run && !isStarting) return this.errorState ?? createFinishedState(this.result, staleReason);
    const isFromThisRun = !staleReason && this.result?.freshness === run?.context.freshness;
    return createRunningState(run?.step ?? 'Starting', isFromThisRun ? this.result : undefined);
  }
}
