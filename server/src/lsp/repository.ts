import path from 'node:path';
import type { Disposable } from 'vscode-languageserver/node';
import type { StoredFlag } from '../contract/flag';
import { InputError, messageOf } from '../model/errors';
import type { Verification } from '../model/verification';
import { verify } from '../verify/verify';
import type { Editor } from './editor';
import { Freshness } from './freshness';
import type { RunState, Status } from './protocol';
import { Publisher } from './publisher';
import { Result } from './result';
import { Throttle } from './throttle';
import type { Workspace } from './workspace';

/** Long enough to gather a burst of keystrokes or file events, and too short to see. */
const REFRESH_DELAY_MS = 40;
/** Mutants may end by the hundred in a second, and each message makes the editor draw. */
const STREAM_INTERVAL_MS = 200;

export interface RunOptions {
  staged: boolean;
  /** Whose settings apply: a file or folder in the repository. */
  scopeUri: string;
  /** Someone asked for this run, and did not merely save. */
  asked: boolean;
}

/** A file may have been `edited`, in its buffer or on disk; or it was opened or closed, and is `shown` anew. */
export type Touch = 'edited' | 'shown';

interface Run {
  controller: AbortController;
  freshness: Freshness;
  step: string;
}

/** One repository: at most one run, and the newest result. */
export class Repository {
  result: Result | undefined;
  private run: Run | undefined;
  private failure: string | undefined;
  /** Settles when every run so far has ended its processes. */
  private ended = Promise.resolve();
  private readonly publisher: Publisher;
  private readonly watcher: Promise<Disposable | undefined>;
  private readonly editedUris = new Set<string>();
  private refreshTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly root: string,
    private readonly editor: Editor,
    private readonly workspace: Workspace,
  ) {
    this.publisher = new Publisher(editor);
    this.watcher = editor.watch(workspace.uriOf(root));
  }

  /** Starts a run, in place of any older one. */
  verify(options: RunOptions): void {
    this.run?.controller.abort();
    const freshness = new Freshness(this.workspace, options.staged);
    const run = { controller: new AbortController(), freshness, step: 'Starting' };
    this.run = run;
    this.failure = undefined;
    this.refresh();
    // The older run holds the shadow tree until it has ended.
    this.ended = this.ended.then(() => this.execute(run, options));
  }

  cancel(): void {
    this.run?.controller.abort();
    this.run = undefined;
    this.refresh();
  }

  /** Brings the verdict up to date with a flag that was just written. */
  flagged(flag: StoredFlag, scopeUri: string): void {
    if (!this.result) return;
    const { verification, freshness, complete } = this.result;
    freshness.accept(this.root, flag.storedIn);
    this.result = new Result(this.workspace, verification.withFlag(flag), freshness, complete);
    // A newer run may have read the flags already.
    if (this.run && this.run.freshness !== freshness)
      this.verify({ staged: this.run.freshness.staged, scopeUri, asked: false });
    else this.refresh();
  }

  touch(file: string, how: Touch): void {
    if (how === 'edited') {
      this.run?.freshness.suspect(file);
      this.result?.freshness.suspect(file);
    }
    if (this.result?.files.includes(file)) this.editedUris.add(this.result.uriOf(file));
    this.refreshTimer ??= setTimeout(() => this.refresh(), REFRESH_DELAY_MS);
  }

  async close(): Promise<void> {
    this.result = undefined;
    this.failure = undefined;
    this.cancel();
    await this.ended;
  }

  unwatch(): void {
    void this.watcher.then((watcher) => watcher?.dispose());
  }

  private async execute(run: Run, { staged, scopeUri, asked }: RunOptions): Promise<void> {
    const { signal } = run.controller;
    if (this.run !== run) return;
    const progress = await this.editor.progress();
    progress?.begin(`Verdict (${path.basename(this.root)})`, undefined, run.step, true);
    progress?.token.onCancellationRequested(() => {
      if (this.run === run) this.cancel();
    });
    const show = (verification: Verification, complete: boolean) => {
      if (this.run === run) this.result = new Result(this.workspace, verification, run.freshness, complete);
    };
    const stream = new Throttle(STREAM_INTERVAL_MS, () => {
      progress?.report(run.step);
      this.refresh();
    });

    try {
      const { mutation, overrides } = await this.editor.settings(scopeUri);
      signal.throwIfAborted();
      const mode = { kind: staged ? 'staged' : 'working-tree' } as const;
      const verification = await verify(
        { folder: this.root, mode, overrides, mutate: mutation, flakyCheck: false },
        {
          signal,
          onLog: (text) => this.editor.log(text),
          onProgress: (step) => {
            run.step = step;
            stream.request();
          },
          onPartial: (partial) => {
            // Coverage is the first news, and waits for nothing.
            if (this.result?.freshness !== run.freshness) stream.reset();
            show(partial, false);
            stream.request();
          },
        },
      );
      show(verification, true);
      this.editor.log(`[${verification.report.verdict}] ${verification.report.reason}`);
    } catch (error) {
      if (this.run === run) this.fail(error);
    }

    stream.reset();
    progress?.done();
    if (this.run !== run) return;
    this.run = undefined;
    const status = this.refresh();
    if (asked) this.editor.announce(status);
  }

  private fail(error: unknown): void {
    this.result = undefined;
    this.failure = messageOf(error);
    const isDefect = error instanceof Error && !(error instanceof InputError);
    this.editor.log((isDefect ? error.stack : undefined) ?? this.failure);
  }

  private refresh(): Status {
    clearTimeout(this.refreshTimer);
    this.refreshTimer = undefined;
    const staleReason = this.result?.staleReason();
    const status = { root: this.root, ...this.state(staleReason) };
    this.publisher.publish(status, this.result, staleReason !== undefined, this.editedUris);
    this.editedUris.clear();
    return status;
  }

  private state(staleReason: string | undefined): RunState {
    if (this.run) return { state: 'running', reason: this.run.step };
    if (this.failure !== undefined) return { state: 'error', reason: this.failure };
    if (staleReason) return { state: 'stale', reason: staleReason };
    if (!this.result?.complete) return { state: 'idle', reason: 'The last verification was cancelled.' };
    const { verdict, reason } = this.result.verification.report;
    return { state: 'done', verdict, reason, staged: this.result.freshness.staged };
  }
}
