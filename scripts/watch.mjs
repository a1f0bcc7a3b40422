// `npm run watch`: builds, and then rebuilds what changes, with source maps for the debugger.
import fs from 'node:fs';
import { BUNDLE, copyPythonRuntime, ENGINE_BUNDLE, PYTHON_RUNTIME, VITEST_SETUP } from './bundle.mjs';
import { node, ROOT } from './tools.mjs';

process.chdir(ROOT);
node('scripts/build.mjs');

const { context } = await import('esbuild');
for (const options of [BUNDLE, ENGINE_BUNDLE, VITEST_SETUP]) {
  const builder = await context({
    ...options,
    sourcemap: true,
    minifyWhitespace: false,
    minifySyntax: false,
  });
  await builder.rebuild();
  await builder.watch();
}
fs.watch(PYTHON_RUNTIME, { recursive: true }, copyPythonRuntime);
console.log('Watching for changes.');
