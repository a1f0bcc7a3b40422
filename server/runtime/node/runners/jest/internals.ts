// Every use of jest's private state and of its runner, each with the reason. The toolchain matrix checks them against each version.
import { createRequire } from 'node:module';
import { wrapTransformer } from './package-hooks';
import type { JestFileResult } from './results';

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
