// `npm run bench:replay -- REPOSITORY COUNT [OPTIONS]`: verifies a repository's latest source-changing commits, each
// against its parent and beside one plain run of its suite. It works in a clone. docs/benchmarks.md lists the options.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import {
  checkOut,
  createEmptyClone,
  createClone,
  getSuiteOptions,
  listConsecutiveCommits,
  listSourceCommits,
} from './bench/repository.mjs';
import { CLI, git, median, createScratchFolder, runTimed, USER_CWD } from './measuring.mjs';
import { fail } from './tools.mjs';

/** @typedef {import('../server/src/model/results/report').Report} Report */
/** @typedef {{ report?: Report, green: boolean, ratio: number, isSingleRun: boolean }} Result */

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    config: { type: 'string' },
    reports: { type: 'string' },
    against: { type: 'string' },
    consecutive: { type: 'boolean' },
    install: { type: 'string' },
  },
});
const commitCount = Number(positionals[1]);
if (!positionals[0] || !(commitCount > 0)) {
  fail(
    'Usage: npm run bench:replay -- REPOSITORY COUNT [--consecutive] [--install CMD] [--config FILE] [--reports FOLDER] [--against CLI]',
  );
}
const origin = path.resolve(USER_CWD, positionals[0]);
const scratchFolder = createScratchFolder();
const clone = flags.install ? createEmptyClone(origin) : createClone(origin);
const MANIFEST =
  /(^|\/)(package\.json|pyproject\.toml|setup\.(py|cfg)|requirements.*|[^/]*[.-]lock(\.\w+)?)$/m;
let isInstalled = false;

/**
 * Installs what the commit asks for, as its author would have.
 * @param {string} command
 */
function installDependencies(command) {
  if (isInstalled && !MANIFEST.test(git(clone, 'diff', '--cached', '--name-only'))) return;
  const { status, stderr } = runTimed(command, [], { cwd: clone, shell: true });
  if (status !== 0) console.log(`The installation failed:\n${stderr}`);
  isInstalled = status === 0;
  // An installer may rewrite the lock file.
  git(clone, 'checkout', '--quiet', '--', '.');
}

/** @type {number[]} */
const ratiosToOtherBuild = [];

/**
 * Each build has a cache of its own.
 * @param {string} cli
 */
function verifyClone(cli) {
  const env = {
    ...process.env,
    VERDICT_CACHE_DIR: path.join(scratchFolder, cli === CLI ? 'cache' : 'other'),
  };
  // An older build has no such flag. No commit's tree is verified twice, but it is the base of the next.
  const noReuse = cli === CLI ? ['--no-reuse'] : [];
  return runTimed(process.execPath, [cli, 'verify-diff', '--json', ...noReuse], { cwd: clone, env });
}

/**
 * The builds take turns to go first, so that neither gains from the disk cache.
 * @param {string} other
 */
function verifyWithBothBuilds(other) {
  const before = ratiosToOtherBuild.length % 2 === 0 ? verifyClone(other) : undefined;
  const run = verifyClone(CLI);
  ratiosToOtherBuild.push(run.seconds / (before ?? verifyClone(other)).seconds);
  return run;
}

/**
 * @param {string} title
 * @returns {Result}
 */
function replay(title) {
  const [commit = ''] = title.split(' ');
  checkOut(clone, commit, flags.config && path.resolve(USER_CWD, flags.config));
  if (flags.install) installDependencies(flags.install);
  const { status, stdout, stderr, seconds } = flags.against
    ? verifyWithBothBuilds(path.resolve(USER_CWD, flags.against))
    : verifyClone(CLI);
  if (status !== 0 && status !== 1) {
    console.log(`${title}\n  CRASH ${stderr}`);
    return { green: false, ratio: NaN, isSingleRun: false };
  }
  /** @type {Report} */
  const report = JSON.parse(stdout);
  if (flags.reports) fs.writeFileSync(path.resolve(USER_CWD, flags.reports, `${commit}.json`), stdout);
  const plain = report.suites.map((suite) =>
    runTimed(suite.command, [], { ...getSuiteOptions(clone, suite), shell: true, stdio: 'ignore' }),
  );
  const green = plain.every((run) => run.status === 0);
  const plainSeconds = plain.reduce((sum, run) => sum + run.seconds, 0);
  const ratio = plain.length > 0 ? seconds / plainSeconds : NaN;
  const { covered, total } = report.coverage.changedStatements;
  const isSingleRun = !/removed|deleted|skipped/.test(stderr);
  console.log(
    `${title}\n  ${report.verdict} ${report.reasonCodes.join(', ')}; ${covered} of ${total}; suite ${green ? 'green' : 'red'}; ${ratio.toFixed(2)}x of ${plainSeconds.toFixed(1)} s${isSingleRun ? '' : ' with a further run'}\n  ${report.reason}`,
  );
  return { report, green, ratio, isSingleRun };
}

/**
 * Whether the report says, for every changed statement, if it ran.
 * @param {Report} report
 */
function isMeasured({ coverage, testScope }) {
  const { changedStatements, uncovered, uncoveredTruncated, unknownReason = '' } = coverage;
  const missed = uncoveredTruncated?.total ?? uncovered.filter(({ excluded }) => !excluded).length;
  const isUnknown = /could not be measured|another copy/.test(unknownReason);
  return (
    testScope.source !== 'none' && !isUnknown && changedStatements.covered + missed >= changedStatements.total
  );
}

/** @param {Result[]} results */
function printSummary(results) {
  const verdicts = results.map(({ report }) => (report ? `${report.verdict} ${report.reasonCode}` : 'CRASH'));
  /** @param {Result[]} some */
  const formatMedian = (some) => {
    const ratios = some.map(({ ratio }) => ratio).filter(Boolean);
    if (ratios.length === 0) return 'no commits';
    return `${median(ratios).toFixed(2)}x over ${ratios.length}, at most ${Math.max(...ratios).toFixed(2)}x`;
  };
  console.log(`\n${results.length} commits of ${path.basename(origin)}`);
  for (const label of [...new Set(verdicts)].sort()) {
    console.log(`  ${String(verdicts.filter((other) => other === label).length).padStart(3)} ${label}`);
  }
  console.log(`Measured: ${results.filter(({ report }) => report && isMeasured(report)).length}`);
  console.log(`Plain suite red: ${results.filter(({ report, green }) => report && !green).length}`);
  console.log(
    `UNSAFE though the plain suite is green: ${results.filter(({ report, green }) => green && report?.verdict === 'UNSAFE').length}`,
  );
  const warm = results.slice(1).filter(({ green }) => green);
  console.log(`Median time against one plain run, with a warm isolated copy: ${formatMedian(warm)}`);
  console.log(
    `  without a further run for removed code or tests: ${formatMedian(warm.filter(({ isSingleRun }) => isSingleRun))}`,
  );
  console.log(`  with one: ${formatMedian(warm.filter(({ isSingleRun }) => !isSingleRun))}`);
  if (flags.against)
    console.log(`Median time against the other build: ${median(ratiosToOtherBuild).toFixed(3)}x`);
}

if (flags.reports) fs.mkdirSync(path.resolve(USER_CWD, flags.reports), { recursive: true });
printSummary(
  (flags.consecutive ? listConsecutiveCommits : listSourceCommits)(origin, commitCount).map(replay),
);
