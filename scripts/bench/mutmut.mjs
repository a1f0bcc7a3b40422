// mutmut on the changed functions of a pytest project.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parse, stringify } from 'smol-toml';
import { checked, pip, pythonOf, timed } from '../measuring.mjs';
import { ROOT } from '../tools.mjs';

const MUTMUT = 'mutmut==3.10.0';

// The exit codes that mutmut records.
const STATUSES = { survived: [0], killed: [1, 3], timeout: [-24, 24, 36, 152, 255] };
const NOT_RUN = [null, 5, 33, 34];

/**
 * An environment that has mutmut on top of the project's packages, which stay as they are.
 * @param {{ cwd: string, env: NodeJS.ProcessEnv }} place
 */
function install(place) {
  const where = ['-c', 'import sysconfig; print(sysconfig.get_path("purelib"))'];
  /** @param {string} interpreter */
  const packagesOf = (interpreter) => fs.realpathSync(checked(interpreter, where, place).stdout.trim());
  const projects = packagesOf('python');
  const key = createHash('sha1').update(`${MUTMUT} ${projects}`).digest('hex').slice(0, 12);
  const venv = path.join(ROOT, '.cache/mutmut', key);
  const python = pythonOf(venv);
  // Written last, so that an interrupted install is not taken for a finished one.
  const receipt = path.join(venv, 'requirements.txt');
  if (fs.existsSync(receipt)) return python;

  console.error(`Installing ${MUTMUT} into .cache/mutmut…`);
  checked('python', ['-m', 'venv', '--clear', venv], place);
  const link = `import site; site.addsitedir(${JSON.stringify(projects)})\n`;
  fs.writeFileSync(path.join(packagesOf(python), 'project.pth'), link);
  pip(python, venv, 'install', MUTMUT);
  fs.writeFileSync(receipt, MUTMUT);
  return python;
}

/**
 * @param {string} python
 * @param {string} cwd
 * @param {string} file
 */
function mutantPatterns(python, cwd, file) {
  // A new file has no base, and git prints nothing.
  const input = timed('git', ['show', `HEAD:./${file}`], { cwd }).stdout;
  const script = path.join(import.meta.dirname, 'changed_functions.py');
  const names = checked(python, ['-X', 'utf8', script, file], { cwd, input }).stdout.match(/\S+/g) ?? [];
  const module = file.replace(/^src\/|(\/__init__)?\.py$/g, '').replaceAll('/', '.');
  return names.map((name) => `${module}.${name}__mutmut_*`);
}

/**
 * @param {string} cwd
 * @param {string[]} files
 * @param {object} [further]
 */
function configure(cwd, files, further) {
  const roots = [...new Set(files.map((file) => file.replace(/\/.*/, '')))];
  const file = path.join(cwd, 'pyproject.toml');
  const before = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
  // Its tests run in a copy, which lacks these unless they are named.
  const extras = ['conftest.py', 'pytest.ini', 'tox.ini'].filter((name) =>
    fs.existsSync(path.join(cwd, name)),
  );
  const { tool = {}, ...rest } = parse(before);
  const { mutmut = {} } = /** @type {{ mutmut?: object }} */ (tool);
  const settings = { source_paths: roots, also_copy: extras, ...mutmut, only_mutate: files, ...further };
  fs.writeFileSync(file, stringify({ ...rest, tool: { .../** @type {object} */ (tool), mutmut: settings } }));
}

/**
 * Deletes all that mutmut knows, and keeps the compiled Python.
 * @param {string} folder
 */
function forget(folder) {
  if (!fs.existsSync(folder)) return;
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    if (!entry.isDirectory()) fs.rmSync(path.join(folder, entry.name));
    else if (entry.name !== '__pycache__') forget(path.join(folder, entry.name));
  }
}

/** @type {import('./speed.mjs').Peer} */
export function mutmut({ cwd, env, files }) {
  const python = install({ cwd, env });
  const patterns = files.flatMap((file) => mutantPatterns(python, cwd, file));
  if (patterns.length === 0) throw new Error('No function changed, and mutmut mutates nothing else.');
  configure(cwd, files);
  const folder = path.join(cwd, 'mutants');
  const program = path.join(path.dirname(python), 'mutmut');
  const args = ['run', `--max-children=${os.availableParallelism()}`, ...patterns];

  function run() {
    forget(folder);
    const { seconds } = checked(program, args, { cwd, env });
    const statuses = files
      .map((file) => JSON.parse(fs.readFileSync(path.join(folder, `${file}.meta`), 'utf8')))
      .flatMap((results) => Object.values(results.exit_code_by_key))
      .filter((code) => !NOT_RUN.includes(code))
      .map((code) => Object.entries(STATUSES).find(([, codes]) => codes.includes(code))?.[0] ?? 'error');
    return { seconds, statuses };
  }

  // By default mutmut runs the suite twice in one process, which some suites fail. This is its own remedy.
  function warm() {
    try {
      return run();
    } catch {
      console.error('  mutmut failed with its defaults. Trying process_isolation = "forkserver"…');
      configure(cwd, files, { process_isolation: 'forkserver' });
      return run();
    }
  }
  return { name: 'mutmut', warm, run };
}
