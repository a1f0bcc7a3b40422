// Maps each `workspace/executeCommand` command to its handler.
// No handler waits for a verification to end, because editors give up on a request long before a suite finishes.
import { type CancellationToken, ErrorCodes, ResponseError } from 'vscode-languageserver/node';
import * as z from 'zod';
import { InputError } from '../../../model/errors';
import { renderDoctorChecks } from '../../../report/doctor-text';
import { handleRunCoveringTests } from './covering-tests-handler';
import { handleDiagnoseFunction } from './diagnose-function-handler';
import { handleExtractFunction } from './extract-function-handler';
import { handleMarkEquivalent, handleUnmarkEquivalent } from './mark-equivalent-handler';
import { handleCreateTestPrompt, handleProveTest } from './proposed-test-handler';
import type { ProposalCommand, RestoreResultCommand, ServerCommand, VerifyBranchParams } from '../protocol';
import type { ServerContext } from '../server-context';
import { createVerifyRequest } from '../editor/editor-settings';
import { handleWriteAllTests, handleWriteTest } from './write-tests-handler';

const parseUriArgument = (argument: unknown): string | undefined =>
  typeof argument === 'string' ? argument : undefined;

const verifyBranchSchema: z.ZodType<VerifyBranchParams> = z.object({
  uri: z.string().optional(),
  base: z.string().optional(),
});

export function queryBaseBranches(
  { worker, workspace }: ServerContext,
  uri: string | undefined,
): Promise<string[]> {
  return worker.runJob('listBaseBranches', workspace.resolveFolders(uri)[0]);
}

/** Rejects with the reason if `ref` cannot be a base. */
export async function checkBase(
  { worker, workspace }: ServerContext,
  uri: string | undefined,
  ref: string,
): Promise<void> {
  await worker.runJob('findMergeBase', { folder: workspace.resolveFolders(uri)[0], ref });
}

async function handleVerifyBranch(server: ServerContext, argument: unknown): Promise<void> {
  const { data } = verifyBranchSchema.safeParse(
    typeof argument === 'string' ? { uri: argument } : (argument ?? {}),
  );
  if (!data) throw new ResponseError(ErrorCodes.InvalidParams, 'verdict.verifyBranch takes { uri?, base? }.');
  const ref = data.base ?? (await queryBaseBranches(server, data.uri))[0];
  if (!ref) throw new InputError('There is no other branch. Name a commit as the base.');
  // A mistyped name must not replace the result, nor the change that later saves verify.
  await checkBase(server, data.uri, ref);
  await server.repositories.verify({ kind: 'base', ref }, data.uri);
}

async function handleDoctor(
  { editor, worker, workspace }: ServerContext,
  argument: unknown,
  token: CancellationToken,
): Promise<string> {
  const [folder] = workspace.resolveFolders(parseUriArgument(argument));
  const settings = await editor.getSettings(workspace.toUri(folder));
  const request = createVerifyRequest(folder, { kind: 'working-tree' }, settings);
  const checks = await editor.runWithProgress('Check the set-up', token, (task) =>
    worker.runJob('doctor', request, task),
  );
  const text = renderDoctorChecks(checks);
  if (!editor.hasVerdictUi) editor.showMessage(text);
  return text;
}

export const COMMAND_HANDLERS: Record<
  ServerCommand | ProposalCommand | RestoreResultCommand,
  (server: ServerContext, argument: unknown, token: CancellationToken) => unknown
> = {
  'verdict.verifyWorkingTree': ({ repositories }, argument) =>
    repositories.verify({ kind: 'working-tree' }, parseUriArgument(argument)),
  'verdict.verifyStaged': ({ repositories }, argument) =>
    repositories.verify({ kind: 'staged' }, parseUriArgument(argument)),
  'verdict.verifyBranch': handleVerifyBranch,
  'verdict.checkHunks': ({ repositories }, argument) => repositories.checkHunks(parseUriArgument(argument)),
  'verdict.cancel': ({ editor, repositories }) => {
    void editor.cancelCommands();
    return repositories.cancel();
  },
  'verdict.markEquivalent': ({ editor, repositories }, argument) =>
    handleMarkEquivalent(editor, repositories, argument),
  'verdict.unmarkEquivalent': ({ editor, repositories }, argument) =>
    handleUnmarkEquivalent(editor, repositories, argument),
  'verdict.restoreResult': ({ repositories }, argument) => repositories.restore(parseUriArgument(argument)),
  'verdict.writeTest': handleWriteTest,
  'verdict.writeAllTests': (server, argument, token) =>
    handleWriteAllTests(server, parseUriArgument(argument), token),
  'verdict.createTestPrompt': handleCreateTestPrompt,
  'verdict.proveTest': handleProveTest,
  'verdict.diagnoseFunction': handleDiagnoseFunction,
  'verdict.extractFunction': handleExtractFunction,
  'verdict.runCoveringTests': handleRunCoveringTests,
  'verdict.doctor': handleDoctor,
};
