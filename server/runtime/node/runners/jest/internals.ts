// Every use of jest's private parts, each with the reason. The toolchain matrix checks them against each version.
import Module, { createRequire } from 'node:module';
import type { JestFileResult } from './results';

export const TS_JEST = /[\\/]ts-jest[\\/]/;

interface MatcherState {
  currentTestName?: string;
  testPath?: string;
}

const MATCHERS = Symbol.for('$$jest-matchers-object');

/** What `expect.getState()` returns. A probe cannot call that: with `injectGlobals: false` there is no `expect`. */
export function findJestState(realm: object): MatcherState | undefined {
  return (realm as Partial<Record<symbol, { state?: MatcherState }>>)[MATCHERS]?.state;
}

let runningFile: { realm: object; path: string } | undefined;

/** The test file that this process is running, for code outside its realm. It is set by `annotateResults`. */
export function findRunningJestFile(): typeof runningFile {
  return runningFile;
}

let compiledFile: string | undefined;

/** The module that this process is compiling. It is set by `trackCompiledFile`. */
export function findCompiledJestFile(): string | undefined {
  return compiledFile;
}

interface CircusBlock {
  name: string;
  failing?: boolean;
  /** Of a `describe` block. */
  children?: CircusBlock[];
}

interface CircusTest extends CircusBlock {
  parent?: CircusTest;
  errors: unknown[];
  status?: string | null;
  mode?: string;
}

interface JestEnvironment {
  global: object;
  handleTestEvent?: (event: { name: string; test?: CircusTest }, state: unknown) => unknown;
}

type JestStepListener = (
  test: { name: string; mayFail: boolean; hasPassed: () => boolean | undefined } | undefined,
  path: string,
) => void;

let stepListener: JestStepListener | undefined;

/** Calls `listener` as each test and hook begins or ends, with the test if its function is about to be called. */
export function onJestStep(listener: JestStepListener): void {
  stepListener = listener;
}

/** The outermost block is jest's own. */
const listTitles = ({ parent, name }: CircusTest): string[] => (parent ? [...listTitles(parent), name] : []);

/** jest-circus hands its events to this method of the environment, if there is one. */
function reportSteps(environment: JestEnvironment, path: string, listener: JestStepListener): void {
  const handle = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    const { name, test } = event;
    if (name === 'test_fn_start' && test) {
      const hasPassed = (): boolean | undefined =>
        test.errors.length > 0 ? false : test.status ? true : undefined;
      listener({ name: listTitles(test).join(' '), mayFail: test.failing === true, hasPassed }, path);
    } else if (/^(test_(start|done|fn_\w+)|hook_start|run_(start|finish))$/.test(name)) {
      listener(undefined, path);
    }
    return handle?.(event, state);
  };
}

let isTestSkipped: ((name: string, path: string) => boolean) | undefined;

export function skipJestTestsWhere(isSkipped: NonNullable<typeof isTestSkipped>): void {
  isTestSkipped = isSkipped;
}

/** jest-circus reads a test's mode after this event. If it does not, the test runs. */
function skipTests(environment: JestEnvironment, isSkipped: (name: string) => boolean): void {
  const handle = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    const { name, test } = event;
    if (name === 'test_start' && test && isSkipped(listTitles(test).join(' '))) test.mode = 'skip';
    return handle?.(event, state);
  };
}

interface CircusState {
  testNamePattern?: RegExp;
  hasFocusedTests?: boolean;
  rootDescribeBlock: CircusBlock;
}

/** Undefined under another test framework than jest's own, jest-circus. */
function findCircusState(realm: object): CircusState | undefined {
  const key = Object.getOwnPropertySymbols(realm).find(
    (symbol) => symbol.description === 'JEST_STATE_SYMBOL',
  );
  return key && (Reflect.get(realm, key) as CircusState);
}

/** jest's own `bail` waits for the end of the file. If this finds nothing, the file only takes longer. */
export function skipRemainingTests(realm: object): void {
  const state = findCircusState(realm);
  if (state) state.testNamePattern = /(?!)/;
}

