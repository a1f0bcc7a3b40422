// `npm run bench:start-up`: times `verify-diff` on a clean tree against `node -e 0`, and what it adds to its test runs.
import fs from 'node:fs';
import path from 'node:path';
import { CLI, createScratchFolder, git, median, runChecked } from '../measuring.mjs';
import { findTargets, parseCommandLine, parseCount } from './targets.mjs';

const { values: flags, positionals } = parseCommandLine(
  'npm run bench:start-up -- [WORKLOAD | REPOSITORY]... [--rounds N]',
  { rounds: { type: 'string' } },
);
const rounds = parseCount('--rounds', flags.rounds ?? '5');
const CLEAN_ROUNDS = 31;
const env = { ...process.env, VERDICT_CACHE_DIR: createScratchFolder() };

/** Prints the milliseconds in which a test command was running. Only those are started through a shell. */
const testTimer = path.join(createScratchFolder(), 'test-timer.cjs');
fs.writeFileSync(
  testTimer,
  `const { prototype } = require('node:child_process').ChildProcess;
  const { spawn } = prototype;
  let total = 0;
  prototype.spawn = function (options) {
    const result = spawn.call(this, options);
    const started = performance.now();
    if (options.shell) this.on('exit', () => (total += performance.now() - started));
    return result;
  };
  process.on('exit', () => console.error('\\n' + total));`,
);

/** @param {string} cwd */
function timeOutsideTests(cwd) {
  const { seconds, stderr } = runChecked(
    process.execPath,
    ['--require', testTimer, CLI, 'verify-diff', '--no-reuse'],
    {
      cwd,
      env,
    },
  );
  return seconds - Number(stderr.trim().split('\n').at(-1)) / 1000;
}

/**
 * @param {string} label
 * @param {import('node:child_process').SpawnSyncOptions} options
 */
function compareWithNode(label, options) {
  const time = (/** @type {string[]} */ args) => runChecked(process.execPath, args, options).seconds * 1000;
  const pairs = Array.from({ length: CLEAN_ROUNDS }, () => ({
    node: time(['-e', '0']),
    cli: time([CLI, 'verify-diff']),
  }));
  const [node, cli] = [median(pairs.map((pair) => pair.node)), median(pairs.map((pair) => pair.cli))];
  console.log(
    `  ${label}: ${cli.toFixed(0)} ms, ${(cli / node).toFixed(1)} times \`node -e 0\` (${node.toFixed(0)} ms)`,
  );
}

for (const { name, open } of findTargets(
  positionals.length > 0 ? positionals : ['jinja-parser', 'entities-numeric'],
)) {
  const root = open();
  timeOutsideTests(root);
  const seconds = median(Array.from({ length: rounds }, () => timeOutsideTests(root)));
  console.log(`${name}: ${seconds.toFixed(2)} s outside the test commands`);

  const cwd = createScratchFolder();
  git(cwd, 'clone', '--quiet', root, '.');
  // This also fills the cache of bytecode as daily use would: the timer's flag gives the runs above another.
  runChecked(process.execPath, [CLI, 'verify-diff'], { cwd: root, env });
  // Node 20 reads these certificates at every start, which flatters the ratio.
  if (process.env.NODE_EXTRA_CA_CERTS)
    compareWithNode('a clean tree, with NODE_EXTRA_CA_CERTS', { cwd, env });
  compareWithNode('a clean tree', { cwd, env: { ...env, NODE_EXTRA_CA_CERTS: undefined } });
}
