// Runs one verification in the worker, under a progress bar, and turns each of its updates into an EditorResult.
import path from 'node:path';
import type { VerificationUpdate } from '../../../features/live/worker-jobs';
import { deserializeTree } from '../../../features/live/tree-serialization';
import type { ProjectTree } from '../../../model/change';
import type { VerifyRequest } from '../../../model/verification';
import { applyFlagEdit, type FlagEdit } from '../../../features/verify/verification-snapshot';
import type { ServerDependencies } from '../server-dependencies';
import { type EditorRunContext, EditorResult } from './editor-result';

export class VerificationRun {
  step = 'Starting';
  private readonly controller = new AbortController();
  /** Those made after the worker had read the stored flags. */
  readonly flagEdits: FlagEdit[] = [];
  private project: ProjectTree | undefined;

  constructor(
    readonly context: EditorRunContext,
    /** A command started the run, not a save. */
    readonly isUserRequested: boolean,
  ) {}

  abort(): void {
    this.controller.abort();
  }

  async execute(
    { editor, worker }: ServerDependencies,
    request: VerifyRequest,
    listener: { onProgress(partialResult?: EditorResult): void; onCancel(): void },
  ): Promise<EditorResult> {
    // The run does not wait for its progress bar.
    const progress = editor.createProgress().then((bar) => {
      bar?.begin(`Verdict (${path.basename(request.folder)})`, undefined, this.step, true);
      bar?.token.onCancellationRequested(() => listener.onCancel());
      return bar;
    });
    try {
      const finalUpdate = await worker.runJob('verify', request, {
        signal: this.controller.signal,
        onLog: (text) => editor.log(text),
        onUpdate: (update) => listener.onProgress(this.toResult(update)),
        onProgress: (step) => {
          this.step = step;
          void progress.then((bar) => bar?.report(step));
          listener.onProgress();
        },
      });
      this.context.freshness.usedFiles = new Set(finalUpdate.usedFiles);
      this.context.freshness.environment = finalUpdate.environment;
      return this.toResult(finalUpdate);
    } finally {
      void progress.then((bar) => bar?.done());
    }
  }

  private toResult({ snapshot, project, texts, stage }: VerificationUpdate): EditorResult {
    if (project) this.project = deserializeTree(project);
    if (!this.project) throw new Error('The worker did not send the candidate.');
    return new EditorResult(
      this.context,
      this.flagEdits.reduce(applyFlagEdit, { ...snapshot, project: this.project }),
      texts,
      stage,
    );
  }
}
