// `npm run build`: bundles the extension, the command and the code that runs inside users' tests into dist/.
import fs from 'node:fs';
import { BUNDLE, copyPythonRuntime, ENGINE_BUNDLE, GRAMMARS, VITEST_SETUP } from './bundle.mjs';
import { installPackages, ROOT } from './tools.mjs';

process.chdir(ROOT);
installPackages();

const { build } = await import('esbuild');
await Promise.all([build(BUNDLE), build(ENGINE_BUNDLE)]);
// vitest takes all that a CommonJS file exports for its default export.
fs.writeFileSync(
  'dist/runtime/node/vitest-warm-runner.mjs',
  "import runner from './vitest-warm-runner.cjs';\nexport default await runner.createRunnerClass();\n",
);

// Vite compiles a set-up file as an ES module, in which there is no `require`.
await build(VITEST_SETUP);

copyPythonRuntime();
fs.mkdirSync('dist/native', { recursive: true });
for (const arch of ['x64', 'arm64']) {
  fs.copyFileSync(
    `node_modules/koffi/build/koffi/win32_${arch}/koffi.node`,
    `dist/native/koffi-win32-${arch}.node`,
  );
}
fs.mkdirSync('dist/grammars', { recursive: true });
fs.copyFileSync('node_modules/web-tree-sitter/tree-sitter.wasm', 'dist/grammars/tree-sitter.wasm');
for (const grammar of GRAMMARS.flatMap(({ names }) => names)) {
  const name = `tree-sitter-${grammar}.wasm`;
  fs.copyFileSync(`node_modules/tree-sitter-wasms/out/${name}`, `dist/grammars/${name}`);
}
