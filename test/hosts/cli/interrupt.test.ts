// Tests that Ctrl+C ends `verify-diff` even if its event loop never becomes free.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { isProcessAlive, POLL_OPTIONS } from '../../support/polling';
import { NODE_SHOP, SAFE_EDIT } from '../../support/shop-projects';
import { CLI, TestRepository } from '../../support/test-repository';

const WAITING_TEST = `
require('node:test')('waits', async () => {
  process.on('SIGTERM', () => {});
  require('fs').writeFileSync(process.env.TEST_HOME + '/pid', String(process.pid));
  await new Promise((wake) => setTimeout(wake, 9e4));
});`;

/** Stands in for a long parse. It blocks once the test runs and the thread that waits for Ctrl+C is up. */
const BLOCKING_PRELOAD = `
const [fs, home] = [require('fs'), process.env.TEST_HOME];
process.on('worker', (thread) => thread.on('online', () => setInterval(() => {
  if (!fs.existsSync(home + '/pid')) return;
  fs.writeFileSync(home + '/blocked', '');
  for (;;);
}, 1000)));`;

test.skipIf(process.platform === 'win32')('SIGINT ends a busy command, its tests and its lock', async () => {
  const repository = new TestRepository(
    { ...NODE_SHOP, 'wait.test.js': WAITING_TEST },
    { 'shop.js': SAFE_EDIT },
  );
  const inHome = (name: string) => path.join(repository.home, name);
  fs.writeFileSync(inHome('block.cjs'), BLOCKING_PRELOAD);
  const before = repository.hashFiles();
  const child = spawn(process.execPath, ['--require', inHome('block.cjs'), CLI, 'verify-diff'], {
    cwd: repository.root,
    env: { ...process.env, ...repository.env },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const output = Promise.all([text(child.stdout), text(child.stderr)]);
  await expect.poll(() => fs.existsSync(inHome('blocked')), POLL_OPTIONS).toBe(true);

  child.kill('SIGINT');
  expect(await once(child, 'exit')).toEqual([130, null]);
  expect(await output).toEqual(['', expect.stringMatching(/verdict: Interrupted\.\n$/)]);
  const pid = Number(fs.readFileSync(inHome('pid'), 'utf8'));
  await expect.poll(() => isProcessAlive(pid), POLL_OPTIONS).toBe(false);
  expect(fs.readdirSync(inHome('cache')).filter((name) => name.endsWith('.lock'))).toEqual([]);
  expect(repository.hashFiles()).toEqual(before);
});
