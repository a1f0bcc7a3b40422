// Tests "Ask the editor's language model" in the packaged extension, with a stand-in for the model.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CHANGED_SOURCE, createParcelsRepository } from '../support/parcels-project';
import { openWindow } from './open-window';

const ASK_BUTTON = "Ask the editor's language model";
/** No search finds this weight. */
const WEIGHT = Array.from({ length: 10007 }, (_, value) => value).find(
  (value) => (value * 7919) % 10007 === 9,
);

const createAnswer = (weight: number | undefined) =>
  `\`\`\`python\nimport pytest\n\ndef test_odd_weight_is_refused():\n    with pytest.raises(ValueError):\n        shipping(${weight})\n\`\`\``;

test('the model is asked only after a confirmation, gets the rejection, and its proven test is added', async () => {
  const { root, home } = createParcelsRepository({
    'parcels.py': CHANGED_SOURCE.replace('not weight', 'weight * 7919 % 10007 == 9'),
  });
  const requestsFile = path.join(home, 'requests.json');
  fs.writeFileSync(path.join(home, 'answers.json'), JSON.stringify([1, WEIGHT].map(createAnswer)));
  const unpacked = path.join(import.meta.dirname, 'model-stand-in');
  const { page, screen, saveScreenshot } = await openWindow(root, { unpacked });
  await screen.openFile('parcels.py');
  await screen.runCommand('Verdict: Verify Working Tree');
  await expect.poll(() => screen.badge.innerText()).toContain('UNPROVEN');

  const dialog = page.locator('.monaco-dialog-box');
  const openConfirmation = async () => {
    await screen.openFile('parcels.py');
    await screen.focusQuickFix(4, 10, 'Write the missing test');
    await page.keyboard.press('Enter');
    await page.locator('.notification-toast').getByRole('button', { name: ASK_BUTTON }).click();
    await dialog.waitFor();
  };
  await openConfirmation();
  expect(await dialog.innerText()).toMatch(
    /Fixed Answers.*parcels\.py:4.*parcels\.py, the whole file.*test_parcels\.py, the whole file.*untrusted code/s,
  );
  await saveScreenshot('model-confirmation');
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  await screen.toast('Nothing was sent.').waitFor();
  expect(fs.existsSync(requestsFile)).toBe(false);

  await openConfirmation();
  await dialog.getByRole('button', { name: 'Send and Run' }).click();
  await screen.toast('Added a proven test from Fixed Answers').waitFor();
  await screen.activeTab('test_parcels.py').waitFor();
  await expect.poll(() => screen.editorText()).toContain(`shipping(${WEIGHT})`);
  expect(await screen.editorText()).not.toContain('skip');
  await saveScreenshot('model-test');
  expect(JSON.parse(fs.readFileSync(requestsFile, 'utf8'))).toEqual([
    [expect.stringContaining('weight * 7919 % 10007 == 9')],
    [expect.any(String), createAnswer(1), expect.stringMatching(/^REJECTED.*DID NOT RAISE/s)],
  ]);
}, 480_000);
