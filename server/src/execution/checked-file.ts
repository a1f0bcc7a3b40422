// A file in the cache folder whose bytes are used only if they are exactly those that were written for its key.
// It serves the start of a command, for which the packages of `CacheFile` take too long to load.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { openCacheFolder } from './isolation/cache-slots';

/** The subfolders of the cache folder, and how many files each keeps. */
const KEPT_FILES = { bytecode: 4, analyses: 12 };
const DIGEST_BYTES = 20;
/** The user may have chosen a cache folder that holds other files too. */
const OWN_NAME = /^[0-9a-f]{40}(\.[0-9a-f-]{36})?$/;

function deleteOldFiles(folder: string, keptCount: number): void {
  const files = fs
    .readdirSync(folder)
    .filter((name) => OWN_NAME.test(name))
    .map((name) => path.join(folder, name))
    .map((file) => ({ file, writtenAt: fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }));
  for (const { file } of files.sort((a, b) => b.writtenAt - a.writtenAt).slice(keptCount)) {
    fs.rmSync(file, { force: true });
  }
}

export class CheckedFile {
  private readonly name: string;

  /** `key` is all that the contents depend on, besides the build of Node. */
  constructor(
    private readonly kind: keyof typeof KEPT_FILES,
    key: (string | Buffer)[],
  ) {
    const hash = createHash('sha1').update(
      JSON.stringify([process.versions, process.platform, process.arch]),
    );
    for (const part of key) hash.update('\0').update(part);
    this.name = hash.digest('hex');
  }

  /** Undefined if the file is missing or damaged, or if another user wrote it. */
  read(): Buffer | undefined {
    try {
      const file = this.locate();
      if (process.getuid && fs.statSync(file).uid !== process.getuid()) return undefined;
      const bytes = fs.readFileSync(file);
      const contents = bytes.subarray(DIGEST_BYTES);
      return this.digest(contents).equals(bytes.subarray(0, DIGEST_BYTES)) ? contents : undefined;
    } catch {
      return undefined;
    }
  }

  /** A reader never sees half of a file. */
  write(contents: Buffer): void {
    try {
      const file = this.locate();
      const temporary = `${file}.${randomUUID()}`;
      fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
      try {
        fs.writeFileSync(temporary, Buffer.concat([this.digest(contents), contents]), { mode: 0o600 });
        fs.renameSync(temporary, file);
      } finally {
        fs.rmSync(temporary, { force: true });
      }
      deleteOldFiles(path.dirname(file), KEPT_FILES[this.kind]);
    } catch {
      // A full disk must not cost the user a verdict.
    }
  }

  private locate(): string {
    return path.join(openCacheFolder(), this.kind, this.name);
  }

  private digest(contents: Buffer): Buffer {
    return createHash('sha1').update(this.name).update(contents).digest();
  }
}

export function purgeCheckedFiles(): void {
  for (const kind of Object.keys(KEPT_FILES)) {
    const folder = path.join(openCacheFolder(), kind);
    if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    deleteOldFiles(folder, 0);
    if (fs.readdirSync(folder).length === 0) fs.rmdirSync(folder);
  }
}
