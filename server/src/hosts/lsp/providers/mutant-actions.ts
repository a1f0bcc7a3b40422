// Provides the quick fixes that show a mutant, mark it as equivalent, and take that mark back.
import { type CodeAction, CodeActionKind, type Range } from 'vscode-languageserver/node';
import { describeMutantEdit } from '../../../model/flag';
import type { Mutant } from '../../../model/mutant';
import type { SurvivingMutant } from '../../../model/results/finding';
import type { MutantIdentifier, ServerCommand, ShowMutantCommand } from '../protocol';
import type { EditorResult } from '../repository/editor-result';
import type { ServerDependencies } from '../server-dependencies';

const describeEdit = (mutant: Mutant): string => describeMutantEdit(mutant, 24).replaceAll('`', '');

function createAction(
  title: string,
  edit: string,
  command: ServerCommand | ShowMutantCommand,
  ...args: [MutantIdentifier, ...string[]]
): CodeAction {
  return {
    title: `${title}: ${edit}`,
    kind: CodeActionKind.QuickFix,
    command: { title, command, arguments: args },
  };
}

/** Flagging is a command and not an edit: the reason is not known yet, and an edit would leave the flag unsaved. */
export function createMutantActions(
  { editor }: ServerDependencies,
  result: EditorResult,
  { file, mutant }: SurvivingMutant,
  suffix: string,
): CodeAction[] {
  const edit = describeEdit(mutant) + suffix;
  const identifier = { uri: result.toUri(file), id: mutant.id };
  return [
    ...(editor.hasVerdictUi ? [createAction('Show mutant', edit, 'verdict.showMutant', identifier)] : []),
    createAction('Mark as equivalent', edit, 'verdict.markEquivalent', identifier, edit),
  ];
}

/** A flagged mutant has no diagnostic, so these actions belong to its line. */
export function provideUnmarkActions(result: EditorResult, file: string, selection: Range): CodeAction[] {
  const flags = result.snapshot.mutation?.flags.byId;
  return result.verification.mutants.flatMap((mutant) => {
    if (mutant.file !== file || !flags?.has(mutant.id)) return [];
    const range = result.getLineMap(file)?.toCurrentRange(mutant.range);
    if (!range || range.end.line < selection.start.line || selection.end.line < range.start.line) return [];
    const identifier = { uri: result.toUri(file), id: mutant.id };
    return createAction('Unmark as equivalent', describeEdit(mutant), 'verdict.unmarkEquivalent', identifier);
  });
}
