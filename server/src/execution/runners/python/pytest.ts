// The spec of pytest.
import path from 'node:path/posix';
import { advice } from '../../../model/advice';
import { type RunCommandFix, type SetupProblem, SET_PYTHON_FIX } from '../../../model/setup-problem';
import type { ProjectFiles } from '../../../model/project-files';
import { findOnPath } from '../../process/find-program';
import { splitShellWords } from '../../process/shell-words';
import type { Interpreter } from './interpreter';
import { formatCommand } from '../../process/format-command';
import type { ProjectFolder, RunnerSpec } from '../runner-spec';

const PYTEST_SETTINGS: [file: string, section: RegExp][] = [
  ['pytest.ini', /^/],
  ['pytest.toml', /^/],
  ['conftest.py', /^/],
  ['tests/conftest.py', /^/],
  ['pyproject.toml', /^\[tool\.pytest/m],
  ['setup.cfg', /^\[tool:pytest\]/m],
  ['tox.ini', /^\[pytest\]/m],
];

const PYTEST_STYLE = /^\s*(import|from) pytest\b|^(async )?def test|^class Test\w*(\(object\))?:/m;
const ADDOPTS_FILES = ['pytest.ini', 'tox.ini', 'setup.cfg', 'pyproject.toml'];
const ADDOPTS = /^addopts\s*=(\s*\[[^\]]*\]|.*(?:\n[ \t].*)*)/m;

function configuresPytest({ folder, project }: ProjectFolder): boolean {
  return PYTEST_SETTINGS.some(([name, section]) => {
    const text = project.readText(path.join(folder, name));
    return text !== undefined && section.test(text);
  });
}

/** unittest would silently leave out a plain test function. */
export function hasPytestStyleTests({ testFiles, project }: ProjectFolder): boolean {
  return testFiles.some((file) => PYTEST_STYLE.test(project.readText(file) ?? ''));
}

export function needsPytest(folder: ProjectFolder): boolean {
  return configuresPytest(folder) || hasPytestStyleTests(folder);
}

/** An environment without pip gets pytest from uv, or else gets pip first. */
function choosePytestInstall({ executable, hasPip }: Interpreter): [title: string, argv: string[]] {
  if (hasPip) return ['Install pytest', [executable, '-m', 'pip', 'install', 'pytest']];
  return findOnPath('uv')
    ? ['Install pytest', ['uv', 'pip', 'install', '--python', executable, 'pytest']]
    : ['Install pip First', [executable, '-m', 'ensurepip']];
}

/** No install is offered outside a virtual environment, where the likelier cause is the wrong Python. */
function describeMissingPytest({ folder, project }: ProjectFolder, python: Interpreter): SetupProblem {
  const { executable, isVirtual } = python;
  const has = (name: string): boolean => project.exists(path.join(folder, name));
  const describe = (remedy: string): string =>
    `pytest is not installed for ${executable}. ${remedy}, or name the right interpreter with ${advice.setting('python')}.`;
  let [title, argv] = choosePytestInstall(python);
  if (has('uv.lock')) [title, argv] = ['Install pytest', ['uv', 'sync']];
  else if (has('poetry.lock')) [title, argv] = ['Install pytest', ['poetry', 'install']];
  else if (!isVirtual) return { text: describe('Install it there'), fix: SET_PYTHON_FIX };

  const command = formatCommand(argv);
  const fix: RunCommandFix = {
    kind: 'run',
    title,
    command,
    folder,
    argv: argv.includes(executable) ? argv : undefined,
  };
  return { text: describe(advice.runFix(fix, command.startsWith('& ') ? ' in PowerShell' : '')), fix };
}

/** `addopts` is read as text, since it may be a string in an INI file or a list in TOML. */
function readConfiguredOptions(folder: string, project: ProjectFiles): [place: string, words: string[]][] {
  const fromFiles = ADDOPTS_FILES.map((name): [string, string[]] => {
    const value = ADDOPTS.exec(project.readText(path.join(folder, name)) ?? '')?.[1] ?? '';
    return [`addopts in ${name}`, value.split(/[\s"',[\]]+/)];
  });
  return [['PYTEST_ADDOPTS', splitShellWords(process.env.PYTEST_ADDOPTS ?? '')], ...fromFiles];
}

export const pytest: RunnerSpec = {
  name: 'pytest',
  commandWord: /^(pytest|py\.test)$/,
  selectsFiles: true,
  isolatesFiles: false,
  takesProbesInMemory: false,
  // Windows cannot fork.
  session:
    process.platform === 'win32'
      ? undefined
      : { forks: true, isolatesRequests: true, loadsAnyFile: false, overheadMs: 30 },
  hasTrialServer: true,
  readConfiguredOptions,
  detect(folder) {
    const { python, testFiles } = folder;
    if (testFiles.length === 0 && !configuresPytest(folder)) return undefined;
    const problem = python && !python.hasPytest ? describeMissingPytest(folder, python) : undefined;
    return { command: 'python -m pytest', runner: 'pytest', problem };
  },
};
