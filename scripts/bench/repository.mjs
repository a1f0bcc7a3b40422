// Clones a repository for a benchmark, with one of its changes uncommitted. The original repository is only read.
import fs from 'node:fs';
import path from 'node:path';
import { git, createScratchFolder } from '../measuring.mjs';
import { WINDOWS } from '../tools.mjs';

/** @typedef {import('../../server/src/model/results/report').Report['suites'][number]} Suite */

export const CODE_FILE = /\.(py|[cm]?[jt]sx?)$/;
export const NOT_SOURCE =
  /(^|\/)(tests?|docs|examples|bench(marks)?|scripts|typings)\/|\.(test|spec|config|d)\.|^(setup|noxfile)\.py$|(^|\/)\./;

/**
 * The latest commits that change source, as `hash subject`. Oldest first, as they were made.
 * @param {string} origin
 * @param {number} count
 */
export function listSourceCommits(origin, count) {
  const log = git(
    origin,
    'log',
    '--no-merges',
    '--min-parents=1',
    `--max-count=${count * 40}`,
    '--name-only',
    '--format=%x00%h %s',
  );
  const all = log.split('\0').map((entry) => entry.trim().split('\n'));
  const changing = all.filter(([, ...files]) =>
    files.some((file) => CODE_FILE.test(file) && !NOT_SOURCE.test(file)),
  );
  return changing
    .slice(0, count)
    .reverse()
    .map(([title = '']) => title);
}

/**
 * The latest commits of the main line, whatever they change, in the same form.
 * @param {string} origin
 * @param {number} count
 */
export function listConsecutiveCommits(origin, count) {
  return git(origin, 'log', '--first-parent', '--reverse', `--max-count=${count}`, '--format=%h %s')
    .trim()
    .split('\n');
}

/**
 * A clone at HEAD, with nothing installed.
 * @param {string} origin
 */
export function createEmptyClone(origin) {
  const clone = path.join(createScratchFolder(), path.basename(origin));
  git(origin, '-c', 'advice.detachedHead=false', 'clone', '--quiet', '--shared', origin, clone);
  fs.appendFileSync(path.join(clone, '.git/info/exclude'), '.venv\nnode_modules\n');
  return clone;
}

/**
 * A clone at HEAD. It borrows the repository's .venv and node_modules, and copies its ignored source files.
 * @param {string} origin
 */
export function createClone(origin) {
  const clone = createEmptyClone(origin);
  const ignored = git(origin, 'ls-files', '--others', '--ignored', '--exclude-standard', '--directory').split(
    '\n',
  );
  for (const name of new Set([
    ...ignored.map((entry) => entry.replace(/\/$/, '')),
    '.venv',
    'node_modules',
  ])) {
    const from = path.join(origin, name);
    const to = path.join(clone, name);
    if (!fs.existsSync(from) || !fs.existsSync(path.dirname(to))) continue;
    if (/(^|\/)\.?venv$/.test(name)) fs.symlinkSync(from, to, 'junction');
    else if (/(^|\/)node_modules$/.test(name)) linkPackages(from, to);
    else if (CODE_FILE.test(name)) fs.copyFileSync(from, to);
    else continue;
    fs.appendFileSync(path.join(clone, '.git/info/exclude'), `/${name}\n`);
  }
  return clone;
}

/**
 * Links each entry and not the whole folder, since runners write their caches into node_modules.
 * @param {string} from
 * @param {string} to
 */
function linkPackages(from, to) {
  fs.mkdirSync(to);
  for (const name of fs.readdirSync(from).filter((entry) => !/^\.(vite|cache)/.test(entry))) {
    const entry = path.join(from, name);
    const link = path.join(to, name);
    if (fs.lstatSync(entry).isFile()) fs.copyFileSync(entry, link);
    else fs.symlinkSync(entry, link, 'junction');
  }
}

/**
 * Makes HEAD the commit's parent, and the working tree the commit.
 * @param {string} clone
 * @param {string} commit
 * @param {string} [config] A file that both get as their verdict.json.
 */
export function checkOut(clone, commit, config) {
  const configure = () => config && fs.copyFileSync(config, path.join(clone, 'verdict.json'));
  git(clone, 'checkout', '--quiet', '--force', '--detach', `${commit}^`);
  git(clone, 'clean', '--quiet', '-fd');
  configure();
  git(clone, 'add', '--all');
  git(clone, 'commit', '--quiet', '--allow-empty', '--no-verify', '--message=Base');
  git(clone, 'read-tree', '--reset', '-u', commit);
  configure();
  git(clone, 'add', '--all');
}

/**
 * A clone with the repository's uncommitted change, or else with its last commit as the change. Either is staged.
 * @param {string} origin
 */
export function cloneWithChange(origin) {
  const clone = createClone(origin);
  const status = git(origin, '--no-optional-locks', 'status', '--porcelain=2', '-z', '-uall', '--no-renames');
  const changed = status
    .split('\0')
    .filter((entry) => /^[1u?] /.test(entry))
    .map((entry) => entry.replace(/^(\? |1 (\S+ ){7}|u (\S+ ){9})/, ''))
    .filter((file) => !/^(\.venv|node_modules)(\/|$)/.test(file));
  for (const file of changed) {
    const from = path.join(origin, file);
    const to = path.join(clone, file);
    fs.rmSync(to, { recursive: true, force: true });
    if (fs.existsSync(from)) fs.cpSync(from, to, { recursive: true, verbatimSymlinks: true });
  }
  if (changed.length === 0) checkOut(clone, git(clone, 'rev-parse', 'HEAD'));
  git(clone, 'add', '--all');
  return clone;
}

/**
 * The folder and environment in which to run a suite without Verdict.
 * @param {string} clone
 * @param {Suite} suite
 * @param {NodeJS.ProcessEnv} [inherited]
 */
export function getSuiteOptions(clone, { folder }, inherited = process.env) {
  const cwd = path.join(clone, folder);
  const bins = [cwd, clone].flatMap((root) =>
    [WINDOWS ? '.venv/Scripts' : '.venv/bin', 'node_modules/.bin'].map((bin) => path.join(root, bin)),
  );
  // An editable install in the borrowed environment points at the repository, not at the clone.
  const env = {
    ...inherited,
    PATH: [...bins, inherited.PATH].join(path.delimiter),
    PYTHONPATH: path.join(cwd, 'src'),
  };
  return { cwd, env };
}
