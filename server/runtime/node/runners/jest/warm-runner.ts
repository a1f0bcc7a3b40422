// A custom jest runner that stays alive, and hands the test files of each request to jest's own runner.
import path from 'node:path';
import { createJestRunner, type JestTest, runInBand, skipRemainingTests } from './internals';
import { type JestFileResult, reportFile } from './results';
import { RunContext } from '../../run-context';
import { getRuntime } from '../../runtime';
import { serveRequests } from '../serve-requests';

const toNamePattern = (name: string): string =>
  name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(' > ', '(?: > | )');

export default class WarmJestRunner {
  readonly supportsEventEmitters = true;

  constructor(
    private readonly config: { globalSetup?: string },
    private readonly context: unknown,
  ) {}

  on(): () => void {
    return () => undefined;
  }

  async runTests(tests: JestTest[], watcher: unknown): Promise<void> {
    const run = new RunContext();
    const findTestOfProject = (file: string): JestTest | undefined =>
      tests.find(({ context }) => file.startsWith(context.config.rootDir + path.sep));
    // A task runner starts the jest of each package, and only that of the wanted files has the settings for them.
    const { warm, only, copy } = run.plan;
    if (warm?.live && only?.every((file) => !findTestOfProject(path.join(copy, file)))) return;
    const configs = tests.map(({ context }) => context.config);
    if ([this.config, ...configs].some((config) => config.globalSetup))
      run.emit({ event: 'shared-resource' });
    run.close();

    const runFile = async (file: string, names: string[] | undefined): Promise<boolean> => {
      const testNamePattern = names && `^(?:${names.map(toNamePattern).join('|')})$`;
      const runner = createJestRunner(
        { ...this.config, silent: true, ...(names && { testNamePattern }) },
        this.context,
      );
      let passed = true;
      const report = (result: JestFileResult): void => {
        passed &&= !result.testExecError && result.testResults.every(({ status }) => status !== 'failed');
        reportFile(run, result, testNamePattern ? new RegExp(testNamePattern, 'i') : undefined);
      };
      runner.on('test-case-result', ([, { status }]) => {
        getRuntime().switches()?.endTest();
        if (status === 'failed' && run.plan.bail) skipRemainingTests(getRuntime().switches()?.realm ?? {});
      });
      runner.on('test-file-success', ([, result]) => report(result));
      runner.on('test-file-failure', ([, error]) =>
        report({ testFilePath: file, testResults: [], testExecError: true, failureMessage: String(error) }),
      );
      const listed = tests.filter((test) => test.path === file);
      // In a live session the file may be newer than jest's list of tests.
      const similar = warm?.live && listed.length === 0 ? findTestOfProject(file) : undefined;
      await runInBand(runner, similar ? [{ ...similar, path: file }] : listed, watcher);
      return passed;
    };
    await serveRequests(run, runFile, { caches: configs.map(({ cacheDirectory }) => cacheDirectory) });
  }
}
