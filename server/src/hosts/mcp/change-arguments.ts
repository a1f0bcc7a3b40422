// Defines the tool arguments that select a change, and turns them into that change.
import * as z from 'zod';
import { InputError } from '../../model/errors';
import { selectGitChange } from '../../model/request-options';
import type { ChangeSource, WholeFileEdit } from '../../model/verification';
import { formatList } from '../../model/strings';
import { nonEmptyTextSchema } from './run-arguments';

export const editsSchema = z
  .array(z.strictObject({ path: nonEmptyTextSchema, content: z.string().nullable() }))
  .min(1);

export function toWholeFileEdits(edits: z.infer<typeof editsSchema>): WholeFileEdit[] {
  return edits.map((edit) => ({ path: edit.path, text: edit.content ?? undefined }));
}

export const CHANGE_ARGUMENTS = {
  staged: z.boolean().optional().describe('Only the staged changes, instead of the working tree.'),
  base: nonEmptyTextSchema.optional().describe('All changes since the merge base of this ref and HEAD.'),
  diff: nonEmptyTextSchema
    .optional()
    .describe('A unified diff against the files as they are. It is applied in a copy.'),
  edits: editsSchema
    .optional()
    .describe('Whole files, applied in a copy. A path is relative to root; null content deletes the file.'),
};

export function toChangeSource({
  staged,
  base,
  diff,
  edits,
}: z.infer<z.ZodObject<typeof CHANGE_ARGUMENTS>>): ChangeSource {
  const selectors = Object.entries({ staged, base, diff, edits }).flatMap(([name, value]) =>
    value ? name : [],
  );
  if (selectors.length > 1) throw new InputError(`Give only one of ${formatList(selectors)}.`);
  if (diff) return { kind: 'patch', name: 'The diff', content: Buffer.from(diff) };
  if (edits) return { kind: 'patch', name: 'The edit', content: toWholeFileEdits(edits) };
  return selectGitChange({ staged, base });
}
