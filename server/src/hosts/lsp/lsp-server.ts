// The entry point of the language server: declares its capabilities and routes each LSP message to a handler.
import v8 from 'node:v8';
import {
  CodeActionKind,
  createConnection,
  ErrorCodes,
  LSPErrorCodes,
  MarkupKind,
  RequestType,
  ResponseError,
  TextDocumentSyncKind,
  type Connection,
  type InitializeParams,
  type InitializeResult,
} from 'vscode-languageserver/node';
import { EDITOR_ADVICE_ARGUMENT, forkWorker } from '../../execution/process/fork-worker';
import { serializeVerification } from '../../features/live/tree-serialization';
import { useEditorAdvice } from '../../model/advice';
import { errorMessage, InputError } from '../../model/errors';
import { checkBase, queryBaseBranches, COMMAND_HANDLERS } from './commands/command-handlers';
import { EditorConnection } from './editor/editor-connection';
import { WorkerClient } from './worker-client';
import { provideExtractActions } from './providers/extract-actions';
import { createChangeCoverage } from './providers/change-coverage';
import { type HoverOptions, provideHoverText } from './providers/hover';
import { provideUnmarkActions } from './providers/mutant-actions';
import { provideCodeLenses } from './providers/code-lenses';
import { MARKDOWN, PLAIN_TEXT } from '../../report/markup';
import { createOverview } from './providers/result-overview';
import type { CustomRequests, ServerCommand } from './protocol';
import { provideQuickFixes } from './providers/quick-fixes';
import { createReportDocument } from './providers/report-document';
import { RepositoryRegistry } from './repository/repository-registry';
import type { ServerContext } from './server-context';
import { createMutantDiff } from './providers/mutant-diff';
import { EditorWorkspace } from './editor/editor-workspace';

function createRequestType<Method extends keyof CustomRequests>(method: Method) {
  return new RequestType<CustomRequests[Method]['params'], CustomRequests[Method]['result'], void>(method);
}

/** Serves LSP on standard input and output until the editor sends `exit` or goes away. */
export function serve(): void {
  // The server does little work and lives long. The editor starts it, so it cannot be given these flags.
  v8.setFlagsFromString('--optimize-for-size --semi-space-growth-factor=1');
  const connection = createConnection(process.stdin, process.stdout);
  const workspace = new EditorWorkspace(connection);

  connection.onInitialize((params): InitializeResult => {
    const editor = new EditorConnection(connection, params);
    if (editor.hasVerdictUi) useEditorAdvice();
    const worker = new WorkerClient(() => forkWorker(editor.hasVerdictUi ? [EDITOR_ADVICE_ARGUMENT] : []));
    const dependencies = { editor, workspace, worker };
    const server = { ...dependencies, repositories: new RepositoryRegistry(dependencies) };
    registerWorkspaceHandlers(connection, server, params);
    registerDocumentHandlers(connection, server);
    registerStandardRequests(connection, server);
    registerCustomRequests(connection, server);
    registerShutdownHandlers(connection, server);
    return {
      serverInfo: { name: 'verdict' },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
        hoverProvider: true,
        codeLensProvider: {},
        codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix, CodeActionKind.RefactorExtract] },
        workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
        ...(!editor.hasVerdictUi && { executeCommandProvider: { commands: Object.keys(COMMAND_HANDLERS) } }),
      },
    };
  });
  connection.listen();
}

function registerWorkspaceHandlers(
  connection: Connection,
  { editor, workspace, repositories }: ServerContext,
  params: InitializeParams,
) {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- An editor without workspace folders sends only `rootUri`.
  const { rootUri, workspaceFolders } = params;
  const folders = workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : []);
  for (const { uri } of folders) workspace.addFolder(uri);

  connection.onDidChangeConfiguration(({ settings }) => {
    editor.updatePushedSettings(settings);
    void repositories.applySettings();
  });
  connection.onInitialized(() => {
    void repositories.applySettings();
    if (!editor.capabilities.workspace?.workspaceFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      for (const { uri } of removed) workspace.removeFolder(uri);
      for (const { uri } of added) workspace.addFolder(uri);
      if (removed.length > 0) repositories.closeOutsideWorkspace();
      if (added.length > 0) void repositories.applySettings();
    });
  });
}

