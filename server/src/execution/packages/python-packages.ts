// Finds the packages that a project's Python has installed.
import path from 'node:path/posix';
import { satisfies, validRange } from '@renovatebot/pep440';
import semver from 'semver';
import { resolveDistPath } from '../../dist-path';
import { normalizePackageName } from '../../languages/manifests/python-requirements';
import { listParentFolders } from '../../model/project-files';
import { takeLastLines } from '../../model/strings';
import { runProgram } from '../process/run-program';
import type { InstalledPackage, ManifestContext, PackageManager } from './package-manager';

type ListedPackage = InstalledPackage & { name: string | null };

const COMMAND_BY_LOCK_FILE = {
  'uv.lock': ['uv', 'sync', '--all-extras', '--all-groups'],
  'poetry.lock': ['poetry', 'install'],
  'pdm.lock': ['pdm', 'install'],
  'Pipfile.lock': ['pipenv', 'install', '--dev'],
};

async function listPackages(
  withModules: boolean,
  { python, tree, signal }: ManifestContext,
): Promise<ListedPackage[]> {
  if (!python) return [];
  const args = ['-B', resolveDistPath('runtime/python/list_packages.py')];
  const input = JSON.stringify({ withModules });
  const { exitCode, stdout } = await runProgram(python, args, { cwd: tree.root, signal, input });
  return exitCode === 0 ? (JSON.parse(takeLastLines(stdout.toString(), 1)) as ListedPackage[]) : [];
}

export const pythonPackages: PackageManager = {
  async findInstalled(dependencies, context) {
    const packages = await listPackages(
      dependencies.some(({ role }) => role !== 'locked'),
      context,
    );
    // Of two copies, Python loads the one that is first on its path.
    return ({ name }) =>
      packages.filter((other) => normalizePackageName(other.name ?? '') === name).slice(0, 1);
  },
  satisfies(version, range) {
    if (range === '' || range === '*') return true;
    // Poetry has npm's carets and tildes, and takes a bare version as exact.
    if (/^(\^|~\d)/.test(range))
      return semver.satisfies(semver.coerce(version) ?? '', range.replaceAll(',', ' '));
    const specifiers = range.replace(/^(?=\d)/, '==');
    return validRange(specifiers) ? satisfies(version, specifiers, { prereleases: true }) : undefined;
  },
  buildInstallCommand(dependencies, { file, tree, python = 'python' }) {
    const pip = [python, '-m', 'pip', 'install'];
    if (/\.(txt|in)$/.test(file)) return [...pip, '-r', path.basename(file)];
    const [, command] =
      Object.entries(COMMAND_BY_LOCK_FILE).find(([lockFile]) =>
        listParentFolders(file).some((folder) => tree.exists(path.join(folder, lockFile))),
      ) ?? [];
    return (
      command ?? [
        ...pip,
        ...dependencies.map(({ name, range }) => name + range.replace(/^[\^~](?=\d)/, '~=')),
      ]
    );
  },
  getModuleName: (specifier) => specifier.split('.')[0] ?? specifier,
};
