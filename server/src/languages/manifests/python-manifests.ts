// Reads the manifests, requirements, lock files and test settings of Python projects.
import { parse as parseToml } from 'smol-toml';
import type { Dependency } from '../../model/manifest-diff';
import { parseIni } from '../python/project/ini';
import {
  extractDependencies,
  type Fields,
  listFields,
  type Manifest,
  type ManifestFormat,
  toRecord,
} from './manifest';
import {
  findGroupRole,
  normalizePackageName,
  readRequirementList,
  readRequirementsFile,
  readRequirementTable,
} from './python-requirements';
import { readSetupArguments } from './setup-py';

const ABOUT_THE_PROJECT =
  'version|(long_)?description\\w*|(author|maintainer)\\w*|(project_|download_)?urls?|homepage|repository|documentation|readme|licen[sc]e[\\w-]*|keywords|classifiers';
const TOOLS =
  'ruff|black|isort|flake8|pycodestyle|pydocstyle|pylint|mypy|(based)?pyright|ty|bandit|codespell|typos|djlint|yapf|autopep8|autoflake|docformatter|interrogate|vulture|deptry|towncrier|bumpversion|commitizen';
const PYPROJECT_TABLES =
  /^(project(\.optional-dependencies)?|dependency-groups|tool(\.(hatch|uv|pdm(\.dev-dependencies)?|poetry(\.group(\.[^.]+)?)?))?)$/;

function readPyproject(text: string): Manifest {
  return extractDependencies(listFields(parseToml(text), PYPROJECT_TABLES), (field, value) => {
    const extra = /^project\.optional-dependencies\.(.+)/.exec(field)?.[1];
    if (extra) return readRequirementList(value, findGroupRole(extra));
    if (field === 'project.dependencies') return readRequirementList(value, 'runtime');
    if (/^dependency-groups\.|^tool\.(uv|pdm)\.dev-dependencies/.test(field))
      return readRequirementList(value, 'development');
    if (!/^tool\.poetry\..*dependencies$/.test(field)) return undefined;
    return readRequirementTable(
      value,
      /^tool\.poetry\.(group\.main\.)?dep/.test(field) ? 'runtime' : 'development',
    );
  });
}

/** For the options of setuptools, whether they stand in setup.py or in setup.cfg. */
function extractSetupRequirements(fields: Fields, toList: (value: unknown) => unknown): Manifest {
  return extractDependencies(fields, (field, value) => {
    const [, option, extra = ''] =
      /^(?:options\.)?(install_requires|tests_require|extras_require\.(.+))$/.exec(field) ?? [];
    const role = option === 'tests_require' ? 'development' : findGroupRole(extra);
    return option ? readRequirementList(toList(value), role) : undefined;
  });
}

const readIni = (text: string): Manifest =>
  extractSetupRequirements(listFields(parseIni(text), /^options(\.extras_require)?$|^metadata$/), (value) =>
    String(value).split('\n'),
  );

const readSetupPy = async (text: string, file: string): Promise<Manifest> =>
  extractSetupRequirements(
    listFields(await readSetupArguments(text, file), /^extras_require$/),
    (value) => value,
  );

const readPipfile = (text: string): Manifest =>
  extractDependencies(parseToml(text), (field, table) =>
    field.endsWith('packages') ? readRequirementTable(table, findGroupRole(field)) : undefined,
  );

const createLockEntry = (name: unknown, version: unknown, isConditional: boolean): Dependency => ({
  name: normalizePackageName(String(name)),
  range: `==${String(version).replace(/^==/, '')}`,
  role: 'locked',
  isConditional,
});

function readTomlLock(text: string): Manifest {
  const lock = parseToml(text);
  const packages = [lock.package ?? lock.packages ?? []].flat().map(toRecord);
  // uv gives the condition where one package depends on another.
  const uses = packages
    .flatMap((entry) => [entry.dependencies, entry['optional-dependencies'], entry['dev-dependencies']])
    .flatMap((group): unknown[] => Object.values(toRecord(group)).flat())
    .map(toRecord);
  const dependencies = packages.flatMap(({ name, version, source, marker, markers }) => {
    const { editable, virtual } = toRecord(source);
    const ownUses = uses.filter((use) => use.name === name);
    const isConditional =
      Boolean(marker ?? markers) || (ownUses.length > 0 && ownUses.every((use) => use.marker));
    return (editable ?? virtual) ? [] : createLockEntry(name, version, isConditional);
  });
  return { dependencies, fields: {} };
}

function readPipfileLock(text: string): Manifest {
  const { default: runtime, develop } = toRecord(JSON.parse(text));
  const dependencies = Object.entries({ ...toRecord(runtime), ...toRecord(develop) }).map(([name, entry]) =>
    createLockEntry(name, toRecord(entry).version, 'markers' in toRecord(entry)),
  );
  return { dependencies, fields: {} };
}

const INI_TOOL_SECTION = new RegExp(`^(metadata\\.(${ABOUT_THE_PROJECT})$|(tool:)?(${TOOLS})\\b)`);

export const PYTHON_MANIFEST_FORMATS: ManifestFormat[] = [
  {
    files: /(^|\/)pyproject\.toml$/,
    read: readPyproject,
    inertFields: new RegExp(`^((project|tool\\.poetry)\\.(${ABOUT_THE_PROJECT})|tool\\.(${TOOLS}))$`),
    testFields: /^tool\.(pytest\w*|coverage|tox|hatch\.envs)$/,
  },
  {
    files: /(^|\/)setup\.cfg$/,
    read: readIni,
    inertFields: INI_TOOL_SECTION,
    testFields: /^(tool:pytest|coverage:|tox:|testenv)/,
  },
  {
    files: /(^|\/)(tox\.ini|\.?pytest\.ini|\.coveragerc)$/,
    read: readIni,
    inertFields: INI_TOOL_SECTION,
    testFields: /^/,
  },
  {
    files: /(^|\/)(tox|\.?pytest)\.toml$/,
    read: (text: string) => ({ dependencies: [], fields: parseToml(text) }),
    testFields: /^/,
  },
  { files: /(^|\/)setup\.py$/, read: readSetupPy, inertFields: new RegExp(`^(${ABOUT_THE_PROJECT})$`) },
  {
    files: /(^|\/)([\w.-]*(requirements|constraints)[\w.-]*|requirements\/[\w.-]+)\.(txt|in)$/,
    read: readRequirementsFile,
  },
  { files: /(^|\/)Pipfile$/, read: readPipfile },
  { files: /(^|\/)Pipfile\.lock$/, read: readPipfileLock },
  { files: /(^|\/)((uv|poetry|pdm)\.lock|pylock\.toml)$/, read: readTomlLock },
].map((format) => ({ ...format, language: 'python' }));
