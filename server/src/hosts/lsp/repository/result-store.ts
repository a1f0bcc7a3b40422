// Keeps a repository's last result in the cache folder, so that it can be shown again after the editor restarts.
import fs from 'node:fs';
import path from 'node:path';
import { CacheFile } from '../../../execution/cache-file';
import { getSlotFolder, openCacheFolder } from '../../../execution/isolation/cache-slots';
import {
  deserializeTree,
  type SerializedTree,
  serializeTree,
} from '../../../features/live/tree-serialization';
import type { VerificationUpdate } from '../../../features/live/worker-jobs';
import { FreshnessTracker, type RepositoryFingerprint } from '../change-tracking/freshness-tracker';
import type { WorkerClient } from '../worker-client';
import { EditorResult } from './editor-result';
import type { RepositoryView } from './repository-view';

interface StoredResult extends Pick<VerificationUpdate, 'snapshot' | 'texts' | 'environment'> {
  day: string;
  /** The file or folder whose editor settings applied. */
  scopeUri: string;
  fingerprint: RepositoryFingerprint;
  project: SerializedTree;
  usedFiles: ReadonlySet<string>;
}

const RESTORED_NOTE =
  'This result is from earlier today. The change is still the same, so no test was run again.';

/** Whether every change that would make the result wrong can be seen later. */
function canBeCheckedLater({ stage, freshness, verification }: EditorResult): boolean {
  // These may be fixed outside the repository, and no run has recorded the installed packages.
  const dependsOnSetup = ['no-runner', 'imports'].includes(verification.report.reasonCode);
  const hasOpaqueFile = freshness.fingerprint.change.files.some(
    (file) => file.isOpaque && file.affectsVerdict,
  );
  return stage === 'complete' && freshness.isFresh && !dependsOnSetup && !hasOpaqueFile;
}

export class ResultStore {
  private written: EditorResult | undefined;

  constructor(
    private readonly root: string,
    private readonly worker: WorkerClient,
  ) {}

  clear(): void {
    this.openFile()?.write(undefined);
  }

  /** Does nothing for a result that is stored already, or that cannot be stored. */
  write(result: EditorResult, scopeUri: string): void {
    if (result === this.written || !canBeCheckedLater(result)) return;
    this.written = result;
    const { project, ...snapshot } = result.snapshot;
    const { fingerprint, usedFiles, environment, day } = result.freshness;
    this.openFile()?.write({
      day,
      scopeUri,
      fingerprint,
      snapshot,
      project: serializeTree(project),
      texts: result.verifiedTexts,
      usedFiles,
      environment,
    });
  }

  /** Undefined unless it is today's, and its environment is unchanged. The caller compares its fingerprint. */
  async read(
    view: RepositoryView,
    signal: AbortSignal,
  ): Promise<{ result: EditorResult; scopeUri: string } | undefined> {
    const { root, worker } = this;
    const stored = this.openFile()?.read();
    if (stored?.day !== new Date().toDateString()) return undefined;
    const { fingerprint, usedFiles, environment, scopeUri, texts } = stored;
    if (environment) {
      const digest = await worker.runJob('digestEnvironment', { root, used: environment.used }, { signal });
      if (digest !== environment.digest) return undefined;
    }
    const freshness = Object.assign(new FreshnessTracker(root, fingerprint), { usedFiles, environment });
    const notes = [...new Set([RESTORED_NOTE, ...stored.snapshot.notes])];
    const snapshot = { ...stored.snapshot, notes, project: deserializeTree(stored.project) };
    return {
      result: new EditorResult(view.createRunContext(freshness), snapshot, texts, 'complete'),
      scopeUri,
    };
  }

  /** Undefined if there can be no cache folder. A verification reports that. */
  private openFile(): CacheFile<StoredResult | undefined> | undefined {
    try {
      const folder = getSlotFolder(openCacheFolder(), this.root, 0);
      fs.mkdirSync(folder, { recursive: true });
      return new CacheFile(path.join(folder, 'editor-result'));
    } catch {
      return undefined;
    }
  }
}
