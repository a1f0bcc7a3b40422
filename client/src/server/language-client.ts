// Creates the LSP client. This file is a separate bundle that is loaded when the server first starts,
// because loading vscode-languageclient would take most of the activation time.
import * as vscode from 'vscode';
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  RevealOutputChannelOn,
  TransportKind,
} from 'vscode-languageclient/node';
import type { InitializationOptions, ServerCommand } from '../../../server/src/hosts/lsp/protocol';

export interface LanguageClientSetup {
  module: string;
  env: NodeJS.ProcessEnv;
  log: vscode.LogOutputChannel;
  /** What to add to the `verdict` section of the settings. */
  getExtraSettings(scope: vscode.Uri | undefined): Promise<object>;
  onDiagnostics(): void;
  onClosed(): void;
}

/** Logs errors without the library's pop-ups, of which one crash would cause several. */
class QuietLanguageClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** The client never restarts its server. crash-recovery.ts does that, with a new client. */
export function createClient(options: LanguageClientSetup): LanguageClient {
  const { module, env, log } = options;
  return new QuietLanguageClient(
    'verdict',
    'Verdict',
    // The transport adds `--stdio`.
    { module, args: ['lsp'], transport: TransportKind.stdio, options: { env } },
    {
      // Any file can be part of a change.
      documentSelector: [{ scheme: 'file' }],
      initializationOptions: { hasVerdictUi: true } satisfies InitializationOptions,
      markdown: { isTrusted: { enabledCommands: ['verdict.unmarkEquivalent' satisfies ServerCommand] } },
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed() {
          options.onClosed();
          return { action: CloseAction.DoNotRestart, message: 'The language server stopped.' };
        },
      },
      middleware: {
        handleDiagnostics(uri, diagnostics, next) {
          next(uri, diagnostics);
          options.onDiagnostics();
        },
        workspace: {
          async configuration(params, token, next) {
            const sections = await next(params, token);
            if (!Array.isArray(sections)) return sections;
            return Promise.all(
              params.items.map(async ({ section, scopeUri }, index): Promise<unknown> => {
                if (section !== 'verdict') return sections[index];
                const extraSettings = await options.getExtraSettings(
                  scopeUri ? vscode.Uri.parse(scopeUri) : undefined,
                );
                return Object.assign({}, sections[index], extraSettings);
              }),
            );
          },
        },
      },
    },
  );
}
