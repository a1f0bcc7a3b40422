// Sends requests and notifications to the editor, with a fallback for each capability that an editor may lack.
import {
  CodeLensRefreshRequest,
  DidChangeWatchedFilesNotification,
  LSPErrorCodes,
  MessageType,
  ResponseError,
  ShowMessageNotification,
  type CancellationToken,
  type ClientCapabilities,
  type Connection,
  type Diagnostic,
  type Disposable,
  type InitializeParams,
  type Location,
  type WorkDoneProgressServerReporter,
  type WorkspaceEdit,
} from 'vscode-languageserver/node';
import { InputError, errorMessage } from '../../../model/errors';
import type { TaskContext } from '../../../model/verification';
import type { InitializationOptions, CustomNotifications } from '../protocol';
import { parseEditorSettings, type EditorSettings } from './editor-settings';

export class EditorConnection {
  readonly capabilities: ClientCapabilities;
  readonly hasVerdictUi: boolean;
  /** The settings that the editor sent by itself, at initialization or in `workspace/didChangeConfiguration`. */
  private pushedSettings: unknown;
  private readonly runningCommands = new Map<AbortController, Promise<unknown>>();

  constructor(
    private readonly connection: Connection,
    params: InitializeParams,
  ) {
    const options = params.initializationOptions as InitializationOptions | null | undefined;
    this.capabilities = params.capabilities;
    this.hasVerdictUi = options?.hasVerdictUi === true;
    this.pushedSettings = options;
  }

  updatePushedSettings(settings: unknown): void {
    if (settings instanceof Object && 'verdict' in settings) this.pushedSettings = settings.verdict;
  }

  async getSettings(scopeUri: string): Promise<EditorSettings> {
    const pulledSettings: unknown = this.capabilities.workspace?.configuration
      ? await this.connection.workspace.getConfiguration({ scopeUri, section: 'verdict' })
      : undefined;
    return parseEditorSettings(Object.assign({}, this.pushedSettings, pulledSettings));
  }

  /**
   * Returns undefined if the editor cannot watch files. A repository may extend beyond the workspace, so the
   * pattern is relative to `baseUri` if the editor supports that.
   */
  async registerFileWatcher(baseUri: string): Promise<Disposable | undefined> {
    const capability = this.capabilities.workspace?.didChangeWatchedFiles;
    if (!capability?.dynamicRegistration) return undefined;
    const globPattern = capability.relativePatternSupport ? { baseUri, pattern: '**/*' } : '**/*';
    try {
      return await this.connection.client.register(DidChangeWatchedFilesNotification.type, {
        watchers: [{ globPattern }],
      });
    } catch (error) {
      this.log(`The editor watches no files, so the server does: ${errorMessage(error)}`);
      return undefined;
    }
  }

  /** An editor may refuse a progress bar; the run goes on without one. */
  async createProgress(): Promise<WorkDoneProgressServerReporter | undefined> {
    if (this.hasVerdictUi) return undefined;
    return this.connection.window.createWorkDoneProgress().catch(() => undefined);
  }

  /** Runs a command's work under a progress bar. Cancelling the request or the bar aborts the work. */
  async runWithProgress<T>(
    title: string,
    token: CancellationToken,
    work: (task: TaskContext) => Promise<T>,
  ): Promise<T> {
    const bar = await this.createProgress();
    const controller = new AbortController();
    bar?.begin(title, undefined, undefined, true);
    token.onCancellationRequested(() => controller.abort());
    bar?.token.onCancellationRequested(() => controller.abort());
    const onProgress = (message: string): void =>
      bar ? bar.report(message) : this.notify('verdict/step', { message });
    const running = work({ signal: controller.signal, onProgress, onLog: (text) => this.log(text) });
    const ended = running.catch(() => undefined);
    this.runningCommands.set(controller, ended);
    try {
      return await running;
    } catch (error) {
      if (controller.signal.aborted) throw new ResponseError(LSPErrorCodes.RequestCancelled, 'Cancelled.');
      throw error;
    } finally {
      this.runningCommands.delete(controller);
      bar?.done();
    }
  }

  /** Settles when the commands' processes have ended. */
  async cancelCommands(): Promise<void> {
    for (const controller of this.runningCommands.keys()) controller.abort();
    await Promise.all(this.runningCommands.values());
  }

  /** Applies the edit as one undo step, and then shows `reveal` if the editor can. */
  async applyEdit(label: string, edit: WorkspaceEdit, reveal: Location): Promise<void> {
    const { applied, failureReason } = await this.connection.workspace.applyEdit({ label, edit });
    if (!applied) throw new InputError(`The editor did not apply the edit. ${failureReason ?? ''}`.trim());
    if (this.capabilities.window?.showDocument?.support) {
      await this.connection.window.showDocument({
        uri: reveal.uri,
        takeFocus: true,
        selection: reveal.range,
      });
    }
  }

  showMessage(text: string, type: MessageType = MessageType.Info): void {
    const message = `Verdict: ${text}`;
    this.sendIgnoringErrors(() =>
      this.connection.sendNotification(ShowMessageNotification.type, { type, message }),
    );
  }

  notify<Method extends keyof CustomNotifications>(
    method: Method,
    params: CustomNotifications[Method],
  ): void {
    this.sendIgnoringErrors(() => this.connection.sendNotification(method, params));
  }

  publishDiagnostics(uri: string, diagnostics: Diagnostic[]): void {
    this.sendIgnoringErrors(() => this.connection.sendDiagnostics({ uri, diagnostics }));
  }

  refreshCodeLenses(): void {
    if (this.capabilities.workspace?.codeLens?.refreshSupport) {
      this.sendIgnoringErrors(() => this.connection.sendRequest(CodeLensRefreshRequest.type));
    }
  }

  log(text: string): void {
    this.connection.console.info(text.trimEnd());
  }

  /** Sending fails only when the editor has gone, and the closed connection then ends the server. */
  private sendIgnoringErrors(send: () => Promise<void>): void {
    Promise.resolve()
      .then(send)
      .catch(() => undefined);
  }
}
