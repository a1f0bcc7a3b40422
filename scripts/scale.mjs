// `npm run bench:scale`: measures the time and memory that Verdict adds to a plain run,
// as the repository and the change grow, and then the cost of one long file.
// `npm run bench:scale -- repositories` runs only the first part, and `-- long-files [WORD]...` only the second.
import fs from 'node:fs';
import path from 'node:path';
import { measureLongFiles } from './bench/long-file-costs.mjs';
import { repeat } from './bench/long-files.mjs';
import { CLI, git, median, createScratchFolder, runTimed } from './measuring.mjs';
import { fail, testEnvironment } from './tools.mjs';

const SIZES = [
  { files: 500, lines: 100 },
  { files: 5_000, lines: 1_000 },
  { files: 50_000, lines: 10_000 },
];
const FUNCTIONS_PER_FILE = 25;
const LINES_PER_FUNCTION = 4;
const ROUNDS = 3;

const [part, ...words] = process.argv.slice(2);
if (part !== undefined && part !== 'repositories' && part !== 'long-files') {
  fail('Usage: npm run bench:scale -- [repositories | long-files [WORD]...]');
}

const python = testEnvironment();
const scratchFolder = createScratchFolder();
const memoryProbe = path.join(scratchFolder, 'memory.cjs');
fs.writeFileSync(
  memoryProbe,
  "process.on('exit', () => console.error(`\\n${process.resourceUsage().maxRSS}`));",
);

/**
 * Every line of version 2 differs from that of version 1.
 * @param {number} version
 */
const renderModule = (version) =>
  repeat(
    FUNCTIONS_PER_FILE,
    (i) =>
      `def f${i}(x, y=${version}):\n    if x > ${version}:\n        return x * ${i + version}\n    return y + ${version}\n`,
  );

/** @param {{ files: number, lines: number }} size */
function createRepository({ files, lines }) {
  const root = path.join(scratchFolder, `repository-${files}`);
  /** @type {(name: string, text: string) => void} */
  const write = (name, text) => {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), text);
  };
  const changedFiles = lines / FUNCTIONS_PER_FILE / LINES_PER_FUNCTION;
  for (let i = 0; i < files; i++) {
    write(
      i < changedFiles ? `app/m${i}.py` : `app/part${i % 500}/other${i}.py`,
      i < changedFiles ? renderModule(1) : `VALUE = ${i}\n`,
    );
  }
  write('pytest.ini', '[pytest]\ntestpaths = tests\n');
  const calls = `    for i in range(${FUNCTIONS_PER_FILE}):\n        assert all(getattr(m, f"f{i}")(x) for x in (0, 9))\n`;
  write(
    'tests/test_all.py',
    repeat(changedFiles, (i) => `def test_m${i}():\n    from app import m${i} as m\n${calls}`),
  );
  git(root, 'init', '--quiet');
  git(root, 'add', '--all');
  git(root, 'commit', '--quiet', '--message=Base');
  for (let i = 0; i < changedFiles; i++) write(`app/m${i}.py`, renderModule(2));
  return root;
}

/** @param {string} cwd */
function measure(cwd) {
  const env = {
    ...process.env,
    VERDICT_CACHE_DIR: path.join(scratchFolder, 'cache'),
    PYTHONDONTWRITEBYTECODE: '1',
  };
  const verified = runTimed(
    process.execPath,
    ['--require', memoryProbe, CLI, 'verify-diff', '--no-reuse', '--python', python],
    { cwd, env },
  );
  if (!verified.stdout.startsWith('[SAFE]')) fail(verified.stdout + verified.stderr);
  const plain = runTimed(python, ['-m', 'pytest', '-p', 'no:cacheprovider'], { cwd, env });
  return {
    added: verified.seconds - plain.seconds,
    megabytes: Number(verified.stderr.trim().split('\n').at(-1)) / 1024,
  };
}

/** @param {{ files: number, lines: number }} size */
function measureRepository(size) {
  const root = createRepository(size);
  const cold = measure(root);
  const warm = Array.from({ length: ROUNDS }, () => measure(root));
  return {
    ...size,
    'added s, first run': Number(cold.added.toFixed(2)),
    'added s, warm': Number(median(warm.map(({ added }) => added)).toFixed(2)),
    'peak MB': Math.round(Math.max(...[cold, ...warm].map(({ megabytes }) => megabytes))),
  };
}

if (part !== 'long-files') console.table(SIZES.map(measureRepository));
if (part !== 'repositories') await measureLongFiles(python, words);
