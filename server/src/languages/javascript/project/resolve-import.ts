// Resolves a JavaScript import to a file in one version of the project, which need not be on disk.
import path from 'node:path/posix';
import type { ProjectFiles } from '../../../model/project-files';
import type { ImportRequest } from '../../shared/imports/module-import';
import { isTypeScript } from '../definition';
import { resolvePathAlias } from './path-aliases';

const EXTENSIONS = [
  '.ts',
  '.tsx',
  '.js',
  '.jsx',
  '.mts',
  '.cts',
  '.mjs',
  '.cjs',
  '.json',
  '.d.ts',
  '.vue',
  '.svelte',
  '.node',
];

export const isRelativeSpecifier = (specifier: string): boolean => /^\.\.?(\/|$)/.test(specifier);

/** `like` shows whether imports have extensions, and whether those are TypeScript's own. */
export function buildRelativeSpecifier(file: string, importer: string, like: string): string {
  const relative = path.relative(path.dirname(`/${importer}`), `/${file}`).replace(/^(?!\.\.\/)/, './');
  if (!/\.[cm]?[jt]sx?$/.test(like) && !/\.[cm][jt]s$/.test(file))
    return relative.replace(/(\/index)?\.[jt]sx?$/, '');
  return isTypeScript(like) ? relative : relative.replace(/\.([cm]?)tsx?$/, '.$1js');
}

/** Lists the paths that an import names, before extensions and index files are tried. */
export function listModuleLocations(specifier: string, importer: string, project: ProjectFiles): string[] {
  const name = specifier.replace(/(?<=.)[?#].*$/, '');
  const locations = isRelativeSpecifier(name)
    ? [path.join(importer, '..', name)]
    : resolvePathAlias(name, importer, project);
  return locations.map((location) => location.replace(/\/$/, ''));
}

/** Accepts whatever Node, TypeScript or a bundler accepts, since any of them may load the importer. */
export function resolveImport(
  { specifier }: ImportRequest,
  importer: string,
  project: ProjectFiles,
): string[] {
  const candidates = listModuleLocations(specifier, importer, project).flatMap((location) => {
    const source = location.replace(/\.[cm]?jsx?$/, '');
    const index = path.join(location, 'index');
    const extended = [source, location, index].flatMap((stem) =>
      EXTENSIONS.map((extension) => stem + extension),
    );
    return [location, ...extended, path.join(location, 'package.json')];
  });
  return candidates.filter((file) => project.exists(file)).slice(0, 1);
}
