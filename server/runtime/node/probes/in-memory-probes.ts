// Hands the probed text of a changed file to the runner's compiler, so that the file on disk stays as it is.
import fs from 'node:fs';
import Module from 'node:module';
import vm from 'node:vm';
import { runBefore } from '../guards/side-effects';
import { findRunningJestFile } from '../runners/jest/internals';
import {
  type TransformOptions,
  type TransformResult,
  TS_JEST,
  wrapGlobalConfig,
  wrapTransformer,
} from '../runners/jest/package-hooks';
import { compileWithoutTypes, withoutTypeChecks } from '../runners/jest/ts-jest';
import { findVitestWorker, readModulePath } from '../runners/vitest/internals';
import type { RunContext } from '../run-context';
import { mayCheckJestCoverage } from './coverage-checks';

/** These compilers check no types, so probes can hide no error from them. */
const PLAIN_COMPILER =
  /[\\/](babel-jest|@swc[\\/]jest|esbuild-jest|@sucrase[\\/]jest-plugin|react-scripts|@vue[\\/]vue[23]-jest)[\\/]/;
/** With this, jest's main process tells its workers that nothing judges its coverage. */
const UNCHECKED_COVERAGE_VARIABLE = 'VERDICT_UNCHECKED_COVERAGE';
/** With this, vitest's main process tells its workers to report the changed files that they load. */
const PLAIN_LOADS_VARIABLE = 'VERDICT_PLAIN_LOADS';

interface ProbedFile {
  file: string;
  plain: string;
  probed: string;
}

function findProbedFile(run: RunContext, path: unknown, text: unknown): ProbedFile | undefined {
  if (typeof path !== 'string' || typeof text !== 'string') return undefined;
  const file = run.projectPath(path);
  const versions = run.plan.inMemory?.[file];
  // An earlier step of the command may have rewritten the file.
  return versions?.plain === text.replace(/^\uFEFF/, '') ? { file, ...versions } : undefined;
}

function reportPlainLoad(run: RunContext, path: string, testPath: string | undefined): void {
  const file = run.projectPath(path);
  if (run.plan.inMemory?.[file])
    run.emit({ event: 'plain-load', file, testFile: testPath && run.projectPath(testPath) });
}

/** Where vitest cannot take the probes, and each test file has a worker to itself. */
export function askVitestForPlainLoads(run: RunContext): void {
  process.env[PLAIN_LOADS_VARIABLE] = run.folder;
  watchVitestLoads(run);
}

/** vitest runs each module that it has compiled with `vm`, in a worker or for its global set-up. */
export function watchVitestLoads(run: RunContext): void {
  if (process.env[PLAIN_LOADS_VARIABLE] !== run.folder) return;
  runBefore(vm, 'runInThisContext', (_code, options) => {
    const path = readModulePath(options);
    if (path) reportPlainLoad(run, path, findVitestWorker(globalThis)?.filepath);
  });
}

/**
 * For vitest's own process, where Vite reads what it compiles and no test runs. A coverage report also compiles the
 * files that no test loaded, so a read counts only while `isForTests` holds.
 */
export function serveVite(run: RunContext, isForTests = (): boolean => true): void {
  const { readFile } = fs.promises;
  Object.assign(fs.promises, {
    async readFile(...args: Parameters<typeof readFile>) {
      const text = await readFile(...args);
      const found = findProbedFile(run, args[0], text);
      if (found && isForTests()) run.emit({ event: 'served', file: found.file });
      return found?.probed ?? text;
    },
  });
}

export function serveJest(run: RunContext): void {
  wrapGlobalConfig((config, projects) => {
    process.env[UNCHECKED_COVERAGE_VARIABLE] = String(!mayCheckJestCoverage(run.plan, config, projects));
    return config;
  });
  wrapTransformer(async (config, create) => {
    const own = await create();
    const usesTsJest = config.transform.some(([, compiler]) => TS_JEST.test(compiler));
    const withoutTypes = usesTsJest ? await create(withoutTypeChecks(config)) : own;

    /** The text for the project's compiler, and what becomes of its result. */
    const prepare = (
      path: string,
      options: TransformOptions,
      source: string | undefined,
    ): [text: string | undefined, finish: (result: TransformResult) => TransformResult] => {
      const found = findProbedFile(run, path, source);
      const report = (isServed: boolean): void => {
        if (found && isServed) run.emit({ event: 'served', file: found.file });
        else reportPlainLoad(run, path, findRunningJestFile()?.path);
      };
      const compiler = found && config.transform.find(([pattern]) => new RegExp(pattern).test(path))?.[1];
      const mayServe =
        found && (!options.collectCoverage || process.env[UNCHECKED_COVERAGE_VARIABLE] === 'true');
      if (mayServe && compiler && TS_JEST.test(compiler)) {
        // ts-jest gets the untouched text first, and throws its type errors.
        const replace = (checked: TransformResult): TransformResult => {
          const probed = compileWithoutTypes({ own, withoutTypes }, path, found, options);
          report(probed !== undefined);
          return probed ?? checked;
        };
        return [source, replace];
      }
      const text = mayServe && (!compiler || PLAIN_COMPILER.test(compiler)) ? found.probed : undefined;
      report(text !== undefined);
      return [text ?? source, (result) => result];
    };

    const transform = own.transform.bind(own);
    const transformAsync = own.transformAsync.bind(own);
    own.transform = (path, options, source) => {
      const [text, finish] = prepare(path, options, source);
      return finish(transform(path, options, text));
    };
    own.transformAsync = async (path, options, source) => {
      const [text, finish] = prepare(path, options, source);
      return finish(await transformAsync(path, options, text));
    };
    return own;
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
