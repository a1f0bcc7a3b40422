// `npm run bench:reuse-agreement -- REPOSITORY COUNT`: verifies a repository's latest commits one after the other, with
// reuse and without it, and compares the answers. It exits with 1 if any differ.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { git, USER_CWD } from '../measuring.mjs';
import { checkOut, createClone, listConsecutiveCommits } from './repository.mjs';
import { attempt, parseCommandLine, parseCount } from './targets.mjs';
import { configure, verify, verifyWithReuse } from './verdict.mjs';

const { values: flags, positionals } = parseCommandLine(
  'npm run bench:reuse-agreement -- REPOSITORY COUNT [--config FILE] [--max-mutants N]',
  { config: { type: 'string' }, 'max-mutants': { type: 'string' } },
);
const origin = path.resolve(USER_CWD, positionals[0] ?? '.');
const commits = listConsecutiveCommits(origin, parseCount('COUNT', positionals[1] ?? ''));
const maxMutants = parseCount('--max-mutants', flags['max-mutants'] ?? '5');
const clone = createClone(origin);
const totals = { commits: 0, tested: 0, withReuse: 0, testFiles: 0, mutants: 0, differing: 0 };

/** @param {import('./verdict.mjs').Report} report */
function describeAnswer({
  verdict,
  reasonCodes,
  coverage,
  missingTests,
  testScope,
  flakyTests,
  mutation,
  audit,
}) {
  const mutants = mutation?.mutants.map(({ id, status }) => `${id} ${status}`);
  return { verdict, reasonCodes, coverage, missingTests, testScope, flakyTests, mutants, audit };
}

/**
 * The first verification can reuse the results of earlier commits, and the second those of the first.
 * @param {string} title
 */
function compare(title) {
  checkOut(clone, title.split(' ')[0] ?? '', flags.config && path.resolve(USER_CWD, flags.config));
  configure(clone, { maxMutants });
  git(clone, 'add', '--all');
  const first = verifyWithReuse(clone, ['--mutate']).report;
  totals.commits++;
  if (first.suites.length === 0) return;
  const reports = [first, verifyWithReuse(clone, ['--mutate', '--staged']).report];
  const expected = describeAnswer(verify(clone, ['--mutate']).report);
  const differing = reports.map(describeAnswer).filter((answer) => !isDeepStrictEqual(answer, expected));
  totals.tested++;
  for (const reused of reports.flatMap((report) => report.reused ?? [])) {
    totals.withReuse++;
    totals.testFiles += reused.testFiles;
    totals.mutants += reused.mutants;
  }
  console.log(
    `${title}\n  ${first.verdict} ${first.reasonCode}; reused ${JSON.stringify(reports.map(({ reused }) => reused))}`,
  );
  if (differing.length === 0) return;
  totals.differing++;
  process.exitCode = 1;
  console.log(
    `  DIFFERS\n  with reuse ${JSON.stringify(differing[0])}\n  without    ${JSON.stringify(expected)}`,
  );
}

for (const title of commits) attempt(title, () => compare(title));
console.log(
  `\n${totals.commits} commits, of which ${totals.tested} ran tests. ${totals.withReuse} of ${totals.tested * 2} verifications reused results: ` +
    `${totals.testFiles} of test files and ${totals.mutants} of mutants. The answers differ on ${totals.differing} commits.`,
);
