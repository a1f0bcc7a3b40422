// Hands the probed text of a changed file to the runner's compiler, so that the file on disk stays as it is.
import fs from 'node:fs';
import Module from 'node:module';
import { wrapTransformer } from '../runners/jest/internals';
import type { RunContext } from '../run-context';

/** These compilers check no types, so probes can hide no error from them. */
const PLAIN_COMPILER =
  /[\\/](babel-jest|@swc[\\/]jest|esbuild-jest|@sucrase[\\/]jest-plugin|react-scripts|@vue[\\/]vue[23]-jest)[\\/]/;

function substituteProbedText<Text>(run: RunContext, path: unknown, text: Text): Text | string {
  if (typeof path !== 'string' || typeof text !== 'string') return text;
  const file = run.projectPath(path);
  const versions = run.plan.inMemory?.[file];
  // An earlier step of the command may have rewritten the file.
  if (versions?.plain !== text.replace(/^\uFEFF/, '')) return text;
  run.emit({ event: 'served', file });
  return versions.probed;
}

/** For vitest's own process, where Vite reads what it compiles and no test runs. */
export function serveVite(run: RunContext): void {
  const { readFile } = fs.promises;
  Object.assign(fs.promises, {
    readFile: async (...args: Parameters<typeof readFile>) =>
      substituteProbedText(run, args[0], await readFile(...args)),
  });
}

export function serveJest(run: RunContext): void {
  wrapTransformer(async (config, create) => {
    const transformer = await create();
    for (const name of ['transform', 'transformAsync'] as const) {
      const transform = transformer[name].bind(transformer);
      transformer[name] = (file, options, source) => {
        const compiler = config.transform.find(([pattern]) => new RegExp(pattern).test(file))?.[1];
        // Probes would count towards a coverage threshold.
        const isSafe = !options.collectCoverage && (!compiler || PLAIN_COMPILER.test(compiler));
        return transform(file, options, isSafe ? substituteProbedText(run, file, source) : source);
      };
    }
    return transformer;
  });
}

/** Node's own `require` reads the disk, even under vitest. */
export function watchRequire(run: RunContext): void {
  const prototype = Module.prototype as unknown as {
    _compile: (this: unknown, text: string, file: string, ...rest: unknown[]) => unknown;
  };
  const compile = prototype._compile;
  prototype._compile = function (text, file, ...rest) {
    if (run.plan.inMemory?.[run.projectPath(file)]) run.emit({ event: 'unprobed-load' });
    return compile.call(this, text, file, ...rest);
  };
}
