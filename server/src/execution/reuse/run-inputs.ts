// Sorts what a run reported of its inputs by whose results depend on each.
import fs from 'node:fs';
import path from 'node:path';
import { memoizeByKey } from '../../model/memoize';
import type { Suite, TestRun } from '../../model/run';
import type { InputEvent } from '../../model/runtime/input-protocol';
import { resolveRealPath, toRelativeIfInside, tryStat } from '../../workspace/files/disk-paths';
import { findUnobservedProgram } from './observed-programs';
import { MISSING_STAMP, type OutsideInput, readOutsideInput } from './outside-inputs';
import { UNCOMPARED_FOLDER } from './tree-digester';

/** The paths in `read`, `checked` and `listed` are relative to the root. */
export interface InputSet {
  read: Set<string>;
  /** Only whether these exist matters. */
  checked: Set<string>;
  listed: Set<string>;
  outside: Map<string, OutsideInput>;
  /** It looked for a program in the folders of PATH. */
  searchedPath: boolean;
  /** Something that cannot be compared, in words that complete "It used …". */
  unobservable?: string;
}

export interface RunInputs {
  /** Every test depends on these. */
  shared: InputSet;
  /** The part of `shared` that the project's settings or global set-up used. It is never taken for test discovery. */
  setUp: InputSet;
  /** The command depends on these, but no test does. */
  tools: InputSet;
  byTestFile: Map<string, InputSet>;
  /** The test files that can be left out of a run without any effect on the others. */
  skippable: Set<string>;
}

export interface FinishedRun {
  run: TestRun;
  copyFolder: string;
  /** By the clock of the copy's file system. */
  startedAt: number;
}

const createInputSet = (): InputSet => ({
  read: new Set(),
  checked: new Set(),
  listed: new Set(),
  outside: new Map(),
  searchedPath: false,
});

export function mergeInputSets(a: InputSet, b: InputSet): InputSet {
  return {
    read: new Set([...a.read, ...b.read]),
    checked: new Set([...a.checked, ...b.checked]),
    listed: new Set([...a.listed, ...b.listed]),
    outside: new Map([...a.outside, ...b.outside]),
    searchedPath: a.searchedPath || b.searchedPath,
    unobservable: a.unobservable ?? b.unobservable,
  };
}

export const listInputSets = ({ shared, tools, byTestFile }: RunInputs): InputSet[] => [
  shared,
  tools,
  ...byTestFile.values(),
];

/** Returns a check of whether a build step or a test has written, in this run, to any of the inputs in the copy. */
export function createWrittenInputCheck({
  copyFolder,
  startedAt,
}: FinishedRun): (inputs: InputSet) => boolean {
  // A clock that counts whole seconds cannot tell a write in the run from one just before it.
  const isAfterStart = (time: number): boolean =>
    time > startedAt || (time === startedAt && time % 1000 === 0);
  const wasWritten = memoizeByKey((file) => {
    const stats = tryStat(path.join(copyFolder, file), fs.statSync);
    return stats && isAfterStart(stats.ctimeMs) ? stats : undefined;
  });
  return ({ read, listed }) =>
    [...read].some((file) => wasWritten(file)?.isFile()) || [...listed].some((folder) => wasWritten(folder));
}

class InputSorter {
  readonly inputs: RunInputs = {
    shared: createInputSet(),
    setUp: createInputSet(),
    tools: createInputSet(),
    byTestFile: new Map(),
    skippable: new Set(),
  };
  /** The test files that share a worker, write into the copy or start a process, which reports for nobody. */
  readonly affectingOthers = new Set<string>();
  private readonly reporting = new Set<string>();
  private readonly written = new Set<string>();
  private readonly searchPath = new Set(process.env.PATH?.split(path.delimiter));
  private readonly resolveLinks = memoizeByKey(resolveRealPath);
  private readonly outsideInputs = new Map<string, ReturnType<typeof readOutsideInput>>();

  constructor(private readonly finished: FinishedRun) {
    for (const event of finished.run.inputs) {
      if (event.kind === 'process') for (const name of event.names) this.reporting.add(name);
      if (event.kind === 'path' && event.use === 'written') this.written.add(event.path);
    }
  }

  add(event: InputEvent): void {
    const { testFile } = event;
    if (event.kind === 'path') {
      this.addPath(event, this.findSet(event));
      if (event.isSetUp) this.addPath(event, this.inputs.setUp);
    } else if (event.kind === 'unobservable') this.findSet(event).unobservable ??= event.what;
    else if (event.kind === 'program') {
      const name = findUnobservedProgram(event, this.reporting);
      if (name) this.findSet(event).unobservable ??= `the program \`${name}\``;
      if (testFile) this.affectingOthers.add(testFile);
    } else if (event.kind === 'isolation' && testFile) {
      (event.isIsolated ? this.inputs.skippable : this.affectingOthers).add(testFile);
    }
  }

