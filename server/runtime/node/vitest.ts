// A vitest reporter.
import type { TestResult } from '../../src/model/events';
import { failureFrom, restoreArguments, Run, selection } from './run';

interface Task {
  name: string;
  mode: string;
  fails?: boolean;
  tasks?: Task[];
  result?: { state: string; errors?: unknown[]; retryCount?: number };
}

type File = Task & { filepath: string };

interface Config {
  testNamePattern?: RegExp;
  dangerouslyIgnoreUnhandledErrors?: boolean;
  browser?: { enabled?: boolean };
  snapshotOptions: { updateSnapshot: string };
}

const FILTERS = /^(-t|--testNamePattern|--project|--shard|--changed|--dir|--exclude)$/;

export default class Reporter {
  private readonly run = new Run();
  private config: Config | undefined;
  private reported = false;
  private lineFilters: string[] = [];

  onInit({ config, projects = [] }: { config: Config; projects?: { config: Config }[] }): void {
    this.config = config;
    const configs = [config, ...projects.map((project) => project.config)];
    // A snapshot that is written by the run that checks it checks nothing.
    for (const each of configs) each.snapshotOptions.updateSnapshot = 'none';
    const words = restoreArguments();
    this.lineFilters = words.filter((word) => /\.\w+:\d+$/.test(word));
    this.run.emit({ event: 'session', framework: 'vitest', selection: selection(words, FILTERS) });
    if (configs.some((each) => each.browser?.enabled)) {
      this.run.emit({ event: 'blind', language: 'javascript', cause: 'tests ran in a browser' });
    }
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
    for (const task of files) {
      const file = this.run.projectPath(task.filepath);
      this.run.emit({ event: 'collected', file });
      this.report(task, file, []);
    }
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

  /** vitest reports a test that a filter left out as an ordinary skip. */
  private filterAgainst(titles: string[]): string | undefined {
    const pattern = this.config?.testNamePattern;
    if (pattern?.test(titles.join(' ')) === false) return `the name pattern \`${pattern.source}\``;
    return this.lineFilters[0] && `\`${this.lineFilters[0]}\` in the command`;
  }

  private report(task: Task, file: string, titles: string[]): void {
    const name = titles.join(' > ');
    for (const inner of task.tasks ?? []) this.report(inner, file, [...titles, inner.name]);
    if (task.tasks && !task.result?.errors?.length) return;
    const by = !task.tasks && task.mode === 'skip' ? this.filterAgainst(titles) : undefined;
    if (by) {
      this.run.emit({ event: 'left-out', tests: [{ file, name, markers: [], by }] });
    } else if (task.mode === 'run' && !/^(pass|fail|skip|todo)$/.test(task.result?.state ?? '')) {
      this.run.emit({ event: 'planned', tests: [{ file, name }] });
    } else this.run.emit({ event: 'result', file, name, ...outcomeOf(task, file) });
  }
}

function outcomeOf({ result, fails }: Task, file: string): Omit<TestResult, 'file' | 'name'> {
  if (result?.state === 'fail') return { outcome: 'failed', failure: failureFrom(result.errors?.[0], file) };
  if (result?.state !== 'pass') return { outcome: 'skipped' };
  return fails
    ? { outcome: 'expected-failure' }
    : { outcome: 'passed', retried: (result.retryCount ?? 0) > 0 };
}
