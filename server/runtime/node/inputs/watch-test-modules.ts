// Reports the modules that a test file runs, and whether it has them to itself.
import fs from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';
import { runBefore } from '../guards/side-effects';
import type { RunContext } from '../run-context';
import { readModulePath } from '../runners/vitest/internals';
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
    const file = readModulePath(options);
    if (!file) return;
    recorder.recordPath(file, 'read');
    const { testFile } = recorder.findUser();
    if (testFile !== run.projectPath(file)) return;
    firstTestFile ??= testFile;
    recorder.report({ kind: 'isolation', isIsolated: seesNodeImports && testFile === firstTestFile });
  });
}

/** jest and node:test read each module anew for each test file, as they are seen to do with that file itself. */
export function watchTestFileRead(run: RunContext, recorder: InputRecorder): void {
  const noteRead = (target: unknown): void => {
    const file = typeof target === 'string' || target instanceof URL ? String(target) : '';
    const { testFile } = recorder.findUser();
    if (testFile && file.includes(path.basename(testFile)) && testFile === run.projectPath(file))
      recorder.report({ kind: 'isolation', isIsolated: true });
  };
  runBefore(fs.promises, 'readFile', noteRead);
  runBefore(fs, 'readFileSync', noteRead);
}
