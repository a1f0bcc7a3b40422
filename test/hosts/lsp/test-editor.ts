// A small LSP client for tests, which talks to the built server over standard input and output.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import {
  createMessageConnection,
  FileChangeType,
  type ClientCapabilities,
  type CodeAction,
  type Diagnostic,
  type Hover,
  type InitializeParams,
  type MarkupContent,
  type PublishDiagnosticsParams,
} from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type {
  FileGutterMarks,
  ServerCommand,
  RepositoryStatus,
} from '../../../server/src/hosts/lsp/protocol';
import { AUDIT_RULES } from '../../../server/src/model/results/test-audit';
import { createTempFolder } from '../../support/test-repository';
import { POLL_OPTIONS } from '../../support/polling';

const CLI = path.join(import.meta.dirname, '../../../dist/server/cli.cjs');

export interface TestEditorOptions {
  /** None by default, because the server must work with the simplest editor. */
  capabilities?: ClientCapabilities;
  settings?: Record<string, unknown>;
  folders?: string[];
  cache?: string;
}

export class TestEditor {
  readonly process;
  /** The worker shares the server's standard error, so this waits for both processes. */
  readonly exited;
  readonly connection;
  /** Every request and notification from the server, in order. */
  readonly received: { method: string; params: unknown }[] = [];
  private readonly buffers = new Map<string, TextDocument>();

  private constructor(
    private readonly folder: string,
    cache: string,
  ) {
    this.process = spawn(process.execPath, [CLI, 'lsp', '--stdio'], {
      stdio: 'pipe',
      env: { ...process.env, VERDICT_CACHE_DIR: cache },
    });
    this.exited = once(this.process, 'close');
    this.connection = createMessageConnection(this.process.stdout, this.process.stdin);
  }

  static async start(
    folder: string,
    { capabilities = {}, settings, folders, cache = createTempFolder() }: TestEditorOptions = {},
  ): Promise<TestEditor> {
    const client = new TestEditor(folder, cache);
    const { connection, received } = client;
    const section = { mutation: false, ...settings };
    connection.onNotification((method, params) => void received.push({ method, params }));
    connection.onUnhandledProgress((params) => received.push({ method: '$/progress', params }));
    connection.onRequest((method, params) => {
      received.push({ method, params });
      if (method === 'workspace/applyEdit') return { applied: true };
      return method === 'workspace/configuration' ? [section] : null;
    });
    connection.listen();
    client.process.stderr.pipe(process.stderr, { end: false });
    onTestFinished(async () => {
      connection.dispose();
      client.process.stdin.end();
      await client.exited;
    });

    await connection.sendRequest('initialize', {
      processId: process.pid,
      rootUri: pathToFileURL(folder).href,
      workspaceFolders: folders?.map((root) => ({
        name: path.basename(root),
        uri: pathToFileURL(root).href,
      })),
      initializationOptions: capabilities.workspace?.configuration ? undefined : section,
      capabilities,
    } satisfies InitializeParams);
    await connection.sendNotification('initialized', {});
    return client;
  }

  toUri(file: string): string {
    return pathToFileURL(path.resolve(this.folder, file)).href;
  }

  listReceived<Params>(method: string): Params[] {
    return this.received.filter((message) => message.method === method).map(({ params }) => params as Params);
  }

  get statuses(): RepositoryStatus[] {
    return this.listReceived<RepositoryStatus>('verdict/status');
  }

  async waitForState(state: RepositoryStatus['state']): Promise<RepositoryStatus | undefined> {
    await expect.poll(() => this.statuses.at(-1)?.state, POLL_OPTIONS).toBe(state);
    return this.statuses.at(-1);
  }

  execute(command: ServerCommand, ...args: unknown[]): Promise<unknown> {
    return this.connection.sendRequest('workspace/executeCommand', { command, arguments: args });
  }

  /** Runs the command, and returns the status with which the run ends. */
  async verify(command: ServerCommand = 'verdict.verifyWorkingTree'): Promise<RepositoryStatus | undefined> {
    const before = this.statuses.length;
    await this.execute(command);
    const ended = () => this.statuses.length > before && this.statuses.at(-1)?.state !== 'running';
    await expect.poll(ended, POLL_OPTIONS).toBe(true);
    return this.statuses.at(-1);
  }

