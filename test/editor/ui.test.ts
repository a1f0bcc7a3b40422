// Tests the packaged extension, installed and used through the keyboard and the mouse.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createExampleRepository } from '../support/example-project';
import { createPausedParcelsRepository, createParcelsRepository } from '../support/parcels-project';
import { createNodeProject } from '../support/shop-projects';
import { createTempFolder, lines, TestRepository } from '../support/test-repository';
import { openWindow } from './open-window';
import { findProcessTree, listProcesses } from './processes';

test('a run shows its verdict, marks and report, and a quick fix adds a skeleton', async () => {
  const { root } = createParcelsRepository();
  const { page, screen, saveScreenshot, expectBadge } = await openWindow(root);
  await expectBadge('Verdict');
  await screen.openFile('parcels.py');
  await screen.showSideBar('Verdict');
  await page.locator('.welcome-view .monaco-button', { hasText: 'Verify Working Tree' }).click();
  await expectBadge('Verdict: UNPROVEN');
  await expect
    .poll(async () => (await screen.rows()).join('\n'))
    .toMatch(
      /^UNPROVEN\n.*5 of 6.*\nChecks, .*passed\nTests run, the whole suite\n.*edits caught\nparcels.py, 5 findings\n/s,
    );
  await screen.row(/^5: /).click();
  await page.locator('.statusbar-item', { hasText: 'Ln 5, Col 15' }).waitFor();
  await screen.row(/^5: /).getByRole('button', { name: 'Show Mutant' }).click();
  await page.locator('.monaco-diff-editor .char-insert').first().waitFor({ state: 'attached' });
  await saveScreenshot('diff');
  await screen.runCommand('View: Revert and Close Editor');
  await expect
    .poll(() => screen.gutter())
    .toEqual(expect.arrayContaining(['uncovered', 'mutant', 'covered', 'branch']));
  await page.locator('.squiggly-warning').first().waitFor({ state: 'attached' });

  const hover = await screen.openHover(5, 15);
  await expect.poll(() => hover.innerText()).toMatch(/Mutant 1 of 2 not caught.*weight\s>=\s20/s);
  await saveScreenshot('hover');
  await page.keyboard.press('Escape');
  await page.keyboard.press('ControlOrMeta+b');

  await screen.badge.hover();
  await page.locator('.monaco-hover:visible', { hasText: 'changed statements' }).waitFor();
  await screen.badge.click();
  await expect.poll(() => screen.editorText()).toMatch(/^\[UNPROVEN\]/);
  const readColour = (text: string) =>
    page
      .locator('.view-line > span > span', { hasText: text })
      .first()
      .evaluate((token) => getComputedStyle(token).color);
  await expect
    .poll(async () => (await readColour('UNPROVEN')) !== (await readColour('exercised')))
    .toBe(true);
  await saveScreenshot('report');
  await page
    .locator('.detected-link', { hasText: 'parcels.py:4' })
    .first()
    // The editor redraws a link under the pointer, which Playwright would take for a miss.
    .click({ modifiers: ['ControlOrMeta'], force: true });
  await screen.activeTab('parcels.py').waitFor();
  await page.locator('.statusbar-item', { hasText: 'Ln 4,' }).waitFor();

  await screen.focusQuickFix(4, 10, 'Add a test skeleton that runs this statement');
  await saveScreenshot('quick-fix');
  await page.keyboard.press('Enter');
  await screen.activeTab('test_parcels.py').waitFor();
  await expect.poll(() => screen.editorText()).toMatch(/def test_shipping/);
  await expectBadge('Verdict: stale (1 unsaved)');
  await screen.showSideBar('Verdict');
  await screen.row('unsaved, not verified').waitFor();
  await screen.row('Checks').click();
  await screen.row('(stale)').waitFor();
  await saveScreenshot('skeleton');

  await page.keyboard.press('ControlOrMeta+s');
  await page.locator('.tab.dirty').waitFor({ state: 'detached' });
  await page.getByRole('tab', { name: /^parcels.py/ }).click();
  await screen.goTo(6, 18);
  await page.keyboard.type('3');
  await page.keyboard.press('ControlOrMeta+s');
  await expectBadge('Verdict: UNSAFE');
  // Two runs later, the row that was opened is still open and selected.
  await screen
    .row('Checks')
    .and(page.locator('.selected[aria-expanded=true]'))
    .getByText('tests failed')
    .waitFor();
  await screen.openFile('test_parcels.py');
  await expect.poll(() => screen.gutter()).toContain('failed');
  await saveScreenshot('unsafe');
});

