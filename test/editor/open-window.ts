// Opens a VS Code window with the packaged extension installed, for the length of one test.
import { expect, onTestFinished } from 'vitest';
import { saveScreenshotOf } from './browser';
import { Screen } from './screen';
import { startWorkbench } from './workbench';

/** `location` is a folder or a workspace file. */
export async function openWindow(
  location: string,
  options: { askForTrust?: boolean; unpacked?: string } = {},
) {
  const vsix = process.env.VERDICT_VSIX;
  if (!vsix) throw new Error('Run this with `npm run test:editor`, which packages the extension.');
  const workbench = await startWorkbench({ vsix, ...options });
  const { page } = workbench;
  const saveScreenshot = (name: string) => saveScreenshotOf(page, name);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await saveScreenshot(`failed ${task.name}`);
    await workbench.close();
  });
  await workbench.open(location.endsWith('.code-workspace') ? { workspace: location } : { folder: location });
  const screen = new Screen(page);
  const expectBadge = (text: string) =>
    expect.poll(() => screen.badge.innerText().then((shown) => shown.trim())).toBe(text);
  return { page, screen, saveScreenshot, expectBadge };
}
