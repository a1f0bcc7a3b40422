// Starts Chromium for the tests, and saves screenshots.
import path from 'node:path';
import { type Browser, chromium, type Page } from 'playwright-core';
import which from 'which';

const BROWSER_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export function launchBrowser(): Promise<Browser> {
  const executablePath =
    process.env.CHROMIUM ??
    ['chromium', 'chromium-browser', 'google-chrome']
      .map((name) => which.sync(name, { nothrow: true }))
      .find(Boolean);
  if (!executablePath) throw new Error('Put chromium on PATH, or set CHROMIUM to its path.');
  return chromium.launch({ executablePath, args: BROWSER_FLAGS });
}

export function saveScreenshotOf(page: Page, name: string): Promise<Buffer> {
  return page.screenshot({ path: path.join(import.meta.dirname, `../../.cache/screenshots/${name}.png`) });
}
