// The results of one project that may be reused, in a folder that every process of Verdict shares without a lock.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { tryStat } from '../../workspace/files/disk-paths';
import { CacheFile } from '../cache-file';
import { getResultsFolder, toProjectId } from '../isolation/cache-slots';

const MAX_ENTRIES_PER_KEY = 6;
const MAX_ENTRIES = 500;
const MAX_BYTES = 256 * 1024 ** 2;

export const digestValue = (value: unknown): string =>
  createHash('sha1').update(JSON.stringify(value)).digest('hex').slice(0, 24);

interface StoredFile {
  name: string;
  bytes: number;
}

export class ReuseStore {
  private readonly folder: string;
  private readonly project: string;

  constructor(cache: string, root: string) {
    this.folder = getResultsFolder(cache);
    this.project = toProjectId(root);
  }

  /** The entries under `key`, newest first. A damaged one is left out. */
  *read<Entry>(key: string): Generator<Entry> {
    for (const { name } of this.listFiles(this.toPrefix(key))) {
      const entry = new CacheFile<Entry>(path.join(this.folder, name)).read();
      if (entry !== undefined) yield entry;
    }
  }

  /** Replaces the entry that has the same `key` and `name`, and deletes the oldest ones beyond the limits. */
  write(key: string, name: string, entry: unknown): void {
    const prefix = this.toPrefix(key);
    try {
      fs.mkdirSync(this.folder, { recursive: true });
      new CacheFile(path.join(this.folder, prefix + name)).write(entry);
      const files = this.listFiles('');
      let bytes = 0;
      this.delete(files.filter((file, index) => (bytes += file.bytes) > MAX_BYTES || index >= MAX_ENTRIES));
      this.delete(files.filter((file) => file.name.startsWith(prefix)).slice(MAX_ENTRIES_PER_KEY));
    } catch {
      // A full disk must not cost the user a verdict.
    }
  }

  /** Under any key. */
  hasNameStartingWith(start: string): boolean {
    return this.listFiles(`${this.project}-`).some(({ name }) => name.includes(`-${start}`));
  }

  clear(): void {
    this.delete(this.listFiles(`${this.project}-`));
  }

  private toPrefix(key: string): string {
    return `${this.project}-${key}-`;
  }

  /** Newest first. */
  private listFiles(prefix: string): StoredFile[] {
    if (!tryStat(this.folder)?.isDirectory()) return [];
    return fs
      .readdirSync(this.folder)
      .filter((name) => name.startsWith(prefix))
      .flatMap((name) => {
        const stats = tryStat(path.join(this.folder, name));
        return stats?.isFile() ? { name, bytes: stats.size, writtenAt: stats.mtimeMs } : [];
      })
      .sort((a, b) => b.writtenAt - a.writtenAt);
  }

  private delete(files: StoredFile[]): void {
    for (const { name } of files) fs.rmSync(path.join(this.folder, name), { force: true });
  }
}
