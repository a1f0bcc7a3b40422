#!/usr/bin/env node
import { runCli } from './cli/program';
import { leaveGrammarsUnoptimised } from './languages/tiering';

leaveGrammarsUnoptimised();
void runCli({
  lsp: async () => (await import('./lsp/server')).serve(),
  mcp: async () => (await import('./mcp/server')).serve(),
});
