// `npm run bench:packages`: measures what a verification costs as the project's node_modules grows.
import fs from 'node:fs';
import path from 'node:path';
import { CLI, createScratchFolder, git, median, runTimed } from './measuring.mjs';
import { fail } from './tools.mjs';

const FILE_COUNTS = [0, 5_000, 50_000];
const FILES_PER_PACKAGE = 50;
const FOLDERS_PER_PACKAGE = 6;
const FILE_TEXT = '// Installed code.\n'.repeat(300);
const ROUNDS = 5;

const scratchFolder = createScratchFolder();
const usageProbe = path.join(scratchFolder, 'usage.cjs');
fs.writeFileSync(
  usageProbe,
  "process.on('exit', () => console.error(`\\n${process.cpuUsage().user + process.cpuUsage().system}`));",
);

/** @param {number} fileCount */
function createRepository(fileCount) {
  const root = path.join(scratchFolder, `repository-${fileCount}`);
  /** @type {(name: string, text: string) => void} */
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  };
  for (let i = 0; i < fileCount; i++) {
    const folder = `node_modules/p${Math.floor(i / FILES_PER_PACKAGE)}/part${i % FOLDERS_PER_PACKAGE}`;
    write(`${folder}/file${i}.js`, FILE_TEXT);
  }
  write('.gitignore', 'node_modules\n');
  write('package.json', '{ "scripts": { "test": "node --test add.test.js" } }');
  write('add.js', 'exports.add = (a, b) => a + b;\n');
  write(
    'add.test.js',
    "require('node:test')('adds', () => require('node:assert').equal(require('./add').add(1, 2), 3));\n",
  );
  git(root, 'init', '--quiet');
  git(root, 'add', '--all');
  git(root, 'commit', '--quiet', '--message=Base');
  write('add.js', 'exports.add = (a, b) => b + a;\n');
  return root;
}

/** @param {string} cwd */
function measure(cwd) {
  const env = { ...process.env, VERDICT_CACHE_DIR: path.join(scratchFolder, 'cache') };
  const args = ['--require', usageProbe, CLI, 'verify-diff', '--no-reuse'];
  const { stdout, stderr, seconds } = runTimed(process.execPath, args, { cwd, env });
  if (!stdout.startsWith('[SAFE]')) fail(stdout + stderr);
  return { seconds, cpuSeconds: Number(stderr.trim().split('\n').at(-1)) / 1e6 };
}

/** @param {number} value */
const round = (value) => Number(value.toFixed(2));

console.table(
  FILE_COUNTS.map((files) => {
    const root = createRepository(files);
    const first = measure(root);
    const later = Array.from({ length: ROUNDS }, () => measure(root));
    return {
      files,
      'first run, s': round(first.seconds),
      'first run, CPU s': round(first.cpuSeconds),
      'later runs, s': round(median(later.map(({ seconds }) => seconds))),
      'later runs, CPU s': round(median(later.map(({ cpuSeconds }) => cpuSeconds))),
    };
  }),
);
