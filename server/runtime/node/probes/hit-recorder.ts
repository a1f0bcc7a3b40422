// Reports each probe once for each test that reaches it.
import type { HitOwner, RunEvent } from '../../../src/model/runtime/run-protocol';
import { findJestState, findRunningJestFile, onJestStep } from '../runners/jest/internals';
import type { RunContext } from '../run-context';
import { measuresCoverage } from './measures-coverage';
import { findVitestWorker, onCurrentTask, type RunningTask } from '../runners/vitest/internals';
import { leftoverWork, type WatchedTest } from './leftover-work';

/** The global object that the tests see. */
export type Realm = object;

function toVitestName(task: RunningTask): string {
  const { suite } = task;
  return suite?.name && !suite.filepath ? `${toVitestName(suite)} > ${task.name}` : task.name;
}

export class HitRecorder {
  /** The running test, for the runners that are watched from this process. */
  owner: HitOwner | undefined;
  private lastWrittenOwner: HitOwner | undefined;

  /** Under vitest's `vm` pools, each test file has a realm of its own. */
  private vitestRealm: Realm | undefined;

  constructor(private readonly run: RunContext) {
    leftoverWork.isEnabled = measuresCoverage(run.plan);
    if (leftoverWork.isEnabled) {
      onJestStep((test, path) => {
        const identify = (): HitOwner => ({ file: run.projectPath(path), name: test?.name ?? '' });
        leftoverWork.noteRunnerStep(test && { ...test, identify });
      });
    }
  }

  /** The running test, or else its file with an empty name. It may be called from outside the tests' realm. */
  findCurrentOwner(): HitOwner | undefined {
    return this.findOwner(findRunningJestFile()?.realm ?? this.vitestRealm ?? globalThis);
  }

  /** Writes an event that belongs to the running test. */
  emitWithOwner(event: RunEvent): void {
    this.write(event, this.findCurrentOwner());
  }

  /** The function that a module's probes call. It is on hot paths: a repeated hit only compares. */
  createProbeFunction(realm: Realm, onFirstHit?: (probe: number) => void): (probe: number) => void {
    const underVitest = findVitestWorker(realm) !== undefined;
    if (underVitest) this.watchVitest(realm);
    // A global of jest's realm is slow to read, and its state may not be there yet.
    const underJest = !underVitest && realm !== globalThis;
    let jest = findJestState(realm);
    const seen = new Set<number>();
    let lastTest: unknown = null;
    let owner: HitOwner | undefined;
    const suppressed = new Set<number>();

    return (probe) => {
      // A negated id suppresses the next hit of that probe, as when execution falls into a `case` from the one above.
      if (probe < 0) suppressed.add(~probe);
      if (probe < 0 || (suppressed.size > 0 && suppressed.delete(probe))) return;
      if (underJest) jest ??= findJestState(realm);
      const currentTest =
        leftoverWork.owner ??
        (underVitest ? findVitestWorker(realm)?.current : (jest?.currentTestName ?? this.owner));
      if (currentTest !== lastTest) {
        lastTest = currentTest;
        owner = this.findOwner(realm);
        seen.clear();
      }
      if (seen.has(probe)) return;
      seen.add(probe);
      this.write(probe, owner);
      onFirstHit?.(probe);
    };
  }

  private watchVitest(realm: Realm): void {
    this.vitestRealm = realm;
    if (!leftoverWork.isEnabled) return;
    onCurrentTask(realm, (task, filepath = '') => {
      const isTest = task?.type === 'test' && task.mode !== 'skip' && task.mode !== 'todo';
      leftoverWork.noteRunnerStep(isTest ? this.describeVitestTest(task, filepath) : undefined);
    });
  }

  private describeVitestTest(task: RunningTask, filepath: string): WatchedTest {
    return {
      identify: () => ({ file: this.run.projectPath(filepath), name: toVitestName(task) }),
      mayFail: task.fails === true,
      hasPassed: () => (task.result?.state === 'run' ? undefined : task.result?.state === 'pass'),
    };
  }

  private findOwner(realm: Realm): HitOwner | undefined {
    if (leftoverWork.owner) return leftoverWork.owner;
    const { current, filepath } = findVitestWorker(realm) ?? {};
    if (current?.type === 'test' && filepath)
      return { file: this.run.projectPath(filepath), name: toVitestName(current) };
    const jest = findJestState(realm);
    if (jest?.currentTestName && jest.testPath)
      return { file: this.run.projectPath(jest.testPath), name: jest.currentTestName };
    const file = filepath ?? jest?.testPath ?? findRunningJestFile()?.path;
    return file ? { file: this.run.projectPath(file), name: '' } : this.owner;
  }

  private write(event: RunEvent, owner: HitOwner | undefined): void {
    const last = this.lastWrittenOwner;
    // A session starts a new event file for each request, in which the same test must be named again.
    const isWritten = this.run.plan.warm
      ? owner === last
      : owner?.file === last?.file && owner?.name === last?.name;
    if (!isWritten) this.run.emit({ event: 'owner', owner });
    this.lastWrittenOwner = owner;
    this.run.emit(event);
  }
}
