#!/usr/bin/env node
// The entry point of the `verdict` executable. It is kept small, since V8 compiles it anew on every start.
import { createRequire } from 'node:module';
import { resolveDistPath } from '../../dist-path';
import { requireWithCodeCache } from '../../execution/code-cache';
import type * as CliProgram from './cli-program';

interface ServerBundle {
  serve(): void | Promise<void>;
}

const requireBundle = createRequire(import.meta.url);

/** Each server is a bundle of its own, so that the other commands do not spend time loading it. */
function createServerLauncher(name: string): () => Promise<void> {
  return async () => {
    const bundle = requireBundle(resolveDistPath(`server/${name}.cjs`)) as ServerBundle;
    await bundle.serve();
  };
}

const servers = { lsp: createServerLauncher('lsp'), mcp: createServerLauncher('mcp') };
const args = process.argv.slice(2);
if (/^lsp --stdio( --clientProcessId[= ]\d+)?$/.test(args.join(' '))) {
  // The server lives long, and would keep the other commands in memory.
  void servers.lsp();
} else {
  // Some of the other commands promise to write nothing, or to run nothing that a test could have written.
  const load = args[0] === 'verify-diff' ? requireWithCodeCache : requireBundle;
  void (load(resolveDistPath('server/cli-program.cjs')) as typeof CliProgram).runCli(servers);
}
