// Reads and operates the VS Code workbench as a user would, through Playwright.
import path from 'node:path';
import type { Locator, Page } from 'playwright-core';

export class Screen {
  readonly badge: Locator;

  constructor(readonly page: Page) {
    this.badge = page.locator('[id="diff-verdict.diff-verdict.badge"]');
  }

  async runCommand(title: string): Promise<void> {
    await this.pick(`>${title}`, title);
  }

  /** Types into the quick pick with that placeholder, and accepts the entry. */
  async choose(placeholder: string, entry: string): Promise<void> {
    await this.page.getByPlaceholder(placeholder).fill(entry);
    await this.page
      .locator('.quick-input-list .monaco-list-row.focused:visible', { hasText: entry })
      .waitFor();
    await this.page.keyboard.press('Enter');
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent('load'), this.runCommand('Developer: Reload Window')]);
  }

  /** `file` is a name or an absolute path. */
  async openFile(file: string): Promise<void> {
    const name = path.basename(file);
    await this.pick(file, name);
    await this.activeTab(name).waitFor();
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.pick(`:${line}:${column}`, `line ${line}`);
  }

  async openHover(line: number, column: number): Promise<Locator> {
    await this.goTo(line, column);
    await this.runCommand('Show or Focus Hover');
    return this.page.locator('.monaco-editor .monaco-hover:visible');
  }

  async focusQuickFix(line: number, column: number, title: string): Promise<void> {
    await this.goTo(line, column);
    await this.focusAction('ControlOrMeta+.', title);
  }

  /** Opens a menu of actions, and moves to a row. Enter applies it: the menu does not take clicks from a script. */
  async focusAction(shortcut: string, title: string): Promise<void> {
    const row = this.page.locator('.action-widget .monaco-list-row', { hasText: title }).first();
    // VS Code drops the request if a diagnostic changes meanwhile.
    await this.retryOpening(async () => {
      await this.page.keyboard.press(shortcut);
      await row.waitFor({ timeout: 5000 });
    });
    while (!(await row.getAttribute('class'))?.includes('focused')) {
      await this.page.keyboard.press('ArrowDown');
    }
  }

  /** Returns a function that lists each text that the badge has had since, however briefly. */
  async recordBadge(): Promise<() => Promise<string[]>> {
    const texts = await this.badge.evaluateHandle((badge) => {
      const seen: string[] = [];
      const record = () => {
        const text = badge.textContent.trim();
        if (text !== seen.at(-1)) seen.push(text);
      };
      record();
      new MutationObserver(record).observe(badge, { subtree: true, childList: true, characterData: true });
      return seen;
    });
    return () => texts.jsonValue();
  }

  activeTab(name: string): Locator {
    return this.page.locator('.editor-group-container.active .tab.active', { hasText: name });
  }

  /** The rows of the side bar's list, from top to bottom, as a screen reader has them. */
  rows(): Promise<string[]> {
    return this.page
      .locator('.sidebar .monaco-list-row:visible')
      .evaluateAll((rows) =>
        rows
          .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
          .map((row) => row.getAttribute('aria-label') ?? ''),
      );
  }

  row(text: string | RegExp): Locator {
    return this.page.locator('.sidebar .monaco-list-row:visible', { hasText: text }).first();
  }

  async showSideBar(name: 'Verdict' | 'Source Control'): Promise<void> {
    await this.page.locator(`.activitybar .action-item:has(.action-label[aria-label^="${name}"])`).click();
  }

  toast(text: string): Locator {
    return this.page.locator('.notification-toast', { hasText: text });
  }

  /** The visible text of the active editor, from top to bottom. */
  editorText(): Promise<string> {
    return this.page.locator('.editor-group-container.active .view-line').evaluateAll((lines) =>
      lines
        .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
        .map((line) => line.textContent.replaceAll('\u00a0', ' '))
        .join('\n'),
    );
  }

  /** The names of the icons in the gutter, from top to bottom. */
  gutter(): Promise<string[]> {
    return this.page
      .locator('.glyph-margin-widgets > div')
      .evaluateAll((marks) =>
        marks
          .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
          .flatMap(
            (mark) =>
              /(\w+)\.svg/.exec(decodeURIComponent(getComputedStyle(mark).backgroundImage))?.[1] ?? [],
          ),
      );
  }

  /** The palette lists only what is registered at the time, so it is reopened until the entry is there. */
  private async pick(query: string, entry: string): Promise<void> {
    const row = this.page.locator('.quick-input-list .monaco-list-row.focused:visible', { hasText: entry });
    await this.retryOpening(async () => {
      await this.page.keyboard.press('F1');
      await this.page.locator('.quick-input-box input:visible').fill(query, { timeout: 5000 });
      await row.waitFor({ timeout: 5000 });
    });
    await this.page.keyboard.press('Enter');
  }

  private async retryOpening(open: () => Promise<void>): Promise<void> {
    for (let attemptsLeft = 15; ; attemptsLeft--) {
      try {
        return await open();
      } catch (error) {
        if (attemptsLeft === 0) throw error;
        const menu = this.page.locator('.quick-input-widget:visible, .action-widget:visible');
        if ((await menu.count()) > 0) await this.page.keyboard.press('Escape');
      }
    }
  }
}
