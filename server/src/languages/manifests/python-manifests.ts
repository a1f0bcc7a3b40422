// Reads the manifests, requirements, lock files and test settings of Python projects.
import { parse as parseToml } from 'smol-toml';
import type { Dependency } from '../../model/manifest-diff';
import { parseIni } from '../python/project/ini';
import { PYTHON_TOOLS } from './developer-tools';
import {
  extractDependencies,
  type Fields,
  listFields,
  type Manifest,
  type ManifestFormat,
  toRecord,
} from './manifest';
import {
  CONSTRAINTS_FILE,
  findGroupRole,
  normalizePackageName,
  readRequirementList,
  readRequirementsFile,
  readRequirementTable,
} from './python-requirements';
import { readSetupArguments } from './setup-py';

const ABOUT_THE_PROJECT =
  'version|(long_)?description\\w*|(author|maintainer)\\w*|(project_|download_)?urls?|homepage|repository|documentation|readme|licen[sc]e[\\w-]*|keywords|classifiers';
const PYPROJECT_TABLES =
  /^(project(\.optional-dependencies)?|dependency-groups|tool(\.(hatch|uv|pdm(\.dev-dependencies)?|poetry(\.group(\.[^.]+)?)?))?)$/;

function readPyproject(text: string): Manifest {
  return extractDependencies(listFields(parseToml(text), PYPROJECT_TABLES), (field, value) => {
    const extra = /^project\.optional-dependencies\.(.+)/.exec(field)?.[1];
    if (extra) return readRequirementList(value, findGroupRole(extra), true);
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
    return option ? readRequirementList(toList(value), role, extra !== '') : undefined;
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

const createLockEntry = (name: unknown, version: unknown, marker: unknown): Dependency => ({
  name: normalizePackageName(String(name)),
  range: `==${String(version).replace(/^==/, '')}`,
  role: 'locked',
  marker: typeof marker === 'string' ? marker : undefined,
});

/** Undefined, which always holds, if one of the markers is. */
function joinAlternatives(markers: unknown[]): string | undefined {
  const areAllGiven = markers.length > 0 && markers.every((marker) => typeof marker === 'string');
  return areAllGiven ? markers.map((marker) => `(${marker})`).join(' or ') : undefined;
}

/** Poetry may give one marker for each group, and uv gives them where other packages use this one. */
function findLockMarker(entry: Fields, uses: Fields[]): string | undefined {
  const { name, version, marker, markers = marker, groups } = entry;
  const own =
    typeof markers === 'object'
      ? [groups].flat().map((group) => toRecord(markers)[String(group)])
      : [markers];
  const ownUses = uses.filter((use) => use.name === name && (use.version ?? version) === version);
  return joinAlternatives(own) ?? joinAlternatives(ownUses.map((use) => use.marker));
}

function readTomlLock(text: string): Manifest {
  const lock = parseToml(text);
  const packages = [lock.package ?? lock.packages ?? []].flat().map(toRecord);
  const uses = packages
    .flatMap((entry) => [entry.dependencies, entry['optional-dependencies'], entry['dev-dependencies']])
    .flatMap((group): unknown[] => Object.values(toRecord(group)).flat())
    .map(toRecord);
  const dependencies = packages.flatMap((entry) => {
    const { editable, virtual } = toRecord(entry.source);
    return (editable ?? virtual)
      ? []
      : createLockEntry(entry.name, entry.version, findLockMarker(entry, uses));
  });
  return { dependencies, fields: {} };
}

function readPipfileLock(text: string): Manifest {
  const { default: runtime, develop } = toRecord(JSON.parse(text));
  const dependencies = Object.entries({ ...toRecord(runtime), ...toRecord(develop) }).map(([name, entry]) =>
    createLockEntry(name, toRecord(entry).version, toRecord(entry).markers),
  );
  return { dependencies, fields: {} };
}

const INI_TOOL_SECTION = new RegExp(`^(metadata\\.(${ABOUT_THE_PROJECT})$|(tool:)?(${PYTHON_TOOLS})\\b)`);

export const PYTHON_MANIFEST_FORMATS: ManifestFormat[] = [
  {
    files: /(^|\/)pyproject\.toml$/,
    read: readPyproject,
    inertFields: new RegExp(`^((project|tool\\.poetry)\\.(${ABOUT_THE_PROJECT})|tool\\.(${PYTHON_TOOLS}))$`),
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
  { files: CONSTRAINTS_FILE, read: readRequirementsFile, onlyLimitsVersions: true },
  {
    files: /(^|\/)([\w.-]*requirements[\w.-]*|requirements\/[\w.-]+)\.(txt|in)$/,
    read: readRequirementsFile,
    mayBeDeleted: true,
  },
  { files: /(^|\/)Pipfile$/, read: readPipfile },
  { files: /(^|\/)Pipfile\.lock$/, read: readPipfileLock },
  { files: /(^|\/)((uv|poetry|pdm)\.lock|pylock\.toml)$/, read: readTomlLock },
].map((format) => ({ ...format, language: 'python' }));
