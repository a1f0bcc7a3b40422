// Runs inside VS Code's extension host, in a window that has the parcels project open.
import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import { FINDINGS } from './steps/findings';
import { popUps, report } from './steps/host';
import { LIVE_LOOP } from './steps/live-loop';
import { SET_UP } from './steps/set-up';

export async function run(): Promise<void> {
  await vscode.extensions.getExtension('diff-verdict.diff-verdict')?.activate();
  for (const [name, step] of Object.entries({ ...FINDINGS, ...LIVE_LOOP, ...SET_UP })) {
    try {
      await step();
      assert.deepEqual(popUps, [], 'No pop-up may show unless a step expects it.');
      console.log(`ok: ${name}`);
    } catch (error) {
      console.error(`FAILED: ${name}\n${error instanceof Error ? error.stack : String(error)}`);
      console.error(`The report:\n${report().getText()}`);
      throw error;
    }
  }
}
