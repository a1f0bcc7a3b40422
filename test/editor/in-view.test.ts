// Tests that the verdict on screen is current, and belongs to the repository of what is in view.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createNodeProject, NODE_SHOP } from '../support/shop-projects';
import { lines, TestRepository } from '../support/test-repository';
import { openWindow } from './open-window';

/** One window serves all the steps, because starting one takes longer than any of them. */
const TIMEOUT_MS = 600_000;

/** The only mutant that survives is `>=`. */
function createAlpha(): TestRepository {
  const project = createNodeProject(
    lines('exports.exceeds = function (a, b) {', '  return b < a;', '};'),
    'assert.deepEqual([shop.exceeds(1, 2), shop.exceeds(2, 1)], [false, true]);',
  );
  const alpha = new TestRepository(
    { ...project, '.gitignore': 'inner\n', 'inner/nested.js': '' },
    { 'shop.js': ['b < a', 'a > b'] },
    'alpha',
  );
  alpha.git('init', '-q', 'inner');
  return alpha;
}

function createBeta(): TestRepository {
  const files = {
    'package.json': NODE_SHOP['package.json']!,
    'fee.js': 'exports.fee = 1;\n',
    'fees.md': '# Fees\n',
    'fees.ipynb': JSON.stringify({ cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 }),
    'logo.png': Buffer.from([0]),
  };
  return new TestRepository(files, { 'fee.js': 'exports.fee = (;\n' }, 'beta').stage();
}

test(
  'the badge, the view and the commands follow what is in view, and a SAFE ends with any change',
  async () => {
    const [alpha, beta] = [createAlpha(), createBeta()];
    const stray = path.join(alpha.home, 'stray.js');
    fs.writeFileSync(stray, '');
    const workspace = path.join(alpha.home, 'both.code-workspace');
    fs.writeFileSync(
      workspace,
      JSON.stringify({ folders: [alpha, beta].map(({ root }) => ({ path: root })) }),
    );
    const { page, screen, saveScreenshot, expectBadge } = await openWindow(workspace);
    // Source Control draws only the rows that fit.
    await page.setViewportSize({ width: 1400, height: 1400 });
    const expectFirstRow = (text: string) => expect.poll(async () => (await screen.rows())[0]).toBe(text);
    const showAlpha = async () => {
      await page.getByRole('tab', { name: /^shop.js(,|$)/ }).click();
      await expectBadge('Verdict: SAFE in alpha');
    };

    await expectBadge('Verdict');
    await screen.openFile('shop.js');
    await expectBadge('Verdict: not verified in alpha');
    await screen.runCommand('Verdict: Verify Working Tree');
    await expectBadge('Verdict: UNPROVEN in alpha');
    await screen.goTo(2, 12);
    await screen.runCommand('Verdict: Show Mutant');
    await page.locator('.monaco-diff-editor .char-insert').first().waitFor({ state: 'attached' });
    await expectBadge('Verdict: UNPROVEN in alpha');
    await screen.runCommand('View: Revert and Close Editor');
    await screen.focusQuickFix(2, 12, 'Mark as equivalent');
    await page.keyboard.press('Enter');
    await page.locator('.quick-input-title', { hasText: 'Mark as equivalent' }).waitFor();
    await page.keyboard.type('Never equal.');
    await page.keyboard.press('Enter');
    await expectBadge('Verdict: SAFE in alpha');

    // The folder of flags did not exist when watching began.
    const flag = `.verdict/flags/${fs.readdirSync(path.join(alpha.root, '.verdict/flags'))[0]}`;
    const flagText = fs.readFileSync(path.join(alpha.root, flag));
    const afterDelete = await screen.recordBadge();
    alpha.write({ [flag]: null });
    await expectBadge('Verdict: UNPROVEN in alpha');
    expect((await afterDelete())[1]).toBe('Verdict: stale in alpha');
    alpha.write({ [flag]: flagText });
    await expectBadge('Verdict: SAFE in alpha');

    await screen.openFile('shop.test.js');
    await screen.goTo(1, 1);
    await page.keyboard.type(';');
    await expectBadge('Verdict: stale (1 unsaved) in alpha');
    const afterSave = await screen.recordBadge();
    await page.keyboard.press('ControlOrMeta+s');
    await expect.poll(afterSave).toContain('Verdict: SAFE in alpha');
    expect((await afterSave()).join('\n')).toMatch(/^(Verdict: stale.*\n)+Verdict: (running|\d finding)/);

    for (const [name, repository] of [
      ['fees.ipynb', 'beta'],
      ['logo.png', 'beta'],
      [path.join(alpha.root, 'inner/nested.js'), 'inner'],
    ] as const) {
      await screen.openFile(name);
      await expectBadge(`Verdict: not verified in ${repository}`);
      await showAlpha();
    }
    await screen.openFile(stray);
    await expectBadge('Verdict');
    await screen.openFile('fees.md');
    await screen.runCommand('Markdown: Open Locked Preview to the Side');
    const preview = page.getByRole('tab', { name: /Preview.* fees.md/ });
    await preview.waitFor();
    await showAlpha();
    await preview.click();
    await expectBadge('Verdict: not verified in beta');
    await preview.click({ button: 'middle' });
    await showAlpha();

    await screen.showSideBar('Source Control');
    await screen.row(/^fee\.js/).click();
    await screen.activeTab('fee.js (Index)').waitFor();
    await expectBadge('Verdict: not verified in beta');
    await showAlpha();
    await screen.row(/^Staged Changes/).hover();
    await screen
      .row(/^Staged Changes/)
      .getByRole('button', { name: 'Open Staged Changes' })
      .click();
    await screen.activeTab('Staged Changes').waitFor();
    await expectBadge('Verdict: not verified in beta');
    await screen.showSideBar('Verdict');
    await expectFirstRow('beta, Not verified');
    await saveScreenshot('unverified-diff');
    await screen.runCommand('Verdict: Verify Working Tree');
    await expectBadge('Verdict: UNSAFE (working tree) in beta');

    // Alpha's run is the latest from here on, so only what is in view can make the badge beta's.
    await screen.showSideBar('Source Control');
    for (const name of [/^beta/, /^alpha/]) {
      await screen.row(name).hover();
      await screen.row(name).getByRole('button', { name: 'Verify Staged Changes' }).click();
      await expectBadge('Verdict: UNSAFE (staged) in beta');
    }
    await screen.showSideBar('Verdict');
    await screen.row(/^alpha\s*No changes, staged/).waitFor();
    await screen.runCommand('Verdict: Show Report');
    await expect.poll(() => screen.editorText()).toMatch(/^\[UNSAFE\].*for the staged changes only/s);
    await expectBadge('Verdict: UNSAFE (staged) in beta');
    await expectFirstRow('beta, UNSAFE, staged');
    await screen.row(/^fee\.js/).waitFor();
    await saveScreenshot('repositories');
    await page.keyboard.press('ControlOrMeta+;');
    await page.keyboard.press('n');
    await page.locator('.monaco-editor .monaco-hover:visible').first().waitFor();

    await screen.runCommand('View: Close All Editors');
    await expectBadge('Verdict: no changes (staged) in alpha');
  },
  TIMEOUT_MS,
);
