// Turns vitest's results for a test file into events.
import type { TestResult } from '../../../../src/model/runtime/run-protocol';
import { toFailure, type RunContext } from '../../run-context';

/** A file, suite or test, as vitest's runners see it, and its reporters did before version 3. */
export interface VitestTask {
  name: string;
  mode: string;
  fails?: boolean;
  tags?: string[];
  tasks?: VitestTask[];
  result?: { state: string; errors?: unknown[]; retryCount?: number; duration?: number };
}

export interface VitestFile extends VitestTask {
  filepath: string;
  /** It declares a test or a suite with `only`. Before version 5 our set-up file puts this in `meta`. */
  containsOnly?: boolean;
  meta?: { containsOnly?: boolean };
}

/** A file, suite or test, as reporters see it from version 3. */
export interface ReportedTask {
  name?: string;
  tags?: string[];
  options?: { mode: string; fails?: boolean };
  children?: Iterable<ReportedTask>;
  /** Of a file or a suite. */
  errors?: () => unknown[];
  result?: () => { state: string; errors?: unknown[] } | undefined;
  diagnostic?: () => { retryCount?: number; duration?: number } | undefined;
}

const STATES: Partial<Record<string, string>> = { passed: 'pass', failed: 'fail', skipped: 'skip' };

export function toTask(reported: ReportedTask): VitestTask {
  const { name = '', tags, options: { mode = 'run', fails = false } = {} } = reported;
  if (reported.children) {
    const result = { state: 'fail', errors: reported.errors?.() ?? [] };
    const tasks = [...reported.children].map(toTask);
    return { name, mode, tasks, result: result.errors.length > 0 ? result : undefined };
  }
  const { state = '', errors } = reported.result?.() ?? {};
  const { retryCount, duration } = reported.diagnostic?.() ?? {};
  const result = { state: STATES[state] ?? state, errors, retryCount, duration };
  // As before version 3, a test that is declared as skipped has no result.
  return { name, mode, fails, tags, result: mode === 'skip' || mode === 'todo' ? undefined : result };
}

/** A task and all those inside it. */
export function flattenTask(task: VitestTask): VitestTask[] {
  return [task, ...(task.tasks ?? []).flatMap(flattenTask)];
}

/** Names the filter that may have left out a test. vitest reports such a test as an ordinary skip. */
export type VitestFilter = (test: VitestTask, titles: string[], filepath: string) => string | undefined;

function isFinished({ mode, result }: VitestTask): boolean {
  return mode === 'skip' || mode === 'todo' || /^(pass|fail|skip|todo)$/.test(result?.state ?? '');
}

export function reportFile(run: RunContext, root: VitestFile, findFilter: VitestFilter): void {
  const file = run.projectPath(root.filepath);
  const report = (task: VitestTask, titles: string[]): void => {
    for (const inner of task.tasks ?? []) report(inner, [...titles, inner.name]);
    // A file or a suite has a result of its own only if it failed to load, or in a hook.
    if (task.tasks && !task.result?.errors?.length) return;
    const test = { file, name: titles.join(' > ') };
    const by = !task.tasks && task.mode === 'skip' ? findFilter(task, titles, root.filepath) : undefined;
    if (by) run.emit({ event: 'left-out', tests: [{ ...test, markers: task.tags ?? [], by }] });
    else if (!isFinished(task)) run.emit({ event: 'planned', tests: [test] });
    else run.emit({ event: 'result', ...test, durationMs: task.result?.duration, ...toOutcome(task, file) });
  };
  run.emit({ event: 'collected', file });
  report(root, []);
}

function toOutcome({ result, fails }: VitestTask, file: string): Omit<TestResult, 'file' | 'name'> {
  if (result?.state === 'fail') return { outcome: 'failed', failure: toFailure(result.errors?.[0], file) };
  if (result?.state !== 'pass') return { outcome: 'skipped', skippedItself: result !== undefined };
  return fails
    ? { outcome: 'expected-failure' }
    : { outcome: 'passed', retried: (result.retryCount ?? 0) > 0 };
}
