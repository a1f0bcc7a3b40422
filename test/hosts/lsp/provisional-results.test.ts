// Tests that after a save the affected tests give provisional findings while the whole suite is still running.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import {
  BREAKING_EDIT,
  createPackageJson,
  PYTHON_SHOP,
  SAFE_EDIT,
  SHOP_JS,
  SHOP_TS,
} from '../../support/shop-projects';
import { createTempFolder, type FileChanges, lines, TestRepository } from '../../support/test-repository';
import { POLL_OPTIONS } from '../../support/polling';
import { TestEditor } from './test-editor';
import { addPytestEnvironment } from '../../support/parcels-project';

/** Makes the suite slow enough that the affected tests are run before it. */
const SLOW_MS = 1000;

const createWaitingJsTest = (pauseFile: string) =>
  `test('waits', async () => {
    do await new Promise((wake) => setTimeout(wake, ${SLOW_MS})); while (process.getBuiltinModule('fs').existsSync(${pauseFile}));
  }, 100000);`;

const JS_GUARD = '  if (count < 0) throw new Error();\n  return count';

const PROJECTS: [string, source: string, test: string, guard: string, (pauseFile: string) => FileChanges][] =
  [
    [
      'pytest',
      'shop.py',
      'tests/test_shop.py',
      '    if count < 0: raise ValueError\n    return count',
      (pauseFile) => ({
        ...PYTHON_SHOP,
        'tests/test_waits.py': lines(
          'import os, time',
          'def test_waits():',
          `    time.sleep(${SLOW_MS / 1000})`,
          `    while os.path.exists(${pauseFile}): time.sleep(0.02)`,
        ),
      }),
    ],
    [
      'vitest',
      'shop.ts',
      'shop.test.ts',
      JS_GUARD,
      (pauseFile) => ({
        'package.json': createPackageJson({ scripts: { test: 'vitest run --globals' } }),
        'shop.ts': SHOP_TS,
        'shop.test.ts': "import { total } from './shop';\ntest('shop', () => expect(total(2, 3)).toBe(6));\n",
        'waits.test.ts': createWaitingJsTest(pauseFile),
      }),
    ],
    [
      'jest',
      'shop.js',
      'shop.test.js',
      JS_GUARD,
      (pauseFile) => ({
        'package.json': createPackageJson({ scripts: { test: 'jest' } }),
        'shop.js': SHOP_JS,
        'shop.test.js': "test('shop', () => expect(require('./shop').total(2, 3)).toBe(6));\n",
        'waits.test.js': createWaitingJsTest(pauseFile),
      }),
    ],
  ];

test.for(PROJECTS)('%s gives provisional findings', async ([runner, source, testFile, guard, files]) => {
  const pauseFile = path.join(createTempFolder(), 'pauseFile');
  const project = new TestRepository(files(JSON.stringify(pauseFile)), { [source]: SAFE_EDIT });
  const client = await TestEditor.start(
    (runner === 'pytest' ? addPytestEnvironment(project) : project.withNodeModules()).root,
  );
  const messages = (file: string) =>
    client.getDiagnostics(file).map(({ code, message }) => `${code} ${message}`);
  const edit = async (from: string | RegExp, to: string) => {
    await client.editBuffer(source, (text) => text.replace(from, to));
    await client.save(source);
  };
  expect(await client.verify()).toMatchObject({ verdict: 'SAFE' });
  const before = client.statuses.length;
  fs.writeFileSync(pauseFile, '');

  await edit(/ +return count/, guard);
  await expect
    .poll(() => messages(source).join('\n'), POLL_OPTIONS)
    .toMatch(/^uncovered-statement \(provisional\)/m);
  // The server sends the status after the diagnostics.
  await expect
    .poll(() => client.statuses.at(-1), POLL_OPTIONS)
    .toMatchObject({
      state: 'running',
      soFar: { provisional: true, failures: 0 },
    });

  await edit(SAFE_EDIT[1], BREAKING_EDIT[1]);
  await expect
    .poll(() => messages(testFile).join('\n'), POLL_OPTIONS)
    .toMatch(/^test-failed \(provisional\)/);

  await edit(/ +if .*\n +return .* count/, `${/^ +/.exec(guard)?.[0]}return 1 * price * count`);
  await expect.poll(() => [...messages(source), ...messages(testFile)], POLL_OPTIONS).toEqual([]);
  expect(client.statuses.slice(before).map(({ state }) => state)).not.toContain('done');
  fs.rmSync(pauseFile);
  expect(await client.waitForState('done')).toMatchObject({ verdict: 'SAFE' });
});
