// What goes into dist/. The build and the list of third-party notices both read it.
import fs from 'node:fs';

/**
 * These packages do not declare that they are free of side effects, so a bundle would load them even if it used nothing.
 * @type {import('esbuild').Plugin}
 */
const dropUnusedPackages = {
  name: 'drop-unused-packages',
  setup(build) {
    const filter = /^(proper-lockfile|iconv-lite|write-file-atomic)$/;
    build.onResolve({ filter }, async ({ path, kind, resolveDir, pluginData: isNested }) => {
      if (isNested) return undefined;
      const resolved = await build.resolve(path, { kind, resolveDir, pluginData: true });
      return { path: resolved.path, errors: resolved.errors, sideEffects: false };
    });
  },
};

/** @satisfies {import('esbuild').BuildOptions} */
export const BUNDLE = {
  entryPoints: {
    'client/extension': 'client/src/extension.ts',
    'client/language-client': 'client/src/server/language-client.ts',
    'server/cli': 'server/src/hosts/cli/cli-main.ts',
    'server/lsp': 'server/src/hosts/lsp/lsp-server.ts',
    'server/mcp': 'server/src/hosts/mcp/mcp-server.ts',
    'server/watchdog': 'server/src/execution/process/watchdog.ts',
    'server/interrupt-thread': 'server/src/hosts/cli/interrupt-thread.ts',
    'server/package-scan': 'server/src/execution/isolation/package-scan-thread.ts',
    'runtime/node/preload': 'server/runtime/node/preload.ts',
    'runtime/node/compiler': 'server/runtime/node/tools/type-check.ts',
    'runtime/node/formatter': 'server/runtime/node/tools/format-file.ts',
    'runtime/node/components': 'server/runtime/node/tools/parse-components.ts',
    'runtime/node/jest': 'server/runtime/node/runners/jest/reporter.ts',
    'runtime/node/jest-warm-runner': 'server/runtime/node/runners/jest/warm-runner.ts',
    'runtime/node/vitest-warm-runner': 'server/runtime/node/runners/vitest/warm-runner.ts',
    'runtime/node/vitest': 'server/runtime/node/runners/vitest/reporter.ts',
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
  plugins: [dropUnusedPackages],
};

/**
 * The bundles that verify. With `import()` they would have to load Node's ES module loader, and could use no code cache.
 * @satisfies {import('esbuild').BuildOptions}
 */
export const ENGINE_BUNDLE = {
  ...BUNDLE,
  entryPoints: {
    'server/cli-program': 'server/src/hosts/cli/cli-program.ts',
    'server/worker': 'server/src/hosts/worker/worker-main.ts',
  },
  // Its ES module declares a `require` of its own, which would hide the one that replaces `import()`.
  alias: { 'web-tree-sitter': './node_modules/web-tree-sitter/tree-sitter.cjs' },
  supported: { 'dynamic-import': false },
};

/** @satisfies {import('esbuild').BuildOptions} */
export const VITEST_SETUP = {
  entryPoints: ['server/runtime/node/runners/vitest/detect-only.ts'],
  outfile: 'dist/runtime/node/vitest-detect-only.mjs',
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  logLevel: 'warning',
};

export const PYTHON_RUNTIME = 'server/runtime/python';

export function copyPythonRuntime() {
  fs.cpSync(PYTHON_RUNTIME, 'dist/runtime/python', {
    recursive: true,
    filter: (file) => !file.includes('__pycache__'),
  });
}

/** Each grammar, with the project that it comes from and the copyright line of that project's MIT licence. */
export const GRAMMARS = [
  { names: ['python'], project: 'tree-sitter-python', copyright: 'Copyright (c) 2016 Max Brunsfeld' },
  { names: ['javascript'], project: 'tree-sitter-javascript', copyright: 'Copyright (c) 2014 Max Brunsfeld' },
  { names: ['typescript', 'tsx'], project: 'tree-sitter-typescript', copyright: 'Copyright (c) 2017 GitHub' },
];