test('nothing runs until the workspace is trusted, and a run ends when it is cancelled or the window closes', async () => {
  const paused = createPausedParcelsRepository({
    '.vscode/settings.json': '{ "verdict.verifyOnSave": "always" }',
  });
  const { page, screen, saveScreenshot, expectBadge } = await openWindow(paused.root, { askForTrust: true });
  await expectBadge('Verdict: off');
  await screen.showSideBar('Verdict');
  await page.locator('.welcome-view', { hasText: 'until you trust' }).waitFor();
  await screen.openFile('parcels.py');
  await page.keyboard.press('ControlOrMeta+s');
  await screen.runCommand('Verdict: Verify Working Tree');
  await screen.toast('needs a trusted workspace').waitFor();
  await saveScreenshot('untrusted');

  await screen.toast('trusted').getByRole('button', { name: 'Manage Workspace Trust' }).click();
  const trust = page.locator('.workspace-trust-editor .monaco-button', { hasText: /^Trust/ }).first();
  await trust.waitFor();
  expect(paused.hasStarted()).toBe(false);
  await trust.click();
  await expectBadge('Verdict');
  await page.keyboard.press('Escape');

  await screen.runCommand('Verdict: Verify Working Tree');
  const cancelled = await paused.started();
  await expectBadge('Verdict: running');
  await saveScreenshot('running');
  await screen.runCommand('Verdict: Cancel Verification');
  await expectBadge('Verdict');

  await screen.runCommand('Verdict: Verify Working Tree');
  await expect.poll(() => paused.started()).not.toBe(cancelled);
  const started = findProcessTree(await paused.started(), /\blsp\b/);
  await page.goto('about:blank');
  await expect.poll(() => started.filter((pid) => listProcesses().has(pid))).toEqual([]);
});

test('a set-up problem shows one message, whose button fixes it or says that it could not', async () => {
  const folder = createTempFolder();
  const files = {
    // There is no such tarball, so installing fails.
    'package.json': JSON.stringify({
      scripts: { test: 'jest' },
      devDependencies: { jest: 'file:missing.tgz' },
    }),
    'shop.js': 'exports.fee = 1;',
    'shop.test.js': "test('fee', () => expect(require('./shop').fee).toBe(1));",
  };
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
  const { page, screen, saveScreenshot, expectBadge } = await openWindow(folder);
  await expectBadge('Verdict');
  await screen.badge.click();
  await expectBadge('Verdict: error');
  await screen.badge.click();
  await page.locator('.sidebar .message', { hasText: 'not in a git repository' }).waitFor();
  await screen.row('Show Log').click();
  await page.locator('.output-view .view-line', { hasText: 'git' }).first().waitFor();
  await saveScreenshot('error');
  await screen.runCommand('Notifications: Show Notifications');
  const messages = page.locator('.notifications-center .notification-list-item', { hasText: 'Verdict' });
  await messages.getByRole('button', { name: 'Run git init' }).click();
  await expectBadge('Verdict: UNPROVEN (could not run the tests, no commit yet)');
  await screen.row(/Checks\s*could not run the tests/).waitFor();
  await screen.row('the whole project counts as the change').waitFor();
  expect((await screen.rows()).join()).not.toMatch(/tests failed|npm install|--/);
  await saveScreenshot('could-not-run');
  await screen.row(/^Install the Dependencies/).click();
  await page.locator('.notification-list-item', { hasText: 'did not succeed' }).first().waitFor();
  await saveScreenshot('failed-fix');
});

test('quick fixes alone take the bundled example to SAFE, and its tests then prove an extraction', async () => {
  const { root } = createExampleRepository();
  const { page, screen, saveScreenshot, expectBadge } = await openWindow(root);
  await expectBadge('Verdict');
  await screen.openFile('shipping.js');
  await page.keyboard.press('ControlOrMeta+b');
  await screen.runCommand('Verdict: Verify Working Tree');
  await expectBadge('Verdict: UNPROVEN');

  const fix = async (line: number, column: number, title: string, written: RegExp) => {
    await screen.focusQuickFix(line, column, title);
    await saveScreenshot('test-fixes');
    await page.keyboard.press('Enter');
    await screen.activeTab('shipping.test.js').waitFor();
    await expect.poll(() => screen.editorText()).toMatch(written);
    await expectBadge('Verdict: stale (1 unsaved)');
    await saveScreenshot('proven');
  };
  const boundary = /shippingCost\(50, \w+\), 0\)/;
  await fix(5, 14, 'Write the missing test that fails if >= becomes >', boundary);
  await page.keyboard.press('ControlOrMeta+z');
  await expect.poll(() => screen.editorText()).not.toMatch(/pinned/);
  await page.getByRole('tab', { name: /^shipping.js/ }).click();
  await fix(3, 8, 'Write all missing tests', /cannot be negative/);
  await page.keyboard.press('ControlOrMeta+s');
  await expectBadge('Verdict: SAFE');
  expect(fs.readFileSync(path.join(root, 'shipping.test.js'), 'utf8')).toMatch(boundary);

  await page.getByRole('tab', { name: /^shipping.js/ }).click();
  await screen.runCommand('Verdict: Diagnose Function');
  await expect.poll(() => screen.editorText()).toMatch(/^shipping.js::shippingCost: The tests catch \d+ of/);
  await saveScreenshot('diagnosis');

  await page.getByRole('tab', { name: /^shipping.js/ }).click();
  await screen.runCommand('Verdict: Check Which Hunks the Tests Depend On');
  await screen.showSideBar('Verdict');
  await screen.row(/needed by a test/).waitFor();
  await saveScreenshot('hunks');

  await screen.goTo(2, 1);
  for (let line = 2; line <= 4; line++) await page.keyboard.press('Shift+ArrowDown');
  await screen.focusAction('Control+Shift+R', 'Extract function, proven by tests');
  await saveScreenshot('refactor');
  await page.keyboard.press('Enter');
  await screen.toast('Extracted checkTotal, proven by your suite').waitFor();
  await expect.poll(() => screen.editorText()).toMatch(/ {2}checkTotal\(total\);.*function checkTotal/s);
  await saveScreenshot('extracted');
});

