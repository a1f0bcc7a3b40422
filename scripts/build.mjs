// Bundles the extension, the command and the code that runs inside users' tests into dist/.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

process.chdir(path.join(import.meta.dirname, '..'));

await build({
  entryPoints: {
    'client/extension': 'client/src/extension.ts',
    'server/cli': 'server/src/main.ts',
    'server/watchdog': 'server/src/sandbox/watchdog.ts',
    'runtime/node/preload': 'server/runtime/node/preload.ts',
    'runtime/node/jest': 'server/runtime/node/jest.ts',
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
  logLevel: 'warning',
});

fs.cpSync('server/runtime/python', 'dist/runtime/python', {
  recursive: true,
  filter: (file) => !file.includes('__pycache__'),
});
fs.mkdirSync('dist/grammars', { recursive: true });
fs.copyFileSync('node_modules/web-tree-sitter/tree-sitter.wasm', 'dist/grammars/tree-sitter.wasm');
for (const grammar of ['python', 'javascript', 'typescript', 'tsx']) {
  const name = `tree-sitter-${grammar}.wasm`;
  fs.copyFileSync(`node_modules/tree-sitter-wasms/out/${name}`, `dist/grammars/${name}`);
}