export interface JestTest {
  path: string;
  context: { config: { rootDir: string; cacheDirectory: string; globalSetup?: string } };
}

interface JestRunner {
  supportsEventEmitters?: boolean;
  on(event: 'test-file-success', listener: (event: [JestTest, JestFileResult]) => void): void;
  on(event: 'test-case-result', listener: (event: [string, { status: string }]) => void): void;
  on(event: 'test-file-failure', listener: (event: [JestTest, unknown]) => void): void;
  runTests(tests: JestTest[], watcher: unknown, ...options: unknown[]): Promise<void>;
}

/** The runner of the jest that is running. It is a dependency of jest's, which the project need not be able to import. */
export function createJestRunner(config: object, context: unknown): JestRunner {
  const core = Object.keys(require.cache).find((file) => /[\\/]@jest[\\/]core[\\/]/.test(file));
  const { default: Runner } = createRequire(core ?? __filename)('jest-runner') as {
    default: new (config: object, context: unknown) => JestRunner;
  };
  return new Runner(config, context);
}

/** In jest 27 the options follow three callbacks. Without those it emits events, as later versions do. */
export function runInBand(runner: JestRunner, tests: JestTest[], watcher: unknown): Promise<void> {
  const callbacks = runner.supportsEventEmitters ? [] : [undefined, undefined, undefined];
  return runner.runTests(tests, watcher, ...callbacks, { serial: true });
}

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

/** Only jest's main process reads the configuration. */
export function wrapGlobalConfig(edit: (config: JestGlobalConfig) => JestGlobalConfig): void {
  type ReadConfigs = (...args: unknown[]) => Promise<{ globalConfig: JestGlobalConfig }>;
  wrapExport<ReadConfigs>('jest-config', 'readConfigs', (readConfigs) => async (...args) => {
    const configs = await readConfigs(...args);
    return { ...configs, globalConfig: Object.freeze(edit(configs.globalConfig)) };
  });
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
  type Sequencer = { prototype: { sort: (this: unknown, tests: JestTest[]) => unknown } };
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

function listFailingTests({ children = [] }: CircusBlock, titles: string[] = []): string[] {
  return children.flatMap((child) => {
    const childTitles = [...titles, child.name];
    return child.failing ? childTitles.join(' > ') : listFailingTests(child, childTitles);
  });
}

/**
 * Adds to each file's result what jest-circus knows and tells no reporter: that `.only` skipped the other tests, and
 * before version 30, which tests are declared with `.failing`. If this fails, the source is still searched for both.
 */
export function annotateResults(): void {
  type RunFile = (
    globalConfig: unknown,
    config: unknown,
    environment: JestEnvironment,
    runtime: unknown,
    path: string,
    ...rest: unknown[]
  ) => Promise<JestFileResult>;
  const annotate =
    (runFile: RunFile): RunFile =>
    async (globalConfig, config, environment, runtime, path, ...rest) => {
      runningFile = { realm: environment.global, path };
      if (stepListener) reportSteps(environment, path, stepListener);
      if (isTestSkipped) skipTests(environment, (name) => isTestSkipped?.(name, path) ?? false);
      let result: JestFileResult;
      try {
        result = await runFile(globalConfig, config, environment, runtime, path, ...rest);
      } finally {
        runningFile = undefined;
      }
      const state = findCircusState(environment.global);
      if (state?.hasFocusedTests) result.hasFocusedTests = true;
      const failing = new Set(state && listFailingTests(state.rootDescribeBlock));
      for (const test of result.testResults) {
        if (failing.has([...test.ancestorTitles, test.title].join(' > '))) test.failing = true;
      }
      return result;
    };
  wrapTransformer(async (config, create) => {
    const transformer = await create();
    const load = transformer.requireAndTranspileModule.bind(transformer);
    transformer.requireAndTranspileModule = async (path, ...rest) => {
      const loaded = await load(path, ...rest);
      return path === config.testRunner && typeof loaded === 'function'
        ? annotate(loaded as RunFile)
        : loaded;
    };
    return transformer;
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
