// Defines flags. A flag is a person's statement that a mutant is equivalent: no input can tell it from the original.
import type { Mutant } from './mutant';
import { toSingleLine } from './strings';

export interface EquivalenceFlag extends Pick<Mutant, 'id' | 'file' | 'original' | 'replacement'> {
  reason?: string;
}

/** A blank reason counts as no reason. */
export function createFlag(
  { id, file, original, replacement }: EquivalenceFlag,
  reason: string | undefined,
): EquivalenceFlag {
  return { id, file, original, replacement, reason: reason?.trim() || undefined };
}

/** The edit must match as well as the id, because the edit is what reviewers read and approve. */
export function flagMatchesMutant(
  flag: EquivalenceFlag | undefined,
  mutant: EquivalenceFlag,
): flag is EquivalenceFlag {
  const toKey = ({ id, file, original, replacement }: EquivalenceFlag): string =>
    [id, file, original, replacement].join('\0').replace(/\s+/g, '');
  return flag !== undefined && toKey(flag) === toKey(mutant);
}

/** What stands in for a statement that a mutant removes. */
const DOES_NOTHING = new Set(['pass', 'void 0']);

/** "`<` changed to `<=`", with each side cut to `length`. */
export function describeMutantEdit({ original, replacement }: EquivalenceFlag, length = 60): string {
  const after = DOES_NOTHING.has(replacement) ? '' : toSingleLine(replacement, length);
  return `\`${toSingleLine(original, length)}\` ${after ? `changed to \`${after}\`` : 'removed'}`;
}

/** The command that flags the mutant when run from the repository's root. */
export function formatFlagCommand({ id, file }: EquivalenceFlag): string {
  return `verdict flag ${/^[\w./@+-]+$/.test(file) ? file : `"${file}"`} ${id}`;
}
