// Summarizes what a result depends on and git does not show: packages, git-ignored and linked files, and PATH.
import { createHash } from 'node:crypto';
import path from 'node:path/posix';
import type { ProjectSnapshot } from '../../execution/isolation/isolated-copy';
import type { DiskItem } from '../../execution/isolation/list-disk';
import { digestPackageScan } from '../../execution/isolation/package-scan';
import { describeOutsidePaths } from '../../execution/reuse/outside-paths';
import { detectLanguage } from '../../languages/detect-language';
import type { VerificationSnapshot } from '../verify/verification-snapshot';

/** Where the suite found what it used. */
export interface UsedPaths {
  ignoredFiles: ReadonlySet<string>;
  folders: ReadonlySet<string>;
  interpreters: string[];
}

/** Libraries read these, and only what the project's own code reads is among the used files. */
const LOCAL_SETTINGS = /^\.env(\.|$)/;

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

/** If a part cannot be described, the digest is random, and so equals no other. */
export async function digestEnvironment(snapshot: ProjectSnapshot, used: UsedPaths): Promise<string> {
  const parts = [
    [...describeFiles(snapshot.listing.items, '.', used)].sort(),
    digestPackageScan(await snapshot.packageScan),
    describeOutsidePaths(snapshot, used.interpreters) ?? Math.random(),
    process.env.PATH,
  ];
  return createHash('sha1').update(JSON.stringify(parts)).digest('hex');
}
