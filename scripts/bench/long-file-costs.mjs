// Measures how the time of `verify-diff` grows with the length of a changed file, and how soon Ctrl+C ends it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI, createScratchFolder, runChecked } from '../measuring.mjs';
import { fail, WINDOWS } from '../tools.mjs';
import { createLongFileRepository, LANGUAGES, SHAPES } from './long-files.mjs';

const SHORT_LINES = 5_000;
const LONG_LINES = 50_000;
/** When Ctrl+C is pressed, as a share of the whole run. */
const INTERRUPT_AT = [0.1, 0.4, 0.7];

/** @typedef {{ args: string[], cwd: string, env: NodeJS.ProcessEnv }} Invocation */

/**
 * The seconds from SIGINT until the command has ended, or 0 if it had ended before.
 * @param {Invocation} invocation
 * @param {number} afterSeconds
 */
async function timeInterrupt({ args, cwd, env }, afterSeconds) {
  const child = spawn(process.execPath, args, { cwd, env, stdio: 'ignore' });
  const exited = once(child, 'exit');
  if (await Promise.race([exited, sleep(afterSeconds * 1000)])) return 0;
  const sentAt = performance.now();
  child.kill('SIGINT');
  await exited;
  return (performance.now() - sentAt) / 1000;
}

/**
 * @param {string} python
 * @param {import('./long-files.mjs').Syntax} syntax
 * @param {import('./long-files.mjs').Shape} shape
 * @param {number} lines
 */
function timeFirstRun(python, syntax, shape, lines) {
  const cwd = createScratchFolder();
  createLongFileRepository(cwd, syntax, shape, lines);
  // A cache of its own, since only the shorter file is short enough for its analysis to be kept.
  const env = { ...process.env, VERDICT_CACHE_DIR: createScratchFolder() };
  const args = [CLI, 'verify-diff', '--no-reuse', '--json', '--python', python];
  const { stdout, seconds } = runChecked(process.execPath, args, { cwd, env });
  if (!JSON.parse(stdout).gates.tests.passed) fail(stdout);
  return { args, cwd, env, seconds };
}

/**
 * @param {string} python
 * @param {string[]} words Only the cases whose names contain all of them are run.
 */
export async function measureLongFiles(python, words) {
  for (const [language, syntax] of Object.entries(LANGUAGES)) {
    for (const [shapeName, shape] of Object.entries(SHAPES)) {
      const name = `${language} ${shapeName}`;
      if (!words.every((word) => name.includes(word))) continue;
      const short = timeFirstRun(python, syntax, shape, SHORT_LINES);
      const long = timeFirstRun(python, syntax, shape, LONG_LINES);
      const delays = [];
      // On Windows `kill` ends a process outright.
      for (const share of WINDOWS ? [] : INTERRUPT_AT)
        delays.push(await timeInterrupt(long, share * long.seconds));
      const times = `${short.seconds.toFixed(1)} s, ${long.seconds.toFixed(1)} s`;
      const interrupt = delays.length > 0 ? `; Ctrl+C within ${Math.max(...delays).toFixed(2)} s` : '';
      console.log(
        `${name}: ${times}, ${(long.seconds / short.seconds).toFixed(1)} times as long${interrupt}`,
      );
    }
  }
}
