// Finds the packages that a project's Python has installed.
import path from 'node:path/posix';
import { satisfies, validRange } from '@renovatebot/pep440';
import { resolveDistPath } from '../../dist-path';
import { CONSTRAINTS_FILE, parseRequirement } from '../../languages/manifests/python-requirements';
import { mayProvideModule } from '../../languages/python/project/distribution-names';
import type { Dependency } from '../../model/manifest-diff';
import { listParentFolders } from '../../model/project-files';
import { takeLastLines } from '../../model/strings';
import { runProgram } from '../process/run-program';
import type { ManifestContext, PackageManager } from './package-manager';

/** What list_packages.py prints. Only the packages that were asked for have more than a version. */
interface PackageListing {
  packages: Partial<
    Record<string, { version: string; modules?: string[]; extras?: Partial<Record<string, string[]>> }>
  >;
  falseMarkers: string[];
}

const COMMAND_BY_LOCK_FILE = {
  'uv.lock': ['uv', 'sync', '--all-extras', '--all-groups'],
  'poetry.lock': ['poetry', 'install', '--all-extras'],
  'pdm.lock': ['pdm', 'install'],
  'Pipfile.lock': ['pipenv', 'install', '--dev'],
};

async function listPackages(
  dependencies: Dependency[],
  { python, tree, signal }: ManifestContext,
): Promise<PackageListing> {
  const empty = { packages: {}, falseMarkers: [] };
  if (!python) return empty;
  const args = ['-B', resolveDistPath('runtime/python/list_packages.py')];
  const input = JSON.stringify({
    names: dependencies.map(({ name }) => name),
    markers: dependencies.flatMap(({ marker }) => marker ?? []),
  });
  const { exitCode, stdout } = await runProgram(python, args, { cwd: tree.root, signal, input });
  return exitCode === 0 ? (JSON.parse(takeLastLines(stdout.toString(), 1)) as PackageListing) : empty;
}

/** Poetry has npm's carets and tildes, and takes a bare version as exact. */
function toSpecifier(constraint: string): string {
  const [, sign, version = ''] = /^([\^~]?)\s*(\d.*)/.exec(constraint) ?? [];
  if (sign === undefined) return constraint === '*' ? '' : constraint;
  if (sign === '') return `==${version}`;
  const parts = version.split('.').map((part) => parseInt(part));
  if (sign === '~') return `~=${version}${parts.length < 3 ? '.0' : ''}`;
  const fixed = parts.findIndex((part, index) => part > 0 || index === parts.length - 1);
  return `>=${version},<${[...parts.slice(0, fixed), (parts[fixed] ?? 0) + 1].join('.')}`;
}

const toSpecifiers = (range: string): string =>
  range
    .split(',')
    .map((constraint) => toSpecifier(constraint.trim()))
    .join(',');

function satisfiesRange(version: string, range: string): boolean | undefined {
  const alternatives = range.split('||').map(toSpecifiers);
  if (alternatives.includes('')) return true;
  return alternatives.every((specifiers) => validRange(specifiers))
    ? alternatives.some((specifiers) => satisfies(version, specifiers, { prereleases: true }))
    : undefined;
}

function formatRequirement({ name, extras = [], range }: Dependency): string {
  return (
    name + (extras.length > 0 ? `[${extras.join(',')}]` : '') + toSpecifiers(range.split('||').at(-1) ?? '')
  );
}

export const pythonPackages: PackageManager = {
  async readInstallation(dependencies, context) {
    const { packages, falseMarkers } = await listPackages(dependencies, context);
    const isInstalled = (requirement: string): boolean => {
      const { name = '', range = '' } = parseRequirement(requirement) ?? {};
      const version = packages[name]?.version;
      return version !== undefined && satisfiesRange(version, range) === true;
    };
    return {
      findCopies({ name, extras = [] }) {
        const copy = packages[name];
        // Installers pass over an extra that the package does not have.
        const missingExtras = extras.filter((extra) => copy?.extras?.[extra]?.every(isInstalled) === false);
        return copy ? [{ version: copy.version, missingExtras }] : [];
      },
      listModules: ({ name }) => packages[name]?.modules,
      appliesHere: ({ marker }) => !marker || !falseMarkers.includes(marker),
    };
  },
  satisfies: satisfiesRange,
  buildInstallCommand(dependencies, { file, tree, python = 'python' }) {
    const pip = [python, '-m', 'pip', 'install'];
    const byName = [...pip, ...dependencies.map(formatRequirement)];
    if (CONSTRAINTS_FILE.test(file)) return byName;
    if (/\.(txt|in)$/.test(file)) return [...pip, '-r', path.basename(file)];
    const [, command = byName] =
      Object.entries(COMMAND_BY_LOCK_FILE).find(([lockFile]) =>
        listParentFolders(file).some((folder) => tree.exists(path.join(folder, lockFile))),
      ) ?? [];
    return command;
  },
  getModuleName: (specifier) => specifier.split('.')[0] ?? specifier,
  mayProvide: mayProvideModule,
};
