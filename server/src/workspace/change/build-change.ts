// Builds a change, with its base and candidate trees, from the two versions of each file that may differ.
import { isBinary } from '../../languages/shared/syntax/source-encoding';
import type { Change, TreeEntry, ProjectTree } from '../../model/change';
import { detectRenames } from './detect-renames';

export interface FileVersions {
  path: string;
  before: TreeEntry | undefined;
  after: TreeEntry | undefined;
}

/** A file that differs only in its line endings counts as unchanged. */
export function isUnchanged({ before, after }: FileVersions): boolean {
  if (before?.kind === 'link' && after?.kind === 'link') return before.target === after.target;
  if (before?.kind !== 'file' || after?.kind !== 'file') return !before && !after;
  if (before.executable !== after.executable) return false;
  if (before.bytes.equals(after.bytes)) return true;
  const normalize = (bytes: Buffer): string => bytes.toString('latin1').replaceAll('\r\n', '\n');
  return !isBinary(before.bytes) && normalize(before.bytes) === normalize(after.bytes);
}

/** `versions` must cover all the paths at which the base, the candidate and the disk may differ. */
export function buildChange(disk: ProjectTree, versions: FileVersions[]): Change {
  const candidate = disk.withEdits(versions.map(({ path, after }) => [path, after] as const));
  const changed = versions.filter((file) => !isUnchanged(file)).sort((a, b) => (a.path < b.path ? -1 : 1));
  return {
    candidate,
    base: candidate.withEdits(changed.map(({ path, before }) => [path, before] as const)),
    files: detectRenames(changed.map((file) => ({ ...file, basePath: file.path }))),
  };
}
