// Tracks whether the result of one run still describes the files. A file event only triggers a comparison with
// the verified contents, because watchers report late and twice, and an edit that is undone changes nothing.
import { createHash } from 'node:crypto';
import path from 'node:path';
import { tryStat } from '../../../workspace/files/disk-paths';
import { createDiskTree } from '../../../workspace/files/disk-tree';
import { getFlagPath, readFlag } from '../../../workspace/store/flag-store';
import {
  type FingerprintDifference,
  compareFingerprints,
  listDifferingFiles,
  fingerprintFlag,
  type ChangeFingerprint,
} from '../../../features/live/change-fingerprint';
import type { VerificationUpdate } from '../../../features/live/worker-jobs';
import { SIZE_LIMITS } from '../../../model/change';
import { isInsideFolder } from '../../../model/project-files';
import type { ChangeSource, LocalVerification } from '../../../model/verification';
import { isSameText } from '../repository/line-map';
import { readSavedText } from '../editor/document-files';

export type LiveMode = Exclude<ChangeSource, { kind: 'patch' }>;

/** The repository at one moment. */
export interface RepositoryFingerprint {
  mode: LiveMode;
  change: ChangeFingerprint;
  /** Set when the index is verified. The working tree may differ from the index from the start. */
  workingTree?: ChangeFingerprint;
}

export class FreshnessTracker {
  /** How the change differed from the verified one at the last comparison. */
  difference: FingerprintDifference | undefined;
  /** Names a file of the working tree that was written after the index was verified. */
  workingTreeChangeReason: string | undefined;
  /**
   * A change that no later comparison can rule out: files changed while they were being copied or tested, or in a
   * way that a fingerprint does not show.
   */
  changeDuringRun: FingerprintDifference | undefined;
  /** The files that the suite was seen to use, whatever their names suggest. Empty until the run has ended. */
  usedFiles: ReadonlySet<string> = new Set();
  environment: VerificationUpdate['environment'];
  /** The day on which the run began. */
  readonly day = new Date().toDateString();
  private readonly touchedFiles = new Set<string>();
  /** The digest of each file at its last write during the run. */
  private readonly digestsDuringRun = new Map<string, string>();

  constructor(
    private readonly root: string,
    public fingerprint: RepositoryFingerprint,
  ) {}

  get isStaged(): boolean {
    return this.fingerprint.mode.kind === 'staged';
  }

  /** Considers the files on disk only, not unsaved buffers. */
  get isFresh(): boolean {
    return !this.difference && !this.changeDuringRun && !this.workingTreeChangeReason;
  }

  markTouched(file: string): void {
    this.touchedFiles.add(file);
  }

  /** A fingerprint cannot show a write inside a changed submodule or to a huge file, so the event itself counts. */
  markWritten(file: string): void {
    const isInOpaqueEntry = this.fingerprint.change.files.some(
      ({ path, isOpaque, affectsVerdict }) =>
        isOpaque && affectsVerdict && (file === path || isInsideFolder(file, path)),
    );
    if (isInOpaqueEntry && !this.isStaged) this.markChanged(file);
  }

  /**
   * A write can be undone before a comparison sees it. If a file had two contents during the run, one of them was not
   * the verified one. An empty file does not count, since most programs empty a file to write it.
   */
  markWrittenDuringRun(file: string): void {
    const absolute = path.join(this.root, file);
    const text = (tryStat(absolute)?.size ?? 0) <= SIZE_LIMITS.sourceBytes && readSavedText(absolute);
    if (!text) return;
    const digest = createHash('sha1').update(text).digest('hex');
    if ((this.digestsDuringRun.get(file) ?? digest) !== digest) this.markChanged(file);
    this.digestsDuringRun.set(file, digest);
  }

  /** Makes the result stale until the next run. */
  markChanged(file: string, isDataOnly = true): void {
    if (this.changeDuringRun?.isDataOnly === false) return;
    this.changeDuringRun = { reason: `${file} has changed since it was verified.`, isDataOnly };
  }

  compare(now: RepositoryFingerprint, isRunning: boolean): void {
    const { mode, change, workingTree } = this.fingerprint;
    this.difference =
      JSON.stringify(mode) === JSON.stringify(now.mode)
        ? compareFingerprints(change, now.change, this.usedFiles)
        : { reason: 'Another change is being verified.', isDataOnly: false };
    const [changedFile] =
      workingTree && now.workingTree
        ? listDifferingFiles(workingTree, now.workingTree, ({ kind }) => kind !== 'neutral')
        : [];
    this.workingTreeChangeReason =
      changedFile && `${changedFile.path} has changed since the index was verified.`;
    if (!isRunning || this.changeDuringRun?.isDataOnly === false) return;
    if (this.difference) {
      this.changeDuringRun = this.difference;
    } else if (this.workingTreeChangeReason) {
      this.changeDuringRun = { reason: this.workingTreeChangeReason, isDataOnly: false };
    }
  }

  /** Updates the fingerprint for a flag that Verdict wrote or removed, because the result accounts for that. */
  acceptOwnFlag(id: string): void {
    const { change } = this.fingerprint;
    const flag = readFlag(createDiskTree(this.root), id);
    const others = Object.entries(change.flags).filter(([file]) => file !== getFlagPath(id));
    const flags = { ...Object.fromEntries(others), ...(flag && fingerprintFlag(flag)) };
    this.fingerprint = { ...this.fingerprint, change: { ...change, flags } };
  }

  /** Why the result is out of date, or undefined while it is not. */
  getStaleReason({ files }: LocalVerification, unsaved: string[]): string | undefined {
    const isWritten = ({ file, text }: LocalVerification['files'][number]): boolean =>
      this.touchedFiles.has(file) &&
      !this.isStaged &&
      differsFromVerified(readSavedText(path.join(this.root, file)), text);
    const writtenFile = files.find(isWritten);
    // A buffer may differ from the index from the start, so only a later edit makes a staged result stale.
    const unsavedFile = unsaved.find((file) => !this.isStaged || this.touchedFiles.has(file));
    return (
      (writtenFile && `${writtenFile.file} has changed since it was verified.`) ??
      this.difference?.reason ??
      this.workingTreeChangeReason ??
      this.changeDuringRun?.reason ??
      (unsavedFile && `${unsavedFile} has unsaved changes.`)
    );
  }
}

/** A file that is not UTF-8 cannot be compared here, and is left to the next check for changes. */
const differsFromVerified = (onDisk: string | undefined, verified: string): boolean =>
  !isSameText(onDisk, verified) && !onDisk?.includes('\uFFFD');
