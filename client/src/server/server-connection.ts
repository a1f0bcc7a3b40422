// Owns the language server: starts it when first needed, sends it requests and relays its notifications.
// The server never starts in an untrusted workspace.
import { createRequire } from 'node:module';
import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import type {
  CustomNotifications,
  CustomRequests,
  RestoreResultCommand,
  ServerCommand,
  VerifyOnSave,
} from '../../../server/src/hosts/lsp/protocol';
import { errorMessage } from '../../../server/src/model/errors';
import type * as LanguageClientModule from './language-client';
import type { PythonExtension } from './python-extension';
import { buildPathVariable } from './path-variable';

/** A server is `outdated` when it was stopped so that another can start with a new PATH. */
export type ServerStopReason = 'crashed' | 'outdated';

export class ServerConnection {
  private client: LanguageClient | undefined;
  private startPromise: Promise<LanguageClient> | undefined;
  private launchEnv: NodeJS.ProcessEnv = {};
  private starting = false;
  private readonly notificationEmitters: {
    [Method in keyof CustomNotifications]: vscode.EventEmitter<CustomNotifications[Method]>;
  } = {
    'verdict/status': new vscode.EventEmitter(),
    'verdict/marks': new vscode.EventEmitter(),
    'verdict/step': new vscode.EventEmitter(),
  };
  private readonly startingChanged = new vscode.EventEmitter<void>();
  private readonly diagnosticsChanged = new vscode.EventEmitter<void>();
  private readonly stopped = new vscode.EventEmitter<ServerStopReason>();
  readonly onDidChangeStarting = this.startingChanged.event;
  readonly onDidChangeDiagnostics = this.diagnosticsChanged.event;
  /** The stopped server's results are lost: the next server starts without any. */
  readonly onDidStop = this.stopped.event;

  constructor(
    private readonly module: string,
    private readonly log: vscode.LogOutputChannel,
    private readonly python: PythonExtension,
  ) {}

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  /** True from when a command has to start the server until the server has accepted that command. */
  get isStarting(): boolean {
    return this.starting;
  }

  onNotification<Method extends keyof CustomNotifications>(
    method: Method,
    listener: (params: CustomNotifications[Method]) => void,
  ): vscode.Disposable {
    return this.notificationEmitters[method].event(listener);
  }

  async executeCommand(
    command: ServerCommand | RestoreResultCommand,
    argument?: unknown,
    token?: vscode.CancellationToken,
  ): Promise<unknown> {
    this.setStarting(!this.isRunning);
    try {
      const client = await this.start();
      const params = { command, arguments: argument ? [argument] : [] };
      if (!token) return await client.sendRequest('workspace/executeCommand', params);
      this.setStarting(false);
      return await client.sendRequest('workspace/executeCommand', params, token);
    } finally {
      this.setStarting(false);
    }
  }

  /** Null when no server runs, since there is then no result to ask about. */
  async sendRequest<Method extends keyof CustomRequests>(
    method: Method,
    params: CustomRequests[Method]['params'],
  ): Promise<CustomRequests[Method]['result']> {
    return this.client?.isRunning() ? this.client.sendRequest(method, params) : null;
  }

  async start(): Promise<LanguageClient> {
    if (!vscode.workspace.isTrusted) throw new Error('The workspace is not trusted.');
    this.startPromise ??= this.launch();
    return this.startPromise;
  }

  /** With `verifyOnSave: always` the server must be listening before any command. */
  startIfAlwaysVerifyOnSave(): void {
    const needed = vscode.workspace.workspaceFolders?.some(
      (folder) =>
        vscode.workspace.getConfiguration('verdict', folder).get<VerifyOnSave>('verifyOnSave') === 'always',
    );
    if (needed && vscode.workspace.isTrusted) this.start().catch(this.logError);
  }

  watchSettings(): vscode.Disposable {
    const onChange = () => void this.applySettings().catch(this.logError);
    this.startIfAlwaysVerifyOnSave();
    return vscode.Disposable.from(
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('verdict') || event.affectsConfiguration('git.path')) onChange();
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(onChange),
      vscode.workspace.onDidGrantWorkspaceTrust(onChange),
      this.python.onDidChange(onChange),
    );
  }

  async stop(): Promise<void> {
    const client = await this.startPromise?.catch(() => undefined);
    this.forgetClient();
    // The library kills a server that is late to answer.
    if (client?.isRunning()) await client.stop().catch(this.logError);
  }

  private async applySettings(): Promise<void> {
    const client = await this.startPromise;
    if (!client) this.startIfAlwaysVerifyOnSave();
    if (!client?.isRunning()) return;
    const isPathUnchanged = JSON.stringify(buildPathVariable()) === JSON.stringify(this.launchEnv);
    if (isPathUnchanged) {
      return client.sendNotification('workspace/didChangeConfiguration', { settings: null });
    }
    await this.stop();
    this.stopped.fire('outdated');
  }

  private async launch(): Promise<LanguageClient> {
    const { createClient } = createRequire(import.meta.url)(
      './language-client.cjs',
    ) as typeof LanguageClientModule;
    const handleCrash = () => {
      if (this.client !== client) return;
      this.forgetClient();
      this.stopped.fire('crashed');
    };
    this.launchEnv = buildPathVariable();
    const client = createClient({
      module: this.module,
      env: this.launchEnv,
      log: this.log,
      getExtraSettings: (scope) => this.python.getInterpreterSettings(scope),
      onDiagnostics: () => this.diagnosticsChanged.fire(),
      onClosed: handleCrash,
    });
    this.client = client;
    // A server that is being stopped reports "idle". That is dropped, or it would look as if the user had cancelled.
    for (const [method, emitter] of Object.entries(this.notificationEmitters)) {
      client.onNotification(method, (params: unknown) => {
        if (this.client === client) emitter.fire(params as never);
      });
    }
    try {
      await client.start();
      return client;
    } catch (error) {
      handleCrash();
      throw error;
    }
  }

  private forgetClient(): void {
    this.client = undefined;
    this.startPromise = undefined;
  }

  private setStarting(starting: boolean): void {
    if (starting === this.starting) return;
    this.starting = starting;
    this.startingChanged.fire();
  }

  private readonly logError = (error: unknown) => this.log.error(errorMessage(error));
}
