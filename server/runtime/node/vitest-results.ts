// What vitest says of a test file -> events.
import type { TestResult } from '../../src/model/events';
import { failureFrom, type Run } from './run';

export interface Task {
  name: string;
  mode: string;
  fails?: boolean;
  tasks?: Task[];
  result?: { state: string; errors?: unknown[]; retryCount?: number; duration?: number };
}

export type File = Task & { filepath: string };

/** Gives the filter that left out the test with these titles, which vitest reports as an ordinary skip. */
type Filter = (titles: string[]) => string | undefined;

export function reportFile(run: Run, root: File, filterAgainst: Filter): void {
  const file = run.projectPath(root.filepath);
  const report = (task: Task, titles: string[]): void => {
    const name = titles.join(' > ');
    for (const inner of task.tasks ?? []) report(inner, [...titles, inner.name]);
    if (task.tasks && !task.result?.errors?.length) return;
    const by = !task.tasks && task.mode === 'skip' ? filterAgainst(titles) : undefined;
    if (by) {
      run.emit({ event: 'left-out', tests: [{ file, name, markers: [], by }] });
    } else if (task.mode === 'run' && !/^(pass|fail|skip|todo)$/.test(task.result?.state ?? '')) {
      run.emit({ event: 'planned', tests: [{ file, name }] });
    } else
      run.emit({ event: 'result', file, name, durationMs: task.result?.duration, ...outcomeOf(task, file) });
  };
  run.emit({ event: 'collected', file });
  report(root, []);
}

function outcomeOf({ result, fails }: Task, file: string): Omit<TestResult, 'file' | 'name'> {
  if (result?.state === 'fail') return { outcome: 'failed', failure: failureFrom(result.errors?.[0], file) };
  if (result?.state !== 'pass') return { outcome: 'skipped' };
  return fails
    ? { outcome: 'expected-failure' }
    : { outcome: 'passed', retried: (result.retryCount ?? 0) > 0 };
}
