// Defines Python's names, grammar and conventions for files.
import type { LanguageDefinition } from '../shared/language-definition';

export const pythonDefinition: LanguageDefinition = {
  id: 'python',
  displayNames: ['Python'],
  grammars: [{ name: 'python', files: /\.pyw?$/ }],
  sourceExtension: /\.py$/,
  encodingDeclaration: /^(?:[ \t]*(?:#.*)?\r?\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)/,
  manifests: [
    'pyproject.toml',
    'setup.py',
    'setup.cfg',
    'pytest.ini',
    'pytest.toml',
    'tox.ini',
    'manage.py',
    'requirements.txt',
  ],
  buildScript: 'setup.py',
  packageMarker: '__init__.py',
  indexFile: { stem: '__init__', pattern: /(^|\/)__init__\.py$/ },
  typeStubs: /\.pyi$/,
  startsProcess: /\b(subprocess|pexpect)\b|\bos\.(system|popen|exec|spawn)/,
  loadsModuleByName:
    /importlib|__import__|import(orskip|_string)|runpy|pytest_plugins|INSTALLED_APPS|\bpatch\(/,
  requiredVersion: {
    inFile: /^(?:#!.*python|# requires-python\s*=\s*["'][>=~ ]*)(\d\.\d+)/m,
    inManifest: /(?:requires-python|python_requires|^python)\s*=\s*["']?[>=~^ ]*(\d\.\d+)/m,
  },
  toolFiles: [
    /(^|\/)(py\.typed|\.flake8|\.?pylintrc|\.?mypy\.ini|\.?ruff\.toml|pyrightconfig\.json)$/,
    /(^|\/)\.isort(rc|ignore)?(\.\w+)?$/,
  ],
  testFiles: {
    name: /(^|\/)(test_[^/]*|[^/]*_test|tests?)\.py$/,
    support: /(^|\/)conftest\.py$|\.ambr$/,
    code: /\bTestCase\b|\b(pytest|unittest|doctest)\b|^\s*(async )?def test|^\s*assert\b/m,
    libraries: /^(_?pytest\w*|unittest|mock|django\.test|hypothesis|responses|freezegun)\b/,
    generatesTests: /^class (Test\w*|\w+Tests?)\(|^test\w* *=/m,
    inspectsInterpreter: /\b(meta_path|path_hooks|sitecustomize)\b|\bsubprocess\b[^]*\bsys\.modules\b/,
    folderSetupFile: 'conftest.py',
    doctests: {
      documents: /\.(md|rst|txt)$/,
      configFiles: /(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini|pytest\.(ini|toml))$/,
      enabledBy: /doctest.glob|\bsybil\b|markdown.docs|pytest.(codeblocks|examples)/i,
    },
  },
};
