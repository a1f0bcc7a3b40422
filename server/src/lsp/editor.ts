import {
  DidChangeWatchedFilesNotification,
  MessageType,
  ShowMessageNotification,
  type ClientCapabilities,
  type Connection,
  type Diagnostic,
  type Disposable,
  type InitializeParams,
  type WorkDoneProgressServerReporter,
} from 'vscode-languageserver/node';
import { messageOf } from '../model/errors';
import type { InitializationOptions, Notifications, Status } from './protocol';
import { parseSettings, type Settings } from './settings';

/** The other end of the connection. Knows what it can do, and what to do where it cannot. */
export class Editor {
  readonly capabilities: ClientCapabilities;
  readonly hasVerdictUi: boolean;
  /** The settings that the editor volunteered: at the start, or in `workspace/didChangeConfiguration`. */
  private pushed: unknown;

  constructor(
    private readonly connection: Connection,
    params: InitializeParams,
  ) {
    const options = params.initializationOptions as InitializationOptions | null | undefined;
    this.capabilities = params.capabilities;
    this.hasVerdictUi = options?.hasVerdictUi === true;
    this.pushed = options;
  }

  settingsChanged(settings: unknown): void {
    if (settings instanceof Object && 'verdict' in settings) this.pushed = settings.verdict;
  }

  async settings(scopeUri: string): Promise<Settings> {
    const pulled: unknown = this.capabilities.workspace?.configuration
      ? await this.connection.workspace.getConfiguration({ scopeUri, section: 'verdict' })
      : undefined;
    return parseSettings(Object.assign({}, this.pushed, pulled));
  }

  /** The repository may reach beyond the workspace, so it is named where the editor allows that. */
  async watch(baseUri: string): Promise<Disposable | undefined> {
    const watching = this.capabilities.workspace?.didChangeWatchedFiles;
    if (!watching?.dynamicRegistration) return undefined;
    const globPattern = watching.relativePatternSupport ? { baseUri, pattern: '**/*' } : '**/*';
    try {
      return await this.connection.client.register(DidChangeWatchedFilesNotification.type, {
        watchers: [{ globPattern }],
      });
    } catch (error) {
      this.log(`Files that other programs write will not be noticed: ${messageOf(error)}`);
      return undefined;
    }
  }

  /** An editor may refuse a progress bar; the run goes on without one. */
  async progress(): Promise<WorkDoneProgressServerReporter | undefined> {
    if (this.hasVerdictUi) return undefined;
    return this.connection.window.createWorkDoneProgress().catch(() => undefined);
  }

  /** Tells the outcome to an editor that has no place for `verdict/status`. */
  announce(status: Status): void {
    if (this.hasVerdictUi) return;
    const type = status.state === 'error' ? MessageType.Error : MessageType.Info;
    const label = status.state === 'done' ? status.verdict : status.state;
    this.tell(`${label}. ${status.reason ?? ''}`, type);
  }

  tell(text: string, type: MessageType = MessageType.Info): void {
    const message = `Verdict: ${text}`;
    this.send(() => this.connection.sendNotification(ShowMessageNotification.type, { type, message }));
  }

  notify<Method extends keyof Notifications>(method: Method, params: Notifications[Method]): void {
    this.send(() => this.connection.sendNotification(method, params));
  }

  publish(uri: string, diagnostics: Diagnostic[]): void {
    this.send(() => this.connection.sendDiagnostics({ uri, diagnostics }));
  }

  log(text: string): void {
    this.connection.console.info(text.trimEnd());
  }

  /** A write fails only when the editor has gone, and the closed connection then ends the server. */
  private send(write: () => Promise<void>): void {
    Promise.resolve()
      .then(write)
      .catch(() => undefined);
  }
}
