// Marks the surviving mutants that a person has flagged as equivalent. A flag changes no other outcome.
import { advice } from '../../../model/advice';
import { createDiskTree } from '../../../workspace/files/disk-tree';
import type { Change, ProjectTree } from '../../../model/change';
import { InputError } from '../../../model/errors';
import { type EquivalenceFlag, flagMatchesMutant } from '../../../model/flag';
import type { TestedMutant } from '../../../model/mutant';
import type { ChangeSource } from '../../../model/verification';
import { pluralize, formatList } from '../../../model/strings';
import { getFlagPath, FLAGS_FOLDER, readFlag, readFlags } from '../../../workspace/store/flag-store';
import type { MutationState } from './mutation-state';

/** For a tree whose flags do not count, so a damaged flag in it must not stop the run. */
function containsFlag(tree: ProjectTree, flag: EquivalenceFlag): boolean {
  try {
    return flagMatchesMutant(readFlag(tree, flag.id), flag);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

const formatMutantLocations = (mutants: TestedMutant[]): string =>
  formatList(mutants.map(({ file, range }) => `${file}:${range.start.line}`));

/** The flags that count for one verification. */
export interface ActiveFlags {
  mode: ChangeSource['kind'];
  byId: ReadonlyMap<string, EquivalenceFlag>;
  /** The ids of the flags that the change adds. */
  addedIds: ReadonlySet<string>;
}

/** A patch may come from anyone, so its own flags do not count: they are read from the base. */
export function readActiveFlags(change: Change, mode: ChangeSource['kind']): ActiveFlags {
  const byId = readFlags(mode === 'patch' ? change.base : change.candidate);
  const changed = new Set(change.files.map(({ path }) => path));
  const isNew = (flag: EquivalenceFlag): boolean =>
    changed.has(getFlagPath(flag.id)) && !containsFlag(change.base, flag);
  return { mode, byId, addedIds: new Set([...byId.values()].filter(isNew).map(({ id }) => id)) };
}

export function addActiveFlag({ mode, byId, addedIds }: ActiveFlags, flag: EquivalenceFlag): ActiveFlags {
  return { mode, byId: new Map(byId).set(flag.id, flag), addedIds: new Set(addedIds).add(flag.id) };
}

export function removeActiveFlag(flags: ActiveFlags, id: string): ActiveFlags {
  return { ...flags, byId: new Map([...flags.byId].filter(([other]) => other !== id)) };
}

export function applyFlags({ byId }: ActiveFlags, state: MutationState): MutationState {
  const tested = state.tested.map((mutant): TestedMutant => {
    const flag = byId.get(mutant.id);
    return mutant.status === 'survived' && flagMatchesMutant(flag, mutant)
      ? { ...mutant, status: 'equivalent', reason: flag.reason }
      : mutant;
  });
  return { ...state, tested };
}

/** Says why a survivor still counts although the patch or the working tree flags it. */
function describeInactiveFlags(
  mode: ChangeSource['kind'],
  survivors: TestedMutant[],
  candidate: ProjectTree,
): string[] {
  if (mode !== 'patch' && mode !== 'staged') return [];
  const inactiveTree = mode === 'patch' ? candidate : createDiskTree(candidate.root);
  const flagged = survivors.filter((mutant) => containsFlag(inactiveTree, mutant));
  if (flagged.length === 0) return [];
  const mutants = `${pluralize(flagged.length, 'mutant')} as equivalent, at ${formatMutantLocations(flagged)}`;
  return [
    mode === 'patch'
      ? `The patch marks ${mutants}. Such marks are read from the folder as it is, never from a patch.`
      : `The working tree marks ${mutants}, and the index does not. Stage ${FLAGS_FOLDER}.`,
  ];
}

/** Notes on flags that need the user's attention. `applyFlags` must have been applied to `state`. */
export function listFlagNotes(
  { mode, byId, addedIds }: ActiveFlags,
  state: MutationState,
  candidate: ProjectTree,
): string[] {
  const notes: string[] = [];
  const newlyFlagged = state.tested.filter(({ status, id }) => status === 'equivalent' && addedIds.has(id));
  if (newlyFlagged.length > 0) {
    notes.push(
      `This change itself marks ${pluralize(newlyFlagged.length, 'mutant')} as equivalent, at ${formatMutantLocations(newlyFlagged)}. Review what it adds to ${FLAGS_FOLDER}.`,
    );
  }
  const survivors = state.tested.filter(({ status }) => status === 'survived');
  notes.push(...describeInactiveFlags(mode, survivors, candidate));
  for (const mutant of state.tested) {
    if (mutant.status !== 'killed' || !flagMatchesMutant(byId.get(mutant.id), mutant)) continue;
    notes.push(
      `The mutant at ${formatMutantLocations([mutant])} is marked as equivalent, but a test catches it. ${advice.unmarkEquivalent(mutant)}.`,
    );
  }
  return notes;
}