test('buttons add skeletons, take an input until one is accepted, and flag the mutants that block an extraction', async () => {
  const source = lines(
    'exports.fee = (code) => {',
    '  if ((code * 7919) % 1000003 === 9) return 0;',
    '  return 5;',
    '};',
    'exports.price = (heavy) => {',
    '  let price = heavy ? 12 : 5;',
    '  if (price > 50) price = 50;',
    '  return price;',
    '};',
  );
  const project = createNodeProject(source, '  assert.equal(shop.fee(1), 5);');
  const { root } = new TestRepository(
    {
      ...project,
      'shop.js': source.replace(/.*7919.*\n/, ''),
      '.vscode/settings.json': '{ "verdict.mutation": false }',
    },
    { 'shop.js': source },
  );
  const { page, screen, saveScreenshot, expectBadge } = await openWindow(root);
  const click = (message: string, name: string) =>
    screen.toast(message).getByRole('button', { name }).click();
  const box = page.locator('.quick-input-box input:visible');
  const answer = async (text: string) => {
    await box.fill(text);
    await page.keyboard.press('Enter');
  };
  await expectBadge('Verdict');
  await screen.openFile('shop.js');
  await screen.runCommand('Verdict: Verify Working Tree');
  await expectBadge('Verdict: UNPROVEN');

  await screen.runCommand('Verdict: Write All Missing Tests');
  await click('Wrote no test', 'Add 1 Skeleton');
  await screen.activeTab('shop.test.js').waitFor();
  await expect.poll(() => screen.editorText()).toMatch(/test\.skip.*shop\.fee\(1\), 'TODO'/s);
  await saveScreenshot('skeleton-button');

  await page.getByRole('tab', { name: /^shop.js/ }).click();
  await screen.focusQuickFix(2, 40, 'Write the missing test');
  await page.keyboard.press('Enter');
  await click('No test could be proven', 'Give an Input');
  await expect.poll(() => box.inputValue()).toBe('(1)');
  await answer('(1');
  await page.locator('.quick-input-message', { hasText: '(1 is not an input' }).waitFor();
  expect(await box.inputValue()).toBe('(1');
  await saveScreenshot('refused-input');
  const code = Array.from({ length: 1000003 }, (_, value) => value).find(
    (value) => (value * 7919) % 1000003 === 9,
  );
  await answer(`(${code})`);
  await expect.poll(() => screen.editorText()).toContain(`fee(${code})`);
  expect(await screen.editorText()).not.toContain('.skip');

  await page.getByRole('tab', { name: /^shop.js/ }).click();
  await screen.goTo(6, 1);
  for (let line = 6; line <= 7; line++) await page.keyboard.press('Shift+ArrowDown');
  await screen.runCommand('Verdict: Extract Function, Proven by Tests');
  await screen.toast('were not extracted').waitFor();
  await saveScreenshot('refused-extraction');
  await click('were not extracted', 'Mark as Equivalent');
  await page.locator('.quick-input-list .monaco-list-row', { hasText: '> changed to >=' }).waitFor();
  await page.getByRole('checkbox', { name: 'Toggle all checkboxes' }).click();
  await saveScreenshot('blocking-mutants');
  await page.locator('.quick-input-widget').getByRole('button', { name: 'OK' }).click();
  await page.locator('.quick-input-message', { hasText: 'Why does this make no difference' }).waitFor();
  await answer('No price is that high.');
  await screen.toast('Extracted').waitFor();
}, 480_000);
