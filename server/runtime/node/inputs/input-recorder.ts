// Reports what the results of this process depend on, and for which test file.
// python/verdict_runtime/input_recorder.py reports the same events.
import fs from 'node:fs';
import path from 'node:path';
import type { InputEvent, InputPlan, InputUser, PathUse } from '../../../src/model/runtime/input-protocol';
import { listCallers } from '../call-stack';
import { toAbsolutePath } from '../file-recorder';
import type { RunContext } from '../run-context';
import { getRuntime } from '../runtime';
import { findRunningJestFile } from '../runners/jest/internals';
import { findCompiledJestFile } from '../runners/jest/package-hooks';
import { findVitestWorker } from '../runners/vitest/internals';

// Saved before they are wrapped, and before a test can mock them.
const { statSync } = fs;
const { stringify } = JSON;

const NODE_LOADER = /^node:internal[\\/]modules[\\/]/;
const VUE_PLUGIN = /[\\/]@vitejs[\\/]plugin-vue[\\/]/;
/** These read files to index them, and for their docblocks. */
const JEST_CRAWLER = /[\\/]jest-(haste-map|runner)[\\/]/;
/** Vite runs its settings from a temporary file. */
const BUNDLED_SETTINGS = /\.timestamp-[\w-]+\.mjs$/;
const MAX_FRAMES = 14;

type Without<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;

export class InputRecorder {
  /** Until then, Vite compiles modules for this process, such as a global set-up. */
  hasStartedWorker = false;
  private readonly reported = new Set<string>();
  /** The project's files that Node itself has loaded. */
  private readonly nativelyLoaded = new Set<string>();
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
    if (this.isNew(stringify(event))) this.run.emit(event);
  }

  isIgnored(file: string): boolean {
    // Installed packages are compared as a whole.
    return this.isInCopy(file)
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
    const compiled = findCompiledJestFile();
    if (compiled === file) return;
    const currentUser = this.findUser();
    if (this.isInCopy(file)) {
      // A compiler that looks up another file, as ts-jest does, may have its contents in a cache.
      const input = { kind: 'path', path: file, use: compiled && use === 'checked' ? 'read' : use } as const;
      const user = use === 'read' ? this.findReader(file) : currentUser;
      const isSetUp = !user.testFile && !user.affectsNoTest && this.isUsedBySetUp(use);
      this.report(input, isSetUp ? { isSetUp } : user);
      return;
    }
    const { testFile = '' } = currentUser;
    const isFirstUse = this.isNew(`${testFile} ${file}`);
    if (use === 'written' ? isFirstUse : this.isNew(`${testFile} ${use} ${file}`))
      this.report(
        { kind: 'path', path: file, use, isOld: this.isOld(file) },
        use === 'read' ? this.findReader(file) : undefined,
      );
  }

  /** Like `findUser`, but the call stack tells a runner's own reads from those of the tests. */
  private findReader(file: string): InputUser {
    const user = this.findUser();
    if (user.affectsNoTest || (user.testFile && !findRunningJestFile())) return user;
    const callers = listCallers(MAX_FRAMES);
    const { file: caller = '', functionName } = callers[0] ?? {};
    // Node's own modules outlast a test file of jest's, and so does what they keep, as in a custom environment.
    const isNodeModule = NODE_LOADER.test(caller);
    if (isNodeModule && this.isInCopy(file)) this.nativelyLoaded.add(file);
    if (user.testFile)
      return isNodeModule || callers.some((each) => this.nativelyLoaded.has(each.file)) ? {} : user;

    if (JEST_CRAWLER.test(caller)) return { affectsNoTest: true };
    const isForWorker =
      functionName === 'loadAndTransform' || (VUE_PLUGIN.test(caller) && file.endsWith('.vue'));
    return isForWorker && this.hasStartedWorker ? { affectsNoTest: true, isServed: true } : {};
  }

  private isInCopy(file: string): boolean {
    return file === this.run.plan.copy || file.startsWith(this.copyPrefix);
  }

  /** A library's callback has no project file on its stack, so what is read or listed while the settings load counts too. */
  private isUsedBySetUp(use: PathUse): boolean {
    const callers = listCallers(MAX_FRAMES).map(({ file }) => file);
    if (callers.some((file) => this.isInCopy(file) && !this.isIgnored(file))) return true;
    if (!getRuntime().isLoadingSettings || callers.some((file) => JEST_CRAWLER.test(file))) return false;
    return use !== 'checked' || callers.some((file) => BUNDLED_SETTINGS.test(file));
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

/** jest may index the files with `find`, and asks whether watchman is installed. */
export function isStartedByCrawler(): boolean {
  return listCallers(MAX_FRAMES).some(({ file }) => file.includes(`${path.sep}jest-haste-map${path.sep}`));
}
