#!/usr/bin/env node
import { runCli } from './cli/program';

void runCli(async () => (await import('./lsp/server')).serve());
