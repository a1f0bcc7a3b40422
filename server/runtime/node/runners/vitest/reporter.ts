// The vitest reporter that tells Verdict what ran. As vitest starts, it also adapts the configuration to the run's plan.
import fs from 'node:fs';
import path from 'node:path';
import {
  describeOptions,
  describeSelection,
  findUnknownOptions,
  hasOption,
  restoreArguments,
} from '../arguments';
import { findRuntimeFile } from '../launcher';
import { startConfiguredReporters } from './configured-reporters';
import { mayCheckVitestCoverage, type VitestCoverageConfig } from '../../probes/coverage-checks';
import { askVitestForPlainLoads, serveVite } from '../../probes/in-memory-probes';
import { measuresCoverage } from '../../probes/measures-coverage';
import { toFailure, RunContext } from '../../run-context';
import { type ViteCompiler, serveInvalidation } from './invalidation';
import {
  createFilter,
  FILTER_OPTIONS,
  type FilterSettings,
  KNOWN_OPTIONS,
  runsEveryProject,
} from './filters';
import {
  beforeCoverageReport,
  forbidSnapshotWrites,
  readConfiguredReporters,
  readOwnFiles,
} from './internals';
import { getRuntime } from '../../runtime';
import { type FileSelectionSettings, hasWorkerForEachFile, skipReusedFiles } from './skip-files';
import { type VitestFile, flattenTask, type ReportedTask, reportFile, toTask } from './results';

interface VitestConfig extends FilterSettings, FileSelectionSettings {
  dangerouslyIgnoreUnhandledErrors?: boolean;
  browser?: { enabled?: boolean };
  runner?: string;
  pool?: unknown;
  poolMatchGlobs?: unknown[];
  setupFiles: string[];
  root: string;
  includeSource?: string[];
  coverage?: VitestCoverageConfig;
}

type Vite = ViteCompiler & {
  config: { server: { fs: { allow: string[] } }; configFileDependencies?: string[] };
};

/** Its Vite server was renamed in version 3. */
type VitestProject = { config: VitestConfig } & Partial<Record<'vite' | 'server', Vite>>;

export default class VitestReporter {
  private readonly run = new RunContext();
  private readonly words = restoreArguments();
  private vitest = {};
  /** The root's first. */
  private configs: VitestConfig[] = [];
  private hasReported = false;
  private unhandledErrors: unknown[] = [];

  async onInit(vitest: VitestProject & { projects?: VitestProject[] }): Promise<void> {
    getRuntime().isLoadingSettings = false;
    const { run, words } = this;
    const projects = [vitest, ...(vitest.projects ?? [])];
    const configs = projects.map(({ config }) => config);
    this.vitest = vitest;
    this.configs = configs;
    // A snapshot that is written by the run that checks it checks nothing.
    configs.forEach(forbidSnapshotWrites);
    run.emit({
      event: 'session',
      runner: 'vitest',
      selection: describeSelection(words, FILTER_OPTIONS),
      unknownOptions: findUnknownOptions(words, KNOWN_OPTIONS),
    });
    for (const { root, includeSource = [] } of configs) {
      const globs = includeSource.map((glob) => `./${run.projectPath(path.resolve(root, glob))}`);
      if (globs.length > 0) run.emit({ event: 'test-patterns', globs, containing: 'import.meta.vitest' });
    }
    const options = describeOptions(words, ['project', '-p']);
    if (options && !runsEveryProject(vitest.config, configs.slice(1)))
      run.emit({ event: 'project-filter', options });
    // Not in a reporter's hook: vitest may rename those, and calls none when it finds no test file.
    // Prepended, since vitest's own `exit` listener ends the process if a teardown has called `process.exit`.
    process.prependListener('exit', () => this.reportTotals());
    if (run.plan.inMemory) await this.serveProbes();
    for (const config of run.plan.testsOnly ? configs : [])
      if (config.coverage) config.coverage.enabled = false;
    if (run.plan.inputs) skipReusedFiles(run, run.plan.inputs.skip, configs);
    // Vite refuses to load files from outside the project.
    const servers = projects.flatMap((project) => project.vite ?? project.server ?? []);
    for (const { config } of servers) config.server.fs.allow.push(__dirname.replaceAll(path.sep, '/'));
    // A native bundler reads the modules of the configuration.
    for (const file of run.plan.inputs
      ? servers.flatMap(({ config }) => config.configFileDependencies ?? [])
      : [])
      run.emit({ event: 'input', kind: 'path', path: path.resolve(file), use: 'read' });
    if (run.plan.warm) this.prepareWarmRunner(configs, servers);
    if (configs.some((config) => config.browser?.enabled)) {
      run.emit({ event: 'unobserved', language: 'javascript', cause: 'tests ran in a browser' });
    }
    if (!measuresCoverage(run.plan)) return;

    const detectOnly = findRuntimeFile('vitest-detect-only.mjs').replaceAll(path.sep, '/');
    for (const { setupFiles, browser } of configs)
      if (!browser?.enabled && !setupFiles.includes(detectOnly)) setupFiles.push(detectOnly);
    if (!run.plan.testsOnly && !hasOption(words, ['reporter'])) await startConfiguredReporters(vitest);
  }

