// Asks the editor's language model for the test of one finding, once the user has agreed to what is sent. The server
// judges each answer like any proposed test, so the model has no say in the outcome.
import * as vscode from 'vscode';
import type {
  FindingIdentifier,
  ProposalCommand,
  ProveTestResult,
  TestPromptResult,
} from '../../../server/src/hosts/lsp/protocol';
import { errorCode, errorMessage } from '../../../server/src/model/errors';
import type { ServerConnection } from '../server/server-connection';
import { showOutcome } from './message-buttons';

const MAX_ROUNDS = 3;
const MAX_ANSWER_LENGTH = 100_000;
const SEND_BUTTON = 'Send and Run';
/** LSP's code for a request that was cancelled. */
const REQUEST_CANCELLED = -32800;

/** Editors that are built on VS Code may lack the API. Whether a model is installed is not asked before the click. */
export function canAskLanguageModel(): boolean {
  const { lm } = vscode as { lm?: Partial<typeof vscode.lm> };
  return typeof lm?.selectChatModels === 'function';
}

async function execute<Result>(
  server: ServerConnection,
  command: ProposalCommand,
  argument: object,
  token?: vscode.CancellationToken,
): Promise<Result> {
  const client = await server.start();
  const params = { command, arguments: [argument] };
  return client.sendRequest<Result>('workspace/executeCommand', params, ...(token ? [token] : []));
}

async function pickModel(models: vscode.LanguageModelChat[]): Promise<vscode.LanguageModelChat | undefined> {
  if (models.length === 1) return models[0];
  const items = models.map((model) => ({ model, label: model.name, description: model.vendor }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which language model?' }))?.model;
}

async function confirmSending(
  model: vscode.LanguageModelChat,
  { contents }: TestPromptResult,
): Promise<boolean> {
  const sent = [
    ...contents,
    `If a test is rejected: the reason and the output of the tests, up to ${MAX_ROUNDS - 1} times`,
  ];
  const detail = [
    `Verdict sends its instructions, and:\n${sent.map((item) => `• ${item}`).join('\n')}`,
    'The answer is untrusted code, and will be run as a test on this computer before you see it. It runs in a copy of the project, which is not a sandbox. Only a proven test is added to your file.',
  ].join('\n\n');
  const title = `Send this to ${model.name} (${model.vendor})?`;
  return (
    (await vscode.window.showWarningMessage(title, { modal: true, detail }, SEND_BUTTON)) === SEND_BUTTON
  );
}

async function readAnswer(
  model: vscode.LanguageModelChat,
  messages: vscode.LanguageModelChatMessage[],
  token: vscode.CancellationToken,
): Promise<string> {
  const justification = 'To propose a missing test, which Verdict then runs and checks.';
  try {
    let answer = '';
    for await (const part of (await model.sendRequest(messages, { justification }, token)).text) {
      answer += part;
      if (answer.length > MAX_ANSWER_LENGTH) break;
    }
    return answer;
  } catch (error) {
    const cause =
      errorCode(error) === 'NoPermissions'
        ? `The use of ${model.name} was not allowed, so no test was written.`
        : `${model.name} gave no answer: ${errorMessage(error)}`;
    throw new Error(cause, { cause: error });
  }
}

/** Returns the message for the user. */
async function askInRounds(
  server: ServerConnection,
  finding: FindingIdentifier,
  { model, prompt }: { model: vscode.LanguageModelChat; prompt: string },
  progress: vscode.Progress<{ message: string }>,
  token: vscode.CancellationToken,
): Promise<string> {
  const messages = [vscode.LanguageModelChatMessage.User(prompt)];
  for (let round = 1; ; round++) {
    if (token.isCancellationRequested) throw new vscode.CancellationError();
    progress.report({ message: `Waiting for answer ${round} of ${MAX_ROUNDS}` });
    const answer = await readAnswer(model, messages, token);
    if (!answer.includes('```')) return `${model.name} answered without a test, so none was written.`;
    const params = { ...finding, answer };
    const { proven, message, details } = await execute<ProveTestResult>(
      server,
      'verdict.proveTest',
      params,
      token,
    );
    if (proven) return `Added a proven test from ${model.name}. ${message} Read it before you save it.`;
    if (round === MAX_ROUNDS) {
      return `None of the ${MAX_ROUNDS} tests from ${model.name} could be proven, so none was written. The last: ${message}`;
    }
    const feedback = [
      `REJECTED: ${message}`,
      ...details,
      'Answer again in the same form, in place of that test.',
    ];
    messages.push(
      vscode.LanguageModelChatMessage.Assistant(answer),
      vscode.LanguageModelChatMessage.User(feedback.join('\n')),
    );
  }
}

async function askWithConsent(
  server: ServerConnection,
  finding: FindingIdentifier,
): Promise<string | undefined> {
  const models = canAskLanguageModel() ? await vscode.lm.selectChatModels() : [];
  if (models.length === 0) {
    return 'This editor has no language model. Install an extension that provides one, or sign in to it.';
  }
  const prompt = await execute<TestPromptResult>(server, 'verdict.createTestPrompt', finding);
  const model = await pickModel(models);
  if (!model || !(await confirmSending(model, prompt))) return 'Nothing was sent.';

  const location = vscode.ProgressLocation.Notification;
  const options = { location, title: `Asking ${model.name}`, cancellable: true };
  return vscode.window.withProgress(options, async (progress, token) => {
    const steps = server.onNotification('verdict/step', (step) => progress.report(step));
    try {
      return await askInRounds(server, finding, { model, prompt: prompt.text }, progress, token);
    } catch (error) {
      if (token.isCancellationRequested || errorCode(error) === REQUEST_CANCELLED) return undefined;
      throw error;
    } finally {
      steps.dispose();
    }
  });
}

export async function askLanguageModel(
  server: ServerConnection,
  { uri, finding }: FindingIdentifier,
): Promise<void> {
  const message = await askWithConsent(server, { uri, finding }).catch(errorMessage);
  if (message) showOutcome(message, []);
}
