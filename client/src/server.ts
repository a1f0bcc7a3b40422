import * as vscode from 'vscode';
import {
  ExecuteCommandRequest,
  LanguageClient,
  RevealOutputChannelOn,
  State,
  TransportKind,
  type Disposable,
} from 'vscode-languageclient/node';
import type {
  InitializationOptions,
  Notifications,
  Requests,
  ServerCommand,
  VerifyOnSave,
} from '../../server/src/lsp/protocol';

/** The language server. It starts when first needed, and never in an untrusted workspace. */
export class Server {
  private readonly client: LanguageClient;
  private starting = false;
  private stopping = false;
  private readonly startingChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeStarting = this.startingChanged.event;

  constructor(
    module: string,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.client = new LanguageClient(
      'verdict',
      'Verdict',
      // The transport adds `--stdio`.
      { module, args: ['lsp'], transport: TransportKind.stdio },
      {
        // Any file can be part of a change.
        documentSelector: [{ scheme: 'file' }],
        initializationOptions: { hasVerdictUi: true } satisfies InitializationOptions,
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    this.onDidCrash(() => this.client.diagnostics?.clear());
  }

  get isRunning(): boolean {
    return this.client.isRunning();
  }

  /** From a command that has to start the server, until the server has taken that command up. */
  get isStarting(): boolean {
    return this.starting;
  }

  on<Method extends keyof Notifications>(
    method: Method,
    listener: (params: Notifications[Method]) => void,
  ): Disposable {
    return this.client.onNotification(method, listener);
  }

  /** The language client starts a new server, which knows nothing of the old one's results. */
  onDidCrash(listener: () => void): Disposable {
    return this.client.onDidChangeState(({ oldState, newState }) => {
      if (oldState === State.Running && newState === State.Stopped && !this.stopping) listener();
    });
  }

  async execute(
    command: ServerCommand,
    argument?: unknown,
    token?: vscode.CancellationToken,
  ): Promise<unknown> {
    this.setStarting(!this.isRunning);
    try {
      await this.start();
      if (token) this.setStarting(false);
      const given = argument ? [argument] : [];
      return await this.client.sendRequest(ExecuteCommandRequest.type, { command, arguments: given }, token);
    } finally {
      this.setStarting(false);
    }
  }

  async request<Method extends keyof Requests>(
    method: Method,
    params: Requests[Method]['params'],
  ): Promise<Requests[Method]['result']> {
    return this.isRunning ? this.client.sendRequest(method, params) : null;
  }

  /** With `verifyOnSave: always` the server must be listening before any command. */
  startWhenSavesNeedIt(): vscode.Disposable {
    const check = () => {
      const needed = vscode.workspace.workspaceFolders?.some(
        (folder) =>
          vscode.workspace.getConfiguration('verdict', folder).get<VerifyOnSave>('verifyOnSave') === 'always',
      );
      if (needed && vscode.workspace.isTrusted)
        this.start().catch((error: unknown) => this.log.error(String(error)));
    };
    check();
    return vscode.Disposable.from(
      vscode.workspace.onDidChangeConfiguration(check),
      vscode.workspace.onDidChangeWorkspaceFolders(check),
      vscode.workspace.onDidGrantWorkspaceTrust(check),
    );
  }

  async stop(): Promise<void> {
    this.stopping = true;
    if (this.isRunning) await this.client.stop();
  }

  private setStarting(starting: boolean): void {
    this.starting = starting;
    this.startingChanged.fire();
  }

  private async start(): Promise<void> {
    if (!vscode.workspace.isTrusted) throw new Error('The workspace is not trusted.');
    await this.client.start();
  }
}
