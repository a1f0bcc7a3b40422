// Guesses a bundler's aliases from the text of its settings, which are code and are not run.
import path from 'node:path/posix';
import { listParentFolders, type ProjectFiles } from '../../../model/project-files';

interface BundlerAlias {
  /** The folder of the settings. */
  folder: string;
  name: string;
  target: string;
}

const SETTINGS_FILE = /\.config\.[cm]?[jt]s$/;
/** `'@': resolve(__dirname, 'src', 'ui')`, or `find: '@', replacement: './src'`. Captures the name and the strings. */
const ALIAS_ENTRY =
  /(?:\bfind:\s*)?['"]?([\w@~#$/*-]+)['"]?(?:,\s*replacement)?:\s*(?:[\w$.]+\(|new |[\w$.]+,\s*)*((?:['"][^'"\n]+['"](?:,\s*(?=['"][^'"\n]+['"]\s*[,)]))?)+)/g;

const aliasCache = new WeakMap<ProjectFiles, BundlerAlias[]>();

function readAliases(file: string, project: ProjectFiles): BundlerAlias[] {
  const text = /\balias\b[^]*/.exec(project.readText(file) ?? '')?.[0] ?? '';
  const folder = path.dirname(file);
  return [...text.matchAll(ALIAS_ENTRY)].map(([, name = '', strings = '']) => ({
    folder,
    name: name.replace(/\/\*?$/, ''),
    target: path.join(folder, ...strings.replace(/['"*]/g, '').split(/,\s*/)),
  }));
}

/** Lists the paths that `specifier` may stand for, by the settings of every folder above `importer`. */
export function guessAliasedPaths(specifier: string, importer: string, project: ProjectFiles): string[] {
  const aliases =
    aliasCache.get(project) ??
    project.paths.filter((file) => SETTINGS_FILE.test(file)).flatMap((file) => readAliases(file, project));
  aliasCache.set(project, aliases);
  const folders = listParentFolders(importer);
  return aliases
    .filter(({ folder, name }) => folders.includes(folder) && `${specifier}/`.startsWith(`${name}/`))
    .map(({ name, target }) => path.join(target, specifier.slice(name.length)));
}
