// StrykerJS on the changed lines of a vitest or jest project.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { checked, git, npm, scratchFolder, TYPED_IN } from '../measuring.mjs';
import { ROOT, WINDOWS } from '../tools.mjs';

const VERSION = '10.1.1';
const PACKAGES = [
  ...['core', 'vitest-runner', 'jest-runner'].map((name) => `@stryker-mutator/${name}@${VERSION}`),
  // Stryker reads tsconfig.json with it.
  'typescript@5.9.3',
];
const HOME = path.join(ROOT, '.cache/stryker');

/**
 * A Node.js that Stryker can run on.
 * @param {string} [given]
 */
export function recentNode(given) {
  const onPath = (process.env.PATH ?? '')
    .split(path.delimiter)
    .map((folder) => path.resolve(folder, WINDOWS ? 'node.exe' : 'node'));
  const recent = ['-e', 'process.exit(Number(parseInt(process.versions.node) < 22))'];
  const found = (given ? [path.resolve(TYPED_IN, given)] : [process.execPath, ...onPath]).find(
    (node) => spawnSync(node, recent).status === 0,
  );
  if (found) return found;
  throw new Error(
    `StrykerJS needs Node.js 22 or later, and ${given ? `${given} is not one` : 'none is on PATH'}. ` +
      'Name its executable with --node or BENCH_NODE. To get one:\n' +
      '  micromamba create -y -p ~/.cache/node22 -c conda-forge nodejs=22\n' +
      '  npm run bench -- --node ~/.cache/node22/bin/node',
  );
}

/** Without its peer dependencies, so that it can only use the project's own runner. */
function install() {
  const receipt = path.join(HOME, 'packages.txt');
  if (fs.existsSync(receipt) && fs.readFileSync(receipt, 'utf8') === PACKAGES.join('\n')) return;
  console.error(`Installing StrykerJS ${VERSION} into .cache/stryker…`);
  fs.mkdirSync(HOME, { recursive: true });
  fs.writeFileSync(path.join(HOME, 'package.json'), '{}');
  npm(HOME, 'install', '--legacy-peer-deps', ...PACKAGES);
  fs.writeFileSync(receipt, PACKAGES.join('\n'));
}

/**
 * @param {string} cwd
 * @param {string} file
 */
function changedRanges(cwd, file) {
  const patch = git(cwd, 'diff', '--no-ext-diff', '--no-color', '--unified=0', 'HEAD', '--', file);
  return [...patch.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)]
    .filter(([, , count]) => count !== '0')
    .map(([, first, count = 1]) => `${file}:${first}-${Number(first) + Number(count) - 1}`);
}

/**
 * @param {string} cwd
 * @param {string} command
 */
function runnerOf(cwd, command) {
  const { scripts, devDependencies } = JSON.parse(fs.readFileSync(path.join(cwd, 'package.json'), 'utf8'));
  const clues = [command, scripts?.test, ...Object.keys(devDependencies ?? {})].join(' ');
  const runner = /\b(vitest|jest)\b/.exec(clues)?.[0];
  if (!runner) throw new Error(`\`${command}\` runs neither vitest nor jest.`);
  return runner;
}

/** @type {import('./speed.mjs').Peer} */
export function stryker({ cwd, env, node, command, files }) {
  install();
  const folder = scratchFolder();
  const [config, report] = [path.join(folder, 'stryker.json'), path.join(folder, 'report.json')];
  const testRunner = runnerOf(cwd, command);
  const settings = {
    testRunner,
    mutate: files.flatMap((file) => changedRanges(cwd, file)),
    coverageAnalysis: 'perTest',
    concurrency: os.availableParallelism(),
    // Its sandbox has a new path each time, which would keep the runner's compile cache cold.
    inPlace: true,
    reporters: ['json'],
    jsonReporter: { fileName: report },
  };
  fs.writeFileSync(config, JSON.stringify(settings));
  const args = [path.join(HOME, 'node_modules/@stryker-mutator/core/bin/stryker.js'), 'run', config];

  return {
    name: `Stryker, ${testRunner}`,
    warm: () => checked(node, [...args, '--dryRunOnly'], { cwd, env }),
    run() {
      fs.rmSync(report, { force: true });
      const { seconds } = checked(node, args, { cwd, env });
      /** @type {{ files: Record<string, { mutants: { status: string }[] }> }} */
      const results = JSON.parse(fs.readFileSync(report, 'utf8'));
      const statuses = Object.values(results.files)
        .flatMap(({ mutants }) => mutants.map(({ status }) => status.toLowerCase()))
        .filter((status) => !['nocoverage', 'ignored'].includes(status));
      return { seconds, statuses };
    },
  };
}
