// The command that is read from tox, nox, hatch and a Makefile. Nothing here runs it.
import { afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { detectPythonSuite } from '../../../server/src/execution/runners/python/detect';
import {
  type Interpreter,
  InterpreterFinder,
} from '../../../server/src/execution/runners/python/interpreter';
import { ROOT } from '../../../server/src/execution/runners/recipes/recipe';
import { formatSteps } from '../../../server/src/execution/runners/recipes/shell-steps';
import type { ProjectConfig } from '../../../server/src/workspace/settings/config';
import { describeProjectFolder } from '../../support/project-folder';
import { PYTHON } from '../../support/python-interpreter';
import { lines } from '../../support/test-repository';

type Files = Record<string, string>;

const SHOP = { 'shop.py': '', 'tests/test_shop.py': 'def test_total(): pass\n' };
const PYTEST = 'python -m pytest';
let python: Interpreter | undefined;

beforeAll(async () => {
  const config = { python: PYTHON } as ProjectConfig;
  const found = await new InterpreterFinder(
    process.cwd(),
    config,
    new AbortController().signal,
  ).findInterpreter('.');
  python = found && { ...found, version: '3.12.4' };
});
afterEach(() => vi.unstubAllEnvs());

const detect = (files: Files, options: { folder?: string; base?: Files } = {}) =>
  detectPythonSuite(describeProjectFolder('python', files, { python, ...options }));

async function expectCommand(files: Files, command: string, folder?: string): Promise<void> {
  const detected = await detect({ ...SHOP, ...files }, { folder });
  expect([detected?.command, detected?.omissions]).toEqual([command, []]);
}

const tox = (...rows: string[]): Files => ({ 'tox.ini': lines(...rows) });
const commands = (...rows: string[]): Files =>
  tox('[testenv]', 'commands =', ...rows.map((row) => `  ${row}`));
const make = (...rows: string[]): Files => ({ Makefile: lines(...rows) });
const nox = (...rows: string[]): Files => ({ 'noxfile.py': lines('import nox', ...rows) });
const session = (...rows: string[]): Files =>
  nox('@nox.session(python=["3.12"])', 'def tests(session):', ...rows.map((row) => `    ${row}`));

// prettier-ignore
describe.skipIf(process.platform === 'win32')('the command', () => {
  test.each<[string, Files, string]>([
    ['default arguments', commands('pytest {posargs:--doctest-modules {toxinidir}/tests}'), `${PYTEST} --doctest-modules tests`],
    ['coverage around the tests', commands('- coverage erase', 'coverage run --source shop -m pytest \\', '  -k "a or b"  # why', 'coverage report --fail-under=100'), `${PYTEST} -k 'a or b'`],
    ['flags of the interpreter', commands('{envpython} -W error -Im coverage run -pm unittest discover'), 'python -W error -m unittest discover'],
    ['report options', commands('{envbindir}/py.test --cov shop --cov-report=xml --cov-branch tests --basetemp={envtmpdir} --junitxml {toxworkdir}/a.xml'), `${PYTEST} tests`],
    ['a plugin that is not installed', commands('pytest --reruns 2 tests'), `${PYTEST} tests`],
    ['installs and linters', commands('python -m pip install -e .', 'flake8 .', 'uv run --extra test pytest', 'sphinx-build docs out'), PYTEST],
    ['a second test step', commands('pytest', 'python -m doctest README.rst'), `${PYTEST} && python -m doctest README.rst`],
    ['variables', tox('[base]', 'setenv = A = 1', '[testenv]', 'set_env =', '  {[base]setenv}', '  B = {env:NO_SUCH_NAME:two words}', '  C = {env:A}{/}x', '  COVERAGE_FILE = .coverage.{envname}', '  PYTHONPATH = {env:PYTHONPATH:}{:}{toxinidir}/lib', 'commands = pytest'), `A=1 B='two words' C=1/x PYTHONPATH="$PYTHONPATH":"$PWD"/lib ${PYTEST}`],
    ['factors', tox('[tox]', 'envlist = lint, py{39,312}-dj{42,52}-{postgres,sqlite}', '[testenv]', 'setenv =', '  py39: OLD = 1', '  sqlite,mysql: DB = lite', 'commands =', '  !lint-!postgres: pytest', '  lint: ruff check'), `DB=lite ${PYTEST}`],
    ['a database in a variable', tox('[tox]', 'envlist = py-{a,b}', '[testenv]', 'setenv =', '  a: DB = postgres://host', 'commands = pytest'), PYTEST],
    ['several environments', tox('[tox]', 'env_list =', '  py3{10-13}', '  doctests', '  docs', '  coverage', '[testenv]', 'commands = pytest', '[testenv:doctests]', 'commands = pytest --doctest-modules shop.py', '[testenv:docs]', 'commands = python docs/make.py', '[testenv:coverage]', 'commands = pytest -v --cov'), `${PYTEST} && ${PYTEST} --doctest-modules shop.py`],
    ['changedir', tox('[testenv]', 'changedir = {toxinidir}/tests', 'setenv = DJANGO_SETTINGS_MODULE=site.settings', 'commands = coverage run {envbindir}/django-admin test {posargs}'), 'cd tests && DJANGO_SETTINGS_MODULE=site.settings PYTHONPATH="$PYTHONPATH":"$PWD"/.. python -m django test --noinput'],
    ['a temporary folder', tox('[testenv]', 'changedir = {envtmpdir}', 'commands = pytest --doctest-modules {envsitepackagesdir}/shop.py'), `${PYTEST} --doctest-modules shop.py`],
    ['setup.cfg', { 'setup.cfg': lines('[tox:tox]', 'envlist = py', '[testenv]', 'commands = pytest -x') }, `${PYTEST} -x`],
    ['legacy_tox_ini', { 'pyproject.toml': lines('[tool.tox]', 'legacy_tox_ini = """', '[testenv]', 'commands = pytest -x', '"""') }, `${PYTEST} -x`],
    ['pyproject.toml', { 'pyproject.toml': lines('[tool.tox]', 'env_list = ["3.12", "type"]', '[tool.tox.env_run_base]', 'set_env = { A = "1", B = { replace = "env", name = "NO_SUCH_NAME", default = "2" } }', 'commands = [["pytest", { replace = "posargs", default = ["tests"], extend = true }]]', '[tool.tox.env.type]', 'commands = [["mypy"]]') }, `A=1 B=2 ${PYTEST} tests`],
    ['tox.toml', { 'tox.toml': lines('env_list = ["unit"]', '[env_run_base]', 'commands = [["pytest", "{posargs}"]]', '[env.unit]', 'commands = [{ replace = "ref", of = ["env_run_base", "commands"], extend = true }, ["python", "-m", "doctest", "shop.py"]]') }, `${PYTEST} && python -m doctest shop.py`],
    ['a Makefile that tox calls', { ...commands('make test ARGS=-x'), ...make('test:', '\tpytest $(ARGS)') }, `ARGS=-x ${PYTEST} -x`],
  ])('of tox, with %s', (_, files, command) => expectCommand(files, command));

  test.each<[string, Files, string]>([
    ['installs', session('session.install(".")', 'session.run("poetry", "install", external=True)', 'session.run("pytest", "-x", *session.posargs, env={"A": "1"})'), `A=1 ${PYTEST} -x`],
    ['variables', session('args = session.posargs or ["--doctest-modules"]', 'if not session.posargs:', '    args += ["tests"]', 'session.env["B"] = f"{args and 2}"', 'try:', '    session.run("coverage", "run", "-m", "pytest", *args)', 'finally:', '    if session.interactive:', '        session.run("serve")'), `B=2 ${PYTEST} --doctest-modules tests`],
    ['a helper and default sessions', nox('nox.options.sessions = ["lint", "unit"]', 'FLAGS = ("-x",)', 'def run(s, *more):', '    s.run("pytest", *FLAGS, *more)', '@nox.session', 'def lint(s):', '    s.run("ruff")', '@nox.session(name="unit")', 'def other(s):', '    run(s, "tests")', '@nox.session', 'def slow(s):', '    run(s, "slow")'), `${PYTEST} -x tests`],
  ])('of nox, with %s', (_, files, command) => expectCommand(files, command));

  test.each<[string, Files, string]>([
    ['scripts that call each other', { 'pyproject.toml': lines('[tool.hatch.envs.default]', 'env-vars = { A = "1" }', '[tool.hatch.envs.default.scripts]', 'run = "coverage run -m pytest {args:tests}"', 'test = ["run --doctest-modules", "- coverage combine"]') }, `A=1 ${PYTEST} --doctest-modules`],
    ['`hatch test`', { 'hatch.toml': lines('[envs.hatch-test]', 'extra-args = ["--doctest-modules"]', '[envs.hatch-test.env-vars]', 'DATA = "{root}/data"') }, `DATA="$PWD"/data ${PYTEST} --doctest-modules`],
  ])('of hatch, with %s', (_, files, command) => expectCommand(files, command));

  test.each<[string, Files, string]>([
    ['variables', make('VENV ?= .venv', 'PY := $(VENV)/bin/python', 'export A = 1', 'ifdef NO_SUCH_NAME', 'FLAGS = -v', 'else', 'FLAGS += -x', 'endif', 'test: export B = 2', 'test: ## Runs the tests', '\t@C=$(CURDIR)/c $(PY) -m pytest $(FLAGS) \\', '\t  $(ARGS) tests/test_*.py'), `A=1 B=2 C="$PWD"/c ${PYTEST} -x tests/test_*.py`],
    ['prerequisites', make('test: install lint unit', '\t$(MAKE) examples', 'install:', '\tpip install -e .', '\trm -rf ~/.cache/shop', 'lint:', '\truff check', 'unit:', '\tmkdir -p out', '\t. .venv/bin/activate; poetry run pytest 2>&1 | tee out/log', 'examples:', '\tpython -m doctest README.md'), `mkdir -p out && ${PYTEST} && python -m doctest README.md`],
    ['a shell script', { ...make('test:', '\t./scripts/test -x'), 'scripts/test': lines('#!/bin/sh', 'set -e', 'export A=1', 'pytest "$@"') }, `A=1 ${PYTEST} -x`],
    ['a migration of the real database', { ...make('test:', '\tpython manage.py migrate', '\tpython manage.py test'), 'manage.py': '' }, 'python manage.py test --noinput'],
  ])('of a Makefile, with %s', (_, files, command) => expectCommand(files, command));

  test('of a project comes from a recipe above it', async () => {
    const backend = { 'backend/pyproject.toml': '', 'backend/test_api.py': '' };
    await expectCommand({ ...backend, ...make('test:', '\tcd backend && A=1 pytest', '\tcd web && npm test') }, `A=1 ${PYTEST}`, 'backend');
    await expectCommand({ 'src/manage.py': '', ...commands('pytest -x') }, `cd .. && PYTHONPATH="$PYTHONPATH":"$PWD"/src ${PYTEST} -x`, 'src');
  });

  test('holds no credential', async () => {
    vi.stubEnv('SHOP_TOKEN', 'hunter2');
    await expectCommand(tox('[testenv]', 'setenv = KEY = {env:SHOP_TOKEN:none}', 'commands = pytest'), PYTEST);
  });

  const CASES = { 'app/__init__.py': '', 'tests/__init__.py': '', 'tests/test_app.py': 'from django.test import TestCase\n' };
  const SETTINGS = 'INSTALLED_APPS = []\n';
  test.each<[string, Files, string]>([
    ['runtests.py', { 'runtests.py': 'import django\n' }, 'python runtests.py'],
    ['settings among the tests', { 'tests/settings.py': SETTINGS }, 'DJANGO_SETTINGS_MODULE=tests.settings python -m django test --noinput'],
    ['settings for a pytest-django that is not installed', { 'pytest.ini': '[pytest]\nDJANGO_SETTINGS_MODULE = app.conf\n' }, 'DJANGO_SETTINGS_MODULE=app.conf python -m django test --noinput'],
    ['settings that are not Django\'s', { 'tests/settings.py': 'SECRET_KEY = 1\n', 'tests/test_app.py': 'import flask\n' }, 'python -m unittest discover'],
    ['tests that configure Django themselves', { 'tests/settings.py': SETTINGS, 'tests/__init__.py': 'settings.configure()\n' }, 'python -m unittest discover'],
  ])('of a Django app without manage.py, with %s', async (_, files, command) => {
    expect((await detect({ ...CASES, ...files }))?.command).toBe(command);
  });
});

// prettier-ignore
test.each<[string, Files, [string, string][]]>([
  ['docker', make('test:', '\tdocker compose run web pytest'), [['docker compose run', 'unknown']]],
  ['doctests in docker', make('test:', '\tdocker run shop pytest --doctest-modules'), [['--doctest-modules', 'narrows']]],
  ['a deployment', make('test: deploy', '\tpytest', 'deploy:', '\tscp shop.py host:', '\ttouch /var/deployed'), []],
  ['a condition', make('test:', '\tif true; then pytest --doctest-modules; fi'), [['if true', 'narrows']]],
  ['an argument that nox computes', session('args = []', 'if find():', '    args.append("--doctest-modules")', 'session.run("pytest", *args)'), [['pytest', 'narrows']]],
  ['an unknown script after the tests', { ...commands('pytest', 'python tools/tour.py'), 'tools/tour.py': '' }, [['tour.py', 'narrows']]],
  ['a script that installs', { ...commands('python run_tests.py'), 'run_tests.py': 'call("pip install x")' }, [['run_tests.py', 'unknown']]],
])('a recipe with %s is not run as it stands, and tests that it may hold are named', async (_, files, expected) => {
  const detected = await detect({ ...SHOP, ...files });
  expect(detected?.command).toBe(PYTEST);
  expect(detected?.omissions).toEqual(expected.map(([text, effect]) => ({ text: expect.stringContaining(text), effect })));
});

test('a change that takes doctests out of the recipe narrows the suite', async () => {
  const base = { ...SHOP, ...commands('pytest --doctest-modules') };
  const detected = await detect({ ...SHOP, ...commands('pytest') }, { base });
  expect(detected?.omissions).toContainEqual({
    text: expect.stringContaining('--doctest-modules'),
    effect: 'narrows',
  });
});

test('steps are written for cmd.exe on Windows', () => {
  const steps = [
    {
      words: ['python', '-m', 'pytest', '-k', 'a or b'],
      folder: 'tests',
      variables: { A: 'x y', PYTHONPATH: ROOT },
    },
    { words: ['python', `${ROOT}/check.py`], folder: '.', variables: {} },
  ];
  expect(formatSteps(steps, '.', 'win32').split(' && ')).toEqual([
    'cd tests',
    'set "A=x y"',
    'set "PYTHONPATH=%PYTHONPATH%;%CD%"',
    'python -m pytest -k "a or b"',
    'cd ..',
    'set "A="',
    'set "PYTHONPATH=%PYTHONPATH%"',
    'python check.py',
  ]);
});