  private findSet({ testFile, affectsNoTest }: InputEvent): InputSet {
    const { shared, tools, byTestFile } = this.inputs;
    if (testFile === undefined) return affectsNoTest ? tools : shared;
    const inputs = byTestFile.get(testFile) ?? createInputSet();
    byTestFile.set(testFile, inputs);
    return inputs;
  }

  private addPath(event: InputEvent & { kind: 'path' }, inputs: InputSet): void {
    const { copyFolder } = this.finished;
    const { use, testFile } = event;
    const isInCopy = toRelativeIfInside(copyFolder, event.path) !== undefined;
    if (use === 'written') {
      if (isInCopy && testFile) this.affectingOthers.add(testFile);
      return;
    }
    for (const each of isInCopy ? new Set([event.path, this.resolveLinks(event.path)]) : [event.path]) {
      const file = toRelativeIfInside(copyFolder, each);
      if (file === undefined) this.addOutsidePath({ ...event, path: each }, inputs);
      // A test may want a file's size, so its look-ups count as reads.
      else if (!UNCOMPARED_FOLDER.test(file))
        inputs[use === 'checked' && testFile ? 'read' : use].add(file || '.');
      else if (use === 'read' && tryStat(each)?.isFile()) inputs.unobservable ??= file;
    }
  }

  private addOutsidePath(event: InputEvent & { kind: 'path' }, inputs: InputSet): void {
    const key = `${String(event.use === 'listed')} ${event.path}`;
    const seenAs = `${String(event.isOld)} ${key}`;
    const input =
      this.outsideInputs.get(seenAs) ??
      readOutsideInput(event, { startedAt: this.finished.startedAt, written: this.written });
    this.outsideInputs.set(seenAs, input);
    if (input === 'changed') inputs.unobservable ??= `${event.path}, which changed during the run`;
    if (typeof input === 'string') return;
    inputs.outside.set(key, input);
    inputs.searchedPath ||= input.stamp === MISSING_STAMP && this.searchPath.has(path.dirname(input.path));
  }
}

/** Adds what a run of altered code used. It may have taken paths that the run of `inputs` did not. */
export function addUsedInputs(inputs: RunInputs, finished: FinishedRun): RunInputs {
  const sorter = new InputSorter(finished);
  for (const event of finished.run.inputs) sorter.add(event);
  const { shared, byTestFile } = sorter.inputs;
  const merged = [...byTestFile].map(
    ([file, own]) => [file, mergeInputSets(own, inputs.byTestFile.get(file) ?? own)] as const,
  );
  return {
    ...inputs,
    shared: mergeInputSets(inputs.shared, shared),
    byTestFile: new Map([...inputs.byTestFile, ...merged]),
  };
}

export function sortRunInputs(suite: Suite, finished: FinishedRun): RunInputs {
  const { run } = finished;
  const sorter = new InputSorter(finished);
  sorter.add({
    event: 'input',
    kind: 'program',
    file: 'sh',
    args: ['-c', suite.command],
    keepsRuntime: true,
  });
  const ofTests = new Set(
    run.inputs.flatMap((event) => (event.kind === 'path' && event.testFile ? event.path : [])),
  );
  for (const event of run.inputs) {
    const isUnclaimed = event.isServed && event.kind === 'path' && !ofTests.has(event.path);
    sorter.add(isUnclaimed ? { ...event, affectsNoTest: false } : event);
  }
  const { inputs, affectingOthers } = sorter;
  const { shared, byTestFile, skippable } = inputs;
  const [cause] = run.unobserved.values();
  if (cause || run.runners.size === 0) shared.unobservable ??= 'code that was not observed';

  const runners = run.inputs.filter((event) => event.kind === 'runner');
  const hasWrittenInput = createWrittenInputCheck(finished);
  // What a runner reports for no test in particular would be lost with the test file that caused it.
  const hasUnownedEvents =
    run.hasUnprobedLoad || run.fileAccesses.some(({ test, place }) => !test && place !== 'copy');
  const canSkipFiles =
    runners.length === 1 &&
    runners.every(({ skipsFiles }) => skipsFiles) &&
    run.runners.size === 1 &&
    !hasUnownedEvents &&
    // The runner lists the folders to which it writes its own files.
    !hasWrittenInput({ ...shared, listed: new Set() });
  for (const file of skippable) {
    const own = byTestFile.get(file);
    if (!canSkipFiles || !own || affectingOthers.has(file) || hasWrittenInput(own)) skippable.delete(file);
  }
  return inputs;
}