function registerDocumentHandlers(
  connection: Connection,
  { workspace: { documents }, repositories }: ServerContext,
) {
  const justOpened = new Set<string>();
  documents.onDidOpen(({ document }) => justOpened.add(document.uri));
  documents.onDidChangeContent(({ document: { uri } }) => {
    // This event also fires right after a document is opened, which is not an edit.
    repositories.handleFileEvent(uri, justOpened.delete(uri) ? 'opened-or-closed' : 'edited');
  });
  documents.onDidClose(({ document }) => repositories.handleFileEvent(document.uri, 'opened-or-closed'));
  documents.onDidSave(({ document }) => void repositories.handleSave(document.uri));
  connection.onDidChangeWatchedFiles(({ changes }) => {
    for (const { uri } of changes) repositories.handleFileEvent(uri, 'written');
  });
}

function registerStandardRequests(connection: Connection, server: ServerContext) {
  const { editor, worker, repositories } = server;

  connection.onExecuteCommand(async ({ command, arguments: args }, token) => {
    if (!Object.hasOwn(COMMAND_HANDLERS, command)) {
      throw new ResponseError(ErrorCodes.InvalidParams, `Verdict has no command ${command}.`);
    }
    try {
      return (await COMMAND_HANDLERS[command as ServerCommand](server, args?.[0], token)) ?? null;
    } catch (error) {
      throw error instanceof InputError
        ? new ResponseError(LSPErrorCodes.RequestFailed, error.message)
        : error;
    }
  });

  connection.onHover(async ({ textDocument, position }) => {
    const located = repositories.findContaining(textDocument.uri);
    if (!located?.repository.result) return null;
    const { result } = located.repository;
    const isPlainText =
      editor.capabilities.textDocument?.hover?.contentFormat?.includes(MarkupKind.Markdown) === false;
    const options: HoverOptions = {
      markup: isPlainText ? PLAIN_TEXT : MARKDOWN,
      showsDiagnosticMessages: editor.hasVerdictUi,
      hasCommandLinks: editor.hasVerdictUi && !isPlainText,
      createTestBrief: (gap) =>
        worker
          .runJob('createTestBrief', { verification: serializeVerification(result.verification), gap })
          .catch(() => undefined),
    };
    const value = await provideHoverText(result, located.file, position, options);
    return value
      ? { contents: { kind: isPlainText ? MarkupKind.PlainText : MarkupKind.Markdown, value } }
      : null;
  });

  connection.onCodeAction(async (params) => {
    const located = repositories.findContaining(params.textDocument.uri);
    const wantsFixes = params.context.only?.includes(CodeActionKind.QuickFix) ?? true;
    const fixes =
      wantsFixes && located
        ? await provideQuickFixes(server, located.repository, located.file, params.range)
        : [];
    const result = wantsFixes && located?.repository.result;
    const unmarks = result ? provideUnmarkActions(result, located.file, params.range) : [];
    return [...fixes, ...unmarks, ...provideExtractActions(params)];
  });

  connection.onCodeLens(({ textDocument }) => {
    const { repository, file = '' } = repositories.findContaining(textDocument.uri) ?? {};
    return repository?.result && repository.view.getDisplayOptions().codeLens
      ? provideCodeLenses(repository.result, file)
      : [];
  });
}

function registerCustomRequests(connection: Connection, server: ServerContext) {
  const { repositories } = server;
  connection.onRequest(createRequestType('verdict/report'), ({ root }) => {
    const result = repositories.get(root)?.result;
    return result ? createReportDocument(result) : null;
  });
  connection.onRequest(createRequestType('verdict/overview'), ({ root }) => {
    const repository = repositories.get(root);
    return repository?.result ? createOverview(repository.result, repository.view.getDisplayOptions()) : null;
  });
  connection.onRequest(createRequestType('verdict/mutant'), ({ uri, id }) => {
    const located = repositories.findContaining(uri);
    return located?.repository.result ? createMutantDiff(located.repository.result, located.file, id) : null;
  });
  connection.onRequest(createRequestType('verdict/bases'), ({ uri }) =>
    queryBaseBranches(server, uri).catch(() => null),
  );
  connection.onRequest(createRequestType('verdict/checkBase'), ({ uri, base }) =>
    checkBase(server, uri, base).then(() => null, errorMessage),
  );
  connection.onRequest(createRequestType('verdict/coverage'), ({ root }) => {
    const result = repositories.get(root)?.result;
    return result ? createChangeCoverage(result) : null;
  });
}

/** On `exit`, a closed input or a dead editor, the LSP library ends this process at once, and the worker then ends too. */
function registerShutdownHandlers(connection: Connection, { worker, repositories }: ServerContext) {
  const close = (): Promise<void> => {
    repositories.close();
    return worker.close();
  };
  connection.onShutdown(close);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () => void close().then(() => process.exit(1)));
  }
}
