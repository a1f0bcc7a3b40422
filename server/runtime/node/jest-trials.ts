// A jest runner that keeps its process, and gives test files to jest's own runner again for each trial.
import { createRequire } from 'node:module';
import { type FileResult, reportFile } from './jest-results';
import { Run } from './run';
import { runtime } from './runtime';
import { serveTrials } from './trials';

interface Test {
  path: string;
  context: { config: { cacheDirectory: string; globalSetup?: string } };
}

interface Inner {
  on(event: 'test-file-success', listener: (event: [Test, FileResult]) => void): void;
  on(event: 'test-case-result', listener: (event: [string, { status: string }]) => void): void;
  on(event: 'test-file-failure', listener: (event: [Test, unknown]) => void): void;
  runTests(tests: Test[], watcher: unknown, options: { serial: true }): Promise<void>;
}

/** The runner that comes with the jest that is running. */
function innerClass(): new (config: object, context: unknown) => Inner {
  const core = Object.keys(require.cache).find((file) => /[\\/]@jest[\\/]core[\\/]/.test(file));
  return (createRequire(core ?? __filename)('jest-runner') as { default: ReturnType<typeof innerClass> })
    .default;
}

/** jest's own `bail` waits for the end of the file. */
function skipTheRest(): void {
  const realm = runtime().switches()?.realm ?? {};
  const state = Object.getOwnPropertySymbols(realm).find((key) => key.description === 'JEST_STATE_SYMBOL');
  if (state) Object.assign(Object(realm[state]), { testNamePattern: /(?!)/ });
}

const literal = (name: string): string =>
  name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(' > ', '(?: > | )');

export default class Runner {
  readonly supportsEventEmitters = true;

  constructor(
    private readonly config: { globalSetup?: string },
    private readonly context: unknown,
  ) {}

  on(): () => void {
    return () => undefined;
  }

  async runTests(tests: Test[], watcher: unknown): Promise<void> {
    const [run, Inner] = [new Run(), innerClass()];
    const configs = tests.map(({ context }) => context.config);
    if ([this.config, ...configs].some((config) => config.globalSetup)) run.emit({ event: 'contact' });
    run.close();

    const runFile = async (file: string, names: string[] | undefined): Promise<boolean> => {
      const testNamePattern = names && `^(?:${names.map(literal).join('|')})$`;
      const inner = new Inner(
        { ...this.config, silent: true, ...(names && { testNamePattern }) },
        this.context,
      );
      let passed = true;
      const report = (result: FileResult): void => {
        passed &&= !result.testExecError && result.testResults.every(({ status }) => status !== 'failed');
        reportFile(run, result, testNamePattern ? new RegExp(testNamePattern, 'i') : undefined);
      };
      inner.on('test-case-result', ([, { status }]) => {
        runtime().switches()?.endTest();
        if (status === 'failed' && run.plan.bail) skipTheRest();
      });
      inner.on('test-file-success', ([, result]) => report(result));
      inner.on('test-file-failure', ([, error]) =>
        report({ testFilePath: file, testResults: [], testExecError: true, failureMessage: String(error) }),
      );
      const known = tests.filter(({ path }) => path === file);
      // A live runner may be older than the file.
      const chosen =
        known.length > 0 || !run.plan.warm?.live
          ? known
          : tests.slice(0, 1).map((test) => ({ ...test, path: file }));
      await inner.runTests(chosen, watcher, { serial: true });
      return passed;
    };
    await serveTrials(run, runFile, { caches: configs.map(({ cacheDirectory }) => cacheDirectory) });
  }
}
