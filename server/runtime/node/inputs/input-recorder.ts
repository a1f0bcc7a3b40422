// Reports what the results of this process depend on, and for which test file.
// python/verdict_runtime/input_recorder.py reports the same events.
import fs from 'node:fs';
import path from 'node:path';
import type { InputEvent, InputPlan, InputUser, PathUse } from '../../../src/model/runtime/input-protocol';
import { listCallers } from '../call-stack';
import { toAbsolutePath } from '../file-recorder';
import type { RunContext } from '../run-context';
import { findCompiledJestFile, findRunningJestFile } from '../runners/jest/internals';
import { findVitestWorker } from '../runners/vitest/internals';

// Saved before it is wrapped, and before a test can mock it.
const { statSync } = fs;

const JEST_CRAWLER = /[\\/]jest-(haste-map|runner)[\\/]/;
const NEAR_FRAMES = 14;

type Without<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;

export class InputRecorder {
  private readonly reported = new Set<string>();
  private readonly copyPrefix: string;
  private readonly startedAt: number;
  private isRecording = false;

  constructor(
    private readonly run: RunContext,
    private readonly plan: InputPlan,
    private readonly isLinter: boolean,
    /** The test file that this whole process runs, as under `node --test`. */
    private readonly ownTestFile: string | undefined,
  ) {
    this.copyPrefix = run.plan.copy + path.sep;
    this.startedAt = statSync(path.join(run.folder, 'plan.json')).ctimeMs;
  }

  /** While jest compiles a module, what it uses is cached for all the test files that follow. */
  findUser(): InputUser {
    if (this.isLinter) return { affectsNoTest: true };
    const jestFile = findCompiledJestFile() ? undefined : findRunningJestFile()?.path;
    const file = findVitestWorker(globalThis)?.filepath ?? jestFile ?? this.ownTestFile;
    return file ? { testFile: this.run.projectPath(file) } : {};
  }

  report(input: Without<InputEvent, 'event'>, user = this.findUser()): void {
    const event = { event: 'input', ...input, ...user } as const;
    if (this.isNew(JSON.stringify(event))) this.run.emit(event);
  }

  isIgnored(file: string): boolean {
    // Installed packages are compared as a whole.
    return file.startsWith(this.copyPrefix)
      ? file.includes(`${path.sep}node_modules${path.sep}`, this.copyPrefix.length - 1)
      : this.plan.ignoredPrefixes.some((prefix) => file.startsWith(prefix));
  }

  /** Never throws: the call that follows reports a bad argument itself. */
  recordPath(target: unknown, use: PathUse): void {
    if (this.isRecording) return;
    this.isRecording = true;
    try {
      const file = toAbsolutePath(target);
      if (file && !this.isIgnored(file)) this.reportPath(file, use);
    } catch {
      return;
    } finally {
      this.isRecording = false;
    }
  }

  private reportPath(file: string, use: PathUse): void {
    const user = this.findUser();
    if (!file.startsWith(this.copyPrefix)) {
      const isFirstUse = this.isNew(`${user.testFile ?? ''} ${file}`);
      if (use === 'written' ? isFirstUse : this.isNew(`${user.testFile ?? ''} ${use} ${file}`))
        this.report({ kind: 'path', path: file, use, isOld: this.isOld(file) }, user);
      return;
    }
    const compiled = findCompiledJestFile();
    if (compiled === file) return;
    // A compiler that looks up another file, as ts-jest does, may have its contents in a cache.
    const input = { kind: 'path', path: file, use: compiled && use === 'checked' ? 'read' : use } as const;
    const isShared = !user.testFile && !user.affectsNoTest;
    this.report(input, isShared && use === 'read' && isReadByRunner() ? { affectsNoTest: true } : user);
  }

  private isOld(file: string): boolean {
    try {
      return (statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? Infinity) < this.startedAt;
    } catch {
      return false;
    }
  }

  private isNew(key: string): boolean {
    return this.reported.size < this.reported.add(key).size;
  }
}

/** Vite reads a module for the worker that imports it. jest reads files to index them, and for their docblocks. */
function isReadByRunner(): boolean {
  const [caller] = listCallers(NEAR_FRAMES);
  return caller?.functionName === 'loadAndTransform' || JEST_CRAWLER.test(caller?.file ?? '');
}
