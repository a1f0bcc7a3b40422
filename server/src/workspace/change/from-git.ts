// Reads a change from git: the working tree or the index against HEAD, or the working tree against a merge base.
import type { Change, TreeEntry } from '../../model/change';
import { InputError } from '../../model/errors';
import { listParentFolders } from '../../model/project-files';
import { formatList } from '../../model/strings';
import type { ChangeSource } from '../../model/verification';
import { findDiskSpelling } from '../files/disk-spelling';
import { createDiskTree, readDiskEntry } from '../files/disk-tree';
import { GIT_FILE_MODES } from '../git/file-modes';
import type { Git } from '../git/git';
import {
  type GitEntry,
  type GitPathStatus,
  moveStatusBase,
  readGitStatus,
  toGitEntry,
} from '../git/git-status';
import { buildChange, isUnchanged } from './build-change';

export async function findMergeBase(git: Git, ref: string): Promise<string> {
  const commit = await git.readText([
    'rev-parse',
    '--verify',
    '--quiet',
    '--end-of-options',
    `${ref}^{commit}`,
  ]);
  if (!commit) throw new InputError(`git knows no branch or commit named ${ref}.`);
  const base = await git.readText(['merge-base', commit, 'HEAD']);
  if (base) return base;
  throw new InputError(
    `${ref} and HEAD have no common ancestor here. In a shallow clone, run \`git fetch --unshallow\`.`,
  );
}

function toTreeEntry(entry: GitEntry | undefined, blobs: Map<string, Buffer>): TreeEntry | undefined {
  if (!entry) return undefined;
  const bytes = blobs.get(entry.id);
  if (!bytes) return { kind: 'opaque' };
  return entry.mode === GIT_FILE_MODES.link
    ? { kind: 'link', target: bytes.toString() }
    : { kind: 'file', bytes, executable: entry.mode === GIT_FILE_MODES.executable };
}

function readWorkingTreeEntry(
  root: string,
  file: string,
  { diskMode, base }: GitPathStatus,
): TreeEntry | undefined {
  if ((diskMode ?? base?.mode) === GIT_FILE_MODES.submodule) return { kind: 'opaque' };
  // The files of a folder that has become a link count as deleted.
  const isLink = (folder: string): boolean => readDiskEntry(root, folder, 0)?.kind === 'link';
  if (listParentFolders(file).slice(0, -1).some(isLink)) return undefined;
  const entry = readDiskEntry(root, file);
  if (entry?.kind !== 'file') return entry;
  // Some file systems do not store links and modes, so git's mode takes precedence.
  if (diskMode === GIT_FILE_MODES.link) return { kind: 'link', target: entry.bytes.toString() };
  const mode = toGitEntry(diskMode)?.mode ?? (process.platform === 'win32' ? base?.mode : undefined);
  return mode ? { ...entry, executable: mode === GIT_FILE_MODES.executable } : entry;
}

export async function readChangeFromGit(
  git: Git,
  root: string,
  source: Exclude<ChangeSource, { kind: 'patch' }>,
): Promise<Change> {
  const { statusByPath, trackedFiles, unmergedFiles, hiddenFiles, absentFiles, droppedFiles, hasNoCommit } =
    await readGitStatus(git);
  const isStaged = source.kind === 'staged';
  if (isStaged && unmergedFiles.length > 0) {
    throw new InputError(
      `The index has unresolved conflicts in ${formatList(unmergedFiles)}. Resolve and stage them, or verify the working tree.`,
    );
  }
  if (source.kind === 'base') await moveStatusBase(git, statusByPath, await findMergeBase(git, source.ref));

  const entries = [
    ...[...statusByPath.values()].flatMap(({ base, index }) => (isStaged ? [base, index] : [base])),
    ...hiddenFiles.map((file) => statusByPath.get(file)?.index),
  ];
  const blobs = await git.readBlobs(
    entries.flatMap((entry) => (entry && entry.mode !== GIT_FILE_MODES.submodule ? entry.id : [])),
  );

  const readWorkingFile = (file: string, status: GitPathStatus): TreeEntry | undefined => {
    // After a rename that changes only the case, Windows and macOS still find the file by its old name.
    const isDeleted = status.base !== undefined && status.index === undefined;
    const spelling = isDeleted ? findDiskSpelling(root, file) : file;
    if (spelling !== file && statusByPath.has(spelling)) return undefined;
    return readWorkingTreeEntry(root, file, status);
  };

  const versions = [...statusByPath].flatMap(([file, status]) => {
    const { base, index } = status;
    const isSameSubmodule = index?.mode === GIT_FILE_MODES.submodule && index.id === base?.id;
    if (isStaged && isSameSubmodule) return [];
    return {
      path: file,
      before: toTreeEntry(base, blobs),
      after: isStaged ? toTreeEntry(index, blobs) : readWorkingFile(file, status),
    };
  });
  const change = buildChange(createDiskTree(root, trackedFiles), versions);
  const hiddenEdits = [...hiddenFiles, ...droppedFiles]
    .map((file) => [file, toTreeEntry(statusByPath.get(file)?.index, blobs)] as const)
    .filter(
      ([file, before]) => !isUnchanged({ path: file, before, after: change.candidate.readEntry(file) }),
    );
  return { ...change, hiddenEdits: new Map(hiddenEdits), absentFiles, hasNoCommit };
}
