// Reports the modules that a test file runs, and whether it has them to itself.
import fs from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';
import { runBefore } from '../guards/side-effects';
import type { RunContext } from '../run-context';
import { trackCompiledFile } from '../runners/jest/internals';
import type { InputRecorder } from './input-recorder';

const VITEST_MODULE = /[\\/]vitest[\\/]dist[\\/].*\.js$/;

/** vitest's main process reads and compiles each module. A worker gets the code from there, and runs it with `vm`. */
export function watchVitestModules(run: RunContext, recorder: InputRecorder): void {
  // Node's own loader must be seen to read too, since vitest leaves some of the project's modules to it.
  let seesNodeImports = false;
  const noteRead = (file: unknown): void => {
    seesNodeImports ||= file instanceof URL && VITEST_MODULE.test(file.pathname);
  };
  runBefore(fs.promises, 'readFile', noteRead);
  runBefore(fs, 'readFileSync', noteRead);

  let firstTestFile: string | undefined;
  runBefore(vm, 'runInThisContext', (_code, options) => {
    const { filename } = Object(options) as { filename?: unknown };
    const file = typeof filename === 'string' ? filename.replace(/^mock:|\?.*/g, '') : '';
    if (!path.isAbsolute(file)) return;
    recorder.recordPath(file, 'read');
    const { testFile } = recorder.findUser();
    if (testFile !== run.projectPath(file)) return;
    firstTestFile ??= testFile;
    recorder.report({ kind: 'isolation', isIsolated: seesNodeImports && testFile === firstTestFile });
  });
}

/** jest reads each module anew for each test file. */
export function watchJestModules(run: RunContext, recorder: InputRecorder): void {
  trackCompiledFile();
  runBefore(fs, 'readFileSync', (file) => {
    if (typeof file !== 'string' || recorder.isIgnored(file)) return;
    if (recorder.findUser().testFile === run.projectPath(file))
      recorder.report({ kind: 'isolation', isIsolated: true });
  });
}
