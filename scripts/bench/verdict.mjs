// Runs the built CLI on a clone: with nothing known from earlier runs, or with reuse.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { runTimed, CLI, createScratchFolder } from '../measuring.mjs';

/** @typedef {import('../../server/src/model/results/report').Report} Report */

/** The environment of every measured tool. Compile caches may be warm, as they are on a developer's machine. */
export const ENVIRONMENT = /** @type {NodeJS.ProcessEnv} */ ({
  ...process.env,
  PYTHONDONTWRITEBYTECODE: undefined,
  VERDICT_CACHE_DIR: createScratchFolder(),
  // It would turn reuse off.
  CI: undefined,
});

/**
 * Sets keys of `mutation` in the clone's verdict.json, which is not part of the change that is measured.
 * @param {string} clone
 * @param {{ maxMutants?: number, method?: 'plain' }} settings
 */
export function configure(clone, settings) {
  const file = path.join(clone, 'verdict.json');
  const config = fs.existsSync(file) ? parse(fs.readFileSync(file, 'utf8')) : {};
  fs.writeFileSync(file, JSON.stringify({ ...config, mutation: { ...config.mutation, ...settings } }));
}

/**
 * @param {string} clone
 * @param {string[]} flags
 * @param {string} [node] The Node.js that runs Verdict and the tests.
 */
export function verify(clone, flags, node = process.execPath) {
  const cache = String(ENVIRONMENT.VERDICT_CACHE_DIR);
  for (const folder of fs
    .readdirSync(cache, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())) {
    fs.rmSync(path.join(cache, folder.name, 'mutants'), { force: true });
  }
  return runCli(clone, ['--no-reuse', ...flags], node, withNode(node));
}

/** A failure without reuse empties the store, so the two kinds of run do not share a cache. */
const REUSE_CACHE = createScratchFolder();

/**
 * @param {string} clone
 * @param {string[]} flags
 */
export function verifyWithReuse(clone, flags) {
  return runCli(clone, ['--verbose', ...flags], process.execPath, {
    ...ENVIRONMENT,
    VERDICT_CACHE_DIR: REUSE_CACHE,
  });
}

/**
 * @param {string} clone
 * @param {string[]} flags
 * @param {string} node
 * @param {NodeJS.ProcessEnv} env
 */
function runCli(clone, flags, node, env) {
  const { status, stdout, stderr, seconds } = runTimed(node, [CLI, 'verify-diff', '--json', ...flags], {
    cwd: clone,
    env,
  });
  if (status !== 0 && status !== 1)
    throw new Error(`verify-diff exited with ${status}:\n${stderr.slice(-3000)}`);
  return {
    report: /** @type {Report} */ (JSON.parse(stdout)),
    seconds,
    startedCount: stderr.match(/^\$ /gm)?.length ?? 0,
  };
}

/**
 * @param {string} node
 * @returns {NodeJS.ProcessEnv}
 */
export function withNode(node) {
  return { ...ENVIRONMENT, PATH: [path.dirname(node), ENVIRONMENT.PATH].join(path.delimiter) };
}
