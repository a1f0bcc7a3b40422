// A vitest reporter.
import fs from 'node:fs';
import path from 'node:path';
import { serveVite } from './in-memory';
import { failureFrom, restoreArguments, Run, selection } from './run';
import { type Compiler, serveInvalidation } from './vite-edits';
import { type File, reportFile } from './vitest-results';

interface Config {
  testNamePattern?: RegExp;
  dangerouslyIgnoreUnhandledErrors?: boolean;
  browser?: { enabled?: boolean };
  snapshotOptions: { updateSnapshot: string };
  runner?: string;
  globalSetup?: string[];
  coverage?: { enabled?: boolean };
}

type Vite = Compiler & { config: { server: { fs: { allow: string[] } } } };

/** Its Vite server was renamed in version 3. */
type Project = { config: Config } & Partial<Record<'vite' | 'server', Vite>>;

const FILTERS = /^(-t|--testNamePattern|--project|--shard|--changed|--dir|--exclude)$/;

export default class Reporter {
  private readonly run = new Run();
  private config: Config | undefined;
  private reported = false;
  private lineFilters: string[] = [];

  onInit(vitest: Project & { projects?: Project[] }): void {
    const { config, projects = [] } = vitest;
    this.config = config;
    const configs = [config, ...projects.map((project) => project.config)];
    // A snapshot that is written by the run that checks it checks nothing.
    for (const each of configs) each.snapshotOptions.updateSnapshot = 'none';
    const words = restoreArguments();
    this.lineFilters = words.filter((word) => /\.\w+:\d+$/.test(word));
    this.run.emit({ event: 'session', framework: 'vitest', selection: selection(words, FILTERS) });
    // Probes would count towards a coverage threshold.
    if (this.run.plan.inMemory && !configs.some((each) => each.coverage?.enabled)) serveVite(this.run);
    for (const each of this.run.plan.testsOnly ? configs : [])
      if (each.coverage) each.coverage.enabled = false;
    if (this.run.plan.warm) this.prepareTrials(configs, [vitest, ...projects]);
    if (configs.some((each) => each.browser?.enabled)) {
      this.run.emit({ event: 'blind', language: 'javascript', cause: 'tests ran in a browser' });
    }
  }

  private prepareTrials(configs: Config[], projects: Project[]): void {
    // Tests that have a runner of their own cannot have ours.
    if (configs.some((each) => each.runner ?? each.browser?.enabled)) process.exit(0);
    if (configs.some((each) => each.globalSetup?.length)) this.run.emit({ event: 'contact' });
    fs.writeFileSync(path.join(this.run.folder, 'vitest'), fs.realpathSync(process.argv[1] ?? ''));
    for (const each of configs) each.runner = path.join(__dirname, 'vitest-trials.mjs');
    // For jsdom, Vite compiles as for a browser, and refuses files outside the project.
    const servers = projects.flatMap((each) => each.vite ?? each.server ?? []);
    for (const { config } of servers) config.server.fs.allow.push(__dirname.replaceAll(path.sep, '/'));
    if (this.run.plan.warm?.live) serveInvalidation(this.run.plan.warm.address, servers);
  }

  /** From version 3. */
  onTestRunEnd(modules: { task: File }[], errors: unknown[]): void {
    this.onFinished(
      modules.map((module) => module.task),
      errors,
    );
  }

  /** Before version 4. */
  onFinished(files: File[] = [], errors: unknown[] = []): void {
    if (this.reported) return;
    this.reported = true;
    if (files.length === 0 && errors.length === 0) this.run.emit({ event: 'nothing-to-run' });
    for (const file of files) reportFile(this.run, file, (titles) => this.filterAgainst(titles));
    for (const error of this.config?.dangerouslyIgnoreUnhandledErrors ? [] : errors) {
      const { VITEST_TEST_PATH: origin } = Object(error) as { VITEST_TEST_PATH?: string };
      const file = origin ? this.run.projectPath(origin) : '';
      this.run.emit({
        event: 'result',
        file,
        name: 'code outside any test',
        outcome: 'failed',
        failure: failureFrom(error, file),
      });
    }
  }

  private filterAgainst(titles: string[]): string | undefined {
    const pattern = this.config?.testNamePattern;
    if (pattern?.test(titles.join(' ')) === false) return `the name pattern \`${pattern.source}\``;
    return this.lineFilters[0] && `\`${this.lineFilters[0]}\` in the command`;
  }
}
