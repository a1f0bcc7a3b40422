// Handles `verdict.writeTest` and `verdict.writeAllTests`: the worker writes tests, and the editor applies them.
import path from 'node:path';
import { type CancellationToken, ErrorCodes, ResponseError } from 'vscode-languageserver/node';
import * as z from 'zod';
import type { TestGap } from '../../../features/function-analysis/test-gap';
import type { MissingTestsOutcome, MissingTestsRequest } from '../../../features/test-writing/missing-tests';
import type { TestFileEdit } from '../../../features/test-writing/skeleton/skeleton-edits';
import { serializeVerification } from '../../../features/live/tree-serialization';
import { InputError } from '../../../model/errors';
import { applyPendingEdits, toEditorPosition } from '../editor/workspace-edits';
import type { AddSkeletonsParams, FindingIdentifier, WriteTestsResult, WriteTestParams } from '../protocol';
import type { ServerContext } from '../server-context';
import type { EditorResult } from '../repository/editor-result';
import { countGapsOutsideCode, listTestGaps, getFindingKey } from '../repository/test-gaps';
import { explainRefusedInput } from './refused-input';
import {
  countProvenTests,
  describeAllTests,
  describeOneTest,
  describeSkeletons,
} from './write-tests-messages';

const findingSchema = z.object({ uri: z.string(), finding: z.string() });
const writeTestSchema: z.ZodType<WriteTestParams | AddSkeletonsParams> = z.union([
  findingSchema.extend({ input: z.string().optional() }),
  z.object({ skeletonsFor: z.array(findingSchema) }),
]);

function findGap({ repositories }: ServerContext, { uri, finding }: FindingIdentifier) {
  const located = repositories.findContaining(uri);
  const result = located?.repository.result;
  const gap =
    result &&
    listTestGaps(result).find((other) => other.file === located.file && getFindingKey(other) === finding);
  return gap && { gap, result, repository: located.repository };
}

function identifyGaps(result: EditorResult, gaps: Iterable<TestGap>): FindingIdentifier[] {
  return [...gaps].map((gap) => ({ uri: result.toUri(gap.file), finding: getFindingKey(gap) }));
}

function createJobInput({ workspace }: ServerContext, { verification }: EditorResult) {
  return {
    verification: serializeVerification(verification),
    buffers: workspace.getOpenTexts(verification.root),
  };
}

/** Applies the edits as one step, and shows the first new test. */
async function applyTestEdits(
  server: ServerContext,
  result: EditorResult,
  title: string,
  files: Map<string, TestFileEdit>,
): Promise<void> {
  const [first] = files;
  if (!first) return;
  const [firstFile, { at }] = first;
  const start = toEditorPosition(at);
  const edits = [...files].map(([file, edit]) => ({
    ...edit,
    file: path.join(result.verification.root, file),
  }));
  await applyPendingEdits(server, title, edits, {
    uri: result.toUri(firstFile),
    range: { start, end: start },
  });
}

async function writeAndApplyTests(
  server: ServerContext,
  result: EditorResult,
  title: string,
  request: Omit<MissingTestsRequest, 'verification' | 'openText' | 'overrides'>,
  token: CancellationToken,
): Promise<MissingTestsOutcome> {
  const { editor, worker } = server;
  const { overrides } = await editor.getSettings(result.toUri(request.gaps[0]?.file ?? ''));
  const input = { ...request, ...createJobInput(server, result), overrides };
  const outcome = await editor.runWithProgress(title, token, (task) =>
    worker.runJob('writeTests', input, task),
  );
  await applyTestEdits(server, result, title, outcome.files);
  return outcome;
}

/** The Verdict extension shows the message itself, with its buttons. */
function report({ editor }: ServerContext, result: WriteTestsResult): WriteTestsResult {
  if (result.message && !editor.hasVerdictUi) editor.showMessage(result.message);
  return result;
}

async function addSkeletons(server: ServerContext, findings: FindingIdentifier[]): Promise<WriteTestsResult> {
  const found = findings.flatMap((finding) => findGap(server, finding) ?? []);
  const result = found[0]?.result;
  if (!result) return { proven: 0, message: describeSkeletons(0, []) };
  const gaps = found.flatMap((item) => (item.result === result ? item.gap : []));
  const { count, files } = await server.worker.runJob('addSkeletons', {
    ...createJobInput(server, result),
    gaps,
  });
  await applyTestEdits(server, result, 'Add skeletons', files);
  return { proven: 0, message: describeSkeletons(count, [...files.keys()]) };
}

async function writeOneTest(
  server: ServerContext,
  { input, ...finding }: WriteTestParams,
  token: CancellationToken,
): Promise<WriteTestsResult> {
  const found = findGap(server, finding);
  if (!found) throw new InputError('That finding is not among those of the latest run.');
  const { gap, result, repository } = found;
  const request = { gaps: [gap], input, addsSkeleton: true };
  const outcome = await writeAndApplyTests(server, result, 'Write the missing test', request, token).catch(
    (error: unknown) => explainRefusedInput(error, input, server.editor),
  );
  if ('isInputRefused' in outcome) return { proven: 0, ...outcome };

  const written = { proven: countProvenTests(outcome), message: describeOneTest(outcome) };
  const [reason] = outcome.unresolved.values();
  if (!reason) return written;
  const { inputExample } = (await repository.view.skeletons.get(result, [gap])).get(gap) ?? {};
  return { ...written, wantsInput: reason.status !== 'declined', inputExample, unresolved: [finding] };
}

export async function handleWriteTest(
  server: ServerContext,
  argument: unknown,
  token: CancellationToken,
): Promise<WriteTestsResult> {
  const { data } = writeTestSchema.safeParse(argument);
  if (!data) {
    const usage = 'verdict.writeTest takes { uri, finding, input? } or { skeletonsFor }.';
    throw new ResponseError(ErrorCodes.InvalidParams, usage);
  }
  const written =
    'skeletonsFor' in data ? addSkeletons(server, data.skeletonsFor) : writeOneTest(server, data, token);
  return report(server, await written);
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
  const request = { gaps, includeUncoveredMutants: true };
  const outcome = await writeAndApplyTests(server, result, 'Write all missing tests', request, token);
  return report(server, {
    proven: countProvenTests(outcome),
    message: describeAllTests(outcome, gaps.length, countGapsOutsideCode(result)),
    unresolved: identifyGaps(result, outcome.unresolved.keys()),
    skeletonsFor: identifyGaps(result, outcome.withoutSkeleton),
  });
}
