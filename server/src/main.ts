#!/usr/bin/env node
import v8 from 'node:v8';
import { runCli } from './cli/program';

// V8 would spend seconds of a core on optimising a grammar, and the process could not end before it had.
v8.setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');

void runCli(async () => (await import('./lsp/server')).serve());
