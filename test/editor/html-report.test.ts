// Tests the HTML report in a real browser that is offline.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { createExampleRepository } from '../support/example-project';
import { BREAKING_EDIT, NODE_SHOP } from '../support/shop-projects';
import { lines, TestRepository } from '../support/test-repository';
import { launchBrowser, saveScreenshotOf } from './browser';

async function openReport(repository: TestRepository, ...args: string[]) {
  const file = path.join(repository.home, 'report.html');
  repository.runCliToFile(file, ['verify-diff', '--format=html', ...args]);
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ offline: true, viewport: { width: 1100, height: 800 } });
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  expect(requests).toHaveLength(1);
  const readAddedLines = () =>
    page
      .locator('tr.added')
      .evaluateAll((rows) => rows.map((row) => [...row.children].slice(2).map((cell) => cell.textContent)));
  return { page, readAddedLines };
}

test('each changed line has its state, its findings and its mutants, in light and dark', async () => {
  const { page, readAddedLines } = await openReport(createExampleRepository(), '--mutate');
  expect(await page.locator('header').innerText()).toMatch(/^UNPROVEN\s+Tests pass, but only 2 of 3/);
  expect((await readAddedLines()).map(([state]) => state)).toEqual(['partly ran', 'not run', '', 'ran']);
  expect(await page.locator('tr.removed').count()).toBe(1);

  const notes = page.locator('tr.notes').last();
  expect(await notes.innerText()).toMatch(/The tests still pass with >= changed to >\./);
  await notes.locator('summary').press('Enter');
  expect(await notes.locator('ul').innerText()).toMatch(/: caught by shipping\.test\.js/);

  await notes.locator('summary').blur();
  const readBackground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await readBackground();
  await saveScreenshotOf(page, 'html-report');
  await page.emulateMedia({ colorScheme: 'dark' });
  expect(await readBackground()).not.toBe(light);
  await saveScreenshotOf(page, 'html-report-dark');
});

test('source, file names, test names and output stay text', async () => {
  const markup = '</td></pre><img src=x onerror=alert(1)><script>alert(1)</script>&amp; "';
  const source = `exports.tag = '${markup}'; // \u202E`;
  const repository = new TestRepository(NODE_SHOP, {
    'shop.js': BREAKING_EDIT,
    "a&lt;'b.js": lines(source),
    'odd.test.js': lines(`require('node:test').test('${markup}', () => { throw new Error('${markup}'); });`),
  });
  const { page, readAddedLines } = await openReport(repository);
  expect(await page.locator('h1').innerText()).toBe('UNSAFE');
  expect(await page.locator('img, script').count()).toBe(0);
  expect(await readAddedLines()).toContainEqual(['not measured', source.replace('\u202E', '⟨U+202E⟩')]);
  expect(await page.locator('.file h2').first().innerText()).toMatch(/^a&lt;'b\.js /);
  expect(await page.locator('.file pre').innerText()).toContain(markup);
  // The test that the edit breaks is in a file that did not change.
  expect(await page.locator('li .finding').first().innerText()).toMatch(/^shop\.test\.js:/);
  await saveScreenshotOf(page, 'html-report-unsafe');
});
