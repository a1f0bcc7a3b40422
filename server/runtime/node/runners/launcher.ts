// What the preload needs to know of a runner, and the options that several runners share.
import path from 'node:path';
import type { RunnerName } from '../../../src/model/test';
import type { MainScript } from '../main-script';
import type { HitRecorder } from '../probes/hit-recorder';
import type { RunContext } from '../run-context';

export interface Launcher {
  runner: RunnerName;
  /** Whether a process with this main script runs its tests. */
  matches(main: MainScript): boolean;
  /** Called before that script is loaded. */
  launch(run: RunContext, hits: HitRecorder, main: MainScript): void;
}

/** A file of the built runtime, beside the preload. */
export const findRuntimeFile = (name: string): string => path.join(__dirname, name);

/** Filters that match at least the planned test files. They are plain words, since jest reads a filter as a pattern. */
export function listFileFilters({ plan }: RunContext): string[] {
  return plan.only?.map((file) => path.basename(file).replace(/.*[^\w.-]/, '')) ?? [];
}

/** Where only the tests count, Verdict decides whether to stop at a failure. A warm runner stops by itself. */
export function chooseBailOptions({ plan }: RunContext): { remove: string[]; add: string[] } {
  if (!plan.testsOnly || plan.warm) return { remove: [], add: [] };
  return { remove: ['bail', '-b'], add: [`--bail=${plan.bail ? 1 : 0}`] };
}
