// Keeps a mutant from changing files outside the isolated copy, except as the tests also do without a mutant.
// python/verdict_runtime/file_write_guard.py has the same rules.
import fs from 'node:fs';
import os from 'node:os';
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import type { FileOperation, FileWrite, RunPlan, RunRequest } from '../../../src/model/runtime/run-protocol';
import { watchFiles } from './side-effects';
import type { RunContext } from '../run-context';

// Saved before a test can mock them.
const { lstatSync, readlinkSync, statSync } = fs;
const realpath = fs.realpathSync.native;

const MAX_LINKS = 40;
const TOOL_CACHE =
  /[\\/](node_modules[\\/]\.(cache|vite(st|-temp)?)|(jest-transform-cache|perf-cache|haste-map)-[^\\/]*)([\\/]|$)/;
/** These operations act on a symbolic link itself, and not on its target. */
const LINK_OPERATIONS = new Set<FileOperation>(['delete', 'delete all of', 'rename', 'replace', 'create']);
const OPEN_OPERATIONS = new Set<FileOperation>(['overwrite', 'append to']);

const isWithin = (file: string, folder: string): boolean =>
  (file + sep).startsWith(folder.endsWith(sep) ? folder : folder + sep);

function tryRead<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Resolves links as the system would, even if the end of the path does not exist yet. */
function resolveLinks(file: string, followsLastLink: boolean, linkCount = 0): string {
  const folder = dirname(file);
  const name = basename(file);
  const follows = followsLastLink || name === '.' || name === '..' || file.endsWith('/');
  const real = follows ? tryRead(() => realpath(file)) : undefined;
  if (real !== undefined || folder === file) return real ?? file;
  const target = follows && linkCount < MAX_LINKS ? tryRead(() => readlinkSync(file)) : undefined;
  if (target === undefined) return join(resolveLinks(folder, true, linkCount), name);
  return resolveLinks(isAbsolute(target) ? target : folder + sep + target, true, linkCount + 1);
}

/** What the operation would really do, given what is on disk. Undefined if it would change nothing. */
function findActualOperation(operation: FileOperation, file: string): FileOperation | undefined {
  const stats = tryRead(() => (LINK_OPERATIONS.has(operation) ? lstatSync(file) : statSync(file)));
  if (!stats) {
    if (OPEN_OPERATIONS.has(operation) || operation === 'create' || operation === 'copy into')
      return 'create';
    return operation === 'replace' ? operation : undefined;
  }
  // Nothing is lost by creating what exists, or by opening a terminal, a pipe or /dev/null.
  const isHarmless =
    operation === 'create' || (OPEN_OPERATIONS.has(operation) && !stats.isFile() && !stats.isBlockDevice());
  return isHarmless ? undefined : operation;
}

function permits(allowed: FileWrite, { operation, file }: FileWrite): boolean {
  if (allowed.operation !== 'create') return allowed.operation === operation && allowed.file === file;
  // The tests may change whatever they create, and its name may differ from run to run.
  return isWithin(file, allowed.file) || (operation === 'create' && dirname(file) === dirname(allowed.file));
}

export class FileWriteGuard {
  /** Undefined until a mutant runs. Until then writes are reported, and none is refused. */
  private allowedWrites: FileWrite[] | undefined;
  private readonly createdPaths = new Set<string>();
  private readonly startedAt = Date.now();

  /** Must run before any module can keep a reference to a function of `fs`. */
  constructor(
    private readonly run: RunContext,
    private readonly plan: NonNullable<RunPlan['writeGuard']>,
    private readonly isInTrial: () => boolean,
  ) {
    this.allowedWrites = plan.allowedWrites;
    if (run.plan.warm) this.begin(run.readRequest());
    watchFiles((operation, file) => this.check(operation, file));
  }

  /** After the first mutant the guard keeps refusing, since a mutant may have left a timer or a promise behind. */
  begin({ on, allowedWrites = [] }: RunRequest): void {
    if (on.length > 0 || this.allowedWrites) this.allowedWrites = allowedWrites;
  }

  private check(requested: FileOperation, rawPath: string): void {
    const file = resolveLinks(rawPath, !LINK_OPERATIONS.has(requested));
    if (rawPath === os.devNull || this.belongsToRun(file)) return;
    if (this.isInCopyOrTemporary(file) && (!this.isInTrial() || this.mayTrialChange(file))) return;
    const operation = findActualOperation(requested, rawPath);
    if (!operation) return;
    const write = { operation, file };
    if (!this.allowedWrites) {
      this.report('write', write);
    } else if (!this.allowedWrites.some((allowed) => permits(allowed, write))) {
      this.report('refused-write', write);
      throw new Error(`A mutant may not ${operation} ${file}`);
    }
    if (operation === 'create') this.createdPaths.add(file);
  }

  /** Reopens the events file, which Verdict removes between requests: an event in a removed file would be lost. */
  private report(event: 'write' | 'refused-write', write: FileWrite): void {
    this.run.close();
    this.run.emit({ event, ...write });
    this.run.close();
  }

  private belongsToRun(file: string): boolean {
    return (
      [this.run.folder, ...this.createdPaths].some((folder) => isWithin(file, folder)) ||
      TOOL_CACHE.test(file)
    );
  }

  /** A trial becomes a test that runs in the user's folder, so it may only change the temporary files of its own run. */
  private mayTrialChange(file: string): boolean {
    return (
      !isWithin(file, this.run.plan.copy) &&
      (tryRead(() => lstatSync(file).birthtimeMs) ?? Infinity) >= this.startedAt
    );
  }

  private isInCopyOrTemporary(file: string): boolean {
    const { folder: runFolder, plan } = this.run;
    // The parent of the run's folder also holds the isolated copy.
    if (isWithin(file, dirname(runFolder))) return true;
    // The user's project is protected even inside a temporary folder.
    if (isWithin(file, plan.root) || isWithin(plan.root, file)) return false;
    return this.plan.temporary.some((folder) => file !== folder && isWithin(file, folder));
  }
}
