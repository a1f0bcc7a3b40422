// Finds the files that a run took from the user's own folder in place of the isolated copy, where the two differ.
import type { ProjectTree, TreeEntry } from '../../../model/change';
import type { TestRun } from '../../../model/run';
import { formatList } from '../../../model/strings';
import { isUnchanged } from '../../../workspace/change/build-change';
import { readDiskEntry } from '../../../workspace/files/disk-tree';

/** `tree` is the version that the runs were meant to test. */
export function findDifferingOriginals(runs: TestRun[], { root, overlay }: ProjectTree): string[] {
  const files = runs
    .flatMap((run) => run.fileAccesses)
    .flatMap(({ file, place }) => (place === 'original' ? file : []));
  const differs = (file: string, entry: TreeEntry | undefined): boolean =>
    entry?.kind !== 'opaque' && !isUnchanged({ path: file, before: readDiskEntry(root, file), after: entry });
  return [...new Set(files)].filter((file) => overlay.has(file) && differs(file, overlay.get(file)));
}

export function describeOriginalFiles(files: string[]): string {
  return `Tests took ${formatList(files)} from your working tree and not from the isolated copy, and the two differ. Remove the absolute path that leads there, or verify the working tree.`;
}
