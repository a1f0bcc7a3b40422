#!/usr/bin/env node
import { runCli } from './cli/program';
import { leaveGrammarsUnoptimised } from './languages/tiering';

leaveGrammarsUnoptimised();
void runCli(async () => (await import('./lsp/server')).serve());
