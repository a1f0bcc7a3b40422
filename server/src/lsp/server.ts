import {
  CodeActionKind,
  createConnection,
  ErrorCodes,
  LSPErrorCodes,
  MarkupKind,
  RequestType,
  ResponseError,
  TextDocumentSyncKind,
  type CancellationToken,
  type Connection,
  type InitializeParams,
  type InitializeResult,
} from 'vscode-languageserver/node';
import { InputError } from '../model/errors';
import { diagnoseFunction } from './diagnose-function';
import { Editor } from './editor';
import { hoverText } from './hover';
import { markEquivalent } from './mark-equivalent';
import { MARKDOWN, PLAIN_TEXT } from './markup';
import type { Requests, ServerCommand } from './protocol';
import { quickFixes } from './quick-fixes';
import { reportDocument } from './report-document';
import { Repositories } from './repositories';
import { Workspace } from './workspace';
import { writeAllTests, writeTest } from './write-tests';

interface Server {
  connection: Connection;
  editor: Editor;
  workspace: Workspace;
  repositories: Repositories;
}

function requestType<Method extends keyof Requests>(method: Method) {
  return new RequestType<Requests[Method]['params'], Requests[Method]['result'], void>(method);
}

const uriIn = (argument: unknown) => (typeof argument === 'string' ? argument : undefined);

/** None waits for a verification to end: editors give up on a request long before a suite does. */
const COMMANDS: Record<
  ServerCommand,
  (server: Server, argument: unknown, token: CancellationToken) => unknown
> = {
  'verdict.verifyWorkingTree': ({ repositories }, argument) => repositories.verify(false, uriIn(argument)),
  'verdict.verifyStaged': ({ repositories }, argument) => repositories.verify(true, uriIn(argument)),
  'verdict.cancel': ({ editor, repositories }) => {
    void editor.cancelWork();
    return repositories.cancel();
  },
  'verdict.markEquivalent': ({ editor, repositories }, argument) =>
    markEquivalent(editor, repositories, argument),
  'verdict.writeTest': writeTest,
  'verdict.writeAllTests': (server, argument, token) => writeAllTests(server, uriIn(argument), token),
  'verdict.diagnoseFunction': diagnoseFunction,
};

/** Speaks LSP on standard input and output until the editor says `exit` or goes away. */
export function serve(): void {
  const connection = createConnection(process.stdin, process.stdout);
  const workspace = new Workspace(connection);

  connection.onInitialize((params): InitializeResult => {
    const editor = new Editor(connection, params);
    const server = { connection, editor, workspace, repositories: new Repositories(editor, workspace) };
    followFolders(server, params);
    followFiles(server);
    answerRequests(server);
    endRunsOnExit(server);
    return {
      serverInfo: { name: 'verdict' },
      capabilities: {
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
        hoverProvider: true,
        codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
        workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
        ...(!editor.hasVerdictUi && { executeCommandProvider: { commands: Object.keys(COMMANDS) } }),
      },
    };
  });
  connection.listen();
}

function followFolders({ connection, editor, workspace, repositories }: Server, params: InitializeParams) {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- All that an editor without workspace folders sends.
  const { rootUri, workspaceFolders } = params;
  for (const { uri } of workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : [])) workspace.addFolder(uri);

  connection.onDidChangeConfiguration(({ settings }) => editor.settingsChanged(settings));
  connection.onInitialized(() => {
    if (!editor.capabilities.workspace?.workspaceFolders) return;
    connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => {
      for (const { uri } of removed) workspace.removeFolder(uri);
      for (const { uri } of added) workspace.addFolder(uri);
      if (removed.length > 0) repositories.prune();
    });
  });
}

function followFiles({ connection, workspace: { documents }, repositories }: Server) {
  const opened = new Set<string>();
  documents.onDidOpen(({ document }) => opened.add(document.uri));
  documents.onDidChangeContent(({ document: { uri } }) => {
    // This event also follows each opening, which edits nothing.
    repositories.touch(uri, opened.delete(uri) ? 'shown' : 'edited');
  });
  documents.onDidClose(({ document }) => repositories.touch(document.uri, 'shown'));
  documents.onDidSave(({ document }) => void repositories.saved(document.uri));
  connection.onDidChangeWatchedFiles(({ changes }) => {
    for (const { uri } of changes) repositories.touch(uri, 'edited');
  });
}

function answerRequests(server: Server) {
  const { connection, editor, repositories } = server;

  connection.onExecuteCommand(async ({ command, arguments: given }, token) => {
    if (!Object.hasOwn(COMMANDS, command)) {
      throw new ResponseError(ErrorCodes.InvalidParams, `Verdict has no command ${command}.`);
    }
    try {
      return (await COMMANDS[command as ServerCommand](server, given?.[0], token)) ?? null;
    } catch (error) {
      throw error instanceof InputError
        ? new ResponseError(LSPErrorCodes.RequestFailed, error.message)
        : error;
    }
  });

  connection.onHover(({ textDocument, position }) => {
    const held = repositories.holding(textDocument.uri);
    if (!held?.repository.result) return null;
    const plain =
      editor.capabilities.textDocument?.hover?.contentFormat?.includes(MarkupKind.Markdown) === false;
    const style = { markup: plain ? PLAIN_TEXT : MARKDOWN, showsMessages: editor.hasVerdictUi };
    const value = hoverText(held.repository.result, held.file, position, style);
    return value ? { contents: { kind: plain ? MarkupKind.PlainText : MarkupKind.Markdown, value } } : null;
  });

  connection.onCodeAction(({ textDocument, range, context }) => {
    const held = repositories.holding(textDocument.uri);
    const wanted = context.only?.includes(CodeActionKind.QuickFix) ?? true;
    return wanted && held?.repository.result
      ? quickFixes(server, held.repository.result, held.file, range)
      : [];
  });

  connection.onRequest(requestType('verdict/report'), ({ root }) => {
    const result = repositories.at(root)?.result;
    return result ? reportDocument(result) : null;
  });
}

function endRunsOnExit({ connection, editor, repositories }: Server) {
  const close = async (): Promise<void> => {
    await Promise.all([repositories.close(), editor.cancelWork()]);
  };
  connection.onShutdown(close);
  // On `exit`, a closed input or a dead editor, the library ends the process without waiting.
  process.once('exit', () => void close());
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(signal, () => void close().then(() => process.exit(1)));
  }
}
