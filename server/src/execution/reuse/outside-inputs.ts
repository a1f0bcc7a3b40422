// Stamps the paths outside the isolated copy that a run used, and tells them from those that it made for itself.
import fs from 'node:fs';
import path from 'node:path';
import { resolveDistPath } from '../../dist-path';
import type { PathUse } from '../../model/runtime/input-protocol';
import type { RunPlan } from '../../model/runtime/run-protocol';
import { tryStat } from '../../workspace/files/disk-paths';
import { isSettled, isWithin, toFileStamp } from '../isolation/list-disk';
import { listTemporaryFolders } from '../test-environment';
import { digestValue } from './reuse-store';

/** What runners and compilers keep in the temporary folder. pytest's `tmp_path` is in the first. */
const TOOL_CACHES = [
  'pytest-of-',
  'jest_',
  `jest${path.sep}`,
  'node-compile-cache',
  'v8-compile-cache',
  'tsx-',
];
const SYSTEM_FOLDERS = ['/proc/', '/sys/', '/dev/'];

export const MISSING_STAMP = 'missing';

export interface OutsideInput {
  path: string;
  isListed: boolean;
  stamp: string;
}

/** `slot` holds the isolated copy and the files of its runs. */
export function listIgnoredPrefixes(slot: string, { warm }: RunPlan): string[] {
  return [
    slot + path.sep,
    resolveDistPath('runtime'),
    ...(warm ? [warm.address] : []),
    ...SYSTEM_FOLDERS,
    ...listTemporaryFolders().flatMap((folder) => TOOL_CACHES.map((name) => folder + path.sep + name)),
  ];
}

export function stampOutsidePath(file: string, isListed: boolean): string {
  const stats = tryStat(file, fs.statSync);
  if (!stats) return MISSING_STAMP;
  if (!stats.isDirectory()) return toFileStamp(stats);
  try {
    return isListed ? digestValue(fs.readdirSync(file).filter((name) => name !== '__pycache__')) : 'folder';
  } catch {
    return 'unreadable';
  }
}

function isInNewTemporaryFolder(file: string, startedAt: number): boolean {
  return listTemporaryFolders().some((temporary) => {
    if (!isWithin(file, temporary)) return false;
    const [name = ''] = path.relative(temporary, file).split(path.sep);
    const stats = tryStat(path.join(temporary, name));
    return stats !== undefined && stats.isDirectory() && stats.birthtimeMs >= startedAt;
  });
}

/** Call it when the run has ended. `changed` means that the path is no longer as the run found it. */
export function readOutsideInput(
  { path: file, use, isOld }: { path: string; use: PathUse; isOld?: boolean },
  { startedAt, written }: { startedAt: number; written: Set<string> },
): OutsideInput | 'own' | 'changed' {
  if (!isOld && written.has(file)) return 'own';
  const isListed = use === 'listed';
  const stats = tryStat(file, fs.statSync);
  if (stats ? !isSettled(stats, startedAt) : isOld) {
    if (!isOld && isInNewTemporaryFolder(file, startedAt)) return 'own';
    // A folder's stamp changes with its entries, which matter only if it was listed.
    const isSameFolder = stats?.isDirectory() && !isListed && stats.birthtimeMs < startedAt;
    if (!isSameFolder) return 'changed';
  }
  return { path: file, isListed, stamp: stampOutsidePath(file, isListed) };
}