  /** From version 3. */
  onTestRunEnd(modules: (ReportedTask & { moduleId: string })[], errors: unknown[]): void {
    const files = modules.map((module) => ({ ...toTask(module), filepath: module.moduleId }));
    this.onFinished(files, errors);
  }

  /** Before version 4. */
  onFinished(files: VitestFile[] = [], errors: unknown[] = []): void {
    if (this.hasReported) return;
    this.hasReported = true;
    const { run } = this;
    if (files.length === 0 && errors.length === 0) run.emit({ event: 'nothing-to-run' });
    const filter = createFilter(this.configs, this.words, readOwnFiles(this.vitest));
    for (const file of files) reportFile(run, file, filter);
    this.unhandledErrors = this.configs[0]?.dangerouslyIgnoreUnhandledErrors ? [] : errors;
    for (const error of this.unhandledErrors) {
      const { VITEST_TEST_PATH: origin } = Object(error) as { VITEST_TEST_PATH?: string };
      const file = origin ? run.projectPath(origin) : '';
      const failure = toFailure(error, file);
      run.emit({ event: 'result', file, name: 'code outside any test', outcome: 'failed', failure });
    }
  }

  private async serveProbes(): Promise<void> {
    const { run, words, configs, vitest } = this;
    if (!configs.some((config) => config.coverage?.enabled)) {
      serveVite(run);
      return;
    }
    const mayCheckCoverage =
      hasOption(words, ['reporter']) ||
      mayCheckVitestCoverage(run.plan, configs, await readConfiguredReporters(vitest));
    let isReporting = false;
    if (!mayCheckCoverage && beforeCoverageReport(vitest, () => (isReporting = true))) {
      serveVite(run, () => !isReporting);
      return;
    }
    // The other pools do not run their modules with `runInThisContext`.
    const showsLoads = (config: VitestConfig): boolean =>
      hasWorkerForEachFile(config) &&
      /^(forks|threads)$/.test(String(config.pool)) &&
      !config.poolMatchGlobs?.length;
    if (configs.every(showsLoads)) askVitestForPlainLoads(run);
  }

  private reportTotals(): void {
    const tasks = readOwnFiles(this.vitest).flatMap(flattenTask);
    this.run.emit({
      event: 'totals',
      runner: 'vitest',
      passed: tasks.filter((task) => !task.tasks && task.result?.state === 'pass').length,
      failed: tasks.filter((task) => task.result?.state === 'fail').length + this.unhandledErrors.length,
    });
  }

  private prepareWarmRunner(configs: VitestConfig[], servers: Vite[]): void {
    // Tests that have a runner of their own cannot have ours.
    if (configs.some((config) => config.runner ?? config.browser?.enabled)) process.exit(0);
    if (configs.some((config) => config.globalSetup?.length)) this.run.emit({ event: 'shared-resource' });
    fs.writeFileSync(path.join(this.run.folder, 'vitest'), fs.realpathSync(process.argv[1] ?? ''));
    for (const config of configs) config.runner = findRuntimeFile('vitest-warm-runner.mjs');
    if (this.run.plan.warm?.live) serveInvalidation(this.run.plan.warm.address, servers);
  }
}
