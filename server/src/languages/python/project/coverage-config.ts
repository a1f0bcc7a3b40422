// Reads the lines and the files that a project's coverage.py settings exclude from coverage.
import path from 'node:path/posix';
import { type ProjectFiles, listParentFolders } from '../../../model/project-files';
import { escapeRegExp } from '../../../model/strings';
import { parseIni } from './ini';
import { readToml } from './read-toml';

type ListReader = (file: string, project: ProjectFiles, section: string, key: string) => string[];

const createIniReader =
  (prefix: string): ListReader =>
  (file, project, section, key) =>
    parseIni(project.readText(file) ?? '')[prefix + section]?.[key]?.split('\n') ?? [];

const readTomlList: ListReader = (file, project, section, key) => {
  const { tool } = readToml(file, project) as {
    tool?: { coverage?: Partial<Record<string, Record<string, unknown>>> };
  };
  return [tool?.coverage?.[section]?.[key]].flat().filter((value) => typeof value === 'string');
};

/** The settings files, in the order in which coverage.py tries them. */
const COVERAGE_CONFIG_FILES: [string, ListReader][] = [
  ['.coveragerc', createIniReader('')],
  ['setup.cfg', createIniReader('coverage:')],
  ['tox.ini', createIniReader('coverage:')],
  ['pyproject.toml', readTomlList],
];

/** The entries of the nearest file that has any, and its folder. */
function readSettings(
  settings: [section: string, key: string][],
  file: string,
  project: ProjectFiles,
): [entries: string[], folder: string] {
  for (const folder of listParentFolders(file)) {
    for (const [name, readList] of COVERAGE_CONFIG_FILES) {
      const configFile = path.join(folder, name);
      const text = project.readText(configFile) ?? '';
      const entries = settings.flatMap(([section, key]) =>
        text.includes(key) ? readList(configFile, project, section, key) : [],
      );
      if (entries.length > 0) return [entries.filter(Boolean), folder];
    }
  }
  return [[], '.'];
}

/** A pattern that JavaScript cannot read excludes nothing, which errs towards asking for a test. */
function compilePythonPattern(pattern: string): RegExp[] {
  const flags = /\(\?([aimsx]+)\)/.exec(pattern)?.[1]?.replace(/[amx]/g, '') ?? '';
  const source = pattern
    .replace(/\(\?[aimsx]+\)/, '')
    .replace(/\(\?s:\.([*+]\??)\)/g, '[^]$1')
    .replaceAll('\\A', '(?<![^])')
    .replaceAll('\\Z', '(?![^])');
  try {
    return [new RegExp(source, `gm${flags}`)];
  } catch {
    return [];
  }
}

export function readCoverageExclusions(file: string, project: ProjectFiles): RegExp[] {
  const [patterns] = readSettings(
    [
      ['report', 'exclude_lines'],
      ['report', 'exclude_also'],
    ],
    file,
    project,
  );
  return patterns.flatMap(compilePythonPattern);
}

/** As in coverage.py 7, a `*` stays within one name, except at the start of a pattern and as its last part. */
function compileOmitPattern(pattern: string): RegExp {
  const source = pattern
    .replace(/^\.\//, '')
    .replace(/^\*+\/?/, (start) => (start.endsWith('/') ? '**/' : '**/*'))
    .replace(/\/\*$/, '/**')
    .split(/(\*\*\/?|\*|\?)/)
    .map((part) => ({ '**/': '(.*/)?', '**': '.*', '*': '[^/]*', '?': '[^/]' })[part] ?? escapeRegExp(part))
    .join('');
  return new RegExp(`^${source}$`);
}

export function isOmittedFromCoverage(file: string, project: ProjectFiles): boolean {
  const [entries, folder] = readSettings(
    [
      ['run', 'omit'],
      ['report', 'omit'],
    ],
    file,
    project,
  );
  const patterns = entries.flatMap((entry) => entry.split(',')).map((pattern) => pattern.trim());
  return patterns.some((pattern) => compileOmitPattern(pattern).test(path.relative(folder, file)));
}
