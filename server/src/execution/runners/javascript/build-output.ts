// Finds the built and installed copies of JavaScript and TypeScript files, which tests may load in place of the source.
import fs from 'node:fs';
import path from 'node:path/posix';
import { HIT_PLACEHOLDER } from '../../../languages/javascript/analysis/probe-placement';
import { detectLanguage } from '../../../languages/detect-language';
import type { ProjectTree } from '../../../model/change';
import { listParentFolders } from '../../../model/project-files';
import type { ProbePlacement } from '../../../model/statement';
import { escapeRegExp } from '../../../model/strings';
import { readPackageJson, findPackageFolder } from '../../../languages/javascript/project/package-json';
import { BUILD_OUTPUT_FOLDERS, isToolingCode } from '../../../workspace/files/path-patterns';
import type { BuildSupport } from '../toolchain';

const isJavaScript = (file: string): boolean => detectLanguage(file) === 'javascript';
const stripExtension = (file: string): string => file.replace(/\.[^./]*$/, '');

/** How many parts two paths share at their ends, whatever their extensions. */
function countSharedEnd(first: string, second: string): number {
  const [a = [], b = []] = [first, second].map((file) => stripExtension(file).split('/').reverse());
  const index = a.findIndex((part, position) => part !== b[position]);
  return index < 0 ? a.length : index;
}

/** test/a.test.ts may be built as dist/test/a.test.js or dist/a.test.js. A built file stands for one source only. */
function findOrigins(builtFiles: string[], files: string[]): string[] {
  const unmatched = new Set(files.filter(isJavaScript));
  return builtFiles.flatMap((built) => {
    const [origin] = [...unmatched]
      .filter((file) => countSharedEnd(file, built) > 0)
      .sort((a, b) => countSharedEnd(b, built) - countSharedEnd(a, built));
    return origin !== undefined && unmatched.delete(origin) ? origin : [];
  });
}

function listBuiltFiles(packageFolder: string, tree: ProjectTree, tracked: Set<string>): string[] {
  return BUILD_OUTPUT_FOLDERS.map((name) => path.join(packageFolder, name))
    .filter((output) => fs.statSync(path.join(tree.root, output), { throwIfNoEntry: false })?.isDirectory())
    .flatMap((output) =>
      fs
        .readdirSync(path.join(tree.root, output), { recursive: true, encoding: 'utf8' })
        .map((name) => `${output}/${name.replaceAll('\\', '/')}`),
    )
    .filter((file) => /\.[cm]?js$/.test(file) && !tracked.has(file) && !file.includes('/node_modules/'));
}

function findBuiltCopies(files: string[], tree: ProjectTree): Map<string, string[]> {
  const sources = files.filter(isJavaScript);
  if (sources.length === 0) return new Map();
  const tracked = new Set(tree.paths);
  const builtFilesByPackage = new Map<string, string[]>();

  const findCopies = (file: string): string[] => {
    const packageFolder = findPackageFolder(file, tree);
    const builtFiles = builtFilesByPackage.get(packageFolder) ?? listBuiltFiles(packageFolder, tree, tracked);
    builtFilesByPackage.set(packageFolder, builtFiles);

    const pathInPackage = path.relative(packageFolder, file);
    const suffix = `/${stripExtension(pathInPackage).replace(/^(src|source|lib)\//, '')}`;
    const copies = builtFiles.filter((built) => stripExtension(built).endsWith(suffix));
    const sibling = `${stripExtension(file)}.js`;
    if (/\.tsx?$/.test(file) && tree.exists(sibling) && !tracked.has(sibling)) copies.push(sibling);
    if (copies.length > 0 || isToolingCode(pathInPackage) || pathInPackage.startsWith('bin/')) return copies;

    // A source that has no built file of its own is taken to be in the bundles that package.json names.
    const manifest = JSON.stringify(readPackageJson(packageFolder, tree));
    return builtFiles.filter((built) => manifest.includes(path.relative(packageFolder, built)));
  };
  return new Map(sources.map((file) => [file, findCopies(file)]));
}

function placeLoadProbe(builtText: string): ProbePlacement {
  const span = { start: builtText.length, end: Infinity };
  return { kind: 'text', wraps: [{ span, before: `\n;${HIT_PLACEHOLDER};`, after: '', depth: 0 }] };
}

/** A local package that was installed by copying does not lead to the isolated copy, as a link would. */
function findStaleInstalledCopy(file: string, tree: ProjectTree): string | undefined {
  if (!isJavaScript(file)) return undefined;
  const packageFolder = findPackageFolder(file, tree);
  const { name } = readPackageJson(packageFolder, tree);
  if (!name || packageFolder === '.') return undefined;
  const localDependency = new RegExp(`"${escapeRegExp(name)}"\\s*:\\s*"(file:|workspace:|\\*)|"workspaces"`);
  const isStale = (copy: string): boolean =>
    tree.exists(copy) &&
    fs.realpathSync(path.join(tree.root, copy)).includes('node_modules') &&
    tree.readText(copy) !== tree.readText(file);
  return tree.paths
    .filter(
      (other) => path.basename(other) === 'package.json' && localDependency.test(tree.readText(other) ?? ''),
    )
    .flatMap(listParentFolders)
    .map((folder) => path.join(folder, 'node_modules', name, path.relative(packageFolder, file)))
    .find(isStale);
}

export const javascriptBuilds: BuildSupport = {
  findOrigins,
  findBuiltCopies,
  placeLoadProbe,
  findStaleInstalledCopy,
};
