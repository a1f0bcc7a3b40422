// The names and paths on the command line -> the changes to measure.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { CLI, TYPED_IN } from '../measuring.mjs';
import { fail } from '../tools.mjs';
import { prepare } from './prepare.mjs';
import { WORKLOADS } from './workloads.mjs';

/**
 * @typedef {object} Target
 * @property {string} name
 * @property {() => string} open Gives its repository, which may take an install.
 * @property {'pypi' | 'npm'} [registry] Where a default workload comes from.
 */

/**
 * @template {import('node:util').ParseArgsConfig['options']} T
 * @param {string} usage
 * @param {T} options
 */
export function commandLine(usage, options) {
  if (!fs.existsSync(CLI)) fail(`${CLI} is missing. Run \`npm run build\` first.`);
  try {
    return parseArgs({ allowPositionals: true, options });
  } catch {
    return fail(`Usage: ${usage}\nWorkloads: ${Object.keys(WORKLOADS).join(', ')}`);
  }
}

/**
 * @param {string} word
 * @returns {Target}
 */
function targetOf(word) {
  const workload = Object.hasOwn(WORKLOADS, word) ? WORKLOADS[word] : undefined;
  if (workload)
    return { name: word, open: () => prepare(word, workload), registry: workload.release.registry };
  const folder = path.resolve(TYPED_IN, word);
  if (!fs.existsSync(path.join(folder, '.git')))
    fail(
      `${word} is neither the root of a git repository nor a workload: ${Object.keys(WORKLOADS).join(', ')}.`,
    );
  return { name: path.basename(folder), open: () => folder };
}

/** @param {string[]} words With none, all the default workloads. */
export function targetsOf(words) {
  return (words.length > 0 ? words : Object.keys(WORKLOADS)).map(targetOf);
}

/**
 * @param {string} flag
 * @param {string} text
 */
export function countOf(flag, text) {
  return /^[1-9]\d*$/.test(text)
    ? Number(text)
    : fail(`${flag} takes a whole number from 1 up, not "${text}".`);
}

/**
 * Goes on to the next change after a failure, but does not let the script succeed.
 * @template T
 * @param {string} name
 * @param {() => T} measure
 * @returns {T[]}
 */
export function attempt(name, measure) {
  try {
    return [measure()];
  } catch (error) {
    console.error(`\nFAILED ${name}: ${error instanceof Error ? error.message : error}\n`);
    process.exitCode = 1;
    return [];
  }
}
