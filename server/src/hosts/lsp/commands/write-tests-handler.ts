// Handles `verdict.writeTest` and `verdict.writeAllTests`: the worker writes tests, and the editor applies them.
import path from 'node:path';
import { type CancellationToken, ErrorCodes, ResponseError } from 'vscode-languageserver/node';
import * as z from 'zod';
import type { MissingTestsResult, MissingTestsRequest } from '../../../features/test-writing/missing-tests';
import { serializeVerification } from '../../../features/live/tree-serialization';
import { InputError } from '../../../model/errors';
import { pluralize } from '../../../model/strings';
import { applyPendingEdits, toEditorPosition } from '../editor/workspace-edits';
import type { WriteTestsResult, WriteTestParams } from '../protocol';
import type { ServerContext } from '../server-context';
import type { EditorResult } from '../repository/editor-result';
import { listTestGaps, getFindingKey } from '../repository/test-gaps';

const writeTestSchema: z.ZodType<WriteTestParams> = z.object({
  uri: z.string(),
  finding: z.string(),
  input: z.string().optional(),
});

function toWriteTestsResult({ files, unresolved }: MissingTestsResult, gapCount: number): WriteTestsResult {
  const proven = [...files.values()].reduce((sum, { names }) => sum + names.length, 0);
  const [first] = unresolved;
  if (!first) return { proven };
  const [{ file, range }, { status, reason }] = first;
  if (gapCount === 1) {
    const message = `No test could be proven, so this one is a skeleton. ${reason}`;
    return { proven, message, wantsInput: status !== 'declined' };
  }
  const unmetSummary = `${pluralize(unresolved.size, 'finding')} of ${gapCount} got no test, the first at ${file}:${range.start.line}. ${reason}`;
  return { proven, message: `Wrote ${pluralize(proven, 'proven test')}. ${unmetSummary}` };
}

async function writeAndApplyTests(
  server: ServerContext,
  result: EditorResult,
  request: Pick<MissingTestsRequest, 'gaps' | 'input' | 'includeUncoveredMutants'>,
  token: CancellationToken,
): Promise<WriteTestsResult> {
  const { editor, workspace, worker } = server;
  const { verification } = result;
  const { overrides } = await editor.getSettings(result.toUri(request.gaps[0]?.file ?? ''));
  const title = request.gaps.length > 1 ? 'Write all missing tests' : 'Write the missing test';
  const buffers = workspace.getOpenTexts(verification.root);
  const tests = await editor.runWithProgress(title, token, (task) =>
    worker.runJob(
      'writeTests',
      { ...request, verification: serializeVerification(verification), overrides, buffers },
      task,
    ),
  );

  const [first] = tests.files;
  if (first) {
    const [firstFile, { at }] = first;
    const start = toEditorPosition(at);
    const edits = [...tests.files].map(([file, edit]) => ({
      ...edit,
      file: path.join(verification.root, file),
    }));
    await applyPendingEdits(server, title, edits, {
      uri: result.toUri(firstFile),
      range: { start, end: start },
    });
  }
  const outcome = toWriteTestsResult(tests, request.gaps.length);
  if (outcome.message && !editor.hasVerdictUi) editor.showMessage(outcome.message);
  return outcome;
}

export function handleWriteTest(
  server: ServerContext,
  argument: unknown,
  token: CancellationToken,
): Promise<WriteTestsResult> {
  const { data } = writeTestSchema.safeParse(argument);
  if (!data) {
    throw new ResponseError(ErrorCodes.InvalidParams, 'verdict.writeTest takes { uri, finding, input? }.');
  }
  const located = server.repositories.findContaining(data.uri);
  const result = located?.repository.result;
  const gap =
    result &&
    listTestGaps(result).find(
      (candidate) => candidate.file === located.file && getFindingKey(candidate) === data.finding,
    );
  if (!gap) throw new InputError('That finding is not among those of the latest run.');
  return writeAndApplyTests(server, result, { gaps: [gap], input: data.input }, token);
}

export async function handleWriteAllTests(
  server: ServerContext,
  uri: string | undefined,
  token: CancellationToken,
): Promise<WriteTestsResult> {
  const result = (await server.repositories.findByUriOrOnlyResult(uri))?.result;
  if (!result) throw new InputError('Nothing is verified here yet. Verify the working tree first.');
  const gaps = listTestGaps(result);
  if (gaps.length === 0) throw new InputError('The latest run found no missing test.');
  return writeAndApplyTests(server, result, { gaps, includeUncoveredMutants: true }, token);
}
