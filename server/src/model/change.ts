// Describes a change as two versions of a project, the base and the candidate, and the files that differ.
import type { ManifestDiff } from './manifest-diff';
import type { ProjectFiles } from './project-files';

/**
 * The content of a path. An `opaque` entry, such as a submodule or a huge file, is never read: the disk's
 * version is used.
 */
export type TreeEntry =
  | { kind: 'file'; bytes: Buffer; executable: boolean }
  | { kind: 'link'; target: string }
  | { kind: 'opaque' };

/** Entries that differ from the disk; `undefined` means that the path does not exist. */
export type Overlay = ReadonlyMap<string, TreeEntry | undefined>;

/** One version of a project: the folder on disk, git-ignored files included, seen through an overlay. */
export interface ProjectTree extends ProjectFiles {
  readonly root: string;
  readonly overlay: Overlay;
  readEntry(file: string): TreeEntry | undefined;
  withEdits(edits: Iterable<readonly [string, TreeEntry | undefined]>): ProjectTree;
}

export interface ChangedFile {
  path: string;
  /** Differs from `path` after a rename. */
  basePath: string;
  before: TreeEntry | undefined;
  after: TreeEntry | undefined;
}

export interface Change {
  base: ProjectTree;
  candidate: ProjectTree;
  files: ChangedFile[];
  /** What a commit will hold of each file whose edits git is told not to see, or that it no longer tracks and ignores. */
  hiddenEdits?: Overlay;
  /** The tracked files that a sparse checkout leaves off the disk. */
  absentFiles?: string[];
  /** The repository has no commit, so the base is empty. */
  hasNoCommit?: boolean;
}

/** A `neutral` file needs no test. An `unmeasured` file may, but what the tests do with it cannot be measured. */
export type FileKind = 'source' | 'test' | 'data' | 'manifest' | 'neutral' | 'unmeasured';

export interface ClassifiedFile extends ChangedFile {
  kind: FileKind;
  /** For a neutral file that may matter although no test can check it: what it was taken for. */
  notChecked?: string;
  /** What the change does to a manifest. It is neutral if that is nothing that matters. */
  manifest?: ManifestDiff;
  /** For a neutral manifest, style, picture or font: code or a template names it, so a test may fail on it. */
  isNamedInCode?: boolean;
  /** For data: the change edits nothing but comments and blank lines. */
  changesOnlyComments?: boolean;
}

export const isCodeKind = (kind: FileKind): boolean => kind === 'source' || kind === 'test';

const MB = 1024 * 1024;

/** These limits are well above real use. Larger input is refused, or reported by name as unmeasured. */
export const SIZE_LIMITS = { sourceBytes: 5 * MB, patchBytes: 50 * MB, copiedFileBytes: 1024 * MB };

export function formatMegabytes(bytes: number): string {
  return `${Math.round(bytes / MB)} MB`;
}
