// Reads the patterns for lines that a project's coverage.py settings exclude from coverage.
import path from 'node:path/posix';
import { parse } from 'smol-toml';
import { type ProjectFiles, listParentFolders } from '../../../model/project-files';
import { parseIni } from './ini';

const EXCLUSION_KEYS = ['exclude_lines', 'exclude_also'];

function parseIniExclusions(text: string, section: string): string[] {
  const values = parseIni(text)[section];
  return EXCLUSION_KEYS.flatMap((key) => values?.[key]?.split('\n') ?? []);
}

function parseTomlExclusions(text: string): string[] {
  try {
    const { tool } = parse(text) as { tool?: { coverage?: { report?: Record<string, unknown> } } };
    return EXCLUSION_KEYS.flatMap((key) => tool?.coverage?.report?.[key]).filter(
      (pattern) => typeof pattern === 'string',
    );
  } catch {
    return [];
  }
}

/** The settings files, in the order in which coverage.py tries them. */
const COVERAGE_CONFIG_FILES: [string, (text: string) => string[]][] = [
  ['.coveragerc', (text) => parseIniExclusions(text, 'report')],
  ['setup.cfg', (text) => parseIniExclusions(text, 'coverage:report')],
  ['tox.ini', (text) => parseIniExclusions(text, 'coverage:report')],
  ['pyproject.toml', parseTomlExclusions],
];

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
  for (const folder of listParentFolders(file)) {
    for (const [name, parseExclusions] of COVERAGE_CONFIG_FILES) {
      const text = project.readText(path.join(folder, name));
      const patterns = text?.includes('exclude_') ? parseExclusions(text) : [];
      if (patterns.length > 0) return patterns.filter(Boolean).flatMap(compilePythonPattern);
    }
  }
  return [];
}
