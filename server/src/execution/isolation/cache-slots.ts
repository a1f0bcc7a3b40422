// The user's cache folder. Each isolated copy lives in a slot (a subfolder), which is locked while in use.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { lock } from 'proper-lockfile';
import { errorCode } from '../../model/errors';
import { removePath } from './remove-path';

const KEPT_SLOTS = 12;
const KEPT_BYTES = 4 * 1024 ** 3;
const STALE_MS = 60_000;
const SLOT_NAME = /^[0-9a-f]{12}-\d+$/;

export function openCacheFolder(): string {
  const { VERDICT_CACHE_DIR: chosen, XDG_CACHE_HOME: xdg, LOCALAPPDATA: local } = process.env;
  const fallback = path.join(os.homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  const folder =
    chosen || path.join((process.platform === 'win32' ? local : xdg) || fallback, 'diff-verdict');
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  return fs.realpathSync.native(folder);
}

export interface CacheSlot {
  folder: string;
  /** Unlocks the slot. `bytes` is its size, by which old slots are evicted. */
  release(bytes: number): Promise<void>;
}

async function tryLock(folder: string, onLost: () => void): Promise<(() => Promise<void>) | undefined> {
  try {
    const unlock = await lock(folder, { realpath: false, stale: STALE_MS, onCompromised: onLost });
    return () => unlock().catch(() => undefined);
  } catch (error) {
    if (errorCode(error) === 'ELOCKED') return undefined;
    throw error;
  }
}

export const toProjectId = (root: string): string =>
  createHash('sha1').update(root).digest('hex').slice(0, 12);

/** Holds the results that may be reused, of all projects. */
export const getResultsFolder = (cache: string): string => path.join(cache, 'reusable-results');

export function getSlotFolder(cache: string, root: string, index: number): string {
  return path.join(cache, `${toProjectId(root)}-${index}`);
}

/** A project gets the same slot each time, to keep its caches warm, unless another verification holds it. */
export async function claimSlot(cache: string, root: string, onLost: () => void): Promise<CacheSlot> {
  for (let index = 0; ; index++) {
    const folder = getSlotFolder(cache, root, index);
    const unlock = await tryLock(folder, onLost);
    if (!unlock) continue;
    const release = async (bytes: number): Promise<void> => {
      // A failure here, as on a full disk, must not cost the user a verdict.
      await fs.promises.writeFile(path.join(folder, 'bytes'), String(bytes)).catch(() => undefined);
      await trimCache(cache, toProjectId(root)).catch(() => undefined);
      await unlock();
    };
    fs.mkdirSync(folder, { recursive: true });
    return { folder, release };
  }
}

async function deleteUnlessInUse(slot: string): Promise<boolean> {
  const unlock = await tryLock(slot, () => undefined);
  if (!unlock) return false;
  // A slot may hold many files, and the locks must be renewed meanwhile.
  await fs.promises.rm(slot, { recursive: true, force: true }).catch(() => removePath(slot));
  await unlock();
  return true;
}

/** Deletes the slots that were used longest ago. `project` keeps its own, or it would copy them again each time. */
async function trimCache(cache: string, project: string): Promise<void> {
  const slots = fs
    .readdirSync(cache)
    .filter((name) => SLOT_NAME.test(name))
    .map((name) => {
      const sizeFile = path.join(cache, name, 'bytes');
      const usedAt = fs.statSync(sizeFile, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      return {
        folder: path.dirname(sizeFile),
        usedAt,
        bytes: usedAt ? Number(fs.readFileSync(sizeFile, 'utf8')) : 0,
      };
    })
    .sort((a, b) => b.usedAt - a.usedAt);
  let total = 0;
  for (const [index, { folder, bytes }] of slots.entries()) {
    total += bytes;
    const isOverLimit = index >= KEPT_SLOTS || total > KEPT_BYTES;
    if (isOverLimit && !path.basename(folder).startsWith(project)) await deleteUnlessInUse(folder);
  }
}

/** Deletes the reusable results and every slot that is not in use, and nothing else that the folder may hold. */
export async function purgeCache(): Promise<{ folder: string; deleted: number; inUse: number }> {
  const folder = openCacheFolder();
  const slots = fs.readdirSync(folder).filter((name) => SLOT_NAME.test(name));
  removePath(getResultsFolder(folder));
  let deleted = 0;
  for (const name of slots) if (await deleteUnlessInUse(path.join(folder, name))) deleted++;
  return { folder, deleted, inUse: slots.length - deleted };
}
