// The jest reporter that tells Verdict what ran.
import { mayStartBundler } from '../../inputs/global-setup';
import type { JestTest } from './internals';
import { describeOptions, describeSelection, findUnknownOptions, restoreArguments } from '../arguments';
import { type JestFileResult, reportFile } from './results';
import { RunContext } from '../../run-context';
import { getRuntime } from '../../runtime';

/** The options that choose files or tests. */
const FILTER_OPTIONS =
  `-t testNamePattern testPathPattern testPathPatterns testPathIgnorePatterns -o onlyChanged
  -f onlyFailures shard selectProjects ignoreProjects changedSince lastCommit findRelatedTests filter`.split(
    /\s+/,
  );

/** The options of versions 27 to 30 whose effect on the run we know. */
const KNOWN_OPTIONS = FILTER_OPTIONS.concat(
  `all automock bail cache cacheDirectory changedFilesWithAncestor ci clearMocks collectCoverage collectCoverageFrom
  collectCoverageOnlyFrom color colors config coverage coverageDirectory coveragePathIgnorePatterns coverageProvider
  coverageReporters coverageThreshold debug detectLeaks detectOpenHandles env errorOnDeprecated expand forceExit
  globalSetup globalTeardown globals haste injectGlobals json logHeapUsage maxConcurrency maxWorkers
  moduleDirectories moduleFileExtensions moduleNameMapper modulePathIgnorePatterns modulePaths noStackTrace notify
  notifyMode openHandlesTimeout outputFile passWithNoTests preset prettierPath projects randomize reporters
  resetMocks resetModules resolver restoreMocks rootDir roots runInBand runTestsByPath runner seed setupFiles
  setupFilesAfterEnv showSeed silent skipFilter snapshotSerializers testEnvironment testEnvironmentOptions
  testFailureExitCode testLocationInResults testMatch testRegex testResultsProcessor testRunner testSequencer
  testTimeout testURL timers transform transformIgnorePatterns unmockedModulePathPatterns updateSnapshot useStderr
  verbose waitForUnhandledRejections watch watchAll watchPathIgnorePatterns watchman workerGracefulExitTimeout
  workerIdleMemoryLimit workerThreads`.split(/\s+/),
);

interface GlobalConfig {
  testNamePattern?: string;
  projects?: unknown[];
  collectCoverage?: boolean;
  shard?: unknown;
  globalSetup?: string;
}

interface AggregatedResult {
  numPassedTests: number;
  numFailedTests: number;
  numRuntimeErrorTestSuites: number;
}

export default class JestReporter {
  private readonly run = new RunContext();
  private readonly words = restoreArguments();
  private readonly pattern: RegExp | undefined;
  private readonly projectCount: number;
  private readonly setupFiles: Set<string | undefined>;

  constructor({ testNamePattern, projects = [], collectCoverage, shard, globalSetup }: GlobalConfig) {
    getRuntime().isLoadingSettings = false;
    this.pattern = testNamePattern ? new RegExp(testNamePattern, 'i') : undefined;
    this.projectCount = projects.length;
    this.setupFiles = new Set([globalSetup]);
    this.run.emit({
      event: 'session',
      runner: 'jest',
      selection: describeSelection(this.words, FILTER_OPTIONS),
      unknownOptions: findUnknownOptions(this.words, KNOWN_OPTIONS),
    });
    // A coverage threshold needs all the files.
    if (this.run.plan.inputs)
      this.run.emit({ event: 'input', kind: 'runner', skipsFiles: !collectCoverage && !shard });
  }

  onTestResult({ context }: JestTest, result: JestFileResult): void {
    this.setupFiles.add(context.config.globalSetup);
    reportFile(this.run, result, this.pattern);
  }

  onRunComplete(projectsRun: Set<unknown>, totals: AggregatedResult): void {
    const options = describeOptions(this.words, ['selectProjects', 'ignoreProjects']);
    if (options && projectsRun.size < this.projectCount) this.run.emit({ event: 'project-filter', options });
    if (this.run.plan.inputs && [...this.setupFiles].some((file) => file && mayStartBundler(file)))
      this.run.emit({ event: 'input', kind: 'runner', skipsFiles: false });
    const failed = totals.numFailedTests + totals.numRuntimeErrorTestSuites;
    this.run.emit({ event: 'totals', runner: 'jest', passed: totals.numPassedTests, failed });
  }
}
