// Stores and removes the flag of a known mutant. The language server uses this, so it must load no parser.
import { createFlag, type EquivalenceFlag } from '../../model/flag';
import type { Mutant } from '../../model/mutant';
import { createDiskTree } from '../../workspace/files/disk-tree';
import { getFlagPath, removeFlag, writeFlag } from '../../workspace/store/flag-store';

/** `storedIn` is relative to the root. */
export type StoredFlag = EquivalenceFlag & { storedIn: string };

export const toStoredFlag = (flag: EquivalenceFlag): StoredFlag => ({
  ...flag,
  storedIn: getFlagPath(flag.id),
});

export function flagMutant(root: string, mutant: Mutant, reason: string | undefined): StoredFlag {
  return toStoredFlag(writeFlag(createDiskTree(root), createFlag(mutant, reason)));
}

export function unflagMutant(root: string, flag: EquivalenceFlag): StoredFlag {
  removeFlag(createDiskTree(root), flag);
  return toStoredFlag(flag);
}
