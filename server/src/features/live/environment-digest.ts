// Summarizes what a result depends on and git does not show: packages, git-ignored and linked files, and PATH.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path/posix';
import type { ProjectSnapshot } from '../../execution/isolation/isolated-copy';
import { type DiskItem, toFileStamp } from '../../execution/isolation/list-disk';
import { digestPackageScan, scanFolders } from '../../execution/isolation/package-scan';
import { detectLanguage } from '../../languages/detect-language';
import { tryStat } from '../../workspace/files/disk-paths';
import type { VerificationSnapshot } from '../verify/verification-snapshot';
import { listOutsidePaths, listSitePackages } from './outside-paths';

/** Where the suite found what it used. */
export interface UsedPaths {
  ignoredFiles: ReadonlySet<string>;
  folders: ReadonlySet<string>;
  interpreters: string[];
}

/** Libraries read these, and only what the project's own code reads is among the used files. */
const LOCAL_SETTINGS = /^\.env(\.|$)/;

/** A link may lead to a folder of any size, and each run waits for its scan. */
const MAX_OUTSIDE_ENTRIES = 50_000;

export function toUsedPaths(usedFiles: string[], { project, suites }: VerificationSnapshot): UsedPaths {
  return {
    ignoredFiles: new Set(usedFiles.filter((file) => !project.isListed(file))),
    folders: new Set(usedFiles.map((file) => path.dirname(file))),
    interpreters: suites.flatMap(({ interpreter }) => interpreter ?? []),
  };
}

function* describeFiles(items: Map<string, DiskItem>, folder: string, used: UsedPaths): Generator<string> {
  for (const [name, item] of items) {
    const file = path.join(folder, name);
    if (item.kind === 'folder') {
      yield* describeFiles(item.items, file, used);
    } else if (item.kind === 'copy' && (used.ignoredFiles.has(file) || LOCAL_SETTINGS.test(name))) {
      // A file that is too new to have a stamp equals no other.
      yield `${file} ${item.stamp ?? Math.random()}`;
    } else if (used.folders.has(folder) && detectLanguage(name)) {
      // The suite would load a new file such as local_settings.py or conftest.py, even if git ignores it.
      yield file;
    }
  }
}

/** Undefined if there is too much, or if it cannot be read. */
function describeOutside(snapshot: ProjectSnapshot, { interpreters }: UsedPaths): unknown[] | undefined {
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

/** If a part cannot be described, the digest is random, and so equals no other. */
export async function digestEnvironment(snapshot: ProjectSnapshot, used: UsedPaths): Promise<string> {
  const parts = [
    [...describeFiles(snapshot.listing.items, '.', used)].sort(),
    digestPackageScan(await snapshot.packageScan),
    describeOutside(snapshot, used) ?? Math.random(),
    process.env.PATH,
  ];
  return createHash('sha1').update(JSON.stringify(parts)).digest('hex');
}
