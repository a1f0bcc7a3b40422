// One value that is kept in the cache folder between runs. Losing it may cost time, and never changes a verdict.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import writeFileAtomic from 'write-file-atomic';
import { version } from '../../../package.json';

const CHECKSUM_BYTES = 20;

const toChecksum = (bytes: Buffer): Buffer => createHash('sha1').update(bytes).digest();

/** `Value` may be anything that `structuredClone` copies. */
export class CacheFile<Value> {
  constructor(private readonly path: string) {}

  /** Undefined if the file is missing or damaged, or if another version of Verdict wrote it. */
  read(): Value | undefined {
    try {
      const bytes = fs.readFileSync(this.path);
      const body = bytes.subarray(CHECKSUM_BYTES);
      if (!toChecksum(body).equals(bytes.subarray(0, CHECKSUM_BYTES))) return undefined;
      const stored = deserialize(body) as { version: string; value: Value };
      return stored.version === version ? stored.value : undefined;
    } catch {
      return undefined;
    }
  }

  /** A reader never sees half of a file. */
  write(value: Value): void {
    try {
      const body = serialize({ version, value });
      writeFileAtomic.sync(this.path, Buffer.concat([toChecksum(body), body]), { fsync: false });
    } catch {
      // A full disk must not cost the user a verdict.
    }
  }
}
