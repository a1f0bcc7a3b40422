// Locates a project, and reads the change to verify from its working tree, its index, a branch or a patch.
import fs from 'node:fs';
import path from 'node:path';
import { advice } from '../../model/advice';
import type { Change } from '../../model/change';
import { InputError } from '../../model/errors';
import type { SetupProblem } from '../../model/setup-problem';
import type { ChangeSource } from '../../model/verification';
import { Git } from '../git/git';
import { checkGitVersion } from '../git/git-version';
import { readChangeFromGit } from './from-git';
import { readChangeFromPatch } from './from-patch';
import { listProjectFiles } from '../files/list-files';
import { createDiskTree } from '../files/disk-tree';

export interface ProjectLocation {
  /** Absolute, with links resolved. */
  root: string;
  /** The folder that was asked for, relative to the root. */
  folder: string;
  git: Git | undefined;
}

/** Runs both git commands at once, so that the version check does not delay the start. */
async function findRepositoryWithSupportedGit(
  folder: string,
  signal: AbortSignal,
): Promise<Git | SetupProblem> {
  const [git, versionProblem] = await Promise.all([
    Git.find(folder, signal),
    checkGitVersion(folder, signal),
  ]);
  return versionProblem ?? git;
}

export async function locateProject(
  requestedFolder: string,
  needsGit: boolean,
  signal: AbortSignal,
): Promise<ProjectLocation> {
  if (!fs.statSync(requestedFolder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`${requestedFolder} is not a folder.`);
  }
  const absolute = fs.realpathSync.native(requestedFolder);
  // For a patch git only lists files, which any version can do.
  const git = await (needsGit
    ? findRepositoryWithSupportedGit(absolute, signal)
    : Git.find(absolute, signal));
  if (!(git instanceof Git)) {
    if (needsGit) throw new InputError(git.text + advice.usePatch, git.fix);
    return { root: absolute, folder: '.', git: undefined };
  }
  const root = fs.realpathSync.native(git.root);
  return { root, folder: path.relative(root, absolute).replaceAll(path.sep, '/') || '.', git };
}

/** Finds the repository that holds `folder`, for a host that takes no patch and so cannot work without git. */
export async function requireGitRepository(
  folder: string,
  signal = new AbortController().signal,
): Promise<Git> {
  const git = await findRepositoryWithSupportedGit(folder, signal);
  if (!(git instanceof Git)) throw new InputError(git.text, git.fix);
  return new Git(fs.realpathSync.native(git.root), signal);
}

export async function readChange(
  { root, folder, git }: ProjectLocation,
  source: ChangeSource,
): Promise<Change> {
  if (source.kind === 'patch') {
    const disk = createDiskTree(root, await listProjectFiles(root, git));
    return readChangeFromPatch(disk, folder, source.name, source.content);
  }
  if (!git) throw new InputError(`${root} is not in a git repository.`);
  return readChangeFromGit(git, root, source);
}
