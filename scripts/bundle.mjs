// What goes into dist/. The build and the list of third-party notices both read it.

/** @satisfies {import('esbuild').BuildOptions} */
export const BUNDLE = {
  entryPoints: {
    'client/extension': 'client/src/extension.ts',
    'client/language-client': 'client/src/language-client.ts',
    'server/engine': 'server/src/live/engine.ts',
    'server/cli': 'server/src/main.ts',
    'server/lsp': 'server/src/lsp/server.ts',
    'server/mcp': 'server/src/mcp/server.ts',
    'server/watchdog': 'server/src/sandbox/watchdog.ts',
    'runtime/node/preload': 'server/runtime/node/preload.ts',
    'runtime/node/compiler': 'server/runtime/node/compiler.ts',
    'runtime/node/formatter': 'server/runtime/node/formatter.ts',
    'runtime/node/jest': 'server/runtime/node/jest.ts',
    'runtime/node/jest-trials': 'server/runtime/node/jest-trials.ts',
    'runtime/node/vitest-trials': 'server/runtime/node/vitest-trials.ts',
    'runtime/node/vitest': 'server/runtime/node/vitest.ts',
  },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: ['vscode'],
  // Some bundled packages are ES modules that ask where they are.
  define: { 'import.meta.url': 'importMetaUrl' },
  banner: { js: "'use strict';\nconst importMetaUrl = require('node:url').pathToFileURL(__filename).href;" },
  // A smaller bundle starts sooner. Names and short lines are kept, for the sake of stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  logLevel: 'warning',
};

/** Each grammar, with the project that it comes from and the copyright line of that project's MIT licence. */
export const GRAMMARS = [
  { names: ['python'], project: 'tree-sitter-python', copyright: 'Copyright (c) 2016 Max Brunsfeld' },
  { names: ['javascript'], project: 'tree-sitter-javascript', copyright: 'Copyright (c) 2014 Max Brunsfeld' },
  { names: ['typescript', 'tsx'], project: 'tree-sitter-typescript', copyright: 'Copyright (c) 2017 GitHub' },
];