  getAllDiagnostics(file: string): Diagnostic[] {
    const published = this.listReceived<PublishDiagnosticsParams>('textDocument/publishDiagnostics');
    return published.findLast(({ uri }) => uri === this.toUri(file))?.diagnostics ?? [];
  }

  /** Leaves out the test audit's diagnostics, which most changes here get because they add no test. */
  getDiagnostics(file: string): Diagnostic[] {
    return this.getAllDiagnostics(file).filter(({ code }) => !AUDIT_RULES.some((rule) => rule === code));
  }

  /** What each diagnostic with this code underlines, as `line: text`. */
  getUnderlinedText(file: string, code: string): string[] {
    const document = this.getDocument(file);
    return this.getDiagnostics(file)
      .filter((diagnostic) => diagnostic.code === code)
      .map(({ range }) => `${range.start.line + 1}: ${document.getText(range)}`);
  }

  getGutterMarks(file: string): string[] {
    const { marks = [] } =
      this.listReceived<FileGutterMarks>('verdict/marks').findLast(({ uri }) => uri === this.toUri(file)) ??
      {};
    return marks.map(({ line, kind }) => `${line + 1}: ${kind}`);
  }

  async hover(file: string, line: number): Promise<string | undefined> {
    const hover = await this.connection.sendRequest<Hover | null>('textDocument/hover', {
      textDocument: { uri: this.toUri(file) },
      position: { line: line - 1, character: 4 },
    });
    return (hover?.contents as MarkupContent | undefined)?.value;
  }

  /** The actions at the start of a line, or for whole lines up to `lastLine`. */
  codeActions(file: string, line: number, lastLine = line - 1): Promise<CodeAction[]> {
    return this.connection.sendRequest('textDocument/codeAction', {
      textDocument: { uri: this.toUri(file) },
      range: { start: { line: line - 1, character: 0 }, end: { line: lastLine, character: 0 } },
      context: { diagnostics: [] },
    });
  }

  /** The open buffer, or else the file on disk. */
  getDocument(file: string): TextDocument {
    const read = () => fs.readFileSync(path.resolve(this.folder, file), 'utf8');
    return this.buffers.get(file) ?? TextDocument.create(this.toUri(file), 'python', 1, read());
  }

  /** Opens the file if need be, and changes its buffer. */
  async editBuffer(file: string, change: (text: string) => string): Promise<void> {
    const document = this.getDocument(file);
    const { uri, languageId, version } = document;
    if (!this.buffers.has(file)) {
      this.buffers.set(file, document);
      const textDocument = { uri, languageId, version, text: document.getText() };
      await this.connection.sendNotification('textDocument/didOpen', { textDocument });
    }
    const contentChanges = [{ text: change(document.getText()) }];
    TextDocument.update(document, contentChanges, version + 1);
    await this.connection.sendNotification('textDocument/didChange', {
      textDocument: { uri, version: version + 1 },
      contentChanges,
    });
  }

  async save(file: string): Promise<void> {
    fs.writeFileSync(path.resolve(this.folder, file), this.getDocument(file).getText());
    await this.connection.sendNotification('textDocument/didSave', {
      textDocument: { uri: this.toUri(file) },
    });
  }

  /** Writes a file as another program would, and reports it as the editor's watcher would. */
  async write(file: string, text: string): Promise<void> {
    const absolute = path.resolve(this.folder, file);
    fs.mkdirSync(path.dirname(absolute), { recursive: true });
    fs.writeFileSync(absolute, text);
    await this.notifyFileChange(file, FileChangeType.Changed);
  }

  async remove(file: string): Promise<void> {
    fs.rmSync(path.resolve(this.folder, file), { recursive: true });
    await this.notifyFileChange(file, FileChangeType.Deleted);
  }

  notifyFileChange(file: string, type: FileChangeType): Promise<void> {
    return this.connection.sendNotification('workspace/didChangeWatchedFiles', {
      changes: [{ uri: this.toUri(file), type }],
    });
  }
}
