// Tests how a result is shown, and that it stays true through a typo, a reload, a failing test and a stash.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createParcelsRepository } from '../support/parcels-project';
import { openWindow } from './open-window';

/** One window serves all the steps, because starting one takes longer than any of them. */
const TIMEOUT_MS = 600_000;

test(
  'a result has its coverage, outlasts a typo and a reload, and says what was not measured',
  async () => {
    const repository = createParcelsRepository();
    const { page, screen, saveScreenshot, expectBadge } = await openWindow(repository.root);
    const expectRows = (rows: RegExp) =>
      expect.poll(async () => (await screen.rows()).join('\n')).toMatch(rows);
    const inputMessage = (text: string) => page.locator('.quick-input-message', { hasText: text });
    await expectBadge('Verdict');
    await screen.openFile('parcels.py');
    await screen.runCommand('Verdict: Verify Working Tree');
    await expectBadge('Verdict: UNPROVEN');

    // The hover of a statement that did not run.
    const hover = await screen.openHover(4, 10);
    await expect
      .poll(() => hover.innerText())
      .toMatch(/when weight is false.*Nearest test: test_\w+ at tests/s);
    expect((await hover.innerText()).match(/no (passing )?test/gi)).toHaveLength(1);
    await saveScreenshot('uncovered-hover');
    await page.keyboard.press('Escape');

    // VS Code's own coverage.
    await screen.row(/parcels\.py.*75%/).waitFor();
    await screen.runCommand('Testing: Focus on Test Coverage View');
    await page.locator('.test-coverage-list-item', { hasText: 'parcels.py' }).waitFor();
    expect((await screen.rows()).join()).not.toContain('test_light');
    await screen.goTo(1, 1);
    await screen.runCommand('Test: Toggle Inline Coverage');
    await page.locator('.coverage-deco-inline.coverage-deco-miss').first().waitFor({ state: 'attached' });
    await saveScreenshot('coverage');
    const countHits = () => page.locator('.coverage-deco-gutter.coverage-deco-hit').count();
    const hitsOfAllTests = await countHits();
    await screen.runCommand('Test: Filter Coverage by Test');
    await screen.choose('Pick a test', 'test_light');
    await expect.poll(countHits).toBeLessThan(hitsOfAllTests);
    await saveScreenshot('coverage-of-one-test');
    await screen.runCommand('Test: Toggle Inline Coverage');

    // A mistyped base.
    await screen.runCommand('Verdict: Verify Branch Against Its Base');
    await inputMessage('A branch, tag or commit').waitFor();
    await page.keyboard.type('mian');
    await page.keyboard.press('Enter');
    await inputMessage('git knows no branch or commit named mian').waitFor();
    await saveScreenshot('mistyped-base');
    await page.keyboard.press('Escape');
    await expectBadge('Verdict: UNPROVEN');

    // Marking a mutant, and both ways back.
    const flags = path.join(repository.root, '.verdict/flags');
    const countFlags = () => (fs.existsSync(flags) ? fs.readdirSync(flags).length : 0);
    const mark = async () => {
      await screen.focusQuickFix(5, 15, 'Mark as equivalent: > changed to >=');
      await page.keyboard.press('Enter');
      await inputMessage('Why does this make no difference').waitFor();
      await page.keyboard.press('Enter');
      await inputMessage('Give a reason').waitFor();
      expect(countFlags()).toBe(0);
      await page.keyboard.type('No parcel weighs exactly 20.');
      await page.keyboard.press('Enter');
      await expect.poll(countFlags).toBe(1);
      await expectRows(/1 marked as equivalent/);
    };
    await screen.showSideBar('Verdict');
    await mark();
    const unmarkLink = (await screen.openHover(5, 15)).getByRole('link', { name: 'Unmark' });
    await unmarkLink.waitFor();
    await saveScreenshot('marked');
    await unmarkLink.click();
    await expect.poll(countFlags).toBe(0);
    await expectRows(/5: Not caught: > changed to >=/);
    await mark();

    // A reload.
    const rows = await screen.rows();
    await screen.reload();
    const afterReload = await screen.recordBadge();
    await expectBadge('Verdict: UNPROVEN');
    await expect.poll(() => screen.rows()).toEqual(expect.arrayContaining(rows));
    await screen.row('from earlier today').waitFor();
    await expect.poll(() => screen.gutter()).toContain('uncovered');
    expect((await afterReload()).join()).not.toMatch(/running|finding/);
    await screen.focusQuickFix(5, 15, 'Unmark as equivalent');
    await page.keyboard.press('Enter');
    await expect.poll(countFlags).toBe(0);

    const themes = {
      'Light Modern': 'vs',
      'Light High Contrast': 'hc-light',
      'Dark High Contrast': 'hc-black',
    };
    for (const [theme, kind] of Object.entries(themes)) {
      await page.keyboard.press('ControlOrMeta+k');
      await page.keyboard.press('ControlOrMeta+t');
      await screen.choose('Select Color Theme', theme);
      await page.locator(`.monaco-workbench.${kind}`).waitFor();
      await saveScreenshot(`theme ${theme}`);
    }

    // A failing test.
    repository.write({ 'parcels.py': ['return 12', 'return 13'] });
    await expectBadge('Verdict: UNSAFE');
    await expectRows(/Checks, tests failed\n.*\nChanged statements, not measured\n/);
    await saveScreenshot('not-measured');

    // A clean tree, and an empty index.
    repository.git('stash', '--include-untracked');
    await expectBadge('Verdict: no changes');
    await screen.runCommand('Verdict: Show Report');
    await expect.poll(() => screen.editorText()).toMatch(/^\[NO CHANGES\] Nothing differs/);
    await screen.runCommand('Verdict: Verify Staged Changes');
    await expect.poll(() => screen.editorText()).toMatch(/^\[NO CHANGES\] Nothing is staged/);
    await saveScreenshot('no-changes');
  },
  TIMEOUT_MS,
);
