// Digests each file that an isolated copy would hold for one version of the project, without making the copy.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { Overlay } from '../../model/change';
import { tryStat } from '../../workspace/files/disk-paths';
import { applyOverlay } from '../isolation/apply-overlay';
import type { ProjectSnapshot } from '../isolation/isolated-copy';
import { type DiskItem, toFileStamp } from '../isolation/list-disk';
import type { ReuseStore } from './reuse-store';

/** By path, with `/`. Equal contents have equal digests, whether they are on disk, staged or in a patch. */
export type TreeDigests = Map<string, string>;

export const FOLDER_DIGEST = 'folder';

/** These are not compared, so a run that reads a file in one of them is never reused. */
export const UNCOMPARED_FOLDER = /(^|\/)\.(git|verdict)(\/|$)/;

/** A larger file is known by its stamp, which changes whenever it is written. */
const MAX_HASHED_BYTES = 4 * 1024 ** 2;
const STORE_KEY = 'digests';

interface FileDigest {
  stamp: string;
  digest: string;
}

const digestContents = (bytes: Buffer, isExecutable: boolean): string =>
  createHash('sha1').update(bytes).update(String(isExecutable)).digest('base64');

const readStamp = (file: string): string | undefined => {
  const stats = tryStat(file, fs.statSync);
  return stats && toFileStamp(stats);
};

/** Undefined if the file cannot be read. */
function digestFile(file: string): FileDigest | undefined {
  try {
    const stats = fs.statSync(file);
    const stamp = toFileStamp(stats);
    if (stats.size > MAX_HASHED_BYTES) return { stamp, digest: stamp };
    return { stamp, digest: digestContents(fs.readFileSync(file), (stats.mode & 0o100) > 0) };
  } catch {
    return undefined;
  }
}

export class TreeDigester {
  /** By absolute path, the user's files that have been digested. */
  private readonly files = new Map<string, FileDigest | undefined>();
  private readonly tooNewForStamp = new Set<string>();
  private readonly known: Map<string, FileDigest>;
  private hasNewDigests = false;

  constructor(
    private readonly snapshot: ProjectSnapshot,
    private readonly store: ReuseStore,
    private readonly signal: AbortSignal,
  ) {
    const [known = new Map<string, FileDigest>()] = store.read<Map<string, FileDigest>>(STORE_KEY);
    this.known = known;
  }

  async digestTree(overlay: Overlay): Promise<TreeDigests> {
    const { listing, root } = this.snapshot;
    const digests: TreeDigests = new Map();
    const visit = async (items: Map<string, DiskItem>, prefix: string): Promise<void> => {
      for (const [name, item] of items) {
        if (name === '.verdict') continue;
        digests.set(prefix + name, this.digestItem(item));
        if (digests.size % 1000 === 0) await setImmediate(undefined, { signal: this.signal });
        if ('items' in item) await visit(item.items, `${prefix}${name}/`);
      }
    };
    await visit(applyOverlay(listing.items, overlay, root), '');
    if (this.hasNewDigests) this.save();
    return digests;
  }

  /** Whether a copy that was made just now holds what was digested. The user may have saved a file in between. */
  isDiskUnchanged(): boolean {
    return [...this.files].every(([file, digested]) =>
      this.tooNewForStamp.has(file)
        ? digested?.digest === digestFile(file)?.digest
        : digested?.stamp === readStamp(file),
    );
  }

  private digestItem(item: DiskItem): string {
    switch (item.kind) {
      case 'folder':
        return FOLDER_DIGEST;
      case 'packages':
      case 'deleted':
        return item.kind;
      case 'link':
        return `link ${item.target}`;
      case 'content':
        return digestContents(item.bytes, item.executable);
      case 'copy':
        return this.digestCopiedFile(item.source, item.stamp);
    }
  }

  private digestCopiedFile(file: string, stamp: string | undefined): string {
    if (!this.files.has(file)) {
      const known = this.known.get(file);
      const isKnown = known !== undefined && known.stamp === stamp;
      const digested = isKnown ? known : digestFile(file);
      // A copy that has the listed stamp is kept as it is, so a file that has changed since must fail the check.
      this.files.set(file, digested && stamp && digested.stamp !== stamp ? undefined : digested);
      if (stamp === undefined) this.tooNewForStamp.add(file);
      else this.hasNewDigests ||= !isKnown;
    }
    return this.files.get(file)?.digest ?? 'unreadable';
  }

  private save(): void {
    const settled = [...this.files].filter(([file, digested]) => digested && !this.tooNewForStamp.has(file));
    this.store.write(STORE_KEY, 'files', new Map(settled));
    this.hasNewDigests = false;
  }
}
