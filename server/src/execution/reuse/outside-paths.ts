// Finds what a project's tests can load from outside the project: linked files and packages, and editable installs.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ProjectSnapshot } from '../isolation/isolated-copy';
import { type DiskItem, isWithin, toFileStamp } from '../isolation/list-disk';
import { digestPackageScan, scanFolders } from '../isolation/package-scan';
import { resolveRealPath, tryStat } from '../../workspace/files/disk-paths';

/** A link may lead to a folder of any size, and each run waits for its scan. */
const MAX_OUTSIDE_ENTRIES = 50_000;

const listEntries = (folder: string): string[] =>
  tryStat(folder, fs.statSync)?.isDirectory()
    ? fs.readdirSync(folder).map((name) => path.join(folder, name))
    : [];

function* listLinkTargets(items: Map<string, DiskItem>): Generator<string> {
  for (const item of items.values()) {
    if (item.kind === 'folder') yield* listLinkTargets(item.items);
    // A link that leaves the project has an absolute target.
    if (item.kind === 'link' && path.isAbsolute(item.target)) yield item.target;
  }
}

/** As `npm link` and `file:` dependencies make them. */
function listLinkedPackages(nodeModules: string): string[] {
  return listEntries(nodeModules)
    .flatMap((entry) => (path.basename(entry).startsWith('@') ? listEntries(entry) : entry))
    .filter((entry) => tryStat(entry)?.isSymbolicLink());
}

/** In the layouts of a virtual or conda environment. */
function listSitePackages(interpreter: string): string[] {
  const prefixes = [path.dirname(interpreter), path.dirname(path.dirname(interpreter))];
  return prefixes
    .flatMap((prefix) => [path.join(prefix, 'Lib'), ...listEntries(path.join(prefix, 'lib'))])
    .filter((folder) => /^(Lib|python|pypy)/.test(path.basename(folder)))
    .map((folder) => path.join(folder, 'site-packages'))
    .filter((folder) => tryStat(folder));
}

function listEditableInstalls(sitePackages: string): string[] {
  return listEntries(sitePackages).flatMap((entry) => {
    if (entry.endsWith('.pth'))
      return fs
        .readFileSync(entry, 'utf8')
        .split(/\r?\n/)
        .filter((line) => path.isAbsolute(line));
    const origin = path.join(entry, 'direct_url.json');
    if (!entry.endsWith('.dist-info') || !tryStat(origin)) return [];
    const { url, dir_info: folder } = JSON.parse(fs.readFileSync(origin, 'utf8')) as {
      url: string;
      dir_info?: { editable?: boolean };
    };
    return folder?.editable ? fileURLToPath(url) : [];
  });
}

/** Real paths, sorted. Throws if an installation's records cannot be read. */
function listOutsidePaths({ root, listing }: ProjectSnapshot, sitePackages: string[]): string[] {
  const inside = [root, ...listing.packages.map(({ source }) => source)];
  const targets = [
    ...listLinkTargets(listing.items),
    ...listing.packages.flatMap(({ location, source }) =>
      path.basename(location) === 'node_modules' ? listLinkedPackages(source) : [],
    ),
    ...sitePackages.flatMap(listEditableInstalls),
  ];
  return [...new Set(targets.map(resolveRealPath))]
    .filter((target) => !inside.some((folder) => isWithin(target, folder)))
    .sort();
}

/** Undefined if there is too much, or if it cannot be read. */
export function describeOutsidePaths(
  snapshot: ProjectSnapshot,
  interpreters: string[],
): unknown[] | undefined {
  try {
    const sitePackages = interpreters.flatMap(listSitePackages);
    const paths = listOutsidePaths(snapshot, sitePackages);
    const folders = paths.map((folder) => ({ location: folder, path: folder }));
    const request = { side: 'source', folders, stampFile: '', cache: snapshot.cache } as const;
    const scan = scanFolders(request, undefined, MAX_OUTSIDE_ENTRIES);
    // Installing or removing a package changes the stamp of site-packages itself.
    const stats = [...paths, ...sitePackages].map((file) => tryStat(file, fs.statSync));
    return scan && [digestPackageScan(scan), stats.map((each) => each && toFileStamp(each))];
  } catch {
    return undefined;
  }
}
