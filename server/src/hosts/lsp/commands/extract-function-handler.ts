// Handles `verdict.extractFunction`: the worker proves an extraction, and the editor applies it as one edit.
import { type CancellationToken, ErrorCodes, ResponseError } from 'vscode-languageserver/node';
import * as z from 'zod';
import type { JobResult } from '../../../features/live/worker-jobs';
import { describeMutantEdit } from '../../../model/flag';
import { formatFlagCommands, isBlockingMutant } from '../../../model/results/blocking-mutants';
import { listProvenCandidates } from '../../../model/results/function-results';
import { LineIndex } from '../../../model/positions';
import { pluralize, formatList } from '../../../model/strings';
import { explainRefusedInput } from './refused-input';
import { positionSchema, parseCursorInSavedFile } from './cursor-params';
import { applyPendingEdits, toEditorPosition, toModelPosition } from '../editor/workspace-edits';
import type { ServerDependencies } from '../server-dependencies';
import type { ExtractFunctionResult, ServerCommand } from '../protocol';
import { EXTRACT_FUNCTION_TITLE } from '../providers/extract-actions';

const COMMAND: ServerCommand = 'verdict.extractFunction';

const extractOptionsSchema = z.object({
  end: positionSchema.optional(),
  input: z.string().optional(),
  equivalent: z.object({ ids: z.array(z.string()), reason: z.string().optional() }).optional(),
});

function toExtractFunctionResult(
  { candidates, obstacle, refusals, tests, residuals, inputExample }: JobResult<'decompose'>,
  hasVerdictUi: boolean,
): ExtractFunctionResult {
  const applied = listProvenCandidates({ candidates }).map(({ name }) => name);
  const proof = tests.length > 0 ? `your suite and ${pluralize(tests.length, 'new test')}` : 'your suite';
  const unproven = candidates.find((candidate) => candidate.status !== 'proven');
  const blocking = residuals.filter(isBlockingMutant);
  const sentences = [
    ...(applied.length > 0 ? [`Extracted ${formatList(applied)}, proven by ${proof}.`] : []),
    ...(unproven
      ? [`Lines ${unproven.line}-${unproven.endLine} were not extracted. ${obstacle ?? unproven.reason}`]
      : []),
    ...refusals,
    ...(blocking.length > 0 && !hasVerdictUi
      ? [`To mark them all, run: ${formatFlagCommands(blocking).join('; ')}`]
      : []),
  ];
  const wantsInput = residuals.some(({ status }) => status === 'needs-input');
  const blockingMutants = blocking.map((mutant) => ({
    id: mutant.id,
    line: mutant.line,
    edit: describeMutantEdit(mutant).replaceAll('`', ''),
  }));
  return {
    applied,
    message: sentences.join(' '),
    wantsInput,
    ...(wantsInput && { inputExample }),
    ...(blocking.length > 0 && { blockingMutants }),
  };
}

export async function handleExtractFunction(
  dependencies: ServerDependencies,
  argument: unknown,
  token: CancellationToken,
): Promise<ExtractFunctionResult> {
  const { editor, workspace, worker } = dependencies;
  const { uri, file, line, position } = parseCursorInSavedFile(workspace, COMMAND, argument);
  const { data } = extractOptionsSchema.safeParse(argument);
  if (!data) {
    throw new ResponseError(
      ErrorCodes.InvalidParams,
      `${COMMAND} takes { uri, position, end?, input?, equivalent? }.`,
    );
  }
  const selection = data.end && { start: toModelPosition(position), end: toModelPosition(data.end) };
  const { overrides } = await editor.getSettings(uri);
  const inputs = data.input ? [data.input] : [];
  const input = { file, line, overrides, selection, inputs, equivalent: data.equivalent };
  const extraction = await editor
    .runWithProgress(EXTRACT_FUNCTION_TITLE, token, (task) => worker.runJob('decompose', input, task))
    .catch((error: unknown) => explainRefusedInput(error, data.input, editor));
  if ('isInputRefused' in extraction) return { applied: [], ...extraction };

  const outcome = toExtractFunctionResult(extraction, editor.hasVerdictUi);
  const [name] = outcome.applied;
  // The edit of the source file comes last, after the edits of its tests.
  const sourceEdit = extraction.edits.at(-1);
  if (name && sourceEdit) {
    const start = toEditorPosition(
      new LineIndex(sourceEdit.after).toPosition(sourceEdit.after.indexOf(name)),
    );
    await applyPendingEdits(dependencies, EXTRACT_FUNCTION_TITLE, extraction.edits, {
      uri,
      range: { start, end: start },
    });
  }
  if (!editor.hasVerdictUi) editor.showMessage(outcome.message);
  return outcome;
}
