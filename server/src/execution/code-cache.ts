// Loads a bundle with the bytecode that V8 compiled for it in an earlier run, which is kept in the cache folder.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { Script } from 'node:vm';
import { CheckedFile } from './checked-file';

/**
 * A longer run may have compiled more functions, and can spare the time to find out. A cache that is small for its
 * source comes from a run that did little, such as on a clean tree, so it is renewed sooner.
 */
const RENEW_AFTER_MS = { small: 500, large: 10_000 };
const MIN_GROWTH = 1.02;

/** Like `require`, for a CommonJS bundle that has no `import()`. The cache is written when the process exits. */
export function requireWithCodeCache(bundle: string): unknown {
  const source = fs.readFileSync(bundle);
  // V8 would run damaged bytecode, and that of any other source of the same length.
  const file = new CheckedFile('bytecode', [JSON.stringify(process.execArgv), source]);
  const cachedData = file.read();
  const wrapped = `(function (module, exports, require, __filename, __dirname) {${source.toString()}\n})`;
  const script = new Script(wrapped, { filename: bundle, cachedData });
  const usedBytes = cachedData && !script.cachedDataRejected ? cachedData.length : 0;
  const renewAfterMs = usedBytes < source.length / 2 ? RENEW_AFTER_MS.small : RENEW_AFTER_MS.large;

  process.once('exit', (exitCode) => {
    // Bad input writes nothing, and after Ctrl+C nobody wants to wait.
    if (exitCode > 1 || (usedBytes > 0 && performance.now() < renewAfterMs)) return;
    const bytecode = script.createCachedData();
    if (bytecode.length > usedBytes * MIN_GROWTH) file.write(bytecode);
  });
  const module = { exports: {} };
  const run = script.runInThisContext() as (...args: unknown[]) => void;
  run(module, module.exports, createRequire(bundle), bundle, path.dirname(bundle));
  return module.exports;
}
