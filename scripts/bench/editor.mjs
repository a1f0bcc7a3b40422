// A minimal LSP client, for benchmarks that go through the language server.
import { spawn } from 'node:child_process';
import { EventEmitter, on } from 'node:events';
import { pathToFileURL } from 'node:url';
import { createMessageConnection } from 'vscode-languageserver/node';
import { CLI } from '../measuring.mjs';
import { ENVIRONMENT } from './verdict.mjs';

/**
 * @param {string} clone
 * @param {object} [settings]
 * @param {NodeJS.ProcessEnv} [env]
 */
export async function startEditor(clone, settings, env = ENVIRONMENT) {
  const server = spawn(process.execPath, [CLI, 'lsp', '--stdio'], {
    env,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const connection = createMessageConnection(server.stdout, server.stdin);
  const events = new EventEmitter();
  const editor = {
    connection,
    pid: server.pid ?? 0,
    /** @type {Map<string, import('vscode-languageserver').Diagnostic[]>} */
    diagnostics: new Map(),
    /** @type {Map<string, import('../../server/src/hosts/lsp/protocol').FileGutterMarks['marks']>} */
    marks: new Map(),
    /** @type {import('../../server/src/hosts/lsp/protocol').RepositoryStatus | undefined} */
    status: undefined,
    log: '',
    /** @type {Record<string, import('vscode-languageserver').TextEdit[]>} */
    changes: {},
    /** @param {string} command @param {unknown[]} [args] @returns {Promise<import('../../server/src/hosts/lsp/protocol').WriteTestsResult>} */
    execute: (command, args) =>
      connection.sendRequest('workspace/executeCommand', { command, arguments: args }),
    /** @param {() => unknown} condition */
    async until(condition) {
      if (condition()) return;
      for await (const [status] of on(events, 'notification')) {
        if (status?.state === 'error') throw new Error(status.reason);
        if (condition()) return;
      }
    },
    async verify() {
      editor.status = undefined;
      await editor.execute('verdict.verifyWorkingTree');
      await editor.until(() => editor.status && editor.status.state !== 'running');
    },
    /** @returns {Promise<string>} */
    report: async () => (await connection.sendRequest('verdict/report', { root: clone }))?.text ?? '',
    async stop() {
      await connection.sendRequest('shutdown');
      server.stdin.end();
    },
  };
  connection.onNotification((method, params) => {
    if (method === 'textDocument/publishDiagnostics') editor.diagnostics.set(params.uri, params.diagnostics);
    if (method === 'verdict/marks') editor.marks.set(params.uri, params.marks);
    if (method === 'verdict/status') editor.status = params;
    if (method === 'window/logMessage') editor.log += `${params.message}\n`;
    if (method === 'window/logMessage' && process.env.BENCH_LOG) {
      console.error(Date.now() % 1e6, params.message.slice(0, 400));
    }
    events.emit('notification', method === 'verdict/status' ? params : undefined);
  });
  connection.onRequest('workspace/applyEdit', ({ edit }) => {
    editor.changes = edit.changes;
    return { applied: true };
  });
  connection.listen();
  await connection.sendRequest('initialize', {
    processId: process.pid,
    rootUri: pathToFileURL(clone).href,
    initializationOptions: settings,
    capabilities: {},
  });
  return editor;
}
