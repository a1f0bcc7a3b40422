// Finds how to test a Django app that has no manage.py, as reusable apps do not.
import path from 'node:path/posix';
import { isAuxiliaryPath, isInTestFolder } from '../../../workspace/files/path-patterns';
import { toAbsolutePath, type Variables } from '../recipes/recipe';
import type { ProjectFolder } from '../runner-spec';

const TEST_SCRIPTS = [
  'runtests.py',
  'run_tests.py',
  'tests/runtests.py',
  'tests/run_tests.py',
  'load_tests.py',
];
const PYTEST_SETTINGS_FILES = ['pytest.ini', 'pytest.toml', 'pyproject.toml', 'setup.cfg', 'tox.ini'];
const CONFIGURED_MODULE = /(?:^\s*DJANGO_SETTINGS_MODULE\s*[=:]\s*|--ds[= ])["']?([\w.]+)/m;
const SETTINGS_FILE = /(^|\/)(\w*settings\w*|settings\/(test\w*|__init__))\.py$/;
const DJANGO_SETTING = /^(INSTALLED_APPS|DATABASES|SECRET_KEY)\b|settings\S* import \*/m;
const SETS_UP_DJANGO = /\bsettings\.configure\(|DJANGO_SETTINGS_MODULE/;

/** The script that sets Django up and runs its tests, relative to the project. */
export function findDjangoTestScript({ folder, project }: ProjectFolder): string | undefined {
  return TEST_SCRIPTS.find((name) => /\bdjango\b/.test(project.readText(path.join(folder, name)) ?? ''));
}

/** The settings module that the settings of pytest or tox name. */
export function findConfiguredSettings({ folder, project }: ProjectFolder): string | undefined {
  return PYTEST_SETTINGS_FILES.map(
    (name) => CONFIGURED_MODULE.exec(project.readText(path.join(folder, name)) ?? '')?.[1],
  ).find(Boolean);
}

/** The variables that point Django to the tests' settings. Undefined if there are none, or the tests do that themselves. */
export function findDjangoVariables(projectFolder: ProjectFolder): Variables | undefined {
  const { folder, project, files } = projectFolder;
  const readText = (file: string): string => project.readText(path.join(folder, file)) ?? '';
  const configured = findConfiguredSettings(projectFolder);
  if (configured) return { DJANGO_SETTINGS_MODULE: configured };

  const own = files.map((file) => path.relative(folder, file)).filter((file) => !isAuxiliaryPath(file));
  const [settings] = own
    .filter((file) => SETTINGS_FILE.test(file) && /test/.test(file))
    .filter((file) => DJANGO_SETTING.test(readText(file)))
    .sort((a, b) => a.length - b.length);
  const setsUpDjango = (file: string): boolean =>
    (isInTestFolder(file) || /(^|\/)(conftest|test\w*)\.py$/.test(file)) &&
    SETS_UP_DJANGO.test(readText(file));
  const importsDjango = (file: string): boolean =>
    /^\s*(from|import) django\b|^INSTALLED_APPS\b/m.test(readText(file));
  if (settings === undefined || own.some(setsUpDjango) || !own.some(importsDjango)) return undefined;

  // A test project inside `tests`, with no `__init__.py` beside it, is imported from there.
  const [top = '', ...below] = settings.replace(/(\/__init__)?\.py$/, '').split('/');
  const isImportRoot =
    top === 'src' || (below.length > 1 && !project.exists(path.join(folder, top, '__init__.py')));
  return isImportRoot
    ? { DJANGO_SETTINGS_MODULE: below.join('.'), PYTHONPATH: toAbsolutePath(path.join(folder, top)) }
    : { DJANGO_SETTINGS_MODULE: [top, ...below].join('.') };
}
