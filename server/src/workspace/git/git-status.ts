// Asks git at which paths a base commit, the index and the working tree may differ.
import fs from 'node:fs';
import path from 'node:path';
import { excludeToolOutput } from '../files/list-files';
import { GIT_FILE_MODES } from './file-modes';
import type { Git } from './git';

/** What git stores at a path: a file mode and an object id. */
export interface GitEntry {
  mode: string;
  id: string;
}

export interface GitPathStatus {
  base: GitEntry | undefined;
  index: GitEntry | undefined;
  /** The mode that git would give the file on disk, if git reported one. */
  diskMode?: string;
}

export interface GitStatus {
  /** Has every path that may differ, and some that do not. */
  statusByPath: Map<string, GitPathStatus>;
  trackedFiles: string[];
  unmergedFiles: string[];
  /** The files marked assume-unchanged or skip-worktree that are on disk, and those that are not. */
  hiddenFiles: string[];
  absentFiles: string[];
  /** The files that were removed from the index, and that are gone or now ignored. */
  droppedFiles: string[];
  hasNoCommit: boolean;
}

/** git reports a mode of zeros for a file that does not exist. */
export function toGitEntry(mode = '', id = ''): GitEntry | undefined {
  return /^0*$/.test(mode) ? undefined : { mode, id };
}

/** Reads the status with HEAD as the base. */
export async function readGitStatus(git: Git): Promise<GitStatus> {
  const [statusLines, indexLines] = await Promise.all([
    git.readFields([
      'status',
      '--porcelain=v2',
      '-z',
      '--branch',
      '--no-ahead-behind',
      '--untracked-files=all',
      '--no-renames',
      '--ignore-submodules=untracked',
    ]),
    git.readFields(['ls-files', '-z', '-v', '--stage']),
  ]);
  const statusByPath = new Map<string, GitPathStatus>();
  const trackedFiles = new Set<string>();
  const unmergedFiles: string[] = [];
  const hiddenFiles: string[] = [];
  const absentFiles: string[] = [];

  for (const line of indexLines) {
    const file = line.slice(line.indexOf('\t') + 1);
    if (line.startsWith('H') || line.startsWith('M')) {
      trackedFiles.add(file);
    } else if (fs.existsSync(path.join(git.root, file))) {
      // git does not report edits to a file marked assume-unchanged or skip-worktree, but the tests see them.
      const [, mode, id] = line.split(' ');
      statusByPath.set(file, { base: toGitEntry(mode, id), index: toGitEntry(mode, id), diskMode: mode });
      hiddenFiles.push(file);
    } else {
      absentFiles.push(file);
    }
  }
  // A line starts with `1` for a changed file, `u` for an unmerged file, and `?` for an untracked file.
  for (const line of statusLines) {
    const words = line.split(' ');
    if (words[0] === '1') {
      const [, , , headMode, indexMode, diskMode, headId, indexId] = words;
      statusByPath.set(words.slice(8).join(' '), {
        base: toGitEntry(headMode, headId),
        index: toGitEntry(indexMode, indexId),
        diskMode,
      });
    } else if (words[0] === 'u') {
      const [, , , , oursMode, , diskMode, , oursId] = words;
      const file = words.slice(10).join(' ');
      unmergedFiles.push(file);
      statusByPath.set(file, { base: toGitEntry(oursMode, oursId), index: undefined, diskMode });
    }
  }
  const untracked = statusLines.filter((line) => line.startsWith('? ')).map((line) => line.slice(2));
  for (const name of excludeToolOutput(git.root, untracked)) {
    // git lists a folder only if the folder is a nested repository.
    const file = name.replace(/\/$/, '');
    statusByPath.set(file, {
      base: statusByPath.get(file)?.base,
      index: undefined,
      diskMode: file === name ? undefined : GIT_FILE_MODES.submodule,
    });
  }
  const droppedFiles = [...statusByPath]
    .filter(([, { index, diskMode }]) => !index && diskMode !== undefined && !toGitEntry(diskMode))
    .map(([file]) => file);
  return {
    hasNoCommit: statusLines.includes('# branch.oid (initial)'),
    statusByPath,
    trackedFiles: [...trackedFiles],
    unmergedFiles,
    hiddenFiles,
    absentFiles,
    droppedFiles,
  };
}

/** Updates `statusByPath` so that its base is `commit` and not HEAD. */
export async function moveStatusBase(
  git: Git,
  statusByPath: Map<string, GitPathStatus>,
  commit: string,
): Promise<void> {
  const fields = await git.readFields([
    'diff-tree',
    '-r',
    '-z',
    '--raw',
    '--no-renames',
    '--no-abbrev',
    commit,
    'HEAD',
  ]);
  // The fields come in pairs: the modes and ids, and then the path.
  for (let position = 0; position < fields.length; position += 2) {
    const [baseMode, headMode, baseId] = fields[position]?.slice(1).split(' ') ?? [];
    const file = fields[position + 1] ?? '';
    const status = statusByPath.get(file) ?? { index: undefined, diskMode: headMode };
    statusByPath.set(file, { ...status, base: toGitEntry(baseMode, baseId) });
  }
}
