// `npm run bench:reuse`: times a verification that can reuse results beside a plain run of the suite, in turns.
import fs from 'node:fs';
import path from 'node:path';
import { createScratchFolder, git, median, npm, runChecked } from '../measuring.mjs';
import { fail } from '../tools.mjs';
import { prepare } from './prepare.mjs';
import { cloneWithChange, getSuiteOptions } from './repository.mjs';
import { attempt, findTargets, parseCommandLine, parseCount } from './targets.mjs';
import { ENVIRONMENT, verifyWithReuse } from './verdict.mjs';
import { JEST, VITEST, WORKLOADS } from './workloads.mjs';

const MODULE_COUNT = 60;
const TESTS_PER_FILE = 10;

const { values: flags, positionals } = parseCommandLine(
  'npm run bench:reuse -- [WORKLOAD | REPOSITORY]... [--rounds N]',
  {
    rounds: { type: 'string' },
  },
);
const rounds = parseCount('--rounds', flags.rounds ?? '5');

/**
 * @param {string} title
 * @param {string} clone
 * @param {string[]} verdictFlags
 * @param {(round: number) => void} edit Called before each timed verification.
 */
function measure(title, clone, verdictFlags, edit) {
  const { report } = verifyWithReuse(clone, verdictFlags);
  const timePlainRun = () =>
    report.suites
      .map((suite) =>
        runChecked(suite.command, [], { ...getSuiteOptions(clone, suite, ENVIRONMENT), shell: true }),
      )
      .reduce((sum, { seconds }) => sum + seconds, 0);
  timePlainRun();
  // A plain run may leave files in the project, which count as a change.
  verifyWithReuse(clone, verdictFlags);
  const results = Array.from({ length: rounds }, (_, round) => {
    edit(round);
    return { ...verifyWithReuse(clone, verdictFlags), plain: timePlainRun() };
  });
  const [plain, seconds] = [
    median(results.map((each) => each.plain)),
    median(results.map((each) => each.seconds)),
  ];
  const last = results.at(-1);
  console.log(
    `${title}: plain ${plain.toFixed(2)} s, Verdict ${seconds.toFixed(2)} s, ratio ${(seconds / plain).toFixed(2)}`,
  );
  console.log(`  ${last?.startedCount} test commands started; reused ${JSON.stringify(last?.report.reused)}`);
}

/**
 * Each module has a test file, and all use one shared module.
 * @param {string} runner The package and its version.
 */
function generateProject(runner) {
  const folder = createScratchFolder();
  const isVitest = runner === VITEST;
  /** @type {(names: string, from: string) => string} */
  const load = (names, from) =>
    isVitest ? `import { ${names} } from '${from}';` : `const { ${names} } = require('${from}');`;
  /** @type {(name: string) => string} */
  const offer = (name) => (isVitest ? `export { ${name} };` : `module.exports = { ${name} };`);
  /** @type {(file: string, ...lines: string[]) => void} */
  const write = (file, ...lines) => fs.writeFileSync(path.join(folder, file), `${lines.join('\n')}\n`);
  /** @type {(index: number, limit: number) => void} */
  const writeModule = (index, limit) =>
    write(
      `price${index}.js`,
      load('round', './round.js'),
      'function price(amount) {',
      `  return round(Math.min(amount, ${limit}) * ${index + 1});`,
      '}',
      offer('price'),
    );

  write('.gitignore', 'node_modules');
  write(
    'package.json',
    JSON.stringify({
      type: isVitest ? 'module' : 'commonjs',
      scripts: { test: isVitest ? 'vitest run' : 'jest' },
    }),
  );
  write('round.js', 'const round = (amount) => Math.round(amount * 100) / 100;', offer('round'));
  for (let index = 0; index < MODULE_COUNT; index++) {
    writeModule(index, 100);
    const tests = Array.from(
      { length: TESTS_PER_FILE },
      (_, amount) => `test('costs ${amount}', () => expect(price(${amount})).toBe(${amount * (index + 1)}));`,
    );
    write(
      `price${index}.test.js`,
      isVitest ? load('expect, test', 'vitest') : '',
      load('price', `./price${index}.js`),
      ...tests,
    );
  }
  npm(folder, 'install', '--save-dev', '--save-exact', runner);
  git(folder, 'init', '--quiet');
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', '--no-verify', '--message=Base');
  writeModule(0, 200);
  return {
    folder,
    edit: (/** @type {number} */ round) => writeModule((round + 1) % MODULE_COUNT, 300 + round),
  };
}

/** The workload's own base has the newer tests. Some fail there, and a failure is never reused. */
const { release, files } = WORKLOADS['jinja-sandbox'] ?? fail('The workload is missing.');
const withOwnTests = {
  name: 'jinja-sandbox, with its tests in the change',
  open: () => prepare('jinja-sandbox-with-tests', { release, files: [...files, 'tests/test_security.py'] }),
};
for (const { name, open } of positionals.length > 0
  ? findTargets(positionals)
  : [withOwnTests, ...findTargets(['jinja-parser'])]) {
  attempt(name, () =>
    measure(
      `${name}: the same tree again with mutants`,
      cloneWithChange(open()),
      ['--mutate'],
      () => undefined,
    ),
  );
}
for (const runner of positionals.length > 0 ? [] : [VITEST, JEST]) {
  attempt(runner, () => {
    const { folder, edit } = generateProject(runner);
    measure(`${runner}, one more edit among ${MODULE_COUNT} test files`, folder, [], edit);
  });
}
