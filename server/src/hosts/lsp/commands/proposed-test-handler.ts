// Handles `verdict.createTestPrompt` and `verdict.proveTest`. The client talks to a language model; the server never does.
import path from 'node:path';
import { type CancellationToken, ErrorCodes, ResponseError } from 'vscode-languageserver/node';
import * as z from 'zod';
import { serializeVerification } from '../../../features/live/tree-serialization';
import { InputError } from '../../../model/errors';
import { describeMutantEdit } from '../../../model/flag';
import { applyPendingEdits } from '../editor/workspace-edits';
import type { ProveTestParams, ProveTestResult, TestPromptResult } from '../protocol';
import { getFindingKey, listTestGaps } from '../repository/test-gaps';
import type { ServerContext } from '../server-context';

const TITLE = 'Prove the proposed test';

const findingSchema = z.object({ uri: z.string(), finding: z.string() });
const proveTestSchema: z.ZodType<ProveTestParams> = findingSchema.extend({ answer: z.string() });

function parseArgument<T>(schema: z.ZodType<T>, argument: unknown, usage: string): T {
  const { data } = schema.safeParse(argument);
  if (!data) throw new ResponseError(ErrorCodes.InvalidParams, usage);
  return data;
}

function prepareJob({ repositories, workspace }: ServerContext, params: z.infer<typeof findingSchema>) {
  const located = repositories.findContaining(params.uri);
  const result = located?.repository.result;
  const gap =
    result &&
    listTestGaps(result).find((each) => each.file === located.file && getFindingKey(each) === params.finding);
  if (!gap) throw new InputError('That finding is not among those of the latest run.');
  const { verification } = result;
  if (!verification.report.gates.tests.passed) {
    throw new InputError('A test can be proven only after the whole suite has run and passed.');
  }
  const buffers = workspace.getOpenTexts(verification.root);
  return { result, job: { gap, verification: serializeVerification(verification), buffers } };
}

export function handleCreateTestPrompt(server: ServerContext, argument: unknown): Promise<TestPromptResult> {
  const params = parseArgument(findingSchema, argument, 'verdict.createTestPrompt takes { uri, finding }.');
  return server.worker.runJob('createTestPrompt', prepareJob(server, params).job);
}

export async function handleProveTest(
  server: ServerContext,
  argument: unknown,
  token: CancellationToken,
): Promise<ProveTestResult> {
  const { editor, worker } = server;
  const params = parseArgument(
    proveTestSchema,
    argument,
    'verdict.proveTest takes { uri, finding, answer }.',
  );
  const { result, job } = prepareJob(server, params);
  const { overrides } = await editor.getSettings(params.uri);
  const { verdict, edit } = await editor.runWithProgress(TITLE, token, (task) =>
    worker.runJob('proveAnswer', { ...job, answer: params.answer, overrides }, task),
  );
  if (verdict.status === 'REJECTED')
    return { proven: false, message: verdict.reason, details: verdict.details };

  const start = { line: edit.line - 1, character: 0 };
  const file = path.join(result.verification.root, edit.file);
  const reveal = { uri: result.toUri(edit.file), range: { start, end: start } };
  await applyPendingEdits(server, TITLE, [{ ...edit, file }], reveal);
  const proofs = verdict.closed.map(
    ({ test, mutant }) => `${test.name} passes, and fails with ${describeMutantEdit(mutant)}.`,
  );
  return { proven: true, message: proofs.join(' '), details: [] };
}
