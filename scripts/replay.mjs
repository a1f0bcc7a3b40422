// `npm run bench:replay -- REPOSITORY COUNT [--config FILE] [--reports FOLDER]`: verifies a repository's latest
// source-changing commits, each against its parent, beside one plain run of its suite. It works in a clone, and
// borrows the repository's .venv and node_modules.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { CLI, git, median, scratchFolder, timed } from './measuring.mjs';
import { fail, WINDOWS } from './tools.mjs';

/** @typedef {import('../server/src/model/report').Report} Report */
/** @typedef {{ report?: Report, green: boolean, ratio: number, isUsual: boolean }} Result */

const CODE = /\.(py|[cm]?[jt]sx?)$/;
const NOT_SOURCE =
  /(^|\/)(tests?|docs|examples|bench(marks)?|scripts|typings)\/|\.(test|spec|config|d)\.|^(setup|noxfile)\.py$|(^|\/)\./;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { config: { type: 'string' }, reports: { type: 'string' } },
});
const typedIn = process.env.INIT_CWD ?? '.';
const wanted = Number(positionals[1]);
if (!positionals[0] || !(wanted > 0))
  fail('Usage: npm run bench:replay -- REPOSITORY COUNT [--config FILE] [--reports FOLDER]');
const origin = path.resolve(typedIn, positionals[0]);
const home = scratchFolder();
const clone = path.join(home, path.basename(origin));

/** Oldest first, as they were made. */
function commits() {
  const log = git(
    origin,
    'log',
    '--no-merges',
    '--min-parents=1',
    `--max-count=${wanted * 40}`,
    '--name-only',
    '--format=%x00%h %s',
  );
  const all = log.split('\0').map((entry) => entry.trim().split('\n'));
  const changing = all.filter(([, ...files]) =>
    files.some((file) => CODE.test(file) && !NOT_SOURCE.test(file)),
  );
  return changing
    .slice(0, wanted)
    .reverse()
    .map(([title = '']) => title);
}

function makeClone() {
  git(home, 'clone', '--quiet', '--shared', origin, clone);
  const ignored = git(origin, 'ls-files', '--others', '--ignored', '--exclude-standard', '--directory').split(
    '\n',
  );
  for (const name of new Set([...ignored.map((each) => each.replace(/\/$/, '')), '.venv', 'node_modules'])) {
    const [from, to] = [path.join(origin, name), path.join(clone, name)];
    if (!fs.existsSync(from) || !fs.existsSync(path.dirname(to))) continue;
    if (/(^|\/)(\.?venv|node_modules)$/.test(name)) fs.symlinkSync(from, to, 'junction');
    else if (CODE.test(name)) fs.copyFileSync(from, to);
    else continue;
    fs.appendFileSync(path.join(clone, '.git/info/exclude'), `/${name}\n`);
  }
}

/**
 * Makes HEAD the commit's parent, and the working tree the commit. Both get the given verdict.json.
 * @param {string} commit
 */
function checkOut(commit) {
  const configure = () =>
    flags.config && fs.copyFileSync(path.resolve(typedIn, flags.config), path.join(clone, 'verdict.json'));
  git(clone, 'checkout', '--quiet', '--force', '--detach', `${commit}^`);
  git(clone, 'clean', '--quiet', '-fd');
  configure();
  git(clone, 'add', '--all');
  git(clone, 'commit', '--quiet', '--allow-empty', '--no-verify', '--message=Base');
  git(clone, 'read-tree', '--reset', '-u', commit);
  configure();
  git(clone, 'add', '--all');
}

/** @param {Report['suites'][number]} suite */
function runPlainly({ folder, command }) {
  const cwd = path.join(clone, folder);
  const bins = [cwd, clone].flatMap((each) =>
    [WINDOWS ? '.venv/Scripts' : '.venv/bin', 'node_modules/.bin'].map((bin) => path.join(each, bin)),
  );
  // An editable install in the borrowed environment points at the repository, not at the clone.
  const env = {
    ...process.env,
    PATH: [...bins, process.env.PATH].join(path.delimiter),
    PYTHONPATH: path.join(cwd, 'src'),
  };
  return timed(command, [], { cwd, env, shell: true, stdio: 'ignore' });
}

/**
 * @param {string} title
 * @returns {Result}
 */
function replay(title) {
  const [commit = ''] = title.split(' ');
  checkOut(commit);
  const env = { ...process.env, VERDICT_CACHE_DIR: path.join(home, 'cache') };
  const { status, stdout, stderr, seconds } = timed(process.execPath, [CLI, 'verify-diff', '--json'], {
    cwd: clone,
    env,
  });
  if (status !== 0 && status !== 1) {
    console.log(`${title}\n  CRASH ${stderr}`);
    return { green: false, ratio: NaN, isUsual: false };
  }
  /** @type {Report} */
  const report = JSON.parse(stdout);
  if (flags.reports) fs.writeFileSync(path.resolve(typedIn, flags.reports, `${commit}.json`), stdout);
  const plain = report.suites.map(runPlainly);
  const green = plain.every((run) => run.status === 0);
  const ratio = plain.length > 0 ? seconds / plain.reduce((sum, run) => sum + run.seconds, 0) : NaN;
  const { covered, total } = report.coverage.changedStatements;
  const isUsual = !/removed|deleted|skipped/.test(stderr);
  console.log(
    `${title}\n  ${report.verdict} ${report.reasonCodes.join(', ')}; ${covered} of ${total}; suite ${green ? 'green' : 'red'}; ${ratio.toFixed(2)}x${isUsual ? '' : ' with a further run'}\n  ${report.reason}`,
  );
  return { report, green, ratio, isUsual };
}

/**
 * Every changed statement is known to have run or not to have.
 * @param {Report} report
 */
function isMeasured({ coverage, testScope }) {
  const { changedStatements, uncovered, uncoveredTruncated, unknownReason = '' } = coverage;
  const missed = uncoveredTruncated?.total ?? uncovered.filter(({ excluded }) => !excluded).length;
  const isDoubted = /could not be measured|another copy/.test(unknownReason);
  return (
    testScope.source !== 'none' && !isDoubted && changedStatements.covered + missed >= changedStatements.total
  );
}

/** @param {Result[]} results */
function tally(results) {
  const answers = results.map(({ report }) => (report ? `${report.verdict} ${report.reasonCode}` : 'CRASH'));
  /** @param {Result[]} some */
  const time = (some) =>
    `${median(some.map(({ ratio }) => ratio).filter(Boolean)).toFixed(2)}x over ${some.length}`;
  console.log(`\n${results.length} commits of ${path.basename(origin)}`);
  for (const answer of [...new Set(answers)].sort())
    console.log(`  ${String(answers.filter((each) => each === answer).length).padStart(3)} ${answer}`);
  console.log(`Measured: ${results.filter(({ report }) => report && isMeasured(report)).length}`);
  console.log(`Plain suite red: ${results.filter(({ report, green }) => report && !green).length}`);
  console.log(
    `UNSAFE though the plain suite is green: ${results.filter(({ report, green }) => green && report?.verdict === 'UNSAFE').length}`,
  );
  const warm = results.slice(1).filter(({ green }) => green);
  console.log(`Median time against one plain run, with a warm shadow: ${time(warm)}`);
  console.log(
    `  without a further run for removed code or tests: ${time(warm.filter(({ isUsual }) => isUsual))}`,
  );
}

makeClone();
if (flags.reports) fs.mkdirSync(path.resolve(typedIn, flags.reports), { recursive: true });
tally(commits().map(replay));
