// Resolves the path aliases of tsconfig.json and jsconfig.json, and the `imports` of package.json, in a version of the
// project that need not be on disk.
import path from 'node:path/posix';
import { parse } from 'jsonc-parser';
import { isInsideFolder, type ProjectFiles, listParentFolders } from '../../../model/project-files';
import { listTargets } from './package-json';

interface TsconfigPathOptions {
  extends?: unknown;
  compilerOptions?: { baseUrl?: string; paths?: Record<string, string[]> };
}

const CONFIG_NAMES = ['tsconfig.json', 'tsconfig.app.json', 'jsconfig.json', 'package.json'];
const CONFIG_FILE = /(^|\/)([jt]sconfig[^/]*|package)\.json$/;
const MAX_EXTENDS_DEPTH = 5;

/** Applies one entry of `paths`. The result is empty if `specifier` does not match `pattern`. */
export function applyPathMapping(specifier: string, pattern: string, targets: string[]): string[] {
  const [prefix = '', suffix] = pattern.split('*');
  const matches =
    suffix === undefined ? specifier === prefix : specifier.startsWith(prefix) && specifier.endsWith(suffix);
  if (!matches) return [];
  const wildcardText = specifier.slice(prefix.length, specifier.length - (suffix?.length ?? 0));
  return [targets].flat().map((target) => target.replace('*', () => wildcardText));
}

/** The `imports` of a package.json are given as `paths`. */
function readTsconfig(file: string, project: ProjectFiles): TsconfigPathOptions | null | undefined {
  const config = parse(project.readText(file) ?? '{}') as (TsconfigPathOptions & { imports?: object }) | null;
  if (path.basename(file) !== 'package.json') return config;
  const entries = Object.entries(config?.imports ?? {}).map(
    ([name, target]) => [name, listTargets(target).filter((each) => each.startsWith('./'))] as const,
  );
  return { compilerOptions: { paths: Object.fromEntries(entries) } };
}

function resolveWithTsconfig(file: string, specifier: string, project: ProjectFiles, depth = 0): string[] {
  const config = readTsconfig(file, project);
  const { baseUrl, paths } = config?.compilerOptions ?? {};
  const baseFolder = path.join(file, '..', baseUrl ?? '.');
  const locations = Object.entries(paths ?? {})
    .flatMap(([pattern, targets]) => applyPathMapping(specifier, pattern, targets))
    .map((target) => path.join(baseFolder, target));
  if (baseUrl !== undefined) locations.push(path.join(baseFolder, specifier));
  if (depth >= MAX_EXTENDS_DEPTH) return locations;

  const inherited = [config?.extends]
    .flat()
    .filter((parent): parent is string => typeof parent === 'string' && parent.startsWith('.'))
    .map((parent) => path.join(file, '..', parent.replace(/(\.json)?$/, '.json')))
    .flatMap((parent) => resolveWithTsconfig(parent, specifier, project, depth + 1));
  return [...locations, ...inherited];
}

/** Lists the paths that `specifier` may stand for, by the settings of every folder above `importer`. */
export function resolvePathAlias(specifier: string, importer: string, project: ProjectFiles): string[] {
  return listParentFolders(importer)
    .flatMap((folder) => CONFIG_NAMES.map((name) => path.join(folder, name)))
    .filter((file) => project.exists(file))
    .flatMap((file) => resolveWithTsconfig(file, specifier, project));
}

/** Lists the aliases, without their wildcards, by which settings outside `folder` lead into it. */
export function listAliasesInto(folder: string, project: ProjectFiles): string[] {
  const configs = project.paths.filter((file) => CONFIG_FILE.test(file) && !isInsideFolder(file, folder));
  return configs.flatMap((file) => {
    const { baseUrl = '.', paths = {} } = readTsconfig(file, project)?.compilerOptions ?? {};
    const leadsInside = (target: string): boolean =>
      isInsideFolder(`${path.join(file, '..', baseUrl, target)}/`, folder);
    return Object.entries(paths).flatMap(([pattern, targets]) => {
      // `"@acme/*": ["packages/*/src"]` names each package by its folder.
      const name = path.basename(folder);
      const expanded = [targets].flat().map((target) => target.replace('*', () => name));
      if ([targets].flat().some(leadsInside)) return pattern.replace(/\/?\*$/, '') || [];
      return expanded.some(leadsInside) ? pattern.replace('*', () => name) : [];
    });
  });
}
