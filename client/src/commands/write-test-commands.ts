// Runs the commands that write missing tests, for one finding or for all.
import type * as vscode from 'vscode';
import type {
  AddSkeletonsParams,
  WriteTestsResult,
  WriteTestParams,
} from '../../../server/src/hosts/lsp/protocol';
import { pluralize } from '../../../server/src/model/strings';
import { askLanguageModel, canAskLanguageModel } from './ask-language-model';
import { createInputButtons } from './input-prompt';
import type { ServerConnection } from '../server/server-connection';
import { executeWithProgress } from './command-progress';
import { type MessageButton, showOutcome } from './message-buttons';

export async function writeTest(
  server: ServerConnection,
  finding: WriteTestParams,
): Promise<WriteTestsResult | undefined> {
  const outcome = await executeWithProgress<WriteTestsResult>(
    server,
    'Writing the missing test',
    'verdict.writeTest',
    finding,
  );
  if (outcome?.message && !outcome.isInputRefused) {
    const buttons = createInputButtons(outcome, finding.input, (input) =>
      writeTest(server, { ...finding, input }),
    );
    if (outcome.unresolved?.length && canAskLanguageModel()) {
      buttons.push({
        title: "Ask the editor's language model",
        run: () => askLanguageModel(server, finding),
      });
    }
    showOutcome(outcome.message, buttons);
  }
  return outcome;
}

async function addSkeletons(server: ServerConnection, params: AddSkeletonsParams): Promise<void> {
  const outcome = await executeWithProgress<WriteTestsResult>(
    server,
    'Adding skeletons',
    'verdict.writeTest',
    params,
  );
  if (outcome?.message) showOutcome(outcome.message, []);
}

export async function writeAllTests(server: ServerConnection, uri: vscode.Uri): Promise<void> {
  const outcome = await executeWithProgress<WriteTestsResult>(
    server,
    'Writing the missing tests',
    'verdict.writeAllTests',
    uri.toString(),
  );
  if (!outcome?.message) return;
  const { skeletonsFor = [] } = outcome;
  const buttons: MessageButton[] = [];
  if (skeletonsFor.length > 0) {
    const title = `Add ${pluralize(skeletonsFor.length, 'Skeleton')}`;
    buttons.push({ title, run: () => addSkeletons(server, { skeletonsFor }) });
  }
  showOutcome(outcome.message, buttons);
}
