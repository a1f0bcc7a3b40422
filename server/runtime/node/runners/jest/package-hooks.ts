// Wraps what jest's private packages export: its compiler, its configuration and its sequencer. Each use has its reason,
// and the toolchain matrix checks them against each version.
import Module, { createRequire } from 'node:module';

export const TS_JEST = /[\\/]ts-jest[\\/]/;

export interface TransformOptions {
  collectCoverage?: boolean;
  instrument?: boolean;
}

export interface TransformResult {
  code: string;
}

export interface JestTransformer {
  transform(file: string, options: TransformOptions, source?: string): TransformResult;
  transformAsync(file: string, options: TransformOptions, source?: string): Promise<TransformResult>;
  /** Unlike the two above, it does not remember one result for each file. */
  transformSource(file: string, source: string, options: TransformOptions): TransformResult;
  requireAndTranspileModule(path: string, ...rest: unknown[]): Promise<unknown>;
}

export interface JestTransformConfig {
  testRunner?: string;
  transform: [pattern: string, compiler: string, options?: { useESM?: boolean; astTransformers?: unknown }][];
}

/** Replaces a function of one of jest's packages, for all that `require` it from now on. */
function wrapExport<Export>(packageName: string, name: string, wrap: (original: Export) => Export): void {
  const loader = Module as unknown as {
    _load: (request: string, ...rest: unknown[]) => Record<string, Export>;
  };
  const load = loader._load.bind(loader);
  loader._load = (request, ...rest) => {
    const loaded = load(request, ...rest);
    const original = request === packageName ? loaded[name] : undefined;
    return original
      ? (Object.create(loaded, { [name]: { value: wrap(original) } }) as typeof loaded)
      : loaded;
  };
}

/** A `transform` of our own would replace the project's. If this is never called, probes are written to the files. */
export function wrapTransformer(
  make: (
    config: JestTransformConfig,
    create: (config?: JestTransformConfig) => Promise<JestTransformer>,
  ) => Promise<JestTransformer>,
): void {
  type Create = (config: JestTransformConfig, ...rest: unknown[]) => Promise<JestTransformer>;
  wrapExport<Create>(
    '@jest/transform',
    'createScriptTransformer',
    (create) =>
      (config, ...rest) =>
        make(config, (other = config) => create(other, ...rest)),
  );
}

export interface JestGlobalConfig {
  reporters?: [name: string, options: object][];
  coverageReporters?: unknown[];
  coverageThreshold?: object;
  testResultsProcessor?: string;
  globalTeardown?: string;
}

export type JestProjectConfig = Pick<JestGlobalConfig, 'globalTeardown'>;

/** Only jest's main process reads the configuration. */
export function wrapGlobalConfig(
  edit: (config: JestGlobalConfig, projects: JestProjectConfig[]) => JestGlobalConfig,
): void {
  type ReadConfigs = (
    ...args: unknown[]
  ) => Promise<{ globalConfig: JestGlobalConfig; configs: JestProjectConfig[] }>;
  wrapExport<ReadConfigs>('jest-config', 'readConfigs', (readConfigs) => async (...args) => {
    const configs = await readConfigs(...args);
    return { ...configs, globalConfig: Object.freeze(edit(configs.globalConfig, configs.configs)) };
  });
}

let compiledFile: string | undefined;

/** The module that this process is compiling. It is set by `trackCompiledFile`. */
export function findCompiledJestFile(): string | undefined {
  return compiledFile;
}

/** A compiler reads its settings once, while some test file happens to be running. */
export function trackCompiledFile(): void {
  wrapTransformer(async (_config, create) => {
    const transformer = await create();
    for (const name of ['transform', 'transformAsync'] as const) {
      const transform = transformer[name].bind(transformer);
      const tracked = (file: string, options: TransformOptions, source?: string): unknown => {
        const finish = (): void => {
          if (compiledFile === file) compiledFile = undefined;
        };
        compiledFile = file;
        let result: unknown;
        try {
          result = transform(file, options, source);
          return result instanceof Promise ? result.finally(finish) : result;
        } finally {
          if (!(result instanceof Promise)) finish();
        }
      };
      Object.assign(transformer, { [name]: tracked });
    }
    return transformer;
  });
}

/** The `--reporters` option would replace the project's reporters. If this fails, the run is reported as unobserved. */
export function prependReporter(path: string): void {
  // Our reporter goes first, since one of the project's may end the process.
  wrapGlobalConfig((config) => ({
    ...config,
    reporters: [[path, {}], ...(config.reporters ?? [['default', {}]])],
  }));
}

/**
 * An ignore pattern would be part of the key of jest's compile cache, and empty it. So the sequencer drops the files.
 * If this fails, they run.
 */
export function skipTestFiles(isSkipped: (path: string) => boolean): void {
  type ReadConfigs = (...args: unknown[]) => Promise<{ globalConfig: { testSequencer: string } }>;
  type Sequencer = { prototype: { sort: (this: unknown, tests: { path: string }[]) => unknown } };
  wrapExport<ReadConfigs>('jest-config', 'readConfigs', (readConfigs) => async (...args) => {
    const configs = await readConfigs(...args);
    const { testSequencer } = configs.globalConfig;
    if (!/[\\/]@jest[\\/]test-sequencer[\\/]/.test(testSequencer)) return configs;
    const { prototype } = (createRequire(testSequencer)(testSequencer) as { default: Sequencer }).default;
    const { sort } = prototype;
    prototype.sort = function (tests) {
      return sort.call(
        this,
        tests.filter(({ path }) => !isSkipped(path)),
      );
    };
    return configs;
  });
}

/** ts-jest spends most of its start on types, of which a run with probes or a mutant needs none. */
export function skipTypes(): void {
  wrapTransformer((config, create) => {
    for (const [, compiler, options] of config.transform) {
      if (TS_JEST.test(compiler) && !options?.useESM && !options?.astTransformers)
        Object.assign(options ?? {}, { isolatedModules: true, diagnostics: false });
    }
    return create();
  });
}
