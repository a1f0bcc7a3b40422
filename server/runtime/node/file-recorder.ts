// Reports which of the project's files this process loads and reads, and for which test. Node's module loaders and the
// runners' compilers all read through `fs`. python/verdict_runtime/file_recorder.py reports the same events.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { FileAccess } from '../../src/model/runtime/run-protocol';
import { listCallers } from './call-stack';
import { runBefore } from './guards/side-effects';
import type { HitRecorder } from './probes/hit-recorder';
import type { RunContext } from './run-context';

// Saved before they are wrapped, and before a test can mock them.
const { existsSync } = fs;

const READS = ['open', 'readFile', 'createReadStream', 'copyFile'];
const LOOKUPS = ['access', 'exists', 'stat', 'readdir'];
const MAX_FRAMES = 40;

const NOT_PROJECT_PATH = /[\\/](node_modules|\.git|\.yarn)([\\/]|$)/;
/** A resolver reads the package.json of packages that are never loaded. */
const PACKAGE_FILE = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\/(?!(?:.*\/)?package\.json$|.*\.d\.[cm]?ts$)/;
const LOADER_FRAME =
  /^node:internal\/modules\/|[\\/]node_modules[\\/]((rolldown-)?vite|jest-runtime|@jest[\\/]transform)[\\/]/;

/** Undefined for a file descriptor, which was reported when it was opened. */
export function toAbsolutePath(file: unknown): string | undefined {
  if (typeof file === 'number' || typeof Reflect.get(Object(file) as object, 'fd') === 'number')
    return undefined;
  const text = String(file);
  return text.startsWith('file:') ? fileURLToPath(text) : path.resolve(text);
}

function toRelativePath(file: string, folder: string): string | undefined {
  return file.startsWith(folder + path.sep)
    ? file.slice(folder.length + 1).replaceAll(path.sep, '/')
    : undefined;
}

export const isWriteOnly = (flags: unknown): boolean =>
  typeof flags === 'string'
    ? /^[wa]/.test(flags)
    : typeof flags === 'number' && (flags & fs.constants.O_WRONLY) > 0;

class FileRecorder {
  private readonly reported = new Set<string>();
  private isRecording = false;

  constructor(
    private readonly run: RunContext,
    private readonly hits: HitRecorder,
  ) {}

  /** Never throws: the call that follows reports a bad argument itself, and a mocked `fs` may refuse our writes. */
  record(target: unknown, isRead: boolean): void {
    if (this.isRecording) return;
    this.isRecording = true;
    try {
      const file = toAbsolutePath(target);
      const location =
        file && !NOT_PROJECT_PATH.test(file.slice(this.findPrefixLength(file))) && this.locate(file, isRead);
      if (location) this.report(location);
      else if (file && isRead && this.run.plan.recordsPackages) this.reportPackage(file);
    } catch {
      return;
    } finally {
      this.isRecording = false;
    }
  }

  /** The project itself may lie in a folder named node_modules. */
  private findPrefixLength(file: string): number {
    const { copy, root } = this.run.plan;
    return [copy, root].find((folder) => file.startsWith(folder))?.length ?? 0;
  }

  private locate(file: string, isRead: boolean): Pick<FileAccess, 'file' | 'place'> | undefined {
    const { copy, root } = this.run.plan;
    const inCopy = toRelativePath(file, copy);
    if (inCopy !== undefined) return isRead ? { file: inCopy, place: 'copy' } : undefined;
    if (file.startsWith(path.join(copy, '../../..'))) {
      const relative = path.relative(copy, file);
      const isMissing = !existsSync(file) && existsSync(path.join(root, relative));
      if (isMissing) return { file: relative.replaceAll(path.sep, '/'), place: 'beside' };
    }
    const inOriginal = isRead ? toRelativePath(file, root) : undefined;
    return inOriginal === undefined ? undefined : { file: inOriginal, place: 'original' };
  }

  /** Only the first file that a test loads of a package is worth a look at the call stack. */
  private reportPackage(file: string): void {
    const name = PACKAGE_FILE.exec(file.replaceAll(path.sep, '/'))?.[1];
    const key = JSON.stringify([name, this.hits.findCurrentOwner()]);
    if (!name || this.reported.has(key)) return;
    this.reported.add(key);
    this.report({ file: name, place: 'package' });
  }

  private report(location: Pick<FileAccess, 'file' | 'place'>): void {
    const frames = listCallers(MAX_FRAMES).map(({ file }) => file);
    const isLoad = LOADER_FRAME.test(frames[0]?.replaceAll('\\', '/') ?? '');
    const reader = frames
      .map((frame) => toRelativePath(frame, this.run.plan.copy))
      .find((file) => file !== undefined && !NOT_PROJECT_PATH.test(`/${file}`));
    const event = { event: 'file', ...location, how: isLoad ? 'loaded' : 'read', reader } as const;
    const key = JSON.stringify([event, this.hits.findCurrentOwner()]);
    if (this.reported.has(key)) return;
    this.reported.add(key);
    this.hits.emitWithOwner(event);
  }
}

/** Must run before any module can keep a reference to a function of `fs`. */
export function recordFileAccess(run: RunContext, hits: HitRecorder): void {
  const recorder = new FileRecorder(run, hits);
  for (const api of [fs, fs.promises]) {
    for (const name of [...READS, ...LOOKUPS]) {
      const isRead = READS.includes(name);
      const listener = (file: unknown, flags: unknown): void => {
        if (name !== 'open' || !isWriteOnly(flags)) recorder.record(file, isRead);
      };
      runBefore(api, name, listener);
      runBefore(api, `${name}Sync`, listener);
    }
  }
  syncBuiltinESMExports();
}
