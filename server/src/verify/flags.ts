// A survivor that a person has flagged is equivalent. No other outcome is changed by a flag.
import { diskOf } from '../change/tree';
import type { Change, Tree } from '../model/change';
import { InputError } from '../model/errors';
import { type Flag, flagCommand, isFlagOn } from '../model/flag';
import type { TestedMutant } from '../model/mutant';
import type { Mode } from '../model/verification';
import { count, listOf } from '../model/words';
import { flagFile, FLAGS_FOLDER, readFlag, readFlags } from '../project/flags';
import type { MutationState } from './mutants';

/** For a version whose flags do not count, and so must not stop the run when they are damaged. */
function holds(tree: Tree, flag: Flag): boolean {
  try {
    return isFlagOn(readFlag(tree, flag.id), flag);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

const places = (mutants: TestedMutant[]): string =>
  listOf(mutants.map(({ file, range }) => `${file}:${range.start.line}`));

export class Flags {
  private readonly byId: Map<string, Flag>;
  /** The ids of those that the base lacks. */
  private readonly added: Set<string>;

  /** A patch may come from anyone, and cannot excuse its own survivors. */
  constructor(
    private readonly change: Change,
    private readonly mode: Mode['kind'],
  ) {
    this.byId = readFlags(mode === 'patch' ? change.base : change.candidate);
    const changed = new Set(change.files.map(({ path }) => path));
    const isNew = (flag: Flag): boolean => changed.has(flagFile(flag.id)) && !holds(change.base, flag);
    this.added = new Set([...this.byId.values()].filter(isNew).map(({ id }) => id));
  }

  add(flag: Flag): void {
    this.byId.set(flag.id, flag);
    this.added.add(flag.id);
  }

  apply(state: MutationState): MutationState {
    const tested = state.tested.map((mutant): TestedMutant => {
      const flag = this.byId.get(mutant.id);
      return mutant.status === 'survived' && isFlagOn(flag, mutant)
        ? { ...mutant, status: 'equivalent', reason: flag.reason }
        : mutant;
    });
    return { ...state, tested };
  }

  /** Of a state to which the flags have been applied. */
  notes({ tested }: MutationState): string[] {
    const lifted = tested.filter(({ status, id }) => status === 'equivalent' && this.added.has(id));
    const refuted = tested.filter(
      (each) => each.status === 'killed' && isFlagOn(this.byId.get(each.id), each),
    );
    return [
      ...(lifted.length > 0
        ? [
            `This change itself flags ${count(lifted.length, 'surviving mutant')} as equivalent, at ${places(lifted)}. Review what it adds to ${FLAGS_FOLDER}.`,
          ]
        : []),
      ...this.waiting(tested.filter(({ status }) => status === 'survived')),
      ...refuted.map(
        (mutant) =>
          `A test kills the flagged mutant at ${places([mutant])}, so it is not equivalent. Run \`${flagCommand(mutant)} --remove\`.`,
      ),
    ];
  }

  /** Says why a flag that the user can see has lifted nothing. */
  private waiting(survivors: TestedMutant[]): string[] {
    if (this.mode !== 'patch' && this.mode !== 'staged') return [];
    const { candidate } = this.change;
    const unread = this.mode === 'patch' ? candidate : diskOf(candidate.root);
    const flagged = survivors.filter((mutant) => holds(unread, mutant));
    if (flagged.length === 0) return [];
    const which = `${count(flagged.length, 'surviving mutant')}, at ${places(flagged)}`;
    return [
      this.mode === 'patch'
        ? `The patch flags ${which}. Flags are read from the folder as it is, never from a patch.`
        : `The working tree flags ${which}, and the index does not. Stage ${FLAGS_FOLDER}.`,
    ];
  }
}
