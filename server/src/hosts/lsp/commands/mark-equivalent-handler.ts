// Handles `verdict.markEquivalent` and `verdict.unmarkEquivalent`: stores or removes a flag, and updates the verdict.
import { ErrorCodes, ResponseError } from 'vscode-languageserver/node';
import * as z from 'zod';
import { flagMutant, unflagMutant } from '../../../features/flags/flag-mutant';
import { InputError } from '../../../model/errors';
import { formatFlagCommand } from '../../../model/flag';
import type { EditorConnection } from '../editor/editor-connection';
import type { MarkEquivalentParams } from '../protocol';
import type { RepositoryRegistry } from '../repository/repository-registry';

const markEquivalentSchema: z.ZodType<MarkEquivalentParams> = z.object({
  uri: z.string(),
  id: z.string(),
  reason: z.string().optional(),
});

/** Returns a message if the user still has something to do. */
function flagSurvivor(
  editor: EditorConnection,
  repositories: RepositoryRegistry,
  { uri, id, reason }: MarkEquivalentParams,
): string | undefined {
  const located = repositories.findContaining(uri);
  const result = located?.repository.result;
  const { mutants = [] } = result?.verification ?? {};
  const mutant = [...mutants, ...(result?.snapshot.previousSurvivors ?? [])].find(
    (candidate) => candidate.id === id && candidate.file === located?.file,
  );
  const isSurvivor = mutant?.status === 'survived' || mutant?.status === 'equivalent';
  if (!located || !result || !isSurvivor) {
    throw new InputError('The latest run did not list that mutant as uncaught, so nothing was marked.');
  }

  const flag = flagMutant(located.repository.root, mutant, reason);
  if (result.freshness.isStaged) {
    return `The mark is not staged yet. Stage ${flag.storedIn}, and verify again.`;
  }
  located.repository.applyFlag(flag, false);
  return editor.hasVerdictUi || flag.reason
    ? undefined
    : `Marked in ${flag.storedIn}. To give a reason, run: ${formatFlagCommand(flag)} --reason TEXT`;
}

export function handleMarkEquivalent(
  editor: EditorConnection,
  repositories: RepositoryRegistry,
  argument: unknown,
): void {
  const { data } = markEquivalentSchema.safeParse(argument);
  if (!data) {
    throw new ResponseError(ErrorCodes.InvalidParams, 'verdict.markEquivalent takes { uri, id, reason? }.');
  }
  const advice = flagSurvivor(editor, repositories, data);
  if (advice) editor.showMessage(advice);
}

export function handleUnmarkEquivalent(
  editor: EditorConnection,
  repositories: RepositoryRegistry,
  argument: unknown,
): void {
  const { data } = markEquivalentSchema.safeParse(argument);
  if (!data) throw new ResponseError(ErrorCodes.InvalidParams, 'verdict.unmarkEquivalent takes { uri, id }.');
  const { repository, file } = repositories.findContaining(data.uri) ?? {};
  const flag = repository?.result?.snapshot.mutation?.flags.byId.get(data.id);
  if (!repository || !flag || flag.file !== file)
    throw new InputError('That mutant is not marked as equivalent.');

  const removed = unflagMutant(repository.root, flag);
  if (repository.result?.freshness.isStaged) {
    editor.showMessage(
      `The mark is still staged. Stage the removal of ${removed.storedIn}, and verify again.`,
    );
  } else {
    repository.applyFlag(removed, true);
  }
}
