// Handles `verdict.diagnoseFunction`: reports how well the tests check the function under the cursor.
// It needs neither a change nor an earlier verification.
import type { CancellationToken } from 'vscode-languageserver/node';
import type { DiagnoseResult } from '../../../model/results/function-results';
import { renderDiagnoseResult } from '../../../report/function-results-text';
import { parseCursorInSavedFile } from './cursor-params';
import type { ServerDependencies } from '../server-dependencies';

function suggestNextStep({ obstacle, unpinned, unreached }: DiagnoseResult): string {
  if (obstacle) return 'fix that, and run "Verdict: Diagnose Function" again.';
  return unpinned.length + unreached.length > 0
    ? 'add tests for what is listed. For code that you have changed, "Verdict: Write All Missing Tests" writes them.'
    : 'run "Verdict: Verify Working Tree" after your next edit.';
}

export async function handleDiagnoseFunction(
  { editor, workspace, worker }: ServerDependencies,
  argument: unknown,
  token: CancellationToken,
): Promise<string> {
  const { uri, file, line } = parseCursorInSavedFile(workspace, 'verdict.diagnoseFunction', argument);
  const { overrides } = await editor.getSettings(uri);
  const diagnosis = await editor.runWithProgress('Diagnose function', token, (task) =>
    worker.runJob('diagnose', { file, line, overrides }, task),
  );
  const text = renderDiagnoseResult(
    editor.hasVerdictUi ? { ...diagnosis, next: suggestNextStep(diagnosis) } : diagnosis,
  );
  if (!editor.hasVerdictUi) editor.showMessage(text);
  return text;
}
