// Keeps what was read from a project's source files in the cache folder, from one command to the next.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { deserialize, serialize } from 'node:v8';
import { resolveDistPath } from '../dist-path';
import { type AnalysisStore, useAnalysisStore } from '../languages/shared/syntax/analysis-cache';
import { CheckedFile } from './checked-file';
import { isSettled, toFileStamp } from './isolation/list-disk';

const MAX_BYTES = 4 * 1024 ** 2;

/** The running bundle and the grammars decide every result. Undefined if they were replaced after the start. */
function stampBuild(): string[] | undefined {
  const folder = resolveDistPath('grammars');
  const grammars = fs.readdirSync(folder).map((name) => path.join(folder, name));
  const stats = [fileURLToPath(import.meta.url), ...grammars].map((file) => fs.statSync(file));
  return stats.every((each) => isSettled(each, performance.timeOrigin)) ? stats.map(toFileStamp) : undefined;
}

class AnalysisFile implements AnalysisStore {
  private stored: Map<string, Uint8Array> | undefined;
  private readonly used = new Map<string, Uint8Array>();
  private hasNewResults = false;

  constructor(private readonly file: CheckedFile) {}

  get(key: string): Uint8Array | undefined {
    if (!this.stored) {
      const bytes = this.file.read();
      this.stored = bytes ? (deserialize(bytes) as Map<string, Uint8Array>) : new Map();
    }
    const value = this.used.get(key) ?? this.stored.get(key);
    if (value) this.used.set(key, value);
    return value;
  }

  set(key: string, value: Uint8Array): void {
    this.used.set(key, value);
    this.hasNewResults = true;
  }

  /** The results that were used longest ago are dropped first. */
  save(): void {
    if (!this.hasNewResults) return;
    const kept = new Map<string, Uint8Array>();
    let bytes = 0;
    for (const [key, value] of [...this.used, ...(this.stored ?? [])]) {
      if (kept.has(key) || bytes + key.length + value.length > MAX_BYTES) continue;
      kept.set(key, value);
      bytes += key.length + value.length;
    }
    this.file.write(serialize(kept));
  }
}

/** For a process that runs from a bundle. Work that starts meanwhile replaces the store with its own. */
export async function withAnalysisStore<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const build = stampBuild();
  if (!build) return work();
  const store = new AnalysisFile(new CheckedFile('analyses', [path.resolve(folder), ...build]));
  const stopUsing = useAnalysisStore(store);
  try {
    const result = await work();
    store.save();
    return result;
  } finally {
    stopUsing();
  }
}
